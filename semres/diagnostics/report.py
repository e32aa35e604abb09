"""The self-contained HTML reports: no script, and no request to anywhere."""

from base64 import b64encode
from pathlib import Path
from typing import TYPE_CHECKING, Any

import matplotlib as mpl
from jinja2 import Environment, FileSystemLoader

from semres import __version__
from semres.diagnostics import summary
from semres.diagnostics.result import Measurement
from semres.plots import measurement as plots
from semres.plots.theme import STYLE, Drawn, encoded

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
    return _page(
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
        return _page(
            "concepts",
            parts=result.parts(),
            curves=curves,
            matrix=_image(roa_matrix(result.matrix())),
        )


def _image(drawn: Drawn) -> str:
    return "data:image/png;base64," + b64encode(encoded(drawn[0], "png")).decode()


def _page(command: str, **content: Any) -> str:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")), autoescape=True
    )
    return templates.get_template(f"{command}.jinja").render(
        command=command, version=__version__, **content
    )
