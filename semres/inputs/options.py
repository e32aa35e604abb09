"""What a user can say about a table, to settle how it is read."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from semres.errors import InputError

NO_LABELS = "none"  # as a label column: match the rows by position
POINT_ROLES = ("embeddings", "coordinates")  # the inputs that have a row for each item
_ROLE = "(?:similarity|embeddings|texts|labels|confusions|distance|coordinates)"
_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


@dataclass(frozen=True)
class ReadingOptions:
    """The data columns, the column of labels, the delimiter and the decimal mark.

    Each applies to every table that it fits. A value such as "coordinates=x,y" applies only to
    the input that has that role, and must fit it.
    """

    columns: str | Sequence[str | int] | None = None
    label_column: str | int | None = None
    sep: str | None = None
    decimal: str | None = None

    def __post_init__(self) -> None:
        for _, sep in _by_role(_marks(self.sep)):
            if len(_SEPARATORS.get(sep, sep)) != 1 or sep in '"\r\n':
                raise InputError(f"sep must be one character, 'tab' or 'space', not {sep!r}.")
        for _, mark in _by_role(_marks(self.decimal)):
            if mark not in (".", ","):
                raise InputError(f"decimal must be '.' or ',', not {mark!r}.")

    def for_role(self, role: str) -> "TableOptions":
        """The options that reach one input."""

        def reaching(entries: list[str]) -> tuple[list[str], bool]:
            values = _by_role(entries)
            own = [value for scope, value in values if scope == role]
            return own or [value for scope, value in values if not scope], bool(own)

        columns, own_columns = reaching(_names(self.columns))
        labels, own_labels = reaching(_names(self.label_column))
        seps, own_sep = reaching(_marks(self.sep))
        marks, own_mark = reaching(_marks(self.decimal))
        own = {"columns": own_columns, "label": own_labels, "sep": own_sep, "decimal": own_mark}
        return TableOptions(
            role,
            tuple(columns),
            tuple(labels),
            _SEPARATORS.get(seps[-1], seps[-1]) if seps else None,
            marks[-1] if marks else None,
            frozenset(name for name, is_own in own.items() if is_own),
        )

    def column_names(self) -> set[str]:
        """Every column that is named, for any input."""
        lists = (_names(self.columns), _names(self.label_column))
        return {name for entries in lists for _, name in _by_role(entries)} - {NO_LABELS}


@dataclass(frozen=True)
class TableOptions:
    """The options for one input."""

    role: str = ""
    columns: tuple[str, ...] = ()
    label_columns: tuple[str, ...] = ()  # the first of these that the table has is used
    sep: str | None = None
    decimal: str | None = None
    own: frozenset[str] = frozenset()  # which of the four were given for this input alone

    def flag(self, name: str, value: object) -> str:
        """An option for this input alone, as a message tells the user to type it.

        >>> TableOptions("distance").flag("sep", ";")
        "--sep 'distance=;'"
        """
        return f"--{name} " + shlex.quote(f"{self.role}={value}" if self.role else str(value))


def _names(given: str | int | Sequence[str | int] | None) -> list[str]:
    if given is None:
        return []
    names = str(given).split(",") if isinstance(given, str | int) else given
    return [str(name).strip() for name in names]


def _marks(given: str | None) -> list[str]:
    return [] if given is None else re.split(f",(?={_ROLE}=)", str(given))


def _by_role(entries: list[str]) -> list[tuple[str, str]]:
    """(role, value) for each entry. A role holds until the next; before the first it is ""."""
    role = ""
    values = []
    for entry in entries:
        if scoped := re.fullmatch(f"({_ROLE})=(.*)", entry, re.DOTALL):
            role, entry = scoped.groups()
        values.append((role, entry))
    return values


NO_OPTIONS = ReadingOptions()
AS_USUAL = TableOptions()
