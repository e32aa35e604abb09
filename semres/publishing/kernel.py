"""The kernel that the pipeline starts: ipykernel, plus a log of the files that the notebook uses.

This file is run as a script, so that the kernel imports the same copy of semres as the pipeline.
Its arguments are the log, the folders to watch as JSON, and then ipykernel's own.
"""

import json
import os
import sys
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any


def watch(log: Path, roots: list[str]) -> None:
    """Append to `log` each watched file that is opened and each watched folder that is listed."""
    stream = log.open("a", encoding="utf-8", buffering=1)
    prefixes = tuple(root.rstrip(os.sep) + os.sep for root in roots)
    seen = set()

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in ("open", "os.listdir", "os.scandir"):
            return
        if not isinstance(arguments[0], str | bytes | os.PathLike):
            return
        if event != "open" and sys._getframe(1).f_code.co_name == "_fill_cache":
            return  # the import system's listing: a new module changes no result
        path = str(Path(os.fsdecode(arguments[0])).absolute())
        if "__pycache__" in path:
            if not path.endswith(".pyc"):
                return
            path = source_from_cache(path)
        if path not in seen and (path + os.sep).startswith(prefixes):
            seen.add(path)
            stream.write(json.dumps(path) + "\n")

    sys.addaudithook(hook)


def main() -> None:
    """Start watching, then become the kernel."""
    watch(Path(sys.argv.pop(1)), json.loads(sys.argv.pop(1)))
    sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
    import semres  # noqa: F401

    del sys.path[0]
    from ipykernel.kernelapp import launch_new_instance

    launch_new_instance()


if __name__ == "__main__":
    main()
