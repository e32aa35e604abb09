"""The inner loops of exact scoring, compiled by Numba. The `any_kernel` chapter derives them.

For one probe, sort the items from far to near and group equal distances. With x = t·g, let a group
have m = Σ ν·exp(-x) and a = Σ ν·x·exp(-x), and let U be the running sum of m. If z is the weight
of the items with g = 0, and x₀ belongs to the item to be identified,

    p_S = zⁿ/n + ∫ Σ_groups (a/m)·(Uⁿ - U_previousⁿ) d log t
    p_I = ∫ x₀·exp(-x₀)·U_lastⁿ⁻¹ d log t

A probe's items are held as three arrays: the similarity `g`, the weight `w`, and `tie`, which is
0 for an item that is alone at its distance, and otherwise a number that its group shares.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numpy.typing import NDArray

from semres.checks import Floats, Integers
from semres.paths import cache_home

_CLAMP = 40.0  # exp(-40) is below rounding; clamping keeps m positive and avoids denormals
_SPENT = 27.0  # an item with x beyond this adds less than 1e-10 to a score
_NEGLIGIBLE = 1e-10  # the most that a run of skipped nodes may add up to
_NODES_PER_DROP = 2  # dropping the spent items takes about as long as this many nodes
_PAIRWISE_UP_TO = 128  # items; up to here n = 2 is faster pair by pair than by the integral
_TAYLOR = tuple((-1 / 32) ** k / math.factorial(k) for k in range(7, -1, -1))

Rule = tuple[Floats, Floats]  # the nodes log t, and their weights h

# The rows of the scratch array `work`. It starts as all ones, and is wider than any list in it.
WORK_ROWS = 12
_G, _W, _TIE, _X, _E, _POWER, _ONES, _OWN, _ALL_G, _ALL_W, _ALL_TIE, _CUT_G = range(WORK_ROWS)


class _DisposableCache(FunctionCache):
    """Numba's cache of machine code. If it is damaged or its disk is full, we compile instead."""

    def load_overload(self, sig: object, target_context: object) -> object:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # unpickling a damaged file raises many types
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: object, data: object) -> None:
        with suppress(Exception):  # saving reads the index too, which may be beyond repair
            super().save_overload(sig, data)


def compiled(*fastmath: str) -> Callable[[Any], Any]:
    """Numba's `njit`, with these fast-math flags and a cache in the user's folder."""

    def decorate(function: Any) -> Any:
        dispatcher = numba.njit(nogil=True, fastmath=set(fastmath), error_model="numpy")(function)
        # By default Numba caches beside the source file, which may be in site-packages.
        config: Any = numba.config
        chosen = config.CACHE_DIR
        config.CACHE_DIR = chosen or str(cache_home() / "numba")
        try:
            with suppress(RuntimeError):  # no folder is writable
                dispatcher._cache = _DisposableCache(function)  # type: ignore[attr-defined]
        finally:
            config.CACHE_DIR = chosen
        return dispatcher

    return decorate


def _inner(*fastmath: str) -> Callable[[Any], Any]:
    """For a function that only compiled code calls, and that makes no array.

    Leaving out Numba's wrappers and reference counts halves the time to compile.
    """
    options: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    return numba.njit(fastmath=set(fastmath), error_model="numpy", **options)


@_inner()
def _arrange(g: Floats, w: Floats, order: Integers, last: NDArray[np.bool_], work: Floats) -> None:
    """Write all of a probe's items into `work`, from far to near."""
    first = 0
    for rank in range(len(order)):
        item = np.uint64(order[rank])
        work[_ALL_G, rank], work[_ALL_W, rank] = g[item], w[item]
        work[_ALL_TIE, rank] = 0 if last[rank] and first == rank else first + 1
        first = rank + 1 if last[rank] else first


@_inner()
def _cut(g: Floats, cut: float, out: Floats) -> None:
    """1 from the cut up, and 0 below it. A cut of NaN leaves g as it is."""
    for i in range(len(g)):
        out[i] = 1.0 if g[i] >= cut else 0.0 if g[i] < cut else g[i]


@_inner()
def _condense(g: Floats, w: Floats, tie: Floats, work: Floats) -> int:
    """Drop the items of no weight, and merge neighbours that are alike. Returns how many remain.

    They are written to their rows of `work`, which may be g, w and tie themselves.
    """
    count, held_g, held_w, held_tie = 0, -1.0, 0.0, 0.0
    for i in range(len(g)):
        if w[i] > 0:
            if g[i] != held_g or tie[i] != held_tie:
                held_g, held_w, held_tie = g[i], 0.0, tie[i]
                work[_G, count], work[_TIE, count] = held_g, held_tie
                count += 1
            held_w += w[i]
            work[_W, np.uint64(count - 1)] = held_w
    return count


