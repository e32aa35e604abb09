"""Lists of texts and of labels."""

import csv
import io
import math
import os
import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from semres.errors import InputError, listing
from semres.inputs.arrays import holds_arrays, read_label_array
from semres.inputs.cells import WORKBOOKS, read_sheet
from semres.inputs.names import (
    LABEL_NAMES,
    counts_up,
    names_codes,
    names_ids,
    names_labels,
    names_row_numbers,
)
from semres.inputs.options import AS_USUAL, TableOptions
from semres.inputs.table import FilePath, Labels, clean, existing, read_text, require_size
from semres.labels import as_label

_TABLES = (".csv", ".tsv", *WORKBOOKS)


def read_texts(source: FilePath, notes: list[str]) -> tuple[list[str], list[str]]:
    """(labels, texts). A text with no label of its own is its own label."""
    labels, texts, _ = read_labelled_texts(source, notes, AS_USUAL)
    return labels.names, texts


def read_labelled_texts(
    source: FilePath, notes: list[str], options: TableOptions
) -> tuple[Labels, list[str], set[str]]:
    """(labels, texts, the user's column names that the file has).

    A CSV, TSV or xlsx file has a column `text`; any other has one text to a line.
    """
    path, key = existing(source)
    if path.suffix.lower() not in _TABLES:
        texts = read_lines(path, notes)
        return Labels([*map(clean, texts)], "the texts"), texts, set()
    text_names = [*options.columns, "text"]
    header, rows, delimiter = _headed_rows(path, key, text_names, notes)
    text_name = next((name for name in text_names if name.lower() in header), None)
    if text_name is None:
        raise InputError(
            f"{path.name} must begin with a header that has a column 'text'. Name another with "
            f"{options.flag('columns', 'NAME')}. For one text to a line, name the file .txt."
        )
    chosen = [name for name in options.label_columns if name.lower() in header][:1]
    named = [name for name in header if name in LABEL_NAMES and not names_row_numbers(name)]
    named = chosen or named or [name for name in header if name in LABEL_NAMES] or [text_name]
    if len(named) > 1:
        raise InputError(
            f"{path.name} has several columns of labels: {listing(named)}. Choose one, as with "
            f"{options.flag('label-column', named[0])}."
        )
    text_column, label_column = (header.index(name.lower()) for name in (text_name, named[0]))
    labels, texts = [], []
    for number, row in rows:
        if len(row) != len(header) or not (row[text_column].strip() and row[label_column].strip()):
            raise InputError(
                f"Row {number} of {path.name} does not have the header's {len(header)} cells "
                f"filled. A text that contains {delimiter!r} needs quotes."
            )
        labels.append(clean(row[label_column]))
        texts.append(row[text_column].strip())
    if not texts:
        raise InputError(f"{path.name} has no rows below its header.")
    require_size(len(texts), path.name)
    return Labels(labels, f"the column {named[0]!r}"), texts, {text_name, *chosen}


def _headed_rows(
    path: Path, key: str | None, headings: list[str], notes: list[str]
) -> tuple[list[str], list[tuple[int, list[str]]], str]:
    """The header in lower case, the numbered rows that are not blank, and the delimiter.

    Text has no numbers to show its delimiter, so the line that has one of `headings` shows it.
    """
    content = (
        read_sheet(path, key).text if path.suffix.lower() in WORKBOOKS else read_text(path, notes)
    )
    names = "|".join(map(re.escape, headings))
    line = (
        rf'(?:^|[\r\n])((?:[^\r\n]*[,;|\t])?[ "]*(?:{names})[ "]*(?:[,;|\t][^\r\n]*)?)(?:[\r\n]|$)'
    )
    heading = re.search(line, content[:2000], re.IGNORECASE)
    if not heading:
        return [], [], ""
    delimiter = max(",;\t|", key=heading[1].count)
    stream = io.StringIO(content[heading.start(1) :], newline="")  # what comes before is a title
    try:
        header, *rows = csv.reader(stream, delimiter=delimiter, strict=True)
    except csv.Error as error:
        raise InputError(f"{path.name} is not a valid table ({error}). Check its quotes.") from None
    filled = [(number, row) for number, row in enumerate(rows, 2) if "".join(row).strip()]
    if header[0] and all(len(row) == len(header) + 1 and row[0].isdecimal() for _, row in filled):
        header = ["", *header]  # R's row numbers
    return [cell.strip().lower() for cell in header], filled, delimiter


