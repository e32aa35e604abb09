"""Square matrices that are computed a block of rows at a time, so that none need fit in memory."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from semres.checks import Floats, Integers
from semres.scoring.rows import contiguous, cores
from semres.scoring.spaces import around

EMBEDDING_KERNELS = ("cosine", "raw-cosine", "dot", "softmax", "threshold")
# Under Luce's rule 1e-17 beats 0 every time, so rounding error must not pass for similarity.
ROUNDING = 1e-12
ALL = slice(None)
_MOST_HELD = 5000  # vectors whose inner products are all kept: 200 MB
_MOST_SHIFT = 5  # in lengths of the shortest vector; a longer shift of the origin loses digits

Rows = Callable[[Integers], Floats]  # from row numbers to a new array of those rows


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


@dataclass(frozen=True)
class Across:
    """A matrix whose rows are probes from another set than its columns."""

    rows: Rows


ByRows = Pairwise | Across


def from_matrix(matrix: NDArray[Any]) -> Pairwise:
    """A matrix that is already in memory, or mapped from a file."""
    return Pairwise(
        lambda rows, columns: _take(matrix[rows], columns).astype(np.float64, copy=False),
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
    return Cloud(vectors).similarity(kernel, parameter)


def closeness(probes: NDArray[Any], items: NDArray[Any], kernel: str, parameter: float) -> Across:
    """What the kernel rectifies or exponentiates, from -1 to 1; for "threshold", the kernel itself."""
    x, y = np.array(probes, dtype=np.float64), np.array(items, dtype=np.float64)
    if kernel in ("cosine", "softmax", "threshold"):
        x -= y.mean(axis=0)
        y -= y.mean(axis=0)
    x_squares, y_squares = np.einsum("ij,ij->i", x, x), np.einsum("ij,ij->i", y, y)
    if kernel == "threshold":
        reach = parameter**2 + ROUNDING * y_squares.max()
        return Across(
            lambda rows: 1.0 * (x_squares[rows, None] + y_squares - 2 * x[rows] @ y.T <= reach)
        )
    if kernel == "dot":
        y_squares[:] = y_squares.max()
    x /= np.sqrt(np.where(x_squares > 0, x_squares, 1))[:, None]
    y /= np.sqrt(np.where(y_squares > 0, y_squares, 1))[:, None]
    return Across(lambda rows: x[rows] @ y.T)


def from_queries(
    queries: NDArray[Any], items: NDArray[Any], kernel: str, parameter: float
) -> Across:
    """As `from_embeddings`, up to a factor in each row. Centring is on the mean of the items."""
    close = closeness(queries, items, kernel, parameter)

    def rows(part: Integers) -> Floats:
        g = close.rows(part)
        return np.exp((g - 1) / parameter) if kernel == "softmax" else np.where(g > ROUNDING, g, 0)

    return Across(rows)


class Cloud:
    """Vectors whose inner products are computed once, for every kernel and every subset.

    The products are those about the mean. Those about another origin follow by a subtraction.
    """

    def __init__(self, vectors: NDArray[Any]) -> None:
        self._vectors = vectors
        self._centred = np.array(vectors, dtype=np.float64, order="C")
        self._mean = self._centred.mean(axis=0)
        self._centred -= self._mean
        self._products = _inner_products(self._centred)

    def similarity(self, kernel: str, parameter: float, chosen: Integers | slice = ALL) -> Pairwise:
        """As `from_embeddings` of the chosen vectors."""
        if kernel == "threshold":
            near, radius = self.nearness(chosen)
            least = -((parameter / radius) ** 2) - ROUNDING
            return replace(
                near, between=lambda *cells: (near.between(*cells) >= least).astype(float)
            )

        products, squares = self._about_origin(chosen, centre=kernel in ("cosine", "softmax"))
        lengths = np.sqrt(squares)
        unit = np.full_like(lengths, lengths.max()) if kernel == "dot" else lengths
        scale = 1 / np.where(unit > 0, unit, 1)
        lengths = lengths * scale

        def between(rows: Integers, columns: Integers) -> Floats:
            product = products(rows)
            product *= scale[rows, None]
            product *= scale
            if kernel == "softmax":
                product = np.exp((product - 1) / parameter)
            else:
                least = ROUNDING * lengths[rows, None] * lengths if kernel == "dot" else ROUNDING
                product *= product > least
                product += 0.0  # -0 becomes 0
            return _take(product, columns)

        return Pairwise(between, np.arange(len(squares)))

    def nearness(self, chosen: Integers | slice = ALL) -> tuple[Pairwise, float]:
        """Minus the squared distance, in units of the cloud's radius; and that radius."""
        products, squares = self._about_origin(chosen, centre=True)
        unit = float(squares.max()) or 1.0

        def between(rows: Integers, columns: Integers) -> Floats:
            product = products(rows)
            product -= squares[rows, None] / 2
            product -= squares / 2
            product *= 2 / unit
            return _take(product, columns)

        return Pairwise(between, np.arange(len(squares))), unit**0.5

    def _about_origin(self, chosen: Integers | slice, centre: bool) -> tuple[Rows, Floats]:
        """The chosen vectors' inner products and squared lengths, about their own mean or 0."""
        x = self._centred[chosen]
        squares = np.einsum("ij,ij->i", x, x)
        if centre and chosen is ALL:
            return self._products, squares
        shift = x.mean(axis=0) if centre else -self._mean
        offset = x @ shift - shift @ shift / 2
        squares -= 2 * offset
        if shift @ shift >= _MOST_SHIFT**2 * squares.min():
            x = centred(self._vectors[chosen]) if centre else contiguous(self._vectors[chosen])
            return _inner_products(x), np.einsum("ij,ij->i", x, x)
        index = np.arange(len(self._centred))[chosen]

        def shifted(rows: Integers) -> Floats:
            product = _take(self._products(index[rows]), index)
            product -= offset[rows, None]
            product -= offset
            return product

        return shifted, squares


def _inner_products(x: Floats) -> Rows:
    """Rows of x·xᵀ. Of a large set only each thread's last block is kept, for its next kernel."""
    if len(x) <= _MOST_HELD:
        return (x @ x.T).__getitem__
    block = lru_cache(cores())(lambda rows: x[list(rows)] @ x.T)
    return lambda rows: block(tuple(rows.tolist())).copy()


def _take(matrix: NDArray[Any], columns: Integers) -> NDArray[Any]:
    """These columns, without a copy if they are all the columns in order."""
    in_order = np.array_equal(columns, np.arange(matrix.shape[1]))
    return matrix if in_order else matrix.take(columns, axis=1)


def centred(vectors: NDArray[Any]) -> Floats:
    """A copy with the mean vector taken away."""
    x = np.array(vectors, dtype=np.float64, order="C")
    x -= x.mean(axis=0)
    return x
