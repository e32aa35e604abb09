"""The figure of `llm_sizes`."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from semres.labels import short
from semres.plots.theme import GREY, Drawn, band, literal, named, panels, shared_legend
from semres_book.language.analysis import curve, per_trial
from semres_book.language.figures import by_model
from semres_book.language.fits import Decay

_EDGES = [0, 25, 50, 100, 150, 200]  # years; each ends a bin of the distance to the nearer birth


def resolution_by_size(table: pd.DataFrame, fits: Mapping[str, Decay | None]) -> Drawn:
    """Accuracy against distance with each fit's prediction, and the decay lengths in order of size."""
    figure, (falls, lengths) = panels(2)
    numbers = []
    for colour, model, label, rows in by_model(table):
        observed = _against_distance(rows)
        band(falls, observed.years_to_nearer_birth, observed, colour, label)
        numbers.append(named(observed, "accuracy").assign(curve="observed"))
        if fit := fits[model]:
            fitted = _against_distance(fit.choices(rows))
            falls.plot(fitted.years_to_nearer_birth, fitted.value, "--", color=colour, lw=1)
            length, place = fit.length, list(fits).index(model)
            lengths.plot(place, length.value, "o", color=colour)
            lengths.plot([place] * 2, np.clip([length.low, length.high], 1, 1e3), color=colour)
            numbers += [
                named(fitted.drop(columns=["low", "high"]), "accuracy").assign(curve="fitted"),
                named(pd.DataFrame([{"model": model, **vars(length)}]), "decay_length_years"),
            ]
    falls.axhline(0.5, color=GREY, ls=":", label="chance")
    falls.set(xlabel="years from the probe to the nearer birth", ylabel="accuracy")
    names = [literal(short(model)) + ("" if fit else "\n(no fit)") for model, fit in fits.items()]
    lengths.set_xticks(range(len(fits)), names)
    lengths.set(xlim=(-0.5, len(fits) - 0.5), ylim=(0, None), ylabel="decay length $1/\\mu$, years")
    shared_legend(figure)
    return figure, pd.concat(numbers)


def _against_distance(table: pd.DataFrame) -> pd.DataFrame:
    """Accuracy in bins of the distance to the nearer birth, without the ties."""
    trials = per_trial(table[table.offset != 0])
    middle = trials.nearest.groupby(np.searchsorted(_EDGES, trials.nearest)).transform("mean")
    return curve(trials.assign(years_to_nearer_birth=middle), ["model", "years_to_nearer_birth"])
