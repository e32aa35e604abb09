"""Runs the `semres` command in a new process, forked from one that has imported the libraries.

This module must not import semres: each command imports the copy that it is told to.
"""

import multiprocessing
import os
import sys
from pathlib import Path
from subprocess import CompletedProcess
from tempfile import TemporaryDirectory

CONTEXT = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")
LIBRARIES = "click filelock jinja2.sandbox jupytext pandas papermill pydantic.type_adapter pytest"


def semres(*arguments, package_parent, cwd):
    if sys.platform == "linux":
        CONTEXT.set_forkserver_preload(LIBRARIES.split())
    with TemporaryDirectory() as logs:
        request = [*map(str, arguments)], package_parent, cwd, dict(os.environ), logs
        process = CONTEXT.Process(target=_main, args=request)
        process.start()
        process.join()
        printed = [Path(logs, name).read_text() for name in ("1", "2")]
    return CompletedProcess(arguments, process.exitcode, *printed)


def _main(arguments, package_parent, cwd, environment, logs):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    for descriptor in (1, 2):
        os.dup2(os.open(Path(logs, str(descriptor)), os.O_WRONLY | os.O_CREAT), descriptor)
    sys.path.insert(0, str(package_parent))
    from semres import cli

    assert Path(cli.__file__).is_relative_to(package_parent)
    cli.main(arguments)
