"""The figures of the chapter."""

import pandas as pd
from matplotlib.figure import Figure

from semres.plots.theme import (
    Drawn,
    band,
    by_colour,
    literal,
    named,
    panels,
    shared_legend,
    with_intervals,
    wrapped,
)
from semres_book.concepts.figures import LENGTH

_TESTS = {"similarity": "rank correlation with people", "rules": "analogies solved"}
_COLUMNS = {
    "selectivity": "weight_of_selectivity",
    "accuracy": "held_out_accuracy",
    **{test: label.replace(" ", "_") for test, label in _TESTS.items()},
}


def dial(networks: pd.DataFrame) -> Drawn:
    """Description length and accuracy against the weight of selectivity."""
    labels = {"log_length": LENGTH, "accuracy": "held-out accuracy"}
    figure = _scatter(networks, "selectivity", "weight of selectivity", labels)
    return figure, networks[["set", "network", "selectivity", *labels]].rename(columns=_COLUMNS)


def against_length(networks: pd.DataFrame) -> Drawn:
    """Each test against description length."""
    figure = _scatter(networks, "log_length", LENGTH, _TESTS)
    for axes, test in zip(figure.axes, _TESTS, strict=True):
        axes.set(title=test)
    return figure, networks[["set", "network", "log_length", *_TESTS]].rename(columns=_COLUMNS)


def over_training(steady: pd.DataFrame) -> Drawn:
    """Each test and the training accuracy, with intervals over networks. The second half is shaded."""
    labels = _TESTS | {"training_accuracy": "training accuracy"}
    figure, grid = wrapped(len(labels), height=2.7)
    lines = []
    for axes, (column, label) in zip(grid, labels.items(), strict=True):
        axes.axvspan(steady.epoch.max() / 2, steady.epoch.max(), color="0.94", lw=0)
        for colour, name, rows in by_colour(steady, "set"):
            line = with_intervals(rows, ["epoch"], column)
            band(axes, line.epoch, line, colour, literal(name))
            lines.append(line.assign(set=name, measure=label))
        axes.set(xlabel="epoch", ylabel=label)
    shared_legend(figure)
    return figure, named(pd.concat(lines), "score")


def _scatter(networks: pd.DataFrame, x: str, x_label: str, labels: dict[str, str]) -> Figure:
    figure, pair = panels(2, height=3.1)
    for axes, (column, label) in zip(pair, labels.items(), strict=True):
        for colour, name, rows in by_colour(networks, "set"):
            axes.plot(rows[x], rows[column], "o", color=colour, label=literal(name))
        axes.set(xlabel=x_label, ylabel=label)
    shared_legend(figure)
    return figure
