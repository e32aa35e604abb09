"""How the tools show and save a result: as text, as one HTML page, and as CSV, figures and JSON."""

import textwrap
import unicodedata
from base64 import b64encode
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from semres import __version__
from semres.errors import InputError
from semres.files import write_atomically
from semres.paths import PACKAGE

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_LINE_WIDTH = 100
_PHONE_WIDTH = 46  # letters across a table, at 390 px
_PANEL_WIDTH, _PANEL_HEIGHT, _LEGEND_ROW = 4.2, 3.1, 0.2  # inches


@dataclass(frozen=True)
class Grid:
    """A titled table whose cells are already text."""

    title: str
    header: list[str]
    rows: list[list[str]]

    @property
    def fits_phone(self) -> bool:
        """Whether its columns fit side by side, when cells wrap between words but not in intervals."""
        columns = zip(self.header, *self.rows, strict=True)
        return sum(1 + max(map(_unbroken_width, column)) for column in columns) <= _PHONE_WIDTH


@dataclass(frozen=True)
class Captioned:
    """A figure, a name for its file, and words for those who can and cannot see it."""

    name: str
    figure: "Figure"
    alt: str
    caption: str


def laid_out(parts: Iterable[str | Grid]) -> str:
    """Sentences and tables as plain text, with a blank line between them.

    >>> print(laid_out(["Two items.", Grid("Scores", ["n", "p_S"], [["2", "0.750"]])]))
    Two items.
    <BLANKLINE>
    Scores
      n  p_S
      2  0.750
    """
    return "\n\n".join(
        _aligned(part) if isinstance(part, Grid) else _wrapped(part) for part in parts
    )


def _wrapped(sentences: str) -> str:
    """Lines that do not split a model's name or an option at its hyphens."""
    return textwrap.fill(_printable(sentences), _LINE_WIDTH, break_on_hyphens=False)


def _aligned(grid: Grid) -> str:
    """The title, and below it the rows in columns."""
    rows = [[_printable(cell) for cell in row] for row in (grid.header, *grid.rows)]
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    lines = ["  " + "  ".join(map(_padded, row, widths)).rstrip() for row in rows]
    return "\n".join([grid.title, *lines])


def _padded(cell: str, width: int) -> str:
    return cell + " " * (width - _width(cell))


def _width(text: str) -> int:
    """The columns that a text fills in a terminal: two for an East Asian letter, none for an accent."""
    letters = [letter for letter in text if unicodedata.category(letter) != "Mn"]
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in letters)


def _unbroken_width(cell: object) -> int:
    words, bracket, ends = str(cell).partition("[")
    return max(map(_width, [*words.split(), bracket + ends]))


def _printable(text: str) -> str:
    """Escape control characters, so that a label cannot steer the terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def panel(legend_rows: int = 0) -> tuple["Figure", "Axes"]:
    """A figure of one panel that a phone can show, with room for a legend below it."""
    from matplotlib.figure import Figure

    height = _PANEL_HEIGHT + _LEGEND_ROW * legend_rows
    figure = Figure(figsize=(_PANEL_WIDTH, height), layout="constrained")
    return figure, figure.subplots()


def render(template_name: str, command: str, **values: object) -> str:
    """The page of `semres COMMAND`, with every value escaped.

    `template_name` is a path below `semres`, such as "measuring/report.jinja". A template
    extends "page.jinja", whose macro `show` takes sentences and `Grid`s, and `gallery` takes
    `Captioned` figures. The page has no script, and makes no request.
    """
    from jinja2 import Environment, FileSystemLoader

    loader = FileSystemLoader([PACKAGE, PACKAGE / "reports"])
    template = Environment(loader=loader, autoescape=True).get_template(template_name)
    return template.render(
        {"command": command, "version": __version__, "data_uri": data_uri} | values
    )


def data_uri(figure: "Figure") -> str:
    """A figure as the `src` of an image. Draw it and call this inside `rc_context(STYLE)`."""
    from semres.plots.theme import encoded

    return "data:image/png;base64," + b64encode(encoded(figure, "png")).decode()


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


def table_path(path: str, arguments: Iterable[object]) -> Path:
    """Insist on .csv, and on a file that none of the command's other `arguments` names."""
    target = Path(path).expanduser()
    if target.suffix.lower() != ".csv" or target.is_dir():
        raise InputError(f"The table must be a file whose name ends in .csv, not {path!r}.")
    for argument in arguments:
        for name in argument if isinstance(argument, tuple) else [argument]:
            if isinstance(name, str) and Path(name).expanduser().resolve() == target.resolve():
                raise InputError(f"--csv would overwrite the input {name}. Choose another name.")
    return target


def figure_folder(path: str) -> Path:
    """Insist on a folder, or on a name that is free."""
    folder = Path(path).expanduser()
    if folder.exists() and not folder.is_dir():
        raise InputError(f"--figures needs a folder, but {path} is a file. Choose another name.")
    return folder


def save_table(table: "pd.DataFrame", target: Path) -> Path:
    """Write a table as CSV in UTF-8."""
    from semres.spreadsheets import without_formulas

    return write_report(target, without_formulas(table).to_csv(index=False, lineterminator="\n"))


def save_figures(figures: Mapping[str, "Figure"], folder: Path) -> list[Path]:
    """Write every figure as PDF and as SVG."""
    import matplotlib as mpl

    from semres.plots.theme import STYLE, encoded

    with mpl.rc_context(STYLE | {"pdf.fonttype": 42}):  # journals refuse Type 3 fonts
        return [
            write_report(folder / f"{name}.{kind}", encoded(figure, kind))
            for name, figure in figures.items()
            for kind in ("pdf", "svg")
        ]


def for_json(value: object) -> object:
    """Arrays as lists, and None for NaN and infinity, which JSON lacks."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: for_json(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [for_json(entry) for entry in value]
    return None if isinstance(value, float) and not np.isfinite(value) else value
