"""Figures of the `birds` chapter."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import BoundaryNorm, ListedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter
from matplotlib.typing import ColorType

from semres import theory
from semres.plots.theme import (
    DIVERGING,
    GREY,
    LABEL,
    Drawn,
    band,
    by_colour,
    named,
    panels,
    plane,
    shades,
    shared_legend,
    with_intervals,
)
from semres_book.birds.evidence import TASKS, Network

_AXES = {"b": LABEL["b"], "threshold": "threshold $\\varepsilon$"}


def _by_alpha(figure: Figure, table: pd.DataFrame) -> list[tuple[ColorType, pd.DataFrame]]:
    """Each α's colour and rows, with a colour bar as the key."""
    groups = list(table.groupby("alpha"))
    colours = shades(len(groups))
    key = ScalarMappable(
        BoundaryNorm(np.arange(len(groups) + 1), len(groups)), ListedColormap(colours)
    )
    bar = figure.colorbar(key, ax=figure.axes, label="α", aspect=30)
    bar.set_ticks(list(np.arange(len(groups)) + 0.5), labels=[f"{alpha:g}" for alpha, _ in groups])
    bar.minorticks_off()
    return [(colour, rows) for colour, (_, rows) in zip(colours, groups, strict=True)]


def _label_x_axis(axes: Axes, axis: str) -> None:
    """Label the horizontal axis. Thresholds get a log scale that stays legible within one decade."""
    axes.set(xlabel=_AXES[axis])
    if axis == "threshold":
        axes.set(xscale="log")
        axes.xaxis.set(major_locator=LogLocator(subs=(1, 2, 3, 5)), minor_formatter=NullFormatter())
        axes.xaxis.set_major_formatter("{x:g}")


def loops(masses: pd.DataFrame) -> Drawn:
    """Mean scores on the plane, as the ball mass grows."""
    figure, pair = panels(2, height=3.8, sharex=True, sharey=True)
    means = masses.groupby(["split", "alpha", "b"], as_index=False)[TASKS].mean()
    coloured, step = _by_alpha(figure, means), theory.step(np.linspace(0, 1, 50))
    for axes, split in zip(pair, ("seen", "held out"), strict=True):
        for colour, rows in coloured:
            axes.plot("p_s", "p_i", data=rows[rows.split == split], color=colour, label="_")
        axes.plot(step.p_s, step.p_i, ":", color=GREY, label="Theorem 1")
        plane(axes, f"{split} species").label_outer()
    pair[0].legend(loc="lower right")
    return figure, means


def training_paths(peaks: pd.DataFrame) -> Drawn:
    """The best of each score on the plane, epoch by epoch."""
    figure, axes = panels(height=3.8)
    means = peaks.groupby(["alpha", "epoch"], as_index=False)[TASKS].mean()
    for colour, rows in _by_alpha(figure, means):
        axes.plot(rows.p_s, rows.p_i, "-o", color=colour, markevery=[-1])
    axes.plot(means.p_s[0], means.p_i[0], "s", color=GREY, label="before training")
    axes.set(xlabel=f"best {LABEL['p_s']}", ylabel=f"best {LABEL['p_i']}")
    axes.legend()
    return figure, means.rename(columns={task: f"best_{task}" for task in TASKS})


def landscapes(thresholds: pd.DataFrame, masses: pd.DataFrame) -> Drawn:
    """Each score against the raw threshold, and against ball mass."""
    figure, grid = panels(2, 2, height=2.7, sharey="row", sharex="col")
    tables = [
        with_intervals(table, ["alpha", axis], task).assign(task=task, axis=axis)
        for axis, table in (("threshold", _informative(thresholds)), ("b", masses))
        for task in TASKS
    ]
    whole = pd.concat(tables)
    for colour, rows in _by_alpha(figure, whole):
        for (task, axis), line in rows.groupby(["task", "axis"]):
            axes = grid[TASKS.index(task), int(axis == "b")]
            band(axes, line[axis], line, colour, style="-")
            _label_x_axis(axes, axis)
            axes.set(ylabel=LABEL[task])
            axes.label_outer()
    return figure, named(whole[["alpha", "task", *_AXES, "value", "low", "high"]], "score")


