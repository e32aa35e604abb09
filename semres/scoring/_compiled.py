"""The inner loops of exact scoring, compiled by Numba. The `any_kernel` chapter derives them.

For one probe, sort the items from far to near and group equal distances. With x = t·g, let a group
have m = Σ ν·exp(-x) and a = Σ ν·x·exp(-x), and let U be the running sum of m. If z is the weight
of the items with g = 0, and x₀ belongs to the item to be identified,

    p_S = zⁿ/n + ∫ Σ_groups (a/m)·(Uⁿ - U_previousⁿ) d log t
    p_I = ∫ x₀·exp(-x₀)·U_lastⁿ⁻¹ d log t
"""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache

from semres.checks import Floats, Integers
from semres.paths import cache_home

_CLAMP = 40.0  # exp(-40) is below rounding; clamping keeps m positive and avoids denormals
_PAIRWISE_UP_TO = 128  # items; up to here n = 2 is faster pair by pair than by the integral
_TAYLOR = tuple(1 / math.factorial(k) for k in range(11, -1, -1))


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


@compiled("contract")
def _decay(g: Floats, w: Floats, root_t: float, x: Floats, e: Floats) -> None:
    """x = t·g and e = w·exp(-x). t comes as its root because it can exceed the largest float."""
    for i in range(len(g)):
        x[i] = min((g[i] * root_t) * root_t, _CLAMP)
    for i in range(len(g)):
        # exp(-x/64)⁶⁴ by Taylor's series vectorises, where a call to exp does not.
        y = x[i] * (-1 / 64)
        value = 0.0
        for k in range(12):
            value = value * y + _TAYLOR[k]
        for _ in range(6):
            value *= value
        e[i] = value * w[i]


@compiled("reassoc", "contract")
def _total(values: Floats) -> float:
    total = 0.0
    for i in range(len(values)):
        total += values[i]
    return total


@compiled("reassoc", "contract")
def _weighted_rise(ratio: Floats, before: Floats, after: Floats) -> float:
    total = 0.0
    for i in range(len(ratio)):
        total += ratio[i] * (after[i] - before[i])
    return total


@compiled()
def _square(power: Floats) -> None:
    for i in range(len(power)):
        value = power[i] if power[i] > 1e-100 else 0.0  # denormals are slow
        power[i] = value * value


@compiled()
def _raise(base: Floats, n: int, held: int, power: Floats) -> None:
    """Turn power = base**held into base**n."""
    if held == 0 or n != 2 * held:
        for i in range(len(base)):
            power[i] = base[i]
        for bit in range(int(math.log2(n)) - 1, -1, -1):
            _square(power)
            if (n >> bit) & 1:
                for i in range(len(base)):
                    power[i] *= base[i]
    else:
        _square(power)


@compiled()
def _accumulate(x: Floats, e: Floats, ends: Integers, ratio: Floats, running: Floats) -> None:
    """Each group's a/m, and the running sum of m after a leading 0."""
    total, start = 0.0, 0
    running[0] = 0.0
    for group in range(len(ends)):
        stop = ends[group]
        if stop == start + 1:
            total += e[np.uint64(start)]
            ratio[group] = x[np.uint64(start)]
        else:
            m, a = 0.0, 0.0
            for i in range(np.uint64(start), np.uint64(stop)):
                m += e[i]
                a += e[i] * x[i]
            total += m
            ratio[group] = a / m if m > 0 else 0.0
        running[group + 1] = total
        start = stop


@compiled("reassoc", "contract")
def _wins(mine: float, g: Floats, w: Floats, stop: int) -> float:
    """Σ w · (Luce's rule for `mine` against g) over the first `stop` items."""
    total = 0.0
    if mine > 0:
        for j in range(stop):
            total += w[j] * (mine / (mine + g[j]))
    else:
        for j in range(stop):
            total += w[j] * (0.5 if g[j] == 0 else 0.0)
    return total


@compiled()
def _by_pairs(g: Floats, w: Floats, ends: Integers, own: Floats) -> tuple[float, float]:
    p_s, p_i, start = 0.0, 0.0, 0
    for stop in ends:
        tied = 0.0
        for i in range(start, stop):
            p_s += 2 * w[i] * _wins(g[i], g, w, start)
            tied += w[i]
        p_s += tied * tied / 2
        start = stop
    for mine in own:
        p_i += _wins(mine, g, w, len(g))
    return p_s, p_i / len(own)


