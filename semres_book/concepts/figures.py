"""The figures of the chapters on the second paper."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL.Image import Image

from semres.concepts.attributes import heatmap
from semres.plots.theme import (
    BLACK,
    BLUE,
    GREY,
    Drawn,
    band,
    by_colour,
    escape_label,
    named,
    panels,
    shared_legend,
    with_intervals,
    wrapped,
)
from semres_book.concepts.analysis import LENGTHS
from semres_book.concepts.generalization import DOMAINS, KINDS
from semres_book.concepts.objects import UNSEEN

COMPLEXITY = "visual complexity, bits"
LENGTH = "log description length"
_AGREEMENT, _SOLVED = "rank correlation with people", "analogies solved"
# Each test, and the label of its axis: the four that are run, and the means of their two pairs.
_TESTS = dict.fromkeys(KINDS, _AGREEMENT) | dict.fromkeys(DOMAINS, _SOLVED)
_MEAN_TESTS = {"similarity": _AGREEMENT, "rules": _SOLVED}
_ENTROPIES = {"pairs": "pixel and its neighbours", "histogram": "plain histogram"}

# What the recorded columns are called in a figure's table.
_LENGTH_COLUMNS = {
    "complexity": "visual_complexity_bits",
    "false_alarms": "false_alarm_rate",
    **{name: f"log_length_{name}" for name in LENGTHS},
}
_TEST_COLUMNS = {
    "complexity": "visual_complexity_bits",
    "log_length": "log_length_balanced",
    "log_calibrated": "log_length_calibrated",
    **{test: f"{label} {test}".replace(" ", "_") for test, label in _TESTS.items()},
}
_ONE_DOMAIN_COLUMNS = {
    "selectivity": "weight_of_selectivity",
    "accuracy": "held_out_accuracy",
    **{test: label.replace(" ", "_") for test, label in _MEAN_TESTS.items()},
}


def complexities(table: pd.DataFrame, measures: list[str]) -> Drawn:
    """Each concept's complexity, set by set, with a panel for each measure."""
    figure, grid = panels(len(measures), height=2.9, sharey=True, squeeze=False)
    names = table.set.unique()
    for axes, measure in zip(grid.flat, measures, strict=True):
        for place, (colour, _, rows) in enumerate(by_colour(table, "set")):
            axes.plot(rows[measure], np.full(len(rows), place), "o", color=colour, alpha=0.7)
            axes.plot(rows[measure].mean(), place, "|", color=BLACK, ms=16)
        axes.set(xlabel="bits", title=escape_label(_ENTROPIES.get(measure, measure)))
    grid[0, 0].set_yticks(range(len(names)), names, parse_math=False)
    grid[0, 0].set(ylim=(len(names) - 0.5, -0.5))
    columns = {name: f"entropy_of_{name}_bits" for name in _ENTROPIES}
    return figure, table.rename(columns=columns | {"size": "side_pixels"})


def lengths(models: pd.DataFrame) -> Drawn:
    """Description length against visual complexity, by two measures of accuracy, for both networks."""
    figure, grid = panels(2, 2, height=2.7, sharex=True, sharey="row")
    titles = {"paper_tolerance": "the paper's", "calibrated_tolerance": "calibrated"}
    for row, (network, rows) in zip(grid, models.groupby("network"), strict=True):
        for axes, (column, title) in zip(row, titles.items(), strict=True):
            _set_points(axes, rows, "complexity", column)
            axes.set(title=f"{network}, {title}", xlabel=COMPLEXITY, ylabel=LENGTH)
            axes.label_outer()
    shared_legend(figure, 3)
    return figure, models.rename(columns=_LENGTH_COLUMNS)


def generalization(final: pd.DataFrame, x: str) -> Drawn:
    """Each test against description length, or against visual complexity."""
    figure, grid = panels(2, 2, height=2.7, sharex=True, sharey="row")
    for axes, (test, label) in zip(grid.flat, _TESTS.items(), strict=True):
        _set_points(axes, final, x, test)
        axes.set(title=test, xlabel=COMPLEXITY if x == "complexity" else LENGTH, ylabel=label)
        axes.label_outer()
    shared_legend(figure, 3)
    return figure, final.rename(columns=_TEST_COLUMNS)