@_inner()
def _find_ties(tie: Floats, spans: Integers) -> int:
    """Write the start and stop of each group of several items into `spans`, and count them."""
    count = 0
    for i in range(1, len(tie)):
        if tie[i] != 0 and tie[i] == tie[i - 1]:
            if count == 0 or spans[count - 1, 1] != i:
                spans[count, 0] = i - 1
                count += 1
            spans[count - 1, 1] = i + 1
    return count


@_inner("reassoc", "contract")
def _wins(mine: float, g: Floats, w: Floats) -> float:
    """Σ w · (Luce's rule for `mine` against g)."""
    total = 0.0
    if mine > 0:
        for j in range(len(g)):
            total += w[j] * (mine / (mine + g[j]))
    else:
        for j in range(len(g)):
            total += w[j] * (0.5 if g[j] == 0 else 0.0)
    return total


@_inner()
def _by_pairs(g: Floats, w: Floats, tie: Floats, own: Floats, scores: Floats) -> None:
    """The scores at n = 2, as a sum over pairs."""
    start, tied = 0, 0.0
    for i in range(len(g)):
        if tie[i] == 0 or tie[i] != tie[start]:
            start, tied = i, 0.0
        scores[0, 0] += w[i] * (2 * _wins(g[i], g[:start], w) + tied + w[i] / 2)
        tied += w[i]
    for i in range(len(own)):
        scores[1, 0] += _wins(own[i], g, w) / len(own)


@_inner("contract")
def _decay(g: Floats, w: Floats, root_t: float, x: Floats, e: Floats) -> None:
    """x = t·g and e = w·exp(-x). t comes as its root because it can exceed the largest float."""
    # exp(-x/32)³² by Taylor's series vectorises, where a call to exp does not.
    for i in range(len(g)):
        scaled = (g[i] * root_t) * root_t
        x[i] = scaled = scaled if scaled < _CLAMP else _CLAMP
        value = _TAYLOR[0]
        for k in range(1, 8):
            value = value * scaled + _TAYLOR[k]
        e[i] = value
    for i in range(len(g)):
        value = e[i]
        for _ in range(5):
            value *= value
        e[i] = value * w[i]


@_inner()
def _share_within_ties(x: Floats, e: Floats, spans: Integers) -> None:
    """Give each tied item its group's a/m in place of x. The sum then needs no groups."""
    for span in range(len(spans)):
        start, stop = np.uint64(spans[span, 0]), np.uint64(spans[span, 1])
        m, a = 1e-300, 0.0  # m is never 0
        for i in range(start, stop):
            m += e[i]
            a += e[i] * x[i]
        for i in range(start, stop):
            x[i] = a / m


