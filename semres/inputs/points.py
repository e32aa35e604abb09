"""Which columns of a table of points hold its labels, and which its data.

Ids, row numbers and class codes are never data unless the user names them. A column that could be
either is refused.
"""

import re

import numpy as np

from semres.errors import InputError, listing, unknown
from semres.inputs.columns import Columns
from semres.inputs.doubts import require_certain_data, require_no_lost_data, require_no_units
from semres.inputs.names import (
    counts_up,
    names_codes,
    names_ids,
    names_row_numbers,
)
from semres.inputs.options import NO_LABELS, TableOptions
from semres.inputs.table import Labels, Table, clean, natural


def points_table(columns: Columns, options: TableOptions) -> Table:
    """The data and the labels of a table with a row for each item."""
    table = Table(columns.name, np.empty(0))
    wanted = _wanted_columns(columns, options, table)
    chosen = _chosen_label_column(columns, options, table)
    ids, codes = _ids_and_codes(columns)
    not_data = {*columns.of_text, *ids, *codes, *columns.named, chosen}
    not_data |= {column for column in range(len(columns.headings)) if _is_index(columns, column)}
    data = wanted or [column for column in range(len(columns.headings)) if column not in not_data]
    if (
        not data
    ):  # the only numbers may be headed 'target' or 'atomic_number', or be their own labels
        lone = sorted({*codes} - {chosen}) or sorted({*ids} - {chosen})
        if not lone and chosen is not None and chosen not in {columns.index, *columns.of_text}:
            lone = [chosen]
        data = lone if len(lone) == 1 else []
    others = sorted(column for column in not_data - {*data} if column is not None)
    if not data:
        raise _no_data(columns, others, options)

    table.values = columns.numbers(data)
    if not (wanted or columns.are_data):
        require_no_units(columns, others, data, chosen, options)
        has_labels = any(column not in codes for column in others)
        ids, codes = ([c for c in kind if c not in {*data, chosen}] for kind in (ids, codes))
        require_no_lost_data(columns, data, table.values, ids, codes, options)
        table.notes += require_certain_data(columns, data, table.values, has_labels, options)
    if table.named_label != NO_LABELS:
        _set_labels(table, columns, others, chosen, ids, codes, options)
    _describe(table, columns, data, others, is_asked=bool(wanted))
    return table


def _place_of(name: str, columns: Columns, by_number: bool) -> int | None:
    """The column with this heading or, failing that, this number."""
    headings = [heading.casefold() for heading in columns.headings]
    if name and clean(name) in columns.headings:
        return columns.headings.index(clean(name))
    if name and headings.count(name.casefold()) == 1:
        return headings.index(name.casefold())
    if name.isdecimal() and (by_number or not any(headings)) and 0 < int(name) <= len(headings):
        return int(name) - 1
    return None


def _wanted_columns(columns: Columns, options: TableOptions, table: Table) -> list[int]:
    """The data columns that the user named, of those that this table has."""
    is_own = "columns" in options.own
    wanted: list[int] = []
    for name in options.columns:
        ends = [name] if _place_of(name, columns, is_own) is not None else name.split(":", 1)
        first, last = (_place_of(end, columns, is_own) for end in (ends[0], ends[-1]))
        if first is not None and last is not None and first <= last:
            wanted += range(first, last + 1)
            table.named_columns.add(name)
        elif is_own:
            raise _unknown_column(columns, name)
    return [*dict.fromkeys(wanted)]


def _chosen_label_column(columns: Columns, options: TableOptions, table: Table) -> int | None:
    is_own = "label" in options.own
    for name in options.label_columns:
        column = _place_of(name, columns, is_own)
        if column is not None or name == NO_LABELS:
            table.named_label = name
            return column
        if is_own:
            raise _unknown_column(columns, name)
    return None


def _unknown_column(columns: Columns, name: str) -> InputError:
    keys = [columns.key(column) for column in range(len(columns.headings))]
    shown = keys if len(keys) <= 24 else [*keys[:12], "…", *keys[-12:]]
    return unknown(f"column of {columns.name}", name, shown)


def _is_index(columns: Columns, column: int) -> bool:
    """Whether a column holds row names that had no heading. R heads those X on reading them."""
    heading = columns.headings[column]
    if column == columns.index or (names_row_numbers(heading) and len(columns.headings) > 1):
        return True
    if not re.fullmatch(r"X(\.\d+)?", heading):
        return False
    later = {*columns.headings[column + 1 :]} - {""}
    is_axis = not later or (later & {*"YZyz"} and not later & {*"Xx"})
    return not is_axis and counts_up(columns.cells(column))


