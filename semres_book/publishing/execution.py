"""One run of one notebook through papermill, in this interpreter."""

import json
import logging
import re
import sys
from collections.abc import Mapping, Sequence
from copy import deepcopy
from pathlib import Path

from semres.errors import BuildError, InputError
from semres.files import raise_if_unwritable
from semres_book.publishing import kernel, resuming
from semres_book.publishing.catalogue import Notebook
from semres_book.publishing.parameters import OUT, Value
from semres_book.publishing.workers import Kernels

EXECUTED = "executed.ipynb"
OUTPUT = "output"


def execute(
    notebook: Notebook,
    settings: Mapping[str, Value],
    folder: Path,
    checkpoints: Path,
    watched: Sequence[Path],
    kernels: Kernels,
) -> list[Path]:
    """Write the executed notebook and its files into `folder`; return the watched paths it used."""
    import papermill
    from nbclient.exceptions import DeadKernelError

    log = folder / "used.jsonl"
    log.write_text("")
    environment = {
        kernel.WATCH: json.dumps([str(log), [str(path) for path in watched]]),
        resuming.HOME: str(checkpoints),
    }
    source = deepcopy(notebook.source)
    source.metadata.kernelspec = {
        "name": "python3",
        "display_name": "Python 3",
        "language": "python",
    }
    values = {**settings, OUT: str(folder / OUTPUT)} if OUT in notebook.parameters else settings
    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    try:
        papermill.execute_notebook(
            source,
            str(folder / EXECUTED).replace("{", "{{").replace("}", "}}"),  # a format string to it
            parameters=dict(values),
            progress_bar=False,
            request_save_on_cell_execute=False,
            stderr_file=sys.stderr,
            start_timeout=300,
            kernel_manager_class=kernels.manager(environment),
        )
    except papermill.PapermillExecutionError as error:
        reason = without_colours(error.evalue)
        if error.ename == InputError.__name__:
            raise InputError(f"Notebook {notebook.name!r}: {reason}") from None
        raise_if_unwritable(reason, folder)
        raise BuildError(
            f"Notebook {notebook.name!r} failed with {error.ename}: {reason}\n"
            f"The cell and its traceback are in {folder / EXECUTED}"
        ) from None
    except DeadKernelError:
        raise BuildError(
            f"Notebook {notebook.name!r} failed: its kernel died, perhaps for lack of memory."
        ) from None
    return [Path(json.loads(line)) for line in log.read_text(encoding="utf-8").splitlines()]


def without_colours(text: str) -> str:
    """Text without a terminal's colour codes."""
    return re.sub(r"\x1b\[[\d;]*m", "", text)
