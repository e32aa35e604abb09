"""Delimited text and workbooks as columns of cells."""

import csv
import io
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, compress, islice, repeat, zip_longest
from pathlib import Path
from statistics import mode
from typing import Any, Self

import numpy as np

from semres.checks import Floats, Integers
from semres.errors import InputError, listing, unknown
from semres.inputs.columns import Columns, Frame
from semres.inputs.files import damaged, read_text, require_library, resolve_path_and_key
from semres.inputs.headers import Head, Layout, find_header
from semres.inputs.numbers import (
    are_mostly_text,
    decimal_marks,
    holds_numbers,
    is_number,
    is_text,
    parse,
)
from semres.inputs.options import TableOptions
from semres.inputs.table import MOST_ITEMS, clean, require_size
from semres.labels import as_label

WORKBOOKS = (".xlsx", ".xlsm")
PARQUET = (".parquet", ".pq")
DELIMITERS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
# A row's cells stay joined by this, which takes a fraction of the memory. `strip` takes it off.
_JOIN = "\x1f"
_ROW_END = "\r"  # a quoted cell may hold a line feed, but no cell holds this
_OF_WORDS = ("texts", "labels", "groups")  # whose lines may hold numbers, spaces and "#"
_QUOTED = re.compile(r'(?<![^,;|\s])"((?:[^"]|"")*)"(?![^,;|\s])')


def read_columns(source: Any, options: TableOptions, layout: Layout = "headed") -> Columns:
    """The columns of delimited text, a workbook, a Parquet file or a DataFrame."""
    if not isinstance(source, str | os.PathLike):
        return Frame.of(source, options.role, options)
    path, key = resolve_path_and_key(source)
    if key is not None and path.suffix.lower() not in WORKBOOKS:
        raise InputError(f"{path.name} has no sheets or arrays to choose from. Drop ':{key}'.")
    if path.suffix.lower() in PARQUET:
        return Frame.of(read_parquet(path), path.name, options, is_file=True)
    notes: list[str] = []
    most = 3 * MOST_ITEMS if layout == "points" else None  # with room for blank lines
    if path.suffix.lower() in WORKBOOKS:
        delimiter, rows = ",", _workbook(path, key, most)
        lines = np.arange(len(rows)) + 1
    else:
        text = read_text(path, notes)
        if declared := re.match(r'"?sep=(.)"?[ \t]*(?=\n)', text, re.IGNORECASE):
            text, delimiter = text[declared.end() :], declared[1]
        else:
            delimiter = _find_delimiter(text, path.name, options)
        rows, lines = _split(text, delimiter, most, path.name, options)
        del text
    if len(rows) == most:
        require_size(len(rows), path.name)
    sheet = Sheet(path.name, options, notes, [], None, lines, rows, delimiter)
    sheet = _with_header(_only_table(sheet, layout), layout)
    return TextFrame.of_sheet(sheet) if options.role == "trials" else sheet


def read_parquet(path: Path) -> Any:
    """The DataFrame in a Parquet file."""
    import pandas as pd

    require_library("pyarrow", path)
    try:
        return pd.read_parquet(path)
    except Exception as error:  # Arrow has its own errors
        raise damaged(path, error) from None


