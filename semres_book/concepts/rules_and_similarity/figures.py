"""The figures of the chapter."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from PIL.Image import Image

from semres.concepts.attributes import heatmap
from semres.plots.theme import (
    Drawn,
    by_colour,
    literal,
    panels,
    shared_legend,
    with_intervals,
)
from semres_book.concepts.figures import COLUMNS, COMPLEXITY, LENGTH, set_points
from semres_book.concepts.objects import UNSEEN
from semres_book.concepts.probes import DOMAINS, KINDS
from semres_book.concepts.rules_and_similarity.experiment import SHOWN

# Each test, and the label of its axis.
TESTS = dict.fromkeys(KINDS, "rank correlation with people") | dict.fromkeys(
    DOMAINS, "analogies solved"
)
_COLUMNS = {
    **COLUMNS,
    "log_length": "log_length_balanced",
    "log_calibrated": "log_length_calibrated",
    **{test: f"{label} {test}".replace(" ", "_") for test, label in TESTS.items()},
}


def generalization(final: pd.DataFrame, tests: Mapping[str, str], x: str) -> Drawn:
    """Each test against description length, or against visual complexity."""
    figure, grid = panels(2, len(tests) // 2, height=2.7, sharex=True, sharey="row", squeeze=False)
    for axes, (test, label) in zip(grid.flat, tests.items(), strict=True):
        set_points(axes, final, x, test)
        axes.set(title=test, xlabel=COMPLEXITY if x == "complexity" else LENGTH, ylabel=label)
        axes.label_outer()
    shared_legend(figure, 3)
    return figure, final.rename(columns=_COLUMNS)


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
    return figure, scores.rename(columns=_COLUMNS)


def heatmaps(images: Sequence[Image], names: Sequence[str], maps: pd.DataFrame) -> Drawn:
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
    return figure, maps.rename(columns={"row": "map_row", "column": "map_column"})


def unseen_heatmaps(maps: pd.DataFrame) -> Drawn:
    """`heatmaps` of the rendered objects that the run used."""
    return heatmaps(SHOWN, [" ".join(kind) for kind in UNSEEN], maps)
