"""Square matrices that are given in part: a condensed vector, a triangle, or one side's labels."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import squareform

from semres.errors import InputError
from semres.inputs.names import counts_up, is_default_naming, respelt
from semres.inputs.table import Labels, Table


def items_with(pairs: int) -> int | None:
    """The number of items that has this many pairs, if there is one."""
    items = (1 + math.isqrt(1 + 8 * pairs)) // 2
    return items if items * (items - 1) == 2 * pairs else None


def expand_condensed(table: Table) -> None:
    """Turn a list of all the pairs into a square matrix whose diagonal is missing."""
    has_header = table.values.flat[0] == 0 and items_with(table.values.size - 1)
    if has_header and table.from_cells and table.values.size > 6:
        table.values = table.values.ravel()[1:]
        table.notes.append(f"{table.name}: the 0 in the first line was read as pandas' header.")
    pairs = table.values.size
    if (items := items_with(pairs)) is None:
        raise InputError(
            f"{table.name} is a single row or column of {pairs} numbers, which is neither a square "
            "matrix nor all the pairs of some items. Positions on a line are --coordinates."
        )
    table.values = squareform(table.values.ravel().astype(float), checks=False)
    np.fill_diagonal(table.values, np.nan)
    table.columns = None
    if table.rows and len(table.rows) == pairs and counts_up(table.rows):
        table.labels = None
    table.notes.append(
        f"{table.name} was read as the pairs of {items} items, in SciPy's pdist order."
    )


def reconcile_labels(table: Table) -> None:
    """Keep one side's labels if the other's only count, and undo what R does to a header."""
    rows, columns = table.rows, table.columns
    if not (rows and columns) or set(rows) == set(columns):
        return
    restored = respelt(columns, rows)
    if set(restored) == set(rows):
        table.columns = restored
    elif set(rows).isdisjoint(columns) or (counts_up(rows) and counts_up(columns)):
        if is_default_naming(columns):
            table.columns = None
        elif is_default_naming(rows):
            table.labels = None


def name_rows(table: Table, names: list[str]) -> None:
    """Label the rows, wholly or partly from the header."""
    if table.labels:
        table.labels = replace(table.labels, names=names)
    else:
        table.labels = Labels(names, "the header", is_default_naming(names))


def mirror_triangle(table: Table, diagonal_is_absent: bool) -> None:
    """Complete a matrix of which exactly one triangle is given. Other gaps are refused later."""
    values = _with_empty_last_line(table)
    size = len(values)
    if values.shape != (size, size):
        return
    if (~np.isnan(values) == np.tri(size, dtype=bool)[::-1]).all():
        # An upper triangle whose rows were pushed to the left.
        values = np.array([np.roll(row, place) for place, row in enumerate(values)])
    given = ~np.isnan(values)
    below = np.tri(size, k=-1, dtype=bool)
    is_lower = bool(given[below].all() and not given[below.T].any())
    is_upper = bool(given[below.T].all() and not given[below].any())
    if not (is_lower or is_upper):
        return
    if _restore_dropped_item(table, values, diagonal_is_absent, is_lower):
        padding = ((1, 0), (0, 1)) if is_lower else ((0, 1), (1, 0))
        values = np.pad(values, padding, constant_values=np.nan)
    table.values = np.where(np.isnan(values), values.T, values)
    table.notes.append(f"{table.name} holds one triangle, which was mirrored.")


def _with_empty_last_line(table: Table) -> NDArray[Any]:
    """The values, with the empty last column or row that a triangle without a diagonal lacks."""
    values = table.values
    rows, columns = values.shape
    if columns == rows - 1:
        if table.rows and table.columns == table.rows[:-1]:
            table.columns = table.rows
        return np.column_stack([values, np.full(rows, np.nan)])
    if columns == rows + 1 and table.columns and table.rows in (None, table.columns[:-1]):
        name_rows(table, table.columns)
        return np.vstack([values, np.full(columns, np.nan)])
    return values


def _restore_dropped_item(
    table: Table, values: NDArray[Any], diagonal_is_absent: bool, is_lower: bool
) -> bool:
    """Whether a triangle is one item too small; if so, complete the table's labels.

    Without a diagonal, one row and one column are empty, and people leave both out. Then the
    labels of the rows and columns are out of step, or the diagonal is neither a distance's nor a
    similarity's, though the user has said what it should be.
    """
    rows, columns = table.rows, table.columns
    if rows and columns and rows != columns:
        if is_lower and rows[:-1] == columns[1:]:
            name_rows(table, [columns[0], *rows])
        elif not is_lower and rows[1:] == columns[:-1]:
            name_rows(table, [rows[0], *columns])
        else:
            raise InputError(
                f"{table.name} is one triangle, so its rows and columns must be in one order."
            )
        table.columns = None
        return True
    if not diagonal_is_absent or rows or columns:
        return False
    diagonal = values.diagonal()
    return bool((diagonal > 0).any() and not (diagonal == np.nanmax(values)).all())
