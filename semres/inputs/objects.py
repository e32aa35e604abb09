"""Arrays, tensors and pandas objects as tables, with the labels that they have."""

from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from semres.checks import as_array
from semres.errors import InputError, listing
from semres.inputs.columns import Columns
from semres.inputs.names import LABEL_NAMES, counts_up
from semres.inputs.numbers import is_number
from semres.inputs.options import TableOptions
from semres.inputs.points import points_table
from semres.inputs.table import Labels, Table, clean, require_size
from semres.labels import as_label, axis_labels, is_numbering

if TYPE_CHECKING:
    import pandas as pd


def from_object(source: Any, name: str, options: TableOptions, square: bool) -> Table:
    """A square matrix, or else one point to a row."""
    shape: tuple[int, ...] = getattr(source, "shape", ())
    if len(shape) > 1 and (not square or shape[0] == shape[1]):
        require_size(shape[0], name)  # before a sparse matrix is filled in
    if square and len(shape) == 1 and getattr(getattr(source, "index", None), "nlevels", 1) == 2:
        source = source.reset_index()  # the pairs that DataFrame.stack gives
    if hasattr(source, "set_index"):
        if not square:
            return _points(source, name, options)
        if source.shape[0] > source.shape[1] + 1:
            from semres.inputs.pairs import read_pairs

            if pairs := read_pairs(source, name, options):
                return pairs
        if source.shape[1] == len(source) + 1:
            source = _indexed_by_its_labels(source, name)
    elif hasattr(source, "to_frame") and source.dtype == object and any(map(np.ndim, source[:1])):
        return _points(source.to_frame(), name, options)
    table = Table(name, as_array(source, name))
    if rows := axis_labels(source, 0):
        table.labels = Labels([*map(clean, rows)], "the index", is_numbering(rows))
    if columns := axis_labels(source, 1):
        table.columns = [*map(clean, columns)]
    return table


def _indexed_by_its_labels(frame: "pd.DataFrame", name: str) -> "pd.DataFrame":
    named = [column for column in frame.columns if str(column).lower() in LABEL_NAMES]
    if len(named) > 1:
        raise InputError(f"{name} has several columns of labels: {listing(named)}. Keep one.")
    return frame.set_index(named[0]) if named else frame


def _points(frame: "pd.DataFrame", name: str, options: TableOptions) -> Table:
    """A DataFrame's columns are judged as a file's are, with its index after the last of them."""
    if frame.empty:
        raise InputError(f"{name} is empty.")
    headings = [clean(as_label(heading)) for heading in frame.columns]
    width = len(headings)
    objects = [place for place, dtype in enumerate(frame.dtypes) if dtype.kind not in "biuf"]
    vectors = [place for place in objects if np.ndim(frame.iloc[0, place])]

    def cells(place: int) -> list[str]:
        column = frame.index.to_flat_index() if place == width else frame.iloc[:, place]
        pairs = zip(column, column.isna(), strict=True)
        return ["" if is_missing else clean(as_label(value)) for value, is_missing in pairs]

    def numbers(places: list[int]) -> np.ndarray:
        if len(places) == 1 and places[0] in vectors:
            return as_array([*frame.iloc[:, places[0]]], name)
        return as_array(frame.iloc[:, [place for place in places if place < width]], name)

    of_text = {
        place for place in objects if place not in vectors and not _are_numbers(cells(place))
    }
    columns = Columns(
        name,
        [*headings, clean(as_label(frame.index.name or ""))],
        of_text,
        width,
        cache(cells),
        numbers,
        are_data=is_numbering(headings),
    )
    table = points_table(columns, options)
    # A shuffled DataFrame goes with the arrays taken from it, so its index is never row numbers.
    if table.labels and table.labels.is_index and not is_numbering(table.labels.names):
        table.labels = Labels(table.labels.names, table.labels.origin)
    return table


def with_columns_chosen(table: Table, options: TableOptions, is_file: bool) -> Table:
    """An array is all data, unless the user names its columns, or a file's features begin with ids."""
    values = table.values
    if table.from_cells or table.columns or values.ndim != 2 or not values.size:
        return table

    def cells(column: int) -> list[str]:
        return [as_label(value) for value in values[:, column].tolist()]

    is_asked = "columns" in options.own or ("label" in options.own and not table.named_label)
    may_have_ids = is_file and options.role == "embeddings" and values.dtype.kind == "f"
    if not (is_asked or (may_have_ids and counts_up(cells(0)) and (values[:9] % 1).any())):
        return table
    headings = [""] * values.shape[1]
    columns = Columns(table.name, headings, set(), None, cells, lambda wanted: values[:, wanted])
    chosen = points_table(
        columns, replace(options, label_columns=()) if table.named_label else options
    )
    return replace(
        table,
        values=chosen.values,
        labels=chosen.labels or table.labels,
        details=table.details + chosen.details,
        named_columns=chosen.named_columns,
        named_label=chosen.named_label or table.named_label,
    )


def _are_numbers(cells: list[str]) -> bool:
    """Whether most cells are numbers, so that any other is a fault and not a label."""
    return 2 * sum(map(is_number, cells[:200])) > len(cells[:200])
