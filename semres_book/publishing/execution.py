"""Notebooks run through papermill, several at once, in kernels that can all be stopped."""

import json
import logging
import os
import re
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from copy import deepcopy
from pathlib import Path
from typing import Any, TypeVar

import psutil
from jupyter_client.connect import KernelConnectionInfo
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from jupyter_client.provisioning import LocalProvisioner

from semres.errors import BuildError, InputError
from semres.files import raise_if_unwritable
from semres.scoring.rows import cores
from semres_book.publishing import kernel, progress, resuming
from semres_book.publishing.catalogue import Notebook
from semres_book.publishing.parameters import OUT, Value

EXECUTED = "executed.ipynb"
OUTPUT = "output"
Task = TypeVar("Task")
Result = TypeVar("Result")

_COMMAND = [sys.executable, "-P", kernel.__file__]
_MOST_AT_ONCE = 4  # a notebook that runs no experiment needs under 1 GB, and a build may take 4
_THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def default_at_once(runs_experiment: bool) -> int:
    """How many notebooks to execute at once. An experiment gets the memory and the GPU to itself."""
    return 1 if runs_experiment else min(cores(), _MOST_AT_ONCE)


class Kernels:
    """Starts kernels, each in a process of its own, and can stop them all.

    Parameters
    ----------
    threads
        Threads for each kernel's numerical libraries, unless the environment sets them.
    """

    def __init__(self, threads: int | None = None) -> None:
        self._environment: dict[str, str] = {}
        if threads and not any(name in os.environ for name in _THREADS):
            self._environment |= dict.fromkeys(_THREADS, str(threads))
        self._environment |= os.environ
        self._lock = threading.Lock()
        self._started: list[psutil.Process] = []
        self.stopped = False

    def manager(self, environment: Mapping[str, str]) -> type[AsyncKernelManager]:
        """For papermill: a manager of one kernel, which has these environment variables too."""
        kernels = self

        class Provisioner(LocalProvisioner):
            async def launch_kernel(self, cmd: list[str], **options: Any) -> KernelConnectionInfo:
                with kernels._lock:
                    if kernels.stopped:
                        raise BuildError("The run was interrupted.")
                    options["env"] = {**kernels._environment, **environment}
                    await super().launch_kernel(cmd, **options)
                    kernels._started.append(psutil.Process(self.pid))
                return self.connection_info

        class ThisInterpreter(AsyncKernelManager):
            """An installed `python3` kernel could belong to another environment."""

            def __init__(self, **options: Any) -> None:
                super().__init__(**options)
                self.provisioner = Provisioner(kernel_spec=self.kernel_spec, parent=self)

            @property
            def kernel_spec(self) -> KernelSpec:
                arguments = ["-f", "{connection_file}", "--log-level=CRITICAL"]
                return KernelSpec(argv=[*_COMMAND, *arguments, f"--ext={progress.__name__}"])

        return ThisInterpreter

    def stop(self) -> None:
        """Kill the kernels that still run, with their children, and start no more."""
        self.stopped = True
        with self._lock:
            for process in self._started:
                with suppress(psutil.NoSuchProcess):
                    for member in [process, *process.children(recursive=True)]:
                        member.kill()


@contextmanager
def in_parallel(
    work: Callable[[Task, Kernels], Result], tasks: Sequence[Task], at_once: int
) -> Iterator[list[Future[Result]]]:
    """Start `work` on the tasks, in their order, and give a future for each.

    Leaving the block cancels the tasks that have not begun. It waits for the others, unless the
    cause is Ctrl-C, which kills their kernels. The threads do nothing but wait for kernels.
    """
    at_once = max(1, min(at_once, len(tasks)))
    kernels = Kernels(threads=max(1, cores() // at_once) if at_once > 1 else None)
    pool = ThreadPoolExecutor(at_once)
    try:
        yield [pool.submit(work, task, kernels) for task in tasks]
    except Exception:
        pool.shutdown(cancel_futures=True)
        raise
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        kernels.stop()
        pool.shutdown()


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
        progress.NOTEBOOK: notebook.name,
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
