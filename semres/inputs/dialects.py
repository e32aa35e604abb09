"""Which character parts the cells of a text file, and the cells that it gives."""

import csv
import re
import shlex
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from semres.errors import InputError
from semres.inputs.numbers import is_number
from semres.inputs.options import POINT_ROLES, TableOptions

WHITESPACE = " "  # as a delimiter: any run of spaces
ONE_COLUMN = "\x1e"  # a delimiter that no text holds
_RARE = ("\t", ";", "|")  # delimiters that are seldom anything else


class _Count(NamedTuple):
    numbers: int
    share: float  # of the filled cells; -1 if most lines are not split


def lines_of(text: str) -> Iterator[str]:
    """The lines with their endings, one at a time."""
    return (line[0] for line in re.finditer(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text))


def split(lines: Iterable[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """The line number and the cells of each row."""
    if delimiter == WHITESPACE:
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


def find_delimiter(text: str, name: str, options: TableOptions) -> str:
    """The user's delimiter if it fits; else the one that makes the most cells numbers."""
    filled = [line[:2000] for line in islice(lines_of(text), 60) if line.strip(" \t\r\n,;")]
    if options.sep and "sep" in options.own:
        return options.sep
    uncommented = [line for line in filled if not line.startswith("# ")]
    sample = uncommented[len(uncommented) // 4 :]  # titles come first
    if before_vector := _delimiter_before_vectors(sample, options.role):
        return before_vector

    counts = {mark: _count_numbers(sample, mark) for mark in (*_RARE, ",", WHITESPACE, ONE_COLUMN)}
    best = max(counts, key=lambda mark: counts[mark].share)
    # A comma or a space can also be a part of a number or a label, and so seem to find more.
    for mark in _RARE if best not in _RARE else ():
        spaces_are_in_labels = best == WHITESPACE and not _has_spaced_numbers(sample, mark)
        if counts[mark].numbers >= (1 if spaces_are_in_labels else max(counts[best].numbers, 1)):
            best = mark
            break
    # The user's delimiter may be meant for another file, which is so if it leaves no numbers here.
    if options.sep and _count_numbers(sample, options.sep).share >= counts[best].share * 0.75:
        return options.sep
    if _is_one_column_with_commas(filled, name, options) or _is_one_column_with_spaces(filled):
        return ONE_COLUMN
    return best


def _count_numbers(lines: list[str], delimiter: str) -> _Count:
    """How many cells are numbers, if the lines are split so."""
    rows = [cells for _, cells in split(lines, delimiter)]
    if delimiter != ONE_COLUMN and sum(len(row) > 1 for row in rows) * 2 < len(rows):
        return _Count(0, -1)
    cells = [cell.strip() for row in rows for cell in row if cell.strip()]
    numbers = sum(map(is_number, cells))
    return _Count(numbers, numbers / max(len(cells), 1))


def _delimiter_before_vectors(lines: list[str], role: str) -> str | None:
    """The character before a vector in one cell, which has a delimiter of its own."""
    number = r"[-+]?\d*\.\d+(?:e[-+]?\d+)?"
    for outer, inner in ((",", " +"), (";", ", ?| +"), ("\t", ", ?| +")):
        bracketed = rf'{outer} ?"?\w*[\[(]+\s*[-+.\d]'
        bare = rf'^[^,;\t]*(?:{outer}[^,;\t]*)?{outer}"?{number}(?:(?:{inner}){number}){{2}}'
        form = re.compile(f"{bracketed}|{bare}" if role in POINT_ROLES else bracketed)
        starts = [line for line in lines if outer in line]  # NumPy wraps a long vector
        if 2 * sum(bool(form.search(line)) for line in starts) > len(starts) > 1:
            return outer
    return None


def _has_spaced_numbers(lines: list[str], delimiter: str) -> bool:
    """Whether something between two delimiters ends in several numbers."""
    cells = (cell.split() for line in lines for cell in line.split(delimiter))
    return any(len(words) > 1 and all(map(is_number, words[-2:])) for words in cells)


def _lone_numbers(lines: list[str], form: str) -> tuple[str | None, list[str]]:
    """The line above the numbers, and the numbers, if every one of them has the given form."""
    places = [place for place, line in enumerate(lines) if re.match(r"\s*[-+]?\d", line)]
    numbers = [lines[place].strip() for place in places]
    if not numbers or not all(re.fullmatch(form, number) for number in numbers):
        return None, []
    return lines[places[0] - 1] if places[0] else None, numbers


def _is_one_column_with_commas(lines: list[str], name: str, options: TableOptions) -> bool:
    """Whether lines like "0,25" are one number with a decimal comma, and not two whole numbers.

    They are if the header has no comma; or, with no header, if some line has no comma or a zero
    after it, or if the numbers are small and have many decimals.
    """
    header, numbers = _lone_numbers(lines, r"[-+]?\d+(,\d+([eE][-+]?\d+)?)?")
    if not numbers:
        return False
    if header is not None:
        return "," not in header
    if any("," not in number for number in numbers):
        return True
    if options.decimal:
        return options.decimal == ","
    if any(re.search(r",0\d|[eE]", number) for number in numbers):
        return True
    if not (long := [number for number in numbers if re.search(r",\d{5}", number)]):
        return False
    wholes = [number.partition(",")[0].lstrip("+-") for number in numbers]
    if max(map(len, wholes)) <= 3 and len(set(wholes)) < len(wholes):
        return True
    raise InputError(
        f"{name} has lines like {long[0]!r}, which could be two whole numbers or one with a decimal "
        f"comma. For two, give {options.flag('sep', ',')}. For one, give "
        f"{options.flag('decimal', ',')}."
    )


def _is_one_column_with_spaces(lines: list[str]) -> bool:
    """Whether lines like "6 000" are one number: so if the header is one word, or a group has 0."""
    header, numbers = _lone_numbers(lines, r"[-+]?\d{1,3}(\s\d{3})*([.,]\d+)?")
    return any(len(number.split()) > 1 for number in numbers) and (
        (header is not None and len(header.split()) == 1)
        or any(re.search(r"\s0", number) for number in numbers)
        or len({len(number.split()) for number in numbers}) > 1
    )
