"""Which cells of a sheet are titles, a header, labels and numbers."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from semres.errors import InputError, listing
from semres.inputs.cells import Row, Sheet
from semres.inputs.headers import are_codes, counts_up, split_header
from semres.inputs.numbers import decimal_mark, is_number, is_text, parse
from semres.inputs.table import LABEL_NAMES, Table, clean


def interpret(sheet: Sheet, square: bool) -> Table:
    """Read a square matrix, or else one point to a row. Cells that are absent become NaN."""
    header, body = split_header(sheet, _without_notes(sheet), square)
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


def _label_columns(
    sheet: Sheet, header: list[str], body: list[Row], width: int, square: bool
) -> list[int]:
    """The columns that hold no data. The last of them holds the labels."""

    def wordy(column: int) -> bool:
        return 2 * sum(is_text(row.cell(column)) for row in body[:200]) > len(body[:200])

    first = [row.cell(0) for row in body]
    if square:
        beside = width == len(body) + 1 and (bool(header) or are_codes(first))
        named = bool(header) and (not header[0] or len(header) == len(body) + 1 and width > 1)
        return [0] if wordy(0) or (len(body) > 1 and (beside or named)) else []
    if (
        header
        and len(header) == width - 1
        and header[0]
        and (len(header) > 1 or wordy(0) or counts_up(first))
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
    if len(found) > 1 + (found[:1] == [0] and counts_up(first)):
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
