"""Where a sheet's titles and header end, and its data begin."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from semres.errors import InputError
from semres.inputs.numbers import (
    are_mostly_text,
    holds_numbers,
    is_number,
    is_text,
    is_whole,
    parse,
    vector_in,
)
from semres.inputs.options import TableOptions
from semres.inputs.table import counts_up, is_label_heading
from semres.labels import is_numbering

# What the caller expects: a row for each item, a matrix or part of one, or a table with a header.
Layout = Literal["points", "matrix", "headed"]


@dataclass(frozen=True)
class Head:
    """The first rows of a sheet, each without its trailing empty cells."""

    name: str
    rows: list[list[str]]
    length: int  # of the whole sheet
    width: int  # of its table
    delimiter: str
    layout: Layout
    options: TableOptions

    @cached_property
    def numeric(self) -> list[int]:
        """The columns that have numbers in the lower rows."""
        lower = self.rows[len(self.rows) // 2 :]
        columns = ([row[c] for row in lower if c < len(row)] for c in range(min(self.width, 200)))
        return [
            column
            for column, cells in enumerate(columns)
            if 2 * sum(map(holds_numbers, cells)) > sum(map(is_text, cells))
        ]

    def is_text_above_numbers(self, place: int) -> bool:
        """Whether a row is about as wide as the table, and has text where that has numbers."""
        cells = self.rows[place]
        above = [cells[column] for column in self.numeric if column < len(cells)] or cells
        is_wide = len(cells) >= max(self.width - 1, min(self.width, 2))
        return is_wide and are_mostly_text([cell for cell in above if not vector_in(cell)])


def find_header(head: Head) -> tuple[int | None, int]:
    """The place of the header, if there is one, and of the first row of data."""
    rows, is_given = head.rows, head.options.header
    first = 0  # below the titles, which are narrower than the table and begin with text
    while first < len(rows) - 1 and len(rows[first]) < head.width and is_text(rows[first][0]):
        if _lacks_only_corner(head, first):
            return None if is_given is False else first, first + 1
        first += 1
    if is_given is not False and _are_numbers_without_corner(head, first):
        return first, first + 1
    if is_given is None and head.layout == "headed" and not any(map(is_text, rows[first])):
        raise InputError(f"{head.name} has no header. Add a first line that names the columns.")
    if is_given or (is_given is None and head.layout == "headed"):
        return first, first + 1
    if is_given is None and first < len(rows) - 1:
        if head.is_text_above_numbers(first):
            while _is_another_header(head, first + 1):  # a title may be as wide as the table
                first += 1
            return first, first + 1
        if (_heads_matrix if head.layout == "matrix" else _heads_points)(head, first):
            return first, first + 1
    return None, _first_data(head, first)


def _lacks_only_corner(head: Head, place: int) -> bool:
    """Whether a row is a header as R writes it, with no cell above the row names."""
    cells, below = head.rows[place], head.rows[place + 1 :]
    if len(cells) != head.width - 1 or not below[0][0] or head.is_text_above_numbers(place + 1):
        return False
    is_numbered = head.delimiter in " \t" and counts_up([row[0] for row in below])
    return is_numbered or head.is_text_above_numbers(place)


def _are_numbers_without_corner(head: Head, place: int) -> bool:
    """Whether R's write.table has put numbers, such as wavelengths, above rows that have names."""
    cells, names = head.rows[place], [row[0] for row in head.rows[place + 1 :]]
    if head.layout != "points" or head.delimiter not in " \t" or len(cells) != head.width - 1:
        return False
    return (are_mostly_text(names) or counts_up(names)) and _could_be_headings(cells)


def _is_another_header(head: Head, place: int) -> bool:
    """Whether a row below a header is one too, and not a spoilt row of data."""
    if place >= len(head.rows) - 1 or not (head.numeric and head.is_text_above_numbers(place)):
        return False
    cells = {*head.rows[place]} - {""}
    is_spoilt = any(re.search(r"^[#\d]|\s[\d.]+$", cell) for cell in cells)
    return not is_spoilt and all(cells.isdisjoint(row) for row in head.rows[place + 1 :])


