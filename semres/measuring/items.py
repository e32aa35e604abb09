"""The rows of one input: how many there are, what they are called, and how that was read."""

from dataclasses import dataclass, replace
from itertools import product

from numpy.typing import ArrayLike

from semres.errors import InputError, listing
from semres.inputs.numbers import is_text
from semres.inputs.options import NO_LABELS, NO_OPTIONS, ReadingOptions, TableOptions
from semres.inputs.table import FilePath, Labels, Table, counts_up
from semres.inputs.texts import read_list
from semres.labels import repeated


@dataclass(frozen=True)
class Items:
    """What is known about the rows of a model, or of the truth."""

    name: str
    role: str  # the argument that gave them, such as "embeddings" or "tree"
    size: int
    content: str  # such as "12 × 6 numbers"
    namings: list[Labels]  # all that could be their labels, the likeliest first
    reading: ReadingOptions = NO_OPTIONS
    named: frozenset[str] = frozenset()  # the names in `reading` that this input has
    table: Table | None = None
    repeats_are_samples: bool = False  # the labels come from `labels`, or from class folders
    texts: list[str] | None = None  # if the rows are texts, those as labels would be written

    @classmethod
    def of_table(cls, table: Table, role: str, reading: ReadingOptions = NO_OPTIONS) -> "Items":
        """The rows of a matrix, of embeddings or of coordinates."""
        rows, columns = table.values.shape
        content = "; ".join([f"{rows:,} × {columns:,} numbers", *table.details])
        named = frozenset(table.named)
        return cls(table.name, role, rows, content, table.labels, reading, named, table)

    @property
    def labels(self) -> list[str] | None:
        """The likeliest label of each row."""
        return self.namings[0].names if self.namings else None

    @property
    def points(self) -> Table | None:
        """The table, if it is one of embeddings or coordinates."""
        return self.table if self.role in ("embeddings", "coordinates") else None

    @property
    def options(self) -> TableOptions:
        """The user's options for this input."""
        return self.reading.for_role(self.role)

    @property
    def is_by_position(self) -> bool:
        """Whether the user has said that its rows are in the order of the other input's."""
        names = self.options.label_columns
        return NO_LABELS in names and not (self.named - {NO_LABELS}).intersection(names)

    @property
    def description(self) -> str:
        """How the input was read: its shape, its data and its labels."""
        origins = " or ".join(
            labels.origin for labels in self.namings if not labels.are_row_numbers
        )
        labels = f"labels from {origins}" if origins else "no labels"
        name = "" if self.name == self.role else f" {self.name}"
        return f"{self.role.capitalize()}{name}: {self.content}; {labels}."


def read_beside(items: Items, source: FilePath | ArrayLike, role: str) -> list[Labels]:
    """The "labels" or "groups" of the rows, and then the other columns that came with them.

    All must agree with any order that the rows carry.
    """
    options = items.reading.for_role(role)
    given, *others = read_list(source, options, items.size)
    if (count := len(given.names)) != items.size:
        advice = "Give one for each row."
        if items.points and count == items.points.values.shape[1]:
            advice = f"If its items are the columns, give --transpose {items.role}."
        elif count == items.size - 1 and items.table and items.table.is_sheet:
            advice += f" If its first row is a header, give {items.options.flag('header', 'yes')}."
        elif count == items.size + 1:
            advice += f" If the first is a heading, give {options.flag('header', 'yes')}."
        raise InputError(
            f"There are {count} {role} for the {items.size} rows of {items.name}. {advice}"
        )
    if not items.is_by_position:
        _require_one_order(items, given, others, role)
    return [given, *others]


def with_labels(items: Items, source: FilePath | ArrayLike) -> Items:
    """The rows with the user's labels in place of their own."""
    labels, *others = read_beside(items, source, "labels")
    options = items.reading.for_role("labels")
    # The truth may have the words of another column, unless the user has named this one.
    others = [other for other in others if all(map(is_text, other.names))]
    namings = [labels] if "label_column" in options.own else [labels, *others]
    namings = [Labels(one.names, f"{one.origin} (--labels)") for one in namings]
    named = items.named | set(options.label_columns if "label_column" in options.own else ())
    return replace(items, namings=namings, named=named, repeats_are_samples=True)


