"""The inputs of `semres.score`: checked, and matched by label."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from semres.checks import Floats, Integers, as_array, as_floats, require_finite
from semres.errors import InputError, listing
from semres.labels import as_label, axis_labels, is_numbering, positions, repeated

_ROUNDING = 1e-6  # as a share of the largest value

Order = Integers | slice  # an index into one axis


@dataclass(frozen=True)
class Task:
    """Probes and items. The matrices have a row for each probe and a column for each item."""

    similarity: Floats
    distance: Floats
    weights: Floats  # ν: how often each item is drawn
    own: Integers  # each probe's own item

    @cached_property
    def probe_weights(self) -> Floats:
        """An item's weight is shared equally among its probes."""
        share = self.weights[self.own] / np.bincount(self.own)[self.own]
        return share / share.sum()


def items_as_probes(similarity: ArrayLike, distance: ArrayLike, weights: ArrayLike | None) -> Task:
    """From square matrices, in the item order of the first input that has labels."""
    g, d = _matrix(similarity, "similarity"), _matrix(distance, "distance")
    for name, matrix in (("similarity", g), ("distance", d)):
        if matrix.shape[0] != matrix.shape[1]:
            raise InputError(
                f"{name} must be a square matrix, but its shape is {matrix.shape}. If its rows are "
                "held-out probes, give `own`, the item of each."
            )
    similarity_axes = _matrix_axes(similarity, "similarity")
    distance_axes = _matrix_axes(distance, "distance")
    weights_axis = _Axis("weights", axis_labels(weights, 0))
    reference = _reference([*similarity_axes, *distance_axes, weights_axis])
    g_rows, g_columns = _matrix_orders(*similarity_axes, reference)
    d_rows, d_columns = _matrix_orders(*distance_axes, reference)
    weights_order = weights_axis.order(reference)
    if g.shape != d.shape:
        raise InputError(
            f"similarity has {len(g)} items but distance has {len(d)}. Give both the same items."
        )
    nu = _distribution(weights, len(g))[weights_order]
    return Task(g[g_rows][:, g_columns], d[d_rows][:, d_columns], nu, np.arange(len(g)))


def held_out_probes(
    similarity: ArrayLike, distance: ArrayLike, weights: ArrayLike | None, own: ArrayLike
) -> Task:
    """From matrices of probes × items, whose rows and columns are matched separately."""
    g, d = _matrix(similarity, "similarity"), _matrix(distance, "distance")
    if g.shape != d.shape:
        raise InputError(
            f"similarity has shape {g.shape} but distance has {d.shape}. With `own`, both have a "
            "row for each probe and a column for each item: from an array of distances between "
            "items, take distance[own], and from a DataFrame, distance.loc[own]."
        )
    g_rows, g_columns = _matrix_axes(similarity, "similarity")
    d_rows, d_columns = _matrix_axes(distance, "distance")
    own_axis = _Axis("own", axis_labels(own, 0))
    weights_axis = _Axis("weights", axis_labels(weights, 0))
    items = _reference([g_columns, d_columns, weights_axis])
    nu = _distribution(weights, g.shape[1])[weights_axis.order(items)]
    own_columns = _own_columns(own, items, *g.shape)
    if not nu[own_columns].any():
        raise InputError("Every probe's own item has weight 0. Give one of them some weight.")
    # Rows from distance.loc[own] carry the labels of items, not of probes, in the order of `own`.
    looked_up = d_rows.labels == [as_label(value) for value in np.asarray(own)]
    probes = _reference([g_rows, own_axis] if looked_up else [g_rows, d_rows, own_axis])
    own_order = (own_axis if own_axis.labels else g_rows).order(probes)
    return Task(
        g[g_rows.order(probes)][:, g_columns.order(items)],
        d[own_order if looked_up else d_rows.order(probes)][:, d_columns.order(items)],
        nu,
        own_columns[own_order],
    )