@compiled()
def _add_node(
    g: Floats,
    w: Floats,
    ends: Integers,
    own: Floats,
    ns: Integers,
    log_t: float,
    h: float,
    work: Floats,
    p_s: Floats,
    p_i: Floats,
) -> None:
    """Add one node's share of both integrals; an empty `ends` skips p_S."""
    root_t = math.exp(log_t / 2)
    x, e = work[0, : len(g)], work[1, : len(g)]
    _decay(g, w, root_t, x, e)
    groups = len(ends)
    if groups:
        ratio, running, power = work[2, :groups], work[3, : groups + 1], work[4, : groups + 1]
        _accumulate(x, e, ends, ratio, running)
        for k in range(len(ns)):
            _raise(running, ns[k], ns[k - 1] if k else 0, power)
            p_s[k] += h * _weighted_rise(ratio, power[:groups], power[1:])
    target = 0.0
    for mine in own:
        x0 = min((mine * root_t) * root_t, _CLAMP)
        target += x0 * math.exp(-x0)
    everything = min(_total(e), 1.0)
    for k in range(len(ns)):
        p_i[k] += h * target / len(own) * everything ** (ns[k] - 1)


@compiled()
def score_block(
    similarity: Floats,
    order: Integers,
    last: np.ndarray,
    weights: Floats,
    targets: Floats,
    ns: Integers,
    rules: tuple[Floats, Floats, Floats, Floats, float],
    generalize: bool,
    p_s: Floats,
    p_i: Floats,
) -> None:
    """Fill p_s and p_i, both (probes, len(ns)) and zero on entry. `ns` is increasing.

    `order`, `last` and `weights` may have fewer rows than `similarity`; they then repeat.
    """
    tail_t, tail_h, step_t, step_h, log_reach = rules
    items = similarity.shape[1]
    all_g, all_w, all_ends = np.empty(items), np.empty(items), np.empty(items, np.int64)
    all_own, work = np.empty(targets.shape[1]), np.empty((5, items + 1))
    for p in range(len(similarity)):
        row, nu = similarity[p], weights[p % len(weights)]
        far_to_near, closes = order[p % len(order)], last[p % len(last)]
        count, groups, zero, low, high = 0, 0, 0.0, np.inf, 0.0
        for rank in range(items):
            item = np.uint64(far_to_near[rank])
            if nu[item] > 0:
                value = row[item]
                all_g[count], all_w[count] = value, nu[item]
                count += 1
                zero += nu[item] if value == 0 else 0.0
                low, high = min(low, value if value > 0 else np.inf), max(high, value)
            if closes[rank] and count > (all_ends[groups - 1] if groups else 0):
                all_ends[groups] = count
                groups += 1
        owned, blind = 0, 0
        for value in targets[p]:
            if value >= 0:
                all_own[owned] = value
                owned += 1
                blind += value == 0
                low, high = min(low, value if value > 0 else np.inf), max(high, value)
        g, w, own = all_g[:count], all_w[:count], all_own[:owned]
        ends = all_ends[: groups if generalize else 0]

        if len(ns) == 1 and ns[0] == 2 and count <= _PAIRWISE_UP_TO and high < 1e300:
            p_s[p, 0], p_i[p, 0] = _by_pairs(g, w, ends, own)
            continue
        for k in range(len(ns)):
            p_s[p, k] = zero ** ns[k] / ns[k]
            p_i[p, k] = blind / owned * zero ** (ns[k] - 1) / ns[k]
        if high == 0:
            continue
        if low == high and len(step_t):
            for node in range(len(step_t)):
                log_t = step_t[node] - math.log(high)
                _add_node(g, w, ends, own, ns, log_t, step_h[node], work, p_s[p], p_i[p])
            continue
        shift, log_t = math.log(high) + math.log(ns[-1]), 0.0
        for node in range(len(tail_t)):
            log_t = tail_t[node] - shift
            _add_node(g, w, ends, own, ns, log_t, tail_h[node], work, p_s[p], p_i[p])
        while log_t + tail_h[-1] < log_reach - math.log(low):
            log_t += tail_h[-1]
            _add_node(g, w, ends, own, ns, log_t, tail_h[-1], work, p_s[p], p_i[p])