def _require_one_order(items: Items, given: Labels, others: list[Labels], role: str) -> None:
    """Refuse a list, or a column beside it, that has the rows' own labels in another order."""
    remedy = (
        f"Put both in one order. If the {role} are right as they stand, give "
        f"{items.options.flag('label-column', NO_LABELS)}."
    )
    for ours, theirs in product(items.namings, [given, *others]):
        first, second = ([name.casefold() for name in one.names] for one in (ours, theirs))
        if first == second or {*first} != {*second}:
            continue
        # Numbers may be the same by chance, unless both are an index or have one heading.
        is_same_column = ours.origin == theirs.origin or (ours.is_index and theirs.is_index)
        are_labels = (
            theirs is given and role == "labels" and not (ours.is_index or counts_up(first))
        )
        if is_same_column or are_labels or not all(map(str.isdecimal, first)):
            row = next(row for row, name in enumerate(first) if name != second[row])
            raise InputError(
                f"{given.origin} contradicts {ours.origin} of {items.name}: row {row + 1} is "
                f"{theirs.names[row]!r} in the first and {ours.names[row]!r} in the second. {remedy}"
            )
    own = [ours.names for ours in items.namings if not counts_up(ours.names)]
    if any(one.names in own and not repeated(one.names) for one in (given, *others)):
        return  # both name each row alike
    # An index is renumbered at will, but a column that counts the rows shows the file's own order.
    is_counted = any(counts_up(one.names) and not one.is_index for one in others)
    for column in (other for other in others if not is_frame_index(other)):
        if _is_shuffled_run(column.names) and (column.is_index or not is_counted):
            raise InputError(
                f"The rows of {given.origin} are numbered out of order in {column.origin} "
                f"({', '.join(column.names[:3])}, …), and those of {items.name} are not. {remedy}"
            )


def is_frame_index(labels: Labels) -> bool:
    """Whether they are the index of a frame in memory, whose order any array made from it shares."""
    return labels.origin == "the index" and not labels.is_index


def _is_shuffled_run(cells: list[str]) -> bool:
    """Whether the cells are consecutive whole numbers, from any start, that do not rise."""
    numbers = [*map(int, cells)] if all(map(str.isdecimal, cells)) else [0]
    return numbers != sorted(numbers) == [*range(min(numbers), min(numbers) + len(numbers))]


def require_one_spelling(names: list[str], owner: str, known: list[str]) -> None:
    """Refuse names that differ only in their capitals, unless each is among those `known`."""
    spellings: dict[str, set[str]] = {}
    for name in set(names):
        spellings.setdefault(name.casefold(), set()).add(name)
    for variants in spellings.values():
        if len(variants) > 1 and not variants <= set(known):
            raise InputError(
                f"In {owner}, {listing(sorted(variants))} differ only in their capitals. If they are "
                "one, spell them alike. If not, give them names that differ otherwise."
            )


def require_options_fit(models: list[Items], truth: Items) -> None:
    """Refuse a column that the user named and no input has, or one meant for only one input."""
    inputs, reading = [*models, truth], truth.reading
    groups = reading.for_role("groups")
    of_groups = groups.label_columns if "label_column" in groups.own else ()
    if absent := reading.column_names().difference(of_groups, *(items.named for items in inputs)):
        raise InputError(
            f"No input has the column {listing(sorted(absent))}, in a table that can use it. Check "
            f"the name. {models[0].description} {truth.description}"
        )
    model = models[0]
    first, second = (items.named.intersection(items.options.columns) for items in (model, truth))
    if "columns" not in model.options.own and first & second and first != second:
        own = truth.options.flag("columns", ",".join(sorted(second)))
        raise InputError(
            f"Both {model.name} and {truth.name} have {listing(sorted(first & second))}. Say "
            f"whose columns are meant, as in {own}."
        )
