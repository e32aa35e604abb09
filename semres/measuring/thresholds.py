"""Scores as a threshold sweeps over a representation, and the theorems for the same truth."""

from collections.abc import Callable

import numpy as np

from semres import theory
from semres.checks import Floats, Integers
from semres.measuring.results import BestThreshold, Curve
from semres.measuring.samples import Samples
from semres.scoring.pairwise import Pairwise

MASSES = np.concatenate([[0, 0.005, 0.01, 0.02, 0.035, 0.05, 0.075], np.linspace(0.1, 1, 19)])
_QUANTILE_PAIRS = 1_000_000


def sweep(
    samples: Samples, nearness: Pairwise, probes: Integers, n: Integers, slack: float
) -> Curve:
    """The scores of a similarity that is 1 where `nearness` reaches a threshold, and 0 elsewhere.

    The thresholds are the quantiles of `nearness` that aim at `MASSES`, so its scale is of no
    importance. Values within `slack` below a threshold count as reaching it.
    """
    stride = 1 + len(probes) * len(samples) // _QUANTILE_PAIRS
    thresholds = _quantiles(nearness.rows(probes[::stride]), 1 - MASSES, np.ceil)
    thresholds = thresholds[np.append(True, np.diff(thresholds) < -slack)]
    cuts = np.append(thresholds[:-1] - slack, -np.inf)
    parts = samples.map_blocks(
        lambda block: block.score_cuts(n, cuts), nearness, probes, "thresholds"
    )
    scores, masses = zip(*parts, strict=True)
    shares = samples.shares(probes)
    p_s, p_i = shares @ np.concatenate(scores, axis=2)
    return Curve((np.concatenate(masses, axis=1) @ shares).clip(0, 1), p_s, p_i, thresholds)


def best_threshold(curve: Curve) -> BestThreshold:
    """For each n, the point of a sweep that generalizes best."""
    points = curve.p_s.argmax(axis=0)
    each_n = np.arange(len(points))
    return BestThreshold(
        b=curve.b[points], p_s=curve.p_s[points, each_n], p_i=curve.p_i[points, each_n]
    )


def ball_mass(distance: Floats, resolution: float) -> Floats:
    """Share of the items within `resolution` of each probe: b_p(ε) in Theorem 1.

    >>> ball_mass(np.array([[0, 1], [1, 0]]), 0.5)
    array([0.5, 0.5])
    """
    return (distance <= resolution).mean(axis=1)


def ball_masses(distance: Floats, tolerance: float) -> Floats:
    """Each probe's ball mass at the radii that aim at `MASSES`, from sorted rows of distances."""
    radii = np.unique(_quantiles(distance, MASSES, np.floor)) + tolerance
    inside = [row.searchsorted(radii, side="right") for row in distance]
    return np.array(inside) / distance.shape[1]


def step_curve(masses: Floats, n: Integers, noise: float) -> Curve:
    """The step kernel's scores by the theorems. Each probe has its own b, so Var(b) is included."""
    b, places = np.unique(masses.ravel(), return_inverse=True)
    scores = theory.step(b[:, None], n, noise)
    places = places.reshape(masses.shape)
    p_s, p_i = (np.asarray(score)[places].mean(axis=0) for score in (scores.p_s, scores.p_i))
    return Curve(masses.mean(axis=0), p_s, p_i)


def _quantiles(values: Floats, shares: Floats, to_whole: Callable[[Floats], Floats]) -> Floats:
    """Quantiles that are among the values. One sort is faster than `np.quantile`'s partitions."""
    return np.sort(values, axis=None)[to_whole((values.size - 1) * shares).astype(np.int64)]
