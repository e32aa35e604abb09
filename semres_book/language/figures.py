"""What the figures of the choice chapters share."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from semres.labels import short
from semres.plots.theme import (
    GREY,
    LABEL,
    Drawn,
    band,
    by_colour,
    literal,
    named,
    panels,
    shared_legend,
)


def by_model(table: pd.DataFrame) -> Iterator[tuple[str, str, str, pd.DataFrame]]:
    """(colour, name, label, rows) for each model, in alphabetical order so that it keeps its colour."""
    for colour, name, rows in by_colour(
        table.sort_values("model", key=lambda c: c.str.lower(), kind="stable"), "model"
    ):
        yield colour, name, literal(short(name)), rows


def against_n(observed: pd.DataFrame, theorem: pd.DataFrame) -> Drawn:
    """Both tasks against the number of options, with chance and Theorem 3."""
    figure, pair = panels(2, sharey=True)
    sizes = np.sort(observed.n.unique())
    smooth = np.geomspace(sizes[0], sizes[-1], 50)
    for axes, task in zip(pair, ("p_s", "p_i"), strict=True):
        for colour, name, label, rows in by_model(observed[observed.task == task]):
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
    numbers = pd.concat([observed.assign(curve="observed"), theorem.assign(curve="Theorem 3")])
    return figure, named(numbers, "accuracy")
