"""Similarities, distances, embeddings and coordinates, from any supported file or Python object."""

import os
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from semres.checks import require_finite
from semres.errors import InputError
from semres.inputs.arrays import holds_arrays, read_arrays
from semres.inputs.cells import Sheet, read_sheet
from semres.inputs.layout import interpret
from semres.inputs.names import counts_up
from semres.inputs.numbers import is_text
from semres.inputs.objects import from_object, with_columns_chosen
from semres.inputs.options import NO_LABELS, NO_OPTIONS, ReadingOptions, TableOptions
from semres.inputs.phylip import read_phylip
from semres.inputs.table import Table, TableSource, existing, require_size
from semres.inputs.triangles import (
    expand_condensed,
    items_with,
    mirror_triangle,
    name_rows,
    reconcile_labels,
)
from semres.labels import positions
from semres.scoring.exact import require_distance

_MOST_LIST_COLUMNS = 12
_ROUNDING = 1e-6  # of the largest value: how far below 0 single precision can leave a 0


def read_points(
    source: TableSource, role: str, reading: ReadingOptions = NO_OPTIONS, name: str | None = None
) -> Table:
    """One row for each item. `role` is "embeddings" or "coordinates"; `name` is for an object."""
    options = reading.for_role(role)
    table = _load(source, options, name, square=False)
    table = with_columns_chosen(table, options, isinstance(source, str | os.PathLike))
    if table.values.ndim == 1 or (table.values.ndim == 2 and len(table.values) == 1):
        table.values = table.values.reshape(-1, 1)
    if table.values.ndim != 2 or not table.values.size:
        raise InputError(
            f"{table.name} has shape {table.values.shape}, but {role} need one row for each item. "
            "Pool or flatten any other axes."
        )
    _require_labels_fit(table)
    require_finite(table.values, table.name, table.rows)
    _require_scale(table)
    _note_if_distance(table, role)
    return table


def read_square(
    source: TableSource,
    role: str,
    diagonal: float | None = None,
    reading: ReadingOptions = NO_OPTIONS,
    name: str | None = None,
) -> Table:
    """A matrix, a triangle, a condensed vector or pairs: a "similarity", "distance" or "confusions".

    `diagonal` fills a diagonal that is absent. One that is present is never changed.
    """
    options = reading.for_role(role)
    table = _load(source, options, name, square=True)
    diagonal = 0.0 if role == "distance" else diagonal
    if table.values.ndim > 2:
        table.values = table.values.squeeze()
    table = _pairs_in_array(table, options) or table
    _require_one_matrix(table, role)
    if role == "confusions":
        _require_every_count(table)
    if table.values.ndim == 1 or 1 in table.values.shape:
        expand_condensed(table)
    require_size(len(table.values), table.name)
    reconcile_labels(table)
    if np.isnan(table.values.max()):
        mirror_triangle(table, diagonal_is_absent=diagonal is not None)
    _order_columns(table, role)
    if NO_LABELS in options.label_columns and table.named_label in (None, NO_LABELS):
        table.labels, table.named_label = None, NO_LABELS
    _fill_diagonal(table, role, diagonal)
    if -_ROUNDING * table.values.max() <= table.values.min() < 0:
        table.values = np.maximum(table.values, 0)
        table.notes.append(f"{table.name} has values just below 0, which were read as 0.")
    require_finite(table.values, table.name, table.rows, non_negative=True)
    _require_scale(table)
    _require_role(table, role)
    return table


def _load(source: TableSource, options: TableOptions, name: str | None, square: bool) -> Table:
    if not isinstance(source, str | os.PathLike):
        return from_object(source, name or options.role, options, square)
    path, key = existing(source)
    if holds_arrays(path):
        return read_arrays(path, key, options)
    sheet = read_sheet(path, key, options, whole_text=square)
    if square and (table := read_phylip(sheet) or _read_list(sheet)):
        return table
    if not sheet.is_whole:
        require_size(len(sheet.rows), sheet.name)
    return interpret(sheet, square)