def _heads_points(head: Head, place: int) -> bool:
    """Whether a row with numbers in it names the columns, as pandas' 0, 1, 2, ... does."""
    (corner, *rest), below = head.rows[place], head.rows[place + 1 :]
    if not corner and all(row[0] for row in below):
        return counts_up(rest) or _could_be_headings(rest)
    if _is_word_above_numbers(corner, below) or is_label_heading(corner):
        return bool(rest) and all(is_whole(cell) or is_text(cell) for cell in rest)
    if is_text(corner):
        return counts_up(rest) and len(rest) > (2 if _has_fractions(below[0]) else 3)
    # A short count could be a point, unless it goes on with a word or only fractions follow.
    count = [cell for cell in (corner, *rest) if not is_text(cell)]
    is_point = len(count) > len(rest) and any(is_whole(cell) for row in below for cell in row)
    if is_numbering(count):
        return len(count) > (3 if is_point else 1)
    return counts_up(count) and len(count) > 3 and not is_point


def _heads_matrix(head: Head, place: int) -> bool:
    """Whether a row with numbers in it holds the labels of a matrix."""
    cells, below, size = head.rows[place], head.rows[place + 1 :], head.length - place - 1
    corner, *rest = cells
    if not corner and all(row[0] for row in below):
        diagonal = ("".join(row[number : number + 1]) for number, row in enumerate(below, 1))
        if all(is_number(row[0]) for row in below) and not (any(diagonal) or is_numbering(rest)):
            yes, no = (head.options.flag("header", answer) for answer in ("yes", "no"))
            raise InputError(
                f"{head.name} has an empty diagonal and only numbers, so its first row and column "
                f"could be labels or data. If they are labels, give {yes}. If not, give {no}."
            )
        return True
    if is_text(corner):
        are_names = len(rest) == size and are_mostly_text(rest)
        return are_names or _is_word_above_numbers(corner, below)
    if is_numbering(cells) and [*map(len, below[:3])] == [1, 2, 3]:
        return True  # above a lower triangle
    # With no corner cell, the matrix is square only without this row.
    if not (len(cells) == len({*cells}) == size > 2 and len(below[0]) >= size):
        return False
    if head.width > size and {row[0] for row in below} <= {*cells}:
        return True
    are_whole = all(map(is_whole, cells))
    return are_whole and (_has_fractions(below[0]) or sorted(cells, key=int) == cells)


def _first_data(head: Head, titles: int) -> int:
    """With no header, a narrow row that has numbers is no title, nor is the tip of a triangle."""
    rows = head.rows
    has_numbers = [len(row) > 1 and not any(map(is_text, row[1:])) for row in rows[:titles]]
    start = has_numbers.index(True) if any(has_numbers) else titles
    if head.layout == "matrix" and start and [*map(len, rows[start - 1 : start + 2])] == [1, 2, 3]:
        has_diagonal = len({row[-1] for row in rows[start:]}) == 1
        if is_text(rows[start][0]) and not has_diagonal:
            return start - 1
    return start


def _is_word_above_numbers(corner: str, below: list[list[str]]) -> bool:
    return is_text(corner) and corner[0].isalpha() and all(is_number(row[0]) for row in below)


def _has_fractions(row: list[str]) -> bool:
    return not all(map(is_whole, row[1:] or row))


def _could_be_headings(cells: list[str]) -> bool:
    """Whether, words aside, there are several distinct whole numbers, or numbers in rising order."""
    if len(cells := [cell for cell in cells if not is_text(cell)]) < 2:
        return False
    are_codes = all(map(str.isdecimal, cells)) and len({*cells}) == len(cells)
    numbers = parse([cell.replace(",", ".") for cell in cells], ".")
    return are_codes or bool((np.diff(numbers) > 0).all())
