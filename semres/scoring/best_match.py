"""The chooser who takes the most similar item, and breaks ties at random.

The `any_kernel` chapter derives the formulas. Callers have validated the input.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from semres.checks import Floats, Integers
from semres.scoring.rows import Ranking, contiguous
from semres.theory import quadrature

_NEGLIGIBLE = 1e-14  # items whose chances are below this are left out of p_S


def wins_with_replacement(less: Floats, equal: Floats, n: int) -> Floats:
    """The chance of beating n - 1 drawn rivals, if these masses are less and equally similar.

    It is ((l + e)ⁿ - lⁿ) / (n e), written so that a small e loses no digits.

    >>> wins_with_replacement(np.array([0.5, 0.5, 0.0]), np.array([0.0, 0.5, 1.0]), 2)
    array([0.5 , 0.75, 0.5 ])
    """
    beaten = np.minimum(less + equal, 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        tied = equal / (less + equal)
        among_ties = -np.expm1(n * np.log1p(-tied)) / (n * tied)
    return beaten ** (n - 1) * np.where(tied > 1e-100, among_ties, 1)


def wins_without_replacement(ahead: Integers, tied: Integers, items: int, n: int) -> Floats:
    """The chance of beating n - 1 different rivals, drawn from the other `items` - 1.

    Of those, `ahead` are more similar and `tied` equally so. With none tied, the chance is
    C(items - 1 - ahead, n - 1) / C(items - 1, n - 1); ties average that over the places they share.

    >>> wins_without_replacement(np.array([0, 1, 0]), np.array([0, 0, 3]), items=4, n=2).round(3)
    array([1.   , 0.667, 0.5  ])
    """
    next_is_not_drawn = (1 - (n - 1) / np.arange(items - 1, 0, -1)).clip(0)
    up_to_place = np.append([0, 1], np.cumprod(next_is_not_drawn)).cumsum()
    return (up_to_place[ahead + tied + 1] - up_to_place[ahead]) / (tied + 1)


def score_rows(
    similarity: NDArray[Any], ranking: Ranking, weights: Floats, targets: Floats, n: ArrayLike
) -> Floats:
    """As `rows.score_rows` under this rule, with one target for each probe."""
    from semres.scoring._compiled import masses_behind

    weights = np.broadcast_to(weights, similarity.shape)
    less = (weights * (similarity < targets[:, None])).sum(axis=1)
    equal = (weights * (similarity == targets[:, None])).sum(axis=1)

    level = 1 + np.array([np.unique(row, return_inverse=True)[1] for row in similarity])
    level, weights = (np.take_along_axis(x, ranking.order, 1) for x in (level, weights))
    masses = masses_behind(level, contiguous(weights), ranking.last)

    scores = [
        (_generalization(masses, weights, count), wins_with_replacement(less, equal, count))
        for count in np.ravel(n).tolist()
    ]
    return np.moveaxis(np.array(scores), 0, -1)


def _generalization(masses: Floats, weights: Floats, n: int) -> Floats:
    """For each probe, the chance that the nearest of n items is also the most similar.

    A uniform number r breaks the ties of similarity. Given r, the rivals must come from the items
    that lose on similarity, and among those distance decides as similarity does in identification.
    """
    matters = n * (masses[2] + masses[3]) ** (n - 1) > _NEGLIGIBLE
    farther_less, farther_equal, as_far_less, as_far_equal = masses[:, matters]
    log_t, h = quadrature.step_rule(n)
    if not len(h):
        log_t, h = quadrature.reciprocal_rule(1, n)
    wins = np.zeros(len(farther_less))
    for t, step in zip(np.exp(log_t), h, strict=True):
        r = np.exp(-t)
        farther, as_far = farther_less + r * farther_equal, as_far_less + r * as_far_equal
        wins += step * t * r * wins_with_replacement(farther, (as_far - farther).clip(0), n)
    by_item = np.zeros(weights.shape)
    by_item[matters] = wins
    return n * (weights * by_item).sum(axis=1)
