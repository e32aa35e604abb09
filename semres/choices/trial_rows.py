"""A table with a row for each trial, whose cells are values or name items, read as a list of options."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from semres.checks import Floats, Integers
from semres.choices.columns import (
    Mask,
    TrialTable,
    as_numbers,
    distinct,
    flag,
    holds,
    named,
    plain,
)
from semres.choices.named_items import UNKNOWN_ITEM, between_items, locate
from semres.choices.reading import (
    SUBJECT,
    Options,
    count_pairs,
    halves,
    note_left_out,
    padding,
    read_blocks,
    require_no_padding,
    require_size,
    spelled,
    usual_block,
)
from semres.errors import InputError, listing
from semres.inputs.numbers import check_period
from semres.inputs.table import words
from semres.labels import as_label
from semres.measuring.reading import Truth
from semres.scoring.pairwise import from_coordinates
from semres.scoring.spaces import around

_ID = re.compile(r"\b(id|idx|index)\d*\b")
_TRUTH = "give their distances with --distance, --coordinates or --tree"
_MANY_OFFERS = 20  # a guesser among four passes over an option this often once in 300 times
_SAME_VALUE = 1e-6  # as a share of the range of the stimuli


def from_trial_rows(
    table: TrialTable,
    probe: str,
    options: Sequence[str],
    choice: str,
    keys: Sequence[str],
    space: Truth | float | None,
    shared_only: bool,
    block: str | None,
    notes: list[str],
) -> Options:
    """A row for each trial. An empty cell offers no option.

    Cells name the items of a truth, if `space` is one. Otherwise they are values, with that period.
    """
    require_size(len(table) * len(options))
    has_options = ~np.all([table.is_empty(name) for name in options], axis=0)
    is_answered = ~table.is_empty(choice)
    if keys:  # of which "." may be one
        is_answered |= holds(table.column(choice), keys)
    is_trial = has_options & (is_answered | ~table.is_empty(probe))
    note_left_out("no trial", table, ~is_trial, notes)
    table, is_answered = table.take(is_trial), is_answered[is_trial]
    require_size(len(table))

    inputs = {"probe": probe, "options": ", ".join(map(str, options)), "choice": choice}
    if isinstance(space, Truth):
        cells = locate(table, [probe, *options], choice, space.items, shared_only, notes)
        is_known = (cells[:, :-1] != UNKNOWN_ITEM).all(axis=1)
        note_left_out(f"an item that {space.items.name} lacks", table, ~is_known, notes)
        table, cells, is_answered = table.take(is_known), cells[is_known], is_answered[is_known]
        is_trial[is_trial] = is_known
        require_size(len(table))
        period, inputs["truth"] = 0.0, space.items.name
    else:
        cells, period = _values(table, [probe, *options], choice, space, notes), space or 0.0
        inputs["period"] = f"{period:g}" if period else ""
    probes, values, picked = cells[:, 0], cells[:, 1:-1], cells[:, -1:]
    table.require_filled(probe, np.isnan(probes))
    offered, used = ~np.isnan(values), [probe, *options, choice, block]
    _require_one_row_each(table, used, choice, cells[:, :-1], is_answered)
    by_value = _between(values, picked, period) <= _SAME_VALUE * np.ptp(values[offered])
    matches = _matches(table, choice, options, keys, offered, by_value, is_answered, notes)
    _require_no_column_withheld(table, used, options, offered, matches)
    chosen = matches / matches.sum(axis=1, keepdims=True).clip(1)  # equal options share a choice

    trial, position = np.nonzero(offered)
    points, stimulus = distinct_stimuli(np.append(probes, values[offered]), period)
    probe_item, item = np.split(stimulus, [len(probes)])
    if isinstance(space, Truth):
        stimuli = space.distance.take(points.astype(int))
        distance = between_items(stimuli, probe_item[trial], item)
    else:
        require_no_padding(
            table, _shunned(values, probes, matches), "option", "never a probe or chosen"
        )
        stimuli = from_coordinates(points[:, None], np.array([period]))
        distance = _between(values, probes[:, None], period)[offered]
    block = block or usual_block(table, used, is_in_order=True)
    trial_block, block_names = read_blocks(table, block, notes)
    return Options(
        trial=trial,
        distance=distance,
        chosen=chosen[offered],
        names=table.rows,
        place=np.flatnonzero(offered),
        shape=offered.shape,
        inputs={"layout": "a row for each trial", **inputs, "blocks": block or ""},
        position=position,
        position_names=[*map(str, options)],
        is_position_given=True,
        block=trial_block,
        block_names=block_names,
        stimuli=stimuli,
        probe=probe_item,
        item=item,
        period=period,
    ).among(is_trial)


def _values(
    table: TrialTable, shown: list[str], choice: str, period: float | None, notes: list[str]
) -> Floats:
    """The numbers in the columns of the probe, the options and the choice, as magnitudes."""
    first, is_empty = table.parsed(shown[0])
    if np.isnan(first).all() and not is_empty.all():
        raise InputError(
            f"The column {shown[0]!r} holds words, such as "
            f"{as_label(table.column(shown[0])[~is_empty].iloc[0])!r}. If they name items, {_TRUTH}."
        )
    cells = np.column_stack([*map(table.numbers, shown), table.parsed(choice)[0]])
    stimuli, values = (part[~np.isnan(part)] for part in (cells[:, :-1], cells[:, 1:-1]))
    require_no_padding(table, padding(values, cells[:, 0]), "option", "never a probe")
    check_period(stimuli, period or 0, "the stimuli", notes)
    if period is None and not (stimuli % 1).any():
        if all(_ID.search(words(name)) for name in shown):
            raise InputError(
                f"By their headings, the columns {listing(shown)} hold ids. If so, {_TRUTH}. If "
                "they are magnitudes on a line, give --period 0."
            )
        notes.insert(
            0,
            "The cells were taken as magnitudes, so that 5 is nearer to 6 than to 50. If they are "
            f"only ids of items, this result means nothing: {_TRUTH}.",
        )
    return cells


def _between(first: Floats, second: Floats, period: float) -> Floats:
    return around(first - second, period) if period else np.abs(first - second)


def distinct_stimuli(values: Floats, period: float) -> tuple[Floats, Integers]:
    """The distinct stimuli, and each value's place among them. On a circle, 360 is 0."""
    codes, values = pd.factorize(values)  # most repeat, and need not be wrapped or sorted again
    if period:
        values = np.where(around(values, period) <= _SAME_VALUE * period, 0, values % period)
    points, places = np.unique(values, return_inverse=True)
    is_new = np.diff(points, prepend=-np.inf) > 1e-12 * np.ptp(points)
    return points[is_new], (is_new.cumsum() - 1)[places][codes]


