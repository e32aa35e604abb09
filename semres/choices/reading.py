"""The three layouts of choices, each read as a list of options.

Every function appends to `notes` what it assumed or left out.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from semres.checks import Floats, Integers
from semres.errors import InputError, listing, unknown
from semres.inputs.matrices import read_square
from semres.inputs.options import ReadingOptions
from semres.inputs.table import TableSource
from semres.labels import as_label
from semres.measuring.alignment import align_all
from semres.measuring.items import Items
from semres.measuring.reading import Truth
from semres.scoring.pairwise import Pairwise, from_coordinates
from semres.scoring.spaces import around

MOST_OPTIONS = 20_000_000
_ANSWERS = "chosen", "probability", "count"
_TRUTH_VALUES = {"true": 1, "false": 0, "yes": 1, "no": 0}
_REPEATS = (
    "If the numbers of the trials repeat between subjects, sessions or models, name the one column "
    "that tells them apart with --block, or give each trial a number of its own."
)
_MOST_PROBABILITY = 1.05  # in one trial; what passes 1 is put down to rounding
_CODES_FOR_MISSING = -9999, -999, -99, -9, -1, 0, 99, 999, 9999
_SAME_VALUE = 1e-6  # as a share of the range of the stimuli


@dataclass(frozen=True)
class Options:
    """Every option of every trial, in the order of the user's table."""

    trial: Integers  # the place of the option's trial in `names`
    distance: Floats
    chosen: Floats  # a number of choices, or a probability; 0 throughout a trial with no answer
    position: Integers | None  # from 0 within each trial; None where options have no order
    names: pd.Index  # of the trials, as a message should call them
    block: Integers | None  # of each trial
    place: Integers  # where each option stands in the user's table, once that is flattened
    shape: tuple[int, ...]  # of that table
    stimuli: Pairwise | None = None  # the distances between all stimuli, if they are known
    is_position_given: bool = False  # if not, it is only the order of rows or columns


def from_option_rows(frame: pd.DataFrame, block: str | None, notes: list[str]) -> Options:
    """A row for each option: trial, distance, an answer, and perhaps block and position."""
    answer = next((name for name in _ANSWERS if _has(frame, name)), None)
    if not (answer and _has(frame, "trial") and _has(frame, "distance")):
        raise InputError(
            "A table with a row for each option needs the columns trial, distance, and one of "
            f"chosen, probability and count, but this has {listing(frame.columns)}. Rename them; "
            "or, if it has a row for each trial, name its columns with --probe, --options and "
            "--choice."
        )
    if unused := [name for name in _ANSWERS if name != answer and _has(frame, name)]:
        notes.append(f"The column {answer!r} was fitted, and {listing(unused)} was not used.")
    if block is None and _has(frame, "block"):
        block = "block"

    _require_size(len(frame))
    trial, names = _codes(frame, "trial")
    blocks = None
    if block is not None:
        block_of_row, block_names = _blocks(frame, block, notes)
        pairs, trial = np.unique(block_of_row * len(names) + trial, return_inverse=True)
        blocks, numbers = np.divmod(pairs, len(names))
        if len(pairs) == len(names):
            names = names[numbers]
        else:  # the numbers of the trials start afresh in each block
            names = pd.MultiIndex.from_arrays([names[numbers], block_names[blocks]])

    if answer == "count":
        _require_one_run_each(trial, names)
    distance = _numbers(frame, "distance", least=0)
    chosen = _as_choices(_numbers(frame, answer, 0, may_be_empty=True), answer, trial, names, notes)
    is_given = _has(frame, "position")
    position = _positions(frame, trial, names) if is_given else _rank_within(trial, None)
    rows = np.arange(len(frame))
    return Options(
        trial, distance, chosen, position, names, blocks, rows, rows.shape, None, is_given
    )


