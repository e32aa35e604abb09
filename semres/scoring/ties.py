"""How close two true distances must be to count as a tie."""

from collections.abc import Callable

import numpy as np

from semres.checks import Floats, Integers
from semres.scoring.rows import TIE_TOLERANCE, blocks, in_parallel

_FAR = 10_000  # in gaps between neighbours; a longer distance does not widen the ties
_DOUBLE_ROUNDING = 1e-12


def tie_slack(distance: Floats, tolerance: float = TIE_TOLERANCE) -> float:
    """The widest gap between tied distances, in a matrix with a row for each probe.

    >>> line = np.array([0, 1, 2, 3, 4, 1e9, 1e9 + 1, 1e9 + 2])
    >>> tie_slack(np.abs(line[:, None] - line), 0.01)
    0.04
    """
    _, ordinary = largest_distances(distance.__getitem__, np.arange(len(distance)))
    return tolerance * ordinary


def largest_distances(rows: Callable[[Integers], Floats], probes: Integers) -> tuple[float, float]:
    """The largest distance in the `rows` of these probes, and the largest with far clusters aside.

    Far is measured against the gap between neighbours, where the items lie densest. Every probe
    counts, so their order does not.
    """
    parts = blocks(probes, rows(probes[:1]).shape[1])

    def for_each_probe(work: Callable[[Floats], Floats]) -> Floats:
        return np.concatenate(list(in_parallel(lambda part: work(rows(part)), parts)), axis=-1)

    least, gaps, largest = for_each_probe(lambda d: _extremes(d, 0))
    diameter = float(largest.max())
    # A probe's distance to its own item should be 0. What it is instead shows the rounding error.
    if rounding := 10 * np.quantile(least, 0.9):
        _, gaps, _ = for_each_probe(lambda d: _extremes(d, rounding))
    limit = _FAR * np.quantile(gaps, 0.1, method="lower")
    if diameter <= limit:
        return diameter, diameter
    return diameter, float(for_each_probe(lambda d: np.where(d <= limit, d, 0).max(1)).max())


def _extremes(distance: Floats, rounding: float) -> Floats:
    """Each row's least distance, its least beyond rounding error (or infinity), and its largest."""
    gaps = np.where(distance > rounding, distance, np.inf).min(axis=1).astype(float)
    largest = distance.max(axis=1)
    # Coinciding items can differ in the last digits of a double, although the diagonal is 0.
    for row in np.flatnonzero(gaps < _DOUBLE_ROUNDING * largest):
        values = distance[row]
        floor = max(rounding, _DOUBLE_ROUNDING * np.quantile(values, 0.75, method="lower"))
        gaps[row] = values[values > floor].min()
    return np.array([distance.min(axis=1), gaps, largest])
