"""Figures of the tori. Each function returns the figure and its numbers."""

import pandas as pd

from semres.plots.theme import (
    COLOUR,
    GREY,
    LABEL,
    Drawn,
    panels,
    plane,
    shades,
    shared_legend,
)
from semres_book.theorems.figures import SIMULATION_COLUMNS

_COLUMNS = {"power": "order_of_norm"}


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
    table = pd.concat([curves.assign(panel="curves"), fixed.assign(panel="fixed resolution")])
    return figure, table.rename(columns=_COLUMNS)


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
    return figure, table.rename(columns=_COLUMNS | SIMULATION_COLUMNS)
