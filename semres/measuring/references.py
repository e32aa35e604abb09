"""What the scores are compared with: shuffled labels, a perfect encoder, thresholds, and the bound."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from semres import theory
from semres.checks import Floats, Integers
from semres.measuring.results import BestThreshold, Bound, Curve, Pair
from semres.measuring.samples import ProbeScores, Samples, random_subset
from semres.scoring.pairwise import Pairwise
from semres.scoring.rows import contiguous, cores, in_parallel
from semres.theory import region
from semres.theory.closed_forms import binomial_mean
from semres.theory.frontier import frontier

_TEST_PERMUTATIONS = 999
_NULL_PAIRS = 2_000_000  # about how many pairs all the rounds of the null score together
_MASSES = np.concatenate([[0, 0.005, 0.01, 0.02, 0.035, 0.05, 0.075], np.linspace(0.1, 1, 19)])
_QUANTILE_PAIRS = 1_000_000
_MOST_FRONTIER_N = 64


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
    orders = np.array([rng.permutation(labels) for _ in range(_TEST_PERMUTATIONS)])
    observed = np.vdot(g, weight)
    shuffled = _shuffled_products(g, weight, orders)
    as_large = int((shuffled >= observed * (1 - 1e-10)).sum())
    return (1 + as_large) / (1 + _TEST_PERMUTATIONS)


def _shuffled_products(g: Floats, weight: Floats, orders: Integers) -> Floats:
    """Σ g·weight with the rows and columns of g in each order."""
    from semres.scoring._compiled import shuffled_products

    # Under a symmetric weight a pair's two directions can be added first, which halves the work.
    lower_half = np.array_equal(weight, weight.T)
    g = contiguous(g + g.T if lower_half else g)
    parts = np.array_split(orders, cores())
    totals = in_parallel(lambda part: shuffled_products(g, weight, part, lower_half), parts)
    return np.concatenate(list(totals))


def threshold_sweep(
    samples: Samples, nearness: Pairwise, probes: Integers, n: Integers, slack: float
) -> Curve:
    """The scores of a similarity that is 1 where `nearness` reaches a threshold, and 0 elsewhere.

    The thresholds are the quantiles of `nearness` that aim at `_MASSES`, so its scale is of no
    importance. Values within `slack` below a threshold count as reaching it.
    """
    stride = 1 + len(probes) * len(samples) // _QUANTILE_PAIRS
    thresholds = _quantiles(nearness.rows(probes[::stride]), 1 - _MASSES, np.ceil)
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


def ball_masses(distance: Floats, tolerance: float) -> Floats:
    """Each probe's ball mass at the radii that aim at `_MASSES`, from sorted rows of distances."""
    radii = np.unique(_quantiles(distance, _MASSES, np.floor)) + tolerance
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


def distance_to_bound(scored: ProbeScores, n: Integers) -> tuple[Bound | None, str]:
    """How far inside the bound the scores at n = 2 lie, and a sentence on that or on its absence.

    The bound needs only that each probe's least similarity is at least Δ times its largest. It holds
    for each probe, and so for any sample of probes. A target that is another sample, or is not the
    most similar one, only lowers p_I.
    """
    if 2 not in n:
        return None, "No distance to the bound is given: it is tight only for n = 2. Add 2 to --n."
    least_ratio = scored.least_ratio
    if not least_ratio > 0:  # also if it is NaN
        return None, (
            "No distance to the bound is given: some similarity is 0, and without a floor the "
            "bound rules out no score. The softmax kernel has a floor."
        )
    p_s, p_i = scored.scores[:, n.tolist().index(2)]
    distance = max(region.margin(p_s, p_i, least_ratio), 0.0)  # it is negative only by rounding
    return Bound(least_ratio=least_ratio, distance=distance), (
        f"Distance to the bound at n = 2: {distance:.3f}. No model whose similarities stay above "
        f"{least_ratio:.3g} of each probe's largest, as these do, can pass both scores by more."
    )


def attainable_frontier(
    scored: ProbeScores, n: Integers, has_repeats: bool, is_homogeneous: bool
) -> tuple[Pair | None, str]:
    """The attainable frontier at this similarity's floor, and a sentence on it or on its absence."""
    assumptions = {
        "the probe is a different sample from its target": not has_repeats,
        "the space is not homogeneous": is_homogeneous,
        # The peak is NaN if self-similarity is 0.
        "some item is more similar to another than to itself": scored.peak <= 1 + 1e-9,
        "similarity has no floor above 0": 1e-9 <= scored.floor < 1,
        f"it is computed only up to n = {_MOST_FRONTIER_N}": n.max() <= _MOST_FRONTIER_N,
    }
    for fault, holds in assumptions.items():
        if not holds:
            return None, f"No frontier is drawn, because {fault}."
    curves = [frontier(int(count), scored.floor) for count in n]
    p_s = np.array([[point.p_s for point in curve] for curve in curves]).T
    p_i = np.array([[point.p_i for point in curve] for curve in curves]).T
    return Pair(p_s, p_i), (
        f"The frontier is the best for any similarity whose floor is {scored.floor:.3g} of "
        "self-similarity."
    )
