"""Lists of pairs, and PHYLIP's matrices: the two ways to write a matrix that are not a grid."""

import re
from itertools import combinations
from pathlib import Path

import numpy as np

from semres.errors import InputError, listing
from semres.inputs.columns import Columns
from semres.inputs.files import first_bytes, read_text
from semres.inputs.numbers import is_number, is_text, is_whole, parse
from semres.inputs.table import Labels, Table, clean, counts_up, require_size, words

_MOST_COLUMNS = 13
_NAME_WIDTH = 10  # in PHYLIP's strict format a name this long runs into its first distance


def read_pairs(columns: Columns) -> Table | None:
    """The matrix of a list of pairs, with NaN where none is listed. None if it is no such list.

    The first item of a pair is the row.
    """
    width = len(columns.headings)
    if not 3 <= width <= _MOST_COLUMNS:
        return None
    named: set[str] = set()
    chosen = columns.chosen_data(named)
    if len(chosen) not in (1, 3):
        chosen, named = [], set()
    start = columns.take(slice(5000))
    free = [column for column in range(width) if column not in chosen]
    free = [c for c in free if not (columns.is_index(c) and not columns.is_text(c))]
    items = chosen[:2] if len(chosen) == 3 else _item_columns(start, free)
    if not items:
        return None
    value = chosen[-1] if chosen else _value_column(columns, start, items, free)
    cells = [columns.text(column) for column in items]
    met = dict.fromkeys(cell for pair in zip(*cells, strict=True) for cell in pair)
    if "" in met:
        for column in items:
            columns.require_filled(columns.labels(column), column)
    names = [*dict.fromkeys(map(clean, met))]
    if all(re.fullmatch(r"-?\d+(\.\d+)?", name) for name in names):
        names.sort(key=float)  # numbers have an order of their own
    require_size(len(names), columns.name)
    if len(names) ** 2 > 10**6 + 10 * len(columns):
        raise InputError(
            f"{columns.name} lists {len(columns):,} pairs of {len(names):,} items. Add every pair, "
            "or leave out the items that lack some."
        )
    place = {name: row for row, name in enumerate(names)}
    number = {cell: place[clean(cell)] for cell in met}
    first, second = (np.fromiter(map(number.get, side), int) for side in cells)
    values = columns.numbers([value])[:, 0]
    matrix = np.full((len(names), len(names)), np.nan)
    if columns.options.role == "confusions":
        if np.isnan(values).any():
            gap = columns.place(int(np.isnan(values).argmax()), value)
            raise InputError(f"{columns.name} has no count at {gap}. Fill it in.")
        pair = np.unique(first * len(names) + second, return_inverse=True)[1]
        values = np.bincount(pair, values)[pair]  # counts of one pair add up
    matrix[first, second] = values
    if (differs := (matrix[first, second] != values) & ~np.isnan(values)).any():
        row = int(differs.argmax())
        raise InputError(
            f"{columns.name} gives the pair {names[first[row]]!r}, {names[second[row]]!r} more than "
            f"once, as at {columns.place(row, value)}. Keep one row for each pair, such as the mean."
        )
    labels = Labels(names, f"columns {columns.keys(*items)}", counts_up(names))
    axes = columns.headings[items[0]], columns.headings[items[1]]
    details = [f"a list of {len(columns):,} pairs, with values in {columns.title(value)}"]
    return Table(
        columns.name, matrix, [labels], names, details=details, named=named, is_list=True, axes=axes
    )


def _item_columns(start: Columns, free: list[int]) -> list[int]:
    """The two columns of text that share most labels, or else the first two of whole numbers."""
    cells = {column: [*map(clean, start.text(column))] for column in free}
    texts = [column for column in free if start.is_text(column)]

    def shared(pair: tuple[int, ...]) -> int:
        first, second = (cells[column] for column in pair)
        return len({*first} & {*second}) if first != second else 0

    # A column of row names is not one of a pair, since no name in it repeats.
    pairs = [
        pair
        for pair in combinations(texts, 2)
        if all(len({*cells[column]}) < len(start) for column in pair) or len(free) == 3
    ]
    if pairs and (len(texts) == 2 or max(map(shared, pairs))):
        return [*max(pairs, key=shared)]
    if len(start) <= len(start.headings) + 1:
        return []
    numbers = [column for column in free if column not in texts and not counts_up(cells[column])]
    repeating = [column for column in numbers if 1 < len({*cells[column]}) < len(start)]
    whole = [column for column in repeating if all(map(is_whole, cells[column]))]
    pairs = [
        pair for pair in (*combinations(whole, 2), *combinations(repeating, 2)) if shared(pair)
    ]
    # Of values that are whole numbers too, the items are the two that tell most rows apart.
    distinct = {pair: len({*zip(*map(cells.get, pair), strict=True)}) for pair in pairs}
    return [*max(distinct, key=distinct.__getitem__)] if distinct and len(numbers) > 2 else []


