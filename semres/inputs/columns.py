"""A table of named columns, whether it is a file's cells or a DataFrame."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from semres.checks import Integers, as_array
from semres.errors import InputError, unknown
from semres.inputs.numbers import MISSING, are_mostly_text, is_number, parse, vector_in
from semres.inputs.options import NO_LABELS, TableOptions
from semres.inputs.table import Labels, clean, counts_up, is_index_heading
from semres.labels import as_label, is_numbering

if TYPE_CHECKING:
    import pandas as pd


@dataclass
class Columns(ABC):
    """Columns are known by their places, from 0. None is parsed until it is asked for."""

    name: str
    options: TableOptions
    notes: list[str]
    headings: list[str]  # "" where there is none
    index: int | None  # the column under an empty corner, or a DataFrame's index
    lines: Integers  # where a user finds each row
    row_word = "row"

    def __len__(self) -> int:
        return len(self.lines)

    @abstractmethod
    def text(self, column: int) -> list[str]:
        """A column's cells as they are written, without outer spaces."""

    @abstractmethod
    def numbers(self, columns: Sequence[int], strict: bool = True) -> NDArray[Any]:
        """Columns as a matrix, with NaN for a missing value. Text is refused if `strict`."""

    @abstractmethod
    def take(self, rows: Any) -> Self:
        """Some of the rows, by a mask, a slice or their places."""

    def is_text(self, column: int) -> bool:
        """Whether more of a column's first cells are text than numbers."""
        return are_mostly_text(self.take(slice(200)).text(column))

    def vectors(self, column: int) -> NDArray[Any] | None:
        """The matrix of a column that has a vector in each cell; None for any other column."""
        if not (first := vector_in(self.take(slice(1)).text(column)[0])):
            return None
        values = np.empty((len(self), len(first)))
        for row, cell in enumerate(self.text(column)):
            numbers = parse(vector_in(cell) or [], ".")
            if len(numbers) != len(first) or "..." in cell:
                raise InputError(
                    f"{self.name} has a vector in one cell at {self.place(row, column)} that is "
                    "cut short, or unlike the others. Save the vectors whole, with a column for "
                    "each number: pandas.DataFrame(vectors, labels).to_csv('new.csv')."
                )
            values[row] = numbers
        return values

    def is_index(self, column: int) -> bool:
        """Whether a column holds row names that had no heading. R heads those X on reading them."""
        heading = self.headings[column]
        if heading in ("X", "X.1") and not {"Y", "Z"} & {*self.headings}:
            return any(self.headings[column + 1 :]) and counts_up(self.text(column))
        return column == self.index or (is_index_heading(heading) and len(self.headings) > 1)

    def labels(self, column: int) -> Labels:
        """A column as labels."""
        return Labels([*map(clean, self.text(column))], self.title(column), self.is_index(column))

    def require_filled(self, labels: Labels, column: int) -> Labels:
        """The labels of a column, of which none may be missing."""
        if "" in labels.names:
            place = self.place(labels.names.index(""), column)
            raise InputError(f"{self.name} has no label at {place}. Fill it in.")
        return labels

    def find(self, name: str, by_number: bool = False) -> int | None:
        """The column with this heading, or with it in other capitals, or else with this number."""
        folded = [heading.casefold() for heading in self.headings]
        if name and clean(name) in self.headings:
            return self.headings.index(clean(name))
        if name and folded.count(name.casefold()) == 1:
            return folded.index(name.casefold())
        if name.isdecimal() and (by_number or not any(folded)) and 0 < int(name) <= len(folded):
            return int(name) - 1
        return None

    def chosen_data(self, named: set[str]) -> list[int]:
        """The columns of --columns that this table has. Their names are added to `named`."""
        is_own = "columns" in self.options.own
        chosen: list[int] = []
        for name in self.options.columns:
            ends = [name] if self.find(name, is_own) is not None else name.split(":", 1)
            first, last = (self.find(end, is_own) for end in (ends[0], ends[-1]))
            if first is not None and last is not None and first <= last:
                chosen += range(first, last + 1)
                named.add(name)
            elif is_own:
                raise self._unknown(name)
        return [*dict.fromkeys(chosen)]

    def chosen_labels(self, named: set[str]) -> int | None:
        """The column of --label-column, if this table has it. Its name is added to `named`."""
        is_own = "label_column" in self.options.own
        for name in self.options.label_columns:
            column = self.find(name, is_own)
            if column is not None or name == NO_LABELS:
                named.add(name)
                return column
            if is_own:
                raise self._unknown(name)
        return None

    def place(self, row: int, column: int) -> str:
        """Where a user finds a cell."""
        return f"{self.row_word} {self.lines[row]}, column {column + 1}"

    def title(self, column: int) -> str:
        """A column as a message names it."""
        heading = self.headings[column]
        return f"the column {heading!r}" if heading else f"column {column + 1}"

    def keys(self, *columns: int) -> str:
        """Columns as an option names them, with FIRST:LAST for a run of more than two."""

        def key(column: int) -> str:
            heading = self.headings[column]
            is_plain = heading and self.headings.count(heading) == 1 and "," not in heading
            return heading if is_plain else str(column + 1)

        runs = np.split(np.array(columns), np.flatnonzero(np.diff(columns) != 1) + 1)
        return ",".join(
            f"{key(run[0])}:{key(run[-1])}" if len(run) > 2 else ",".join(map(key, run))
            for run in runs
        )

    def _unknown(self, name: str) -> InputError:
        keys = [heading or str(place) for place, heading in enumerate(self.headings, 1)]
        shown = keys if len(keys) <= 24 else [*keys[:12], "…", *keys[-12:]]
        return unknown(f"column of {self.name}", name, shown)

    def _require_number(self, cell: str, row: int, column: int) -> None:
        """Refuse a cell that gave NaN, unless it marks a missing value."""
        if cell.lower() not in MISSING:
            fault = "but the other decimal mark elsewhere. Use one"
            raise InputError(
                f"{self.name} has {cell[:40]!r} at {self.place(row, column)}, "
                f"{fault if is_number(cell) else 'where a number belongs. Correct it'}."
            )


