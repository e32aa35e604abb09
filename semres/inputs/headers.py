"""Where a sheet's titles and header end, and its numbers begin."""

import re
from contextlib import suppress
from itertools import pairwise
from typing import Any

from semres.errors import InputError
from semres.inputs.cells import Row, Sheet
from semres.inputs.names import LABEL_NAMES, are_codes, counts_up
from semres.inputs.numbers import MISSING, is_number, is_text, parse
from semres.inputs.table import clean
from semres.labels import is_numbering


def split_header(sheet: Sheet, rows: list[Row], square: bool) -> tuple[list[str], list[Row]]:
    """The cells of the header (none if it has none), and the rows of data below it.

    Titles are left out: the lines above the header or, without a header, the first lines of text.
    """
    width = max((row.width for row in rows[len(rows) // 4 :]), default=0)
    start = 0
    header: list[str] = []
    for place, row in enumerate(rows[: min(20, len(rows) - 1)]):
        if header and width == 1 and re.search(r"\d|^#", row.joined):
            break  # a spoilt value, not a second heading
        if len(header) >= width > 1 and row.cell(0) and _has_data(row):
            break  # even if it is 0, 1, 2, ...
        if square and _has_labels_and_a_number_in_the_corner(sheet, rows[place:]):
            start, header = place + 1, ["", *row.cells[1:]]
            break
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
    if titles := rows[: start - 1 if header else start]:
        sheet.notes.append(
            f"{sheet.name}: the title, down to line {titles[-1].line}, was left out."
        )
    body = rows[start:]
    if header and body and body[0].width == 1 and body[0].joined.lower() in LABEL_NAMES - {*header}:
        body = body[1:]  # pandas gives the name of the index a row of its own
    if not body or (len(rows) == 1 and not any(map(is_number, rows[0].cells))):
        raise InputError(f"{sheet.name} has no rows of numbers.")
    return header, body


def _has_data(row: Row) -> bool:
    return row.cell(0).lower() not in LABEL_NAMES and any(map(is_number, row.cells))


def _has_labels_and_a_number_in_the_corner(sheet: Sheet, rows: list[Row]) -> bool:
    """Whether the first row and column of a matrix of nothing but numbers are its labels.

    They are if the user says so, or if they are the same whole numbers around a body of fractions
    that has no such row. Among whole numbers they could be one more item.
    """
    first = rows[0].cells
    if not (len(rows) == len(first) > 3 and all(map(is_number, first))):
        return False
    if "label" in sheet.options.own and "1" in sheet.options.label_columns:
        return True
    codes = [clean(cell) for cell in first[1:]]
    if not (float(_value(first[0])) in (0, 1) and len(rows) > 5 and are_codes(codes)) or set(
        codes
    ) != {clean(row.cell(0)) for row in rows[1:]}:
        return False
    if any(all(clean(cell).isdecimal() for cell in row.cells) for row in rows[1:]):
        return False
    if sheet.options.role == "distance" and _could_be_distances(codes, rows[1:]):
        return False
    sheet.notes.append(
        f"{sheet.name}: the first row and column were read as labels, since only they are whole "
        "numbers. If they are data, give the matrix labels."
    )
    return True


def _could_be_distances(codes: list[str], below: list[Row]) -> bool:
    """Whether whole numbers in a first row are of the same size as the numbers below them.

    Numbers that count up must also make triangles with the next row.
    """
    first = [*map(int, codes)]
    second = [_value(cell) for cell in below[0].cells[1:] if is_number(cell)]
    if counts_up(codes):
        sides = zip(first, second, strict=False)
        return len(first) == len(second) and all(abs(a - b) <= first[0] for a, b in sides)
    return max(second, default=0) / 3 <= max(first) <= 3 * max(second, default=0)


def _lacks_only_diagonal(rows: list[Row]) -> bool:
    """Whether the rows could be a full matrix with no labels, and with its diagonal missing."""
    return (
        len(rows) == rows[0].width > 2
        and all(row.cell(place).lower() in MISSING for place, row in enumerate(rows))
        and all(map(is_number, [*rows[0].cells[1:], *rows[-1].cells[: len(rows) - 1]]))
        and is_number(rows[1].cell(2))
    )


def _like_labels(cells: list[str], below: Row) -> bool:
    """Whether a first row of numbers is more likely labels than data.

    It is if the numbers rise. Distinct whole numbers also count, if the corner cell is empty or
    the row below has fractions.
    """
    corner, rest = cells[0], cells[1:]
    if all(first < second for first, second in pairwise(map(_value, rest))):
        return True
    fractions_below = not all(cell.isdecimal() for cell in below.cells[2:])
    return are_codes(rest) and (not corner or fractions_below)


def _value(cell: str) -> Any:
    """A cell as a number if it is one, so that 434 equals 4.34E+02."""
    for mark in ".,":
        with suppress(ValueError):
            return parse([cell], mark).item() if is_number(cell) else cell
    return cell


def _is_header(cells: list[str], below: list[Row], width: int, square: bool) -> bool:
    """Whether a row names the columns of the rows below it, which are `width` cells wide."""
    corner, rest = cells[0], cells[1:]
    if cells == ["", "0"] and width == 2:
        return True  # pandas' header for one unnamed column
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
    first_column = {row.cell(0) for row in below}
    row_labels = {_value(cell) for cell in first_column}
    words = sum(map(is_text, rest))

    repeats_first_column = not is_number(corner) and set(map(_value, rest)) == row_labels
    follows_empty_corner = not corner and (words > 0 or are_codes(rest))
    codes_on_both_sides = (
        is_text(corner)
        and len(rest) == len(below)
        and are_codes(rest)
        and are_codes(list(first_column))
    )
    mostly_words = 2 * words > len(rest)
    # With no corner cell, the matrix would have one row too many if this row were data.
    labels_without_corner = (
        len(cells) == len(below)
        and all(row.width >= len(cells) for row in below)
        and (set(map(_value, cells)) == row_labels or are_codes(cells))
    )
    return (
        repeats_first_column
        or follows_empty_corner
        or codes_on_both_sides
        or mostly_words
        or labels_without_corner
    )


def _heads_points(cells: list[str], below: list[Row]) -> bool:
    """Whether a row with numbers in it names the columns, as pandas does with 0, 1, 2, ..."""
    corner, rest = cells[0], cells[1:]
    if not corner or corner.lower() in LABEL_NAMES:
        words = any(map(is_text, rest))
        is_above_labels = not corner and len(rest) > 1 and is_text(below[0].cell(0))
        has_names = words and not (corner and is_number(below[0].cell(0)))
        return counts_up(rest) or has_names or (is_above_labels and are_codes(rest))
    numbered = rest if is_text(corner) else cells
    if not is_numbering(numbered):
        return False
    if len(numbered) > 3 and not is_text(corner):
        return True
    # Among whole numbers a shorter row could be data, and "0,1" often is.
    fractions = [not cell.lstrip("-").isdigit() for cell in below[0].cells[-len(numbered) :]]
    if len(numbered) > 2:
        return any(fractions)
    return cells == ["0", "1"] and all(fractions) and all("." in row.cell(0) for row in below)
