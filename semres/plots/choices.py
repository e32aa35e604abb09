"""Figures of the language and vision-language chapters."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from semres.checks import Floats
from semres.labels import short
from semres.plots.theme import (
    BLACK,
    GREY,
    LABEL,
    Drawn,
    band,
    by_colour,
    literal,
    panels,
    shared_legend,
)


def _models(table: pd.DataFrame) -> Iterator[tuple[str, str, str, pd.DataFrame]]:
    """(colour, name, label, rows). The order is the names', so a model keeps its colour."""
    for colour, name, rows in by_colour(
        table.sort_values("model", key=lambda c: c.str.lower(), kind="stable"), "model"
    ):
        yield colour, name, literal(short(name)), rows


def decisions(observed: pd.DataFrame, fitted: pd.DataFrame) -> Drawn:
    """Accuracy against the probe's offset, for each gap."""
    gaps = sorted(observed.gap.unique())
    figure, grid = panels(
        min(2, len(gaps)), -(-len(gaps) // 2), height=2.7, sharex=True, sharey=True, squeeze=False
    )
    for axes, gap in zip(grid.flat, gaps, strict=False):
        for colour, name, label, rows in _models(observed[observed.gap == gap]):
            band(axes, rows.offset, rows, colour, label)
            line = fitted[(fitted.gap == gap) & (fitted.model == name)]
            axes.plot(line.offset, line.value, "--", color=colour, lw=1)
        axes.axhline(0.5, color=GREY, ls=":", label="chance")
        for side in (-gap, gap):
            axes.axvline(side, color=GREY, lw=0.6)
        axes.set(title=f"δx = {gap}", xlabel="probe minus centre, years", ylabel="accuracy")
        axes.label_outer()
    shared_legend(figure, 3)
    return figure, pd.concat([observed.assign(what="observed"), fitted.assign(what="fitted")])


def against_n(observed: pd.DataFrame, theorem: pd.DataFrame) -> Drawn:
    """Both tasks against the number of options, with chance and Theorem 3."""
    figure, pair = panels(2, sharey=True)
    sizes = np.sort(observed.n.unique())
    smooth = np.geomspace(sizes[0], sizes[-1], 50)
    for axes, task in zip(pair, ("p_s", "p_i"), strict=True):
        for colour, name, label, rows in _models(observed[observed.task == task]):
            band(axes, rows.n, rows, colour, label)
            line = theorem[(theorem.task == task) & (theorem.model == name)]
            axes.plot(line.n, line.value, "--", color=colour, lw=1)
        axes.plot(smooth, 1 / smooth, ":", color=GREY, label="chance")
        axes.set(xscale="log", xlabel="options $n$", title=LABEL[task], ylim=(0, 1.02))
        ticks = sizes[:: 1 + len(sizes) // 9]
        axes.set_xticks(ticks, [*map(str, ticks)])
        axes.minorticks_off()
    pair[0].set(ylabel="accuracy")
    shared_legend(figure, 3)
    return figure, pd.concat([observed.assign(what="observed"), theorem.assign(what="Theorem 3")])


def against_distance(table: pd.DataFrame, x: str, xlabel: str, ylabel: str, chance: float) -> Drawn:
    """A score in bins of distance."""
    figure, axes = panels(height=3.2)
    for colour, _, label, rows in _models(table):
        band(axes, rows[x], rows, colour, label)
    axes.axhline(chance, color=GREY, ls=":", label="chance")
    axes.set(xlabel=xlabel, ylabel=ylabel)
    axes.set_ylim(bottom=0)
    shared_legend(figure, 3)
    return figure, table


def maps(trials: pd.DataFrame, corners: Floats, canvas: int, smoothing: float) -> Drawn:
    """Accuracy at each place of the cross, raw and under a Gaussian window."""
    figure, grid = panels(2, trials.model.nunique(), height=3.3, squeeze=False)
    side = np.linspace(0, canvas, 60)
    places = np.stack(np.meshgrid(side, side), axis=-1).reshape(-1, 2)
    for (raw, smooth), (_, _, label, rows) in zip(grid, _models(trials), strict=True):
        rows = rows.dropna(subset="accuracy")
        points = raw.scatter(rows.x, rows.y, 24, rows.accuracy, vmin=0, vmax=1)
        if len(rows):
            weight = (
                np.exp(-cdist(places, rows[["x", "y"]], "sqeuclidean") / (2 * smoothing**2))
                + 1e-300
            )
            mean = weight @ rows.accuracy.to_numpy() / weight.sum(axis=1)
            smooth.imshow(
                mean.reshape(len(side), -1), vmin=0, vmax=1, extent=(0, canvas, canvas, 0)
            )
        for axes, title in ((raw, label), (smooth, "smoothed")):
            axes.plot(*corners.T, "s", color=BLACK, mfc="white", ms=7)
            axes.set(
                xlim=(0, canvas),
                ylim=(canvas, 0),
                aspect=1,
                title=title,
                xlabel="x, pixels",
                ylabel="y, pixels",
            )
            axes.label_outer()
        figure.colorbar(points, ax=smooth, label="accuracy", shrink=0.8)
    return figure, trials[["model", "x", "y", "accuracy"]]
