"""The kernel that the pipeline starts: ipykernel, plus a log of the files that the notebook uses.

This file is run as a script, so that the kernel imports the same copy of semres as the pipeline.
Its arguments are ipykernel's.
"""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import source_from_cache
from pathlib import Path

WATCH = "SEMRES_WATCH"  # an environment variable: the log and the folders to watch, as JSON
_listeners: list[Callable[[str], None]] = []


@contextmanager
def watching(roots: Iterable[str | Path], notice: Callable[[str], object]) -> Iterator[None]:
    """Call `notice` once for each file opened, and folder listed, below `roots`."""
    prefixes = tuple(os.fspath(root).rstrip(os.sep) + os.sep for root in roots)
    seen = set()

    def listener(path: str) -> None:
        if path not in seen and (path + os.sep).startswith(prefixes):
            seen.add(path)
            notice(path)

    _add_audit_hook()
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)


@cache
def _add_audit_hook() -> None:
    """Only once, because Python cannot remove a hook, and each slows the whole process."""
    sys.addaudithook(_tell_listeners)


def _tell_listeners(event: str, arguments: tuple[object, ...]) -> None:
    if event not in ("open", "os.listdir", "os.scandir") or not _listeners:
        return
    if not isinstance(arguments[0], str | bytes | os.PathLike):
        return
    if event != "open" and sys._getframe(1).f_code.co_name == "_fill_cache":
        return  # the import system's listing: a new module changes no result
    path = str(Path(os.fsdecode(arguments[0])).absolute())
    if "__pycache__" in path:
        if not path.endswith(".pyc"):
            return
        try:
            path = source_from_cache(path)
        except ValueError:  # another tool's bytecode, such as pytest's
            return
    for listener in _listeners:
        listener(path)


def main() -> None:
    """Start watching, then become the kernel."""
    log, roots = json.loads(os.environ.pop(WATCH))
    stream = Path(log).open("a", encoding="utf-8", buffering=1)  # noqa: SIM115
    with watching(roots, lambda path: stream.write(json.dumps(path) + "\n")):
        sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
        import semres  # noqa: F401
        import semres_book  # noqa: F401

        del sys.path[0]
        from ipykernel.kernelapp import launch_new_instance

        launch_new_instance()


if __name__ == "__main__":
    main()
