"""Tables of trials, with a row for each option or for each trial, read as a list of options.

What could be read in two ways is refused, with the option that settles it. Every function appends
to `notes` what it assumed or left out.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from semres.checks import Floats, Integers
from semres.choices.columns import (
    NO_CODE,
    Mask,
    TrialTable,
    as_numbers,
    distinct,
    flag,
    holds,
    named,
    plain,
)
from semres.errors import InputError, listing
from semres.inputs.numbers import check_period
from semres.labels import as_label
from semres.scoring.pairwise import Pairwise, from_coordinates
from semres.scoring.spaces import around

MOST_OPTIONS = 20_000_000
_ANSWERS = "chosen", "probability", "count"
_ASKED = "model", "run", "format"  # the columns that mark a table of `semres ask`
_SUBJECT = re.compile("subj|participant", re.IGNORECASE)
_PADDING = (-9999, -999, -99, -9, -1, 99, 999, 9999)
_MANY_OFFERS = 20  # a guesser among four passes over an option this often once in 300 times
_MOST_PROBABILITY = 1.05  # in one trial; what passes 1 is put down to rounding
_SAME_VALUE = 1e-6  # as a share of the range of the stimuli
_REPEATS = (
    "If the numbers of the trials repeat between subjects, sessions or models, name the one column "
    "that tells them apart with --block, or give each trial a number of its own."
)


@dataclass(frozen=True)
class Options:
    """Every option of every trial, in the order of the user's table."""

    trial: Integers  # the place of the option's trial in `names`
    distance: Floats
    chosen: Floats  # a number of choices, or a probability; 0 throughout a trial with no answer
    names: pd.Index  # of the trials, as a message should call them
    place: Integers  # where each option stands in the user's table, once that is flattened
    shape: tuple[int, ...]  # of that table
    inputs: dict[str, str]  # what was read, and from where
    position: Integers | None = None  # its place in `position_names`; None if there is no order
    position_names: list[str] = field(default_factory=list)
    is_position_given: bool = False  # if not, it is only the order of the rows
    is_list: bool = False  # positions are places in a list, whose last is one place at any length
    block: Integers | None = None  # of each trial: its place in `block_names`
    block_names: list[str] = field(default_factory=list)
    stimuli: Pairwise | None = None  # the distances between all stimuli, if they are known
    probe: Integers | None = None  # of each trial: its place in `stimuli`
    item: Integers | None = None  # of each option: its place in `stimuli`
    period: float = 0.0

    def among(self, rows: Mask) -> "Options":
        """With places in the larger table, of which these rows were read."""
        width = int(np.prod(self.shape[1:]))
        row, column = np.divmod(self.place, width)
        place = np.flatnonzero(rows)[row] * width + column
        return replace(self, place=place, shape=(len(rows), *self.shape[1:]))


def require_size(options: int) -> None:
    """Refuse a table with no options, or with too many."""
    if not options:
        raise InputError("The table has no trials. Give a row for each option, or for each trial.")
    if options > MOST_OPTIONS:
        raise InputError(f"There are over {MOST_OPTIONS:,} options in all. Fit a random part.")


