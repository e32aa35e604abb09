"""Exact scores of each probe in a block of rows. Callers have validated the input."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from threading import current_thread
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from threadpoolctl import threadpool_limits

from semres.checks import Floats, Integers
from semres.theory import quadrature

TIE_TOLERANCE = 1e-6  # as a share of the largest distance
_LEAST_CELLS, _MOST_CELLS = 1 << 16, 1 << 21  # in a block
_PRODUCT_ROWS = 100
_UNCUT = np.array([np.nan])
_MOST_THREADS = 8  # each holds one block in memory
_WORKER = "semres-worker"

Part = TypeVar("Part")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Ranking:
    """Each probe's items from far to near; `last` marks the end of each run of ties."""

    order: Integers
    last: NDArray[np.bool_]


def rank(distance: Floats, tolerance: float) -> Ranking:
    """Sort each row of distances. Neighbours that differ by at most `tolerance` are tied."""
    from semres.scoring._compiled import split_keys

    # A plain sort is several times faster than argsort, so write each item's number over the
    # last bits of its distance, and sort those. Inverting the bits puts the farthest first.
    distance = contiguous(distance)
    items = distance.shape[1]
    low_bits = (1 << items.bit_length()) - 1
    keys = distance.view(np.int64) | low_bits
    np.subtract(np.arange(items) - 1, keys, out=keys)
    keys.sort(axis=1)
    last, unsure = np.ones(keys.shape, dtype=bool), np.empty(len(keys), dtype=np.int64)
    split_keys(keys, low_bits, float(tolerance), last, unsure)
    order = keys

    # Where the lost bits could decide a tie, sort the row's own distances.
    if len(rows := np.flatnonzero(unsure)):
        nearness = -distance[rows]
        order[rows] = np.argsort(nearness, axis=1)
        last[rows, :-1] = np.diff(np.sort(nearness, axis=1), axis=1) > tolerance
    return Ranking(order, last)


def score_rows(
    similarity: NDArray[Any],
    ranking: Ranking | None,
    weights: Floats,
    targets: NDArray[Any],
    n: ArrayLike,
) -> Floats:
    """(p_S, p_I) of each row, with shape (2, probes, len(n)).

    `weights` is one distribution over the items, or one for each row. `targets` is each probe's
    similarity to the item that it must identify, or to several, padded with NaN.
    If `ranking` has fewer rows than `similarity`, they repeat. Without one, p_S is NaN.
    """
    scores, _ = score_cuts(similarity, ranking, weights, targets, n, _UNCUT)
    return scores[:, 0]


def score_cuts(
    similarity: NDArray[Any],
    ranking: Ranking | None,
    weights: Floats,
    targets: NDArray[Any],
    n: ArrayLike,
    cuts: Floats,
) -> tuple[Floats, Floats]:
    """As `score_rows`, for similarities that are 1 where this one reaches a cut, and 0 elsewhere.

    Returns scores of shape (2, cuts, probes, len(n)), and ball masses of shape (cuts, probes).
    """
    from semres.scoring._compiled import WORK_ROWS, score_block

    probes, items = similarity.shape
    ns, places = np.unique(np.asarray(n, dtype=np.int64).ravel(), return_inverse=True)
    targets = np.reshape(targets, (probes, -1))
    walk = ranking or Ranking(np.arange(items)[None], np.ones((1, items), dtype=bool))
    results = np.zeros((probes * len(cuts), 3, len(ns)))
    score_block(
        contiguous(similarity),
        walk.order,
        walk.last,
        contiguous(np.atleast_2d(weights)),
        contiguous(targets),
        contiguous(cuts),
        ns,
        (quadrature.left_tail(), quadrature.step_rule(int(ns[-1]))),
        ranking is not None,
        np.ones((WORK_ROWS, max(items, targets.shape[1]) + 1)),
        np.empty((items, 2), dtype=np.int64),
        results,
    )
    results = results.reshape(probes, len(cuts), 3, -1).transpose(2, 1, 0, 3).clip(0, 1)
    scores, outside = results[:2], results[2, ..., 0]
    scores[..., ns == 1] = 1.0
    if ranking is None:
        scores[0] = np.nan
    return scores[..., places], 1 - outside


def blocks(rows: Integers, width: int) -> list[Integers]:
    """Split row numbers into blocks that fit the cache, or are tall enough for a matrix product."""
    cells = min(max(_PRODUCT_ROWS * width, _LEAST_CELLS), _MOST_CELLS)
    count = min(-(-len(rows) * width // cells), len(rows))
    return np.array_split(rows, count) if count > 1 else [rows]


def cores() -> int:
    """How many threads to use."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, _MOST_THREADS)


def in_parallel(function: Callable[[Part], Result], parts: Iterable[Part]) -> Iterator[Result]:
    """`map` on all cores, in order, with few results held at once. Only the outermost call spreads."""
    parts = list(parts)
    if len(parts) == 1 or current_thread().name.startswith(_WORKER):
        yield from map(function, parts)
        return
    # Each worker has a core already. BLAS's own threads would only wait for one another.
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(cores(), _WORKER) as pool:
        pending: deque[Future[Result]] = deque()
        for part in parts:
            pending.append(pool.submit(function, part))
            if len(pending) > 2 * cores():
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def contiguous(array: NDArray[Any]) -> Floats:
    """One memory layout for every call, so that Numba compiles once."""
    return np.require(array, np.float64, ["C", "W", "A"])