def _read_list(sheet: Sheet) -> Table | None:
    """A list of pairs, or a condensed vector that is too long to be read cell by cell."""
    last = sheet.rows[len(sheet.rows) // 2 :][:100]
    width = max(row.width for row in last)
    two_names = all(is_text(row.cell(0)) and is_text(row.cell(1)) for row in last)
    is_tall = len(sheet.rows) > width + 1
    if width > _MOST_LIST_COLUMNS or (
        sheet.is_whole and not (width > 2 and (is_tall or two_names))
    ):
        return None
    from semres.inputs.frames import as_frame
    from semres.inputs.pairs import read_pairs

    sheet = replace(sheet, notes=[*sheet.notes])
    try:
        frame = as_frame(sheet)
    except InputError:
        if two_names or len(sheet.rows) > 2 * width + 5:
            raise
        return None  # a small matrix below its titles
    if len(frame) <= width and not two_names:
        return None
    if table := read_pairs(frame, sheet.name, sheet.options):
        table.notes = sheet.notes
        return table
    values = frame.iloc[:, -1].to_numpy()
    is_column = width == 1 or (width == 2 and counts_up([row.cell(0) for row in sheet.rows[1:50]]))
    if is_column and values.dtype.kind in "if":
        return Table(sheet.name, values, notes=sheet.notes)
    return None


def _pairs_in_array(table: Table, options: TableOptions) -> Table | None:
    """The matrix of an array whose rows are two item numbers and a value."""
    values = table.values
    if table.from_cells or values.shape[1:] != (3,) or len(values) < 6 or (values[:, :2] % 1).any():
        return None
    import pandas as pd

    from semres.inputs.pairs import read_pairs

    return read_pairs(pd.DataFrame(values, columns=["1", "2", "3"]), table.name, options)


def _require_one_matrix(table: Table, role: str) -> None:
    shape = table.values.shape
    is_stack = len(shape) == 3 and shape[1] in (shape[0], shape[2])
    if len(shape) == 2 and 1 < min(shape) < max(shape) - 1 and not table.from_cells:
        is_stack = items_with(max(shape)) is not None
    if is_stack:
        is_first = shape[1] == shape[2] if len(shape) == 3 else shape[0] < shape[1]
        axis = 0 if is_first else len(shape) - 1
        raise InputError(
            f"{table.name} has shape {shape}: not one square matrix, but perhaps a stack of "
            f"{shape[axis]}. Save their average, stack.mean(axis={axis}), or pick one, "
            f"stack.take(0, axis={axis})."
        )
    if not table.values.size or len(shape) not in (1, 2):
        raise InputError(f"{table.name} has shape {shape}, but a {role} must be a square matrix.")


def _require_every_count(table: Table) -> None:
    """Counts have no symmetry or diagonal that could be filled in."""
    values = table.values
    if values.ndim == 1 or np.isnan(values.max()) or not values.diagonal().any():
        raise InputError(
            f"{table.name} lacks some counts, or has none on its diagonal. Give the whole matrix, "
            "with 0 for a response that was never made. If the probe was not among the options, "
            "give a row for each option instead, with the columns trial, distance and count."
        )


def _fill_diagonal(table: Table, role: str, diagonal: float | None) -> None:
    if np.isnan(table.values.diagonal()).all():
        if diagonal is None:
            raise InputError(
                f"{table.name} has no diagonal, and identification depends on it. Add one, or give "
                "each item's similarity to itself with --self-similarity (self_similarity=)."
            )
        table.values = np.where(np.eye(len(table.values), dtype=bool), diagonal, table.values)
    elif role == "similarity" and diagonal is not None:
        raise InputError(f"{table.name} has its own diagonal. Drop --self-similarity, or clear it.")


def _note_if_distance(table: Table, role: str) -> None:
    values = table.values
    if len(values) == values.shape[1] > 3:
        corner = values[:200, :200].astype(float)
        scale = _ROUNDING * abs(corner).max()
        is_hollow = abs(corner.diagonal()).max() <= scale < corner.max()
        if is_hollow and corner.min() >= -scale and np.allclose(corner, corner.T, atol=scale):
            other = "--distance" if role == "coordinates" else "--similarity, as exp(-distance)"
            table.notes.append(
                f"{table.name} looks like a distance matrix: it is symmetric, with 0 on its "
                f"diagonal. Each row was read as a vector. If it is one, give it as {other}."
            )


def _require_labels_fit(table: Table) -> None:
    require_size(len(table.values), table.name)
    if table.rows and len(table.rows) != len(table.values):
        raise InputError(
            f"{table.name} has {len(table.rows)} labels for {len(table.values)} rows. Give one "
            "label and one row to each item; the table may need transposing."
        )


def _require_scale(table: Table) -> None:
    """Fits and norms square the values, which must neither overflow nor vanish."""
    largest = max(float(table.values.max()), -float(table.values.min()))
    if largest and not 1e-100 < largest < 1e100:
        raise InputError(
            f"The largest value in {table.name} is {largest:g}. Divide it all by that."
        )


def _order_columns(table: Table, role: str) -> None:
    """Put the columns in the order of the rows' labels."""
    rows, columns = table.values.shape
    if rows != columns:
        raise InputError(
            f"{table.name} has {rows} rows and {columns} columns of numbers, but a {role} must be "
            "square, or list every pair. Look for a missing or extra row or column, such as a total. "
            "A point to a row is --embeddings or --coordinates."
        )
    if table.rows and table.columns:
        if table.rows != table.columns:
            order = positions(table.columns, table.rows, f"the columns of {table.name}", "its rows")
            table.values = table.values[:, order]
    elif table.columns:
        name_rows(table, table.columns)
    _require_labels_fit(table)


def _require_role(table: Table, role: str) -> None:
    """Refuse a similarity given as a distance, or the reverse, and a triangle of zeros."""
    values = table.values
    diagonal = values.diagonal()
    high, low = values.max(axis=1), values.min(axis=1)
    if role == "distance":
        require_distance(values, table.name)
        if (wrong := diagonal > 1e-3 * high.max()).any():  # float32 arithmetic leaves about 1e-4
            row = wrong.argmax()
            raise InputError(
                f"{table.name} has {diagonal[row]:g} on the diagonal in row {row + 1}, but an item's "
                "distance to itself is 0. If it is a dissimilarity between runs, or from confusions, set "
                "the diagonal to 0. If it is a similarity, convert it."
            )
    elif (diagonal <= low + 1e-6 * high).all() and (high > low).any():
        raise InputError(
            f"{table.name} looks like a distance, or like a similarity with its diagonal zeroed: "
            "every row is smallest on the diagonal. Convert it, as with exp(-distance), or restore "
            "the diagonal."
        )
    if len(values) > 3 and (_is_lower_triangle(values) or _is_lower_triangle(values.T)):
        raise InputError(
            f"{table.name} has one triangle all 0, which may mean that it was left out. Empty "
            "those cells (or make them NaN) to have it mirrored, or fill them in."
        )


def _is_lower_triangle(matrix: NDArray[Any]) -> bool:
    """Whether all is 0 above the diagonal, while every row has something below it."""
    if any(row[place + 1 :].any() for place, row in enumerate(matrix)):
        return False
    return all(row[:place].any() for place, row in enumerate(matrix) if place)
