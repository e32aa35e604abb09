"""Similarities and distances: a matrix, a triangle, a condensed vector or a list of pairs."""

import math
import os
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import squareform

from semres.checks import as_array, require_finite
from semres.errors import InputError
from semres.inputs.arrays import holds_arrays, read_arrays
from semres.inputs.columns import Columns, Frame
from semres.inputs.files import resolve_path_and_key
from semres.inputs.numbers import is_number, is_text, is_whole
from semres.inputs.options import NO_LABELS, NO_OPTIONS, ReadingOptions, TableOptions
from semres.inputs.pairs import read_pairs, read_phylip
from semres.inputs.sheets import DELIMITERS, Sheet, read_columns
from semres.inputs.table import (
    Labels,
    Table,
    TableSource,
    counts_up,
    is_default_naming,
    is_label_heading,
    require_size,
    respelt,
)
from semres.labels import positions, repeated
from semres.scoring.exact import require_distance
from semres.scoring.task import is_rounded_below_zero


def read_matrix(
    source: TableSource, role: str, reading: ReadingOptions = NO_OPTIONS, name: str | None = None
) -> Table:
    """A matrix with its labels, as it is given: of any shape, and with NaN where it has no value."""
    options = reading.for_role(role)
    table = _load(source, options, name or role)
    if table.values.ndim > 2:
        table.values = table.values.squeeze()
    rows, columns = table.rows, table.columns
    if rows and columns and {*rows} != {*columns}:
        table.columns = columns = respelt(columns, rows)
        if {*rows}.isdisjoint(columns) or (counts_up(rows) and counts_up(columns)):
            # One side's labels only count.
            if is_default_naming(columns) and len(rows) >= len(columns):
                table.columns = None
            elif is_default_naming(rows):
                table.labels = []
    if options.transpose and table.values.ndim == 2:
        table.values, table.axes = table.values.T, table.axes[::-1]
        if table.rows and table.columns:
            table.labels, table.columns = (
                [replace(table.labels[0], names=table.columns)],
                table.rows,
            )
    require_no_summary(table)
    return table


def read_square(
    source: TableSource,
    role: str,
    diagonal: float | None = None,
    reading: ReadingOptions = NO_OPTIONS,
    name: str | None = None,
) -> Table:
    """A whole "similarity" or "distance". `diagonal` fills a diagonal that is absent."""
    options = reading.for_role(role)
    table = read_matrix(source, role, reading, name)
    diagonal = 0.0 if role == "distance" else diagonal
    _require_one_matrix(table, role)
    if table.values.ndim == 1 or 1 in table.values.shape:
        _expand_condensed(table)
    require_size(len(table.values), table.name)
    if table.is_list:
        _mirror_pairs(table)
    elif np.isnan(table.values.max()):
        _mirror_triangle(table, diagonal_is_absent=diagonal is not None)
    _order_columns(table, options)
    if NO_LABELS in options.label_columns and not table.named & {*options.label_columns}:
        table.labels = []
        table.named.add(NO_LABELS)
    _fill_diagonal(table, role, diagonal)
    if is_rounded_below_zero(table.values):
        table.values = np.maximum(table.values, 0)
        table.notes.append(f"{table.name} has values just below 0, which were read as 0.")
    require_finite(table.values, table.name, table.rows, non_negative=True)
    require_scale(table)
    if table.is_sheet and not (table.labels or table.named) and options.header is None:
        _require_no_labels_around(table, options)
    _require_role(table, role)
    return table


def describe_sheet(table: Table, columns: Columns) -> Table:
    """The table, with what was seen of its file's dialect and what was left out of it."""
    table.notes[:0] = columns.notes
    if isinstance(columns, Sheet):
        table.is_sheet = True
        if columns.delimiter in DELIMITERS and columns.delimiter != ",":
            table.details.append(f"cells divided by {DELIMITERS[columns.delimiter]}")
        table.details += columns.details
    return table


def require_scale(table: Table) -> None:
    """Fits and norms square the values, which must neither overflow nor vanish."""
    largest = max(float(table.values.max()), -float(table.values.min()))
    if largest and not 1e-100 < largest < 1e100:
        raise InputError(
            f"The largest value in {table.name} is {largest:g}. Divide it all by that."
        )