def from_option_rows(table: TrialTable, block: str | None, notes: list[str]) -> Options:
    """A row for each option: trial, distance, an answer, and perhaps block and position."""
    answer = _answer_column(table, notes)
    require_size(len(table))
    # A count may well be 99, whatever that means among the distances.
    answers = replace(table, missing=()) if answer == "count" else table
    values = answers.numbers(answer, least=0, are_flags=True)
    is_option = ~table.is_empty("distance") | (values > 0)
    _note_left_out("no distance and no choice", table, ~is_option, notes)
    table, values = table.take(is_option), values[is_option]
    require_size(len(table))
    distance = table.numbers("distance", least=0)
    table.require_filled("distance", np.isnan(distance))

    used = ["trial", "distance", "position", "block", block, *_ANSWERS]
    block = block or _usual_block(table, used)
    trial, names = _trials(table, block)
    if answer == "count":
        _require_unmerged(table, used, trial, names)
    chosen = _as_choices(values, answer, trial, names, notes)
    _require_all_on_offer(table, used, trial, chosen)
    _require_no_padding(table, _padding(distance, distance[chosen > 0]), "distance", "chosen")
    position, position_names = _positions(table, trial, names)
    is_list = not table.has("position") or all(map(table.has, _ASKED))
    if is_list:
        position_names = [str(place + 1) for place in range(position.max() + 1)]
    options = Options(
        trial=trial,
        distance=distance,
        chosen=chosen,
        names=names,
        place=np.arange(len(table)),
        shape=(len(table),),
        inputs={"layout": "a row for each option", "choice": answer},
        position=position,
        position_names=position_names,
        is_position_given=table.has("position"),
        is_list=is_list,
    )
    return _with_blocks(options, table, block, trial, notes).among(is_option)


def from_trial_rows(
    table: TrialTable,
    probe: str,
    options: Sequence[str],
    choice: str,
    keys: Sequence[str],
    period: float,
    block: str | None,
    notes: list[str],
) -> Options:
    """A row for each trial, whose cells are stimulus values. An empty cell offers no option."""
    require_size(len(table) * len(options))
    has_options = ~np.all([table.is_empty(name) for name in options], axis=0)
    is_answered = ~table.is_empty(choice)
    if keys:  # of which "." may be one
        is_answered |= holds(table.column(choice), keys)
    is_trial = has_options & (is_answered | ~table.is_empty(probe))
    _note_left_out("no trial", table, ~is_trial, notes)
    table, is_answered = table.take(is_trial), is_answered[is_trial]
    require_size(len(table))

    probes = table.numbers(probe)
    table.require_filled(probe, np.isnan(probes))
    values = np.column_stack([table.numbers(name) for name in options])
    offered = ~np.isnan(values)
    _require_no_padding(table, _padding(values[offered], probes), "option", "a probe")
    check_period(np.append(probes, values), period, "the stimuli", notes)
    used = [probe, *options, choice, block]
    _require_one_row_each(table, used, choice, np.column_stack([probes, values]), is_answered)
    matches = _matches(table, choice, options, keys, values, is_answered, period, notes)
    _require_no_padding(table, _shunned(values, probes, matches), "option", "a probe or chosen")
    _require_no_column_withheld(table, used, options, offered, matches)
    chosen = matches / matches.sum(axis=1, keepdims=True).clip(1)  # equal options share a choice

    trial, position = np.nonzero(offered)
    points, stimulus = _stimuli(np.append(probes, values[offered]), period)
    inputs = {"probe": probe, "options": ", ".join(map(str, options)), "choice": choice}
    inputs |= {"period": f"{period:g}"} if period else {}
    read = Options(
        trial=trial,
        distance=_between(values, probes[:, None], period)[offered],
        chosen=chosen[offered],
        names=table.rows,
        place=np.flatnonzero(offered),
        shape=offered.shape,
        inputs={"layout": "a row for each trial", **inputs},
        position=position,
        position_names=[*map(str, options)],
        is_position_given=True,
        stimuli=from_coordinates(points[:, None], np.array([period])),
        probe=stimulus[: len(probes)],
        item=stimulus[len(probes) :],
        period=period,
    )
    block = block or _usual_block(table, used, is_in_order=True)
    return _with_blocks(read, table, block, np.arange(len(table)), notes).among(is_trial)


def _note_left_out(fault: str, table: TrialTable, rows: Mask, notes: list[str]) -> None:
    if rows.any():
        notes.append(f"Rows that hold {fault} were left out: {named(table.rows, rows)}.")


# Blocks


