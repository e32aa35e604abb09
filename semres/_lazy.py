"""Attributes of a package that are imported on first use."""

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import Any


def lazy_attributes(
    package: str, modules: Sequence[str] = (), names: Mapping[str, str] | None = None
) -> Callable[[str], Any]:
    """A module `__getattr__` for submodules, and for `names` that live in submodules."""

    def find(name: str) -> Any:
        if name in modules:
            return import_module(f"{package}.{name}")
        if names and name in names:
            return getattr(import_module(f"{package}.{names[name]}"), name)
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return find
