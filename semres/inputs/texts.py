"""Lists of texts and of labels."""

import csv
import io
import math
import os
import re
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from semres.errors import InputError
from semres.inputs.table import LABEL_NAMES, FilePath, clean, existing, read_text, require_size
from semres.labels import as_label


def read_texts(source: FilePath, notes: list[str]) -> tuple[list[str], list[str]]:
    """(labels, texts). A CSV or TSV file has a column `text`; any other has one text to a line.

    A text with no label of its own is its own label.
    """
    path, _ = existing(source)
    if path.suffix.lower() not in (".csv", ".tsv"):
        texts = read_lines(path, notes)
        return [*map(clean, texts)], texts
    content = read_text(path, notes)
    heading = re.search(
        r'(?:^|[\r\n])((?:[^\r\n]*[,;\t])?[ "]*text[ "]*(?:[,;\t\r\n]|$))', content[:2000], re.I
    )
    content = content[heading.start(1) if heading else 0 :]  # what comes before is a title
    delimiter = max(",;\t", key=content.partition("\n")[0].count)
    try:
        rows = [*csv.reader(io.StringIO(content, newline=""), delimiter=delimiter, strict=True)]
    except csv.Error as error:
        raise InputError(f"{path.name} is not a valid table ({error}). Check its quotes.") from None
    header = [cell.strip().lower() for cell in rows[0]] if rows else []
    named = [place for place, name in enumerate(header) if name in LABEL_NAMES]
    if "text" not in header or len(named) > 1:
        raise InputError(
            f"{path.name} must begin with a header that has a column 'text', and at most one "
            "column of labels, such as 'label'. For one text to a line, name the file .txt."
        )
    text_column = header.index("text")
    label_column = named[0] if named else text_column
    labels, texts = [], []
    for number, row in enumerate(rows[1:], 2):
        if not "".join(row).strip():
            continue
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
    return labels, texts


def read_lines(path: Path, notes: list[str]) -> list[str]:
    """The lines that are not blank."""
    lines = [line.strip() for line in re.split(r"[\r\n]+", read_text(path, notes)) if line.strip()]
    if not lines:
        raise InputError(f"{path.name} is empty.")
    require_size(len(lines), path.name)
    return lines


def read_labels(source: FilePath | ArrayLike) -> list[str]:
    """Labels from a sequence, or from a file with one to a line."""
    if isinstance(source, str | os.PathLike):
        return [clean(line) for line in read_lines(existing(source)[0], [])]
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