def _usual_block(
    table: TrialTable, used: list[str | None], is_in_order: bool = False
) -> str | None:
    """The column "block", unless its blocks may be the parts of each subject's session."""
    if not table.has("block"):
        return None
    heading = next(name for name in table.headings if plain(name) == "block")
    block, _ = table.codes("block")
    rivals = {}
    for name, cells in table.others(["block", *used]):
        if _SUBJECT.search(name) or is_in_order:
            codes, values = distinct(cells)
            is_same = len(values) == block.max() + 1 == _count_pairs(block, codes)
            is_subject = _SUBJECT.search(name) and len(values) > 1 and not is_same
            if is_subject or (is_in_order and _starts_afresh(block, codes)):
                rivals[name] = len(values)
    if rivals:
        subject = max(rivals, key=lambda name: (bool(_SUBJECT.search(name)), rivals[name]))
        raise InputError(
            f"The independent units could be those of the column {subject!r} or of {heading!r}. "
            f"Give {flag('block', subject)} if blocks are the parts of a subject's session, and "
            f"otherwise {flag('block', heading)}."
        )
    return heading


def _starts_afresh(block: Integers, other: Integers) -> bool:
    """Whether each value of `other` has one run of rows, in which the same blocks come round."""
    is_new_block, is_new_other = np.diff(block) != 0, np.diff(other) != 0
    values = len(np.unique(other))
    return bool(
        is_new_other.sum() + 1 == values > 1
        and is_new_block[is_new_other].all()
        and _count_pairs(block, other) > max(block.max() + 1, 2 * values - 1)
    )


def _pairs(first: Integers, second: Integers) -> Integers:
    """A number for each pair of codes, in the order of the first and then the second."""
    return first * (second.max() + 2) + second + 1


def _count_pairs(first: Integers, second: Integers) -> int:
    return len(pd.unique(_pairs(first, second)))


def _with_blocks(
    options: Options, table: TrialTable, name: str | None, row_trial: Integers, notes: list[str]
) -> Options:
    """With each trial's block, from the column of this name."""
    if name is None:
        return options
    codes, names = table.codes(name, sort=True)
    if joined := [typed for typed in distinct(table.column(name))[1] if typed not in names]:
        notes.append(f"These blocks were joined to others of a like name: {listing(joined)}.")
    block = np.empty(len(options.names), dtype=codes.dtype)
    block[row_trial] = codes
    inputs = options.inputs | {"blocks": name}
    return replace(options, block=block, block_names=[*map(as_label, names)], inputs=inputs)


# Options that were not on offer


def _padding(values: Floats, real: Floats) -> list[float]:
    """Codes such as -1 and 999 that are not known to be `real`, and stand apart from the rest."""
    codes = np.setdiff1d(values[np.isin(values, _PADDING)], real)
    if not len(codes):
        return []
    rest = np.unique(values[~np.isin(values, codes)])
    if len(rest) < 2:
        return []
    gap = np.diff(rest).max()
    is_apart = (codes < rest[0] - gap) | (codes > rest[-1] + gap)
    return [*codes[is_apart | ((codes < 0) & (rest[0] >= 0))]]


def _shunned(values: Floats, probes: Floats, matches: Mask) -> list[float]:
    """The commonest option, or 0, if it is often offered and is never a probe or chosen."""
    options, offers = np.unique(values[~np.isnan(values)], return_counts=True)
    is_commonest = offers > np.sort(offers)[-2:][0]
    suspects = options[(is_commonest | (options == 0)) & (offers >= _MANY_OFFERS)]
    return [*np.setdiff1d(suspects, np.append(probes, values[matches]))] if matches.any() else []


def _require_no_padding(table: TrialTable, codes: list[float], what: str, role: str) -> None:
    if codes and NO_CODE not in table.missing:
        raise InputError(
            f"The {what} {' or '.join(map(as_label, codes))} is never {role}, and may stand for an "
            f"option that was not on offer. If so, give {flag('missing', *table.missing, *codes)}. "
            f"If it is real, give {flag('missing', *table.missing, NO_CODE)}."
        )


