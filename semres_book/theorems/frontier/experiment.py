"""The frontier, the curves that are set against it, and the checks of its search."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

from semres import theory
from semres.checks import Floats
from semres.experiments.toy.cache import shared_weights
from semres.experiments.toy.recipe import LOSSES, Recipe, true_distance
from semres.experiments.toy.runs import learned_similarity
from semres.scoring import homogeneous, kernels
from semres.scoring.rows import TIE_TOLERANCE, rank, score_rows
from semres.theory.frontier import PREFERENCES, best_kernel, frontier
from semres_book.theorems.frontier.parameters import Parameters

FRONTIER = "frontier"  # its name in the column `kernel`
_RESOLUTIONS = np.geomspace(0.002, 2, 90)


def families(n: Sequence[int], noise: Sequence[float]) -> pd.DataFrame:
    """The frontier, and the curves of the three kernel families under the same floor."""
    tables = []
    for count, floor in product(n, noise):
        curves = {
            name: vars(homogeneous.of_kernel(kernel, _RESOLUTIONS, count, floor))
            for name, kernel in kernels.KERNELS.items()
        }
        best = frontier(count, floor)
        curves[FRONTIER] = {
            "p_s": np.array([optimum.p_s for optimum in best]),
            "p_i": np.array([optimum.p_i for optimum in best]),
        }
        tables += [
            pd.DataFrame({"n": count, "noise": floor, "kernel": name, **curve})
            for name, curve in curves.items()
        ]
    return pd.concat(tables, ignore_index=True)


def toy_paths(parameters: Parameters) -> pd.DataFrame:
    """The toy network's mean scores on the circle as it trains, above each floor."""
    epochs = parameters.epochs
    weights = shared_weights(parameters.seeds, epochs, Recipe(), parameters.device)
    moments = sorted({epochs * step // 20 for step in range(21)})
    similarities = learned_similarity(weights[moments, LOSSES.index("circle")])
    distance = true_distance("circle")
    return pd.DataFrame(
        {"n": count, "noise": floor, "kernel": "toy network"}
        | with_floor(similarity, distance, count, floor)
        for count, floor, similarity in product(parameters.n, parameters.noise, similarities)
    )


def best_generalization(curves: pd.DataFrame) -> pd.DataFrame:
    """A row for each floor and n, with the best p_S of each kernel in its own column."""
    best = curves.pivot_table("p_s", ["noise", "n"], "kernel", "max", sort=False).sort_index()
    return best.reset_index().rename_axis(columns=None)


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
            optima = [best_kernel(count, noise, preference, 64, begin) for begin in begins]
            spreads.append(
                np.ptp([preference * best.p_s + (1 - preference) * best.p_i for best in optima])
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
    items = len(distance)
    ranking = rank(distance, TIE_TOLERANCE * distance.max())
    to_itself = raised.diagonal(axis1=-2, axis2=-1)
    rows = score_rows(raised.reshape(-1, items), ranking, np.full(items, 1 / items), to_itself, n)
    return {"p_s": rows[0].mean(), "p_i": rows[1].mean()}
