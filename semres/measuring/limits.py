"""The best that any similarity with this one's range could score: the bound, and the frontier."""

import numpy as np

from semres.checks import Integers
from semres.measuring.main_pass import MainPass
from semres.measuring.results import Bound, Pair
from semres.theory import region
from semres.theory.frontier import frontier

_MOST_FRONTIER_N = 64


def distance_to_bound(main: MainPass, n: Integers) -> tuple[Bound | None, str]:
    """How far inside the bound the scores at n = 2 lie, and a sentence on that or on its absence.

    The bound needs only that each probe's least similarity is at least Δ times its largest. It holds
    for each probe, and so for any sample of probes. A target that is another sample, or is not the
    most similar one, only lowers p_I.
    """
    if 2 not in n:
        return None, "No distance to the bound is given: it is tight only for n = 2. Add 2 to --n."
    least_ratio = main.least_ratio
    if not least_ratio > 0:  # also if it is NaN
        return None, (
            "No distance to the bound is given: some similarity is 0, and without a floor the "
            "bound rules out no score. The softmax kernel has a floor."
        )
    p_s, p_i = main.scores[:, n.tolist().index(2)]
    distance = max(region.margin(p_s, p_i, least_ratio), 0.0)  # it is negative only by rounding
    return Bound(least_ratio=least_ratio, distance=distance), (
        f"Distance to the bound at n = 2: {distance:.3f}. No model whose similarities stay above "
        f"{least_ratio:.3g} of each probe's largest, as these do, can pass both scores by more."
    )


def attainable_frontier(
    main: MainPass, n: Integers, has_repeats: bool, is_homogeneous: bool
) -> tuple[Pair | None, str]:
    """The attainable frontier at this similarity's floor, and a sentence on it or on its absence."""
    assumptions = {
        "the probe is a different sample from its target": not has_repeats,
        "the space is not homogeneous": is_homogeneous,
        # The peak is NaN if self-similarity is 0.
        "some item is more similar to another than to itself": main.peak <= 1 + 1e-9,
        "similarity has no floor above 0": 1e-9 <= main.floor < 1,
        f"it is computed only up to n = {_MOST_FRONTIER_N}": n.max() <= _MOST_FRONTIER_N,
    }
    for fault, holds in assumptions.items():
        if not holds:
            return None, f"No frontier is drawn, because {fault}."
    curves = [frontier(int(count), main.floor) for count in n]
    p_s = np.array([[point.p_s for point in curve] for curve in curves]).T
    p_i = np.array([[point.p_i for point in curve] for curve in curves]).T
    return Pair(p_s, p_i), (
        f"The frontier is the best for any similarity whose floor is {main.floor:.3g} of "
        "self-similarity."
    )