def _require_all_on_offer(
    table: TrialTable, used: list[str | None], trial: Integers, chosen: Floats
) -> None:
    """Refuse a flag that marks some of a trial's options, none of which is ever chosen."""
    is_in_answered = (np.bincount(trial, chosen) > 0)[trial]
    for name, cells in table.others(used):
        for is_marked in _halves(cells):
            leaves_a_choice = np.bincount(trial, ~is_marked).max() > 1  # so it is no copy of it
            if leaves_a_choice and is_in_answered[is_marked].any() and not chosen[is_marked].any():
                off, on = _spelled(cells, is_marked), _spelled(cells, ~is_marked)
                raise InputError(
                    f"No option with {off!r} in the column {name!r} is ever chosen. If those were "
                    f"not on offer, give {flag('where', f'{name}={on}')}. If they were, give "
                    f"{flag('where', f'{name}={on}', off)}."
                )


def _require_no_column_withheld(
    table: TrialTable, used: list[str | None], options: Sequence[str], offered: Mask, matches: Mask
) -> None:
    """Refuse a flag that marks the trials in which one column's option is never chosen."""
    for name, cells in table.others(used):
        if not np.isin(as_numbers(cells, are_flags=True), [0, 1]).all():
            continue
        for is_marked in _halves(cells):
            is_chosen = matches[is_marked].any(axis=0)
            offers = offered[is_marked & matches.any(axis=1)].sum(axis=0)
            is_withheld = ~is_chosen & (offers >= _MANY_OFFERS)
            # A column such as `correct` fixes the choice on one of its sides.
            if is_withheld.any() and is_chosen.sum() > 1 and matches[~is_marked].any(axis=0).all():
                off, on = _spelled(cells, is_marked), _spelled(cells, ~is_marked)
                raise InputError(
                    f"The option in {options[is_withheld.argmax()]!r} is never chosen where the "
                    f"column {name!r} has {off!r}. If it was not on offer there, empty its cells. "
                    f"If it was, give {flag('where', f'{name}={on}', off)}."
                )


def _halves(cells: pd.Series) -> list[Mask]:
    """The rows of each value, if a column has just two."""
    codes, _ = distinct(cells)
    values = pd.unique(codes)
    return [codes == value for value in values] if len(values) == 2 else []


def _spelled(cells: pd.Series, rows: Mask) -> str:
    cell = cells[rows].iloc[0]
    return "" if pd.isna(cell) else as_label(cell)


# A row for each option


def _answer_column(table: TrialTable, notes: list[str]) -> str:
    answers = [name for name in _ANSWERS if table.has(name)]
    if not (answers and table.has("trial") and table.has("distance")):
        raise InputError(
            "A table with a row for each option needs the columns trial, distance, and one of "
            f"chosen, probability and count, but this has {listing(table.headings)}. Rename "
            "them; or, if it has a row for each trial, name its columns with --probe, --options "
            "and --choice; or, if it counts confusions, give it as --confusions."
        )
    if answers[1:]:
        notes.append(f"The column {answers[0]!r} was fitted, and {listing(answers[1:])} was not.")
    return answers[0]


def _trials(table: TrialTable, block: str | None) -> tuple[Integers, pd.Index]:
    """Each row's trial, and the trials' names. Their numbers may start afresh in each block."""
    units = [] if block is None else [block]
    if block is not None and plain(block) != "block" and table.has("block"):
        units.append("block")  # the parts of each subject's session
    columns = [table.codes(name) for name in [*units, "trial"]]
    trial = np.zeros(len(table), dtype=np.int64)
    for codes, _ in columns:
        _, first_rows, trial = np.unique(
            _pairs(trial, codes), return_index=True, return_inverse=True
        )
    *blocks, numbers = (values[codes[first_rows]] for codes, values in columns)
    return trial, numbers if numbers.is_unique else pd.MultiIndex.from_arrays([numbers, *blocks])


