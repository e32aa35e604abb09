"""The list of options that every layout is read into, and what the layouts' readers share.

What could be read in two ways is refused, with the option that settles it. Every reader appends
to `notes` what it assumed or left out.
"""

import re
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from semres.checks import Floats, Integers
from semres.choices.columns import (
    NO_CODE,
    Mask,
    TrialTable,
    distinct,
    flag,
    named,
    plain,
)
from semres.errors import InputError, listing
from semres.labels import as_label
from semres.scoring.pairwise import Pairwise

MOST_OPTIONS = 20_000_000
SUBJECT = re.compile("subj|participant", re.IGNORECASE)
_PADDING = (-9999, -999, -99, -9, -1, 99, 999, 9999)


@dataclass(frozen=True)
class Wheel:
    """What continuous report adds to its options, which are all the places on a wheel."""

    within: float  # a response this near to the probe is correct
    guesses: Floats | None  # the chance of each option, if responses went with probes at random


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
    wheel: Wheel | None = None

    def among(self, rows: Mask) -> "Options":
        """With places in the larger table, of which these rows were read."""
        if self.wheel:  # whose options stand nowhere in the table
            return self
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


def note_left_out(fault: str, table: TrialTable, rows: Mask, notes: list[str]) -> None:
    """Name the rows, if there are any."""
    if rows.any():
        notes.append(f"Rows that hold {fault} were left out: {named(table.rows, rows)}.")


def usual_block(table: TrialTable, used: list[str | None], is_in_order: bool = False) -> str | None:
    """The column "block", unless its blocks may be the parts of each subject's session."""
    if not table.has("block"):
        return None
    heading = next(name for name in table.headings if plain(name) == "block")
    block, _ = table.codes("block")
    rivals = {}
    for name, cells in table.others(["block", *used]):
        if SUBJECT.search(name) or is_in_order:
            codes, values = distinct(cells)
            is_same = len(values) == block.max() + 1 == count_pairs(block, codes)
            is_subject = SUBJECT.search(name) and len(values) > 1 and not is_same
            if is_subject or (is_in_order and _starts_afresh(block, codes)):
                rivals[name] = len(values)
    if rivals:
        subject = max(rivals, key=lambda name: (bool(SUBJECT.search(name)), rivals[name]))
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
        and count_pairs(block, other) > max(block.max() + 1, 2 * values - 1)
    )


def pair_codes(first: Integers, second: Integers) -> Integers:
    """A number for each pair of codes, in the order of the first and then the second."""
    return first * (second.max() + 2) + second + 1


def count_pairs(first: Integers, second: Integers) -> int:
    """How many different pairs of codes there are."""
    return len(pd.unique(pair_codes(first, second)))


def read_blocks(
    table: TrialTable, name: str | None, notes: list[str]
) -> tuple[Integers, list[str]]:
    """Each row's block from the column of this name, and the blocks' names; or 0, and no names."""
    if name is None:
        return np.zeros(len(table), dtype=int), []
    codes, names = table.codes(name, sort=True)
    if joined := [typed for typed in distinct(table.column(name))[1] if typed not in names]:
        notes.append(f"These blocks were joined to others of a like name: {listing(joined)}.")
    return codes, [*map(as_label, names)]


def padding(values: Floats, real: Floats) -> list[float]:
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


def require_no_padding(table: TrialTable, codes: list[float], what: str, sign: str) -> None:
    """Refuse such codes, unless the user has said that they are real."""
    if codes and NO_CODE not in table.missing:
        raise InputError(
            f"The {what} {' or '.join(map(as_label, codes))} is {sign}, and may stand for an "
            f"empty cell. If so, give {flag('missing', *table.missing, *codes)}. "
            f"If it is real, give {flag('missing', *table.missing, NO_CODE)}."
        )


def halves(cells: pd.Series) -> list[Mask]:
    """The rows of each value, if a column has just two."""
    codes, _ = distinct(cells)
    values = pd.unique(codes)
    return [codes == value for value in values] if len(values) == 2 else []


def spelled(cells: pd.Series, rows: Mask) -> str:
    """The first of these cells, as `--where` takes it."""
    cell = cells[rows].iloc[0]
    return "" if pd.isna(cell) else as_label(cell)