@_inner()
def _accumulate(e: Floats) -> float:
    """Running sums in place, and the total. In fours, so that few additions wait for another."""
    total = 0.0
    for four in range(len(e) // 4):
        i = 4 * four
        one = e[i]
        two = one + e[i + 1]
        three = two + e[i + 2]
        e[i], e[i + 1], e[i + 2] = total + one, total + two, total + three
        total += three + e[i + 3]
        e[i + 3] = total
    for i in range(len(e) // 4 * 4, len(e)):
        total += e[i]
        e[i] = total
    return total


@_inner("reassoc", "contract")
def _low_powers(u: Floats, x: Floats) -> tuple[float, float, float]:
    """Σ Uⁿ·(x - x_next) for n = 2, 4 and 8: the usual n, which one pass can give."""
    second, fourth, eighth = 0.0, 0.0, 0.0
    for i in range(len(u)):
        fall, square = x[i] - x[i + 1], u[i] * u[i]
        second += square * fall
        square *= square
        fourth += square * fall
        eighth += square * square * fall
    return second, fourth, eighth


@_inner("reassoc", "contract")
def _any_power(u: Floats, x: Floats, n: int, held: int, power: Floats, ones: Floats) -> float:
    """Σ Uⁿ·(x - x_next), by squaring and multiplying. Turns `power` from U**held into Uⁿ."""
    digits, total = 0, 0.0
    while n >> digits > 1 and n >> digits != held:
        digits += 1
    if n >> digits == 1:
        for i in range(len(u)):
            power[i] = u[i]
    for digit in range(digits - 1, -1, -1):
        factor, total = u if (n >> digit) & 1 else ones, 0.0
        for i in range(len(u)):
            value = power[i] if power[i] > 1e-100 else 0.0  # denormals are slow
            power[i] = value = value * value * factor[i]
            total += value * (x[i] - x[i + 1])
    return total


@_inner("reassoc", "nnan", "nsz")
def _survey(g: Floats, w: Floats, limit: float) -> tuple[float, float, float]:
    """The least and greatest positive g up to `limit`, and the weight of g = 0."""
    low, high, zero = np.inf, 0.0, 0.0
    for i in range(len(g)):
        value = g[i] if g[i] <= limit else 0.0
        low, high = min(low, value if value > 0 else np.inf), max(high, value)
        zero += w[i] * (g[i] == 0)
    return low, high, zero


@compiled()
def split_keys(
    keys: Integers, low_bits: int, tolerance: float, last: NDArray[np.bool_], unsure: Integers
) -> None:
    """Turn the sorted keys of `rows.rank` into item numbers, and mark the ends of ties in `last`.

    Counts in `unsure` each row's gaps that the lost bits could put on either side of `tolerance`.
    """
    for p in range(len(keys)):
        farther = np.int64(~keys[p, 0]).view(np.float64)
        blur, doubts = 1e-15 * low_bits * farther + 1e-300, 0
        for rank in range(keys.shape[1] - 1):
            nearer = np.int64(~keys[p, rank + 1]).view(np.float64)
            last[p, rank] = farther - nearer > tolerance
            doubts += 1 if abs(farther - nearer - tolerance) <= blur else 0
            keys[p, rank] &= low_bits
            farther = nearer
        keys[p, -1] &= low_bits
        unsure[p] = doubts


@compiled()
def score_block(
    similarity: Floats,
    order: Integers,
    last: NDArray[np.bool_],
    weights: Floats,
    targets: Floats,
    cuts: Floats,
    ns: Integers,
    rules: tuple[Rule, Rule],
    generalize: bool,
    work: Floats,
    spans: Integers,
    results: Floats,
) -> None:
    """Fill `results`, of shape (probes · cuts, 3, len(ns)) and zero on entry, with p_S, p_I and z.

    `ns` is increasing. `rules` are the left tail's, and the exact one for a single level of g.
    `order`, `last` and `weights` may have fewer rows than `similarity`; they then repeat.
    """
    g, w, tie, x, e, ones = work[_G], work[_W], work[_TIE], work[_X], work[_E], work[_ONES]
    items, log_n = similarity.shape[1], math.log(ns[-1])
    for job in range(len(results)):
        # List the items of one probe at one cut.
        p, c, scores = job // len(cuts), job % len(cuts), results[job]
        if c == 0:
            ranked = p % len(order)
            _arrange(similarity[p], weights[p % len(weights)], order[ranked], last[ranked], work)
        _cut(work[_ALL_G, :items], cuts[c], work[_CUT_G])
        count = _condense(work[_CUT_G, :items], work[_ALL_W], work[_ALL_TIE], work)
        owned = 0
        while owned < targets.shape[1] and not math.isnan(targets[p, owned]):
            owned += 1
        own = work[_OWN, :owned]
        _cut(targets[p, :owned], cuts[c], own)

        # The draws in which every similarity is 0, or all draws if there are few.
        low, high, zero = _survey(g[:count], w, np.inf)
        own_low, own_high, blind = _survey(own, ones, np.inf)
        low, high, scores[2, 0] = min(low, own_low), max(high, own_high), zero
        in_range = low > 1e-290 and high < 1e300  # or w·g could underflow, or g + g overflow
        if len(ns) == 1 and ns[0] == 2 and count <= _PAIRWISE_UP_TO and in_range:
            _by_pairs(g[:count], w, tie, own, scores)
            continue
        for k in range(len(ns)):
            all_others_zero = zero ** (ns[k] - 1) / ns[k]
            scores[0, k], scores[1, k] = zero * all_others_zero, blind / owned * all_others_zero
        if high == 0:
            continue

        # The integral. After the left tail's nodes come even steps, until every item is spent.
        exact = low == high and len(rules[1][0]) > 0
        nodes, node_weights = rules[1] if exact else rules[0]
        start = -math.log(high) - (0.0 if exact else log_n)
        end = math.log(_SPENT) - math.log(low if generalize else own_low)
        ties, wasted, node, log_t, h = _find_ties(tie[:count], spans), 0, 0, 0.0, 0.0
        while node < len(nodes) or (not exact and log_t + h < end):
            if node < len(nodes):
                log_t, h = start + nodes[node], node_weights[node]
            else:
                log_t += h
            node += 1
            root_t = math.exp(log_t / 2)

            _decay(own, ones, root_t, x, e)
            target = 0.0
            for i in range(owned):
                target += x[i] * e[i] / owned
            _decay(g[:count], w, root_t, x, e)
            _share_within_ties(x, e, spans[:ties])
            u, x[count], held = e[:count], 0.0, 0
            everything = min(_accumulate(u), 1.0)
            for k in range(len(ns)):
                scores[1, k] += h * target * everything ** (ns[k] - 1)
            if generalize:
                # By parts, Σ x·(Uⁿ - U_previousⁿ) is Σ Uⁿ·(x - x_next).
                usual = _low_powers(u, x)
                for k in range(len(ns)):
                    if ns[k] == 2 or ns[k] == 4 or ns[k] == 8:
                        scores[0, k] += h * usual[ns[k] // 4]
                    else:
                        scores[0, k] += h * _any_power(u, x, ns[k], held, work[_POWER], ones)
                        held = ns[k]

            if node <= len(nodes) or (high * root_t) * root_t < _SPENT:
                continue

            # What is left of either integral is at most this, which falls as the items are spent.
            if everything * max(everything, math.exp(-(own_low * root_t) * root_t)) < _NEGLIGIBLE:
                break
            # Drop the spent items, once carrying them has cost about as much as that will.
            for i in range(count):
                wasted += x[i] >= _SPENT
            if wasted > _NODES_PER_DROP * count:
                limit = _SPENT / root_t / root_t
                for i in range(count):
                    w[i] = w[i] if g[i] <= limit else 0.0
                count = _condense(g[:count], w, tie, work)
                ties, wasted = _find_ties(tie[:count], spans), 0
                # Then pass over the nodes at which none of the rest is felt yet.
                high = max(low, _survey(own, ones, limit)[1], _survey(g[:count], w, limit)[1])
                unfelt = math.log(_NEGLIGIBLE) - log_n - math.log(high)
                log_t += h * max(math.floor((unfelt - log_t) / h), 0)


@compiled()
def masses_behind(level: Integers, w: Floats, last: NDArray[np.bool_]) -> Floats:
    """For each item, the masses of the less similar and the equally similar among those farther.

    Then the same two among those at least as far. A row's items run from far to near, and `level`
    ranks their similarities from 1. A Fenwick tree holds the running sums over levels.
    """
    probes, items = level.shape
    masses = np.empty((4, probes, items))
    for p in range(probes):
        tree, at_level, start = np.zeros(items + 1), np.zeros(items + 1), 0
        for stop in range(1, items + 1):
            if not last[p, stop - 1]:
                continue
            for row in (0, 2):  # before this run of ties is added, and after
                for i in range(start, stop):
                    below, node = 0.0, level[p, i] - 1
                    while node:
                        below += tree[node]
                        node &= node - 1
                    masses[row, p, i], masses[row + 1, p, i] = below, at_level[level[p, i]]
                for i in range(start, stop if row == 0 else start):
                    node = level[p, i]
                    at_level[node] += w[p, i]
                    while node <= items:
                        tree[node] += w[p, i]
                        node += node & -node
            start = stop
    return masses


@compiled()
def add_to_bins(d: Floats, g: Floats, w: Floats, largest: float, sums: Floats) -> None:
    """The loop of `fits.binned`."""
    for i in range(len(d)):
        place = math.sqrt(d[i] / largest) * len(sums)
        row = np.uint64(place if place < len(sums) else len(sums) - 1)
        sums[row, 0] += w[i]
        sums[row, 1] += w[i] * d[i]
        sums[row, 2] += w[i] * g[i]
        sums[row, 3] += w[i] * g[i] * g[i]


@compiled("reassoc", "contract")
def shuffled_products(g: Floats, weight: Floats, orders: Integers, lower_half: bool) -> Floats:
    """Σ g·weight, or its part below the diagonal, with g's rows and columns in each order."""
    totals = np.empty(len(orders))
    for k in range(len(orders)):
        total = 0.0
        for i in range(len(g)):
            row = orders[k, i]
            for j in range(i if lower_half else len(g)):
                total += g[row, np.uint64(orders[k, j])] * weight[i, j]
        totals[k] = total
    return totals
