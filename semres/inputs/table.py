"""What every reader returns, and how labels are spelt."""

import os
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from numpy.typing import ArrayLike, NDArray

from semres.errors import InputError
from semres.labels import as_label, is_numbering

FilePath: TypeAlias = str | os.PathLike[str]
TableSource: TypeAlias = FilePath | ArrayLike  # DataFrames and tensors are array-like

MOST_ITEMS = 100_000
_LABEL_HEADING = re.compile(
    r"(label|name|item|word|file|filename|image|sample)s?|(.* )?ids?"
    r"|stimulus|stimuli|class|classes|category|species"
)
_SCIENTIFIC = re.compile(r"-?\d\.\d+e[-+]\d\d")  # as NumPy and MATLAB save any number
_INDEX_HEADING = re.compile(r"unnamed: [\d.]+|level_\d+|index|\.\.\.\d+|row\.?names?|#")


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
    """Numbers with whatever labels came with them. `notes` say what was left out."""

    name: str
    values: NDArray[Any]
    labels: list[Labels] = field(default_factory=list)  # all that could be, the likeliest first
    columns: list[str] | None = None
    notes: list[str] = field(default_factory=list)
    details: list[str] = field(default_factory=list)  # how it was read, such as "the array 'rdm'"
    named: set[str] = field(default_factory=set)  # the names in the user's options that it has
    lost_labels: str = ""  # why labels that it seems to have could not be read
    is_sheet: bool = False  # read from cells, where a first row or column could be labels
    is_list: bool = False  # of pairs
    axes: tuple[str, str] = ("", "")  # the headings of a matrix's rows and of its columns

    @property
    def rows(self) -> list[str] | None:
        """The label of each row."""
        return self.labels[0].names if self.labels else None


def require_size(items: int, name: str) -> None:
    """Refuse more items than can be scored in reasonable time."""
    if items > MOST_ITEMS:
        raise InputError(
            f"{name} has more than the limit of {MOST_ITEMS:,} items. Keep only the items of "
            "interest, or a random subset."
        )


def words(heading: str) -> str:
    """A heading as words in lower case.

    >>> words("stimID"), words("Trial_no.")
    ('stim id', 'trial no')
    """
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading))).lower()


def is_index_heading(heading: str) -> bool:
    """Whether pandas or R gives this heading to row names that had none."""
    return bool(_INDEX_HEADING.fullmatch(heading.lower()))


def is_label_heading(heading: str) -> bool:
    """Whether a column with this heading holds labels even if they are numbers."""
    return bool(_LABEL_HEADING.fullmatch(words(heading)))


def clean(label: str) -> str:
    """A label without outer spaces, with accents in one standard form, and with 434.0 as 434.

    >>> clean(" 434.0"), clean("4.340000e+02"), clean("1.10")
    ('434', '434', '1.10')
    """
    label = unicodedata.normalize("NFC", label.strip().strip("\u200b\ufeff").replace("\xa0", " "))
    if _SCIENTIFIC.fullmatch(label):
        return as_label(float(label))
    return re.sub(r"^(-?[0-9]+)\.0+$", r"\1", label) if label.endswith("0") else label


def natural(label: str) -> tuple[list[int | str], str]:
    """A sort key that puts img2 before img10."""
    parts = re.split(r"([0-9]+)", label)
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], label


def counts_up(cells: Sequence[str]) -> bool:
    """Whether the cells are 0, 1, 2, ... or 1, 2, 3, ..."""
    return bool(cells) and (is_numbering(cells) or is_numbering(["0", *cells]))


def is_shuffled_count(cells: Sequence[str]) -> bool:
    """Whether the cells would count up in another order."""
    is_count = all(map(str.isdecimal, cells)) and counts_up(sorted(cells, key=int))
    return is_count and not counts_up(cells)


def is_default_naming(labels: Sequence[str]) -> bool:
    """Whether the labels only count: plainly, as R's V1 and X1 do, or as MATLAB's Var1 does."""
    prefix = re.match(r"Var|V|X|", labels[0]) if labels else None
    return prefix is not None and counts_up([label.removeprefix(prefix[0]) for label in labels])


def respelt(labels: list[str], others: Sequence[str]) -> list[str]:
    """The labels, each as `others` spell it if it differs only as programs and typists make it.

    Newick and PHYLIP put underscores for spaces, and R makes every heading a valid name.

    >>> respelt(["Pica_pica", "X400", "a.b", "Fig", "c"], ["400", "Pica pica", "a-b", "fig", "d"])
    ['Pica pica', '400', 'a-b', 'fig', 'c']
    """
    originals: dict[str, set[str]] = {}
    for other in set(others) - set(labels):
        valid_in_r = re.sub(r"[^\w.]", ".", re.sub(r"^(?![^\W\d_]|\.(?!\d))", "X", other))
        for form in ("_".join(other.split()), " ".join(other.split()), valid_in_r):
            originals.setdefault(form.casefold(), set()).add(other)
    found = {
        label: min(originals[label.casefold()])
        for label in set(labels) - set(others)
        if len(originals.get(label.casefold(), ())) == 1
    }
    if len(set(found.values())) < len(found):
        return labels
    return [found.get(label, label) for label in labels]
