"""The self-contained HTML reports: no script, and no request to anywhere."""

from typing import TYPE_CHECKING

import matplotlib as mpl

from semres.diagnostics import summary
from semres.diagnostics.pages import data_uri, render
from semres.diagnostics.result import Measurement
from semres.plots import measurement as plots
from semres.plots.theme import STYLE, Drawn

if TYPE_CHECKING:
    from semres.diagnostics.concepts import Described

_MOST_PLOTTED_N = 4


def html(result: Measurement) -> str:
    """The report. The template escapes every label and name."""
    with mpl.rc_context(STYLE):
        comparison = _image(plots.comparison(result)) if len(result.representations) > 1 else None
        sections = [
            {
                "name": one.name,
                "kernel": summary.KERNEL_WORDS[one.kernel],
                "parts": summary.details(result, one),
                "plane": _image(plots.place(result, one, _MOST_PLOTTED_N)),
                "profile": _image(plots.profile(one)),
                "frontier": one.frontier_note,
            }
            for one in result.representations
        ]
    return render(
        "measure.jinja",
        "measure",
        overview=summary.overview(result),
        comparison=comparison,
        sections=sections,
        cautions=summary.cautions(result),
    )


def concepts_html(result: "Described") -> str:
    """The report of `semres concepts`."""
    from semres.plots.concepts import accuracy_by_k, roa_matrix

    with mpl.rc_context(STYLE):
        curves = _image(accuracy_by_k(result.study.curves().assign(set="")))
        return render(
            "concepts.jinja",
            "concepts",
            parts=result.parts(),
            curves=curves,
            matrix=_image(roa_matrix(result.matrix())),
        )


def _image(drawn: Drawn) -> str:
    return data_uri(drawn[0])
