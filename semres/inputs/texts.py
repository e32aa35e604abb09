"""Lists of texts, of labels and of groups."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from semres.errors import InputError, listing
from semres.inputs.arrays import holds_arrays, read_label_array
from semres.inputs.columns import Columns
from semres.inputs.files import read_text, resolve_path_and_key
from semres.inputs.options import NO_LABELS, TableOptions
from semres.inputs.sheets import DELIMITERS, PARQUET, WORKBOOKS, read_columns
from semres.inputs.table import FilePath, Labels, clean, counts_up, is_label_heading, require_size
from semres.labels import as_label, axis_labels

_TABLES = (".csv", ".tsv", *WORKBOOKS, *PARQUET)


def read_lines(path: Path, notes: list[str]) -> list[str]:
    """The lines that are not blank."""
    lines = [line.strip() for line in read_text(path, notes).split("\n") if line.strip()]
    if not lines:
        raise InputError(f"{path.name} is empty.")
    require_size(len(lines), path.name)
    return lines


def read_texts(
    source: FilePath, options: TableOptions, notes: list[str], named: set[str]
) -> tuple[list[str], list[Labels]]:
    """The texts, and all that could be their labels, the texts themselves last.

    A table has a column `text`; any other file has one text to a line. The names in the user's
    options that the file has are added to `named`.
    """
    path, _ = resolve_path_and_key(source)
    if path.suffix.lower() not in _TABLES:
        texts = read_lines(path, notes)
        return texts, [Labels([*map(clean, texts)], "the texts")]
    columns = read_columns(source, options)
    require_size(len(columns), path.name)
    notes += columns.notes
    text = next(iter(columns.chosen_data(named)), columns.find("text"))
    if text is None:
        raise InputError(
            f"{path.name} must begin with a header that has a column 'text'. Name another with "
            f"{options.flag('columns', 'NAME')}. For one text to a line, name the file .txt. "
            "A text that holds the delimiter needs quotes."
        )
    texts = columns.text(text)
    if "" in texts:
        raise InputError(f"{path.name} has no text at {columns.place(texts.index(''), text)}.")
    chosen = columns.chosen_labels(named)
    headed = [c for c, heading in enumerate(columns.headings) if is_label_heading(heading)]
    found = [*dict.fromkeys([*headed, text])] if chosen is None else [chosen]
    return texts, [columns.require_filled(columns.labels(column), column) for column in found]


def read_list(source: FilePath | ArrayLike, options: TableOptions, rows: int) -> list[Labels]:
    """The "labels" or "groups" of `rows` rows, and then any other columns that came with them."""
    name = options.label_columns[0] if "label_column" in options.own else None
    origin = Path(source).name if isinstance(source, str | os.PathLike) else "the list"
    given: Any = source
    if isinstance(source, str | os.PathLike):
        if not holds_arrays(source):
            return _list_in_file(source, options, name, rows)
        given = read_label_array(source, name, options.role)
    elif hasattr(given, "iloc") and given.ndim == 2:
        return _list_in_table(read_columns(given, options), name)
    elif getattr(source, "shape", ())[1:] == (1,):
        given = np.ravel(source)
    values = given.tolist() if hasattr(given, "tolist") else given
    if not isinstance(values, Iterable):
        raise InputError(f"{options.role} must be a file, or a list with an entry for each row.")
    names = [clean(as_label(value)) for value in values]
    for place, value in enumerate(values):
        if value is None or names[place] in ("", "<NA>") or value != value:
            raise InputError(f"Entry {place + 1} of the {options.role} is missing. Fill it in.")
    index = axis_labels(given, 0)
    return [Labels(names, origin), *([Labels(index, "the index")] if index else [])]


def _list_in_file(
    source: FilePath, options: TableOptions, name: str | None, rows: int
) -> list[Labels]:
    """A table with a header, or else one entry to a line, whatever commas it has."""
    path, _ = resolve_path_and_key(source)
    if path.suffix.lower() in PARQUET:
        return _list_in_table(read_columns(source, options), name)
    if path.suffix.lower() in WORKBOOKS:
        cells = read_columns(source, replace(options, header=False))
        if len(cells.headings) > 1:
            return _list_in_table(read_columns(source, options), name)
        lines = cells.text(0)
    else:
        lines = read_lines(path, [])
        if len(lines) == 1 < rows:
            return [Labels(_entries_in_line(lines[0], rows, path.name), path.name)]
        if numbered := _numbered_list(lines, rows, path.name):
            return numbered
        has_header = options.header or (options.header is None and len(lines) > rows)
        if name or (has_header and len(lines) > 1):
            table = read_columns(source, replace(options, header=bool(has_header)))
            if name or len(table.headings) > 1:
                return _list_in_table(table, name)
        lines = [re.sub(r'^"(.*)"$', lambda cell: cell[1].replace('""', '"'), x) for x in lines]
    first, rest = lines[0].lower(), lines[1:]
    # These are what R and pandas write above a list; and a heading is unlike values that repeat.
    is_heading = is_label_heading(first) or first in ("x", "v1")
    is_heading |= first == "0" and not all(map(str.isdecimal, rest))
    is_heading |= lines[0] not in rest and 2 * len({*rest}) <= len(rest)
    is_header = first.rstrip("s") == options.role[:-1] or (is_heading and len(rest) == rows)
    if is_header if options.header is None else options.header:
        lines = rest
    return [Labels([*map(clean, lines)], path.name)]


def _entries_in_line(line: str, rows: int, name: str) -> list[str]:
    """A list that is all on one line, as MATLAB saves a row vector."""
    for delimiter in DELIMITERS:
        cells = line.strip(delimiter).split(None if delimiter == " " else delimiter)
        entries = [clean(cell.strip(' "')) for cell in cells]
        if len(entries) == rows and all(entries):
            return entries
    raise InputError(f"{name} has only one line. Give a line for each of {rows} rows.")


def _numbered_list(lines: list[str], rows: int, name: str) -> list[Labels] | None:
    """The entries and their row numbers, as R's write.table or pandas with no header saves them."""
    form = r'"(\d+)" "(.*)"' if len(lines) > rows else r'"?(\d+)"?[,;\t]"?(.*?)"?'
    cells = [line.groups() for text in lines[-rows:] if (line := re.fullmatch(form, text))]
    index = [number for number, _ in cells]
    if len(index) != rows or len(lines) > rows + 1 or not counts_up(sorted(index, key=int)):
        return None
    return [Labels([clean(entry) for _, entry in cells], name), Labels(index, "column 1", True)]


def _list_in_table(columns: Columns, name: str | None) -> list[Labels]:
    """The column that is named, or headed after the role, or the only one; then the others."""
    role, everything = columns.options.role, range(len(columns.headings))
    filled = [column for column in everything if not columns.is_index(column)]
    headed = [c for c in filled if role == "labels" and is_label_heading(columns.headings[c])]
    own = [c for c in everything if columns.headings[c].lower().rstrip("s") == role[:-1]]
    chosen = columns.chosen_labels(set()) if name not in (None, NO_LABELS) else None
    candidates = own or headed or filled if chosen is None else [chosen]
    if len(candidates) != 1:
        example = columns.keys((candidates or [0])[-1])
        raise InputError(
            f"{columns.name} has the columns {listing(map(columns.keys, filled))}. Name the one "
            f"with the {role}, as in {columns.options.flag('label-column', example)}."
        )
    labels = columns.require_filled(columns.labels(candidates[0]), candidates[0])
    others = [columns.labels(column) for column in everything if column not in candidates]
    return [Labels(labels.names, columns.name), *others]
