"""Delimited text and Excel sheets as rows of cells, with nothing yet interpreted."""

import csv
import re
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from semres.errors import InputError, listing, unknown
from semres.inputs.numbers import is_number
from semres.inputs.table import read_text, require_size
from semres.labels import as_label

_JOIN = "\x1f"  # between the cells of a `Row`
_WHITESPACE = " "  # as a delimiter: any run of spaces
_ONE_COLUMN = "\x1e"  # a delimiter that no text holds
_TITLE_ROOM = 50  # rows beyond the size limit that could be titles and notes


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


@dataclass(frozen=True)
class Sheet:
    """The rows of a file, less `margin` empty columns on the left."""

    name: str
    rows: list[Row]
    margin: int
    likely_mark: str  # the decimal mark that usually goes with its delimiter
    notes: list[str]

    def place(self, row: Row, column: int) -> str:
        """Where a user finds a cell."""
        return f"line {row.line}, column {column + self.margin + 1}"


def read_sheet(path: Path, key: str | None) -> Sheet:
    """Read an .xlsx file, or any delimited text."""
    notes: list[str] = []
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        rows, delimiter = _workbook(path, key), ","
    elif key is not None:
        raise InputError(f"{path.name} has no sheets or arrays to choose from. Drop ':{key}'.")
    else:
        lines = re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", read_text(path, notes))
        declared = re.fullmatch(r'"?sep=(.)"?\s*', lines[0], re.IGNORECASE) if lines else None
        if declared:
            lines[0] = "\n"
        delimiter = declared[1] if declared else _delimiter(lines)
        try:
            rows = _collect(_split(lines, delimiter), path.name)
        except csv.Error as error:
            raise InputError(
                f"{path.name} is not a valid table ({error}). Check its quotes."
            ) from None
    if not rows:
        raise InputError(f"{path.name} is empty.")
    margin = min(len(row.joined) - len(row.joined.lstrip(_JOIN)) for row in rows)
    rows = [Row(row.line, row.joined[margin:], row.after_gap) for row in rows]
    return Sheet(path.name, rows, margin, "," if delimiter == ";" else ".", notes)


def _collect(records: Iterable[tuple[int, list[str]]], name: str) -> list[Row]:
    """The rows that are not blank, from (line number, cells). Stop early if they are too many."""
    rows = []
    gap = False
    for line, cells in records:
        if joined := _JOIN.join(map(str.strip, cells)).rstrip(_JOIN):
            rows.append(Row(line, joined, gap))
        gap = not joined
        if len(rows) % 1000 == 0 and any(row.width > 1 for row in rows[-2:]):
            require_size(len(rows) - _TITLE_ROOM, name)  # one column may be a condensed matrix
    return rows


def _split(lines: list[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """The line number and the cells of each row."""
    if delimiter == _WHITESPACE:
        for number, line in enumerate(lines, 1):
            yield number, _words(line)
    else:
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        for cells in reader:
            yield reader.line_num, cells


def _words(line: str) -> list[str]:
    """Split at spaces, but not inside double quotes, nor after the # that begins a comment."""
    if '"' in line and line.count('"') % 2 == 0:
        words = [word.strip('"') for word in shlex.split(line.replace("'", "’"), posix=False)]
    else:
        words = line.split()
    if len(words) > 1 and words[0] == "#":
        return [f"# {words[1]}", *words[2:]]
    return words


def _delimiter(lines: list[str]) -> str:
    """The delimiter that splits most lines and makes the most of their cells numbers."""
    filled = [line[:2000] for line in lines[:60] if line.strip(" \t\r\n,;")]
    sample = filled[len(filled) // 4 :]  # titles come first
    if _is_one_column_with_commas(filled):
        return _ONE_COLUMN

    def share_of_numbers(delimiter: str) -> float:
        rows = [cells for _, cells in _split(sample, delimiter)]
        if delimiter != _ONE_COLUMN and sum(len(row) > 1 for row in rows) * 2 < len(rows):
            return -1
        cells = [cell.strip() for row in rows for cell in row if cell.strip()]
        return sum(map(is_number, cells)) / max(len(cells), 1)

    return max(("\t", ";", "|", ",", _WHITESPACE, _ONE_COLUMN), key=share_of_numbers)


def _is_one_column_with_commas(lines: list[str]) -> bool:
    """Whether lines like "0,25" are one number with a decimal comma, and not two whole numbers.

    They are if the header has no comma; or, with no header, if some line has no comma, or has a
    leading zero or five digits after it.
    """
    numbers = [line.strip() for line in lines if re.match(r"\s*[-+]?\d", line)]
    if not numbers or not all(re.fullmatch(r"[-+]?\d+(,\d+([eE][-+]?\d+)?)?", n) for n in numbers):
        return False
    first = lines.index(next(line for line in lines if line.strip() == numbers[0]))
    if first and "," in lines[first - 1]:
        return False
    return first > 0 or any("," not in n or re.search(r",0\d|,\d{5}", n) for n in numbers)


def _workbook(path: Path, key: str | None) -> list[Row]:
    import openpyxl

    def text(value: object) -> str:
        return "" if value is None else as_label(value)

    try:
        book = openpyxl.load_workbook(path, read_only=True, data_only=True)
        sheets = {}
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs record a wrong size
            if key in (None, sheet.title):
                records = enumerate(([*map(text, row)] for row in sheet.values), 1)
                sheets[sheet.title] = _collect(records, path.name)
        book.close()
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever zip and XML raise
        raise InputError(
            f"{path.name} is not a readable workbook ({error}). Save it again."
        ) from None
    if key is not None and not sheets:
        raise unknown(f"sheet of {path.name}", key, book.sheetnames)
    tables = {
        title: rows
        for title, rows in sheets.items()
        if any(is_number(c) for r in rows[:60] for c in r.cells)
    }
    if len(tables) > 1:
        raise InputError(
            f"{path.name} has several sheets with numbers: {listing(tables)}. "
            f"Choose one, as in {path.name}:{next(iter(tables))}."
        )
    return next(iter(tables.values()), [])
