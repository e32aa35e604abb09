"""The HTML report of a measurement."""

import matplotlib as mpl

from semres.diagnostics.measure import figures, summary
from semres.diagnostics.measure.results import Representation, Results
from semres.diagnostics.pages import data_uri, render
from semres.plots.theme import STYLE

_MOST_PLOTTED_N = 4


def html(result: Results) -> str:
    """The page. The template escapes every label and name."""
    with mpl.rc_context(STYLE):
        comparison = None
        if len(result.representations) > 1:
            figure, _ = figures.threshold_curves(result)
            comparison = data_uri(figure)
        sections = [_section(result, representation) for representation in result.representations]
    return render(
        "measure/report.jinja",
        "measure",
        overview=summary.overview(result),
        comparison=comparison,
        sections=sections,
        cautions=summary.cautions(result),
    )


def _section(result: Results, representation: Representation) -> dict[str, object]:
    """What the template shows of one representation."""
    plane, _ = figures.on_the_plane(result, representation, _MOST_PLOTTED_N)
    profile, _ = figures.similarity_profile(representation)
    return {
        "name": representation.name,
        "kernel": summary.KERNEL_WORDS[representation.kernel],
        "parts": summary.details(result, representation),
        "plane": data_uri(plane),
        "profile": data_uri(profile),
        "frontier": representation.frontier_note,
    }
