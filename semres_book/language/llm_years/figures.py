"""The figure of `llm_years`."""

from collections.abc import Mapping

import pandas as pd

from semres.plots.theme import (
    GREY,
    Drawn,
    band,
    named,
    panels,
    shared_legend,
)
from semres_book.language.analysis import curve, per_trial
from semres_book.language.figures import by_model
from semres_book.language.fits import Decay


def decisions(observed: pd.DataFrame, fitted: pd.DataFrame) -> Drawn:
    """Accuracy against the probe's offset, for each gap."""
    gaps = sorted(observed.gap.unique())
    figure, grid = panels(
        min(2, len(gaps)), -(-len(gaps) // 2), height=2.7, sharex=True, sharey=True, squeeze=False
    )
    for axes, gap in zip(grid.flat, gaps, strict=False):
        for colour, name, label, rows in by_model(observed[observed.gap == gap]):
            band(axes, rows.offset, rows, colour, label)
            line = fitted[(fitted.gap == gap) & (fitted.model == name)]
            axes.plot(line.offset, line.value, "--", color=colour, lw=1)
        axes.axhline(0.5, color=GREY, ls=":", label="chance")
        for side in (-gap, gap):
            axes.axvline(side, color=GREY, lw=0.6)
        axes.set(title=f"δx = {gap}", xlabel="probe minus centre, years", ylabel="accuracy")
        axes.label_outer()
    shared_legend(figure, 3)
    numbers = pd.concat([observed.assign(curve="observed"), fitted.assign(curve="fitted")])
    in_years = {"gap": "gap_years", "offset": "probe_minus_centre_years"}
    return figure, named(numbers, "accuracy").rename(columns=in_years)


def decision_curves(table: pd.DataFrame, fits: Mapping[str, Decay | None]) -> Drawn:
    """Figure 5b from a trial table, with the curves that each model's fit predicts."""
    cells = ["model", "gap", "offset"]
    observed = curve(per_trial(table), cells)
    predicted = [fit.choices(table[table.model == model]) for model, fit in fits.items() if fit]
    fitted = curve(per_trial(pd.concat(predicted)), cells) if predicted else observed[:0]
    return decisions(observed, fitted)
