"""Figures of the chapters on the second paper, and of the report of `semres concepts`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from semres import theory
from semres.concepts.attributes import LIMIT, heatmap
from semres.concepts.u_shape import TwoLines
from semres.plots.theme import (
    BLACK,
    BLUE,
    GREY,
    LABEL,
    ORANGE,
    SKY,
    Drawn,
    band,
    by_colour,
    literal,
    panels,
    plane,
    shared_legend,
    with_intervals,
)

ORDER_COLOURS = {"Eq. 3": BLUE, "Eq. 2": SKY, "activation": ORANGE, "random": GREY}
_COMPLEXITY, _LENGTH = "visual complexity, bits", "log description length"


def entropy(table: pd.DataFrame) -> Drawn:
    """Each concept's entropy, set by set."""
    figure, pair = panels(2, height=2.9, sharey=True)
    names = []
    for place, (colour, name, rows) in enumerate(by_colour(table, "set")):
        names.append(name)
        for axes, column in zip(pair, ("pairs", "histogram"), strict=True):
            axes.plot(rows[column], np.full(len(rows), place), "o", color=colour, alpha=0.7)
            axes.plot(rows[column].mean(), place, "|", color=BLACK, ms=16)
    pair[0].set_yticks(range(len(names)), names, parse_math=False)
    pair[0].set(xlabel="bits", title="pixel and its neighbours", ylim=(len(names) - 0.5, -0.5))
    pair[1].set(xlabel="bits", title="plain histogram")
    return figure, table


def _against_k(axes: Axes, rows: pd.DataFrame, column: str) -> None:
    for order, line in rows.groupby("order", sort=False):
        axes.semilogx(line.k, line[column], color=ORDER_COLOURS[order], label=order)
    axes.set(xlabel="attributes $K$", ylim=(-0.03, 1.03))


def accuracy_by_k(curves: pd.DataFrame, by: str = "set") -> Drawn:
    """The paper's accuracy, the false alarms and the balanced accuracy, in a row for each set."""
    means = curves.groupby([by, "order", "k"], sort=False, as_index=False)[
        ["hits", "false_alarms"]
    ].mean()
    means["balanced"] = (means.hits + 1 - means.false_alarms) / 2
    count = means[by].nunique()
    figure, grid = panels(
        3, count, height=1.35 + 1.5 / count, sharex=True, sharey="col", squeeze=False
    )
    titles = {
        "hits": "the paper's accuracy",
        "false_alarms": "false alarms",
        "balanced": "balanced accuracy",
    }
    for row, (name, rows) in zip(grid, means.groupby(by, sort=False), strict=True):
        for axes, column in zip(row, titles, strict=True):
            _against_k(axes, rows, column)
            axes.set(xlabel="")
        row[2].set_ylim(0.45, 1.02)
        row[0].set_ylabel(name.replace("_", "\n"), parse_math=False)
    for top, foot, title in zip(grid[0], grid[-1], titles.values(), strict=True):
        top.set(title=title)
        foot.set(xlabel="attributes $K$")
    shared_legend(figure)
    return figure, means


def _points(axes: Axes, table: pd.DataFrame, x: str, y: str) -> None:
    """A dot for each set's mean and a faint one for each seed. A hollow dot is near chance."""
    for colour, name, rows in by_colour(table, "set"):
        axes.plot(rows[x], rows[y], ".", color=colour, alpha=0.4)
        fill = colour if rows.usable.all() else "white"
        axes.plot(
            rows[x].mean(), rows[y].mean(), "o", color=colour, mfc=fill, ms=8, label=literal(name)
        )


def lengths(models: pd.DataFrame) -> Drawn:
    """Description length against visual complexity, by both accuracies and for both networks."""
    figure, grid = panels(2, 2, height=2.7, sharex=True, sharey="row")
    for row, (network, rows) in zip(grid, models.groupby("network"), strict=True):
        for axes, kind, title in zip(
            row, ("paper", "balanced"), ("the paper's", "balanced"), strict=True
        ):
            _points(axes, rows, "complexity", f"{kind}_tolerance")
            axes.set(title=f"{network}, {title}", xlabel=_COMPLEXITY, ylabel=_LENGTH)
            axes.label_outer()
    shared_legend(figure, 3)
    return figure, models


