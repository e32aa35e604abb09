"""Square matrices that are computed a block of rows at a time, and never held whole."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from semres.checks import Floats, Integers
from semres.scoring.spaces import around

EMBEDDING_KERNELS = ("cosine", "raw-cosine", "dot", "softmax", "threshold")
# Under Luce's rule 1e-17 beats 0 every time, so rounding error must not pass for similarity.
ROUNDING = 1e-12


@dataclass(frozen=True)
class Pairwise:
    """The entries `between(rows, columns)` of a larger matrix, restricted to `index`."""

    between: Callable[[Integers, Integers], Floats]
    index: Integers

    def __len__(self) -> int:
        return len(self.index)

    def rows(self, rows: Integers) -> Floats:
        """Whole rows, as a new array."""
        return self.between(self.index[rows], self.index)

    def take(self, items: Integers) -> "Pairwise":
        """The matrix of some of the items, in a new order."""
        return replace(self, index=self.index[items])


def from_matrix(matrix: NDArray[Any]) -> Pairwise:
    """A matrix that is already in memory, or mapped from a file."""
    return Pairwise(
        lambda rows, columns: matrix[rows].take(columns, axis=1).astype(np.float64, copy=False),
        np.arange(len(matrix)),
    )


def from_coordinates(points: Floats, period: Floats) -> Pairwise:
    """Euclidean distance. An axis with a positive period wraps round."""

    def between(rows: Integers, columns: Integers) -> Floats:
        flat = points[:, period == 0] if period.any() else points
        squares = cdist(flat[rows], flat[columns], "sqeuclidean")
        for axis in np.flatnonzero(period):
            squares += around(points[rows, axis, None] - points[columns, axis], period[axis]) ** 2
        return np.sqrt(squares, out=squares)

    return Pairwise(between, np.arange(len(points)))


def from_tree(depth: Floats, fork: Floats) -> Pairwise:
    """Path length between tips in drawing order. Tips i and i + 1 part at depth `fork[i]`."""

    def between(rows: Integers, columns: Integers) -> Floats:
        lengths = np.empty((len(rows), len(columns)))
        for place, tip in enumerate(rows):
            left = np.minimum.accumulate(fork[:tip][::-1])[::-1]
            ancestor = np.concatenate([left, [depth[tip]], np.minimum.accumulate(fork[tip:])])
            lengths[place] = ((depth[tip] - ancestor) + (depth - ancestor))[columns]
        return lengths

    return Pairwise(between, np.arange(len(depth)))


def from_embeddings(vectors: NDArray[Any], kernel: str, parameter: float = 0.0) -> Pairwise:
    """The similarity by one of `EMBEDDING_KERNELS`. `parameter` is the temperature, or the threshold."""
    if kernel == "threshold":
        near = nearness(vectors)
        least = -((parameter / _largest_norm(centred(vectors))) ** 2) - ROUNDING
        return replace(
            near, between=lambda rows, columns: (near.between(rows, columns) >= least).astype(float)
        )

    x = (
        centred(vectors)
        if kernel in ("cosine", "softmax")
        else vectors.astype(np.float64, order="C")
    )
    norms = np.linalg.norm(x, axis=1, keepdims=True)
    x /= _largest_norm(x) if kernel == "dot" else np.where(norms > 0, norms, 1)
    length = np.linalg.norm(x, axis=1)

    def between(rows: Integers, columns: Integers) -> Floats:
        product = (x[rows] @ x.T).take(columns, axis=1)
        if kernel == "softmax":
            return np.exp((product - 1) / parameter)
        least = ROUNDING * length[rows, None] * length[columns] if kernel == "dot" else ROUNDING
        return np.where(product > least, product, 0.0)

    return Pairwise(between, np.arange(len(x)))


def nearness(vectors: NDArray[Any]) -> Pairwise:
    """Minus the squared distance, in units of the cloud's radius: no shift or scale changes it."""
    x = centred(vectors)
    x /= _largest_norm(x)
    squares = np.einsum("ij,ij->i", x, x)

    def between(rows: Integers, columns: Integers) -> Floats:
        return (2 * (x[rows] @ x.T) - squares[rows, None] - squares).take(columns, axis=1)

    return Pairwise(between, np.arange(len(x)))


def centred(vectors: NDArray[Any]) -> Floats:
    """A copy with the mean vector taken away."""
    x = np.array(vectors, dtype=np.float64, order="C")
    x -= x.mean(axis=0)
    return x


def _largest_norm(x: Floats) -> float:
    return float(np.sqrt(np.einsum("ij,ij->i", x, x).max())) or 1.0
