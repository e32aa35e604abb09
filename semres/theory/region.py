"""The region of (p_S, p_I) that no model with noise floor Δ can leave. The `bound` chapter proves it.

For one probe, an item's depth is x = ln(largest similarity / its own), between 0 and L = ln(1/Δ).
With μ the distribution of depths and K(x) = 1/(1 + eˣ), two items give

    1 - p_S ≥ ∬ K(|x - y|) dμ dμ,    1 - p_I ≥ ∫ K(x) dμ.

A weighted sum of these is convex in μ. We minimise it on a grid, and a tangent plane at that
minimum gives a bound that holds off the grid too.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.linalg import cho_factor, cho_solve, toeplitz
from scipy.special import expit

from semres.checks import Floats, as_floats, as_share
from semres.errors import InputError
from semres.theory.closed_forms import Scores

TOLERANCE = 1e-4
_PREFERENCES = np.linspace(0, 1, 49) ** 2  # finest near 0, where the outline turns fastest
_LEAST_PREFERENCE = 1e-6  # at 0 the equations for μ are singular
_MOST_PIVOTS = 100
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Certificate:
    """Masses at some depths, the scores that they attain, and a value that no masses can pass."""

    depth: Floats
    mass: Floats
    p_s: float
    p_i: float
    bound: float


def bound(noise: float, preference: float = 1.0) -> float:
    """The most that λ·p_S + (1 - λ)·p_I can be, for any model whose noise floor is Δ.

    It holds under Luce's rule whenever each probe's smallest similarity is at least Δ times its
    largest. The space, the weights and the ties may be any, and similarity need not be symmetric or
    fall with distance. Items must be drawn independently, as in `semres.score` without `distinct`.
    The bound is tight for two items, and holds loosely for more.

    Parameters
    ----------
    noise
        The floor Δ, from 0 to 1. For logits that span a range L, it is exp(-L).
    preference
        The weight λ of generalization, from 0 to 1.

    Returns
    -------
    float
        A value that no model passes, and that the best comes within 1e-4 of.

    Raises
    ------
    InputError
        If either argument is not one number from 0 to 1.

    Examples
    --------
    >>> round(bound(0.01), 3), round(bound(0.01, preference=0.5), 3)
    (0.807, 0.844)
    """
    noise, preference = one_share(noise, "noise"), one_share(preference, "preference")
    return certify(noise, preference).bound if noise else 1.0


def floor_of(similarity: ArrayLike) -> float:
    """The Δ at which the bound applies: over all probes, the least ratio within a probe's row."""
    rows = as_floats(similarity, "similarity")
    low, high = rows.min(axis=-1), rows.max(axis=-1)
    return float(np.divide(low, high, out=np.ones_like(high), where=high > 0).min())


def margin(p_s: float, p_i: float, noise: float) -> float:
    """How far both scores could rise together and stay in the region; negative outside it.

    It is never too small, and too large by less than 3e-4.
    """
    if not one_share(noise, "noise"):
        return 1 - max(p_s, p_i)
    bounds = np.array([found.bound for found in _along_the_edge(float(noise))])
    return float((bounds - _PREFERENCES * p_s - (1 - _PREFERENCES) * p_i).min())


def outline(noise: float) -> Scores:
    """Points on the region's edge, from the best identifier to the best generalizer.

    The region is all that lies below or to the left of them.
    """
    if not one_share(noise, "noise"):
        return Scores(np.array([0.5, 1.0]), np.ones(2))
    return Scores(*np.array([(at.p_s, at.p_i) for at in _along_the_edge(float(noise))]).T)


def certify(noise: float, preference: float, near: Certificate | None = None) -> Certificate:
    """The best distribution of depths for Δ > 0. The search starts from `near`, if given."""
    reach = -np.log(noise)
    if reach < TOLERANCE:  # no choice is right more often than 1/(1 + Δ), which is all but 1/2
        best = 1 / (1 + noise)
        return Certificate(np.array([reach]), np.ones(1), 0.5, best, best)
    cells = 8 + int(44 * np.sqrt(reach))  # the certificate's gap is about L / (8·cells²)
    for finer in (1, 2, 4):
        depth = np.linspace(0, reach, cells * finer + 1)
        start = np.interp(depth, near.depth, near.mass) if near else np.ones_like(depth)
        near = _on_a_grid(depth, preference, start > 0)
        if near.bound - preference * near.p_s - (1 - preference) * near.p_i <= TOLERANCE:
            return near
    raise ArithmeticError(f"The bound for Δ = {noise}, λ = {preference} did not converge.")


def one_share(value: float, name: str) -> float:
    """Exactly one number from 0 to 1."""
    if (share := as_share(value, name)).ndim:
        raise InputError(f"{name} must be one number, not {value!r}.")
    return float(share)


@lru_cache(maxsize=32)
def _along_the_edge(noise: float) -> list[Certificate]:
    found: list[Certificate] = []
    for preference in _PREFERENCES[::-1]:
        found.append(certify(noise, preference, found[-1] if found else None))
    return found[::-1]


def _on_a_grid(depth: Floats, preference: float, used: NDArray[np.bool_]) -> Certificate:
    """Minimise over masses at evenly spaced depths, trying those that are `used` first."""
    own, half_cell = _error(depth), depth[1] / 2
    pairs = toeplitz(own)
    offset = own * (1 - preference) / (2 * max(preference, _LEAST_PREFERENCE))
    mass = _least_error(pairs, offset, used)
    error_s, error_i = mass @ pairs @ mass, own @ mass

    # By convexity no μ has a weighted error below min φ - λ·error_s, where φ(x) is the gradient
    # 2λ·∫ K(|x - y|) dμ(y) + (1 - λ)·K(x). Within a cell φ is convex, so it lies above its tangent.
    pull = 2 * preference * mass
    pull[0] += 1 - preference
    k = _error(depth[:-1] + half_cell)
    slope = k * (1 - k)
    middle = np.convolve(np.append(k[::-1], k), pull, "valid")
    tilt = np.convolve(np.append(slope[::-1], -slope), pull, "valid")
    least = (middle - np.abs(tilt) * half_cell).min() - preference * error_s
    limit = min(1 - least + _ROUNDING, 1.0)
    return Certificate(depth, mass, float(1 - error_s), float(1 - error_i), float(limit))


def _error(gap: Floats) -> Floats:
    """K, kept above a value that is far below rounding, because denormal numbers are slow."""
    return expit(-gap) + 1e-30


def _least_error(pairs: Floats, offset: Floats, used: NDArray[np.bool_]) -> Floats:
    """The distribution that minimises μ·pairs·μ + 2·offset·μ, by a primal-dual active set."""
    for _ in range(_MOST_PIVOTS):
        sides = np.column_stack([np.ones(used.sum()), offset[used]])
        factor = cho_factor(pairs[used][:, used], overwrite_a=True, check_finite=False)
        flat, tilted = cho_solve(factor, sides, check_finite=False).T
        level = (1 + tilted.sum()) / flat.sum()
        mass = np.zeros(len(offset))
        mass[used] = level * flat - tilted
        wanted = np.where(used, mass > 0, pairs @ mass + offset < level - _ROUNDING)
        if (wanted == used).all():
            break
        used = wanted
    return mass.clip(0) / mass.clip(0).sum()
