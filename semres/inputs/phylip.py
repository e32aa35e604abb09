"""PHYLIP's distance matrices: a count of the taxa, then each one's name and distances."""

import re

import numpy as np

from semres.errors import InputError
from semres.inputs.cells import Sheet
from semres.inputs.dialects import lines_of
from semres.inputs.numbers import is_number, is_text, parse
from semres.inputs.table import Labels, Table, clean

_NAME_WIDTH = 10  # in the strict format a name this long runs into its first distance


def read_phylip(sheet: Sheet) -> Table | None:
    """The matrix or triangle, with NaN where nothing is given. None if the file is not PHYLIP."""
    start = re.match(r"\s*(\d+)[ \t]*[\r\n]\s*([^\r\n]+)", sheet.text)
    if not start or int(start[1]) < 3:
        return None
    count, first = int(start[1]), start[2].split()
    is_named = is_text(first[0]) and not re.search("[,;|]", first[0])
    has_suffix = sheet.name.lower().endswith((".phy", ".phylip", ".dist"))
    if not (
        is_named
        or len(first) == count + 1
        or (has_suffix and len(first) == 1 and first[0].isdecimal())
    ):
        return None
    records = _records(sheet.text, count, is_named)
    layouts = {
        "square": lambda row: (0, count),
        "lower triangle": lambda row: (0, row + 1),
        "upper triangle": lambda row: (row, count),
        "lower triangle, no diagonal": lambda row: (0, row),
        "upper triangle, no diagonal": lambda row: (row + 1, count),
    }
    for layout, span in layouts.items() if len(records) == count else ():
        spans = [span(row) for row in range(count)]
        if table := _filled(sheet, records, spans):
            table.details.append(f"PHYLIP ({layout})")
            return table
    if not (has_suffix or any(map(is_number, first[1:]))):
        return None  # a header, below a title such as a year
    raise InputError(
        f"{sheet.name} begins like a PHYLIP matrix of {count} taxa, but does not go on with {count} "
        "names, each followed by its distances. Check the count, and that there is only one matrix."
    )


def _records(text: str, count: int, is_named: bool) -> list[list[str]]:
    """The words of each taxon. A long row may go on over several lines."""
    records: list[list[str]] = []
    for line in [line for line in lines_of(text) if line.strip()][1:]:
        if re.match(rf"\S.{{{_NAME_WIDTH - 2}}}[^\s\d.-]\d\.\d+\s", line):
            line = f"{line[:_NAME_WIDTH]} {line[_NAME_WIDTH:]}"
        words = line.split()
        goes_on = is_number(words[0]) and (line[0].isspace() or (is_named and "." in words[0]))
        if records and goes_on and len(records[-1]) <= count:
            records[-1] += words
        else:
            records.append(words)
    return records


def _filled(sheet: Sheet, records: list[list[str]], spans: list[tuple[int, int]]) -> Table | None:
    """The table, if each record is a name and then the numbers for its span of columns."""
    values = np.full((len(records), len(records)), np.nan)
    names = []
    for numbers, words, (start, end) in zip(values, records, spans, strict=True):
        name = words[: max(len(words) - (end - start), 0)]
        if not name or (len(name) > 1 and is_number(name[-1]) and "." in name[-1]):
            return None
        try:
            numbers[start:end] = parse(words[len(name) :], ".")
        except ValueError:
            return None
        names.append(clean(" ".join(name).strip("'\"")))
    if sheet.options.role == "distance" and (values.diagonal() > 0).any():
        return None  # a number that ends a name was taken for a distance
    return Table(sheet.name, values, Labels(names, "column 1"), notes=sheet.notes)
