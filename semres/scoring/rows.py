"""Exact scores of each probe in a block of rows. Callers have validated the input."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from semres.checks import Floats, Integers
from semres.theory import quadrature

TIE_TOLERANCE = 1e-6  # as a share of the largest distance
_BLOCK_CELLS = 1 << 19
_MOST_THREADS = 8  # each holds one block in memory

Part = TypeVar("Part")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Ranking:
    """Each probe's items from far to near; `last` marks the end of each run of ties."""

    order: Integers
    last: NDArray[np.bool_]


def rank(distance: Floats, tolerance: float) -> Ranking:
    """Sort each row. Neighbours in the order that differ by at most `tolerance` are tied."""
    nearness = -np.asarray(distance, dtype=np.float64)
    order = np.argsort(nearness, axis=1)
    last = np.ones(order.shape, dtype=bool)
    np.greater(np.diff(np.take_along_axis(nearness, order, 1), axis=1), tolerance, out=last[:, :-1])
    return Ranking(np.ascontiguousarray(order), last)


def score_rows(
    similarity: NDArray[Any],
    ranking: Ranking,
    weights: Floats,
    targets: NDArray[Any],
    n: ArrayLike,
    generalize: bool = True,
) -> Floats:
    """(p_S, p_I) of each row, with shape (2, probes, len(n)).

    `weights` is one distribution over the items, or one for each row. `targets` is each probe's
    similarity to the item that it must identify, or to several, padded with negative numbers.
    If `ranking` has fewer rows than `similarity`, they repeat. Without `generalize`, p_S is NaN.
    """
    from semres.scoring._compiled import score_block

    ns, places = np.unique(np.asarray(n, dtype=np.int64).ravel(), return_inverse=True)
    rules = *quadrature.left_tail(), *quadrature.step_rule(int(ns[-1])), np.log(quadrature.REACH)
    scores = np.zeros((2, len(similarity), len(ns)))
    score_block(
        _contiguous(similarity),
        ranking.order,
        ranking.last,
        _contiguous(np.atleast_2d(weights)),
        _contiguous(np.reshape(targets, (len(similarity), -1))),
        ns,
        rules,
        generalize,
        scores[0],
        scores[1],
    )
    scores[:, :, ns == 1] = 1.0
    if not generalize:
        scores[0] = np.nan
    return scores[:, :, places].clip(0, 1)


def blocks(rows: Integers, width: int) -> list[Integers]:
    """Split row numbers into blocks that fit the cache and keep every core busy."""
    cells = len(rows) * width
    count = max(-(-cells // _BLOCK_CELLS), min(4 * cores(), cells // 20_000), 1)
    return np.array_split(rows, min(count, len(rows)))


def cores() -> int:
    """How many threads to use."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, _MOST_THREADS)


def in_parallel(function: Callable[[Part], Result], parts: Iterable[Part]) -> Iterator[Result]:
    """`map` on all cores, in order, with few results held at once."""
    parts = list(parts)
    if len(parts) == 1:
        yield function(parts[0])
        return
    with ThreadPoolExecutor(cores()) as pool:
        pending: deque[Future[Result]] = deque()
        for part in parts:
            pending.append(pool.submit(function, part))
            if len(pending) > 2 * cores():
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def _contiguous(array: NDArray[Any]) -> Floats:
    """One memory layout for every call, so that Numba compiles once."""
    return np.require(array, np.float64, ["C", "W", "A"])
