"""Delimited text and Excel sheets as rows of cells, with nothing yet interpreted."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from semres.errors import InputError, listing, unknown
from semres.inputs.dialects import find_delimiter, lines_of, split
from semres.inputs.formats import require_readable
from semres.inputs.numbers import decimal_mark, is_number
from semres.inputs.options import AS_USUAL, TableOptions
from semres.inputs.table import MOST_ITEMS, read_text
from semres.labels import as_label

WORKBOOKS = (".xlsx", ".xlsm")
_JOIN = "\x1f"  # between the cells of a `Row`
_MOST_ROWS = MOST_ITEMS + 50  # with room for titles and notes


@dataclass(frozen=True)
class Row:
    """A row that is not blank. Its cells stay joined, which takes a fraction of the memory."""

    line: int
    joined: str
    after_gap: bool  # a blank line comes before it

    @property
    def cells(self) -> list[str]:
        """The cells, without outer spaces or trailing empty cells."""
        return self.joined.split(_JOIN)

    @property
    def width(self) -> int:
        """The number of cells."""
        return self.joined.count(_JOIN) + 1

    def cell(self, column: int) -> str:
        """One cell; empty beyond the row's end."""
        return self.joined.split(_JOIN, column + 1)[column] if column < self.width else ""

    @property
    def is_comment(self) -> bool:
        """Whether the line begins with "# ". A colour such as #ff0000 does not."""
        return self.joined.startswith("# ")

    def uncommented(self) -> "Row":
        """The row without its "# "."""
        return replace(self, joined=self.joined.removeprefix("# "))

    def holding(self, cells: Iterable[str]) -> "Row":
        """The same line with other cells."""
        return replace(self, joined=_JOIN.join(cells))


@dataclass(frozen=True)
class Sheet:
    """The rows of a file, less `margin` empty columns on the left."""

    name: str
    text: str  # the whole file; a workbook's sheet is written out as CSV
    delimiter: str
    rows: list[Row]
    is_whole: bool  # otherwise the file goes on after `rows`
    margin: int
    options: TableOptions
    notes: list[str]

    def place(self, row: Row, column: int) -> str:
        """Where a user finds a cell."""
        return f"line {row.line}, column {column + self.margin + 1}"

    def decimal_mark(self, cells: Iterable[tuple[str, str]]) -> str:
        """The decimal mark, from the (place, cell) pairs of the data."""
        return decimal_mark(cells, self.name, self.delimiter, self.options)


def read_sheet(
    path: Path,
    key: str | None,
    options: TableOptions = AS_USUAL,
    most_rows: int = _MOST_ROWS,
    whole_text: bool = True,
) -> Sheet:
    """Read an .xlsx file, or any delimited text, and split its first `most_rows` rows into cells.

    Without `whole_text`, a long workbook is not read to its end.
    """
    notes: list[str] = []
    if path.suffix.lower() in WORKBOOKS:
        text, delimiter = _workbook(path, key, None if whole_text else most_rows + 1), ","
    elif key is not None:
        raise InputError(f"{path.name} has no sheets or arrays to choose from. Drop ':{key}'.")
    else:
        text = read_text(path, notes)
        if declared := re.match(r'"?sep=(.)"?[ \t]*(?=[\r\n])', text, re.IGNORECASE):
            text, delimiter = text[declared.end() :], declared[1]
        else:
            delimiter = find_delimiter(text, path.name, options)
    try:
        rows = [*islice(_filled(split(lines_of(text), delimiter)), most_rows + 1)]
    except csv.Error as error:
        raise InputError(f"{path.name} is not a valid table ({error}). Check its quotes.") from None
    if not rows:
        raise InputError(f"{path.name} is empty.")
    if margin := min(len(row.joined) - len(row.joined.lstrip(_JOIN)) for row in rows):
        rows = [replace(row, joined=row.joined[margin:]) for row in rows]
    return Sheet(path.name, text, delimiter, rows, len(rows) <= most_rows, margin, options, notes)


def _filled(records: Iterable[tuple[int, list[str]]]) -> Iterator[Row]:
    """The rows that are not blank, from (line number, cells)."""
    gap = False
    for line, cells in records:
        if joined := _JOIN.join(map(str.strip, cells)).rstrip(_JOIN):
            yield Row(line, joined, gap)
        gap = not joined


def _workbook(path: Path, key: str | None, most_rows: int | None) -> str:
    """The sheet that `key` names, or else the only one with numbers, as CSV."""
    import openpyxl

    def as_cell(value: object) -> str:
        return "" if value is None else " ".join(as_label(value).splitlines())

    require_readable(path)
    try:
        book = openpyxl.load_workbook(path, read_only=True, data_only=True)
        sheets = {}
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs record a wrong size
            if key in (None, sheet.title):
                stream = io.StringIO()
                rows = islice(sheet.values, most_rows and 2 * most_rows)  # some may be blank
                csv.writer(stream).writerows(map(as_cell, row) for row in rows)
                sheets[sheet.title] = stream.getvalue()
        book.close()
    except Exception as error:  # openpyxl passes on whatever zip and XML raise
        raise InputError(
            f"{path.name} is not a readable workbook ({error}). Save it again."
        ) from None
    if key is not None and not sheets:
        raise unknown(f"sheet of {path.name}", key, book.sheetnames)
    tables = [title for title, text in sheets.items() if _has_numbers(text)]
    if len(tables) > 1:
        raise InputError(
            f"{path.name} has several sheets with numbers: {listing(tables)}. "
            f"Choose one, as in {path.name}:{tables[0]}."
        )
    return sheets[tables[0]] if tables else max(sheets.values(), key=len)


def _has_numbers(text: str) -> bool:
    rows = islice(_filled(split(lines_of(text), ",")), 60)
    return any(is_number(cell) for row in rows for cell in row.cells)
