"""Embeddings and coordinates: which columns are labels, which are data, and which are in doubt."""

import os
import re
from collections import Counter
from dataclasses import replace
from itertools import combinations, compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from semres.checks import as_array, require_finite
from semres.errors import InputError, listing
from semres.inputs.arrays import holds_arrays, read_arrays
from semres.inputs.columns import Columns, Frame
from semres.inputs.matrices import describe_sheet, require_no_summary, require_scale
from semres.inputs.numbers import is_number
from semres.inputs.options import NO_LABELS, NO_OPTIONS, ReadingOptions, TableOptions
from semres.inputs.sheets import read_columns
from semres.inputs.table import (
    Labels,
    Table,
    TableSource,
    is_default_naming,
    is_label_heading,
    require_size,
    words,
)
from semres.labels import is_numbering, repeated

LATITUDE = r"(.* )?lat(itude)?( .*)?"  # these two match a heading's `words`
LONGITUDE = r"(.* )?(lon|long|lng|longitude)( .*)?"
_ROUNDING = 1e-6  # of the largest value: how far from 0 single precision can leave a 0
_WITH_UNIT = re.compile(r"[-+−]?[\d.,]*\d\s?([^\W\d_]{1,4}|[°€$£]\w?)|[€$£]\s?[\d.,]+")
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]")


def read_points(
    source: TableSource, role: str, reading: ReadingOptions = NO_OPTIONS, name: str | None = None
) -> Table:
    """One row for each item. `role` is "embeddings" or "coordinates"; `name` is for an object."""
    options = reading.for_role(role)
    table = _load(source, options, name or role)
    if table.values.ndim > 2 and table.values.shape[1:].count(1) >= table.values.ndim - 2:
        table.values = table.values.reshape(len(table.values), -1)  # such as (items, units, 1, 1)
    if table.values.ndim == 1 or (table.values.ndim == 2 and len(table.values) == 1):
        table.values = table.values.reshape(-1, 1)
    if table.values.ndim != 2 or not table.values.size:
        raise InputError(
            f"{table.name} has shape {table.values.shape}, but {role} need one row for each item. "
            "Pool or flatten any other axes."
        )
    require_size(len(table.values), table.name)
    if table.rows and len(table.rows) != len(table.values):
        raise InputError(
            f"{table.name} has {len(table.rows)} labels for {len(table.values)} rows. If its items "
            f"are the columns, give --transpose {role}."
        )
    require_finite(table.values, table.name, table.rows)
    require_scale(table)
    require_no_summary(table)
    if not table.named.intersection(options.columns):
        _require_no_matrix(table, options)
    return table


def _load(source: Any, options: TableOptions, name: str) -> Table:
    is_file = isinstance(source, str | os.PathLike)
    if is_file and not holds_arrays(source):
        columns = read_columns(source, options, "points")
    elif hasattr(source, "iloc"):
        columns = Frame.of(source.to_frame() if source.ndim == 1 else source, name, options)
    else:
        if not is_file and getattr(source, "ndim", 0) > 1 and not options.transpose:
            require_size(source.shape[0], name)  # before a sparse matrix is filled in
        table = read_arrays(source, options) if is_file else Table(name, as_array(source, name))
        if options.transpose:
            table.values = table.values.T
        return _with_columns_chosen(table, options, is_file)
    if options.transpose and isinstance(columns, Frame):
        frame = columns.frame
        frame = frame.set_index(frame.columns[0]) if columns.is_text(0) else frame
        columns = Frame.of(frame.T, columns.name, options, is_file)
    require_size(len(columns), columns.name)
    is_array = isinstance(columns, Frame) and is_numbering(columns.headings[:-1])
    return describe_sheet(_from_columns(columns, may_doubt=not is_array), columns)


def _with_columns_chosen(table: Table, options: TableOptions, is_file: bool) -> Table:
    """An array is all data, unless the user names its columns, or a file's features begin with ids."""
    values = table.values
    if values.ndim == 1 and "label_column" in options.own:
        values = values[:, None]
    if values.ndim != 2 or not values.size:
        return table
    if table.named or NO_LABELS in options.label_columns:
        options = replace(options, label_columns=(), own=options.own - {"label_column"})
    may_have_ids = is_file and options.role == "embeddings" and _has_each_row_number(values[:, 0])
    if not (options.own & {"columns", "label_column"} or (may_have_ids and (values[:9] % 1).any())):
        return table
    import pandas as pd

    columns = Frame.of(pd.DataFrame(values), table.name, options)
    columns.headings = [""] * len(columns.headings)
    chosen = _from_columns(columns, may_doubt=may_have_ids)
    labels = [labels for labels in chosen.labels if not labels.is_index] or table.labels
    details, named = table.details + chosen.details, table.named | chosen.named
    return replace(table, values=chosen.values, labels=labels, details=details, named=named)