@dataclass
class Sheet(Columns):
    """The cells of a file. Once the header is found, every row has a cell under each heading."""

    rows: list[str]
    delimiter: str
    margin: int = 0  # the empty columns on the left, which are not in `rows`
    details: tuple[str, ...] = ()  # what was seen of its dialect
    row_word = "line"

    def text(self, column: int) -> list[str]:
        if len(self.headings) < 20:  # splitting many rows at once is several times faster
            blocks = (self.rows[row : row + 50_000] for row in range(0, len(self), 50_000))
            parts = (_JOIN.join(rows).split(_JOIN)[column :: len(self.headings)] for rows in blocks)
            return [*map(str.strip, chain.from_iterable(parts))]
        return [row.split(_JOIN, column + 1)[column].strip() for row in self.rows]

    def take(self, rows: Any) -> Self:
        if isinstance(rows, slice):
            return replace(self, rows=self.rows[rows], lines=self.lines[rows])
        places = np.arange(len(self))[rows].tolist()
        return replace(self, rows=[self.rows[row] for row in places], lines=self.lines[rows])

    def is_text(self, column: int) -> bool:
        return are_mostly_text([cells[column].strip() for cells in self._first_rows])

    def place(self, row: int, column: int) -> str:
        return super().place(row, column + self.margin)

    def numbers(self, columns: Sequence[int], strict: bool = True) -> Floats:
        mark = self.decimal_mark(columns)
        plain: Any = self.rows
        if mark == ",":
            self.details = ("decimal commas",)
            plain = (row.replace(".", "_").replace(",", ".") for row in plain)
        with suppress(ValueError):  # NumPy reads plain numbers fast, and fails on any other
            if self.rows:
                return np.loadtxt(plain, delimiter=_JOIN, usecols=columns, comments=None, ndmin=2)
        values = np.empty((len(self), len(columns)))
        step = 1 + 10_000 // len(columns)
        for start in range(0, len(self), step):
            rows = (row.split(_JOIN) for row in self.rows[start : start + step])
            cells = [row[column].strip() for row in rows for column in columns]
            numbers = parse(cells, mark)
            for gap in np.flatnonzero(np.isnan(numbers)).tolist() if strict else ():
                row, place = divmod(gap, len(columns))
                self._require_number(cells[gap], start + row, columns[place])
            values[start : start + step] = numbers.reshape(-1, len(columns))
        return values

    @cached_property
    def _first_rows(self) -> list[list[str]]:
        count = min(200, max(20, 10_000 // len(self.headings)))
        return [row.split(_JOIN) for row in self.rows[:count]]

    @cached_property
    def _has_commas(self) -> bool:
        return any(map(str.__contains__, self.rows, repeat(",")))

    def decimal_mark(self, columns: Sequence[int]) -> str:
        """The mark that some cell proves. "1,234" proves none, nor "1.234" between semicolons."""
        given = self.options.decimal
        if given and "decimal" in self.options.own:
            return given
        may_group = self.delimiter == ";" or (given == "," and self.delimiter != ",")
        if not (may_group or self._has_commas):
            return "."
        doubt = ""
        for cell, row, column in self._cells_with_marks(columns):
            if len(marks := decimal_marks(cell)) == 1:
                return marks[0]
            if marks and not doubt and ("," in cell or may_group):
                doubt = f"{cell!r} at {self.place(row, column)}"
        if not doubt:
            return "."
        numeric = [column for column in range(len(self.headings)) if not self.is_text(column)]
        for cell, _, _ in self._cells_with_marks(numeric):
            if len(marks := decimal_marks(cell)) == 1:
                return marks[0]
        if given:
            return given
        comma, point = (self.options.flag("decimal", mark) for mark in ",.")
        raise InputError(
            f"{self.name} has {doubt}, which could be a fraction or thousands. Say which is the "
            f"decimal mark, with {comma} or {point} as needed."
        )

    def _cells_with_marks(self, columns: Sequence[int]) -> Iterator[tuple[str, int, int]]:
        for row, joined in enumerate(self.rows):
            cells = joined.split(_JOIN)
            for column in columns:
                if "," in cells[column] or "." in cells[column]:
                    yield cells[column].strip(), row, column


@dataclass
class TextFrame(Frame):
    """A sheet whose columns are categories of text, so that a cell which repeats is parsed once."""

    sheet: Sheet
    row_word = "line"

    @classmethod
    def of_sheet(cls, sheet: Sheet) -> Self:
        """Split all the rows in one pass."""
        import pandas as pd

        cells = pd.read_csv(
            io.BytesIO(_ROW_END.join(["", *sheet.rows, ""]).encode()),
            sep=_JOIN,
            lineterminator=_ROW_END,
            quoting=csv.QUOTE_NONE,
            header=None,
            dtype=object,
            na_filter=False,
        )
        for column in cells:
            codes, texts = pd.factorize(cells[column])
            if (stripped := [*map(str.strip, texts.tolist())]) != texts.tolist():
                codes, texts = pd.factorize(pd.Index(stripped, dtype=object)[codes])
            cells[column] = pd.Categorical.from_codes(codes, texts)
        shared = sheet.name, sheet.options, sheet.notes, sheet.headings
        return cls(*shared, index=None, lines=sheet.lines, frame=cells, is_file=True, sheet=sheet)

    def numbers(self, columns: Sequence[int], strict: bool = True) -> Floats:
        mark, values = self.sheet.decimal_mark(columns), np.empty((len(self), len(columns)))
        for place, column in enumerate(columns):
            cells = self.frame[column].array
            values[:, place] = parse(cells.categories.tolist(), mark)[cells.codes]
            for row in np.flatnonzero(np.isnan(values[:, place])).tolist() if strict else ():
                self._require_number(cells[row], row, column)
        return values


def _cells(row: str) -> list[str]:
    """A row's cells, up to the last that is filled."""
    return [cell.strip() for cell in row.rstrip().split(_JOIN)]


def _find_delimiter(text: str, name: str, options: TableOptions) -> str:
    """The first delimiter that splits most lines and leaves numbers, or else makes a rectangle."""
    if options.sep and "sep" in options.own:
        return options.sep
    start = text[: 300_000 + 5 * max(text.find("\n"), 0)]
    unquoted = _QUOTED.sub(lambda cell: "0" if holds_numbers(cell[1][:999]) else "q", start)
    lines = [line.strip(" ") for line in unquoted.split("\n", 200)[:200] if line.strip("\t ,;")]
    lines = [line for line in lines if not line.startswith("# ")][:60]
    if not options.sep and _is_one_column(lines, name, options):
        return _JOIN
    body = lines[len(lines) // 4 :]  # titles come first

    def fit(delimiter: str) -> tuple[bool, bool]:
        rows = [line.split(None if delimiter == " " else delimiter) for line in body]
        cells = [cell.strip() for row in rows for cell in row[:20] + row[20:][-5:]]
        numbers = sum(holds_numbers(cell[:999]) for cell in cells)
        unsplit = sum(  # such as "1.5 2" or "1.5,"
            bool(re.fullmatch(r"[-\d.,]*\d[\s,;|][-\d.,\s;|]*", cell)) and not holds_numbers(cell)
            for cell in cells
        )
        splits = 2 * sum(len(row) > 1 for row in rows) > len(rows) >= 2 * unsplit
        is_rectangle = len({*map(len, rows)}) == 1 and delimiter != " "
        return splits and numbers > 0, splits and not numbers and is_rectangle

    # The user's delimiter may be meant for another file, which is so if it does not fit this one.
    fits = {delimiter: fit(delimiter) for delimiter in [*(options.sep or ""), *DELIMITERS]}
    if options.role in _OF_WORDS:
        fits = {
            delimiter: (delimiter != " " and any(fit), False) for delimiter, fit in fits.items()
        }
    elif options.role == "trials" and any(any(fits[other]) for other in fits if other != " "):
        del fits[" "]  # trials need no numbers, and those in "item 3" are part of a name
    best = max(fits, key=lambda delimiter: fits[delimiter])
    if options.sep and best != options.sep and _is_one_column(lines, name, options):
        return _JOIN
    return best if any(fits[best]) else _JOIN


def _is_one_column(lines: list[str], name: str, options: TableOptions) -> bool:
    """Whether lines such as "3,25" or "6 500" are one number and not two; refused if in doubt."""
    places = [place for place, line in enumerate(lines) if re.match(r"\s*[-+−]?\d", line)]
    if not places or options.role in _OF_WORDS:
        return False
    numbers, above = [lines[place].strip() for place in places], lines[: places[0]][-1:]
    inner = " " if any(" " in number for number in numbers) else ","
    if not all(map(is_number, numbers)) or (above and inner in above[0]):
        return False
    if len({number.count(inner) for number in numbers}) > 1 or inner not in "".join(numbers):
        return True
    if any(re.search(rf"{inner}0\d|[eE]", number) for number in numbers):
        return True
    if inner == "," and options.decimal:
        return options.decimal == ","
    # All are below 1, or have as many decimals as a program writes.
    forms = (r"^0,", r",0$", r",\d{3}$", r",\d{4,}$")
    is_regular = any(all(re.search(form, number) for number in numbers) for form in forms)
    if not (above or is_regular or any(re.search(r",\d{5}", number) for number in numbers)):
        return False
    kind, one = ("a decimal comma", "decimal") if inner == "," else ("spaced thousands", "sep")
    raise InputError(
        f"{name} has lines like {numbers[0]!r}, which could be two numbers or one with {kind}. For "
        f"two, give {options.flag('sep', 'comma' if inner == ',' else 'space')}. For one, give "
        f"{options.flag(one, ',')} instead."
    )


def _split(
    text: str, delimiter: str, most: int | None, name: str, options: TableOptions
) -> tuple[list[str], Integers]:
    """The first `most` rows, and the line on which each ends."""
    if delimiter == " ":
        rows = [_JOIN.join(_words(line)) for line in text.split("\n")[:most]]
    elif '"' not in text:
        rows = text.replace(delimiter, _JOIN).split("\n")[:most]
    else:
        reader = csv.reader(
            (line + "\n" for line in text.split("\n")),
            delimiter=delimiter,
            skipinitialspace=True,
            strict=options.role == "texts",  # where no missing number would betray an open quote
        )
        rows, ends = [], []
        try:
            for cells in islice(reader, most):
                rows.append(_JOIN.join(cells))
                ends.append(reader.line_num)
        except csv.Error as error:
            raise InputError(f"{name} is not a valid table ({error}). Check its quotes.") from None
        return rows, np.array(ends, dtype=int)
    return rows, np.arange(len(rows)) + 1


def _words(line: str) -> list[str]:
    """Split at spaces, but not inside double quotes."""
    if '"' not in line or line.count('"') % 2:
        return line.split()
    return [quoted or word for quoted, word in re.findall(r'"([^"]*)"|(\S+)', line)]


def _workbook(path: Path, key: str | None, most: int | None) -> list[str]:
    """The first `most` rows of the sheet that `key` names, or else of the only one with numbers."""
    import openpyxl

    def as_cell(value: object) -> str:
        return "" if value is None else " ".join(as_label(value).splitlines())

    try:
        book = openpyxl.load_workbook(path, read_only=True, data_only=True)
        sheets = {}
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs record a wrong size
            if key in (None, sheet.title):
                rows = islice(sheet.values, most)
                sheets[sheet.title] = [_JOIN.join(map(as_cell, row)) for row in rows]
        book.close()
    except Exception as error:  # openpyxl passes on whatever zip and XML raise
        raise damaged(path, error) from None
    if not sheets:
        raise unknown(f"sheet of {path.name}", key, book.sheetnames)
    tables = [
        title
        for title, rows in sheets.items()
        if any(is_number(cell) for row in rows[:60] for cell in _cells(row))
    ]
    if len(tables) > 1:
        raise InputError(
            f"{path.name} has several sheets with numbers: {listing(tables)}. "
            f"Choose one, as in {path.name}:{tables[0]}."
        )
    return sheets[tables[0]] if tables else max(sheets.values(), key=len)


def _only_table(sheet: Sheet, layout: Layout) -> Sheet:
    """The rows without blank ones, a margin, comments, and remarks that a blank line sets off."""
    is_filled = np.fromiter(map(bool, map(str.strip, sheet.rows)), bool)
    sheet = replace(sheet, rows=[*compress(sheet.rows, is_filled)], lines=sheet.lines[is_filled])
    if not sheet.rows:
        raise InputError(f"{sheet.name} is empty.")
    while all(row.startswith(_JOIN) for row in sheet.rows):
        sheet = replace(sheet, rows=[row[1:] for row in sheet.rows], margin=sheet.margin + 1)
    if sheet.options.role not in _OF_WORDS:
        sheet = _without_comments(sheet)
    first = _cells(sheet.rows[0])
    end = len(sheet)
    while end > 1 and len(cells := _cells(sheet.rows[end - 1])) and is_text(cells[0]):
        is_narrow = len(cells) == 1 or sheet.delimiter == " "
        if not is_narrow or cells[0] in first or any(map(is_number, cells[1:])):
            break
        end -= 1
    is_set_off = end < len(sheet) and sheet.lines[end] > sheet.lines[end - 1] + 1
    if is_set_off and any(map(is_number, _cells(sheet.rows[end - 1]))):
        sheet.notes.append(f"{sheet.name}: the text from line {sheet.lines[end]} on was left out.")
        sheet = sheet.take(slice(end))
    return _transposed(sheet) if layout == "points" and sheet.options.transpose else sheet


def _without_comments(sheet: Sheet) -> Sheet:
    """Drop lines that begin with "# ", but for NumPy's header and GloVe's vector of "#"."""
    marks = ("# ", "#" + _JOIN) if sheet.delimiter == " " else ("# ",)
    is_kept = ~np.fromiter(map(str.startswith, sheet.rows, repeat(marks)), bool)
    if is_kept.all():
        return sheet
    if not is_kept.any():
        raise InputError(f"{sheet.name} has only comments: every line begins with '# '.")
    start, end = np.flatnonzero(is_kept)[[0, -1]]
    first, last = _cells(sheet.rows[start]), _cells(sheet.rows[end])
    for row in np.flatnonzero(~is_kept):
        cells = _cells(sheet.rows[row][2:])
        numbers = sum(map(is_number, cells))
        if sheet.delimiter == " " and is_text(last[0]) and numbers == len(cells) == len(last) - 1:
            is_kept[row] = True
        elif row == start - 1 and not numbers and len(cells) == len(first) > 1:
            is_kept[row], sheet.rows[row] = is_number(first[-1]), sheet.rows[row][2:]
    if not is_kept[start:].all():
        sheet.notes.append(f"{sheet.name}: lines that begin with '# ' were left out.")
    return sheet.take(is_kept)


def _transposed(sheet: Sheet) -> Sheet:
    """The columns as rows, without the titles above them."""
    rows = [*map(_cells, sheet.rows)]
    width = max(map(len, rows[len(rows) // 2 :]))
    while len(rows[0]) < width - 1:
        del rows[0]
    if len(rows[0]) == width - 1:
        rows[0].insert(0, "")  # R leaves out the corner cell
    columns = [_JOIN.join(cells) for cells in zip_longest(*rows, fillvalue="")]
    name = f"{sheet.name} (transposed)"
    return replace(sheet, name=name, rows=columns, lines=np.arange(len(columns)) + 1, margin=0)


def _with_header(sheet: Sheet, layout: Layout) -> Sheet:
    """The sheet with its headings, and with only its rows of data, all of one width."""
    head = [*map(_cells, sheet.rows[:24])]
    widths = [row.rstrip().count(_JOIN) + 1 for row in sheet.rows[:2000]]
    width = max(widths[len(widths) // 4 :]) if layout == "matrix" else mode(reversed(widths))
    has_counts = width > 2 and re.fullmatch(rf"\d+\s+{width - 1}", sheet.rows[0].strip())
    if has_counts and layout == "points" and sheet.delimiter in " \t":  # as word2vec begins
        head[0] = ["word", *(f"v{axis}" for axis in range(1, width))]
    place, start = find_header(
        Head(sheet.name, head, len(sheet), width, sheet.delimiter, layout, sheet.options)
    )
    header = [] if place is None else head[place]
    if titles := start if place is None else place:
        line = sheet.lines[titles - 1]
        sheet.notes.append(f"{sheet.name}: the title, down to line {line}, was left out.")
    body = sheet.take(slice(start, None))
    is_text_only = len(header) > 1 and not any(map(is_number, header))
    if is_text_only and sheet.rows[start - 1] in body.rows:  # joined files repeat their header
        body = body.take([row != sheet.rows[start - 1] for row in body.rows])
    if not body.rows or (len(sheet) == 1 and not any(map(holds_numbers, head[0]))):
        hint = " If that line is data, it needs a header above it." if layout == "headed" else ""
        raise InputError(f"{sheet.name} has no rows below its header.{hint}")
    if header and header[0] and len(header) == width - 1 and _has_row_names(body, layout):
        header = ["", *header]  # R leaves out the corner cell
    if layout != "headed" or not header:
        header += [""] * (width - len(header))
    body.headings = [*map(clean, header)]
    body.index = 0 if place is not None and not header[0] else None
    _make_rectangular(body)
    return body


def _has_row_names(body: Sheet, layout: Layout) -> bool:
    """Whether it is the first column that has no heading, and not the last."""
    names, cells = [row.partition(_JOIN)[0] for row in body.rows], _cells(body.rows[0])
    if len({*names}) < len(names):
        return False
    if all(map(str.isdecimal, names)):
        return True
    # Below a header of texts, a cell too many is more likely an unquoted comma.
    return body.options.role not in _OF_WORDS and (is_text(cells[0]) or not is_text(cells[-1]))


def _make_rectangular(sheet: Sheet) -> None:
    """Pad the short rows, and refuse long ones. Between spaces, a label may be several words."""
    width = len(sheet.headings)
    widths = np.fromiter(map(str.count, sheet.rows, repeat(_JOIN)), int) + 1
    for row in np.flatnonzero(widths != width).tolist():
        cells = sheet.rows[row].rstrip().split(_JOIN)
        if (spare := len(cells) - width) > 0:
            if sheet.delimiter != " " or is_number(cells[spare]):
                raise InputError(
                    f"Line {sheet.lines[row]} of {sheet.name} has {len(cells)} cells, where the "
                    f"table has {width}. A cell that holds {sheet.delimiter!r} needs quotes."
                )
            cells[: spare + 1] = [" ".join(cells[: spare + 1])]
        sheet.rows[row] = _JOIN.join(cells) + _JOIN * (width - len(cells))
