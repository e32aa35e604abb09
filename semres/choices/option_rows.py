"""A table with a row for each option, read as a list of options."""

from dataclasses import replace

import numpy as np
import pandas as pd

from semres.checks import Floats, Integers
from semres.choices.columns import (
    TrialTable,
    distinct,
    flag,
    named,
    plain,
)
from semres.choices.reading import (
    Options,
    halves,
    note_left_out,
    padding,
    pair_codes,
    read_blocks,
    require_no_padding,
    require_size,
    spelled,
    usual_block,
)
from semres.errors import InputError, listing
from semres.labels import as_label

_ANSWERS = "chosen", "probability", "count"
_ASKED = "model", "run", "format"  # the columns that mark a table of `semres ask`
_MOST_PROBABILITY = 1.05  # in one trial; what passes 1 is put down to rounding
_REPEATS = (
    "If the numbers of the trials repeat between subjects, sessions or models, name the one column "
    "that tells them apart with --block, or give each trial a number of its own."
)


def from_option_rows(table: TrialTable, block: str | None, notes: list[str]) -> Options:
    """A row for each option: trial, distance, an answer, and perhaps block and position."""
    answer = _answer_column(table, notes)
    require_size(len(table))
    # A count may well be 99, whatever that means among the distances.
    answers = replace(table, missing=()) if answer == "count" else table
    values = answers.numbers(answer, least=0, are_flags=True)
    is_option = ~table.is_empty("distance") | (values > 0)
    note_left_out("no distance and no choice", table, ~is_option, notes)
    table, values = table.take(is_option), values[is_option]
    require_size(len(table))
    distance = table.numbers("distance", least=0)
    table.require_filled("distance", np.isnan(distance))

    used = ["trial", "distance", "position", "block", block, *_ANSWERS]
    block = block or usual_block(table, used)
    trial, names = _trials(table, block)
    if answer == "count":
        _require_unmerged(table, used, trial, names)
    chosen = _as_choices(values, answer, trial, names, notes)
    _require_all_on_offer(table, used, trial, chosen)
    require_no_padding(table, padding(distance, distance[chosen > 0]), "distance", "never chosen")
    position, position_names = _positions(table, trial, names)
    is_list = not table.has("position") or all(map(table.has, _ASKED))
    if is_list:
        position_names = [str(place + 1) for place in range(position.max() + 1)]
    row_block, block_names = read_blocks(table, block, notes)
    trial_block = np.empty(len(names), dtype=int)
    trial_block[trial] = row_block
    return Options(
        trial=trial,
        distance=distance,
        chosen=chosen,
        names=names,
        place=np.arange(len(table)),
        shape=(len(table),),
        inputs={"layout": "a row for each option", "choice": answer, "blocks": block or ""},
        position=position,
        position_names=position_names,
        is_position_given=table.has("position"),
        is_list=is_list,
        block=trial_block,
        block_names=block_names,
    ).among(is_option)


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
            pair_codes(trial, codes), return_index=True, return_inverse=True
        )
    *blocks, numbers = (values[codes[first_rows]] for codes, values in columns)
    are_unique = len(numbers) == len(columns[-1][1])
    return trial, numbers if are_unique else pd.MultiIndex.from_arrays([numbers, *blocks])


def _require_unmerged(
    table: TrialTable, used: list[str | None], trial: Integers, names: pd.Index
) -> None:
    """Refuse trials that seem to share a number. Counts have no sum that would betray it."""
    for name, cells in table.others(used):
        sizes = pd.Series(pair_codes(trial, distinct(cells)[0])).value_counts()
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


def _require_all_on_offer(
    table: TrialTable, used: list[str | None], trial: Integers, chosen: Floats
) -> None:
    """Refuse a flag that marks some of a trial's options, none of which is ever chosen."""
    is_in_answered = (np.bincount(trial, chosen) > 0)[trial]
    for name, cells in table.others(used):
        for is_marked in halves(cells):
            leaves_a_choice = np.bincount(trial, ~is_marked).max() > 1  # so it is no copy of it
            if leaves_a_choice and is_in_answered[is_marked].any() and not chosen[is_marked].any():
                off, on = spelled(cells, is_marked), spelled(cells, ~is_marked)
                raise InputError(
                    f"No option with {off!r} in the column {name!r} is ever chosen. If those were "
                    f"not on offer, give {flag('where', f'{name}={on}')}. If they were, give "
                    f"{flag('where', f'{name}={on}', off)}."
                )


def _positions(table: TrialTable, trial: Integers, names: pd.Index) -> tuple[Integers, list[str]]:
    """Each option's position, by the column of that name or else as listed; and their names."""
    if not table.has("position"):
        return pd.Series(trial).groupby(trial).cumcount().to_numpy(), []
    position, values = table.codes("position")
    if (is_twice := pd.Series(pair_codes(trial, position)).duplicated().to_numpy()).any():
        twice = np.bincount(trial, is_twice) > 0
        raise InputError(f"Two options have the same position in {named(names, twice)}. {_REPEATS}")
    return position, [*map(as_label, values)]
