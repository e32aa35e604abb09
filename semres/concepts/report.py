"""The HTML report of `semres concepts`."""

from base64 import b64encode
from functools import cache
from io import BytesIO
from pathlib import Path

import matplotlib as mpl
from PIL import Image

from semres.concepts import figures
from semres.concepts.result import Described
from semres.inputs.images import open_image, square
from semres.plots.theme import STYLE
from semres.reports.pages import data_uri, render

_THUMBNAIL = 96  # pixels on a side


def concepts_html(result: Described) -> str:
    """The report. The template escapes every name."""
    with mpl.rc_context(STYLE):
        curves, _ = figures.accuracy_by_k(
            result.masks.curves().assign(set=""), measure="calibrated"
        )
        matrix, _ = figures.roa_matrix(result.matrix())
        return render(
            "concepts/report.jinja",
            "concepts",
            parts=result.parts(),
            curves=data_uri(curves),
            matrix=data_uri(matrix),
            examples=zip(result.names, result.examples, strict=True),
            thumbnail=cache(_thumbnail),
        )


def _thumbnail(path: Path) -> str:
    stream = BytesIO()
    Image.fromarray(square(open_image(path), _THUMBNAIL)).save(stream, "JPEG")
    return "data:image/jpeg;base64," + b64encode(stream.getvalue()).decode()