def _require_unmerged(
    table: TrialTable, used: list[str | None], trial: Integers, names: pd.Index
) -> None:
    """Refuse trials that seem to share a number. Counts have no sum that would betray it."""
    for name, cells in table.others(used):
        sizes = pd.Series(_pairs(trial, distinct(cells)[0])).value_counts()
        if len(sizes) > len(names) and sizes.min() > 1:
            raise InputError(
                f"The column {name!r} splits the trials into sets of options. If each set is a "
                f"trial of its own, give {flag('block', name)}, or number the trials apart. If "
                "not, remove that column."
            )
    starts = np.flatnonzero(np.diff(trial, prepend=-1))
    runs = np.bincount(trial[starts])
    if runs.max() > 1 and np.diff(starts, append=len(trial)).min() > 1:
        raise InputError(
            f"There are several runs of rows for {named(names, runs > 1)}. {_REPEATS} If they "
            "are one trial, sort the table by trial."
        )


def _as_choices(
    values: Floats, column: str, trial: Integers, names: pd.Index, notes: list[str]
) -> Floats:
    """Counts as they are, and otherwise each option's share of its trial."""
    is_empty = np.isnan(values)
    values = np.where(is_empty, 0, values)
    totals = np.bincount(trial, values)
    are_whole = (values == values.round()).all()
    if not are_whole and (gaps := (np.bincount(trial, is_empty) > 0) & (totals > 0)).any():
        raise InputError(f"Some options have no {column} in {named(names, gaps)}. Fill them in.")
    if column == "count":
        return values
    if (several := totals > _MOST_PROBABILITY).any():
        remedy = _REPEATS
        if values.max() > _MOST_PROBABILITY:
            remedy = (
                "Give 1 for the chosen option and 0 for the others. Divide percentages by 100, and "
                "head a column of counts 'count'."
            )
        raise InputError(
            f"{column} adds up to {totals[several][0]:g}, more than 1, in {named(names, several)}. "
            + remedy
        )
    if (short := (totals > 0) & (totals < 2 - _MOST_PROBABILITY)).any():
        notes.append(
            f"The probabilities of {short.sum():,} trials add up to less than 1, on average to "
            f"{totals[short].mean():.2f}. Each was divided by its trial's sum."
        )
    return values / np.where(totals > 0, totals, 1)[trial]


def _positions(table: TrialTable, trial: Integers, names: pd.Index) -> tuple[Integers, list[str]]:
    """Each option's position, by the column of that name or else as listed; and their names."""
    if not table.has("position"):
        return pd.Series(trial).groupby(trial).cumcount().to_numpy(), []
    position, values = table.codes("position")
    if (is_twice := pd.Series(_pairs(trial, position)).duplicated().to_numpy()).any():
        twice = np.bincount(trial, is_twice) > 0
        raise InputError(f"Two options have the same position in {named(names, twice)}. {_REPEATS}")
    return position, [*map(as_label, values)]


# A row for each trial


def _between(first: Floats, second: Floats, period: float) -> Floats:
    return around(first - second, period) if period else np.abs(first - second)


def _stimuli(values: Floats, period: float) -> tuple[Floats, Integers]:
    """The distinct stimuli, and each value's place among them. On a circle, 360 is 0."""
    if period:
        values = np.where(around(values, period) <= _SAME_VALUE * period, 0, values % period)
    points, places = np.unique(values, return_inverse=True)
    is_new = np.diff(points, prepend=-np.inf) > 1e-12 * np.ptp(points)
    return points[is_new], (is_new.cumsum() - 1)[places]


