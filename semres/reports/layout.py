"""Sentences and tables, which the terminal and the HTML reports both show."""

import textwrap
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

_LINE_WIDTH = 88


@dataclass(frozen=True)
class Grid:
    """A titled table whose cells are already text."""

    title: str
    header: list[str]
    rows: list[list[str]]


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
        _aligned(part) if isinstance(part, Grid) else textwrap.fill(_printable(part), _LINE_WIDTH)
        for part in parts
    )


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


def _printable(text: str) -> str:
    """Escape control characters, so that a label cannot steer the terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
