"""Scores of the step and linear kernels when every ball has the same mass b.

Both kernels give the scores one shape. Let c[j] be the chance of a correct choice when j of the
n items lie within the resolution. With B(n, b) a binomial count,

    p_S = E c[B(n, b)],    p_I = E c[1 + B(n - 1, b)].

These sums of positive terms equal Eqs. 3 to 9, which lose their digits as b approaches 0.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaln

from semres.checks import Floats, as_counts, as_share
from semres.errors import InputError

_BLOCK = 1 << 20
_LOG_OF_ZERO = -1e6  # finite, so that 0 times it is 0; its exponential is 0 all the same


@dataclass(frozen=True)
class Scores:
    """Probabilities of success, as floats or as arrays of one shape.

    Attributes
    ----------
    p_s
        Generalization: the chance that the chosen item is the one nearest the probe.
    p_i
        Identification: the chance that the chosen item is the probe.

    Examples
    --------
    >>> scores = step(0.25)
    >>> round(scores.p_s, 4), round(scores.p_i, 4)
    (0.6875, 0.875)
    """

    p_s: Any
    p_i: Any


def step(b: ArrayLike, n: ArrayLike = 2, noise: ArrayLike = 0.0) -> Scores:
    """Scores of the step kernel in a homogeneous space: Theorems 1 to 3, and n items with noise.

    The kernel is 1 within the resolution and Δ beyond it. For two items and no noise,
    p_S = 1/2 + b - b² and p_I = 1 - b/2.

    Parameters
    ----------
    b
        Ball mass: the share of the space within the resolution of a probe.
    n
        Number of items to choose from.
    noise
        Similarity Δ beyond the resolution, from 0 to 1. All three arguments broadcast.

    Returns
    -------
    Scores
        `p_s` and `p_i`: floats if every argument is one number, or else arrays of the
        broadcast shape.

    Raises
    ------
    InputError
        If `b` or `noise` lies outside 0 to 1, `n` is not a whole number from 1 to a million, or
        the shapes do not broadcast.

    Examples
    --------
    >>> step(0.5)
    Scores(p_s=0.75, p_i=0.75)
    >>> step([0.1, 0.5], n=8).p_i.round(3)
    array([0.712, 0.249])
    """
    return _mixture(b, n, noise, step_chances)


def linear(b: ArrayLike, n: ArrayLike = 2) -> Scores:
    """Scores of linear decay on a circle: Proposition 1 for n = 2, and its extension to any n.

    The kernel is max(0, 1 - d/ε). For two items, p_S = 1/2 + b - (3/2 - ln 2)·b² and
    p_I = 1 - (1 - ln 2)·b.

    Parameters
    ----------
    b
        Ball mass at the distance where similarity reaches 0; b = 2ε on a circle of length 1.
    n
        Number of items to choose from. Both arguments broadcast.

    Returns
    -------
    Scores
        `p_s` and `p_i`: floats if every argument is one number, or else arrays of the
        broadcast shape.

    Raises
    ------
    InputError
        If `b` lies outside 0 to 1, `n` is not a whole number from 1 to a million, or
        the shapes do not broadcast.

    Examples
    --------
    >>> round(linear(0.62).p_s, 4)
    0.8098
    """
    return _mixture(b, n, 0.0, lambda n, _: _linear_chances(n))


def step_chances(n: int, noise: float) -> Floats:
    """c[0..n] for the step kernel: j items at similarity 1 and n - j at `noise`."""
    inside = np.arange(1, n + 1)
    return np.append(1 / n, 1 / (inside + (n - inside) * noise))


def _linear_chances(n: int) -> Floats:
    """c[0..n] for linear decay: c[j] = E 1/(1 + a sum of j - 1 uniforms), by Laplace transform."""
    spacing = 0.2  # in log t; the trapezoid rule is then exact to rounding
    t = np.exp(4 - spacing * np.arange((42 + np.log(n)) // spacing))
    uniform = -np.expm1(-t) / t
    term, chances = spacing * t * np.exp(-t), [1 / n]
    for _ in range(n):
        chances.append(term.sum())
        term = term * uniform
    return np.array(chances)


def binomial_mean(values: Floats, b: Floats) -> Floats:
    """E values[B(len(values) - 1, b)] for each entry of the vector b."""
    n = len(values) - 1
    k = np.arange(n + 1)
    ways = gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)
    with np.errstate(divide="ignore"):
        inside = np.maximum(np.log(b), _LOG_OF_ZERO)[:, None]
        outside = np.maximum(np.log1p(-b), _LOG_OF_ZERO)[:, None]
    rows, means = 1 + _BLOCK // (n + 1), np.empty(len(b))
    for start in range(0, len(b), rows):
        part = slice(start, start + rows)
        mass = np.exp(ways + k * inside[part] + (n - k) * outside[part])
        means[part] = mass @ values / mass.sum(axis=1)
    return means


def _mixture(
    b: ArrayLike, n: ArrayLike, noise: ArrayLike, chances: Callable[[int, float], Floats]
) -> Scores:
    given = as_share(b, "Ball mass b"), as_counts(n), as_share(noise, "noise")
    try:
        mass, count, floor = np.broadcast_arrays(*given)
    except ValueError:
        shapes = ", ".join(str(array.shape) for array in given)
        raise InputError(f"b, n and noise have shapes {shapes}, which do not broadcast.") from None
    p_s, p_i = np.empty(mass.shape), np.empty(mass.shape)
    for one_count in np.unique(count):
        places = np.flatnonzero(count == one_count)
        floors = floor.flat[places]
        for one_floor in np.unique(floors):
            where = places[floors == one_floor]
            c = chances(int(one_count), float(one_floor))
            p_s.flat[where] = binomial_mean(c, mass.flat[where])
            p_i.flat[where] = binomial_mean(c[1:], mass.flat[where])
    return Scores(p_s, p_i) if mass.ndim else Scores(float(p_s), float(p_i))


@dataclass(frozen=True)
class Peak:
    """The point of a tradeoff curve at which generalization is highest.

    Attributes
    ----------
    b
        Its ball mass: the share of the space within the resolution of a probe.
    p_s
        Generalization there.
    p_i
        Identification there. For the step kernel it equals `p_s`.

    Examples
    --------
    >>> peak = best_resolution(4)
    >>> round(peak.b, 3), round(peak.p_s, 3), round(peak.p_i, 3)
    (0.302, 0.631, 0.631)
    """

    b: float
    p_s: float
    p_i: float


def best_resolution(n: int = 2, noise: float = 0.0) -> Peak:
    """The step kernel that generalizes best in a homogeneous space.

    The resolution is given as a ball mass, which is the same in every such space. On a circle of
    length 1 the radius is half of it.

    Parameters
    ----------
    n
        Number of items, from 2 up.
    noise
        Similarity Δ beyond the resolution; at least 0 and below 1.

    Returns
    -------
    Peak
        The best ball mass `b`, and the scores `p_s` and `p_i` there.

    Raises
    ------
    InputError
        If `n` or `noise` is out of range, or is more than one number.

    Examples
    --------
    >>> round(best_resolution(2, noise=0.1).b, 6), round(best_resolution(8).b, 4)
    (0.5, 0.1678)
    """
    from scipy.optimize import brentq

    count, floor = as_counts(n, least=2), as_share(noise, "noise")
    if count.ndim or floor.ndim or floor == 1:
        raise InputError("best_resolution takes one n and one noise level, which must be below 1.")
    # dp_S/db is n times the binomial mean of the differences of c, and changes sign once.
    gains = np.diff(step_chances(int(count), float(floor)))
    b = brentq(lambda mass: binomial_mean(gains, np.array([mass]))[0], 0, 1, xtol=1e-15)
    return Peak(b, **vars(step(b, n, noise)))