def read_lines(path: Path, notes: list[str]) -> list[str]:
    """The lines that are not blank."""
    lines = [line.strip() for line in re.split(r"[\r\n]+", read_text(path, notes)) if line.strip()]
    if not lines:
        raise InputError(f"{path.name} is empty.")
    require_size(len(lines), path.name)
    return lines


def read_labels(
    source: FilePath | ArrayLike, rows: int | None = None, column: str | None = None
) -> list[str]:
    """Labels from a sequence, an array file, a table's `column`, or a file with one to a line.

    A first line such as "label" or R's "x" is a header if there would be one more than `rows`.
    """
    if isinstance(source, str | os.PathLike):
        path, key = existing(source)
        if holds_arrays(path):
            source = read_label_array(path, key or column)
        else:
            source = _labels_in_text(path, key, rows, column)
    elif getattr(source, "shape", ())[1:] == (1,):
        source = np.ravel(source)
    values: Any = source.tolist() if hasattr(source, "tolist") else source
    labels = [clean(as_label(value)) for value in values]
    for place, value in enumerate(values):
        if (
            value is None
            or labels[place] in ("", "<NA>")
            or (isinstance(value, float) and math.isnan(value))
        ):
            raise InputError(f"Label {place + 1} is missing. Fill it in, or leave that item out.")
    return labels


def _labels_in_text(path: Path, key: str | None, rows: int | None, column: str | None) -> list[str]:
    is_workbook = path.suffix.lower() in WORKBOOKS
    lines = [] if is_workbook else read_lines(path, [])
    header = re.split(r"\s*[,;\t]\s*", lines[0].replace('"', "").lower()) if lines else []
    numbered = [re.fullmatch(r'"?(\d+)"?(?:[,;\t]| (?="))(.+)', line) for line in lines[1:]]
    is_numbered = counts_up([line[1] if line else "" for line in numbered])
    if is_numbered and column is None and len(header) <= 2 and not header[0][:1].isdecimal():
        return [_unquoted(line[2]) for line in numbered if line]  # as R and pandas write a list
    if is_workbook or column or (len(header) > 1 and not LABEL_NAMES.isdisjoint(header)):
        lines = _column_of_labels(path, key, column)
    labels = [*map(_unquoted, lines)]
    first = labels[0].lower()
    is_heading = (
        first in ("x", "0", "v1") or names_labels(first) or names_codes(first) or names_ids(first)
    )
    return labels[1:] if is_heading and len(labels) - 1 == rows else labels


def _unquoted(line: str) -> str:
    is_quoted = re.fullmatch(r'"([^"]|"")*"', line)
    return line[1:-1].replace('""', '"') if is_quoted else line


def _column_of_labels(path: Path, key: str | None, column: str | None) -> list[str]:
    """A table's only column with its heading, or the cells of the one that is named."""
    sheet = read_sheet(path, key, TableOptions("labels"))
    if column is None and all(row.width == 1 for row in sheet.rows):
        return [row.joined for row in sheet.rows]
    wanted = [column] if column else sorted(LABEL_NAMES)
    header, rows, _ = _headed_rows(path, key, wanted, [])
    named = [name for name in header if name in [name.lower() for name in wanted]]
    if len(named) != 1:
        raise InputError(
            f"{path.name} has the columns {listing(header or sheet.rows[0].cells)}. Name the one "
            "with the labels, as in --label-column labels=NAME, or keep only that."
        )
    place = header.index(named[0])
    return [row[place] if place < len(row) else "" for _, row in rows]