@dataclass
class Frame(Columns):
    """A DataFrame, with its index after the last of its columns."""

    frame: "pd.DataFrame"
    is_file: bool

    @classmethod
    def of(
        cls, frame: "pd.DataFrame", name: str, options: TableOptions, is_file: bool = False
    ) -> "Frame":
        """The columns of a DataFrame. An index of several levels becomes columns."""
        if frame.empty:
            raise InputError(f"{name} is empty.")
        if frame.index.nlevels > 1:
            frame = frame.reset_index(allow_duplicates=True)
        headings = [clean(as_label(heading)) for heading in (*frame, frame.index.name or "")]
        lines = np.arange(len(frame)) + 1
        return cls(name, options, [], headings, frame.shape[1], lines, frame, is_file)

    def text(self, column: int) -> list[str]:
        cells = self.frame.index if column == self.index else self.frame.iloc[:, column]
        pairs = zip(cells.tolist(), cells.isna().tolist(), strict=True)
        return ["" if is_missing else as_label(cell).strip() for cell, is_missing in pairs]

    def numbers(self, columns: Sequence[int], strict: bool = True) -> NDArray[Any]:
        if all(map(self._is_numeric, columns)):
            part = self.frame.iloc[:, list(columns)]
            values = part.to_numpy()
            return part.to_numpy(float, na_value=np.nan) if values.dtype == object else values
        values = np.empty((len(self), len(columns)))
        for place, column in enumerate(columns):
            if self._is_numeric(column):
                values[:, place] = self.numbers([column])[:, 0]
                continue
            values[:, place] = parse(cells := self.text(column), ".")
            for row in np.flatnonzero(np.isnan(values[:, place])).tolist() if strict else ():
                self._require_number(cells[row], row, column)
        return values

    def take(self, rows: Any) -> Self:
        return replace(self, frame=self.frame.iloc[rows], lines=self.lines[rows])

    def is_text(self, column: int) -> bool:
        return not self._is_numeric(column) and super().is_text(column)

    def vectors(self, column: int) -> NDArray[Any] | None:
        if column == self.index or not np.ndim(self.frame.iloc[0, column]):
            return super().vectors(column)
        cells = self.frame.iloc[:, column].tolist()
        if any(isinstance(entry, str | dict) for entry in cells[0]):
            return None
        if len({*map(np.shape, cells)}) > 1:
            raise InputError(
                f"In {self.name}, {self.title(column)} has lists of different lengths. Name the "
                f"data, as with {self.options.flag('columns', 'NAME')}, or make them equally long."
            )
        return as_array(cells, self.name)

    def labels(self, column: int) -> Labels:
        labels = super().labels(column)
        if column != self.index:
            return labels
        # A shuffled DataFrame goes with the arrays taken from it, but a file may not.
        is_saved_index = self.is_file and not self.headings[column]
        return Labels(labels.names, "the index", is_saved_index or is_numbering(labels.names))

    def __post_init__(self) -> None:
        self._kinds = [dtype.kind for dtype in self.frame.dtypes]

    def _is_numeric(self, column: int) -> bool:
        return column != self.index and self._kinds[column] in "biuf"
