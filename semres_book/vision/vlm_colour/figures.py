"""The figures of `vlm_colour`."""

from dataclasses import replace

import pandas as pd

from semres.plots.theme import (
    GREY,
    Drawn,
    band,
    named,
    panels,
    shared_legend,
    stimuli,
)
from semres_book.language.figures import by_model
from semres_book.language.parameters import SetSizes
from semres_book.vision.vlm_colour.experiment import batches


def against_distance(table: pd.DataFrame, x: str, xlabel: str, ylabel: str, chance: float) -> Drawn:
    """A score in bins of distance."""
    figure, axes = panels(height=3.2)
    for colour, _, label, rows in by_model(table):
        band(axes, rows[x], rows, colour, label)
    axes.axhline(chance, color=GREY, ls=":", label="chance")
    axes.set(xlabel=xlabel, ylabel=ylabel)
    axes.set_ylim(bottom=0)
    shared_legend(figure, 3)
    return figure, table


def wrong_colours(scores: pd.DataFrame) -> Drawn:
    """Figure 14b, from the table of `by_hue`."""
    xlabel = "hue distance from the probe, in turns"
    figure, _ = against_distance(scores, "hue", xlabel, "share of a wrong option × $n$", chance=1)
    table = named(scores, "share_of_wrong_option_times_n")
    return figure, table.rename(columns={"hue": "hue_distance_turns"})


def examples(design: SetSizes) -> Drawn:
    """A reference image of eight squares, and its query for each task."""
    similar, same = (trial.question for trial in next(batches(replace(design, n=[8]))))
    titles = [
        "reference",
        f"identify: {same.right_answer}",
        f"most similar: {similar.right_answer}",
    ]
    return stimuli([*same.images(), similar.images()[1]], titles)
