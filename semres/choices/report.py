"""The HTML report of fitted choices, and its figures."""

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from semres.choices import comparison_summary, summary
from semres.choices.comparison import ENDS, MEASURES, Comparison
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


def comparison_html(comparison: Comparison) -> str:
    """The page for several conditions."""
    sections = comparison_summary.sections(comparison)
    if len(comparison.shown) < len(comparison.table):
        sections["Every pair"] = [comparison_summary.table(comparison, comparison.table)]
    with mpl.rc_context(STYLE):
        return render(
            "choices/report.jinja",
            "choices",
            answer=comparison_summary.answer(comparison),
            grounds=comparison_summary.grounds(comparison),
            consequences=[comparison_summary.table(comparison, comparison.shown)],
            notes=comparison_summary.notes(comparison),
            inputs=comparison_summary.inputs(comparison),
            figures=[_conditions(comparison)] if comparison.kernel else [],
            tables=[],
            sections=sections,
            glossary=comparison_summary.glossary(comparison),
        )


def _conditions(comparison: Comparison) -> Captioned:
    """The comparison's table as points and intervals: ε above, and Δ below."""
    table = comparison.shown.dropna(subset="resolution")
    labels = [comparison_summary.short_label(row) for row in table.to_dict("records")]
    rows, is_pair = np.arange(len(table)), (table.minus != "").to_numpy()
    figure = Figure(figsize=(4.2, 1.5 + 0.45 * len(table)), layout="constrained")
    unit = next(iter(comparison.results.values())).unit
    names = f"ε ({unit})", "floor Δ (share of the peak)"
    for axes, measure, name in zip(figure.subplots(2), MEASURES, names, strict=True):
        value, *ends = (table[measure + end].to_numpy(float) for end in ENDS)
        axes.axvline(0, color=GREY, lw=0.8)
        axes.plot(value[~is_pair], rows[~is_pair], "o", color=BLACK)
        axes.plot(value[is_pair], rows[is_pair], "D", color=BLUE)
        axes.update_datalim([(end, 0) for end in np.ravel(ends) if np.isfinite(end)])
        axes.autoscale_view()
        limits = axes.set_xlim(axes.get_xlim())  # which an open end runs to
        colours = [BLUE if pair else BLACK for pair in is_pair]
        axes.hlines(rows, *np.clip(ends, *limits), colors=colours, lw=1)
        axes.set_yticks(rows, labels, parse_math=False)
        axes.set(xlabel=name, ylim=(len(rows) - 0.5, -0.5))
        axes.locator_params("x", nbins=4)
    caption = (
        f"Each condition of {comparison.by!r} (dots) and the differences (diamonds) by the "
        f"{comparison.kernel} kernel, with 95% intervals. A difference is clear if its bar does "
        "not cross 0."
    )
    return Captioned("conditions", figure, "ε and Δ in each condition, and differences", caption)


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
