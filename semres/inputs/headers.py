"""Where a sheet's titles and header end, and its numbers begin."""

import re
from contextlib import suppress
from itertools import pairwise
from typing import Any

from semres.errors import InputError
from semres.inputs.cells import Row, Sheet
from semres.inputs.numbers import MISSING, is_number, is_text, parse
from semres.inputs.table import LABEL_NAMES
from semres.labels import is_numbering


def split_header(sheet: Sheet, rows: list[Row], square: bool) -> tuple[list[str], list[Row]]:
    """Titles are the lines above the header or, if there is none, the first lines of text."""
    width = max((row.width for row in rows[len(rows) // 4 :]), default=0)
    start = 0
    header: list[str] = []
    for place, row in enumerate(rows[: min(20, len(rows) - 1)]):
        if header and width == 1 and re.search(r"\d|^#", row.joined):
            break  # a spoilt value, not a second heading
        if square and _lacks_only_diagonal(rows[place:]):
            # Its first row repeats its first column, just as numeric labels would.
            if not _like_labels(row.cells, rows[place + 1]):
                sheet.notes.append(
                    f"{sheet.name}: the first row and column were read as data. If they are labels, "
                    "write a name in the corner."
                )
                break
            sheet.notes.append(
                f"{sheet.name}: the first row and column were read as labels. If they are data, "
                "fill in the diagonal."
            )
        if _is_header(row.cells, rows[place + 1 :], width, square):
            start, header = place + 1, row.cells
            if square and row.width > 2:
                break
        elif not any(map(is_number, row.cells)) and is_text(row.cell(0)) and not header:
            if row.width == width > 1:
                break  # an item whose values are all missing
            start = place + 1
        elif header or row.width >= width - 1 or not is_text(row.cell(0)):
            break
    if titles := rows[: start - bool(header)]:
        sheet.notes.append(
            f"{sheet.name}: the title, down to line {titles[-1].line}, was left out."
        )
    body = rows[start:]
    if header and body and body[0].width == 1 and body[0].joined.lower() in LABEL_NAMES - {*header}:
        body = body[1:]  # pandas gives the name of the index a row of its own
    if not body:
        raise InputError(f"{sheet.name} has no rows of numbers.")
    return header, body


def _lacks_only_diagonal(rows: list[Row]) -> bool:
    """Whether the rows could be a full matrix with no labels, and with its diagonal missing."""
    return (
        len(rows) == rows[0].width > 2
        and all(row.cell(place).lower() in MISSING for place, row in enumerate(rows))
        and all(map(is_number, [*rows[0].cells[1:], *rows[-1].cells[: len(rows) - 1]]))
        and is_number(rows[1].cell(2))
    )


def _like_labels(cells: list[str], below: Row) -> bool:
    """Numbers that rise; or whole ones, after an empty corner or above fractions."""
    corner, rest = cells[0], cells[1:]
    if all(first < second for first, second in pairwise(map(_value, rest))):
        return True
    whole = all(cell.isdecimal() for cell in below.cells[2:])
    return are_codes(rest) and not (corner and whole)


def _value(cell: str) -> Any:
    """A cell as a number if it is one, so that 434 meets 4.34E+02."""
    for mark in ".,":
        with suppress(ValueError):
            return parse([cell], mark).item() if is_number(cell) else cell
    return cell


def _is_header(cells: list[str], below: list[Row], width: int, square: bool) -> bool:
    corner, rest = cells[0], cells[1:]
    if len(cells) < width - 1 or (square and len(cells) < width == 2):
        return False
    if not square and is_number(corner) and not counts_up(cells):
        return False  # a value, perhaps with its label after it
    if not any(map(is_number, rest)) and any(map(is_text, rest or [corner])):
        return not square or len(cells) > 1 or width == 1
    return _heads_matrix(cells, below) if square else _heads_points(cells, below)


def _heads_matrix(cells: list[str], below: list[Row]) -> bool:
    """Whether a row with numbers in it holds the labels of a square matrix."""
    corner, rest = cells[0], cells[1:]
    down = {row.cell(0) for row in below}
    values_down = {*map(_value, down)}
    words = sum(map(is_text, rest))
    one_row_too_many = len(cells) == len(below) and all(row.width >= len(cells) for row in below)
    return any(
        [
            not is_number(corner) and {*map(_value, rest)} == values_down,
            not corner and (words or are_codes(rest)),
            is_text(corner) and len(rest) == len(below) and are_codes(rest) and are_codes([*down]),
            2 * words > len(rest),
            one_row_too_many and ({*map(_value, cells)} == values_down or are_codes(cells)),
        ]
    )


def _heads_points(cells: list[str], below: list[Row]) -> bool:
    """Whether a row with numbers in it names the columns, as pandas does with 0, 1, 2, ..."""
    corner, rest = cells[0], cells[1:]
    if not corner or corner.lower() in LABEL_NAMES:
        words = any(map(is_text, rest))
        return counts_up(rest) or (words and not (corner and is_number(below[0].cell(0))))
    numbered = rest if is_text(corner) else cells
    if not is_numbering(numbered):
        return False
    # Among whole numbers such a row could be data, and "0,1" often is.
    fractions = [not cell.lstrip("-").isdigit() for cell in below[0].cells[-len(numbered) :]]
    if len(numbered) > 2:
        return any(fractions)
    return cells == ["0", "1"] and all(fractions) and all("." in row.cell(0) for row in below)


def are_codes(cells: list[str]) -> bool:
    return len(set(cells)) == len(cells) > 1 and all(cell.isdecimal() for cell in cells)


def counts_up(cells: list[str]) -> bool:
    return bool(cells) and (is_numbering(cells) or is_numbering(["0", *cells]))
