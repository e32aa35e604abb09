"""The best that any non-increasing kernel with values in [Δ, 1] can do in a homogeneous space.

A kernel is constant on each of some cells of ball mass, and a probe's similarity to itself is 1.
For each preference λ we maximise λ·p_S + (1 - λ)·p_I over the logarithms of the cells' values.
For n = 2 that is a concave problem, so the optimum is global; for more items it is only computed.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from semres.checks import Floats
from semres.theory.quadrature import reciprocal_rule

CELLS = 64
PREFERENCES = np.array([0, 0.15, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.55, 0.6, 0.7, 0.8, 0.9, 1])


@dataclass(frozen=True)
class Optimum:
    """A best kernel, with its value on each cell between `edges`, and its scores."""

    edges: Floats
    kernel: Floats
    p_s: float
    p_i: float


def scores_and_slopes(log_g: Floats, mass: Floats, n: int, noise: float) -> tuple[Floats, Floats]:
    """(p_S, p_I) by the integral formula, and their gradients in log g. Cells run near to far."""
    log_t, h = reciprocal_rule(noise, n)
    t = np.exp(log_t)
    x = t[:, None] * np.exp(log_g)
    e = mass * np.exp(-x)
    beyond = e[:, ::-1].cumsum(axis=1)[:, ::-1]
    nearest = -x * np.diff(beyond**n, axis=1, append=0)
    rise = (n * beyond ** (n - 1) * np.diff(x, axis=1, prepend=0)).cumsum(axis=1)
    own, everything = h * t * np.exp(-t), beyond[:, 0]
    scores = [h @ nearest.sum(axis=1), own @ everything ** (n - 1)]
    slopes = [h @ (nearest - x * e * rise), -(n - 1) * (own * everything ** (n - 2)) @ (x * e)]
    return np.array(scores), np.array(slopes)


def best_kernel(
    n: int, noise: float, preference: float = 1.0, cells: int = CELLS, start: Floats | None = None
) -> Optimum:
    """Maximise from `start`, a non-increasing kernel, or else from an exponential one."""
    edges = np.linspace(0, 1, cells + 1) ** 2  # finest near the probe, where narrow kernels live
    mass, blend = np.diff(edges), np.array([preference, 1 - preference])
    root, depth = np.sqrt(mass), np.log(noise)  # in root·log g, all cells are about as curved

    def loss(scaled: Floats) -> tuple[float, Floats]:
        scores, slopes = scores_and_slopes((scaled / root).clip(depth, 0), mass, n, noise)
        return -10 * blend @ scores, -10 * blend @ slopes / root

    # The rows say: 0 ≥ the first log g ≥ the second ≥ ... ≥ log Δ.
    falls = (np.eye(cells + 1, cells, -1) - np.eye(cells + 1, cells)) / root
    slack = np.append(np.zeros(cells), -depth)
    found = minimize(
        loss,
        root * (depth * edges[1:] if start is None else np.log(start)),
        jac=True,
        method="SLSQP",
        constraints={"type": "ineq", "fun": lambda x: falls @ x + slack, "jac": lambda _: falls},
        options={"maxiter": 2000, "ftol": 1e-10},
    )
    if not found.success:
        raise ArithmeticError(f"No best kernel was found for n = {n}, Δ = {noise}: {found.message}")
    log_g = np.minimum.accumulate((found.x / root).clip(depth, 0))
    return Optimum(edges, np.exp(log_g), *scores_and_slopes(log_g, mass, n, noise)[0].tolist())


def frontier(n: int, noise: float, cells: int = CELLS) -> list[Optimum]:
    """The best kernels, from the best identifier to the best generalizer."""
    found: list[Optimum] = []
    for preference in PREFERENCES[::-1]:
        found.append(best_kernel(n, noise, preference, cells, found[-1].kernel if found else None))
    return found[::-1]
