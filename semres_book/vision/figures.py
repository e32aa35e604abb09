"""The figures of `vlm_space` and `vlm_colour`."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from semres.plots.theme import (
    BLUE,
    GREY,
    ORANGE,
    Drawn,
    band,
    named,
    panels,
    shared_legend,
    stimuli,
)
from semres_book.language.analysis import beats_chance, curve, per_trial
from semres_book.language.figures import by_model
from semres_book.language.tasks import Task
from semres_book.vision.evidence import wrong_options
from semres_book.vision.vlm_space import CANVAS

_HUE_BIN = 0.05  # turns
_DISTANCE_BIN = 100  # pixels
_LESSONS = {"right answers": BLUE, "random answers": GREY, "on blank images": ORANGE}


def space_examples(task: Task) -> Drawn:
    """The first image of three seeds, each with its right answer."""
    questions = [task.all_trials(blocks=1, seed=seed)[0].question for seed in range(3)]
    titles = [f"nearest: {question.right_answer}" for question in questions]
    return stimuli([question.images()[0] for question in questions], titles)


def accuracy_in_space(table: pd.DataFrame, radius: float) -> Drawn:
    """Accuracy by distance and, for each model that beats chance, as the map of Figure 5c.

    A place on the map has the mean accuracy of the crosses within `radius` pixels, if there are any.
    """
    trials = per_trial(table)
    able = [(label, rows) for _, _, label, rows in by_model(trials) if beats_chance(rows)]
    figure, grid = panels(1 + len(able), height=3.2, squeeze=False)
    by_distance, *maps = grid[0]
    middle = (trials.nearest // _DISTANCE_BIN + 0.5) * _DISTANCE_BIN
    means = curve(trials.assign(middle=middle.clip(upper=5.5 * _DISTANCE_BIN)), ["model", "middle"])
    for colour, _, label, rows in by_model(means):
        band(by_distance, rows.middle, rows, colour, label)
    by_distance.axhline(1 / 4, color=GREY, ls=":", label="chance")
    by_distance.set(xlabel="pixels from the nearest shape", ylabel="accuracy", ylim=(0, 1.02))
    side = np.linspace(0, CANVAS, 100)
    places = np.stack(np.meshgrid(side, side), axis=-1).reshape(-1, 2)
    for axes, (label, rows) in zip(maps, able, strict=True):
        rows = rows.dropna(subset="accuracy")
        near = cdist(places, rows[["x", "y"]]) < radius
        mean = near @ rows.accuracy.to_numpy() / np.ma.masked_equal(near.sum(axis=1), 0)
        image = axes.imshow(
            mean.reshape(len(side), -1), vmin=0, vmax=1, extent=(0, CANVAS, CANVAS, 0)
        )
        axes.set(title=label, xlabel="x, pixels", ylabel="y, pixels")
    if able:
        figure.colorbar(image, ax=maps[-1], label="accuracy", shrink=0.6)
    shared_legend(figure, 3)
    names = {"x": "cross_x_pixels", "y": "cross_y_pixels", "nearest": "nearest_shape_pixels"}
    return figure, trials[["model", *names, "accuracy"]].rename(columns=names)


def colour_examples(task: Task, trials: int, seed: int) -> Drawn:
    """A reference image of eight squares, and its query for each task."""
    first_two = task.all_trials(n=[8], trials=trials, seed=seed)[:2]
    similar, same = (trial.question for trial in first_two)
    titles = [
        "reference",
        f"identify: {same.right_answer}",
        f"most similar: {similar.right_answer}",
    ]
    return stimuli([*same.images(), similar.images()[1]], titles)


def wrong_colours(table: pd.DataFrame) -> Drawn:
    """Figure 14b: each model's mean score of a wrong option, in ten bins of hue distance."""
    wrong = wrong_options(table)
    middle = (wrong.distance // _HUE_BIN).clip(upper=9) * _HUE_BIN + _HUE_BIN / 2
    scores = curve(
        wrong.assign(hue_distance_turns=middle), ["model", "hue_distance_turns"], "score"
    )
    figure, axes = panels(height=3.2)
    for colour, _, label, rows in by_model(scores):
        band(axes, rows.hue_distance_turns, rows, colour, label)
    axes.axhline(1, color=GREY, ls=":", label="chance")
    axes.set(xlabel="hue distance from the probe, in turns", ylabel="share of a wrong option × $n$")
    axes.set_ylim(bottom=0)
    shared_legend(figure, 3)
    return figure, named(scores, "share_of_wrong_option_times_n")


def leads(table: pd.DataFrame | None) -> Drawn:
    """Each head's lead over chance, on its training images and on fresh ones."""
    figure, axes = panels(height=3.2)
    if table is None:
        axes.text(0.5, 0.5, "No head was trained with this method.", ha="center")
        axes.set_axis_off()
        return figure, pd.DataFrame(columns=["question", "lead_over_chance"])
    questions = list(table.question.unique())
    conditions = table.groupby(["taught", "images"], sort=False)
    shifts = np.linspace(-0.24, 0.24, conditions.ngroups)
    for shift, ((taught, images), rows) in zip(shifts, conditions, strict=True):
        colour = _LESSONS[str(taught)]
        axes.errorbar(
            rows.question.map(questions.index) + shift,
            rows.value,
            [rows.value - rows.low, rows.high - rows.value],
            fmt="o",
            ms=6,
            color=colour,
            mfc=colour if images == "fresh" else "white",
            label=f"{taught}, {images}",
        )
    axes.axhline(0, color=GREY, ls=":")
    axes.set_xticks(range(len(questions)), questions)
    axes.set(ylabel="accuracy minus chance")
    shared_legend(figure, 3)
    return figure, named(table, "lead_over_chance")
