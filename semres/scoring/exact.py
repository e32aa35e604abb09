"""`semres.score`: exact p_S and p_I of a similarity matrix."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from semres.checks import Floats, Integers, as_array, as_counts, as_floats, require_finite
from semres.errors import InputError
from semres.labels import axis_labels, is_numbering, positions
from semres.scoring.rows import TIE_TOLERANCE, blocks, in_parallel, rank, score_rows
from semres.theory import Scores

Order = Integers | slice  # an index into one axis


def score(
    similarity: ArrayLike,
    distance: ArrayLike,
    n: ArrayLike = 2,
    weights: ArrayLike | None = None,
    *,
    distinct: bool = False,
    tie_tolerance: float = TIE_TOLERANCE,
) -> Scores:
    """Exact generalization and identification scores under Luce's rule, to within 1e-8.

    The probe and the n items are drawn independently, with replacement. When several items are
    nearest, one of them is correct at random; when all similarities are 0, the choice is uniform.

    Parameters
    ----------
    similarity, distance
        Square matrices in which a row is a probe and a column an item. Neither need be
        symmetric. DataFrames are aligned by label.
    n
        Number of items to choose from, or a sequence of such numbers.
    weights
        How often each item is drawn; equal by default. They need not sum to 1.
    distinct
        Count only the draws in which no point comes twice. For n = 2 only.
    tie_tolerance
        Distances that differ by at most this share of the largest one are ties.

    Returns
    -------
    Scores
        `p_s`, the chance of choosing the item that is truly nearest to the probe, and `p_i`, the
        chance of choosing the probe when it is among the items. They are floats, or arrays if `n`
        is a sequence.

    Raises
    ------
    InputError
        If a matrix is not square, or has a negative, missing or infinite value; if the sizes or
        labels differ; if `distance` looks like a similarity; or if an option is out of range.

    Examples
    --------
    >>> import numpy as np, semres
    >>> steps = np.abs(np.arange(50)[:, None] - np.arange(50))
    >>> result = semres.score(np.exp(-steps / 5) + 0.05, steps, n=5)
    >>> round(result.p_s, 6), round(result.p_i, 6)
    (0.481682, 0.566662)
    """
    counts = as_counts(n)
    if not 0 <= tie_tolerance < 1:
        raise InputError(f"tie_tolerance must be at least 0 and below 1, not {tie_tolerance}.")
    g, d, nu = _aligned(similarity, distance, weights)
    tolerance = tie_tolerance * float(d.max())
    if distinct:
        scores = _without_replacement(g, d, nu, counts, tolerance)
    else:
        scores = _with_replacement(g, d, nu, counts, tolerance)
    p_s, p_i = scores.clip(0, 1).reshape(2, *counts.shape)
    return Scores(p_s, p_i) if counts.ndim else Scores(float(p_s), float(p_i))


def require_distance(distance: NDArray[Any], name: str) -> None:
    """Refuse a matrix whose rows all peak on the diagonal, as a similarity's do."""
    peak = distance.max(axis=1)
    if len(distance) > 2 and (distance.diagonal() == peak).all() and (peak > distance.min(1)).all():
        raise InputError(
            f"{name} looks like a similarity: every row is largest on the diagonal, where a "
            "distance is 0. Swap the two matrices, or convert it (for example 1 - similarity)."
        )


def _sum_over_probes(work: Callable[[Integers], Floats], nu: Floats) -> Floats:
    """Add up `work` over blocks of the probes that have any weight."""
    return np.sum(list(in_parallel(work, blocks(np.flatnonzero(nu), len(nu)))), axis=0)


def _with_replacement(
    g: Floats, d: Floats, nu: Floats, counts: Integers, tolerance: float
) -> Floats:
    """Scores for the similarity g, the distance d and the distribution ν, as in the paper."""

    def block(rows: Integers) -> Floats:
        return nu[rows] @ score_rows(g[rows], rank(d[rows], tolerance), nu, g[rows, rows], counts)

    return _sum_over_probes(block, nu)


def _without_replacement(
    g: Floats, d: Floats, nu: Floats, counts: Integers, tolerance: float
) -> Floats:
    """Scores conditional on no point coming twice."""
    if (counts != 2).any():
        raise InputError("distinct=True is exact for n = 2 only. Leave it out for other n.")
    if np.count_nonzero(nu) < 3:
        raise InputError("distinct=True needs at least 3 items with positive weight.")

    def block(rows: Integers) -> Floats:
        others = np.tile(nu, (len(rows), 1))
        others[np.arange(len(rows)), rows] = 0
        rest = others.sum(axis=1)
        others /= rest[:, None]
        p_s, p_i = score_rows(g[rows], rank(d[rows], tolerance), others, g[rows, rows], 2)[..., 0]
        twice = (others**2).sum(axis=1)  # the same item twice is a tie, and scores 1/2
        pair, triplet = nu[rows] * rest, nu[rows] * rest**2
        return np.array(
            [[triplet @ (p_s - twice / 2), pair @ p_i], [triplet @ (1 - twice), pair.sum()]]
        )

    correct, drawn = _sum_over_probes(block, nu)
    return np.repeat(correct / drawn, counts.size)


def _aligned(
    similarity: ArrayLike, distance: ArrayLike, weights: ArrayLike | None
) -> tuple[Floats, Floats, Floats]:
    """The three inputs, validated and in the item order of the first one that has labels."""
    g, d = as_array(similarity, "similarity"), as_array(distance, "distance")
    for name, matrix in (("similarity", g), ("distance", d)):
        if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not matrix.size:
            raise InputError(f"{name} must be a square matrix, but its shape is {matrix.shape}.")
        require_finite(matrix, name, non_negative=True)
    nu = np.ones(len(g)) if weights is None else as_floats(weights, "weights")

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
    if nu.shape != (len(g),):
        raise InputError(f"weights must have one entry for each of {len(g)} items, not {nu.shape}.")
    if not (np.isfinite(nu).all() and nu.min() >= 0 and nu.max() > 0):
        raise InputError("weights must be finite, not negative, and not all 0.")
    g = g[g_rows][:, g_columns]
    d = d[d_rows][:, d_columns]
    require_distance(d, "distance")
    nu = nu[weights_order] / nu.max()
    return g, d, nu / nu.sum()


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