def _from_columns(columns: Columns, may_doubt: bool) -> Table:
    """The data and the labels. Labels are text columns, or have one of the listed headings."""
    named: set[str] = set()
    wanted, chosen = columns.chosen_data(named), columns.chosen_labels(named)
    everything = range(len(columns.headings))
    texts = {column for column in everything if columns.is_text(column)}
    naming = {
        column
        for column, heading in enumerate(columns.headings)
        if columns.is_index(column) or is_label_heading(heading) or column == chosen
    }
    data = wanted or sorted({*everything} - texts - naming)
    vectors = {
        column: values
        for column in sorted(texts & {*wanted} if wanted else texts - {chosen, columns.index})
        if (values := columns.vectors(column)) is not None
        if wanted or not data or values.shape[1] > 4  # else such as (255, 0, 0), which is a label
    }
    data = [column for column in data if column not in vectors]
    if len(vectors) > 1 and not wanted:
        raise InputError(
            f"{columns.name} has a vector in each of {listing(map(columns.keys, vectors))}. Choose "
            f"one, as with {columns.options.flag('columns', columns.keys(min(vectors)))}."
        )
    if not (data or vectors):
        data = _labels_as_data(columns, texts, chosen)
    parts = [*vectors.values()]
    if data:
        data, values = _filled_numbers(columns, data)
        parts.append(values)
    table = Table(columns.name, np.hstack(parts) if vectors else parts[0], named=named)
    others = sorted((texts | naming) - {*data, *vectors})
    if may_doubt and not wanted:
        if vectors and data:
            raise _doubt(columns, [*vectors], dict.fromkeys(data, "stands beside a vector"))
        if data:
            _require_no_spoilt_numbers(columns, sorted(texts - naming), data)
            _require_row_for_each_item(columns, data, others)
            if inner := [c for c in naming - texts - {chosen} if data[0] < c < data[-1]]:
                raise _doubt(columns, data, dict.fromkeys(inner, "stands among the data"))
        if len(data) > 1 and (doubts := _doubts(columns, data, table.values)):
            raise _doubt(columns, data, doubts)
    if NO_LABELS not in named:
        table.labels = _labels(columns, others, chosen)
    if any(columns.headings) and not vectors:
        table.columns = [columns.headings[column] for column in data]
    keys = columns.keys(*sorted([*data, *vectors])).replace(",", ", ").replace(":", " to ")
    table.details.append(f"data in column{'s' * (len(data) + len(vectors) > 1)} {keys}")
    return table


def _filled_numbers(columns: Columns, data: list[int]) -> tuple[list[int], NDArray[Any]]:
    """The data columns, less any that is wholly empty and has no heading, and their numbers."""
    values = columns.numbers(data)
    if np.isfinite([values.min(), values.max()]).all():
        return data, values
    is_kept = ~np.isnan(values).all(axis=0) | [bool(columns.headings[c]) for c in data]
    if is_kept.any():
        data, values = [*compress(data, is_kept)], values[:, is_kept]
    for row, place in np.argwhere(~np.isfinite(values))[:1]:
        value = "NaN (a missing value)" if np.isnan(values[row, place]) else values[row, place]
        raise InputError(
            f"{columns.name} has {value} at {columns.place(row, data[place])}. Fill it in, delete "
            "the row, or name the other columns with --columns."
        )
    return data, values


def _labels_as_data(columns: Columns, texts: set[int], chosen: int | None) -> list[int]:
    """A table's only column is data whatever its heading, and so are numbers that name themselves."""
    numeric = [c for c in range(len(columns.headings)) if c not in texts and c != columns.index]
    if len(numeric) == 1 and (texts <= {columns.index} or numeric == [chosen]):
        return numeric
    if numeric:
        raise InputError(
            f"{columns.name} has only labels and ids. If any of them are data, name those, as with "
            f"{columns.options.flag('columns', columns.keys(*numeric))}."
        )
    last = max(texts - {columns.index}, default=0)
    raise InputError(
        f"{columns.name} has no numbers: {columns.place(len(columns) - 1, last)} holds "
        f"{columns.text(last)[-1][:40]!r}. Write plain numbers, without units, one to a cell; or "
        "name the character between the cells with --sep."
    )


