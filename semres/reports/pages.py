"""The frame of the HTML reports. Each is one file, with no script and no request to anywhere."""

from base64 import b64encode
from pathlib import Path
from typing import TYPE_CHECKING

from semres import __version__
from semres.errors import InputError
from semres.files import write_atomically
from semres.paths import PACKAGE

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def report_path(path: str | Path) -> Path:
    """Insist on .html, so that a slip of the hand cannot overwrite a data file."""
    target = Path(path).expanduser()
    if target.suffix.lower() not in (".html", ".htm") or target.is_dir():
        raise InputError(f"The report must be a file whose name ends in .html, not {str(path)!r}.")
    return target


def write_report(target: Path, text: str | bytes) -> Path:
    """Write a report, table or figure whole, or say why it cannot be written."""
    try:
        write_atomically(target, text)
    except OSError as error:
        raise InputError(
            f"Cannot write {target}: {error.strerror}. Choose another place."
        ) from None
    return target


def render(template_name: str, command: str, **values: object) -> str:
    """The page of `semres COMMAND`, with every value escaped.

    `template_name` is a path below `semres`, such as "measuring/report.jinja". A template
    extends "page.jinja", and shows sentences and `Grid`s with the macro in "parts.jinja".
    """
    from jinja2 import Environment, FileSystemLoader

    loader = FileSystemLoader([PACKAGE, PACKAGE / "reports" / "templates"])
    template = Environment(loader=loader, autoescape=True).get_template(template_name)
    return template.render(command=command, version=__version__, **values)


def data_uri(figure: "Figure") -> str:
    """A figure as the `src` of an image. Draw it and call this inside `rc_context(STYLE)`."""
    from semres.plots.theme import encoded

    return "data:image/png;base64," + b64encode(encoded(figure, "png")).decode()
