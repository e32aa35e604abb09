"""Figures of the bound. Each function returns the figure and its numbers."""

import pandas as pd

from semres.plots.region import draw_region
from semres.plots.theme import BLACK, COLOUR, GREY, SERIES, Drawn, panels, shared_legend


def attempts(models: pd.DataFrame) -> Drawn:
    """A panel for each floor: the region, and the random models."""
    figure, grid = panels(1, models.noise.nunique(), height=3.2, squeeze=False)
    for axes, (noise, panel) in zip(grid.flat, models.groupby("noise", sort=False), strict=True):
        draw_region(axes, noise, "bound")
        for colour, (kind, rows) in zip(SERIES[1:], panel.groupby("kind"), strict=False):
            axes.plot(rows.p_s, rows.p_i, "o", color=colour, ms=2.5, label=kind)
        axes.set_title(f"Δ = {noise:g}")
    shared_legend(figure)
    return figure, models.rename(
        columns={"kind": "kind_of_model", "margin": "distance_inside_bound"}
    )


def law(table: pd.DataFrame) -> Drawn:
    """The best p_S as the floor falls, between the closed forms, with the fitted law."""
    figure, axes = panels()
    limits = table.proved_lower_limit, table.proved_upper_limit
    axes.fill_between(table.noise, *limits, color=GREY, alpha=0.3, lw=0, label="proved range")
    axes.semilogx(table.noise, table.fitted_law, color=BLACK, lw=1, label="fitted law")
    axes.semilogx(table.noise, table.best_p_s, "o", color=COLOUR["frontier"], label="certified")
    axes.set(xlabel="noise Δ", ylabel="best $p_S$ of any model", ylim=(0.65, 1))
    axes.invert_xaxis()
    shared_legend(figure)
    return figure, table.rename(columns={"fitted_law": "p_s_by_fitted_law"})
