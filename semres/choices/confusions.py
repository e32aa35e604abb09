"""A table of confusions, as a matrix or a long list, read as a list of options."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from semres.checks import Floats, require_finite
from semres.choices.columns import flag, plain
from semres.choices.reading import Options, require_size
from semres.errors import InputError, listing, unknown
from semres.inputs.matrices import read_matrix
from semres.inputs.options import ReadingOptions
from semres.inputs.table import Labels, Table, TableSource
from semres.labels import repeated
from semres.measuring.alignment import align_all
from semres.measuring.items import Items
from semres.measuring.reading import Truth

_RESPONSE = re.compile("pred|resp|answer|cho[is]", re.IGNORECASE)  # how such a heading begins
_EVEN = 1.1  # totals within this factor were meant to be equal, and lost a few trials
_UNEVEN = 2  # below this factor, a liking for some responses looks just like transposing


def from_confusions(
    source: TableSource,
    truth: Truth,
    probe: str | None,
    reading: ReadingOptions,
    shared_only: bool,
    notes: list[str],
) -> Options:
    """Counts of each response to each probe, with all the items on offer.

    `probe` says where the probes are: "rows", "columns", or the heading of either.
    """
    table = read_matrix(source, "confusions", reading)
    notes += table.notes
    table = _square(table, has_labelled_truth=truth.items.labels is not None)
    labelled = Items.of_table(table, "confusions", reading)
    (alignment,) = align_all([labelled], truth.items, shared_only, notes)
    rows, items = alignment.model_rows, np.arange(len(alignment.labels))
    if len(rows) > len(items):
        raise InputError(f"{table.name} has several rows for one label. Add them up.")
    distance = truth.distance.take(alignment.truth_rows)
    counts = table.values[np.ix_(rows, rows)]
    place = rows[:, None] * len(table.values) + rows
    is_settled = reading.for_role("confusions").transpose or (
        table.is_list and len(table.named) > 1
    )
    is_flipped = (probe is not None or not is_settled) and _are_probes_columns(table, counts, probe)
    if is_flipped:
        counts, place = counts.T, place.T
    if (counts != counts.round()).any():
        notes.append(f"{table.name} does not hold counts, so each probe weighs as one trial.")
        counts /= counts.sum(axis=1, keepdims=True).clip(np.finfo(float).tiny)
    probes = _axis_names(table)[is_flipped]
    if (is_unused := ~counts.any(axis=0)).any():
        unused = listing(np.array(alignment.labels)[is_unused])
        notes.append(f"These items were taken to be on offer, and never chosen: {unused}.")
    notes.append(
        f"In {table.name}, {probes!r} gave the probes, and every trial was taken to offer all "
        f"{len(items)} items. If it offered only some, fit the trials themselves: their counts "
        "give a wrong kernel."
    )
    return Options(
        trial=items.repeat(len(items)),
        distance=distance.rows(items).ravel(),
        chosen=counts.ravel(),
        names=pd.Index(alignment.labels, name="probe"),
        place=place.ravel(),
        shape=table.values.shape,
        inputs={"confusions": table.name, "probes": probes, "truth": truth.items.name},
        stimuli=distance,
        probe=items,
        item=np.tile(items, len(items)),
    )


def _square(table: Table, has_labelled_truth: bool) -> Table:
    """With a row and a column for each label, in one order, and 0 for what never happened."""
    values, rows, columns = table.values.astype(float), table.rows, table.columns
    require_size(max(values.shape) ** 2 if values.ndim == 2 else 1)
    if table.is_list:
        values[np.isnan(values)] = 0
    if values.ndim != 2 or np.isnan(values).any():
        raise InputError(
            f"{table.name} lacks some counts. Give the whole matrix, with 0 for a response that "
            "was never made."
        )
    require_finite(values, table.name, rows, non_negative=True)
    if rows and columns and rows != columns:
        if twice := repeated(rows) or repeated(columns):
            raise InputError(f"{table.name} has the label {listing(twice)} twice. Add those up.")
        if set(rows).isdisjoint(columns):
            raise InputError(
                f"The rows of {table.name} are {listing(rows, 3)}, and its columns are "
                f"{listing(columns, 3)}. Give a response the same label as its probe."
            )
        longer, shorter = sorted([rows, columns], key=len, reverse=True)
        labels = list(dict.fromkeys([*longer, *shorter]))
        if len(labels) > len(longer) and not has_labelled_truth:
            raise InputError(
                f"Neither the rows nor the columns of {table.name} list every item, so their order "
                "is unknown. Give the truth the same labels."
            )
        counts = pd.DataFrame(values, rows, columns)
        values = counts.reindex(index=labels, columns=labels, fill_value=0).to_numpy()
        if labels != rows:
            table = replace(table, labels=[Labels(labels, "the rows and columns")])
    elif values.shape[0] != values.shape[1]:
        raise InputError(
            f"{table.name} has {values.shape[0]} rows and {values.shape[1]} columns of counts. "
            "Label both, or add a column of 0 for each response that was never made."
        )
    elif columns and not rows:
        table = replace(table, labels=[Labels(columns, "the header")])
    if not values.diagonal().any():
        raise InputError(
            f"In {table.name} no probe ever drew itself. If the probe was not among the options, "
            "give a row for each option instead, with the columns trial, distance and count."
        )
    return replace(table, values=values)


def _axis_names(table: Table) -> list[str]:
    """What `probe` calls the two axes."""
    return [*table.axes] if table.is_list and all(table.axes) else ["rows", "columns"]


def _are_probes_columns(table: Table, counts: Floats, probe: str | None) -> bool:
    """As the user says, or as a heading shows. Otherwise they are rows, unless that is in doubt."""
    names = _axis_names(table)
    if probe is not None:
        if plain(probe) not in map(plain, names):
            raise unknown("place of the probes", probe, names)
        return plain(probe) == plain(names[1])
    first, second = (bool(_RESPONSE.match(heading)) for heading in table.axes)
    if all(table.axes) and first != second:
        return first
    doubt = f"its corner says {table.axes[0]!r}" if first else _sign_of_transposing(counts)
    if doubt:
        raise InputError(
            f"{table.name} may be transposed: {doubt}. Say where the probes are, with "
            f"{flag('probe', names[0])} or {flag('probe', names[1])}."
        )
    return False


def _sign_of_transposing(counts: Floats) -> str | None:
    """Why the columns of a matrix may be its probes; None if nothing suggests it."""
    by_row, by_column = counts.sum(axis=1), counts.sum(axis=0)
    if not by_row.all():
        return "some item is a response and never a probe"
    if not by_column.all():
        return None
    row_spread, column_spread = (totals.max() / totals.min() for totals in (by_row, by_column))
    if column_spread <= _EVEN < row_spread or column_spread < 1.001 < row_spread:
        return "its responses have even totals, and its probes do not"
    # Under Luce's rule the counts (i, j) and (j, i) are as the hits of i and of j. This is the log
    # of the odds that they are the other way round.
    odds = (by_column - by_row) @ np.log(counts.diagonal() + 0.5)
    if row_spread > _EVEN and max(row_spread, column_spread) > _UNEVEN and odds > np.log(20):
        return "rare items are taken for common ones more often than the reverse"
    return None