def graded(table: pd.DataFrame, tests: Mapping[str, TwoLines]) -> Drawn:
    """Each family's sets, with the two lines and the accuracy below."""
    figure, grid = panels(2, 2, height=2.4, sharex="col", sharey="row", height_ratios=[2, 1])
    for (top, foot), (family, rows) in zip(grid.T, table.groupby("family"), strict=True):
        top.plot(rows.complexity, rows.balanced_tolerance, "o", color=BLUE, label="balanced")
        top.plot(rows.complexity, rows.paper_tolerance, "x", color=GREY, label="the paper's")
        if test := tests.get(family):
            for end, slope, height in zip(
                (rows.complexity.min(), rows.complexity.max()),
                test.slopes,
                test.heights,
                strict=True,
            ):
                top.plot(
                    [test.breakpoint, end],
                    [height, height + slope * (end - test.breakpoint)],
                    color=BLACK,
                    label="two lines",
                )
        foot.plot(rows.complexity, rows.accuracy, "o", color=BLACK, ms=3)
        top.set(title=family)
        foot.set(xlabel=_COMPLEXITY, ylim=(0, 1.05))
    grid[0, 0].set(ylabel=_LENGTH)
    grid[1, 0].set(ylabel="accuracy")
    shared_legend(figure)
    return figure, table


def generalization(final: pd.DataFrame, tests: Mapping[str, str], x: str) -> Drawn:
    """Each test against description length, or against visual complexity."""
    figure, grid = panels(2, len(tests) // 2, height=2.7, sharex=True, sharey="row", squeeze=False)
    for axes, (test, label) in zip(grid.flat, tests.items(), strict=True):
        _points(axes, final, x, test)
        axes.set(title=test, xlabel=_COMPLEXITY if x == "complexity" else _LENGTH, ylabel=label)
        axes.label_outer()
    shared_legend(figure, 3)
    return figure, final


def over_epochs(scores: pd.DataFrame, tests: Mapping[str, str]) -> Drawn:
    """Each test during training, with intervals over seeds."""
    figure, grid = panels(2, len(tests) // 2, height=2.6, sharex=True, sharey="row")
    epochs = sorted(scores.epoch.unique())
    for axes, (test, label) in zip(grid.flat, tests.items(), strict=True):
        for colour, name, rows in by_colour(scores, "set"):
            line = with_intervals(rows, ["epoch"], test)
            axes.plot(
                np.searchsorted(epochs, line.epoch),
                line.value,
                "o-",
                ms=3,
                color=colour,
                label=literal(name),
            )
            axes.plot(
                np.searchsorted(epochs, rows.epoch), rows[test], ".", ms=3, color=colour, alpha=0.4
            )
        axes.set_xticks(range(len(epochs)), [f"{epoch:g}" for epoch in epochs])
        axes.set(title=test, xlabel="epoch", ylabel=label)
        axes.label_outer()
    shared_legend(figure, 3)
    return figure, scores


def roa_matrix(table: pd.DataFrame) -> Drawn:
    """Rows are concepts, and columns the top attribute of each concept in the same order."""
    names = list(table.concept.unique())
    values = table.pivot_table("roa", "concept", "top_of").loc[names, names]
    figure, axes = panels(height=4)
    finite = table.roa[table.roa.abs() < LIMIT]
    low, high = finite.quantile([0.2, 1]) if len(finite) else (-LIMIT, LIMIT)
    image = axes.imshow(values, vmin=low, vmax=high)
    axes.set_yticks(
        range(len(names)),
        [f"{name[:28]}  {n}" for n, name in enumerate(names, 1)],
        parse_math=False,
    )
    axes.set_xticks(range(len(names)), [*map(str, range(1, len(names) + 1))])
    axes.set(xlabel="top attribute of concept")
    figure.colorbar(image, label="RoA, Eq. 3", extend="both")
    return figure, table


def heatmaps(images: Sequence[Any], names: Sequence[str], maps: pd.DataFrame) -> Drawn:
    """Each image, dimmed where its concept's top attribute is inactive."""
    figure, grid = panels(4, -(-len(images) // 4), height=2.25)
    for axes, image, name, (_, rows) in zip(
        grid.flat, images, names, maps.groupby("image"), strict=False
    ):
        heat = heatmap(
            rows.pivot_table("activation", "row", "column").to_numpy()[None], 0, image.width
        )
        axes.imshow(np.asarray(image) / 255 * (0.45 + 0.55 * heat[..., None]))
        if heat.any():
            axes.contour(heat, [0.5], colors="white", linewidths=1)
        axes.set(title=f"{name}\nattribute {rows.attribute.iloc[0]:.0f}")
        axes.set_axis_off()
    return figure, maps


def bridge(scores: pd.DataFrame) -> Drawn:
    """Both scores against K, and their path on the plane, in a column for each space."""
    figure, grid = panels(3, 3, height=2.3, sharey="row")
    tables, step = [], theory.step(np.linspace(0, 1, 50))
    for column, (space, own) in zip(grid.T, scores.groupby("space", sort=False), strict=True):
        for order, rows in own.groupby("order", sort=False):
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
    return figure, pd.concat(tables)
