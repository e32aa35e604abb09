"""Scores as a threshold sweeps over a representation, and the theorems for the same truth."""

import numpy as np

from semres import theory
from semres.checks import Floats, Integers
from semres.scoring.study import Block, Study

MASSES = np.concatenate([[0, 0.005, 0.01, 0.02, 0.035, 0.05, 0.075], np.linspace(0.1, 1, 19)])
_QUANTILE_PAIRS = 1_000_000


def sweep(
    study: Study, probes: Integers, n: Integers, slack: float
) -> tuple[Floats, Floats, Floats]:
    """(thresholds, ball mass, scores) when similarity is 1 from a threshold up, and 0 below.

    The thresholds are quantiles of the study's similarity, which may be on any scale. Values
    within `slack` below one count as reaching it. Scores are (2, thresholds, len(n)).
    """
    few = probes[:: 1 + len(probes) * len(study.label) // _QUANTILE_PAIRS]
    levels = np.quantile(study.similarity.rows(few), 1 - MASSES, method="higher")
    levels = levels[np.append(True, np.diff(levels) < -slack)]
    cuts = np.append(levels[:-1] - slack, -np.inf)

    def work(block: Block) -> tuple[Floats, Floats]:
        masses, scores = [], []
        for cut in cuts:
            inside = 1.0 * (block.similarity >= cut)
            masses.append((inside * block.weights).sum(axis=1))
            scores.append(block.score(n, inside))
        return np.array(masses), np.stack(scores, axis=1)

    masses, scores = zip(*study.each(probes, work, "thresholds"), strict=True)
    share = study.shares(probes)
    return levels, np.concatenate(masses, axis=1) @ share, share @ np.concatenate(scores, axis=2)


def ball_mass(distance: Floats, resolution: float) -> Floats:
    """Share of the items within `resolution` of each probe: b_p(ε) in Theorem 1.

    >>> ball_mass(np.array([[0, 1], [1, 0]]), 0.5)
    array([0.5, 0.5])
    """
    return (distance <= resolution).mean(axis=1)


def step_curve(
    distance: Floats, n: Integers, noise: float, tolerance: float
) -> tuple[Floats, Floats]:
    """(ball mass, scores) by the theorems, each probe with its own b, so Var(b) is included."""
    masses, scores = [], []
    for radius in np.unique(np.quantile(distance, MASSES, method="lower")):
        b, times = np.unique(ball_mass(distance, radius + tolerance), return_counts=True)
        each, share = theory.step(b[:, None], n, noise), times / times.sum()
        masses.append(share @ b)
        scores.append([share @ each.p_s, share @ each.p_i])
    return np.array(masses), np.array(scores).swapaxes(0, 1)


def capacity(study: Study, probes: Integers, level: float, most: int) -> int:
    """The largest n, up to `most`, with p_I at or above `level`. p_I never rises with n."""
    passes, fails = 1, most + 1
    while fails - passes > 1:
        n = np.unique(np.geomspace(passes + 1, fails - 1, 48).round().astype(np.int64))
        p_i = study.scores(probes, n, "capacity", generalize=False)[1]
        kept = p_i >= level - 1e-9
        passes, fails = int(n[kept].max(initial=passes)), int(n[~kept].min(initial=fails))
    return passes