def _shunned(values: Floats, probes: Floats, matches: Mask) -> list[float]:
    """The commonest option, or 0, if it is often offered and is never a probe or chosen."""
    counts = pd.Series(values.ravel()).value_counts(sort=False)
    options, offers = counts.index.to_numpy(), counts.to_numpy()
    is_commonest = offers > np.sort(offers)[-2:][0]
    suspects = options[(is_commonest | (options == 0)) & (offers >= _MANY_OFFERS)]
    unseen = (value for value in suspects if value not in probes and value not in values[matches])
    return sorted(unseen) if matches.any() else []


def _require_no_column_withheld(
    table: TrialTable, used: list[str | None], options: Sequence[str], offered: Mask, matches: Mask
) -> None:
    """Refuse a flag that marks the trials in which one column's option is never chosen."""
    for name, cells in table.others(used):
        if not np.isin(as_numbers(cells, are_flags=True), [0, 1]).all():
            continue
        for is_marked in halves(cells):
            is_chosen = matches[is_marked].any(axis=0)
            offers = offered[is_marked & matches.any(axis=1)].sum(axis=0)
            is_withheld = ~is_chosen & (offers >= _MANY_OFFERS)
            # A column such as `correct` fixes the choice on one of its sides.
            if is_withheld.any() and is_chosen.sum() > 1 and matches[~is_marked].any(axis=0).all():
                off, on = spelled(cells, is_marked), spelled(cells, ~is_marked)
                raise InputError(
                    f"The option in {options[is_withheld.argmax()]!r} is never chosen where the "
                    f"column {name!r} has {off!r}. If it was not on offer there, empty its cells. "
                    f"If it was, give {flag('where', f'{name}={on}', off)}."
                )


def _require_one_row_each(
    table: TrialTable, used: list[str | None], choice: str, stimuli: Floats, is_answered: Mask
) -> None:
    """Refuse a log that has a row for each screen of a trial, and answers on several of them."""
    stimuli = np.where(np.isnan(stimuli), np.inf, stimuli)  # so that empty cells are equal
    is_repeat = (stimuli[1:] == stimuli[:-1]).all(axis=1)
    run = np.append(0, (~is_repeat).cumsum())
    answers = np.bincount(run, is_answered)
    if np.median(answers) < 2:
        return
    table = table.take(is_answered)
    for name, cells in table.others(used):
        codes, screens = distinct(cells)
        are_words = codes.min() == 0 and np.isnan(as_numbers(cells)).all()
        is_once_a_trial = count_pairs(run[is_answered], codes) == len(codes)
        are_screens = are_words and is_once_a_trial and len(screens) <= answers.max()
        if are_screens and not SUBJECT.search(name):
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
    offered: Mask,
    by_value: Mask,
    is_answered: Mask,
    notes: list[str],
) -> Mask:
    """Which options each choice names: by their key, else by their column or their value."""
    cells = table.column(choice)
    by_name = np.column_stack([holds(cells, [key], by_value=True) for key in keys or options])
    names, numbers = (match.any(axis=1).sum() for match in (by_name, by_value))
    if not keys and names == numbers == is_answered.sum() and (by_name & ~by_value).any():
        raise InputError(
            f"The column {choice!r} could hold the chosen values or the names of their columns. "
            f"For names, give {flag('keys', *options)}. For values, head the options with letters."
        )
    are_names = bool(keys) or names >= numbers
    matches = by_name & offered if are_names else by_value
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
    if len(strays) <= 3 and stray.sum() < is_answered.sum() / 2:  # most choices name an option
        remedies.append(f"For no answer, give {flag('missing', *table.missing, *strays)}.")
    remedies.append("If only some rows hold choices, keep those with --where COLUMN=VALUE.")
    return InputError(" ".join([cause, *remedies]))
