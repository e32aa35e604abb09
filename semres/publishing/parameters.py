"""A notebook's parameters, read from its `parameters` cell, and the checking of values.

Each line of that cell is `name: type = default  # help`. The help may end in a range `[0, 1]`,
in choices `{auto, cpu}`, or in `(path)`. For a list, these apply to each element.
"""

import ast
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import ConfigDict, TypeAdapter, ValidationError

from semres.errors import InputError, unknown

_TYPES: dict[str, Any] = {"int": int, "float": float, "str": str, "bool": bool}
_WORDS = {"int": "whole number", "float": "number", "str": "text", "bool": "true or false"}
_RANGE = re.compile(r"\[([-\d.e]+), ([-\d.e]+)\]$")
_CHOICES = re.compile(r"\{(.+)\}$")


@dataclass(frozen=True)
class Parameter:
    """One declared parameter."""

    name: str
    kind: str
    default: Any
    help: str

    @property
    def is_path(self) -> bool:
        """Whether the value names a file or folder that the notebook reads."""
        return self.help.endswith("(path)")

    def checked(self, given: Any) -> Any:
        """The value in its declared type. Text, as a command line gives it, is converted."""
        is_list = self.kind.startswith("list[")
        element = self.kind.removeprefix("list[").removesuffix("]")
        values = _elements(given) if is_list else [given]
        span, choices = _RANGE.search(self.help), _CHOICES.search(self.help)
        try:
            if element != "bool" and any(isinstance(value, bool) for value in values):
                raise ValueError
            config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)
            values = list(map(TypeAdapter(_TYPES[element], config=config).validate_python, values))
            if (
                not values
                or (span and not all(float(span[1]) <= v <= float(span[2]) for v in values))
                or (choices and not set(values) <= set(choices[1].split(", ")))
            ):
                raise ValueError
        except (ValidationError, ValueError):
            wanted = f"one of {choices[1]}" if choices else _WORDS[element]
            wanted = f"a {wanted}" if "number" in wanted else wanted
            wanted += f" from {span[1]} to {span[2]}" if span else ""
            wanted = f"a list such as {self.default}, each {wanted}" if is_list else wanted
            raise InputError(f"Parameter {self.name!r} must be {wanted}, not {given!r}.") from None
        return values if is_list else values[0]


def declared(cell: str) -> dict[str, Parameter]:
    """The parameters that a cell declares."""
    lines, found = cell.splitlines(), {}
    for node in ast.parse(cell).body:
        if isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name) and node.value:
            comment = lines[(node.end_lineno or 1) - 1].partition("  # ")[2].strip()
            name = node.target.id
            found[name] = Parameter(
                name, ast.unparse(node.annotation), ast.literal_eval(node.value), comment
            )
    return found


def checked(
    parameters: Mapping[str, Parameter], given: Mapping[str, Any], owner: str
) -> dict[str, Any]:
    """`given` in the declared types, or an error that lists what is valid."""
    for name in given:
        if name not in parameters:
            raise unknown(f"parameter of {owner}", name, parameters)
    return {name: parameters[name].checked(value) for name, value in given.items()}


def _elements(given: Any) -> list[Any]:
    if isinstance(given, str):
        parts = given.strip().removeprefix("[").removesuffix("]").split(",")
        return [part.strip().strip("'\"") for part in parts if part.strip()]
    return list(given) if isinstance(given, list | tuple) else [given]
