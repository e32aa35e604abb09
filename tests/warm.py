"""Runs the `semres` command in a new process, forked from one that has imported the libraries.

The command's kernels and its Jupyter Book are forked too, which spares each some seconds of
imports. To test how they really start, use `Project.start` or the installed command instead.

This module must not import semres: each command imports the copy that it is told to.
"""

import gc
import multiprocessing
import os
import runpy
import subprocess
import sys
import traceback
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

CONTEXT = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")


def semres(*arguments, package_parent, cwd):
    if sys.platform == "linux":
        CONTEXT.set_forkserver_preload(["tests.warm_libraries"])
    with TemporaryDirectory() as logs:
        request = [*map(str, arguments)], package_parent, cwd, dict(os.environ), logs
        process = CONTEXT.Process(target=_main, args=request)
        process.start()
        process.join()
        printed = [Path(logs, name).read_text() for name in ("1", "2")]
    return subprocess.CompletedProcess(arguments, process.exitcode, *printed)


def _main(arguments, package_parent, cwd, environment, logs):
    gc.freeze()  # the libraries' objects need no collecting
    os.chdir(cwd)
    _set_environment(environment)
    for descriptor in (1, 2):
        os.dup2(os.open(Path(logs, str(descriptor)), os.O_WRONLY | os.O_CREAT), descriptor)
    sys.path.insert(0, str(package_parent))
    from semres import cli
    from semres.publishing import workers

    assert Path(cli.__file__).is_relative_to(package_parent)
    if sys.platform == "linux":
        subprocess.Popen = _ForkingPopen
        workers._SERVER_FROM = 1  # the server is started before any thread, so it is safe to fork
    cli.main(arguments)


class _ForkingPopen(subprocess.Popen):
    """Runs `python -P …` in the child that Popen forks, which then never starts a new Python."""

    def __init__(self, command, *others, **options):
        if command[:2] == [sys.executable, "-P"]:
            environment = options.get("env") or dict(os.environ)
            options["preexec_fn"] = partial(_run_as_python, command[2:], environment)
        super().__init__(command, *others, **options)


def _run_as_python(arguments, environment):
    gc.freeze()
    gc.enable()  # Popen turned it off
    os.closerange(3, os.sysconf("SC_OPEN_MAX"))  # Popen waits until one of these is closed
    multiprocessing.set_start_method("fork", force=True)  # the fork server's pipes are closed now
    sys.stdin = os.fdopen(0)
    _set_environment(environment)
    _forget_semres()
    status = 0
    try:
        if arguments[0] == "-c":
            exec(arguments[1], {"__name__": "__main__"})
        else:
            sys.argv = arguments
            runpy.run_path(arguments[0], run_name="__main__")
    except SystemExit as stop:
        status = int(bool(stop.code))
    except BaseException:
        traceback.print_exc()
        status = 1
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def _forget_semres():
    """A kernel must import semres for itself: its cache depends on the modules that it opens."""
    for name in [name for name in sys.modules if name.partition(".")[0] == "semres"]:
        del sys.modules[name]
    sys.meta_path[:] = [one for one in sys.meta_path if not one.__module__.startswith("semres")]


def _set_environment(environment):
    os.environ.clear()
    os.environ.update(environment)
