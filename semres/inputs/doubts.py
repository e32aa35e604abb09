"""The refusal of a column that could be data or not, with the options that settle it."""

import re
from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from semres.errors import InputError, listing
from semres.inputs.columns import Columns
from semres.inputs.names import (
    LATITUDE,
    LONGITUDE,
    counts_up,
    is_default_naming,
    may_name_count,
    names_quantity,
    words,
)
from semres.inputs.numbers import is_number
from semres.inputs.options import TableOptions

_WITH_UNIT = re.compile(r"([-+−]?[\d.,]*\d)\s?([^\W\d_]{1,4}|[°€$£]\w?)|[€$£]\s?[\d.,]+")


def require_no_units(
    columns: Columns, others: list[int], data: list[int], chosen: int | None, options: TableOptions
) -> None:
    """Refuse a column of text that is meant as data. A first column such as "400 nm" is labels."""
    for column in columns.of_text & {*others} - {chosen, columns.index, *columns.named}:
        cells = columns.cells(column)
        is_axis = columns.headings[column].lower() in ("x", "y", "z")
        units = [match[2] for cell in cells if (match := _WITH_UNIT.fullmatch(cell))]
        is_measured = len(set(units)) == 1 and len(units) + sum(map(is_number, cells)) == len(cells)
        if is_measured and (is_axis or column > (columns.index == 0)):
            row = next(row for row, cell in enumerate(cells) if not is_number(cell))
            raise InputError(
                f"{columns.name} has {cells[row]!r} at {columns.place(row, column)}: a number with "
                "a unit. Delete the units, or leave that column out with "
                f"{options.flag('columns', columns.keys(data))}."
            )


def require_no_lost_data(
    columns: Columns,
    data: list[int],
    values: NDArray[Any],
    ids: list[int],
    codes: list[int],
    options: TableOptions,
) -> None:
    """Refuse a column that is headed like ids or codes, where it could as well be data."""
    doubtful = {}
    if codes and _is_whole(values).all():
        # Among counts, such as those of words, 'target' or 'group' may be one more feature.
        doubtful = dict.fromkeys(codes, "may hold class codes")
    elif options.role == "coordinates" and not _in_series(columns, data, options.role).all():
        counts = [column for column in ids if may_name_count(columns.headings[column])]
        doubtful = dict.fromkeys(counts, "may number the items, or count something")
    if doubtful:
        raise _doubt(columns, data, doubtful, options)


def require_certain_data(
    columns: Columns, data: list[int], values: NDArray[Any], has_labels: bool, options: TableOptions
) -> list[str]:
    """Refuse a column of numbers that could as well be ids, row numbers or class codes.

    Among features that each have a name of their own, such as mass and legs, whole numbers that
    repeat are ordinary. They stay, and the notes that are returned say so.
    """
    doubtful = _doubtful(columns, data, values, has_labels, options.role)
    if not doubtful:
        return []
    headings = [columns.headings[column] for column in data]
    have_own_names = all(re.fullmatch(r"\D{2,}", heading) for heading in headings)
    suspects = values[:, [data.index(column) for column in doubtful]]
    if options.role != "embeddings" or not have_own_names or any(map(_are_distinct, suspects.T)):
        raise _doubt(columns, data, doubtful, options)
    certain = [column for column in data if column not in doubtful]
    return [
        f"{columns.name}: the whole numbers of {listing(map(columns.key, doubtful))} were read as "
        f"features. If they are class codes, give {options.flag('columns', columns.keys(certain))}."
    ]


def _doubt(
    columns: Columns, data: list[int], doubtful: dict[int, str], options: TableOptions
) -> InputError:
    """The refusal of the first doubtful column, with its reason and the remedies."""
    column, reason = min(doubtful.items())
    certain = [other for other in data if other not in doubtful]
    remedies = [
        f"To leave it out, give {options.flag('columns', columns.keys(certain))}.",
        f"To keep it as data, give {options.flag('columns', columns.keys(sorted({*data, *doubtful})))}.",
    ]
    if len(doubtful) == 1:
        remedies.append(
            f"If it names the items, give {options.flag('label-column', columns.key(column))}."
        )
    return InputError(
        f"In {columns.name}, {columns.title(column)} ({', '.join(columns.cells(column)[:3])}, …) "
        f"could be labels or data: it {reason}. {' '.join(remedies)}"
    )