def from_trial_rows(
    frame: pd.DataFrame,
    probe: str,
    options: Sequence[str],
    choice: str,
    period: float,
    block: str | None,
    notes: list[str],
) -> Options:
    """A row for each trial, whose cells are stimulus values. An empty cell offers no option."""
    _require_size(len(frame) * len(options))
    probes = _numbers(frame, probe)
    values = np.column_stack([_numbers(frame, name, may_be_empty=True) for name in options])
    offered = ~np.isnan(values)
    stimuli = np.union1d(probes, values[offered])
    if period and np.ptp(stimuli) > period * (1 + _SAME_VALUE):
        notes.append(
            f"The stimuli span {np.ptp(stimuli):g}, more than the period. Check the units."
        )

    def between(first: Floats, second: Floats) -> Floats:
        return around(first - second, period) if period else np.abs(first - second)

    cells = _column(frame, choice)
    is_empty = _is_empty(cells)
    picked = pd.to_numeric(cells, errors="coerce").to_numpy(dtype=float, na_value=np.nan)[:, None]
    by_value = between(values, picked) <= _SAME_VALUE * np.ptp(stimuli)
    headings = pd.Series(options)
    by_name = _folded(cells).to_numpy()[:, None] == _folded(headings).to_numpy()
    by_name |= picked == pd.to_numeric(headings, errors="coerce").to_numpy()  # 2.0 names column 2
    are_names, are_values = (match[~is_empty].any(axis=1).all() for match in (by_name, by_value))
    if are_names and are_values and (by_name & ~by_value).any():
        raise InputError(
            f"The column {choice!r} could hold the chosen values or the names of their columns. "
            "Head the options with letters, and write either those letters or the values in it."
        )
    matches = by_name & offered if are_names else by_value
    notes.append(
        f"The column {choice!r} was read as the chosen option's {'column' if are_names else 'value'}."
    )
    if (stray := ~is_empty & ~matches.any(axis=1)).any():
        raise InputError(
            f"The choice {as_label(cells[stray].iloc[0])!r} is not among the options in "
            f"{named(_row_names(frame), stray)}. A choice is the value of the option that was chosen, or the name of "
            "its column. Correct it, or empty the cell to leave that trial out. If the choices are "
            "places, such as 1 for the first option, head the options' columns with those numbers."
        )
    chosen = matches / matches.sum(axis=1, keepdims=True).clip(1)  # equal options share a choice

    unrelated = np.random.default_rng(0).permutation(probes)
    _note_liking(
        between(values, probes[:, None]), between(values, unrelated[:, None]), chosen, notes
    )
    for code in np.intersect1d(_CODES_FOR_MISSING, stimuli[[0, -1]]):
        if code not in probes and not chosen[values == code].any():
            notes.append(
                f"The option {code:g} is never a probe and never chosen, and was read as a stimulus. "
                "If it stands for no option, empty those cells: it biases the fit."
            )

    if block is None and _has(frame, "block"):
        block = "block"
    trial = np.nonzero(offered)[0]
    points = np.unique(stimuli % period) if period else stimuli
    return Options(
        trial=trial,
        distance=between(values, probes[:, None])[offered],
        chosen=chosen[offered],
        position=_rank_within(trial, None),
        names=_row_names(frame),
        block=None if block is None else _blocks(frame, block, notes)[0],
        place=np.flatnonzero(offered),
        shape=offered.shape,
        stimuli=from_coordinates(points[:, None], np.array([period], dtype=float)),
    )


def from_confusions(
    source: TableSource, truth: Truth, reading: ReadingOptions, shared_only: bool, notes: list[str]
) -> Options:
    """Counts of each response (columns) to each probe (rows), with all the items on offer."""
    table = read_square(source, "confusions", reading=reading)
    _require_size(table.values.size)
    notes += table.notes
    labelled = Items.of_table(table, "confusions", reading)
    (alignment,) = align_all([labelled], truth.items, shared_only, notes)
    rows, items = alignment.model_rows, np.arange(len(alignment.labels))
    if len(rows) > len(items):
        raise InputError(f"{table.name} has several rows for one label. Add them up.")
    distance = truth.distance.take(alignment.truth_rows)
    counts = table.values[np.ix_(rows, rows)].astype(float)
    if (counts != counts.round()).any():
        notes.append(f"{table.name} does not hold counts, so each row weighs as one trial.")
        counts /= counts.sum(axis=1, keepdims=True).clip(np.finfo(float).tiny)
    notes.append(
        f"Each row of {table.name} was taken as choices among all {len(items)} items. If a trial "
        "offered only some of them, fit the trials themselves: their counts give a wrong kernel."
    )
    return Options(
        trial=items.repeat(len(items)),
        distance=distance.rows(items).ravel(),
        chosen=counts.ravel(),
        position=None,
        names=pd.Index(alignment.labels, name="probe"),
        block=items,
        place=(rows[:, None] * len(table.values) + rows).ravel(),
        shape=table.values.shape,
        stimuli=distance,
    )


def named(names: pd.Index, which: NDArray[np.bool_]) -> str:
    """The first few of some trials, for a message."""
    picked = names[which]
    first = [
        f"{as_label(name[0])} of block {as_label(name[1])}"
        if isinstance(names, pd.MultiIndex)
        else as_label(name)
        for name in picked[:5]
    ]
    rest = f" and {len(picked) - len(first):,} more" if len(picked) > len(first) else ""
    return f"{names.name or 'trial'} {', '.join(first)}{rest}"


def _require_size(options: int) -> None:
    if not options:
        raise InputError("The table has no rows. Give one for each option, or for each trial.")
    if options > MOST_OPTIONS:
        raise InputError(f"There are over {MOST_OPTIONS:,} options in all. Fit a random part.")


def _note_liking(distance: Floats, unrelated: Floats, chosen: Floats, notes: list[str]) -> None:
    """Note choices that lie almost as near to the probe of another trial as to their own."""
    answered = chosen.any(axis=1)
    if answered.sum() < 2:
        return
    own, other = (
        np.nanmean(far[answered], axis=1) - np.nansum(far * chosen, axis=1)[answered]
        for far in (distance, unrelated)
    )
    if other.mean() > max(own.mean() / 2, 3 * other.std() / np.sqrt(len(other))):
        notes.append(
            "The choices are almost as near to other trials' probes as to their own. A liking for "
            "some values, whatever the probe, would do that, and the fit takes it for similarity."
        )


