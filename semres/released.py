"""The names of earlier releases. Each still imports, with a DeprecationWarning.

Readers keep the notebooks that they downloaded, so whatever those import must be listed here
when it moves.
"""

import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

# A module that is gone or has lost names, and the modules in which they are now. Paths are
# below `semres`. "old=module:new" is a name that has changed too.
MOVED: dict[str, list[str]] = {}

# TEMPORARY while chapters move.
import json as _json  # noqa: E402
from pathlib import Path as _Path  # noqa: E402

for _part in sorted(_Path(__file__).parent.glob("_moved_*.json")):
    for _old, _new in _json.loads(_part.read_text()).items():
        MOVED.setdefault(_old, []).extend(_new)


def _moved_attribute(old: str, name: str) -> Any:
    renamed = dict(place.split("=") for place in MOVED[old] if "=" in place)
    modules = [place for place in MOVED[old] if "=" not in place]
    for place in [renamed[name]] if name in renamed else [f"{one}:{name}" for one in modules]:
        path, new_name = place.split(":")
        names = vars(import_module(f"semres.{path}"))
        if new_name in names:
            message = f"semres.{old}.{name} is now semres.{path}.{new_name}."
            warnings.warn(message, DeprecationWarning, stacklevel=3)
            return names[new_name]
    raise AttributeError(f"module 'semres.{old}' has no attribute {name!r}")


class _Forwarding(Loader):
    """Loads a module if it still exists, and lets it answer for the names that it has lost."""

    def __init__(self, old: str, loader: Loader | None) -> None:
        self.old, self.loader = old, loader

    def exec_module(self, module: ModuleType) -> None:
        if self.loader:
            assert module.__spec__
            module.__loader__ = module.__spec__.loader = self.loader
            self.loader.exec_module(module)
        else:
            warnings.warn(f"{module.__name__} has moved.", DeprecationWarning, stacklevel=2)
        lazy = vars(module).get("__getattr__")

        def find(name: str) -> Any:
            if lazy and name in vars(module).get("__all__", ()):
                return lazy(name)
            if name.startswith("__"):
                raise AttributeError(name)
            return _moved_attribute(self.old, name)

        vars(module)["__getattr__"] = find


class ReleasedPaths(MetaPathFinder):
    """Finds the modules of `MOVED`."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        old = name.removeprefix("semres.")
        if old == name or old not in MOVED:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is None or spec.loader is None:  # a folder that holds only __pycache__ is gone too
            is_package = any(other.startswith(f"{old}.") for other in MOVED)
            spec = ModuleSpec(name, None, is_package=is_package)
        spec.loader = _Forwarding(old, spec.loader)
        return spec


class Settings(dict[str, Any]):
    """A notebook's values, which released notebooks index and pass in place of a dataclass."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


def install() -> None:
    """Make the old paths importable."""
    sys.meta_path.insert(0, ReleasedPaths())
