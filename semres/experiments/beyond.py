"""Computations for the chapters that go past the theorems: peaks, and the frontier."""

from collections.abc import Callable, Sequence
from itertools import product

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar

from semres import theory
from semres.checks import Floats
from semres.scoring import homogeneous, kernels, spaces
from semres.scoring.exact import score
from semres.theory.frontier import PREFERENCES, best_kernel, frontier

_RESOLUTIONS = np.geomspace(0.002, 2, 90)


def peaks(noise: float) -> pd.DataFrame:
    """Two-item scores at the resolution that generalizes best, for several kernels and spaces."""

    def step_in(space: spaces.Space) -> Callable[[float], theory.Scores]:
        return lambda radius: theory.step(space.ball_mass(radius * space.diameter).clip(0, 1))

    def on_circle(kernel: kernels.Kernel, floor: float) -> Callable[[float], theory.Scores]:
        return lambda radius: homogeneous.of_kernel(kernel, radius, noise=floor)

    cases = {
        ("step", "circle", noise): on_circle(kernels.step, noise),
        ("linear", "circle", 0.0): on_circle(kernels.linear, 0),
        ("step", "segment", 0.0): step_in(spaces.SEGMENT),
        ("linear", "circle", noise): on_circle(kernels.linear, noise),
        ("exponential", "circle", noise): on_circle(kernels.exponential, noise),
    }
    rows = []
    for (kernel, space, floor), at in cases.items():
        best = minimize_scalar(
            lambda radius, at=at: -at(radius).p_s.mean(),
            bounds=(1e-3, 0.5),
            options={"xatol": 1e-7},
        ).x
        rows.append(
            {
                "kernel": kernel,
                "space": space,
                "Δ": floor,
                "p_S": at(best).p_s.mean(),
                "p_I": at(best).p_i.mean(),
            }
        )
    return pd.DataFrame(rows)


def families(n: Sequence[int], noise: Sequence[float]) -> pd.DataFrame:
    """The frontier, and the curves of the three kernel families under the same floor."""
    tables = []
    for count, floor in product(n, noise):
        curves = {
            name: vars(homogeneous.of_kernel(kernel, _RESOLUTIONS, count, floor))
            for name, kernel in kernels.KERNELS.items()
        }
        best = frontier(count, floor)
        curves["frontier"] = {
            "p_s": np.array([one.p_s for one in best]),
            "p_i": np.array([one.p_i for one in best]),
        }
        tables += [
            pd.DataFrame({"n": count, "noise": floor, "kernel": name, **curve})
            for name, curve in curves.items()
        ]
    return pd.concat(tables, ignore_index=True)


def excess(points: pd.DataFrame, limit: pd.DataFrame) -> float:
    """How far the best of some points passes the frontier, over all preferences; negative if short."""
    blend = np.column_stack([PREFERENCES, 1 - PREFERENCES])
    reached, best = (
        (blend @ table[["p_s", "p_i"]].to_numpy().T).max(axis=1) for table in (points, limit)
    )
    return float((reached - best).max())


def shapes(n: Sequence[int], noise: float, preferences: Sequence[float]) -> pd.DataFrame:
    """The best kernels, at the middle of each cell."""
    tables = []
    for count, preference in product(n, preferences):
        best = best_kernel(count, noise, preference, cells=128)
        middle = (best.edges[1:] + best.edges[:-1]) / 2
        tables.append(
            pd.DataFrame({"n": count, "preference": preference, "u": middle, "g": best.kernel})
        )
    return pd.concat(tables, ignore_index=True)


def convergence(n: Sequence[int], noise: float, starts: int, seed: int) -> pd.DataFrame:
    """The best p_S on finer grids, and the widest spread of optima from random kernels."""
    rng, rows = np.random.default_rng(seed), []
    for count in n:
        row = {
            f"{cells} cells": best_kernel(count, noise, 1, cells).p_s for cells in (16, 32, 64, 128)
        }
        spreads = []
        for preference in (0.3, 0.6, 1.0):
            begins = noise ** np.sort(rng.random((starts, 64)) ** rng.lognormal(0, 1, (starts, 1)))
            found = [best_kernel(count, noise, preference, 64, begin) for begin in begins]
            spreads.append(
                np.ptp([preference * one.p_s + (1 - preference) * one.p_i for one in found])
            )
        rows.append({"n": count, **row, "spread over starts": f"{max(spreads):.0e}"})
    return pd.DataFrame(rows)


def vanishing(n: Sequence[int], noise: Floats) -> pd.DataFrame:
    """The best p_S of any kernel, and of the step, as the floor falls."""
    return pd.DataFrame(
        {
            "n": count,
            "noise": floor,
            "frontier": best_kernel(count, floor).p_s,
            "step": theory.best_resolution(count, floor).p_s,
        }
        for count, floor in product(n, noise)
    )


def with_floor(similarity: Floats, distance: Floats, n: int, noise: float) -> dict[str, float]:
    """Mean scores of some matrices, each row rescaled to peak at 1 and raised onto a floor."""
    raised = noise + (1 - noise) * similarity / similarity.max(axis=-1, keepdims=True)
    return pd.DataFrame(vars(score(g, distance, n)) for g in raised).mean().to_dict()
