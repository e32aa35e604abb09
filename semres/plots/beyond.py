"""Figures of the chapters that go past the theorems."""

from collections.abc import Mapping

import pandas as pd

from semres.plots.theme import (
    BLACK,
    COLOUR,
    GREY,
    LABEL,
    Drawn,
    panels,
    plane,
    shades,
    shared_legend,
)


def tori(curves: pd.DataFrame, fixed: pd.DataFrame) -> Drawn:
    """Figure 6: the curve of each torus, and the scores at one resolution."""
    figure, grid = panels(2, 2, height=3, sharey="row")
    for (top, bottom), (power, rows) in zip(grid.T, curves.groupby("power"), strict=True):
        for colour, (count, curve) in zip(
            shades(rows.dimensions.nunique()), rows.groupby("dimensions"), strict=True
        ):
            top.plot(curve.p_s, curve.p_i, color=colour, lw=1.2, label=f"{count}-torus")
        plane(top, rf"$\ell_{power}$ distance")
        for task in ("p_s", "p_i"):
            bottom.plot(
                "dimensions",
                task,
                "o-",
                data=fixed[fixed.power == power],
                color=COLOUR[task],
                label=LABEL[task],
            )
        bottom.set(xlabel="dimensions", ylabel="score at a fixed resolution")
    shared_legend(figure, 5)
    return figure, pd.concat([curves.assign(panel="curves"), fixed.assign(panel="fixed")])


def gaps(table: pd.DataFrame) -> Drawn:
    """Simulated minus computed scores for each torus, with 95% intervals."""
    figure, grid = panels(2, height=2.9, sharey=True)
    for axes, (power, rows) in zip(grid, table.groupby("power"), strict=True):
        for shift, task in ((-0.05, "p_s"), (0.05, "p_i")):
            x, gap = (
                rows.dimensions + (rows.b - 0.5) * 0.6 + shift,
                rows[task] - rows[f"{task}_theory"],
            )
            axes.errorbar(
                x,
                gap,
                1.96 * rows[f"{task}_error"],
                fmt="o",
                ms=2,
                lw=0.7,
                color=COLOUR[task],
                label=LABEL[task],
            )
        axes.axhline(0, color=GREY, lw=1)
        axes.set(
            title=rf"$\ell_{power}$ distance", xlabel="dimensions", ylabel="simulated − computed"
        )
        axes.label_outer()
    shared_legend(figure)
    return figure, table


def best_by_items(table: pd.DataFrame, limits: Mapping[str, float]) -> Drawn:
    """The best resolution and the best p_S of the step kernel, as items are added."""
    figure, (left, right) = panels(2, height=3.2)
    for colour, (floor, rows) in zip(
        shades(table.noise.nunique()), table.groupby("noise"), strict=True
    ):
        left.loglog(rows.n, rows.n * rows.b, color=colour, label=f"Δ = {floor:g}")
        right.semilogx(rows.n, rows.p_s, color=colour)
        if floor:
            right.semilogx(rows.n, rows.bound, color=colour, ls=":")
    left.axhline(limits["nb"], color=GREY, ls="--", lw=1, label="limit without noise")
    right.axhline(limits["p_s"], color=GREY, ls="--", lw=1)
    right.plot([], [], color=BLACK, ls=":", label="bound set by noise")
    left.set(xlabel="items $n$", ylabel="items within reach, $n\\,b^*$")
    right.set(xlabel="items $n$", ylabel="best $p_S$")
    shared_legend(figure, 3)
    return figure, table


def frontiers(table: pd.DataFrame) -> Drawn:
    """A panel for each floor and n: the frontier, and whatever curves are set against it."""
    figure, grid = panels(table.n.nunique(), table.noise.nunique(), height=2.9, squeeze=False)
    for axes, ((floor, n), panel) in zip(grid.flat, table.groupby(["noise", "n"]), strict=True):
        for name, curve in panel.groupby("kernel", sort=False):
            colour = COLOUR.get(name, COLOUR["circle"])
            axes.plot(
                curve.p_s,
                curve.p_i,
                color=colour,
                lw=2.2 if name == "frontier" else 1.1,
                label=name,
            )
        plane(axes, f"$n$ = {n}, Δ = {floor:g}")
    shared_legend(figure, 5)
    return figure, table


def best_kernels(table: pd.DataFrame) -> Drawn:
    """The kernels on the frontier, on a logarithmic scale."""
    figure, grid = panels(table.n.nunique(), height=3, sharey=True, squeeze=False)
    for axes, (n, panel) in zip(grid.flat, table.groupby("n"), strict=True):
        for colour, (preference, kernel) in zip(
            shades(panel.preference.nunique()), panel.groupby("preference"), strict=True
        ):
            axes.semilogy(kernel.u, kernel.g, color=colour, label=f"λ = {preference:g}")
        axes.set(title=f"$n$ = {n}", xlabel="ball mass $u$", ylabel="similarity")
        axes.label_outer()
    shared_legend(figure)
    return figure, table


def vanishing(table: pd.DataFrame) -> Drawn:
    """The best p_S as the floor falls."""
    figure, axes = panels()
    for colour, (n, rows) in zip(shades(table.n.nunique()), table.groupby("n"), strict=True):
        axes.semilogx(rows.noise, rows.frontier, "o-", color=colour, label=f"$n$ = {n}")
        axes.semilogx(rows.noise, rows.step, "--", color=colour, lw=1)
    axes.plot([], [], "--", color=BLACK, lw=1, label="step kernel")
    axes.set(xlabel="noise Δ", ylabel="best $p_S$", ylim=(None, 1))
    axes.invert_xaxis()
    shared_legend(figure)
    return figure, table
