"""The columns of a table of trials: finding them, choosing rows, and reading numbers and names."""

import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from semres.checks import Floats, Integers
from semres.errors import InputError, unknown
from semres.labels import as_label

Mask = NDArray[np.bool_]

# What PsychoPy, jsPsych, E-Prime, R and pandas write where there is no value.
_NO_VALUE = ("", "none", "null", "undefined", "na", "n/a", "#n/a", "nan", ".", "[]")
_TRUTH_VALUES = dict.fromkeys(["true", "t", "yes", "y"], 1) | dict.fromkeys(
    ["false", "f", "no", "n"], 0
)
_LIST_OF_ONE = re.compile(r"""^\[['"]?([^,'"]+)['"]?\]$""")  # PsychoPy's ['f']


@dataclass(frozen=True)
class Columns:
    """A table, and the values that the user says stand for an empty cell."""

    frame: pd.DataFrame
    missing: tuple[str, ...] = ()
    settled: tuple[str, ...] = ()  # the headings that `where` named, of which no more is asked

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def rows(self) -> pd.Index:
        """The lines of a file, or the labels of a DataFrame's rows."""
        index = self.frame.index
        return index.to_flat_index().rename("line" if index.name == "line" else "row")

    def has(self, name: str) -> bool:
        """Whether a column has this name, in any capitals."""
        return plain(name) in map(plain, self.frame.columns)

    def column(self, name: str) -> pd.Series:
        """The column of this name or, failing that, of this name in other capitals."""
        places = np.flatnonzero(self.frame.columns == name)
        if not len(places):
            places = np.flatnonzero([plain(heading) == plain(name) for heading in self.frame])
        if not len(places):
            raise unknown("column", name, map(str, self.frame.columns))
        if len(places) > 1:
            raise InputError(f"{len(places)} columns are headed {name!r}. Rename all but one.")
        return self.frame.iloc[:, places[0]]

    def others(self, used: Iterable[str | None]) -> Iterator[tuple[str, pd.Series]]:
        """The columns that are neither used nor settled, with their headings."""
        known = {plain(name) for name in (*used, *self.settled) if name is not None}
        for heading, cells in self.frame.items():
            if plain(heading) not in known:
                yield str(heading), cells

    def take(self, rows: Mask) -> "Columns":
        """Some of the rows."""
        return self if rows.all() else replace(self, frame=self.frame[rows])

    def where(self, wanted: Mapping[str, list[str]]) -> Mask:
        """Which rows have, in each of these columns, one of its wanted values."""
        kept = np.ones(len(self), dtype=bool)
        for name, values in wanted.items():
            cells = self.column(name)
            for value in values:
                if not holds(cells, [value]).any():
                    raise unknown(f"value of {name}", value, map(as_label, distinct(cells)[1][:20]))
            kept &= holds(cells, values)
        return kept

    def is_empty(self, name: str) -> Mask:
        """Which cells of a column hold nothing, or a word or a code for nothing."""
        cells = self.column(name)
        codes = [code for code in self.missing if code != "none"]
        return holds(cells, [*_NO_VALUE, *codes], by_value=True)

    def numbers(self, name: str, least: float = -np.inf, are_flags: bool = False) -> Floats:
        """A column of finite numbers, with NaN for an empty cell."""
        cells = self.column(name)
        is_empty = self.is_empty(name)
        values = np.where(is_empty, np.nan, as_numbers(cells, are_flags))
        if (bad := ~is_empty & ~((np.abs(values) < 1e100) & (values >= least))).any():
            wanted = "numbers" if np.isinf(least) else "numbers that are not negative"
            cell = as_label(cells[bad].iloc[0])
            raise InputError(
                f"The column {name!r} must hold {wanted}, but has {cell!r} in "
                f"{named(self.rows, bad)}. Correct it or, if it stands for an empty cell, give "
                f"{flag('missing', *self.missing, cell)}."
            )
        return values

    def codes(self, name: str) -> tuple[Integers, pd.Index]:
        """Each cell's place among the column's values, and those values.

        Numbers are in their own order, and words as they are first met. Words that were only typed
        differently, as Ann and ann, are one value.
        """
        cells = self.column(name)
        self.require_filled(name, holds(cells, [""]))
        codes, values = pd.factorize(cells, sort=isinstance(cells.dtype, pd.CategoricalDtype))
        numbers = as_numbers(values.to_series())
        order = np.arange(len(values))
        if not np.isnan(numbers).any():
            order = np.argsort(numbers, kind="stable")
        codes, values = np.argsort(order)[codes], values[order].rename(None)
        if pd.api.types.is_numeric_dtype(values):
            return codes, values
        spelling = values.to_series().map(plain).str.normalize("NFKC").str.rstrip(".")
        return pd.factorize(spelling)[0][codes], values[~spelling.duplicated().to_numpy()]

    def require_filled(self, name: str, is_empty: Mask) -> None:
        """Refuse empty cells where a value is needed."""
        if is_empty.any():
            raise InputError(
                f"The column {name!r} is empty in {named(self.rows, is_empty)}. Fill it in, or "
                "remove that trial."
            )


