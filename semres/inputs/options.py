"""What a user can say about a table, to settle how it is read."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from semres.errors import InputError, unknown

NO_LABELS = "none"  # as a label column: match the rows by position
_TABLES = ("similarity", "embeddings", "confusions", "distance", "coordinates")
_ROLE = "|".join([*_TABLES, "images", "texts", "labels", "groups", "trials"])
_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_ANSWERS = {"yes": True, "true": True, "no": False, "false": False}


@dataclass(frozen=True)
class TableOptions:
    """The options for one input."""

    role: str = ""
    columns: tuple[str, ...] = ()
    label_columns: tuple[str, ...] = ()  # the first of these that the table has is used
    sep: str | None = None
    decimal: str | None = None
    header: bool | None = None
    transpose: bool = False
    own: frozenset[str] = frozenset()  # the options that were given for this input alone

    def flag(self, name: str, value: object) -> str:
        """An option for this input alone, as a message tells the user to type it.

        >>> TableOptions("distance").flag("sep", ";")
        "--sep 'distance=;'"
        """
        is_alone = self.role in ("", "trials")
        return f"--{name} " + shlex.quote(str(value) if is_alone else f"{self.role}={value}")


@dataclass(frozen=True)
class ReadingOptions:
    """The options for all inputs. `measure` documents the fields.

    Each applies to every table that it fits. A value such as "coordinates=x,y" applies only to
    the input that has that role, and must fit it.
    """

    columns: str | Sequence[str | int] | None = None
    label_column: str | int | None = None
    sep: str | None = None
    decimal: str | None = None
    header: bool | str | None = None
    transpose: str | Sequence[str] | None = None

    def __post_init__(self) -> None:
        for _, sep in self._by_role("sep"):
            if len(_SEPARATORS.get(sep, sep)) != 1 or sep in '"\r\n':
                raise InputError(f"sep must be one character, 'tab' or 'space', not {sep!r}.")
        for _, mark in self._by_role("decimal"):
            if mark not in (".", ","):
                raise InputError(f"decimal must be '.' or ',', not {mark!r}.")
        for _, answer in self._by_role("header"):
            if answer.lower() not in _ANSWERS:
                raise InputError(f"header must be 'yes' or 'no', not {answer!r}.")
        for _, role in self._by_role("transpose"):
            if role not in _TABLES:
                raise unknown("input to transpose", role, _TABLES)

    def for_role(self, role: str) -> TableOptions:
        """The options that reach one input."""
        own, values = set(), {}
        for option in ("columns", "label_column", "sep", "decimal", "header"):
            given = self._by_role(option)
            if role == "trials" or any(scope == role for scope, _ in given):
                own.add(option)  # a table of trials is its command's only input
            values[option] = [value for scope, value in given if scope == role] or [
                value for scope, value in given if not scope
            ]
        sep, decimal, header = (
            values[option][-1] if values[option] else None
            for option in ("sep", "decimal", "header")
        )
        return TableOptions(
            role=role,
            columns=tuple(values["columns"]),
            label_columns=tuple(values["label_column"]),
            sep=sep and _SEPARATORS.get(sep, sep),
            decimal=decimal,
            header=_ANSWERS[header.lower()] if header else None,
            transpose=any(name == role for _, name in self._by_role("transpose")),
            own=frozenset(own),
        )

    def column_names(self) -> set[str]:
        """Every column that is named, for any input."""
        given = self._by_role("columns") + self._by_role("label_column")
        return {name for _, name in given} - {NO_LABELS}

    def _by_role(self, option: str) -> list[tuple[str, str]]:
        """(role, value) for each entry. A role holds until the next; before the first it is ""."""
        given = getattr(self, option)
        if given is None:
            return []
        if option in ("sep", "decimal"):  # whose value may be a comma or a space
            entries = re.split(f",(?=(?:{_ROLE})=)", str(given))
        else:
            names = str(given).split(",") if isinstance(given, str | int) else given
            entries = [str(name).strip() for name in names]
        role, values = "", []
        for entry in entries:
            if scoped := re.fullmatch(f"({_ROLE})=(.*)", entry, re.DOTALL):
                role, entry = scoped.groups()
            values.append((role, entry))
        return values


NO_OPTIONS = ReadingOptions()
