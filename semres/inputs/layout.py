"""Which cells of a sheet are comments, titles, a header, labels and numbers."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from semres.checks import Floats
from semres.errors import InputError
from semres.inputs.cells import Row, Sheet
from semres.inputs.columns import Columns
from semres.inputs.dialects import ONE_COLUMN, WHITESPACE
from semres.inputs.headers import split_header
from semres.inputs.names import are_codes, counts_up
from semres.inputs.numbers import is_number, is_text, parse
from semres.inputs.points import points_table
from semres.inputs.table import Labels, Table, clean
from semres.inputs.vectors import as_word_vectors, spread_vectors

_DELIMITERS = {";": "semicolons", "\t": "tabs", "|": "bars", WHITESPACE: "spaces"}


def interpret(sheet: Sheet, square: bool) -> Table:
    """Read a square matrix, or else one point to a row. Cells that are absent become NaN."""
    sheet = _without_row_numbers(sheet) if square else sheet
    rows = sheet.rows if square else spread_vectors(sheet, as_word_vectors(sheet))
    header, body = _header_and_body(sheet, rows, square)
    details = []
    if sheet.delimiter not in (",", ONE_COLUMN):
        details.append(
            f"cells divided by {_DELIMITERS.get(sheet.delimiter, repr(sheet.delimiter))}"
        )
    table = (_matrix if square else _points)(sheet, header, body, details)
    if table.rows and _ends_with_summary(table.rows, table.values):
        raise InputError(
            f"{sheet.name} ends with a summary row, at line {body[-1].line}. Delete it."
        )
    table.notes[:0] = sheet.notes
    table.details += details
    table.from_cells = True
    return table


def _without_row_numbers(sheet: Sheet) -> Sheet:
    """Drop the row numbers that stand before a matrix's labels once it is read and saved again."""
    body = sheet.rows[1:]
    if counts_up([row.cell(0) for row in body]) and all(is_text(row.cell(1)) for row in body):
        rows = [row.holding(row.cells[1:]) for row in sheet.rows]
        return replace(sheet, rows=rows, margin=sheet.margin + 1)
    return sheet


def _matrix(sheet: Sheet, header: list[str], body: list[Row], details: list[str]) -> Table:
    width = max(row.width for row in body)
    first = int(_matrix_has_labels(header, body, width))
    if first and header and header[0] and len(header) == width - 1 >= len(body):
        header = ["", *header]  # R leaves out the corner cell
    columns = [*range(first, max(width, len(header)))]
    if not columns:
        raise InputError(f"{sheet.name} has no numbers, from line {body[0].line} on.")
    table = Table(sheet.name, _numbers(sheet, body, columns, details, allow_missing=True))
    table.columns = [clean(cell) for cell in header[first:]] if header else None
    if first:
        table.labels = Labels([clean(row.cell(0)) for row in body], "column 1", not any(header[:1]))
        if "" in table.labels.names:
            place = sheet.place(body[table.labels.names.index("")], 0)
            raise InputError(f"{sheet.name} has no label at {place}. Fill it in.")
        corner = header[0] if header else ""
        keys = [corner, "1"] if "label" in sheet.options.own else [corner]
        table.named_label = next((key for key in sheet.options.label_columns if key in keys), None)
    return table