def over_epochs(scores: pd.DataFrame) -> Drawn:
    """Each test during training: a line for each set's mean, and a dot for each seed."""
    figure, grid = panels(2, 2, height=2.6, sharex=True, sharey="row")
    epochs = sorted(scores.epoch.unique())
    for axes, (test, label) in zip(grid.flat, _TESTS.items(), strict=True):
        for colour, name, rows in by_colour(scores, "set"):
            line = with_intervals(rows, ["epoch"], test)
            axes.plot(
                np.searchsorted(epochs, line.epoch),
                line.value,
                "o-",
                ms=3,
                color=colour,
                label=escape_label(name),
            )
            axes.plot(
                np.searchsorted(epochs, rows.epoch), rows[test], ".", ms=3, color=colour, alpha=0.4
            )
        axes.set_xticks(range(len(epochs)), [f"{epoch:g}" for epoch in epochs])
        axes.set(title=test, xlabel="epoch", ylabel=label)
        axes.label_outer()
    shared_legend(figure, 3)
    return figure, scores.rename(columns=_TEST_COLUMNS)


def heatmaps(images: Sequence[Image], maps: pd.DataFrame) -> Drawn:
    """An image of each unseen object, dimmed where its top attribute is inactive."""
    names = [" ".join(kind) for kind in UNSEEN]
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
    return figure, maps.rename(columns={"row": "map_row", "column": "map_column"})


def dial(networks: pd.DataFrame) -> Drawn:
    """Description length and accuracy against the weight of selectivity."""
    labels = {"log_length": LENGTH, "accuracy": "held-out accuracy"}
    figure = _scatter(networks, "selectivity", "weight of selectivity", labels)
    return figure, networks[["set", "network", "selectivity", *labels]].rename(
        columns=_ONE_DOMAIN_COLUMNS
    )


def against_length(networks: pd.DataFrame) -> Drawn:
    """Each test against description length."""
    figure = _scatter(networks, "log_length", LENGTH, _MEAN_TESTS)
    for axes, test in zip(figure.axes, _MEAN_TESTS, strict=True):
        axes.set(title=test)
    return figure, networks[["set", "network", "log_length", *_MEAN_TESTS]].rename(
        columns=_ONE_DOMAIN_COLUMNS
    )


def steady_training(steady: pd.DataFrame) -> Drawn:
    """Each test and the training accuracy, with intervals over networks. The second half is shaded."""
    labels = _MEAN_TESTS | {"training_accuracy": "training accuracy"}
    figure, grid = wrapped(len(labels), height=2.7)
    lines = []
    for axes, (column, label) in zip(grid, labels.items(), strict=True):
        axes.axvspan(steady.epoch.max() / 2, steady.epoch.max(), color="0.94", lw=0)
        for colour, name, rows in by_colour(steady, "set"):
            line = with_intervals(rows, ["epoch"], column)
            band(axes, line.epoch, line, colour, escape_label(name))
            lines.append(line.assign(set=name, measure=label))
        axes.set(xlabel="epoch", ylabel=label)
    shared_legend(figure)
    return figure, named(pd.concat(lines), "score")


def top_attributes(areas: pd.DataFrame) -> Drawn:
    """Each species' top attribute in the pretrained network against that in the untrained one."""
    figure, axes = panels(height=3.9)
    for is_named, colour, label in (
        (False, BLUE, "not named in ImageNet"),
        (True, GREY, "named in it"),
    ):
        rows = areas[areas.named_in_imagenet == is_named]
        axes.plot(rows.untrained, rows.pretrained, "o", color=colour, label=label)
    axes.axline((0.5, 0.5), slope=1, color=BLACK, lw=1, ls=":", label="equally good")
    axes.set(xlabel="area under the ROC curve, untrained", ylabel="area, pretrained")
    shared_legend(figure)
    return figure, areas.rename(
        columns={name: f"roc_area_{name}" for name in ("pretrained", "untrained")}
    )


def _set_points(axes: Axes, table: pd.DataFrame, x: str, y: str) -> None:
    """A dot for each set's mean and a faint one for each seed. A hollow dot is near chance."""
    for colour, name, rows in by_colour(table, "set"):
        axes.plot(rows[x], rows[y], ".", color=colour, alpha=0.4)
        fill = colour if rows.usable.all() else "white"
        axes.plot(
            rows[x].mean(),
            rows[y].mean(),
            "o",
            color=colour,
            mfc=fill,
            ms=8,
            label=escape_label(name),
        )


def _scatter(networks: pd.DataFrame, x: str, x_label: str, labels: dict[str, str]) -> Figure:
    figure, pair = panels(2, height=3.1)
    for axes, (column, label) in zip(pair, labels.items(), strict=True):
        for colour, name, rows in by_colour(networks, "set"):
            axes.plot(rows[x], rows[column], "o", color=colour, label=escape_label(name))
        axes.set(xlabel=x_label, ylabel=label)
    shared_legend(figure)
    return figure
