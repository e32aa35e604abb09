"""The columns of a table of trials: finding them, choosing rows, and reading numbers and names."""

import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from semres.checks import Floats, Integers
from semres.errors import InputError, unknown
from semres.inputs.columns import Columns, Frame
from semres.inputs.numbers import MISSING, is_number
from semres.inputs.options import ReadingOptions
from semres.inputs.sheets import read_columns
from semres.inputs.table import FilePath, natural
from semres.labels import as_label

Mask = NDArray[np.bool_]
NO_CODE = "none"  # as a missing value: what looks like a code for one is real

_NO_VALUE = {*MISSING, "undefined", "[]"}  # with what jsPsych and PsychoPy write
_TRUTH_VALUES = {"true": 1, "t": 1, "yes": 1, "y": 1, "false": 0, "f": 0, "no": 0, "n": 0}
_LIST_OF_ONE = re.compile(r"""^\[['"]?([^,'"]+)['"]?\]$""")  # PsychoPy's ['f']


@dataclass(frozen=True)
class TrialTable:
    """A table's columns by name, in any capitals. Each is parsed once, when it is asked for."""

    source: Columns
    rows: pd.Index  # the lines of a file, or the labels of a DataFrame's rows
    missing: tuple[str, ...] = ()  # what the user says stands for an empty cell
    settled: tuple[str, ...] = ()  # the columns that `where` named, of which no more is asked
    _cells: dict[int, pd.Series] = field(default_factory=dict, init=False)
    _numbers: dict[int, tuple[Floats, Mask]] = field(default_factory=dict, init=False)

    @classmethod
    def read(cls, trials: FilePath | pd.DataFrame, reading: ReadingOptions) -> "TrialTable":
        """All the rows of a file or a DataFrame."""
        options = reading.for_role("trials")
        if isinstance(trials, pd.DataFrame):
            rows = trials.index.to_flat_index().rename("row")
            return cls(read_columns(trials.reset_index(drop=True), options), rows)
        source = read_columns(trials, options)
        return cls(source, pd.Index(source.lines, name=source.row_word))

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def headings(self) -> list[str]:
        """Those of the columns that have one."""
        return [heading for heading in self.source.headings if heading]

    def has(self, name: str) -> bool:
        """Whether a column has this name."""
        return plain(name) in map(plain, self.headings)

    def column(self, name: str) -> pd.Series:
        """A file's cells as they were typed, or a DataFrame's as they are."""
        return self._column_at(self._place(name))

    def others(self, used: Iterable[str | None]) -> Iterator[tuple[str, pd.Series]]:
        """The columns that are neither used nor settled, with their headings."""
        known = {plain(name) for name in ("", *used, *self.settled) if name is not None}
        for place, heading in enumerate(self.source.headings):
            if plain(heading) not in known:
                yield heading, self._column_at(place)

    def take(self, rows: Mask) -> "TrialTable":
        """Some of the rows."""
        if rows.all():
            return self
        return replace(self, source=self.source.take(rows), rows=self.rows[rows])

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
        return self.parsed(name)[1]

    def parsed(self, name: str) -> tuple[Floats, Mask]:
        """A column's numbers, with NaN for text or an empty cell; and which cells are empty."""
        place = self._place(name)
        if place not in self._numbers:
            values = self.source.numbers([place], strict=False)[:, 0].astype(float)
            is_empty = holds(pd.Series(values), self.missing)
            if (is_word := np.isnan(values)).any():
                words = self.take(is_word).column(name)
                is_empty[is_word] = holds(words, [*_NO_VALUE, *self.missing])
            self._numbers[place] = np.where(is_empty, np.nan, values), is_empty
        return self._numbers[place]

    def numbers(self, name: str, least: float = -np.inf, are_flags: bool = False) -> Floats:
        """A column of finite numbers, with NaN for an empty cell."""
        values, is_empty = self.parsed(name)
        if are_flags and (is_word := np.isnan(values) & ~is_empty).any():
            values = np.where(is_word, as_numbers(self.column(name), are_flags), values)
        if (bad := ~is_empty & ~((np.abs(values) < 1e100) & (values >= least))).any():
            wanted = "numbers" if np.isinf(least) else "numbers that are not negative"
            cell = as_label(self.column(name)[bad].iloc[0])
            remedy = "Correct it"
            if is_number(cell) or not re.search(r"\d", cell):  # "about 150" is no code
                remedy += " or, if it stands for an empty cell, give "
                remedy += flag("missing", *self.missing, cell)
            raise InputError(
                f"The column {name!r} must hold {wanted}, but has {cell!r} in "
                f"{named(self.rows, bad)}. {remedy}."
            )
        return values

    def codes(self, name: str, sort: bool = False) -> tuple[Integers, pd.Index]:
        """Each cell's place among the column's values, and those values.

        Numbers are in their own order, and words as they are first met, unless `sort`. Words that
        were only typed differently, as Ann and ann, are one value.
        """
        cells = self.column(name)
        codes, values = pd.factorize(cells, sort=isinstance(cells.dtype, pd.CategoricalDtype))
        values = pd.Index(np.asarray(values), dtype=object)
        self.require_filled(name, np.append(values == "", True)[codes])  # NaN has the code -1
        numbers = pd.to_numeric(values, errors="coerce")
        if not numbers.hasnans:
            order = np.argsort(numbers, kind="stable")
            return np.argsort(order)[codes], values[order]
        if sort:
            order = np.array(sorted(range(len(values)), key=lambda at: natural(plain(values[at]))))
            codes, values = np.argsort(order)[codes], values[order]
        spelling = values.to_series().map(plain).str.normalize("NFKC").str.rstrip(".")
        return pd.factorize(spelling)[0][codes], values[~spelling.duplicated().to_numpy()]

    def require_filled(self, name: str, is_empty: Mask) -> None:
        """Refuse empty cells where a value is needed."""
        if is_empty.any():
            raise InputError(
                f"The column {name!r} is empty in {named(self.rows, is_empty)}. Fill it in, or "
                "remove that trial."
            )

    def _place(self, name: str) -> int:
        headings = self.source.headings
        places = [place for place, heading in enumerate(headings) if heading == name]
        places = places or [
            p for p, heading in enumerate(headings) if plain(heading) == plain(name)
        ]
        if not places:
            raise unknown("column", name, self.headings)
        if len(places) > 1:
            raise InputError(f"{len(places)} columns are headed {name!r}. Rename all but one.")
        return places[0]

    def _column_at(self, place: int) -> pd.Series:
        if isinstance(self.source, Frame) and place != self.source.index:
            return self.source.frame.iloc[:, place]
        if place not in self._cells:
            self._cells[place] = pd.Series(self.source.text(place), dtype=object)
        return self._cells[place]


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
