"""A notebook's parameters, read from its `parameters` cell, and the checking of values.

Each line of that cell is `name: type = default  # help`. The help may end in a range `[0, 1]`,
in choices `{auto, cpu}`, or in `(path)`. For a list, these apply to each element.
"""

import ast
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from pydantic import ConfigDict, TypeAdapter

from semres.errors import InputError, unknown

Value = int | float | str | bool | list[Any]

OUT = "out"  # the parameter that says where a notebook writes; the pipeline sets it
_TYPES: dict[str, type] = {"int": int, "float": float, "str": str, "bool": bool}
_WORDS = {"int": "a whole number", "float": "a number", "str": "text", "bool": "true or false"}
_RANGE = re.compile(r"\[([-\d.e]+), ([-\d.e]+)\]$")
_CHOICES = re.compile(r"\{(.+)\}$")


@dataclass(frozen=True)
class Parameter:
    """One declared parameter."""

    name: str
    kind: str
    default: Value
    help: str

    @property
    def is_path(self) -> bool:
        """Whether the value names a file or folder that the notebook reads."""
        return self.help.endswith("(path)")

    def checked(self, given: object) -> Value:
        """The value in its declared type. Text, as a command line gives it, is converted."""
        is_list = self.kind.startswith("list[")
        try:
            values = [self._element(value) for value in (_elements(given) if is_list else [given])]
        except ValueError:
            values = []
        if not values:
            wanted = self._wanted()
            if is_list:
                wanted = f"a list such as {self.default}, each {wanted}"
            raise InputError(f"Parameter {self.name!r} must be {wanted}, not {given!r}.")
        return values if is_list else values[0]

    @property
    def _element_kind(self) -> str:
        return self.kind.removeprefix("list[").removesuffix("]")

    def _element(self, given: object) -> Value:
        """One converted value. Raises ValueError if it is not what the declaration allows."""
        if isinstance(given, bool) and self._element_kind != "bool":
            raise ValueError
        value = _converter(self._element_kind).validate_python(given)
        if (span := _RANGE.search(self.help)) and not float(span[1]) <= value <= float(span[2]):
            raise ValueError
        if (choices := _CHOICES.search(self.help)) and value not in choices[1].split(", "):
            raise ValueError
        return value

    def _wanted(self) -> str:
        """What the declaration allows, in words."""
        if choices := _CHOICES.search(self.help):
            return f"one of {choices[1]}"
        if span := _RANGE.search(self.help):
            return f"{_WORDS[self._element_kind]} from {span[1]} to {span[2]}"
        return _WORDS[self._element_kind]


@cache
def _converter(kind: str) -> TypeAdapter[Any]:
    config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)
    return TypeAdapter(_TYPES[kind], config=config)


def declared(cell: str) -> dict[str, Parameter]:
    """The parameters that a cell declares."""
    lines = cell.splitlines()
    parameters = {}
    for node in ast.parse(cell).body:
        if isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name) and node.value:
            comment = lines[(node.end_lineno or 1) - 1].partition("  # ")[2].strip()
            name = node.target.id
            try:
                default = ast.literal_eval(node.value)
            except ValueError:  # a reader's expression, such as list(range(3))
                default = ast.unparse(node.value)
            parameters[name] = Parameter(name, ast.unparse(node.annotation), default, comment)
    return parameters


def checked(
    parameters: Mapping[str, Parameter], given: Mapping[str, object], owner: str
) -> dict[str, Value]:
    """`given` in the declared types, or an error that lists what is valid."""
    for name in given:
        if name not in parameters:
            raise unknown(f"parameter of {owner}", name, parameters)
    return {name: parameters[name].checked(value) for name, value in given.items()}


def _elements(given: object) -> list[object]:
    if isinstance(given, str):
        parts = given.strip().removeprefix("[").removesuffix("]").split(",")
        return [part.strip().strip("'\"") for part in parts if part.strip()]
    return list(given) if isinstance(given, list | tuple) else [given]