def require_no_summary(table: Table) -> None:
    """Refuse a last row that is called a total or a mean, and is one."""
    if table.rows and table.rows[-1].lower() in ("total", "sum", "all", "mean", "average"):
        last, rest = table.values[-1], table.values[:-1]
        if any(np.allclose(last, row, rtol=1e-3) for row in (rest.sum(axis=0), rest.mean(axis=0))):
            raise InputError(
                f"{table.name} ends with a summary, {table.rows[-1]!r}. Delete it, and any column of totals."
            )


def _load(source: Any, options: TableOptions, name: str) -> Table:
    if hasattr(source, "iloc"):
        return _from_columns(
            Frame.of(source if source.ndim > 1 else source.to_frame(), name, options)
        )
    if not isinstance(source, str | os.PathLike):
        shape: tuple[int, ...] = getattr(source, "shape", ())
        if len(shape) == 2 and shape[0] == shape[1]:
            require_size(shape[0], name)  # before a sparse matrix is filled in
        table = Table(name, as_array(source, name))
    elif holds_arrays(source):
        table = read_arrays(source, options)
    else:
        phylip = read_phylip(resolve_path_and_key(source)[0], options.role)
        return phylip or _from_columns(read_columns(source, options, "matrix"))
    values = table.values
    if values.shape[1:] == (3,) and len(values) >= 6 and not (values[:, :2] % 1).any():
        import pandas as pd

        pairs = Frame.of(pd.DataFrame(values, columns=["1", "2", "3"]), table.name, options)
        return read_pairs(pairs) or table
    return table


def _from_columns(columns: Columns) -> Table:
    """A list of pairs, or else a grid whose first column or index may hold labels."""
    if pairs := read_pairs(columns):
        return describe_sheet(pairs, columns)
    named: set[str] = set()
    is_asked = any(columns.headings) or "label_column" in columns.options.own
    label = columns.chosen_labels(named) if is_asked else None
    named.discard(NO_LABELS)  # the labels first put the columns in order
    data = [column for column in range(len(columns.headings)) if column != columns.index]
    headings = columns.headings
    if label == 0 and not any(headings) and len(columns) == len(data) and not columns.is_text(0):
        top = columns.take(slice(1))
        if top.text(data[-1])[0]:  # the labels are all round, with a number in the corner
            headings = [top.labels(column).names[0] for column in data]
            columns = columns.take(slice(1, None))
    texts = [column for column in (columns.index, *data) if column is not None]
    texts = [column for column in texts if columns.is_text(column)]
    if label is None and texts:
        label = texts[0]
        # Row numbers come before the labels once a matrix has been read and saved again.
        before = data[: data.index(label)] if label in data[:3] else []
        data = [c for c in data if c not in before or not counts_up(columns.text(c))]
    elif label is None and data:
        label = data[0] if _begins_with_labels(columns, data) else columns.index
    data = [column for column in data if column != label and column not in texts]
    if not data:
        raise InputError(
            f"{columns.name} has no column of numbers. If it has a row for each trial, count them "
            "first: pandas.crosstab(probes, responses).to_csv('counts.csv'). If its lines were not "
            "split into cells, name the delimiter with --sep."
        )
    table = Table(columns.name, columns.numbers(data), named=named)
    if any(headings):
        table.columns = [headings[column] for column in data]
    if label is not None:
        table.labels = [columns.require_filled(columns.labels(label), label)]
        if not any(columns.headings):
            table.labels = [replace(table.labels[0], is_index=True)]
        across = columns.frame.columns.name if isinstance(columns, Frame) else None
        table.axes = headings[label], str(across or "")
    return describe_sheet(table, columns)


def _begins_with_labels(columns: Columns, data: list[int]) -> bool:
    """Whether the first of the `data` columns, which has numbers, holds a matrix's labels."""
    heading, first = columns.headings[data[0]], data[0]
    if len(data) < 2 or columns.index == 0:
        return False
    is_corner = is_text(heading) and all(is_number(columns.headings[c]) for c in data[1:])
    if is_corner and isinstance(columns, Sheet):
        return True
    if len(data) == 2 < len(columns):
        return counts_up(columns.text(first))  # the row numbers of a condensed vector
    if len(data) != len(columns) + 1:
        return False
    if isinstance(columns, Frame):
        return is_label_heading(heading) or is_corner
    cells = columns.text(first)
    # A triangle without its diagonal is a row short too, since its empty row was passed over.
    is_triangle = not (any(cells) and any(columns.text(data[-1])))
    return (bool(heading) and not is_triangle) or (
        all(map(is_whole, cells)) and not repeated(cells)
    )


