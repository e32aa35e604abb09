"""Figures of the frontier. Each function returns the figure and its numbers."""

import pandas as pd

from semres.plots.theme import (
    BLACK,
    COLOUR,
    Drawn,
    panels,
    plane,
    shades,
    shared_legend,
)


def frontiers(table: pd.DataFrame) -> Drawn:
    """A panel for each floor and n: the frontier, and whatever curves are set against it."""
    figure, grid = panels(table.noise.nunique(), table.n.nunique(), height=2.7, squeeze=False)
    for axes, ((n, floor), panel) in zip(grid.flat, table.groupby(["n", "noise"]), strict=True):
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
    figure, grid = panels(1, table.n.nunique(), height=2.2, sharey=True, squeeze=False)
    for axes, (n, panel) in zip(grid.flat, table.groupby("n"), strict=True):
        for colour, (preference, kernel) in zip(
            shades(panel.preference.nunique()), panel.groupby("preference"), strict=True
        ):
            axes.semilogy(kernel.u, kernel.g, color=colour, label=f"λ = {preference:g}")
        axes.set(title=f"$n$ = {n}", xlabel="ball mass $u$", ylabel="similarity")
    shared_legend(figure)
    return figure, table.rename(columns={"u": "ball_mass", "g": "similarity"})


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
    return figure, table.rename(
        columns={"frontier": "best_p_s_of_any_kernel", "step": "best_p_s_of_step_kernel"}
    )