def _points(sheet: Sheet, header: list[str], body: list[Row], details: list[str]) -> Table:
    width = _width(sheet, header, body)
    first = [row.cell(0) for row in body]
    lacks_corner = header and header[0] and len(header) == width - 1
    if lacks_corner and (len(header) > 1 or _is_mostly_text(first) or counts_up(first)):
        header = ["", *header]
    width = max(len(header), width)
    sample = [row.cells for row in body[: max(30, min(200, 20_000 // width))]]
    of_text = {
        column
        for column in range(width)
        if _is_mostly_text([cells[column] for cells in sample if column < len(cells)])
    }
    columns = Columns(
        sheet.name,
        [*map(clean, header), *[""] * (width - len(header))],
        of_text,
        0 if header and not header[0] else None,
        cache(lambda column: [clean(row.cell(column)) for row in body]),
        lambda wanted: _numbers(sheet, body, wanted, details, allow_missing=False),
        lambda row, column: sheet.place(body[row], column),
    )
    table = points_table(columns, sheet.options)
    if counts_up(header) and all(cell.lstrip("-").isdecimal() for cell in sample[0]):
        table.header_could_be_item = table.columns == header
        table.details.append(f"the first row, {', '.join(header[:3])}, …, was read as a header")
    return table


def _width(sheet: Sheet, header: list[str], body: list[Row]) -> int:
    """The number of cells in a row of points. A few longer rows are the fault, not all the rest."""
    usual, count = Counter(row.width for row in body).most_common(1)[0]
    longer = [row for row in body if row.width > max(usual, len(header))]
    if longer and count > 2 * len(longer):
        raise InputError(
            f"Line {longer[0].line} of {sheet.name} has {longer[0].width} cells, and most have "
            f"{usual}. A cell that holds {sheet.delimiter!r} needs quotes."
        )
    return max(row.width for row in body)


def _numbers(
    sheet: Sheet, body: list[Row], columns: list[int], details: list[str], allow_missing: bool
) -> Floats:
    """The cells of `columns` as a matrix."""
    mark = _decimal_mark(sheet, body, columns)
    if mark == ",":
        details.append("decimal commas")
    is_run = columns == [*range(columns[0], columns[-1] + 1)]
    values = np.full((len(body), len(columns)), np.nan)
    for numbers, row in zip(values, body, strict=True):
        cells = row.cells
        if is_run:
            cells = cells[columns[0] : columns[-1] + 1]
        else:
            cells = [cells[column] if column < len(cells) else "" for column in columns]
        try:
            numbers[: len(cells)] = parse(cells, mark)
        except ValueError as error:
            bad = error.args[0]
            raise InputError(
                f"{sheet.name} has {cells[bad][:40]!r} at {sheet.place(row, columns[bad])}, where "
                "a number belongs. Correct it."
            ) from None
    if not allow_missing and np.isnan(values.max()):
        line, column = np.argwhere(np.isnan(values))[0]
        raise InputError(
            f"{sheet.name} has NaN (a missing value) at {sheet.place(body[line], columns[column])}. "
            "Fill it in, delete the row, or name the other columns with --columns."
        )
    return values


def _ends_with_summary(labels: list[str], values: Floats) -> bool:
    """Whether the last row is called a total or a mean, and is one."""
    if labels[-1].lower() not in ("total", "sum", "mean", "average"):
        return False
    return any(
        np.allclose(values[-1], summary(values[:-1], axis=0), rtol=1e-3)
        for summary in (np.sum, np.mean)
    )


def _header_and_body(sheet: Sheet, rows: list[Row], square: bool) -> tuple[list[str], list[Row]]:
    """The header's cells and the rows of data, without comments, titles and closing remarks."""
    kept = _without_remarks(sheet, [row for row in rows if not row.is_comment])
    if not kept:
        raise InputError(f"{sheet.name} has only comments: every line begins with '# '.")
    comments = [row for row in rows if row.is_comment]
    header, body = split_header(sheet, kept, square)
    above = [row.uncommented() for row in comments if row.line < kept[0].line]
    width = max(row.width for row in body)
    if not header and above and above[-1].width >= width > 1:  # numpy.savetxt marks its header so
        quiet = replace(sheet, notes=[])
        marked, below = split_header(quiet, [above[-1], *body], square)
        if marked and len(below) == len(body) and len(marked) <= width + 1:
            header, comments = marked, [row for row in comments if row.line != above[-1].line]
    if lines := [row.line for row in comments if any(map(is_number, row.cells[1:]))]:
        sheet.notes.append(
            f"{sheet.name}: line {lines[0]}, and any other that begins with '# ', was left out."
        )
    return header, body


def _without_remarks(sheet: Sheet, rows: list[Row]) -> list[Row]:
    """Drop lines of prose that a blank line sets off below the table."""
    end = len(rows)
    while end and rows[end - 1].width == 1 and not is_number(rows[end - 1].joined):
        end -= 1
    if (
        0 < end < len(rows)
        and rows[end].after_gap
        and not any(rows[end].joined in row.cells for row in rows[:5])
    ):
        sheet.notes.append(f"{sheet.name}: the text from line {rows[end].line} on was left out.")
        return rows[:end]
    return rows


def _is_mostly_text(cells: list[str]) -> bool:
    """Whether more cells are text than numbers."""
    return sum(map(is_text, cells[:200])) > sum(map(is_number, cells[:200]))


def _matrix_has_labels(header: list[str], body: list[Row], width: int) -> bool:
    """Whether the first column of a square matrix holds labels."""
    first = [row.cell(0) for row in body]
    if _is_mostly_text(first):
        return True
    has_spare_column = width == len(body) + 1 and (bool(header) or are_codes(first))
    header_has_corner = bool(header) and (
        not header[0] or (len(header) == len(body) + 1 and width > 1)
    )
    is_numbered_list = width == 2 and len(body) > 2 and counts_up(first)
    return len(body) > 1 and (has_spare_column or header_has_corner or is_numbered_list)


def _decimal_mark(sheet: Sheet, body: list[Row], columns: list[int]) -> str:
    """The decimal mark, judged from the cells of data that hold a point or a comma."""
    has_commas = any("," in row.joined for row in body)
    if sheet.delimiter != ";" and not sheet.options.decimal and not has_commas:
        return "."

    def marked() -> Iterator[tuple[str, str]]:
        wanted = set(columns)
        for row in body:
            # Rows without a comma matter only as evidence for the point, and a few give enough.
            if "," in row.joined or row.line < body[0].line + 200:
                for column, cell in enumerate(row.cells):
                    if column in wanted and ("," in cell or "." in cell):
                        yield sheet.place(row, column), cell

    return sheet.decimal_mark(marked())