def _items_with(pairs: int) -> int | None:
    """The number of items that has this many pairs, if there is one."""
    items = (1 + math.isqrt(1 + 8 * pairs)) // 2
    return items if items * (items - 1) == 2 * pairs else None


def _require_one_matrix(table: Table, role: str) -> None:
    shape = table.values.shape
    is_stack = len(shape) == 3 and shape[1] in (shape[0], shape[2])
    if len(shape) == 2 and 1 < min(shape) < max(shape) - 1 and not table.is_sheet:
        is_stack = _items_with(max(shape)) is not None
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


def _expand_condensed(table: Table) -> None:
    """Turn a list of all the pairs into a square matrix whose diagonal is missing."""
    values = table.values.ravel().astype(float)
    if table.is_sheet and values[0] == 0 and len(values) > 6 and _items_with(len(values) - 1):
        values = values[1:]  # pandas' header
    if (items := _items_with(len(values))) is None:
        raise InputError(
            f"{table.name} is a single row or column of {len(values)} numbers, which is neither a "
            "square matrix nor all the pairs of some items. Positions on a line are --coordinates."
        )
    table.values, table.columns = squareform(values, checks=False), None
    np.fill_diagonal(table.values, np.nan)
    if table.rows and len(table.rows) == len(values) and counts_up(table.rows):
        table.labels = []
    table.details.append(f"the pairs of {items} items, in the order of SciPy's pdist")


def _mirror_pairs(table: Table) -> None:
    """Give a pair that is listed in one order only the same value in the other."""
    table.values = np.where(np.isnan(table.values), table.values.T, table.values)
    gaps = np.isnan(table.values)
    np.fill_diagonal(gaps, False)
    if gaps.any():
        worst = gaps.sum(axis=1).argmax()  # a misspelt label lacks the most
        first, second = (table.labels[0].names[item] for item in (worst, gaps[worst].argmax()))
        raise InputError(
            f"{table.name} has no value for the pair {first!r}, {second!r}; {gaps.sum() // 2:,} such "
            "in all. Add every pair, or leave out the items that lack some."
        )


def _mirror_triangle(table: Table, diagonal_is_absent: bool) -> None:
    """Complete a matrix of which exactly one triangle is given. Other gaps are refused later.

    Without a diagonal, one row and one column are empty, and people leave out either or both.
    """
    values, rows, columns = table.values, table.rows, table.columns
    size = max(values.shape)
    if size - min(values.shape) > 1:
        return
    if len(values) < size and not rows and np.isnan(values[:, -1]).all():
        values = np.pad(values, [(1, 0), (0, 0)], constant_values=np.nan)  # its first row was empty
    values = np.pad(values, [(0, size - n) for n in values.shape], constant_values=np.nan)
    if (~np.isnan(values) == np.tri(size, dtype=bool)[::-1]).all():
        # An upper triangle whose rows were pushed to the left.
        values = np.array([np.roll(row, place) for place, row in enumerate(values)])
    given, below = ~np.isnan(values), np.tri(size, k=-1, dtype=bool)
    is_lower = bool(given[below].all() and not given[below.T].any())
    if not (is_lower or (given[below.T].all() and not given[below].any())):
        return
    names = max(rows or [], columns or [], key=len)
    lacks_item = False
    if rows and columns and rows[: len(columns)] != columns[: len(rows)]:
        early, late = (columns, rows) if is_lower else (rows, columns)
        if early[1:] != late[:-1]:
            raise InputError(
                f"{table.name} is one triangle, so its rows and columns must be in one order."
            )
        names, lacks_item = [early[0], *late], True
    elif diagonal_is_absent and not names:  # and yet it has numbers there that are no diagonal's
        diagonal = values.diagonal()
        lacks_item = bool((diagonal > 0).any() and not (diagonal == np.nanmax(values)).all())
    if lacks_item:
        padding = ((1, 0), (0, 1)) if is_lower else ((0, 1), (1, 0))
        values = np.pad(values, padding, constant_values=np.nan)
    if names and names != rows:
        table.labels = []
    table.values, table.columns = np.where(np.isnan(values), values.T, values), names or None
    table.details.append("one triangle, which was mirrored")


