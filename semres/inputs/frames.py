"""Long tables of text and numbers, such as trials or pairs, read by pandas in one pass."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import dropwhile, islice

import numpy as np
import pandas as pd

from semres.errors import InputError, listing
from semres.inputs.cells import Row, Sheet, read_sheet
from semres.inputs.dialects import WHITESPACE, lines_of, split
from semres.inputs.numbers import MISSING, is_number, is_text, parse
from semres.inputs.options import ReadingOptions
from semres.inputs.table import FilePath, clean, existing
from semres.labels import repeated

_SAMPLE = 200  # the rows that show the header, the kind of each column and the decimal mark
_CODE = re.compile(r"0\d+|\d{16,}")  # an id whose digits a float would not keep


def read_frame(
    source: FilePath | pd.DataFrame,
    notes: list[str],
    *,
    sep: str | None = None,
    decimal: str | None = None,
) -> pd.DataFrame:
    """A table with a header, from delimited text or xlsx. A DataFrame is returned as it is.

    The index holds the file's line numbers. A column holds numbers, booleans or text, and NaN
    where a cell is missing. In a column of numbers, a cell that is no number stays text.
    """
    if isinstance(source, pd.DataFrame):
        return source
    options = ReadingOptions(sep=sep, decimal=decimal).for_role("")
    options = replace(options, own=frozenset({"sep", "decimal"}))  # there is no other file
    sheet = read_sheet(*existing(source), options, _SAMPLE)
    header, _ = find_header(sheet)
    if header is None:
        raise InputError(f"{sheet.name} has no header. Add a first line that names the columns.")
    frame = as_frame(sheet)
    notes += sheet.notes
    return frame


def find_header(sheet: Sheet) -> tuple[Row | None, list[Row]]:
    """The header if there is one, and the first rows of data.

    The header is the row with the most text above the first row of numbers.
    """
    sample = sheet.rows[:_SAMPLE]
    rows = [row for row in sample if not row.is_comment] or sample
    lower = rows[len(rows) // 2 :]
    width = _usual_width(lower)
    numeric = [place for place in range(width) if any(is_number(row.cell(place)) for row in lower)]
    numeric = [place for place in numeric if _holds_numbers([row.cell(place) for row in lower])]
    header, most_text = None, 0
    for row in sample[:60]:
        is_comment, row = row.is_comment, row.uncommented()  # numpy.savetxt marks its header so
        if is_comment and (row.width != width or any(map(is_number, row.cells))):
            continue
        has_text = not numeric or any(is_text(row.cell(place)) for place in numeric)
        if row.cells == [""] * (width - 1) + ["0"] and width > 1:
            header = row  # pandas' header for one unnamed column
        if not has_text and row.width >= width:
            break
        text = sum(map(is_text, row.cells))
        # R leaves out the corner cell.
        if has_text and row.width >= max(width - 1, min(width, 2)) and text > most_text:
            header, most_text = row, text
    if header:
        return header, [row for row in rows if row.line > header.line]
    return None, [*dropwhile(lambda row: row.width < width, rows)]


def _usual_width(rows: list[Row]) -> int:
    return Counter(row.width for row in rows).most_common(1)[0][0]


def as_frame(sheet: Sheet) -> pd.DataFrame:
    """All the rows of a sheet. Without a header, the columns are named 1, 2, 3, ..."""
    header, body = find_header(sheet)
    if not body:
        raise InputError(f"{sheet.name} has no rows below its header.")
    if titles := [row for row in sheet.rows[:_SAMPLE] if row.line < (header or body[0]).line]:
        sheet.notes.append(
            f"{sheet.name}: the title, down to line {titles[-1].line}, was left out."
        )
    names = _names(sheet, header, body)
    numeric = [
        column
        for column in range(len(names))
        if _holds_numbers([row.cell(column) for row in body])
        if not any(_CODE.fullmatch(row.cell(column)) for row in body)
    ]
    cells = ((sheet.place(row, column), row.cell(column)) for row in body for column in numeric)
    mark = sheet.decimal_mark(cells)
    skipped = header.line if header else body[0].line - 1
    data = _data_lines(sheet, skipped, len(names))
    frame = None
    with suppress(ValueError):  # pandas reads plain numbers fast, and fails on any other
        frame = _read_csv(sheet, data, skipped, len(names), numeric, mark)
    if frame is None:
        frame = _read_csv(sheet, data, skipped, len(names), [], mark)
        mark = sheet.decimal_mark(_distinct_cells(frame[numeric], names))
    frame = _without_other_rows(frame, header)
    for column in frame:
        frame[column] = _typed(frame[column], mark, column in numeric)
    frame.columns = pd.Index(names)
    return frame.drop(
        columns=[
            name for name in names if name.startswith("Unnamed: ") and frame[name].isna().all()
        ]
    )


def _names(sheet: Sheet, header: Row | None, body: list[Row]) -> list[str]:
    width = _usual_width(body)
    if header is None:
        return [str(column + 1) for column in range(width)]
    cells = header.cells
    if len(cells) == width - 1 and len({row.cell(0) for row in body}) == len(body):
        cells = ["", *cells]  # R's row names
    names = [clean(cell) or f"Unnamed: {column}" for column, cell in enumerate(cells)]
    if twice := repeated(names):
        raise InputError(f"{sheet.name} has several columns headed {listing(twice)}. Rename them.")
    return names


def _holds_numbers(cells: list[str]) -> bool:
    return sum(map(is_number, cells)) >= sum(map(is_text, cells))


def _data_lines(sheet: Sheet, skipped: int, width: int) -> bytes:
    """The text below the header, with comments blanked and without a closing remark."""
    text = sheet.text[sum(map(len, islice(lines_of(sheet.text), skipped))) :]
    if "# " in text:
        text, comments = re.subn(r"(?<![^\r\n])# [^\r\n]*", "", text)
        if comments:
            sheet.notes.append(f"{sheet.name}: lines that begin with '# ' were left out.")
    tail = [*lines_of(text[-5000:])]
    remark = end = 0
    for line in reversed(tail if width > 1 else []):
        cells = [cell for _, row in split([line], sheet.delimiter) for cell in row if cell.strip()]
        if len(cells) >= width or any(map(is_number, cells[-1:] if len(cells) == 1 else cells[1:])):
            break
        remark += len(line)
        end = end if cells else remark  # only what a blank line sets off
    if end and re.search(r"\w", text[-end:]):
        sheet.notes.append(f"{sheet.name}: the text below the table was left out.")
    return text[: len(text) - end].encode()


def _read_csv(
    sheet: Sheet, data: bytes, skipped: int, width: int, numeric: list[int], mark: str
) -> pd.DataFrame:
    """The `numeric` columns as floats and the others as text, indexed by line."""
    first_rows = islice(split(lines_of(sheet.text), sheet.delimiter), _SAMPLE)
    room = max(len(cells) for line, cells in first_rows if line > skipped)
    places = range(-sheet.margin, max(width, room - sheet.margin))
    try:
        frame = pd.read_csv(
            io.BytesIO(data),
            sep=r"\s+" if sheet.delimiter == WHITESPACE else sheet.delimiter,
            names=[str(place) for place in places],
            dtype={str(place): float if place in numeric else object for place in places},
            decimal=mark,
            na_values={
                str(place): ["", "NA", "nan", "NaN"] if place in numeric else [""]
                for place in places
            },
            keep_default_na=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except pd.errors.ParserError as error:
        line = re.search(r"in line (\d+)", str(error))
        raise _ragged(sheet, int(line[1]) + skipped if line else None) from None
    frame.columns = pd.Index(places)
    frame.index = pd.RangeIndex(skipped + 1, skipped + 1 + len(frame), name="line")
    if (spare := frame.loc[:, width:].notna().any(axis=1)).any():
        raise _ragged(sheet, spare.idxmax())
    return frame.loc[:, 0 : width - 1]


def _ragged(sheet: Sheet, line: int | None) -> InputError:
    if line is None:
        return InputError(f"{sheet.name} is not a valid table. Check its quotes.")
    return InputError(
        f"Line {line} of {sheet.name} has more cells than the header. A cell that holds "
        f"{sheet.delimiter!r} needs quotes."
    )


def _distinct_cells(frame: pd.DataFrame, names: list[str]) -> Iterator[tuple[str, str]]:
    for column in frame:
        for cell in frame[column].dropna().unique():
            yield f"the column {names[column]!r}", cell.strip()


def _without_other_rows(frame: pd.DataFrame, header: Row | None) -> pd.DataFrame:
    """Drop blank rows, and the headers that remain when files are joined."""
    other = frame.isna().all(axis=1)
    if header and header.width > 1:
        last = frame.shape[1] - 1
        other |= (frame[last] == header.cells[-1]) & (frame[last - 1] == header.cells[-2])
    return frame[~other].copy() if other.any() else frame.copy(deep=False)


def _typed(column: pd.Series, mark: str, is_numeric: bool) -> pd.Series:
    """A column in its own type. Each distinct cell of text is looked at once."""
    if column.dtype != float:
        codes, texts = pd.factorize(column)
        cells = [cell.strip() for cell in texts]
        words = {cell.lower() for cell in cells}
        values: list[object]
        if words & {"true", "false"} and words <= {"true", "false"} | MISSING:
            values = [{"true": True, "false": False}.get(cell.lower(), np.nan) for cell in cells]
        elif is_numeric:
            values = [_number_or_text(cell, mark) for cell in cells]
        else:
            values = [clean(cell) or np.nan for cell in cells]
        distinct = np.array([*values, np.nan], dtype=object)  # a missing cell has the code -1
        column = pd.Series(distinct[codes], column.index).infer_objects()
    if column.dtype == float and (column.abs() < 2**53).all() and (column == column.round()).all():
        return column.astype(np.int64)
    return column


def _number_or_text(cell: str, mark: str) -> float | str:
    try:
        return float(parse([cell], mark)[0])
    except ValueError:
        return cell
