"""The figure of the `bridge` chapter."""

import numpy as np
import pandas as pd

from semres import theory
from semres.concepts.figures import ORDER_COLOURS
from semres.plots.theme import (
    BLACK,
    LABEL,
    Drawn,
    band,
    named,
    panels,
    plane,
    shared_legend,
    with_intervals,
)


def bridge(scores: pd.DataFrame) -> Drawn:
    """Both scores against K, and their path on the plane, in a column for each space."""
    figure, grid = panels(3, 3, height=2.3, sharey="row")
    step = theory.step(np.linspace(0, 1, 50))
    tables = []
    for column, (space, in_space) in zip(grid.T, scores.groupby("space", sort=False), strict=True):
        for order, rows in in_space.groupby("order", sort=False):
            lines = [
                with_intervals(rows, ["k"], task).assign(task=task, space=space, order=order)
                for task in ("p_s", "p_i")
            ]
            for axes, line in zip(column, lines, strict=False):
                band(axes, line.k, line, ORDER_COLOURS[order], order)
                axes.set(xscale="log", xlabel="attributes $K$", ylabel=LABEL[line.task[0]])
            column[2].plot(lines[0].value, lines[1].value, "o-", ms=3, color=ORDER_COLOURS[order])
            tables += lines
        plane(column[2]).plot(step.p_s, step.p_i, ":", color=BLACK, lw=1, label="Theorem 1")
        column[0].set(title=space)
    for axes in grid[:, 1:].flat:
        axes.set(ylabel="")
    for axes in grid[2]:
        axes.set_xlim(0.49, max(scores.p_s.max(), step.p_s.max()) + 0.01)
    shared_legend(figure)
    return figure, named(pd.concat(tables), "score").rename(columns={"k": "attributes_kept"})
