"""The best step kernel for each n. The function returns the figure and its numbers."""

from collections.abc import Mapping

import pandas as pd

from semres.plots.theme import (
    BLACK,
    GREY,
    Drawn,
    panels,
    shades,
    shared_legend,
)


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
    return figure, table.rename(columns={"b": "best_b", "bound": "bound_on_p_s"})