def _value_column(columns: Columns, start: Columns, items: list[int], free: list[int]) -> int:
    """The only other column of numbers, apart from constants, row numbers and the items' ids."""
    rest = [column for column in free if column not in items]
    candidates = [column for column in rest if not start.is_text(column)] or rest
    if len(candidates) > 1:
        candidates = [
            column
            for column in candidates
            if not {"id", "index"} & {*words(columns.headings[column]).split()}
            if len({*(cells := start.text(column))}) > 1 and not counts_up(cells)
        ] or candidates
    if len(candidates) == 1:
        return candidates[0]
    if not candidates:
        raise InputError(f"{columns.name} is a list of pairs with no column of values. Add one.")
    example = ",".join(
        map(columns.keys, [*items, candidates[-(columns.options.role == "confusions")]])
    )
    raise InputError(
        f"{columns.name} is a list of pairs, and any of {listing(map(columns.keys, candidates))} "
        f"could hold the {columns.options.role}. Name the three columns, as with "
        f"{columns.options.flag('columns', example)}."
    )


def read_phylip(path: Path, role: str) -> Table | None:
    """A count of taxa, then each one's name and distances. None if the file is not like that."""
    start = re.match(rb"(?:\xef\xbb\xbf)?\s*(\d+)[ \t]*[\r\n]\s*(\S+)", first_bytes(path))
    if not start or int(start[1]) < 3 or re.search(b"[,;|]", start[2]):
        return None
    notes: list[str] = []
    lines = [line for line in read_text(path, notes).split("\n") if line.strip()][1:]
    count, first = int(start[1]), lines[0].split()
    has_suffix = path.suffix.lower() in (".phy", ".phylip", ".dist")
    if not (is_text(first[0]) or has_suffix or len(first) == count + 1):
        return None
    records: list[list[str]] = []
    for line in lines:
        if re.match(rf"\S.{{{_NAME_WIDTH - 2}}}[^\s\d.-]\d\.\d+\s", line):
            line = f"{line[:_NAME_WIDTH]} {line[_NAME_WIDTH:]}"
        cells = line.split()
        goes_on = line[0].isspace() or (is_text(first[0]) and "." in cells[0])
        if records and is_number(cells[0]) and goes_on and len(records[-1]) <= count:
            records[-1] += cells  # a long row may go on over several lines
        else:
            records.append(cells)
    if len(records) == count:
        everything, lower = np.ones((count, count), dtype=bool), np.tri(count, dtype=bool)
        for given in (everything, lower, lower.T, ~lower.T, ~lower):
            table = _filled(path.name, records, given)
            # A number that ends a name may have been taken for a distance.
            if table and not (role == "distance" and (table.values.diagonal() > 0).any()):
                table.notes, table.details = notes, ["PHYLIP"]
                return table
    if not is_text(first[0]) or not (has_suffix or any(map(is_number, first[1:]))):
        return None  # a header below a title such as a year, or a column of numbers
    raise InputError(
        f"{path.name} begins like a PHYLIP matrix of {count} taxa, but does not go on with {count} "
        "names, each followed by its distances. Check the count, and that there is only one matrix."
    )


def _filled(file: str, records: list[list[str]], given: np.ndarray) -> Table | None:
    """The table, if each record is a name and then a number for each `given` cell of its row."""
    values = np.full(given.shape, np.nan)
    names = []
    for row, cells in enumerate(records):
        name = cells[: max(len(cells) - given[row].sum(), 0)]
        if not name or (len(name) > 1 and is_number(name[-1]) and "." in name[-1]):
            return None
        values[row, given[row]] = parse(cells[len(name) :], ".")
        names.append(clean(" ".join(name).strip("'\"")))
    if np.isnan(values[given]).any():
        return None
    return Table(file, values, [Labels(names, "column 1")])