def _informative(table: pd.DataFrame) -> pd.DataFrame:
    """Without the thresholds at which nothing, or everything, is similar in every run."""
    moved = table.threshold[(table.p_i - 0.5).abs() > 1e-3]
    return table[table.threshold.between(moved.min(), moved.max())] if len(moved) else table


def best_scores(networks: Sequence[Network]) -> Drawn:
    """The best of each score over all thresholds, against α."""
    figure, pair = panels(2, height=3.5)
    labelled = pd.concat(
        one.final().assign(series=f"{one.name}, " + one.final().split) for one in networks
    )
    tables = [
        with_intervals(labelled, ["series", "alpha"], task).assign(task=task) for task in TASKS
    ]
    for axes, task, table in zip(pair, TASKS, tables, strict=True):
        for colour, series, rows in by_colour(table, "series"):
            band(axes, rows.alpha, rows, colour, series, "o--" if "held" in series else "o-")
        axes.set(xlabel="α", ylabel=f"best {LABEL[task]}")
    shared_legend(figure, 2)
    return figure, named(pd.concat(tables), "best_score").rename(
        columns={"series": "trained_and_split"}
    )


def changes(by_threshold: pd.DataFrame, by_mass: pd.DataFrame) -> Drawn:
    """Mean change from α = 0, at equal threshold and at equal ball mass."""
    figure, grid = panels(2, 2, height=2.6, sharey=True, sharex="col")
    tables = []
    for column, (axis, table) in zip(
        grid.T, (("threshold", by_threshold), ("b", by_mass)), strict=True
    ):
        means = table.groupby(["alpha", axis], as_index=False)[TASKS].mean()
        moved = means[axis][means.p_i.abs() > 0.2]
        means = means[means[axis].between(moved.min(), moved.max())]
        tables.append(means)
        for axes, task in zip(column, TASKS, strict=True):
            wide = means.pivot_table(task, "alpha", axis)
            if not wide.empty:
                axes.pcolormesh(  # each row in two halves, since a lone row would have no height
                    wide.columns,
                    np.arange(2 * len(wide)) / 2 - 0.25,
                    np.repeat(wide.to_numpy(), 2, axis=0),
                    cmap=DIVERGING,
                    vmin=-40,
                    vmax=40,
                    rasterized=True,
                )
                axes.set_yticks(np.arange(len(wide)), [f"{alpha:g}" for alpha in wide.index])
            _label_x_axis(axes, axis)
            axes.set(ylabel="α", title=LABEL[task])
            axes.label_outer()
    key = ScalarMappable(cmap=DIVERGING)
    key.set_clim(-40, 40)
    figure.colorbar(key, ax=grid, label="change from α = 0, %", aspect=30, extend="both")
    names = {task: f"{task}_change_from_alpha_0_percent" for task in TASKS}
    return figure, pd.concat(tables)[["alpha", *_AXES, *TASKS]].rename(columns=names)


def species_distances(pairs: pd.DataFrame) -> Drawn:
    """Mean feature distances between species, in the tree's order, at three values of α."""
    alphas = np.sort(pairs.alpha.unique())
    shown = sorted({alphas[0], alphas[len(alphas) // 2], alphas[-1]})
    table = pairs[pairs.alpha.isin(shown) & (pairs.seed == pairs.seed.min())]
    figure, grid = panels(3, height=2.6)
    for axes in grid:
        axes.set_axis_off()
    for axes, (alpha, rows) in zip(grid, table.groupby("alpha"), strict=False):
        matrix = np.zeros((int(rows.second.max()) + 1,) * 2)
        matrix[rows["first"].astype(int), rows.second.astype(int)] = rows.distance
        image = axes.imshow(matrix + matrix.T, vmin=0, vmax=1)
        axes.set(title=f"α = {alpha:g}")
    figure.colorbar(image, ax=grid, label="distance / largest", shrink=0.8)
    names = {"first": "first_species", "second": "second_species"}
    return figure, table.rename(columns=names | {"distance": "distance_over_largest"})