def _labels(columns: Columns, others: list[int], chosen: int | None) -> list[Labels]:
    """The user's column of labels, or else all that could be, the likeliest first."""
    if chosen is not None:
        return [replace(columns.require_filled(columns.labels(chosen), chosen), is_index=False)]
    found = {column: columns.labels(column) for column in others}

    def rank(column: int) -> tuple[bool, ...]:
        labels = found[column]
        return (
            labels.is_index and not columns.is_text(column),
            not is_label_heading(columns.headings[column]),
            not columns.is_index(column),
            "" in labels.names,
            bool(repeated(labels.names)),
        )

    # A column that is mostly empty, or the same throughout, holds remarks.
    filled = [c for c in others if 2 * found[c].names.count("") < len(columns)]
    ranked = sorted((c for c in filled if len({*found[c].names}) > 1), key=rank)
    if ranked:
        columns.require_filled(found[ranked[0]], ranked[0])
    return [found[column] for column in ranked if "" not in found[column].names]


def _require_no_spoilt_numbers(columns: Columns, texts: list[int], data: list[int]) -> None:
    """Refuse a column of text that is meant as data. A first column such as "400 nm" is labels."""
    for column in texts:
        cells = columns.text(column)
        has_units = all(map(_WITH_UNIT.fullmatch, cells))
        has_numbers = any(is_number(cell) or _SPREADSHEET_ERROR.fullmatch(cell) for cell in cells)
        if column > (columns.index == 0) and (has_units or has_numbers):
            row = next(row for row, cell in enumerate(cells) if cell and not is_number(cell))
            raise InputError(
                f"{columns.name} has {cells[row]!r} at {columns.place(row, column)}, in a column "
                "that seems to be data. Write plain numbers, without units; or leave it out with "
                f"{columns.options.flag('columns', columns.keys(*data))}."
            )


def _require_row_for_each_item(columns: Columns, data: list[int], others: list[int]) -> None:
    """Refuse embeddings in columns, and a long table: one value for each stimulus and each unit."""
    if columns.options.role != "embeddings":
        return
    keep = f"If not, give {columns.options.flag('columns', columns.keys(*data))}."
    if twice := repeated(heading for c in data if (heading := columns.headings[c])):
        raise InputError(
            f"{columns.name} has several columns headed {listing(twice, 3)}. If each column is a "
            f"trial and each row a unit, give --transpose embeddings. {keep}"
        )
    if len(data) > 4 or _in_series(columns, data):
        return
    cells = {column: columns.labels(column).names for column in sorted({*data[:-1], *others})}
    for stimulus, unit in combinations(cells, 2):
        levels = [len({*cells[column]}) for column in (stimulus, unit)]
        crossings = len({*zip(cells[stimulus], cells[unit], strict=True)})
        rest = "".join(cell for c in {*data[:-1]} - {stimulus, unit} for cell in cells[c])
        if min(levels) > 2 and crossings >= 0.9 * levels[0] * levels[1] and "." not in rest:
            first, second, value = (columns.headings[c] or c for c in (stimulus, unit, data[-1]))
            raise InputError(
                f"{columns.name} looks like a long table, with a row for each {first!r} and "
                f"{second!r}. Embeddings have a row for each stimulus and a column for each unit: "
                f"save table.pivot_table(index={first!r}, columns={second!r}, values={value!r})"
                f".add_prefix('unit_').rename_axis('label'), with the stimulus as the index. {keep}"
            )


def _in_series(columns: Columns, data: list[int]) -> set[int]:
    """The columns whose headings differ only by a number, or else by an axis, if half or more do."""

    def without_number(heading: str) -> str:
        return re.sub(r"-?\d+(\.\d+)?", "<>", heading)

    def without_axis(heading: str) -> str:
        stem = re.sub(f"^(?:{LATITUDE}|{LONGITUDE})$", "<> sphere", words(heading))
        return re.sub(r"\b([xyz]|row|col|column)\b", "<>", stem)

    for stem_of in (without_number, without_axis):
        stems = {column: stem_of(columns.headings[column]) for column in data}
        counts = Counter(stems.values())
        series = {column for column, stem in stems.items() if "<>" in stem and counts[stem] > 1}
        if 2 * len(series) >= len(data):
            return series
    return set()


