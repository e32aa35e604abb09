"""What a score should be compared with: no structure at all, and a perfect encoder."""

from dataclasses import replace

import numpy as np

from semres import theory
from semres.checks import Floats, Integers
from semres.scoring.rows import rank
from semres.scoring.study import Study, some
from semres.theory.closed_forms import binomial_mean

TEST_PERMUTATIONS = 999
_NULL_PAIRS = 2_000_000


def permutation_null(
    study: Study, n: Integers, observed: Floats, rng: np.random.Generator
) -> Floats:
    """Mean (p_S, p_I) when the truth's labels are shuffled, which keeps the diagonal.

    With one sample to a label p_I does not depend on the truth, so it is its own null. With
    several, its null shuffles the samples between labels.
    """
    samples = len(study.label)
    rounds = int(np.clip(_NULL_PAIRS / samples**2, 20, 200))
    each = max(5, _NULL_PAIRS // (rounds * samples))
    null = np.tile(observed, (rounds, 1, 1))
    for scores in null:
        probes = some(study.probes, each, rng)
        shuffled = replace(study, truth=study.truth.take(rng.permutation(len(study.truth))))
        scores[0] = shuffled.scores(probes, n, "null")[0]
        if study.repeats:
            mixed = replace(study, similarity=study.similarity.take(rng.permutation(samples)))
            scores[1] = mixed.scores(probes, n, "null", generalize=False)[1]
    return null.mean(axis=0)


def ceiling(distance: Floats, n: Integers, tolerance: float) -> Floats:
    """(p_S, p_I) of an encoder that always picks a nearest item, from rows of label distances.

    It falls short of 1 only when several of the n items are nearest, or are the probe's.
    """
    probes, labels = distance.shape
    ends = np.flatnonzero(rank(distance, tolerance).last)
    reached, tied = ends % labels + 1, np.diff(ends, prepend=-1)
    kinds, times = np.unique(reached * (labels + 1) + tied, return_counts=True)
    reached, tied = np.divmod(kinds, labels + 1)
    p_s = []
    for count in n:
        # No item is nearer than this group, and j of them are in it: one of those j is correct.
        none_nearer = times * (reached / labels) ** count / probes
        matters = none_nearer > 1e-18
        one_in_j = np.append(0, 1 / np.arange(1, count + 1))
        p_s.append(none_nearer[matters] @ binomial_mean(one_in_j, (tied / reached)[matters]))
    return np.array([p_s, theory.step(1 / labels, n).p_i])


def structure_p_value(study: Study, rng: np.random.Generator) -> float:
    """Mantel's permutation test that similarity between different labels falls with distance.

    A pair weighs minus the log of its distance's quantile, so that narrow kernels are found too.
    The study must be small enough to hold in memory.
    """
    labels = len(study.truth)
    sums = study.by_label(study.by_label(study.similarity.rows(np.arange(len(study.label)))).T)
    g = sums / np.outer(study.counts, study.counts)
    np.fill_diagonal(g, 0)
    d, other = study.truth.rows(np.arange(labels)).T, ~np.eye(labels, dtype=bool)
    within = np.searchsorted(np.sort(d[other]), d + study.tolerance, side="right").clip(1)
    weight = -np.log(within / other.sum()) * other
    observed = np.vdot(g, weight)
    orders = (rng.permutation(labels) for _ in range(TEST_PERMUTATIONS))
    as_large = sum(np.vdot(g[o].take(o, axis=1), weight) >= observed * (1 - 1e-10) for o in orders)
    return (1 + int(as_large)) / (1 + TEST_PERMUTATIONS)
