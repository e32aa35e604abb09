"""`semres.score`: exact p_S and p_I of a similarity matrix."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from semres.checks import Floats, Integers, as_counts
from semres.errors import InputError, unknown
from semres.scoring import best_match
from semres.scoring.rows import TIE_TOLERANCE, blocks, in_parallel, rank, score_rows
from semres.scoring.task import Task, held_out_probes, items_as_probes
from semres.scoring.ties import tie_slack
from semres.theory import Scores

_RULES = {"luce": score_rows, "best": best_match.score_rows}

# From row numbers, the weights of the items and n, to (p_S, p_I) of each of those probes.
OfProbes = Callable[[Integers, Floats, ArrayLike], Floats]


def score(
    similarity: ArrayLike,
    distance: ArrayLike,
    n: ArrayLike = 2,
    weights: ArrayLike | None = None,
    *,
    rule: str = "luce",
    own: ArrayLike | None = None,
    distinct: bool = False,
    tie_tolerance: float = TIE_TOLERANCE,
) -> Scores:
    """Exact generalization and identification scores, to within 1e-8.

    The probe and the n items are drawn independently, with replacement. When several items are
    nearest, one of them is correct at random; when all similarities are 0, the choice is uniform.

    Parameters
    ----------
    similarity, distance
        Matrices in which a row is a probe and a column an item. Without `own` they are square,
        and need not be symmetric. DataFrames are aligned by label. A value that only
        rounding has left below 0 counts as 0.
    n
        Number of items to choose from, or a sequence of such numbers.
    weights
        How often each item is drawn; equal by default. They need not sum to 1.
    rule
        How an item is chosen. "luce": in proportion to its similarity, as in the paper. "best": the
        most similar wins, as in a search, and equal similarities are split at random.
    own
        For held-out probes, the item of which each row is a sample: its column's label if the
        columns have labels, and otherwise its column's number. An item's weight is shared equally
        among its probes. An item with no probe is still drawn as a rival.
    distinct
        Count only the draws in which no item comes twice, the probe's own included. For n = 2 only.
    tie_tolerance
        Distances that differ by at most this share of the largest one are ties. Distances
        to a far outlier or cluster are passed over in finding the largest.

    Returns
    -------
    Scores
        `p_s`, the chance of choosing the item that is truly nearest to the probe, and `p_i`, the
        chance of choosing the probe's own item when it is among the items. They are floats, or
        arrays if `n` is a sequence.

    Raises
    ------
    InputError
        If a matrix has the wrong shape, or a negative, missing or infinite value; if the sizes or
        labels differ; if `distance` looks like a similarity; if `own` names no item; or if an
        option is out of range.

    Examples
    --------
    >>> import numpy as np, semres
    >>> steps = np.abs(np.arange(50)[:, None] - np.arange(50))
    >>> result = semres.score(np.exp(-steps / 5) + 0.05, steps, n=5)
    >>> round(result.p_s, 6), round(result.p_i, 6)
    (0.481682, 0.566662)

    This similarity falls with distance, so its best match errs only where there is a tie:

    >>> round(semres.score(np.exp(-steps / 5) + 0.05, steps, n=5, rule="best").p_i, 6)
    0.960792

    Three held-out probes of two items. The last is mistaken for the other item:

    >>> own = [0, 1, 1]
    >>> semres.score([[1, 0], [0, 1], [1, 0]], steps[own, :2], own=own).p_i
    0.625
    """
    counts = as_counts(n)
    if not isinstance(rule, str) or rule not in _RULES:
        raise unknown("rule", rule, _RULES)
    if not 0 <= tie_tolerance < 1:
        raise InputError(f"tie_tolerance must be at least 0 and below 1, not {tie_tolerance}.")
    if own is None:
        task = items_as_probes(similarity, distance, weights)
    else:
        task = held_out_probes(similarity, distance, weights, own)
    require_distance(task.distance, "distance", task.own)
    draw = _without_replacement if distinct else _with_replacement
    slack = tie_slack(task.distance, tie_tolerance)
    scores = draw(task, counts, partial(_of_probes, task, rule, slack))
    p_s, p_i = scores.clip(0, 1).reshape(2, *counts.shape)
    return Scores(p_s, p_i) if counts.ndim else Scores(float(p_s), float(p_i))


def require_distance(distance: NDArray[Any], name: str, own: Integers | None = None) -> None:
    """Refuse a matrix whose rows all peak at the probe's own item, as a similarity's do."""
    to_own = distance.diagonal() if own is None else distance[np.arange(len(own)), own]
    peak = distance.max(axis=1)
    if distance.shape[1] > 2 and (to_own == peak).all() and (peak > distance.min(axis=1)).all():
        place = "on the diagonal" if len(distance) == distance.shape[1] else "at its own item"
        raise InputError(
            f"{name} looks like a similarity: every row is largest {place}, where a "
            "distance is 0. Swap the two matrices, or convert it (for example 1 - similarity)."
        )


def _sum_over_probes(work: Callable[[Integers], Floats], task: Task) -> Floats:
    """Add up `work` over blocks of the probes that have any weight."""
    parts = blocks(np.flatnonzero(task.probe_weights), len(task.weights))
    return np.sum(list(in_parallel(work, parts)), axis=0)


def _of_probes(
    task: Task, rule: str, slack: float, rows: Integers, weights: Floats, n: ArrayLike
) -> Floats:
    """(p_S, p_I) of each of these probes, when the items are drawn by `weights`."""
    to_own = task.similarity[rows, task.own[rows]]
    unbroken = rows[-1] - rows[0] == len(rows) - 1
    run = slice(rows[0], rows[-1] + 1) if unbroken else rows  # a slice is not copied
    return _RULES[rule](task.similarity[run], rank(task.distance[run], slack), weights, to_own, n)


def _with_replacement(task: Task, counts: Integers, of_probes: OfProbes) -> Floats:
    """Scores when every draw is independent, as in the paper."""

    def block(rows: Integers) -> Floats:
        return task.probe_weights[rows] @ of_probes(rows, task.weights, counts)

    return _sum_over_probes(block, task)


def _without_replacement(task: Task, counts: Integers, of_probes: OfProbes) -> Floats:
    """Scores conditional on no item coming twice."""
    if (counts != 2).any():
        raise InputError("distinct=True is exact for n = 2 only. Leave it out for other n.")
    if np.count_nonzero(task.weights) < 3:
        raise InputError("distinct=True needs at least 3 items with positive weight.")

    def block(rows: Integers) -> Floats:
        others = np.tile(task.weights, (len(rows), 1))
        others[np.arange(len(rows)), task.own[rows]] = 0
        rest = others.sum(axis=1)
        others /= rest[:, None]
        p_s, p_i = of_probes(rows, others, 2)[..., 0]
        twice = (others**2).sum(axis=1)  # the same item twice is a tie, and scores 1/2
        pair = task.probe_weights[rows] * rest
        triplet = pair * rest
        return np.array(
            [[triplet @ (p_s - twice / 2), pair @ p_i], [triplet @ (1 - twice), pair.sum()]]
        )

    correct, drawn = _sum_over_probes(block, task)
    return np.repeat(correct / drawn, counts.size)