def _ids_and_codes(columns: Columns) -> tuple[list[int], list[int]]:
    """The columns of whole numbers whose headings call them ids, and those that call them codes."""
    ids: list[int] = []
    codes: list[int] = []
    for column, heading in enumerate(columns.headings):
        is_id = names_ids(heading)
        if not (is_id or names_codes(heading)) or column in {*columns.of_text, *columns.named}:
            continue
        if columns.are_axes[column]:
            continue
        if all(cell.lstrip("-").isdecimal() for cell in columns.cells(column) if cell):
            (ids if is_id else codes).append(column)
    return ids, codes


def _no_data(columns: Columns, others: list[int], options: TableOptions) -> InputError:
    numeric = [column for column in others if column not in {*columns.of_text, columns.index}]
    if numeric:
        return InputError(
            f"{columns.name} has only labels and ids. If any of them are data, name those, as with "
            f"{options.flag('columns', columns.key(numeric[-1]))}."
        )
    return InputError(
        f"{columns.name} has no numbers: {columns.place(0, others[-1])} holds "
        f"{columns.cells(others[-1])[0][:40]!r}. Write plain numbers, without units, one to a cell; "
        "or name the character between the cells with --sep."
    )


def _set_labels(
    table: Table,
    columns: Columns,
    others: list[int],
    chosen: int | None,
    ids: list[int],
    codes: list[int],
    options: TableOptions,
) -> None:
    """Give the table the user's column of labels, or else the likeliest one and the alternatives."""

    def labels(column: int) -> Labels:
        is_index = column != chosen and _is_index(columns, column)
        is_own_index = column == columns.index and column > 0
        origin = "the index" if is_own_index else columns.title(column)
        return Labels(columns.cells(column), origin, is_index)

    found = {column: labels(column) for column in (others if chosen is None else [chosen])}
    if chosen is None:
        found = {
            column: one for column, one in found.items() if 2 * one.names.count("") < len(one.names)
        }
    if not any(columns.headings) and len(of_text := sorted(columns.of_text & {*found})) > 1:
        raise InputError(
            f"{columns.name} has several columns of labels: {listing(c + 1 for c in of_text)}. "
            f"Choose one, as with {options.flag('label-column', of_text[0] + 1)}."
        )

    def has_repeats(column: int) -> bool:
        return len(set(found[column].names)) < len(found[column].names)

    def rank(column: int) -> tuple[bool, ...]:
        is_text = column in columns.of_text
        return (
            found[column].is_index
            and not is_text
            and counts_up(sorted(found[column].names, key=natural)),
            column not in columns.named,
            column != columns.index,
            "" in found[column].names,
            has_repeats(column),
            not is_text,
        )

    ranked = sorted(found, key=rank)
    # Codes, and ids that repeat, are labels only if the other input turns out to have them.
    likely = [
        column
        for column in ranked
        if column == chosen or not (column in codes or (column in ids and has_repeats(column)))
    ]
    if likely:
        table.labels = found[likely[0]]
        if "" in table.labels.names:
            place = columns.place(table.labels.names.index(""), likely[0])
            raise InputError(f"{columns.name} has no label at {place}. Fill it in.")
    table.other_labels = [
        found[column]
        for column in ranked
        if column not in likely[:1] and "" not in found[column].names
        if not found[column].are_row_numbers
    ]


def _describe(
    table: Table, columns: Columns, data: list[int], others: list[int], is_asked: bool
) -> None:
    """Record which columns are the data, and note any with a heading that were not."""
    if any(columns.headings):
        table.columns = [columns.headings[column] for column in data]
    table.details.append(
        f"data in column{'s' * (len(data) > 1)} {columns.keys(data).replace(',', ', ').replace(':', ' to ')}"
    )
    origin = table.labels.origin if table.labels else ""
    spare = [
        columns.key(column)
        for column in others
        if columns.title(column) != origin and column != columns.index
    ]
    if spare and not is_asked:
        table.notes.append(
            f"{columns.name}: the columns {listing(spare)} were not read as data, since they hold "
            "text, ids or codes. --columns names the data."
        )
