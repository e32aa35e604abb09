"""Figures that several theorems share. Each function returns the figure and its numbers."""

from collections.abc import Mapping
from itertools import cycle

import numpy as np
import pandas as pd

from semres import theory
from semres.checks import Floats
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

MASSES = np.linspace(0, 1, 201) ** 2
SIMULATION_COLUMNS = {"p_s_error": "p_s_standard_error", "p_i_error": "p_i_standard_error"}


def curve(scores: theory.Scores, b: Floats = MASSES, **labels: object) -> pd.DataFrame:
    """A curve as a table."""
    return pd.DataFrame({**labels, "b": b, "p_s": scores.p_s, "p_i": scores.p_i})


def fronts(curves: Mapping[str, theory.Scores], ordered: bool = True) -> Drawn:
    """Curves over `MASSES` on the plane, and p_S along them, with each peak marked."""
    figure, (left, right) = panels(2)
    colours = shades(len(curves)) if ordered else [COLOUR[name] for name in curves]
    for colour, (name, scores) in zip(colours, curves.items(), strict=True):
        peak = [int(np.argmax(scores.p_s))]
        style = {"color": colour, "marker": "o", "markevery": peak}
        left.plot(scores.p_s, scores.p_i, label=name, **style)
        right.plot(MASSES, scores.p_s, **style)
    plane(left)
    right.set(xlabel=LABEL["b"], ylabel=LABEL["p_s"])
    shared_legend(figure, 5)
    return figure, pd.concat(curve(scores, curve=name) for name, scores in curves.items())


def simulation(table: pd.DataFrame, by: str = "n") -> Drawn:
    """Simulated scores with 95% error bars beside the formula, and the gaps between them."""
    figure, grid = panels(2, 2, height=2.6, sharex=True, height_ratios=(3, 2))
    lines_and_markers = cycle([("-", "o"), ("--", "s"), (":", "^")])
    styles = dict(zip(table[by].unique(), lines_and_markers, strict=False))
    for (top, bottom), task in zip(grid.T, ("p_s", "p_i"), strict=True):
        for place, ((space, level), rows) in enumerate(table.groupby(["space", by], sort=False)):
            colour, (line, marker) = COLOUR[space], styles[level]
            expected, bars = rows[f"{task}_theory"], 1.96 * rows[f"{task}_error"]
            top.plot(
                rows.b, expected, color=colour, ls=line, lw=1, label=space if line == "-" else None
            )
            top.errorbar(rows.b, rows[task], bars, color=colour, fmt=marker, ms=3)
            beside = rows.b + 0.005 * (place - table.space.nunique() * len(styles) / 2)
            bottom.errorbar(
                beside, rows[task] - expected, bars, color=colour, fmt=marker, ms=2, lw=0.7
            )
        bottom.axhline(0, color=GREY, lw=1)
        top.set(ylabel=LABEL[task])
        bottom.set(xlabel=r"mean ball mass $\langle b \rangle$", ylabel="simulated − formula")
    if len(styles) > 1:
        for level, (line, marker) in styles.items():
            label = f"{by} = {level:g}"
            grid[0, 1].plot([], [], color=BLACK, ls=line, marker=marker, lw=1, label=label)
    shared_legend(figure)
    return figure, table.rename(columns=SIMULATION_COLUMNS)