def plain(value: object) -> str:
    """A heading or a cell as text, without capitals or outer spaces."""
    return _LIST_OF_ONE.sub(r"\1", as_label(value).strip().casefold())


def distinct(cells: pd.Series) -> tuple[Integers, pd.Index]:
    """Each cell's place among the distinct values, or -1 if it is NaN; and those values."""
    try:
        return pd.factorize(cells)
    except TypeError:  # a DataFrame's cells may be lists
        return pd.factorize(cells.map(str, na_action="ignore"))


def as_numbers(cells: pd.Series, are_flags: bool = False) -> Floats:
    """Each cell's number, or NaN. In a flag, TRUE and yes are 1, and FALSE and no are 0."""
    if pd.api.types.is_numeric_dtype(cells):
        return cells.to_numpy(dtype=float, na_value=np.nan)
    codes, values = distinct(cells)
    texts = pd.Series([*map(plain, values), ""])
    numbers = pd.to_numeric(texts, errors="coerce")
    if are_flags:
        numbers = numbers.fillna(texts.map(_TRUTH_VALUES))
    return numbers.to_numpy(dtype=float)[codes]


def holds(cells: pd.Series, wanted: Iterable[object], by_value: bool = False) -> Mask:
    """Which cells are among `wanted`. The texts 1.1 and 1.10 differ, unless `by_value`."""
    texts = pd.Series([plain(value) for value in wanted], dtype=object)
    numbers = pd.to_numeric(texts, errors="coerce").dropna()
    if pd.api.types.is_numeric_dtype(cells) and not pd.api.types.is_bool_dtype(cells):
        found = cells.to_numpy(dtype=float, na_value=np.nan)
        return np.isin(found, numbers) | (np.isnan(found) & (texts == "").any())
    codes, values = distinct(cells)
    spelled = pd.Series([*map(plain, values), ""])
    is_wanted = spelled.isin(texts)
    if by_value:
        is_wanted |= pd.to_numeric(spelled, errors="coerce").isin(numbers)
    return is_wanted.to_numpy()[codes]


def flag(option: str, *values: object) -> str:
    """An option as the user would type it.

    >>> flag("block", "Participant ID"), flag("missing", -1, 999)
    ("--block 'Participant ID'", '--missing -1,999')
    """
    return f"--{option} {shlex.quote(','.join(map(as_label, values)))}"


def named(names: pd.Index, which: Mask) -> str:
    """The first few of some trials or rows, for a message."""
    picked = names[which]
    first = [
        f"{as_label(name[0])} of block {' '.join(map(as_label, name[1:]))}"
        if isinstance(names, pd.MultiIndex)
        else as_label(name)
        for name in picked[:5]
    ]
    rest = f" and {len(picked) - len(first):,} more" if len(picked) > len(first) else ""
    return f"{names.name or 'trial'} {', '.join(first)}{rest}"
