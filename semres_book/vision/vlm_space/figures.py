"""The figures of `vlm_space`."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from semres.checks import Floats
from semres.plots.theme import (
    BLACK,
    Drawn,
    panels,
    stimuli,
)
from semres_book.language.analysis import per_trial
from semres_book.language.figures import by_model
from semres_book.vision.vlm_space.experiment import CANVAS, CORNERS, batches
from semres_book.vision.vlm_space.parameters import Design


def maps_of_table(table: pd.DataFrame, smoothing: float) -> Drawn:
    """`maps` of a trial table. The published trials say where their own shapes stand."""
    corners = CORNERS
    if "shape_x" in table:
        corners = table[["shape_x", "shape_y"]].drop_duplicates().to_numpy()
    return maps(per_trial(table), corners, CANVAS, smoothing)


def maps(trials: pd.DataFrame, corners: Floats, canvas: int, smoothing: float) -> Drawn:
    """Accuracy at each place of the cross, raw and under a Gaussian window."""
    figure, grid = panels(2, trials.model.nunique(), height=3.3, squeeze=False)
    side = np.linspace(0, canvas, 60)
    places = np.stack(np.meshgrid(side, side), axis=-1).reshape(-1, 2)
    for (raw, smooth), (_, _, label, rows) in zip(grid, by_model(trials), strict=True):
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
    names = {"x": "cross_x_pixels", "y": "cross_y_pixels"}
    return figure, trials[["model", *names, "accuracy"]].rename(columns=names)


def examples() -> Drawn:
    """The first image of three seeds, each with its right answer."""
    questions = [next(batches(Design(blocks=1, seed=seed)))[0].question for seed in range(3)]
    titles = [f"nearest: {question.right_answer}" for question in questions]
    return stimuli([question.images()[0] for question in questions], titles)