def _require_one_row_each(
    table: TrialTable, used: list[str | None], choice: str, stimuli: Floats, is_answered: Mask
) -> None:
    """Refuse a log that has a row for each screen of a trial, and answers on several of them."""
    is_repeat = np.isclose(stimuli[1:], stimuli[:-1], rtol=0, atol=0, equal_nan=True).all(axis=1)
    run = np.append(0, (~is_repeat).cumsum())
    answers = np.bincount(run, is_answered)
    if np.median(answers) < 2:
        return
    table = table.take(is_answered)
    for name, cells in table.others(used):
        codes, screens = distinct(cells)
        are_words = codes.min() == 0 and np.isnan(as_numbers(cells)).all()
        is_once_a_trial = _count_pairs(run[is_answered], codes) == len(codes)
        are_screens = are_words and is_once_a_trial and len(screens) <= answers.max()
        if are_screens and not _SUBJECT.search(name):
            variety = pd.Series(distinct(table.column(choice))[0]).groupby(codes).nunique()
            screens = screens[np.argsort(-variety.to_numpy(), kind="stable")]  # likeliest first
            raise InputError(
                f"Each trial's stimuli stand in several rows, with {listing(screens)} in the "
                f"column {name!r}. Keep the one that holds the choice, as with "
                f"{flag('where', f'{name}={screens[0]}')}. If each is a trial, give "
                f"{flag('where', f'{name}={screens[0]}', *screens[1:])}."
            )


def _matches(
    table: TrialTable,
    choice: str,
    options: Sequence[str],
    keys: Sequence[str],
    values: Floats,
    is_answered: Mask,
    period: float,
    notes: list[str],
) -> Mask:
    """Which options each choice names: by their key, else by their column or their value."""
    cells = table.column(choice)
    by_name = np.column_stack([holds(cells, [key], by_value=True) for key in keys or options])
    picked = table.parsed(choice)[0][:, None]
    by_value = _between(values, picked, period) <= _SAME_VALUE * np.ptp(values[~np.isnan(values)])
    names, numbers = (match.any(axis=1).sum() for match in (by_name, by_value))
    if not keys and names == numbers == is_answered.sum() and (by_name & ~by_value).any():
        raise InputError(
            f"The column {choice!r} could hold the chosen values or the names of their columns. "
            f"For names, give {flag('keys', *options)}. For values, head the options with letters."
        )
    are_names = bool(keys) or names >= numbers
    matches = by_name & ~np.isnan(values) if are_names else by_value
    if (stray := is_answered & ~matches.any(axis=1)).any():
        raise _stray_choice(table, cells, stray, is_answered, by_name, bool(keys))
    if not keys:
        kind = "column" if are_names else "value"
        notes.append(f"The column {choice!r} was read as the chosen option's {kind}.")
    return matches


def _stray_choice(
    table: TrialTable,
    cells: pd.Series,
    stray: Mask,
    is_answered: Mask,
    by_name: Mask,
    has_keys: bool,
) -> InputError:
    """The error for choices that name no option, with the remedy that suits them."""
    found = sorted({plain(cell) for cell in distinct(cells[is_answered])[1]})
    strays = sorted({plain(cell) for cell in distinct(cells[stray])[1]})
    cause = f"The choice {as_label(cells[stray].iloc[0])!r} is not among the options in "
    cause += f"{named(table.rows, stray)}."
    if by_name[stray].any(axis=1).all():
        return InputError(
            f"The choice names an empty cell in {named(table.rows, stray)}. Fill it in, or empty "
            "the choice to leave that trial out."
        )
    remedies = ["A choice is an option's value, the name of its column, or one of --keys."]
    if not has_keys and len(found) < 2 * by_name.shape[1]:
        example = flag("keys", *found) if len(found) == by_name.shape[1] else "--keys"
        remedies.append(
            f"The column holds {listing(found)}: if those are keys or places, list them in the "
            f"order of --options, with {example}."
        )
    if len(strays) < len(found) and len(strays) <= 3:
        remedies.append(f"For no answer, give {flag('missing', *table.missing, *strays)}.")
    remedies.append("If only some rows hold choices, keep those with --where COLUMN=VALUE.")
    return InputError(" ".join([cause, *remedies]))
