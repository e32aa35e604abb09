"""One run of one notebook through papermill, in this interpreter."""

import json
import logging
import re
import sys
from collections.abc import Mapping, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError

from semres.errors import BuildError, InputError
from semres.paths import PACKAGE
from semres.publishing.catalogue import OUT, Notebook

EXECUTED = "executed.ipynb"
OUTPUT = "output"


def execute(
    notebook: Notebook, settings: Mapping[str, Any], folder: Path, watched: Sequence[Path]
) -> list[Path]:
    """Write the executed notebook and its files into `folder`; return the watched paths it used."""
    log = folder / "used.jsonl"
    log.write_text("")
    launcher = PACKAGE / "publishing" / "kernel.py"
    command = [sys.executable, "-P", str(launcher), str(log), json.dumps(list(map(str, watched)))]

    class ThisInterpreter(AsyncKernelManager):
        """An installed `python3` kernel could belong to another environment."""

        @property
        def kernel_spec(self) -> KernelSpec:
            return KernelSpec(argv=[*command, "-f", "{connection_file}", "--log-level=CRITICAL"])

    source = deepcopy(notebook.source)
    source.metadata.kernelspec = {
        "name": "python3",
        "display_name": "Python 3",
        "language": "python",
    }
    nbformat.write(source, folder / "source.ipynb")
    values = {**settings, OUT: str(folder / OUTPUT)} if OUT in notebook.parameters else settings
    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    try:
        papermill.execute_notebook(
            folder / "source.ipynb",
            folder / EXECUTED,
            parameters=dict(values),
            progress_bar=False,
            request_save_on_cell_execute=False,
            stderr_file=sys.stderr,
            start_timeout=300,
            kernel_manager_class=ThisInterpreter,
        )
    except papermill.PapermillExecutionError as error:
        reason = re.sub(r"\x1b\[[\d;]*m", "", error.evalue)
        if error.ename == InputError.__name__:
            raise InputError(f"Notebook {notebook.name!r}: {reason}") from None
        raise BuildError(
            f"Notebook {notebook.name!r} failed with {error.ename}: {reason}\n"
            f"The cell and its traceback are in {folder / EXECUTED}"
        ) from None
    except DeadKernelError:
        raise BuildError(
            f"Notebook {notebook.name!r} failed: its kernel died, perhaps for lack of memory."
        ) from None
    return [Path(json.loads(line)) for line in log.read_text(encoding="utf-8").splitlines()]
