"""What a score should be compared with: no structure at all, and a perfect encoder."""

from dataclasses import replace

import numpy as np

from semres import theory
from semres.checks import Floats, Integers
from semres.measuring.results import Pair
from semres.measuring.samples import Samples, random_subset
from semres.scoring.pairwise import Pairwise
from semres.scoring.rows import contiguous, cores, in_parallel
from semres.theory.closed_forms import binomial_mean

TEST_PERMUTATIONS = 999
_NULL_PAIRS = 2_000_000  # about how many pairs all the rounds of the null score together


def permutation_null(
    samples: Samples, similarity: Pairwise, n: Integers, observed: Floats, rng: np.random.Generator
) -> Pair:
    """The mean scores when the truth's labels are shuffled, which keeps the diagonal.

    With one sample to a label p_I does not depend on the truth, so the `observed` p_I is its own
    null. With several, the null of p_I shuffles the samples between labels.
    """
    rounds = int(np.clip(_NULL_PAIRS / len(samples) ** 2, 20, 200))
    probes_per_round = max(5, _NULL_PAIRS // (rounds * len(samples)))

    def draw() -> tuple[Integers, Samples, Pairwise | None]:
        probes = random_subset(samples.probes, probes_per_round, rng)
        shuffled = replace(samples, truth=samples.truth.take(rng.permutation(len(samples.truth))))
        mixed = similarity.take(rng.permutation(len(samples))) if samples.has_repeats else None
        return probes, shuffled, mixed

    def score(drawn: tuple[Integers, Samples, Pairwise | None]) -> tuple[Floats, Floats]:
        probes, shuffled, mixed = drawn
        p_s, _ = shuffled.mean_scores(similarity, probes, n, "null")
        if mixed is None:
            return p_s, observed[1]
        return p_s, samples.mean_scores(mixed, probes, n, "null", generalize=False)[1]

    return Pair(*np.mean(samples.map_rounds(score, [draw() for _ in range(rounds)]), axis=0))


def ceiling(distance: Floats, n: Integers, tolerance: float) -> Pair:
    """The scores of an encoder that always picks a nearest item, from sorted rows of distances.

    It falls short of 1 only when several of the n items are nearest, or are the probe's.
    """
    probes, labels = distance.shape
    # For each group of equally distant labels: its size, and how many are at least that far away.
    first = np.ones(distance.shape, dtype=bool)
    first[:, 1:] = np.diff(distance, axis=1) > tolerance
    last = np.roll(first, -1, axis=1)
    starts, stops = np.flatnonzero(first & ~last), np.flatnonzero(last & ~first) + 1
    kinds, times = np.unique(starts % labels * (labels + 1) + stops - starts, return_counts=True)
    nearer, tied = np.divmod(kinds, labels + 1)
    # Most groups are of one label, and those are quicker to count by column.
    as_far = labels - np.append(nearer, np.arange(labels))
    tied, times = np.append(tied, np.ones(labels)), np.append(times, (first & last).sum(axis=0))
    p_s = []
    for count in n:
        # No item is nearer than this group, and j of them are in it: one of those j is correct.
        none_nearer = times * (as_far / labels) ** count / probes
        matters = none_nearer > 1e-18
        one_in_j = np.append(0, 1 / np.arange(1, count + 1))
        p_s.append(none_nearer[matters] @ binomial_mean(one_in_j, (tied / as_far)[matters]))
    return Pair(np.array(p_s), np.asarray(theory.step(1 / labels, n).p_i))


def structure_p_value(samples: Samples, similarity: Pairwise, rng: np.random.Generator) -> float:
    """Mantel's permutation test that similarity between different labels falls with distance.

    A pair weighs minus the log of its distance's quantile, so that narrow kernels are found too.
    The samples must be few enough for their whole matrix to fit in memory.
    """
    labels = len(samples.truth)
    sums = samples.sum_by_label(samples.sum_by_label(similarity.rows(np.arange(len(samples)))).T)
    g = sums / np.outer(samples.counts, samples.counts)
    np.fill_diagonal(g, 0)
    d = samples.truth.rows(np.arange(labels)).T
    different = ~np.eye(labels, dtype=bool)
    apart = d[different]
    order = np.argsort(apart)  # searching for sorted values is several times faster
    as_near = np.empty(len(apart))
    as_near[order] = apart[order].searchsorted(apart[order] + samples.tolerance, side="right")
    weight = np.zeros(d.shape)
    weight[different] = -np.log(as_near / len(apart))
    orders = np.array([rng.permutation(labels) for _ in range(TEST_PERMUTATIONS)])
    observed = np.vdot(g, weight)
    shuffled = _shuffled_products(g, weight, orders)
    as_large = int((shuffled >= observed * (1 - 1e-10)).sum())
    return (1 + as_large) / (1 + TEST_PERMUTATIONS)


def _shuffled_products(g: Floats, weight: Floats, orders: Integers) -> Floats:
    """Σ g·weight with the rows and columns of g in each order."""
    from semres.scoring._compiled import shuffled_products

    # Under a symmetric weight a pair's two directions can be added first, which halves the work.
    lower_half = np.array_equal(weight, weight.T)
    g = contiguous(g + g.T if lower_half else g)
    parts = np.array_split(orders, cores())
    totals = in_parallel(lambda part: shuffled_products(g, weight, part, lower_half), parts)
    return np.concatenate(list(totals))
