"""The two tasks played trial by trial. Shares no formula with the theory that it checks."""

from collections.abc import Callable

import numpy as np

from semres.checks import Floats
from semres.scoring.spaces import Space
from semres.theory import Scores

_BLOCK = 1 << 20


def luce(similarity: Floats) -> Floats:
    """Eq. 1 along the last axis; uniform where all similarities are 0.

    >>> luce(np.array([[3.0, 1.0], [0.0, 0.0]])).tolist()
    [[0.75, 0.25], [0.5, 0.5]]
    """
    evidence = np.where(similarity.any(axis=-1, keepdims=True), similarity, 1.0)
    return evidence / evidence.sum(axis=-1, keepdims=True)


def simulate(
    space: Space,
    kernel: Callable[[Floats], Floats],
    n: int,
    trials: int,
    rng: np.random.Generator,
) -> Scores:
    """The share of correct choices in `trials` trials of each task."""
    correct = np.zeros(2)
    size = max(1, _BLOCK // n)
    for start in range(0, trials, size):
        count = min(size, trials - start)
        items = space.draw(rng, (count, n))
        for task, probe in enumerate((space.draw(rng, (count, 1)), items[:, :1])):
            distance = space.distance(items, probe)
            choice = (luce(kernel(distance)).cumsum(axis=1) < rng.random((count, 1))).sum(axis=1)
            correct[task] += (choice == distance.argmin(axis=1)).sum()
    return Scores(*(correct / trials).tolist())
