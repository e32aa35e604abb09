"""`semres.score`: exact p_S and p_I of a similarity matrix."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from semres.checks import Floats, Integers, as_array, as_counts, as_floats, require_finite
from semres.errors import InputError
from semres.labels import axis_labels, is_numbering, positions
from semres.scoring.rows import TIE_TOLERANCE, blocks, in_parallel, rank, score_rows
from semres.theory import Scores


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
        `p_s` and `p_i`: floats, or arrays if `n` is a sequence.

    Examples
    --------
    >>> steps = np.abs(np.arange(50)[:, None] - np.arange(50))
    >>> result = score(np.exp(-steps / 5) + 0.05, steps, n=5)
    >>> round(result.p_s, 6), round(result.p_i, 6)
    (0.481682, 0.566662)
    """
    counts = as_counts(n)
    if not 0 <= tie_tolerance < 1:
        raise InputError(f"tie_tolerance must be at least 0 and below 1, not {tie_tolerance}.")
    g, d, nu = _aligned(similarity, distance, weights)
    tolerance = tie_tolerance * float(d.max())
    if distinct:
        scores = _distinct(g, d, nu, counts, tolerance)
    else:

        def block(rows: Integers) -> Floats:
            return nu[rows] @ score_rows(
                g[rows], rank(d[rows], tolerance), nu, g[rows, rows], counts
            )

        scores = np.sum(list(in_parallel(block, blocks(np.flatnonzero(nu), len(g)))), axis=0)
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


def _distinct(g: Floats, d: Floats, nu: Floats, counts: Integers, tolerance: float) -> Floats:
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

    correct, drawn = np.sum(list(in_parallel(block, blocks(np.flatnonzero(nu), len(g)))), axis=0)
    return np.repeat(correct / drawn, counts.size)


def _aligned(similarity: Any, distance: Any, weights: Any) -> tuple[Floats, Floats, Floats]:
    """The three inputs, validated and in the item order of the first one that has labels."""
    g, d = as_array(similarity, "similarity"), as_array(distance, "distance")
    for name, matrix in (("similarity", g), ("distance", d)):
        if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not matrix.size:
            raise InputError(f"{name} must be a square matrix, but its shape is {matrix.shape}.")
        require_finite(matrix, name, non_negative=True)
    nu = np.ones(len(g)) if weights is None else as_floats(weights, "weights")

    axes = {
        "the rows of similarity": axis_labels(similarity, 0),
        "the columns of similarity": axis_labels(similarity, 1),
        "the rows of distance": axis_labels(distance, 0),
        "the columns of distance": axis_labels(distance, 1),
        "weights": axis_labels(weights, 0),
    }
    orders = _orders(axes)
    if g.shape != d.shape:
        raise InputError(
            f"similarity has {len(g)} items but distance has {len(d)}. Give both the same items."
        )
    if nu.shape != (len(g),):
        raise InputError(f"weights must have one entry for each of {len(g)} items, not {nu.shape}.")
    if not (np.isfinite(nu).all() and nu.min() >= 0 and nu.max() > 0):
        raise InputError("weights must be finite, not negative, and not all 0.")
    g, d = g[orders[0]][:, orders[1]], d[orders[2]][:, orders[3]]
    require_distance(d, "distance")
    nu = nu[orders[4]] / nu.max()
    return g, d, nu / nu.sum()


def _orders(axes: dict[str, list[str] | None]) -> list[Any]:
    """An index for each axis that puts its labels in one common order."""
    named = [(name, axis) for name, axis in axes.items() if axis and not is_numbering(axis)]
    orders: list[Any] = [slice(None)] * len(axes)
    if named:
        first, wanted = named[0]
        if numbered := [
            a for a in axes.values() if a and is_numbering(a) and set(a) == set(wanted)
        ]:
            wanted = numbered[0]
        for place, (name, axis) in enumerate(axes.items()):
            if axis and axis != wanted and not is_numbering(axis):
                orders[place] = positions(axis, wanted, name, first)
    for rows, columns in ((0, 1), (2, 3)):
        # Columns without labels of their own follow their rows, and the reverse.
        row_labels, column_labels = list(axes.values())[rows : columns + 1]
        if row_labels and column_labels and set(row_labels) != set(column_labels):
            if is_numbering(column_labels):
                orders[columns] = orders[rows]
            elif is_numbering(row_labels):
                orders[rows] = orders[columns]
    return orders
