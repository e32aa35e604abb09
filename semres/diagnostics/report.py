"""The self-contained HTML report: no script, and no request to anywhere."""

from base64 import b64encode
from pathlib import Path

import matplotlib as mpl
from jinja2 import Environment

from semres import __version__
from semres.diagnostics import summary
from semres.diagnostics.result import Measurement
from semres.plots import measurement as plots
from semres.plots.theme import STYLE, Drawn, encoded

_MOST_PLOTTED_N = 4


def html(result: Measurement) -> str:
    """The report. The template escapes every label and name."""

    def image(drawn: Drawn) -> str:
        return "data:image/png;base64," + b64encode(encoded(drawn[0], "png")).decode()

    with mpl.rc_context(STYLE):
        comparison = image(plots.comparison(result)) if len(result.representations) > 1 else None
        sections = [
            {
                "name": one.name,
                "kernel": summary.KERNEL_WORDS[one.kernel],
                "parts": summary.details(result, one),
                "plane": image(plots.place(result, one, _MOST_PLOTTED_N)),
                "profile": image(plots.profile(one)),
                "frontier": one.frontier_note,
            }
            for one in result.representations
        ]
    source = Path(__file__).with_name("report.html.jinja").read_text(encoding="utf-8")
    return (
        Environment(autoescape=True)
        .from_string(source)
        .render(
            overview=summary.overview(result),
            comparison=comparison,
            sections=sections,
            cautions=summary.cautions(result),
            version=__version__,
        )
    )
