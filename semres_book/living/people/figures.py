"""Figures of the `people` chapter."""

import pandas as pd

from semres.labels import short
from semres.plots.theme import (
    BLACK,
    BLUE,
    COLOUR,
    GREEN,
    GREY,
    LABEL,
    ORANGE,
    PURPLE,
    SERIES,
    Drawn,
    named,
    panels,
    plane,
    shared_legend,
    wrapped,
)

MODELS = {
    "Eq. 8": BLUE,
    "Eq. 8 with noise": PURPLE,
    "fixed slots": ORANGE,
    "variable precision": GREEN,
    "shuffled errors": GREY,
}


def memory(observed: pd.DataFrame, predicted: pd.DataFrame) -> Drawn:
    """Accuracy against set size in each experiment, with the held-out predictions."""
    figure, grid = wrapped(observed.experiment.nunique(), height=2.4, sharex=True, sharey=True)
    for axes, (experiment, rows) in zip(grid, observed.groupby("experiment"), strict=True):
        for model, line in predicted[predicted.experiment == experiment].groupby(
            "model", sort=False
        ):
            axes.plot(
                line.n,
                line.value,
                "--" if "noise" in model else "-",
                color=MODELS[model],
                lw=1.2,
                label=model,
            )
        axes.errorbar(
            rows.n, rows.value, rows.high - rows.value, fmt="o", color=BLACK, lw=1, label="people"
        )
        axes.set(title=experiment, xlabel="set size $n$", ylabel="accuracy")
    shared_legend(figure, 3)
    return figure, named(pd.concat([observed.assign(model="people"), predicted]), "accuracy")


def residuals(table: pd.DataFrame) -> Drawn:
    """Observed minus predicted accuracy, with intervals over subjects."""
    figure, grid = wrapped(table.experiment.nunique(), height=2.3, sharex=True, sharey=True)
    for axes, (experiment, rows) in zip(grid, table.groupby("experiment"), strict=True):
        for place, (model, line) in enumerate(rows.groupby("model", sort=False)):
            axes.errorbar(
                line.n + 0.1 * (place - 2),
                line.value,
                line.high - line.value,
                fmt="o-",
                ms=2,
                lw=0.9,
                color=MODELS[model],
                label=model,
            )
        axes.axhline(0, color=BLACK, lw=0.8)
        axes.set(title=experiment, xlabel="set size $n$", ylabel="people − model")
    shared_legend(figure, 3)
    return figure, named(table, "observed_minus_predicted_accuracy")


def ekman(table: pd.DataFrame) -> Drawn:
    """Ekman's judgments on the plane."""
    figure, axes = panels(height=4)
    parts = dict(list(table.groupby("what")))
    for what, style, colour in (
        ("step kernel", "-", GREY),
        ("thresholded", "-", COLOUR["circle"]),
        ("null", "x", BLACK),
        ("ceiling", "^", BLACK),
    ):
        axes.plot(
            parts[what].p_s, parts[what].p_i, style, color=colour, mfc="none", ms=7, label=what
        )
    point = parts["judgments"]
    bars = point.p_i_high - point.p_i, point.p_s_high - point.p_s
    axes.errorbar(
        point.p_s,
        point.p_i,
        *bars,
        fmt="o",
        color=BLACK,
        mfc=COLOUR["circle"],
        ms=7,
        lw=1,
        label="judgments",
    )
    plane(axes)
    shared_legend(figure, 3)
    return figure, table.rename(columns={"what": "curve"})


def layers(table: pd.DataFrame) -> Drawn:
    """Both scores against depth, for each kind of picture."""
    figure, grid = panels(2, 2, height=2.7, sharex=True, sharey="row")
    for column, (kind, rows) in zip(grid.T, table.groupby("kind"), strict=True):
        people, encoders = rows[rows.model == "people"], rows[rows.model != "people"]
        for axes, task in zip(column, ("p_s", "p_i"), strict=True):
            for colour, (model, line) in zip(
                SERIES * 9, encoders.groupby("model", sort=False), strict=False
            ):
                axes.plot(line.depth, line[task], "o-", color=colour, ms=3, label=short(model))
                axes.fill_between(
                    line.depth,
                    line[f"{task}_low"],
                    line[f"{task}_high"],
                    color=colour,
                    alpha=0.15,
                    lw=0,
                )
            if len(people):
                axes.axhline(people[task].mean(), color=BLACK, ls="--", lw=1, label="other raters")
            axes.set(xlabel="relative depth", ylabel=LABEL[task])
            axes.label_outer()
        column[0].axhline(encoders.p_s_null.mean(), color=GREY, ls=":", label="null")
        column[0].set(title=kind)
    shared_legend(figure, 3)
    names = {
        "kind": "pictures",
        "depth": "relative_depth",
        "p_s_at_half": "p_s_at_ball_mass_one_half",
        "structure_p": "p_value_of_structure",
    }
    return figure, table.rename(columns=names)
