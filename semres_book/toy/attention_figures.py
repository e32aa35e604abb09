"""Figures of attention on both tasks. Each function returns the figure and its numbers."""

import pandas as pd
from matplotlib.axes import Axes

from semres.plots.theme import (
    BLACK,
    Drawn,
    band,
    by_colour,
    panels,
    plane,
    shared_legend,
    with_intervals,
)
from semres.theory.region import outline
from semres_book.toy.attention_evidence import BOTH, ceiling, costs, with_theorem_3

_COLUMNS = {
    "jitter": "residual_stream_noise",
    "both": "mean_score_doing_both",
    "cost": "cost_of_doing_both",
    "theorem_3": "p_i_by_theorem_3",
}


def heads(table: pd.DataFrame) -> Drawn:
    """Every two-item head, with the bound at its cap."""
    rows = table.query("trained_n == 2 and n == 2")[["noise", "preference", "seed", "p_s", "p_i"]]
    figure, axes = panels(height=4.2)
    for colour, noise, some in by_colour(rows.sort_values("noise"), "noise"):
        axes.plot(some.p_s, some.p_i, "o", color=colour, alpha=0.6, label=_cap(noise))
        if noise:
            edge = outline(noise)
            axes.plot(edge.p_s, edge.p_i, color=colour, lw=1)
            for preference, (p_s, p_i) in _means(some).loc[[0, BOTH, 1]].iterrows():
                axes.annotate(
                    f"{preference:g}", (p_s, p_i), (-6, -7), textcoords="offset points", ha="right"
                )
    axes.plot([], [], color=BLACK, lw=1, label="bound")
    _mark_ceiling(plane(axes))
    shared_legend(figure, 3)
    return figure, rows


def transformers(table: pd.DataFrame) -> Drawn:
    """The two-item transformers in the plane, and what doing both tasks costs at each width."""
    rows = table.query("n == 2").merge(costs(table.query("n == 2"), ["jitter", "width"]))
    figure, (left, right) = panels(2)
    for colour, jitter, some in by_colour(rows, "jitter"):
        for _, of_width in some.groupby("width"):
            left.plot(*_means(of_width).to_numpy().T, "o-", color=colour, lw=1)
        cost = with_intervals(some[some.preference == BOTH], ["width"], "cost")
        band(right, cost.width, cost, colour, _noise(jitter))
    _mark_ceiling(plane(left))
    right.axhline(0, color=BLACK, lw=0.5)
    right.set(xlabel="width", ylabel="cost of doing both")
    _doubling_axis(right, rows.width)
    shared_legend(figure)
    return figure, rows.rename(columns=_COLUMNS)


def fall(head_table: pd.DataFrame, transformer_table: pd.DataFrame) -> Drawn:
    """Identification against the number of items, with Theorem 3 fitted at two."""
    fixed = head_table.query("trained_n == 2 and preference == @BOTH")
    retrained = transformer_table.query("preference == @BOTH")
    retrained = retrained[retrained.width.isin(retrained.width[retrained.n > 2])]
    figure, grid = panels(2, sharey=True)
    tables = []
    for axes, title, rows, setting, label in (
        (grid[0], "heads trained on two items", fixed, "noise", _cap),
        (grid[1], "transformers trained on each $n$", retrained, "jitter", _noise),
    ):
        rows = with_theorem_3(rows, [setting]).sort_values(setting)
        for colour, value, some in by_colour(rows, setting):
            found = with_intervals(some, ["n"], "p_i")
            band(axes, found.n, found, colour, label(value))
            axes.plot(some.groupby("n").theorem_3.mean(), "--", color=colour, lw=1)
        axes.plot([], [], "--", color=BLACK, lw=1, label="Theorem 3")
        axes.set(title=title, xlabel="items $n$", ylabel="identification $p_I$", ylim=(0, 1))
        _doubling_axis(axes, rows.n)
        axes.legend(loc="lower left")
        tables.append(rows[[setting, "seed", "n", "p_i", "theorem_3"]])
    return figure, pd.concat(tables).rename(columns=_COLUMNS)


def _means(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.groupby("preference")[["p_s", "p_i"]].mean()


def _cap(noise: float) -> str:
    return f"capped, Δ = {noise:g}" if noise else "free"


def _noise(jitter: float) -> str:
    return f"noise {jitter:g}" if jitter else "no noise"


def _mark_ceiling(axes: Axes) -> None:
    perfect = ceiling()
    axes.plot(perfect.p_s, perfect.p_i, "+", color=BLACK, ms=11, label="perfect judge")


def _doubling_axis(axes: Axes, values: pd.Series) -> None:
    axes.set_xscale("log", base=2)
    axes.set_xticks(values.unique(), values.unique())
