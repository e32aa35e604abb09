"""Scores of any kernel where one probe stands for all: on a circle, or on a torus."""

from functools import cache, partial

import numpy as np
from numpy.typing import ArrayLike

from semres.checks import Floats
from semres.scoring.kernels import Kernel
from semres.scoring.rows import rank, score_rows
from semres.scoring.spaces import CIRCLE, Space, around
from semres.theory import Scores

_SHELLS = 1000  # the error falls as the square of this


def of_shells(similarity: Floats, mass: Floats, n: int) -> Scores:
    """Scores of kernels, one to a row, that are constant on shells listed from near to far."""
    ranking = rank(np.arange(similarity.shape[1], dtype=float)[None], 0)
    return Scores(*score_rows(similarity, ranking, mass, np.ones(len(similarity)), n)[..., 0])


def of_kernel(
    kernel: Kernel, resolutions: ArrayLike, n: int = 2, noise: float = 0.0, space: Space = CIRCLE
) -> Scores:
    """Scores at each positive resolution, from thin shells: half inside it, and half beyond."""
    radius = np.atleast_1d(np.asarray(resolutions, dtype=float))[:, None]
    edge = np.minimum(radius, space.diameter)
    share = np.linspace(0, 1, _SHELLS + 1)
    edges = np.hstack([edge * share, edge + (space.diameter - edge) * share[1:] ** 2])
    mass = np.diff(space.ball_mass(edges)[0]).clip(0)
    return of_shells(kernel((edges[:, 1:] + edges[:, :-1]) / 2, radius, noise), mass, n)


def torus(dimensions: int, power: int) -> Space:
    """The flat torus of side 1 under the Minkowski distance with this power: Eq. 69."""
    radii, masses = _torus_balls(dimensions, power)
    return Space(
        f"{dimensions}-torus, ℓ{power}",
        lambda rng, shape: rng.random((*shape, dimensions)),
        lambda x, y: np.linalg.norm(around(x - y), power, axis=-1),
        partial(_interpolated, radii, masses),
        radii[-1],
    )


def _interpolated(radii: Floats, masses: Floats, radius: ArrayLike) -> Floats:
    return np.interp(np.asarray(radius, dtype=float), radii, masses)[None]


@cache
def _torus_balls(dimensions: int, power: int) -> tuple[Floats, Floats]:
    """Ball mass on a grid of radii: slice the ball along one axis, whose gap is uniform."""
    radii = np.linspace(0, dimensions ** (1 / power) / 2, 2001)
    if dimensions == 1:
        return radii, 2 * radii
    reach = np.minimum(radii, 0.5)
    gap = reach[:, None] * (np.arange(1000) + 0.5) / 1000
    left = (radii[:, None] ** power - gap**power) ** (1 / power)
    masses = 2 * reach * np.interp(left, *_torus_balls(dimensions - 1, power)).mean(axis=1)
    return radii, masses / masses[-1]