def _is_whole(values: NDArray[Any]) -> NDArray[np.bool_]:
    """For each column, whether it has only whole numbers."""
    whole = np.ones(values.shape[1], dtype=bool)
    if values.dtype.kind == "f":
        whole = (values[:50] == values[:50].round()).all(axis=0)
        whole[whole] = (values[:, whole] == values[:, whole].round()).all(axis=0)
    return whole


def _doubtful(
    columns: Columns, data: list[int], values: NDArray[Any], has_labels: bool, role: str
) -> dict[int, str]:
    """The data columns that are unlike the others, each with the reason."""
    if not 1 < len(data) == values.shape[1]:
        return {}
    whole = _is_whole(values)
    fractional = int((~whole).sum())
    coded = whole & (values != values[0]).any(axis=0)  # a silent unit is all 0
    in_series = _in_series(columns, data, role)
    series = int(in_series.sum())
    at_edge = np.logical_and.accumulate(coded) | np.logical_and.accumulate(coded[::-1])[::-1]
    doubtful = {}
    for place in np.flatnonzero(~in_series):
        column, own = data[place], values[:, place]
        if role == "coordinates" and names_quantity(columns.headings[column]):
            continue
        is_first_of_all = place == 0 and not has_labels
        is_long = len(own) > 4
        if (
            coded[place]
            and is_long
            and (fractional or series or place == 0)
            and _are_row_numbers(own)
        ):
            doubtful[column] = "has each of the row numbers once"
        elif coded[place] and (
            (series > 1 and not coded[in_series].any())
            or (role == "embeddings" and at_edge[place] and fractional >= 3 * coded.sum())
            or (at_edge[place] and is_long and fractional > coded.sum() and _are_distinct(own))
            or (is_first_of_all and fractional and _could_be_ids(values))
        ):
            doubtful[column] = "has whole numbers, as ids and class codes do, beside fractions"
        elif role == "embeddings" and series >= max(5, 4 * (len(data) - series)):
            doubtful[column] = "is not named like the other columns"
        elif role == "embeddings" and is_first_of_all and is_long and _only_first_is_even(values):
            doubtful[column] = "rises in equal steps, as the values of stimuli do"
    return doubtful if len(doubtful) < len(data) else dict([min(doubtful.items())])


def _are_row_numbers(column: NDArray[Any]) -> bool:
    return counts_up([f"{value:.0f}" for value in sorted(column.tolist())])


def _are_distinct(column: NDArray[Any]) -> bool:
    return len(np.unique(column)) == len(column)


def _only_first_is_even(values: NDArray[Any]) -> bool:
    """Whether the first column rises in equal steps. In a linear code the second would too."""
    steps = np.diff(values[:, :2].astype(float), axis=0)
    first, second = np.isclose(steps, steps[0], rtol=1e-3, atol=0).all(axis=0) & (steps[0] != 0)
    return bool(steps[0, 0] > 0 and first and not second)


def _could_be_ids(values: NDArray[Any]) -> bool:
    """Whether the first column is distinct or, in a wide table, has more than two values."""
    first = values[:, 0]
    return _are_distinct(first) or (values.shape[1] > 3 and len(np.unique(first)) > 2)


def _in_series(columns: Columns, data: list[int], role: str) -> NDArray[np.bool_]:
    """Which of the data columns belong to a series such as f0, f1, f2, or are axes."""
    headings = [columns.headings[column] for column in data]
    if role == "embeddings" and is_default_naming(headings):
        return np.zeros(len(headings), dtype=bool)  # the program named them, whatever they hold
    stems = [re.sub(r"\d+", "0", heading) for heading in headings]
    counts = Counter(stems)
    # Letters are axes, as L, a, b are; but not one that counts, nor a stray one beside x and y.
    are_letters = all(re.fullmatch(r"[^ijknxy\d]", words(heading)) for heading in headings)
    axes = (
        f"{'.' if are_letters else '[xyz]'}|{LATITUDE}|{LONGITUDE}"
        if role == "coordinates"
        else "(?!)"
    )
    is_axis = np.array(columns.are_axes)[data]
    return (is_axis & (role == "coordinates" or is_axis.all())) | np.array(
        [
            ("0" in stem and counts[stem] > 1) or bool(re.fullmatch(axes, words(stem)))
            for stem in stems
        ]
    )
