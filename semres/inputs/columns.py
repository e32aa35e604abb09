"""The columns of a table of points, wherever it came from."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from semres.inputs.names import LABEL_NAMES, axes_among


@dataclass(frozen=True)
class Columns:
    """The columns of a sheet or a DataFrame. They are known by their places, from 0."""

    name: str
    headings: list[str]  # "" where there is none
    of_text: set[int]
    index: int | None  # the column of row names that has no heading, or a DataFrame's index
    cells: Callable[[int], list[str]]
    numbers: Callable[[list[int]], NDArray[Any]]
    # Where a user finds the cell of a row and a column.
    place: Callable[[int, int], str] = lambda row, column: f"row {row + 1}, column {column + 1}"
    are_data: bool = False  # they were an array's, and none of them need be doubted

    @cached_property
    def named(self) -> list[int]:
        """The columns with a heading such as 'label'. A table's only column is data."""
        headings = self.headings if len(self.headings) > 1 else []
        return [place for place, heading in enumerate(headings) if heading.lower() in LABEL_NAMES]

    @cached_property
    def are_axes(self) -> list[bool]:
        """For each column, whether it is one of a set such as x and y."""
        return axes_among(self.headings)

    def title(self, column: int) -> str:
        """A column as a message names it."""
        heading = self.headings[column]
        return f"the column {heading!r}" if heading else f"column {column + 1}"

    def key(self, column: int) -> str:
        """A column as an option names it."""
        heading = self.headings[column]
        if heading and self.headings.count(heading) == 1 and "," not in heading:
            return heading
        return str(column + 1)

    def keys(self, columns: list[int]) -> str:
        """Columns as an option names them, with FIRST:LAST for a run of more than two."""
        runs = np.split(columns, np.flatnonzero(np.diff(columns) != 1) + 1)
        return ",".join(
            f"{self.key(run[0])}:{self.key(run[-1])}"
            if len(run) > 2
            else ",".join(map(self.key, run))
            for run in runs
        )