def _require_one_run_each(trial: Integers, names: pd.Index) -> None:
    """Refuse trials that seem to share a number. Counts have no sum that would betray it."""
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
        raise InputError(
            f"{column} adds up to {totals[several][0]:g}, more than 1, in {named(names, several)}. "
            f"{_REPEATS} If the values are percentages, divide them by 100; if they are counts of "
            "choices, head their column 'count'."
        )
    if (short := (totals > 0) & (totals < 2 - _MOST_PROBABILITY)).any():
        notes.append(
            f"The probabilities of {short.sum():,} trials add up to less than 1, on average to "
            f"{totals[short].mean():.2f}. Each was divided by its trial's sum."
        )
    return values / np.where(totals > 0, totals, 1)[trial]


def _positions(frame: pd.DataFrame, trial: Integers, names: pd.Index) -> Integers:
    """Each option's rank in its trial by the column `position`, which may hold numbers or names."""
    given, values = _codes(frame, "position")
    pairs, counts = np.unique(trial * len(values) + given, return_counts=True)
    if (counts > 1).any():
        twice = np.isin(np.arange(len(names)), pairs[counts > 1] // len(values))
        raise InputError(
            f"Two options have the same position in {named(names, twice)}. If the table holds "
            "several subjects or models, name their column with --block, or fit each alone."
        )
    return _rank_within(trial, given)


def _rank_within(trial: Integers, key: Integers | None) -> Integers:
    """Each option's place in its trial, from 0: by `key`, or else as they are listed."""
    order = np.lexsort([trial] if key is None else [key, trial])
    sizes = np.bincount(trial)
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order)) - np.repeat(sizes.cumsum() - sizes, sizes)
    return rank


def _folded(texts: pd.Series) -> pd.Series:
    return texts.astype(str).str.strip().str.casefold()


def _has(frame: pd.DataFrame, name: str) -> bool:
    return bool((_folded(frame.columns.to_series()) == name).any())


def _column(frame: pd.DataFrame, name: str) -> pd.Series:
    """The column of this name or, failing that, of this name in other capitals."""
    places = np.flatnonzero(frame.columns == name)
    if not len(places):
        places = np.flatnonzero(_folded(frame.columns.to_series()) == str(name).strip().casefold())
    if not len(places):
        raise unknown("column", name, map(str, frame.columns))
    if len(places) > 1:
        raise InputError(f"{len(places)} columns are headed {name!r}. Rename all but one.")
    return frame.iloc[:, places[0]]


def _is_empty(cells: pd.Series) -> NDArray[np.bool_]:
    return (cells.isna() | cells.isin([""])).to_numpy()


def _row_names(frame: pd.DataFrame) -> pd.Index:
    """The lines of a file, or the labels of a DataFrame's rows."""
    return frame.index.to_flat_index().rename("line" if frame.index.name == "line" else "row")


def _codes(frame: pd.DataFrame, name: str) -> tuple[Integers, pd.Index]:
    """Each cell's place among the column's values in sorted order, and those values."""
    cells = _column(frame, name)
    if (is_empty := _is_empty(cells)).any():
        raise InputError(
            f"The column {name!r} is empty in {named(_row_names(frame), is_empty)}. Fill it in."
        )
    codes, values = pd.factorize(cells, sort=True)
    return codes, values.rename(None)


def _blocks(frame: pd.DataFrame, name: str, notes: list[str]) -> tuple[Integers, pd.Index]:
    """As `_codes`, but names that were only typed differently, as Ann and ann, are one block."""
    codes, names = _codes(frame, name)
    plain = _folded(names.to_series()).str.normalize("NFKC").str.rstrip(".")
    if (is_variant := plain.duplicated(keep=False).to_numpy()).any():
        notes.append(f"Blocks whose names are alike were joined: {listing(names[is_variant])}.")
    return pd.factorize(plain)[0][codes], names[~plain.duplicated().to_numpy()]


def _numbers(
    frame: pd.DataFrame, name: str, least: float = -np.inf, may_be_empty: bool = False
) -> Floats:
    """A column of finite numbers, with NaN for an empty cell. TRUE and FALSE are 1 and 0."""
    cells = parsed = _column(frame, name)
    if not pd.api.types.is_numeric_dtype(cells):
        parsed = _folded(cells).map(_TRUTH_VALUES).fillna(pd.to_numeric(cells, errors="coerce"))
    values = parsed.to_numpy(dtype=float, na_value=np.nan)
    is_empty = _is_empty(cells)
    if is_empty.any() and not may_be_empty:
        raise InputError(
            f"The column {name!r} is empty in {named(_row_names(frame), is_empty)}. Fill it in, or remove that trial."
        )
    if (bad := ~is_empty & ~((np.abs(values) < 1e100) & (values >= least))).any():
        wanted = "numbers" if np.isinf(least) else "numbers that are not negative"
        raise InputError(
            f"The column {name!r} must hold {wanted}, but has {as_label(cells[bad].iloc[0])!r}. "
            f"Correct {named(_row_names(frame), bad)}."
        )
    return values
