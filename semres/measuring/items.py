"""The rows of one input: how many there are, what they are called, and how that was read."""

from dataclasses import dataclass, field

from semres.errors import InputError, listing
from semres.inputs.options import NO_OPTIONS, POINT_ROLES, ReadingOptions, TableOptions
from semres.inputs.table import Labels, Table


@dataclass(frozen=True)
class Items:
    """What is known about the rows of a model, or of the truth."""

    name: str
    role: str  # the argument that gave them, such as "embeddings" or "tree"
    size: int
    content: str  # such as "12 rows × 6 columns"
    naming: Labels | None
    other_namings: list[Labels] = field(default_factory=list)  # if `naming` matches nothing
    repeats_are_samples: bool = False  # the labels come from `labels`, or from class folders
    table: Table | None = None
    reading: ReadingOptions = NO_OPTIONS
    named_columns: frozenset[str] = frozenset()  # the names in `reading` that this input has

    @classmethod
    def of_table(cls, table: Table, role: str, reading: ReadingOptions = NO_OPTIONS) -> "Items":
        """The rows of a matrix, of embeddings or of coordinates."""
        rows, columns = table.values.shape
        content = "; ".join([f"{rows:,} × {columns:,} numbers", *table.details])
        named = frozenset({*table.named_columns, table.named_label or ""})
        namings = (table.labels, table.other_labels)
        return cls(table.name, role, rows, content, *namings, False, table, reading, named)

    @property
    def labels(self) -> list[str] | None:
        """The label of each row."""
        return self.naming.names if self.naming else None

    @property
    def points(self) -> Table | None:
        """The table, if it is one of embeddings or coordinates."""
        return self.table if self.role in POINT_ROLES else None

    @property
    def description(self) -> str:
        """How the input was read: its shape, its data and its labels."""
        is_named = self.naming is not None and not self.naming.are_row_numbers
        namings = [self.naming] * is_named + self.other_namings
        origins = " or ".join(naming.origin for naming in namings if naming)
        if is_named:
            labels = f"labels from {origins}"
        elif origins:
            labels = f"no labels, unless {origins} matches the other input's"
        else:
            labels = "row numbers, and no labels" if self.naming else "no labels"
        name = "" if self.name == self.role else f" {self.name}"
        return f"{self.role.capitalize()}{name}: {self.content}; {labels}."

    def flag(self, name: str, value: object) -> str:
        """An option for this input alone, as the user would type it."""
        return TableOptions(self.role).flag(name, value)


def require_options_fit(models: list[Items], truth: Items) -> None:
    """Refuse a column that the user named and no input has, or one meant for only one input."""
    inputs = [*models, truth]
    named = set().union(*(items.reading.column_names() for items in inputs))
    if absent := sorted(named.difference(*(items.named_columns for items in inputs))):
        raise InputError(
            f"No input has the column {listing(absent)}, in a table that can use it. Check the "
            f"name. {models[0].description} {truth.description}"
        )
    model = models[0]
    if model.table and truth.table:
        first, second = model.table.named_columns, truth.table.named_columns
        for_both = "columns" not in model.reading.for_role(model.role).own
        if for_both and first & second and first != second:
            raise InputError(
                f"Both {model.name} and {truth.name} have {listing(sorted(first & second))}. Say "
                f"whose columns are meant, as in {truth.flag('columns', ','.join(sorted(second)))}."
            )
