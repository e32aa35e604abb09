"""Lists of pairs: a row for each pair of items, with its similarity or distance."""

from itertools import combinations

import numpy as np
import pandas as pd

from semres.checks import Floats, Integers
from semres.errors import InputError, listing
from semres.inputs.names import counts_up, names_codes, names_ids, names_row_numbers
from semres.inputs.options import TableOptions
from semres.inputs.table import Labels, Table, clean, require_size
from semres.labels import as_label

_MOST_COLUMNS = 12


def read_pairs(frame: pd.DataFrame, name: str, options: TableOptions) -> Table | None:
    """The matrix of a list of pairs, with NaN for an absent diagonal. None if it is no such list.

    The first item of a pair is the row. A pair that is given in one order only is mirrored.
    """
    if not 3 <= frame.shape[1] <= _MOST_COLUMNS:
        return None
    frame = frame.rename(columns=str)
    named = [column for column in options.columns if column in frame]
    if len(named) not in (1, 3) or ("columns" not in options.own and len(options.columns) == 2):
        named = []
    items = named[:2] if len(named) == 3 else _item_columns(frame.drop(columns=named))
    if not items:
        return None
    value = named[-1] if named else _value_column(frame, items, name, options)
    labels, first, second = _numbered(frame, items, name)
    table = Table(name, _matrix(frame, value, labels, first, second, name), named_columns={*named})
    table.labels = Labels(labels, f"the columns {items[0]!r} and {items[1]!r}", counts_up(labels))
    table.details.append(f"a list of {len(frame):,} pairs, with values in the column {value!r}")
    return table


def _could_name_items(first: pd.Series, second: pd.Series) -> bool:
    """Whether two columns draw on one set of items, which is small enough to be paired fully."""
    left, right = set(first.unique()), set(second.unique())
    size = len(left | right)
    in_common = len(left & right) >= max(1, size // 2 - 1)
    return (
        size > 2 and in_common and size * (size - 1) <= 4 * len(first) and not first.equals(second)
    )


def _item_columns(frame: pd.DataFrame) -> list[str]:
    """The two columns that name the items: text rather than numbers, then the nearest together."""
    places = sorted(
        combinations(range(frame.shape[1]), 2),
        key=lambda pair: (_is_numeric(frame.iloc[:, pair[0]]), pair[1] - pair[0]),
    )
    pairs = [
        [frame.columns[place] for place in pair]
        for pair in places
        if _could_name_items(*(frame.iloc[:, place] for place in pair))
    ]
    # Items' categories can pair up too, but they are fewer.
    return max(pairs, key=lambda pair: frame[pair[0]].nunique(), default=[])


def _is_numeric(column: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(column)


def _value_column(frame: pd.DataFrame, items: list[str], name: str, options: TableOptions) -> str:
    rest = [column for column in frame if column not in items and not names_row_numbers(column)]
    numeric = [column for column in rest if _is_numeric(frame[column])] or rest
    plain = [
        column
        for column in numeric
        if frame[column].dtype.kind == "f"
        or not (names_ids(stem := column.rstrip("_.12")) or names_codes(stem))
        if frame[column].nunique() > 1
    ]
    candidates = numeric if len(numeric) == 1 else plain
    if len(candidates) != 1:
        example = ",".join([*items, (candidates or numeric or ["VALUE"])[0]])
        raise InputError(
            f"{name} is a list of pairs, and any of {listing(candidates or rest)} could hold the "
            f"{options.role}. Name the three columns, as with {options.flag('columns', example)}."
        )
    return candidates[0]


def _where(frame: pd.DataFrame, row: int) -> str:
    return f"line {frame.index[row]}" if frame.index.name == "line" else f"row {row + 1}"


def _numbered(
    frame: pd.DataFrame, items: list[str], name: str
) -> tuple[list[str], Integers, Integers]:
    """The labels, and the number of each pair's two. Numbers are sorted, and names are as met."""
    both = frame[items].to_numpy().ravel()
    numbers, distinct = pd.factorize(both, sort=all(_is_numeric(frame[item]) for item in items))
    if (numbers < 0).any():
        place = _where(frame, int(numbers.argmin()) // 2)
        raise InputError(f"{name} has no label at {place}. Fill it in, or delete the row.")
    same, labels = pd.factorize(np.array([clean(as_label(item)) for item in distinct], object))
    require_size(len(labels), name)
    return [*labels], same[numbers[::2]], same[numbers[1::2]]


def _matrix(
    frame: pd.DataFrame,
    value: str,
    labels: list[str],
    first: Integers,
    second: Integers,
    name: str,
) -> Floats:
    values = pd.to_numeric(frame[value], errors="coerce").to_numpy(float)
    if (spoilt := np.isnan(values) & frame[value].notna().to_numpy()).any():
        row = int(spoilt.argmax())
        raise InputError(
            f"{name} has {frame[value].iloc[row]!r} at {_where(frame, row)}, where a number "
            "belongs. Correct it."
        )
    size = len(labels)
    if size * (size - 1) > 4 * len(frame):
        raise InputError(
            f"{name} lists {len(frame):,} pairs of {size:,} items. Every pair is needed."
        )
    matrix = np.full((size, size), np.nan)
    matrix[first, second] = values
    if (differs := (matrix[first, second] != values) & ~np.isnan(values)).any():
        row = int(differs.argmax())
        raise InputError(
            f"{name} gives the pair {labels[first[row]]!r}, {labels[second[row]]!r} more than once, "
            f"as at {_where(frame, row)}. Keep one row for each pair, such as the mean."
        )
    matrix = np.where(np.isnan(matrix), matrix.T, matrix)
    if len(gaps := np.argwhere(np.triu(np.isnan(matrix), 1))):
        raise InputError(
            f"{name} has no value for the pair {labels[gaps[0, 0]]!r}, {labels[gaps[0, 1]]!r}; "
            f"{len(gaps):,} such in all. Add every pair, or leave out the items that lack some."
        )
    return matrix
