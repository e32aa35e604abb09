"""The kernel that the pipeline starts: ipykernel, plus a log of the files that the notebook uses.

This file is run as a script, so that the kernel imports the same copy of semres as the pipeline.
Its arguments are ipykernel's. With `--serve` it imports the common libraries once, and then forks
a kernel for each request, which spares each notebook several seconds.
"""

import atexit
import gc
import json
import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib import import_module
from importlib.util import source_from_cache
from pathlib import Path

WATCH = "SEMRES_WATCH"  # an environment variable: the log and the folders to watch, as JSON
# Nothing of semres, whose imports must be seen, and no torch, which is not safe to fork.
_COMMON = """ipykernel.kernelapp ipykernel.debugger IPython.display pandas pydantic.type_adapter yaml
    jinja2.sandbox matplotlib.figure matplotlib.backends.backend_agg matplotlib.backends.backend_pdf
    scipy.optimize scipy.stats sympy numba"""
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


def serve() -> None:
    """Fork for each line of input, and reply with the child's id. Only the children return.

    A line is the JSON of a kernel's arguments and of what to add to its environment.
    """
    gc.disable()
    for module in _COMMON.split():
        import_module(module)
    gc.freeze()  # so that no child spends time, or copies memory, to collect among these
    gc.enable()
    signal.signal(signal.SIGCHLD, _reap)
    server = os.getpid()
    for line in sys.stdin:
        if child := os.fork():
            print(child, flush=True)
            continue
        os.setsid()
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)  # standard output is the server's channel to the pipeline
        arguments, environment = json.loads(line)
        # ipykernel exits when that process does, and the server does when the pipeline does.
        sys.argv[1:] = [*arguments, f"--IPKernelApp.parent_handle={server}"]
        os.environ.update(environment)
        return
    os._exit(0)


def _reap(*_: object) -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def main() -> None:
    """Start watching, then become the kernel."""
    sys.modules["debugpy"] = None  # type: ignore[assignment]  # nobody can attach a debugger
    if sys.argv[1:] == ["--serve"]:
        serve()
    log, roots = json.loads(os.environ.pop(WATCH))
    stream = Path(log).open("a", encoding="utf-8", buffering=1)  # noqa: SIM115
    with watching(roots, lambda path: stream.write(json.dumps(path) + "\n")):
        sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
        import semres  # noqa: F401

        del sys.path[0]
        atexit.register(gc.freeze)  # collecting garbage at exit would take most of a second
        from ipykernel.kernelapp import launch_new_instance

        launch_new_instance()


if __name__ == "__main__":
    main()