def _order_columns(table: Table, options: TableOptions) -> None:
    """Put the columns in the order of the rows' labels."""
    rows, columns = table.values.shape
    if rows != columns:
        may_have_header = table.is_sheet and not table.columns and rows == columns + 1
        hint = f"If its first row is labels, give {options.flag('header', 'yes')}. "
        raise InputError(
            f"{table.name} has {rows} rows and {columns} columns of numbers, but a {options.role} "
            f"must be square, or list every pair. {hint * may_have_header}Look for a missing or "
            "extra row or column, such as a total. A point to a row is --embeddings or --coordinates."
        )
    if table.rows and len(table.rows) != rows:
        raise InputError(
            f"{table.name} has {len(table.rows)} labels for {rows} rows. Correct them."
        )
    if table.rows and table.columns and table.rows != table.columns:
        order = positions(table.columns, table.rows, f"the columns of {table.name}", "its rows")
        table.values = table.values[:, order]
    elif table.columns and not table.rows:
        table.labels = [Labels(table.columns, "the header", is_default_naming(table.columns))]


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


def _require_no_labels_around(table: Table, options: TableOptions) -> None:
    """Refuse a first row and column that are the same ids, around numbers that are unlike them."""
    row, column, inside = table.values[0, 1:], table.values[1:, 0], table.values[1:, 1:]
    are_ids = len(row) > 3 and not (row % 1).any() and len({*row}) == len(row)
    if are_ids and {*row} == {*column} and ((inside[:9] % 1).any() or row.min() > 2 * inside.max()):
        raise InputError(
            f"The first row and column of {table.name} ({row[0]:g}, {row[1]:g}, …) could be labels, "
            f"with a number in the corner. If they are, give {options.flag('label-column', 1)}. "
            f"If they are data, give {options.flag('header', 'no')}."
        )


def _require_role(table: Table, role: str) -> None:
    """Refuse a similarity given as a distance, or the reverse, and a triangle of zeros."""
    values = table.values
    diagonal = values.diagonal()
    high, low = values.max(axis=1), values.min(axis=1)
    if len(values) > 3 and (_is_lower_triangle(values) or _is_lower_triangle(values.T)):
        raise InputError(
            f"{table.name} has one triangle all 0, which may mean that it was left out. Empty "
            "those cells (or make them NaN) to have it mirrored, or fill them in."
        )
    if role == "similarity" and (diagonal <= low + 1e-6 * high).all() and (high > low).any():
        raise InputError(
            f"{table.name} looks like a distance, or like a similarity with its diagonal zeroed: "
            "every row is smallest on the diagonal. Convert it, as with exp(-distance), or restore "
            "the diagonal."
        )
    if role != "distance":
        return
    require_distance(values, table.name)
    if (wrong := diagonal > 1e-3 * high.max()).any():  # float32 arithmetic leaves about 1e-4
        row = wrong.argmax()
        raise InputError(
            f"{table.name} has {diagonal[row]:g} on the diagonal in row {row + 1}, but an item's "
            "distance to itself is 0. If it is a dissimilarity between runs, or from confusions, set "
            "the diagonal to 0. If it is a similarity, convert it."
        )
    if _is_reversed(values[:100, :100].astype(float)):
        raise InputError(
            f"{table.name} looks like a similarity without its diagonal: the items whose rows are "
            "most alike have the largest values. If it is one, take it from its largest value, "
            "and set the diagonal to 0."
        )


def _is_lower_triangle(matrix: NDArray[Any]) -> bool:
    """Whether all is 0 above the diagonal, while every row has something below it."""
    if any(row[place + 1 :].any() for place, row in enumerate(matrix)):
        return False
    return all(row[:place].any() for place, row in enumerate(matrix) if place)


def _is_reversed(matrix: NDArray[Any]) -> bool:
    """Whether it breaks the triangle inequality, and pairs are the larger the more alike their rows.

    Two items that are near are at much the same distance from any third. Among ten items or more,
    noise gives a correlation below 0.6, and a similarity that decays with distance one above it.
    """
    if len(matrix) < 10 or (matrix <= (matrix[:, :, None] + matrix).min(axis=1) * 1.01).all():
        return False
    own = squareform(matrix, checks=False)
    centred = matrix - matrix.sum(axis=1, keepdims=True) / (len(matrix) - 1)
    np.fill_diagonal(centred, 0)
    centred /= np.linalg.norm(centred, axis=1, keepdims=True).clip(np.finfo(float).tiny)
    alike = squareform(centred @ centred.T, checks=False)  # over third items only
    if not (np.ptp(own) and np.ptp(alike)):
        return False
    return bool(np.corrcoef(own, alike)[0, 1] > 0.6)
