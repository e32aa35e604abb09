"""The figure of `vlm_head`."""

import numpy as np
import pandas as pd

from semres.plots.theme import BLUE, GREY, Drawn, named, panels, shared_legend


def leads(table: pd.DataFrame) -> Drawn:
    """Each head's lead over chance, on its training images and on fresh ones."""
    figure, axes = panels(height=3.2)
    questions = list(table.question.unique())
    conditions = table.groupby(["taught", "images"], sort=False)
    shifts = np.linspace(-0.24, 0.24, conditions.ngroups)
    for shift, ((taught, images), rows) in zip(shifts, conditions, strict=True):
        colour = BLUE if taught == "right answers" else GREY
        axes.errorbar(
            rows.question.map(questions.index) + shift,
            rows.value,
            [rows.value - rows.low, rows.high - rows.value],
            fmt="o",
            ms=6,
            color=colour,
            mfc=colour if images == "fresh" else "white",
            label=f"taught {taught}, {images} images",
        )
    axes.axhline(0, color=GREY, ls=":")
    axes.set_xticks(range(len(questions)), questions)
    axes.set(ylabel="accuracy minus chance")
    shared_legend(figure, 2)
    return figure, named(table, "lead_over_chance")
