"""For the `bound` chapter: the best kernels, the curves set against them, and checks of the search."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

from semres import theory
from semres.checks import Floats
from semres.plots.theme import BLACK, COLOUR, Drawn, panels, plane, shades, shared_legend
from semres.scoring import homogeneous, kernels
from semres.theory.frontier import PREFERENCES, best_kernel, frontier
from semres_book.findings import Evidence, Measures, leaving_one_out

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


def evidence(curves: pd.DataFrame) -> dict[str, Evidence]:
    """From the frontier and the curves that are set against it, for each n and floor."""
    panels = best_generalization(curves)
    panels["gain"] = panels[FRONTIER] - panels["step"]
    panels["excess"] = [
        excess(panel[panel.kernel != FRONTIER], panel[panel.kernel == FRONTIER])
        for _, panel in curves.groupby(["noise", "n"])
    ]
    scale = f"{panels.noise.nunique()} noise floors and {panels.n.nunique()} numbers of items"

    def judged(found: str, column: str) -> Evidence:
        def largest(rows: pd.DataFrame) -> Measures:
            return {column: rows[column].max()}

        variants = leaving_one_out(panels, "noise", largest) | leaving_one_out(panels, "n", largest)
        return Evidence.of(found, scale, [], largest(panels), variants)

    nearest = panels.excess.max()
    reach = "passes it by" if nearest > 0 else "stays inside it by"
    return {
        "any-model": judged(
            "At equal noise, the best kernel passes the step's best $p_S$ by "
            f"{panels.gain.min():.3f} to {panels.gain.max():.3f}.",
            "gain",
        ),
        "one-front": judged(
            "Three families of kernels were set against the computed frontier. "
            f"Over all weightings of the two tasks, the best of them {reach} {abs(nearest):.0e}.",
            "excess",
        ),
    }


def draw_frontiers(table: pd.DataFrame) -> Drawn:
    """A panel for each floor and n: the frontier, and whatever curves are set against it."""
    figure, grid = panels(table.noise.nunique(), table.n.nunique(), height=2.7, squeeze=False)
    for axes, ((n, floor), panel) in zip(grid.flat, table.groupby(["n", "noise"]), strict=True):
        for name, curve in panel.groupby("kernel", sort=False):
            axes.plot(
                curve.p_s,
                curve.p_i,
                color=COLOUR[name],
                lw=2.2 if name == FRONTIER else 1.1,
                label=name,
            )
        plane(axes, f"$n$ = {n}, Δ = {floor:g}")
    shared_legend(figure, 5)
    return figure, table


def draw_shapes(table: pd.DataFrame) -> Drawn:
    """The kernels on the frontier, on a logarithmic scale."""
    figure, grid = panels(1, table.n.nunique(), height=2.2, sharey=True, squeeze=False)
    for axes, (n, panel) in zip(grid.flat, table.groupby("n"), strict=True):
        for colour, (preference, kernel) in zip(
            shades(panel.preference.nunique()), panel.groupby("preference"), strict=True
        ):
            axes.semilogy(kernel.u, kernel.g, color=colour, label=f"λ = {preference:g}")
        axes.set(title=f"$n$ = {n}", xlabel="ball mass $u$", ylabel="similarity")
    shared_legend(figure)
    return figure, table.rename(columns={"u": "ball_mass", "g": "similarity"})


def draw_vanishing(table: pd.DataFrame) -> Drawn:
    """The best p_S as the floor falls."""
    figure, axes = panels()
    for colour, (n, rows) in zip(shades(table.n.nunique()), table.groupby("n"), strict=True):
        axes.semilogx(rows.noise, rows.frontier, "o-", color=colour, label=f"$n$ = {n}")
        axes.semilogx(rows.noise, rows.step, "--", color=colour, lw=1)
    axes.plot([], [], "--", color=BLACK, lw=1, label="step kernel")
    axes.set(xlabel="noise Δ", ylabel="best $p_S$", ylim=(None, 1))
    axes.invert_xaxis()
    shared_legend(figure)
    return figure, table.rename(
        columns={"frontier": "best_p_s_of_any_kernel", "step": "best_p_s_of_step_kernel"}
    )
