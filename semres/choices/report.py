"""The HTML report of fitted choices, and its figures."""

import matplotlib as mpl
import pandas as pd

from semres.choices import summary
from semres.choices.families import FREE
from semres.choices.results import Results, fit_named
from semres.plots.theme import BLACK, BLUE, GREY, SERIES, STYLE, shared_legend
from semres.reports import Captioned, panel, render

_CHECKS = {  # the labels of the axes, and a caption
    "distance": (
        "distance of an option from the probe",
        "share chosen",
        "How often an option was chosen, by its distance from the probe.",
    ),
    "nearest": (
        "distance of the nearest option",
        "accuracy",
        "Accuracy, by the distance of the nearest option. At 0 the task is identification.",
    ),
    "margin": (
        "how much farther the next option was",
        "accuracy",
        "Accuracy, by how much farther the second nearest option was.",
    ),
}
_MOST_CURVES = 4
_SHOWN_RANGE = 1e-4  # of similarity, on its logarithmic axis


def html(result: Results) -> str:
    """The page. The template escapes every label and name."""
    with mpl.rc_context(STYLE):
        views = result.checks.groupby("by", sort=False)
        figures = [_check(result, str(by), cells) for by, cells in views if len(cells) > 1]
        return render(
            "choices/report.jinja",
            "choices",
            answer=summary.answer(result),
            grounds=summary.grounds(result),
            consequences=summary.consequences(result),
            notes=result.notes,
            inputs=summary.inputs(result),
            figures=[_kernels(result), *figures] if result.best else figures,
            tables=summary.tables(result),
            glossary=summary.glossary(result),
        )


def _kernels(result: Results) -> Captioned:
    """The best formulas and the free kernel. Luce's rule sees only ratios, hence the log axis."""
    figure, axes = panel(legend_rows=3)
    leaders = [*result.tied, *(fit.kernel for fit in (*result.fits[:1], *result.rivals))]
    formulas = [name for name in dict.fromkeys(leaders) if name != FREE][:_MOST_CURVES]
    lowest = []
    for name, colour in zip(formulas, SERIES, strict=False):
        similarity = fit_named(result, name).similarity / fit_named(result, name).similarity[0]
        style = "-" if name in result.tied else "--"
        axes.plot(result.distances, similarity, style, color=colour, label=name)
        lowest.append(similarity.min())
    if FREE in leaders:
        similarity = fit_named(result, FREE).similarity / fit_named(result, FREE).similarity[0]
        axes.plot(result.distances, similarity, "o", color=BLACK, ms=2, label="free shape")
    axes.set(xlabel=f"distance from the probe\n({result.unit})", ylabel="relative similarity")
    axes.set_yscale("log")
    axes.set_ylim(bottom=max(min(lowest, default=0) / 4, _SHOWN_RANGE))
    axes.set_ylim(top=1.5 * axes.dataLim.ymax)
    shared_legend(figure, 2)
    caption = (
        "The leading kernels. A curve that levels off has a floor. Dashed curves predict clearly "
        "worse than the best. Any dots are a kernel of free shape, which a good formula follows."
    )
    return Captioned(
        "kernels", figure, "Similarity against distance, on a logarithmic axis", caption
    )


def _check(result: Results, by: str, cells: pd.DataFrame) -> Captioned:
    """One view of `result.checks`: the observed shares, beside the predicted ones and chance."""
    figure, axes = panel(legend_rows=1)
    across, up, caption = _CHECKS[by]
    axes.vlines(cells["at"], cells.low, cells.high, color=BLACK, lw=1)
    axes.plot(cells["at"], cells.observed, "o", color=BLACK, label="observed")
    axes.plot(cells["at"], cells.predicted, "-x", color=BLUE, label="predicted")
    axes.plot(cells["at"], cells.chance, ":", color=GREY, label="chance")
    axes.set(xlabel=f"{across}\n({result.unit})", ylabel=up)
    axes.set_ylim(0, None if by == "distance" else 1.02)
    shared_legend(figure, 3)
    legend = f"Bars are 95% intervals. Predictions are those of {summary.predictor(result)}."
    return Captioned(by, figure, f"Observed and predicted. {caption}", f"{caption} {legend}")
