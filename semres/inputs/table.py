"""What every reader returns, and what they share."""

import json
import os
import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

from numpy.typing import ArrayLike, NDArray

from semres.errors import InputError
from semres.inputs.formats import require_readable
from semres.inputs.names import is_default_naming

FilePath: TypeAlias = str | os.PathLike[str]
TableSource: TypeAlias = FilePath | ArrayLike  # DataFrames and tensors are array-like

MOST_ITEMS = 100_000


@dataclass(frozen=True)
class Labels:
    """A name for each row, and where the names were found."""

    names: list[str]
    origin: str  # such as "the column 'word'"
    is_index: bool = False  # they have no heading of their own, and may be only row numbers

    @property
    def are_row_numbers(self) -> bool:
        """Whether they are only what pandas, R or MATLAB gives to rows that have no names."""
        return self.is_index and is_default_naming(self.names)


@dataclass
class Table:
    """Numbers with whatever labels came with them. `notes` say what was assumed or left out."""

    name: str
    values: NDArray[Any]
    labels: Labels | None = None
    columns: list[str] | None = None
    notes: list[str] = field(default_factory=list)
    other_labels: list[Labels] = field(default_factory=list)  # to try if `labels` match nothing
    details: list[str] = field(default_factory=list)  # how it was read, such as "the array 'rdm'"
    named_columns: set[str] = field(default_factory=set)  # those of the user's names that it has
    named_label: str | None = None  # the user's label column, if it has that
    header_could_be_item: bool = False  # it is 0, 1, 2, ... above whole numbers
    from_cells: bool = False  # read from a sheet, where a first row or column could be labels

    @property
    def rows(self) -> list[str] | None:
        """The label of each row."""
        return self.labels.names if self.labels else None


def require_size(items: int, name: str) -> None:
    """Refuse more items than can be scored in reasonable time."""
    if items > MOST_ITEMS:
        raise InputError(
            f"{name} has more than the limit of {MOST_ITEMS:,} items. Keep only the items of interest, or a random subset."
        )


def existing(source: FilePath) -> tuple[Path, str | None]:
    """A file's path, and the array or sheet that a trailing `:name` picks out of it."""
    path = Path(source).expanduser()
    key = None
    if not path.exists() and ":" in path.name:
        name, key = path.name.rsplit(":", 1)
        path = path.with_name(name or ":")
    if path.is_dir():
        raise InputError(f"{source} is a folder. Give a file.")
    if not path.exists():
        raise InputError(f"There is no file {source}. Check the path.")
    return path, key


def clean(label: str) -> str:
    """A label without outer spaces, with accents in one standard form, and with 434.0 as 434."""
    label = unicodedata.normalize("NFC", label.strip().strip("\u200b\ufeff"))
    return re.sub(r"^(-?[0-9]+)\.0+$", r"\1", label)


def natural(label: str) -> tuple[list[int | str], str]:
    """A sort key that puts img2 before img10."""
    parts = re.split(r"([0-9]+)", label)
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], label


def read_text(path: Path, notes: list[str]) -> str:
    """Decode a file as people save them: as UTF-8, -16 or -32, or else as Windows-1252."""
    from bs4 import UnicodeDammit

    require_readable(path)
    data = path.read_bytes()
    decoded = UnicodeDammit(data, user_encodings=[json.detect_encoding(data), "cp1252"])
    text = decoded.unicode_markup or ""
    if re.search("[\x00-\x08\ufffd]", text[:4000]):
        raise InputError(f"{path.name} is not text in a known encoding. Save it as UTF-8.")
    if not str(decoded.original_encoding).startswith("utf"):
        notes.append(f"{path.name} is not UTF-8, and was read as {decoded.original_encoding}.")
    return text.rstrip("\x1a")
