"""Which cells of a sheet are titles, a header, labels and numbers."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from semres.errors import InputError, listing
from semres.inputs.cells import Row, Sheet
from semres.inputs.numbers import decimal_mark, is_number, is_text, parse
from semres.inputs.table import LABEL_NAMES, Table, clean
from semres.labels import is_numbering


def interpret(sheet: Sheet, square: bool) -> Table:
    """Read a square matrix, or else one point to a row. Cells that are absent become NaN."""
    header, body = _split_header(sheet, _without_notes(sheet), square)
    width = max(row.width for row in body)
    skipped = _label_columns(sheet, header, body, width, square)
    names = None
    if header:
        # R leaves out the corner cell above the labels.
        short = (
            skipped
            and header[0]
            and len(header) == width - 1
            and (not square or len(header) >= len(body))
        )
        header = [""] * bool(short) + header
        names = [clean(cell) for place, cell in enumerate(header) if place not in skipped]
        width = max(width, len(header))
    labels = [clean(row.cell(skipped[-1])) for row in body] if skipped else None
    if labels and "" in labels:
        place = sheet.place(body[labels.index("")], skipped[-1])
        raise InputError(f"{sheet.name} has no label at {place}. Fill it in.")

    columns = [column for column in range(width) if column not in skipped]
    if not columns:
        raise InputError(f"{sheet.name} has no numbers, from line {body[0].line} on.")
    mark = _mark(sheet, body, columns)
    values = np.full((len(body), len(columns)), np.nan)
    for target, row in zip(values, body, strict=True):
        cells = row.cells
        for column in sorted(skipped, reverse=True):
            del cells[column : column + 1]
        try:
            target[: len(cells)] = parse(cells, mark)
        except ValueError as error:
            place = error.args[0]
            raise InputError(
                f"{sheet.name} has {cells[place][:40]!r} at {sheet.place(row, columns[place])}, where "
                "a number belongs. Correct it; a list of pairs must be pivoted into a matrix."
            ) from None
        if not square and np.isnan(target).any():
            place = sheet.place(row, columns[np.isnan(target).argmax()])
            raise InputError(
                f"{sheet.name} has NaN (a missing value) at {place}. Fill it in, or delete the row."
            )
    if (
        labels
        and labels[-1].lower() in ("total", "sum", "mean", "average")
        and any(
            np.allclose(values[-1], summary(values[:-1], axis=0), rtol=1e-3)
            for summary in (np.sum, np.mean)
        )
    ):
        raise InputError(
            f"{sheet.name} ends with a summary row, at line {body[-1].line}. Delete it."
        )
    return Table(sheet.name, values, labels, names, sheet.notes, from_cells=True)


def _without_notes(sheet: Sheet) -> list[Row]:
    """Drop comment lines, and lines of prose that a blank line sets off below the table."""

    def prose(row: Row) -> bool:
        return not any(map(is_number, row.cells))

    width = max(row.width for row in sheet.rows)
    rows: list[Row] = []
    for row in sheet.rows:
        if not row.joined.startswith("# ") or (rows and not prose(row) and row.width == width):
            rows.append(row)
        elif not rows and row.width >= width > 1:  # numpy.savetxt marks its header so
            rows.append(replace(row, joined=row.joined[2:]))
    end = len(rows)
    while end and prose(rows[end - 1]) and rows[end - 1].width == 1:
        end -= 1
    if (
        0 < end < len(rows)
        and rows[end].after_gap
        and not any(rows[end].joined in r.cells for r in rows[:5])
    ):
        sheet.notes.append(f"{sheet.name}: the text from line {rows[end].line} on was left out.")
        del rows[end:]
    return rows


def _split_header(sheet: Sheet, rows: list[Row], square: bool) -> tuple[list[str], list[Row]]:
    """Titles are the lines above the header or, if there is none, the first lines of text."""
    width = max((row.width for row in rows[len(rows) // 4 :]), default=0)
    start = 0
    header: list[str] = []
    for place, row in enumerate(rows[: min(20, len(rows) - 1)]):
        if header and width == 1 and re.search(r"\d|^#", row.joined):
            break  # a spoilt value, not a second heading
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


def _is_header(cells: list[str], below: list[Row], width: int, square: bool) -> bool:
    corner, rest = cells[0], cells[1:]
    if len(cells) < width - 1 or (square and len(cells) < width == 2):
        return False
    if not square and is_number(corner) and not _counts_up(cells):
        return False  # a value, perhaps with its label after it
    if not any(map(is_number, rest)) and any(map(is_text, rest or [corner])):
        return not square or len(cells) > 1 or width == 1
    return _heads_matrix(cells, below) if square else _heads_points(cells, below)


def _heads_matrix(cells: list[str], below: list[Row]) -> bool:
    """Whether a row with numbers in it holds the labels of a square matrix."""
    corner, rest = cells[0], cells[1:]
    down = {row.cell(0) for row in below}
    words = sum(map(is_text, rest))
    one_row_too_many = len(cells) == len(below) and all(row.width >= len(cells) for row in below)
    return any(
        [
            not is_number(corner) and set(rest) == down,
            not corner and (words or _are_codes(rest)),
            is_text(corner)
            and len(rest) == len(below)
            and _are_codes(rest)
            and _are_codes([*down]),
            2 * words > len(rest),
            one_row_too_many and (set(cells) == down or _are_codes(cells)),
        ]
    )


def _heads_points(cells: list[str], below: list[Row]) -> bool:
    """Whether a row with numbers in it names the columns, as pandas does with 0, 1, 2, ..."""
    corner, rest = cells[0], cells[1:]
    if not corner or corner.lower() in LABEL_NAMES:
        words = any(map(is_text, rest))
        return _counts_up(rest) or (words and not (corner and is_number(below[0].cell(0))))
    numbered = rest if is_text(corner) else cells
    if not is_numbering(numbered):
        return False
    # Among whole numbers such a row could be data, and "0,1" often is.
    fractions = [not cell.lstrip("-").isdigit() for cell in below[0].cells[-len(numbered) :]]
    if len(numbered) > 2:
        return any(fractions)
    return cells == ["0", "1"] and all(fractions) and all("." in row.cell(0) for row in below)


def _are_codes(cells: list[str]) -> bool:
    return len(set(cells)) == len(cells) > 1 and all(cell.isdecimal() for cell in cells)


def _counts_up(cells: list[str]) -> bool:
    return bool(cells) and (is_numbering(cells) or is_numbering(["0", *cells]))


def _label_columns(
    sheet: Sheet, header: list[str], body: list[Row], width: int, square: bool
) -> list[int]:
    """The columns that hold no data. The last of them holds the labels."""

    def wordy(column: int) -> bool:
        return 2 * sum(is_text(row.cell(column)) for row in body[:200]) > len(body[:200])

    first = [row.cell(0) for row in body]
    if square:
        beside = width == len(body) + 1 and (bool(header) or _are_codes(first))
        named = bool(header) and (not header[0] or len(header) == len(body) + 1 and width > 1)
        return [0] if wordy(0) or (len(body) > 1 and (beside or named)) else []
    if (
        header
        and len(header) == width - 1
        and header[0]
        and (len(header) > 1 or wordy(0) or _counts_up(first))
    ):
        return [0]
    named_as = dict(enumerate(header))
    candidates = {0, 1, width - 1} | {
        c for c, name in named_as.items() if name.lower() in LABEL_NAMES
    }
    found = [
        column
        for column in sorted(candidates)
        if wordy(column)
        or (width > 1 and named_as.get(column, "x").lower() in LABEL_NAMES)
        or (column == 0 and named_as.get(0) == "")
    ]
    by_name = [column for column in found if named_as.get(column, "").lower() in LABEL_NAMES]
    if (
        len(by_name) == 1
        and named_as.get(0) != ""
        and (others := [c for c in found if c not in by_name])
    ):
        which = listing(named_as.get(column, "") for column in others)
        sheet.notes.append(f"{sheet.name}: the columns of text {which} were left out.")
        return others + by_name
    if len(found) > 1 + (found[:1] == [0] and _counts_up(first)):
        which = listing(named_as.get(column) or f"column {column + 1}" for column in found)
        raise InputError(f"{sheet.name} has several columns of labels: {which}. Keep one.")
    return found


def _mark(sheet: Sheet, body: list[Row], columns: list[int]) -> str:
    if sheet.likely_mark == "." and not any("," in row.joined for row in body):
        return "."

    def marked() -> Iterator[tuple[str, str]]:
        wanted = set(columns)
        with_commas = [row for row in body if "," in row.joined]
        for row in body:
            # Rows without a comma matter only as evidence for the point, and a few give enough.
            if "," in row.joined or not with_commas or row.line < body[0].line + 200:
                for column, cell in enumerate(row.cells):
                    if column in wanted and ("," in cell or "." in cell):
                        yield sheet.place(row, column), cell

    return decimal_mark(marked(), sheet.name, sheet.likely_mark)
