"""Several notebooks at once: how many, how their kernels start, and how they are all stopped."""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import psutil
from jupyter_client.connect import KernelConnectionInfo
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from jupyter_client.provisioning import LocalProvisioner

from semres.errors import BuildError
from semres.publishing import kernel
from semres.scoring.rows import cores

Task = TypeVar("Task")
Result = TypeVar("Result")

_COMMAND = [sys.executable, "-P", kernel.__file__]
_MOST_AT_ONCE = 4  # a notebook that runs no experiment needs under 1 GB, and a build may take 4
_SERVER_FROM = 3  # notebooks; for fewer, the server's imports cost more than they save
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
    forked
        Fork the kernels from one server that has imported the common libraries. Linux only.
    """

    def __init__(self, threads: int | None = None, forked: bool = False) -> None:
        # ipykernel would choose this backend, but in a server Matplotlib is imported before it can.
        self._environment = {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
        if threads and not any(name in os.environ for name in _THREADS):
            self._environment |= dict.fromkeys(_THREADS, str(threads))
        self._environment |= os.environ
        self._lock = threading.Lock()
        self._started: list[psutil.Process] = []
        self.stopped = False
        self._server = None
        if forked:
            self._server = subprocess.Popen(
                [*_COMMAND, "--serve"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
                env=self._environment,
                start_new_session=True,
            )

    def manager(self, environment: Mapping[str, str]) -> type[AsyncKernelManager]:
        """For papermill: a manager of one kernel, which has these environment variables too."""
        kernels = self

        class Provisioner(LocalProvisioner):
            async def launch_kernel(self, cmd: list[str], **options: Any) -> KernelConnectionInfo:
                with kernels._lock:
                    if kernels.stopped:
                        raise BuildError("The run was interrupted.")
                    if kernels._server:
                        process = kernels._fork(cmd[len(_COMMAND) :], environment)
                        vars(self).update(process=process, pid=process.pid, pgid=process.pid)
                    else:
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
                return KernelSpec(argv=[*_COMMAND, *arguments])

        return ThisInterpreter

    def stop(self) -> None:
        """Kill the kernels that still run, with their children, and start no more."""
        self.stopped = True
        with self._lock:
            for process in self._started:
                with suppress(psutil.NoSuchProcess):
                    for member in [process, *process.children(recursive=True)]:
                        member.kill()
            if self._server and self._server.returncode is None:
                self._server.kill()
                self._server.communicate()

    def _fork(self, arguments: list[str], environment: Mapping[str, str]) -> "_Forked":
        assert self._server and self._server.stdin and self._server.stdout
        with suppress(BrokenPipeError):
            print(json.dumps([arguments, dict(environment)]), file=self._server.stdin, flush=True)
        if reply := self._server.stdout.readline():
            return _Forked(int(reply))
        raise BuildError("The process that starts kernels died, perhaps for lack of memory.")


class _Forked(psutil.Process):
    """A child of the server, with what Jupyter expects of a `subprocess.Popen`."""

    stdin = stdout = stderr = None

    def poll(self) -> int | None:
        """0 once it has ended. A container with no init may never reap it, so a zombie counts."""
        with suppress(psutil.NoSuchProcess):
            if self.is_running() and self.status() != psutil.STATUS_ZOMBIE:
                return None
        return 0

    def wait(self, timeout: float | None = None) -> int:
        """Jupyter calls this only after `poll` has given 0. Reaping is the server's job."""
        return 0

    def send_signal(self, sig: int) -> None:
        with suppress(psutil.NoSuchProcess):
            super().send_signal(sig)


@contextmanager
def in_parallel(
    work: Callable[[Task, Kernels], Result], tasks: Sequence[Task], at_once: int
) -> Iterator[list[Future[Result]]]:
    """Start `work` on the tasks, in their order, and give a future for each.

    Leaving the block cancels the tasks that have not begun. It waits for the others, unless the
    cause is Ctrl-C, which kills their kernels. The threads do nothing but wait for kernels.
    """
    at_once = max(1, min(at_once, len(tasks)))
    kernels = Kernels(
        threads=max(1, cores() // at_once) if at_once > 1 else None,
        forked=sys.platform == "linux" and len(tasks) >= _SERVER_FROM,
    )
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
