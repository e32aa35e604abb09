"""The figures of fitted choices, for their report and for notebooks."""

import pandas as pd

from semres.choices.families import FREE
from semres.choices.results import Results
from semres.plots.theme import BLACK, BLUE, COLOUR, GREY, ORANGE, Drawn, panels, shared_legend

_COLOURS = {**COLOUR, "gaussian": ORANGE}
_AXES = {
    "distance": ("distance of an option from the probe", "how often it was chosen"),
    "nearest": ("distance of the nearest option", "accuracy"),
    "margin": ("how much farther the next option was", "accuracy"),
}
_WIDTH = 4.6  # inches, to be legible on a phone
_SHOWN_RANGE = 1e-4  # of similarity, on its logarithmic axis


def kernels(result: Results) -> Drawn:
    """The kernels with a floor, and the free one. Luce's rule sees only ratios, hence the log axis."""
    figure, axes = panels(height=4.2)
    figure.set_figwidth(_WIDTH)
    tables = []
    for fit in (*result.fits, *(rival for rival in result.rivals if rival.kernel == FREE)):
        similarity = fit.similarity / fit.similarity[0]
        if fit.kernel == FREE:
            axes.plot(result.distances, similarity, "o", color=BLUE, ms=3, label="free shape")
        else:
            axes.plot(result.distances, similarity, color=_COLOURS[fit.kernel], label=fit.kernel)
        numbers = {"kernel": fit.kernel, "distance": result.distances, "similarity": similarity}
        tables.append(pd.DataFrame(numbers))
    table = pd.concat(tables)
    lowest = table.similarity[table.kernel != FREE].min()
    limits = max(lowest / 4, _SHOWN_RANGE), table.similarity.max() * 1.2
    axes.set(xlabel="distance", ylabel="relative similarity", yscale="log", ylim=limits)
    shared_legend(figure, 3)
    return figure, table


def check(result: Results, by: str) -> Drawn:
    """One view of `result.checks`: the observed shares, beside those that were predicted."""
    figure, axes = panels(height=3.4)
    figure.set_figwidth(_WIDTH)
    cells = result.checks[result.checks.by == by]
    predictor = next((fit.kernel for fit in (*result.fits, *result.rivals)), "chance")
    axes.plot(cells["at"], cells.predicted, "-x", color=GREY, label=f"predicted ({predictor})")
    axes.vlines(cells["at"], cells.low, cells.high, color=BLACK, lw=1)
    axes.plot(cells["at"], cells.observed, "o", color=BLACK, label="observed")
    axes.set(xlabel=_AXES[by][0], ylabel=_AXES[by][1], ylim=(-0.02, 1.02))
    shared_legend(figure, 2)
    return figure, cells
