"""The self-contained HTML reports: no script, and no request to anywhere."""

from typing import TYPE_CHECKING

import matplotlib as mpl

from semres.diagnostics.pages import data_uri, render
from semres.plots.theme import STYLE, Drawn

if TYPE_CHECKING:
    from semres.diagnostics.concepts import Described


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