def _doubts(columns: Columns, data: list[int], values: NDArray[Any]) -> dict[int, str]:
    """The columns of numbers that may be ids, codes or flags, each with the reason."""
    series = _in_series(columns, data)
    if series and len(series) < len(data):
        return {column: "is not named like the others" for column in data if column not in series}
    headings = [columns.headings[column] for column in data]
    is_named = any(headings) and not is_default_naming(headings)
    if series and is_named:
        return {}
    whole = ~(values[:50] % 1).any(axis=0)
    whole[whole] = ~(values[:, whole] % 1).any(axis=0)
    coded = whole & (values != values[0]).any(axis=0)  # a silent unit is all 0
    if not is_named:  # ids and codes are put first or last
        coded &= np.logical_and.accumulate(whole) | np.logical_and.accumulate(whole[::-1])[::-1]
    if coded.any() and not whole.all():
        reason = "has whole numbers, as ids and codes do, beside fractions"
        return {data[place]: reason for place in np.flatnonzero(coded)}
    if len(values) < 5:
        return {}
    if _has_each_row_number(values[:, 0]):
        return {data[0]: "has each of the row numbers once"}
    first, second = np.diff(values[:, :2].astype(float), axis=0).T
    is_distinct = [len(np.unique(column)) == len(column) for column in values[:, :2].T]
    if whole.all() and is_distinct == [True, False] and (is_named or (first > 0).all()):
        return {data[0]: "has a different whole number in each row, as ids do"}
    is_even = [np.allclose(steps, steps[0], rtol=1e-3, atol=0) for steps in (first, second)]
    if columns.options.role == "embeddings" and first[0] > 0 and is_even == [True, False]:
        return {data[0]: "rises in equal steps, as the values of stimuli do"}
    return {}


def _has_each_row_number(column: NDArray[Any]) -> bool:
    ordered = np.sort(column.astype(float))
    return len(column) > 4 and ordered[0] in (0, 1) and bool((np.diff(ordered) == 1).all())


def _doubt(columns: Columns, data: list[int], doubts: dict[int, str]) -> InputError:
    """The refusal of the first doubtful column, with its reason and the remedies."""
    column, reason = min(doubts.items())
    flag = columns.options.flag
    certain = columns.keys(*(other for other in data if other not in doubts))
    return InputError(
        f"In {columns.name}, {columns.title(column)} ({', '.join(columns.text(column)[:3])}, …) "
        f"could be labels or data: it {reason}. To leave it out, give {flag('columns', certain)}. "
        f"To keep it as data, give {flag('columns', columns.keys(*sorted({*data, *doubts})))}. "
        f"If it names the items, give {flag('label-column', columns.keys(column))}."
    )


def _require_no_matrix(table: Table, options: TableOptions) -> None:
    """Refuse a distance given as points, and a similarity given as the truth's."""
    if not len(table.values) == table.values.shape[1] > 3:
        return
    corner = table.values[:200, :200].astype(float)
    diagonal, slack = corner.diagonal(), _ROUNDING * abs(corner).max()
    if not np.allclose(corner, corner.T, atol=slack):
        return
    is_truth = options.role == "coordinates"
    if abs(diagonal).max() <= slack < corner.max() and corner.min() >= -slack:
        kind = "distance matrix: it is symmetric, with 0 on its diagonal"
        remedy = "as --distance" if is_truth else "as --similarity, after taking exp(-distance)"
    elif is_truth and (diagonal >= corner.max(axis=1)).all() and slack < np.ptp(corner):
        kind = "similarity: it is symmetric, and every row is largest on the diagonal"
        remedy = "as --distance, after taking it from its largest value"
    else:
        return
    names = table.columns or []
    is_named = bool(names) and all(names) and not repeated(names)
    first = 1 + (table.is_sheet and bool(table.labels))
    keys = f"{names[0]}:{names[-1]}" if is_named else f"{first}:{first + len(table.values) - 1}"
    raise InputError(
        f"{table.name} looks like a {kind}. If it is one, give it {remedy}. If each row is a "
        f"point, give {options.flag('columns', keys)}."
    )
