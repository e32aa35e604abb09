"""Scores as a threshold sweeps over a representation, and the theorems for the same truth."""

import numpy as np

from semres import theory
from semres.checks import Floats, Integers
from semres.diagnostics.measure.results import BestThreshold, Curve
from semres.diagnostics.measure.samples import Block, Samples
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
    thresholds = np.quantile(nearness.rows(probes[::stride]), 1 - MASSES, method="higher")
    thresholds = thresholds[np.append(True, np.diff(thresholds) < -slack)]
    cuts = np.append(thresholds[:-1] - slack, -np.inf)

    def work(block: Block) -> tuple[Floats, Floats]:
        masses, scores = [], []
        for cut in cuts:
            inside = (block.similarity >= cut).astype(float)
            masses.append((inside * block.weights).sum(axis=1))
            scores.append(block.score(n, inside))
        return np.array(masses), np.stack(scores, axis=1)

    masses, scores = zip(*samples.map_blocks(work, nearness, probes, "thresholds"), strict=True)
    shares = samples.shares(probes)
    p_s, p_i = shares @ np.concatenate(scores, axis=2)
    return Curve(np.concatenate(masses, axis=1) @ shares, p_s, p_i, thresholds)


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


def step_curve(distance: Floats, n: Integers, noise: float, tolerance: float) -> Curve:
    """The step kernel's scores by the theorems. Each probe has its own b, so Var(b) is included."""
    masses, p_s, p_i = [], [], []
    for radius in np.unique(np.quantile(distance, MASSES, method="lower")):
        b, times = np.unique(ball_mass(distance, radius + tolerance), return_counts=True)
        shares = times / times.sum()
        scores = theory.step(b[:, None], n, noise)
        masses.append(shares @ b)
        p_s.append(shares @ scores.p_s)
        p_i.append(shares @ scores.p_i)
    return Curve(np.array(masses), np.array(p_s), np.array(p_i))
