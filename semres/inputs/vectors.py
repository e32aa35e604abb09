"""Word vectors as text, and vectors that are written into one cell, as plain rows of cells."""

import re

from semres.errors import InputError
from semres.inputs.cells import Row, Sheet
from semres.inputs.dialects import WHITESPACE
from semres.inputs.numbers import is_number, is_text

_BRACKETED = re.compile(r"(?:tensor|array|c)?\(?\[+([^\]]*)\]+.*|c?\(([^)]*)\)", re.DOTALL)


def as_word_vectors(sheet: Sheet) -> list[Row]:
    """The sheet's rows. Those of word2vec, fastText or GloVe get their whole token in one cell.

    Their lines are a token and its numbers, with spaces between. A token may be "#", or hold spaces.
    """
    rows = sheet.rows
    if sheet.delimiter not in (WHITESPACE, "\t") or len(rows) < 3:
        return rows
    sample = rows[1:200]
    width = sorted(row.width for row in sample)[len(sample) // 2]
    counts = " ".join(rows[0].cells).split()
    if len(counts) == 2 < width and counts[0].isdecimal() and counts[1] == str(width - 1):
        # word2vec counts its tokens and dimensions. A header says that even numbers are tokens.
        rows = [rows[0].holding(["word", *(f"v{axis}" for axis in range(1, width))]), *rows[1:]]
    elif 2 * sum(is_text(row.cell(0)) and not row.is_comment for row in sample) <= len(sample):
        return rows
    if sheet.delimiter != WHITESPACE:
        return rows
    return [row if row.width == width else _with_whole_token(row, width - 1) for row in rows]


def _with_whole_token(row: Row, size: int) -> Row:
    cells = row.cells
    if row.is_comment:
        if len(cells) != size or not all(map(is_number, row.uncommented().cells)):
            return row
        return row.holding(["#", *row.uncommented().cells])
    token, numbers = cells[:-size], cells[-size:]
    # If the token ended in a number, the row could as well have one number too many.
    if size and token and not is_number(token[-1]) and all(map(is_number, numbers)):
        return row.holding([" ".join(token), *numbers])
    return row


def numbers_in(cell: str) -> list[str] | None:
    """The numbers of a vector that is written as one cell; None for any other cell.

    >>> numbers_in("[1.5, -2]"), numbers_in("1.5 2 3"), numbers_in("(a, b)")
    (['1.5', '-2'], ['1.5', '2', '3'], None)
    """
    bracketed = _BRACKETED.fullmatch(cell)
    inside = (bracketed[1] or bracketed[2] or "") if bracketed else cell
    parts = re.findall(r"[^\s,;]+", re.sub(r"np\.\w+\(|\)", "", inside))
    is_vector = len(parts) > (1 if bracketed else 2) and not is_number(cell)
    return parts if is_vector and all(is_number(part) or part == "..." for part in parts) else None


def spread_vectors(sheet: Sheet, rows: list[Row]) -> list[Row]:
    """Give each number of a column of vectors a cell, and a heading such as embedding[0]."""
    typical = rows[len(rows) // 2].cells
    places = [place for place, cell in enumerate(typical[:50]) if numbers_in(cell)]
    if any(map(is_number, typical[1:])):  # then a short one, such as (255, 0, 0), is a label
        places = [place for place in places if len(numbers_in(typical[place]) or ()) > 4]
    for place in reversed(places):
        size = len(numbers_in(typical[place]) or ())
        spread, has_begun = [], False
        for row in rows:
            cell = row.cell(place)
            cells = numbers_in(cell)
            has_begun = has_begun or cells is not None
            if cells is None and (not has_begun or row.width == 1 < len(typical)):
                is_header = row.width >= len(typical)
                cells = [f"{cell}[{number}]" for number in range(size)] if is_header else [cell]
            elif cells is None or len(cells) != size or "..." in cells:
                raise InputError(
                    f"{sheet.name} has a vector in one cell at {sheet.place(row, place)} that is "
                    "cut short, or unlike the others. Save the vectors whole, with a column for "
                    "each number: pandas.DataFrame(vectors, labels).to_csv('new.csv')."
                )
            whole = [*row.cells[:place], *cells, *row.cells[place + 1 :]]
            spread.append(row.holding(whole) if cell else row)
        rows = spread
    return rows