def _matrix(values: ArrayLike, name: str) -> Floats:
    matrix = as_array(values, name)
    if matrix.ndim != 2 or not matrix.size:
        raise InputError(
            f"{name} must be a square matrix, or one of probes × items, but its shape is "
            f"{matrix.shape}."
        )
    if is_rounded_below_zero(matrix):
        matrix = np.maximum(matrix, 0)
    require_finite(matrix, name, non_negative=True)
    return matrix


def is_rounded_below_zero(matrix: NDArray[Any]) -> bool:
    """Whether some values are negative, but by no more than single precision can leave a 0."""
    least = matrix.min()
    return bool(least < 0 and -least <= _ROUNDING * matrix.max())


def _distribution(weights: ArrayLike | None, items: int) -> Floats:
    nu = np.ones(items) if weights is None else as_floats(weights, "weights")
    if nu.shape != (items,):
        raise InputError(f"weights must have one entry for each of {items} items, not {nu.shape}.")
    if not (np.isfinite(nu).all() and nu.min() >= 0 and nu.max() > 0):
        raise InputError("weights must be finite, not negative, and not all 0.")
    nu = nu / nu.max()
    return nu / nu.sum()


def _own_columns(own: ArrayLike, items: "_Axis | None", probes: int, columns: int) -> Integers:
    """`own` holds the items' labels if they have any, and otherwise their positions."""
    values = np.asarray(own)
    if values.shape != (probes,):
        raise InputError(f"own must have one entry for each of {probes} rows, not {values.shape}.")
    if items and items.labels:
        labels, known = items.labels, f"among the labels of {items.name}"
    else:
        labels, known = list(map(str, range(columns))), f"column numbers from 0 to {columns - 1}"
    if twice := repeated(labels):
        raise InputError(f"Duplicate labels of items: {listing(twice)}. Rename them.")
    column = {label: position for position, label in enumerate(labels)}
    wanted = [as_label(value) for value in values.tolist()]
    if unknown := [label for label in dict.fromkeys(wanted) if label not in column]:
        raise InputError(
            f"own has values that are not {known}: {listing(unknown)}. For each row, give the "
            "item of which that probe is a sample."
        )
    return np.array([column[label] for label in wanted])


@dataclass(frozen=True)
class _Axis:
    """The rows or columns of an input. Only DataFrames and Series have labels."""

    name: str
    labels: list[str] | None

    @property
    def is_numbered(self) -> bool:
        """Whether the labels are only pandas' 0, 1, 2, ..."""
        return bool(self.labels and is_numbering(self.labels))

    def order(self, reference: "_Axis | None") -> Order:
        """The index that puts this axis in the order of the reference's labels."""
        wanted = reference.labels if reference else None
        if not (reference and wanted and self.labels) or self.is_numbered or self.labels == wanted:
            return slice(None)
        return positions(self.labels, wanted, self.name, reference.name)


def _matrix_axes(matrix: ArrayLike, name: str) -> tuple[_Axis, _Axis]:
    rows = _Axis(f"the rows of {name}", axis_labels(matrix, 0))
    return rows, _Axis(f"the columns of {name}", axis_labels(matrix, 1))


def _reference(axes: list[_Axis]) -> _Axis | None:
    """The first axis with real labels, in the order that all the others must take.

    If those labels are a shuffled 0, 1, 2, ... and another axis is numbered so, its order holds.
    """
    first = next((axis for axis in axes if axis.labels and not axis.is_numbered), None)
    if first is None:
        return None
    for axis in axes:
        if axis.is_numbered and set(axis.labels or ()) == set(first.labels or ()):
            return _Axis(first.name, axis.labels)
    return first


def _matrix_orders(rows: _Axis, columns: _Axis, reference: _Axis | None) -> tuple[Order, Order]:
    """Columns without labels of their own follow their rows, and the reverse."""
    row_order, column_order = rows.order(reference), columns.order(reference)
    if rows.labels and columns.labels and set(rows.labels) != set(columns.labels):
        if columns.is_numbered:
            return row_order, row_order
        if rows.is_numbered:
            return column_order, column_order
    return row_order, column_order
