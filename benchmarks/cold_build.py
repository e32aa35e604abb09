"""Time and memory of a cold default build, and of a rebuild after a change of prose. Linux."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parent.parent
SOURCES = ("semres", "semres_book", "book", "notebooks", "data", "_config.yml", "_toc.yml")
MOST_SECONDS = 300
MOST_GIGABYTES = 4


@dataclass(frozen=True)
class Build:
    """What one `semres build` cost."""

    seconds: float
    cpu_seconds: float
    gigabytes: float
    executed: int

    def __str__(self) -> str:
        return (
            f"{self.seconds:.0f} s ({self.cpu_seconds:.0f} s of CPU), {self.gigabytes:.2f} GB, "
            f"{self.executed} notebooks executed"
        )


def memory(process: psutil.Process) -> int:
    """Resident bytes of a process and all its descendants. Shared pages count for each."""
    try:
        return sum(each.memory_info().rss for each in [process, *process.children(recursive=True)])
    except psutil.Error:
        return 0


def build(folder: Path) -> Build:
    """Build the book in `folder` with the package and the user's cache that are there too."""
    environment = os.environ | {"PYTHONPATH": str(folder), "XDG_CACHE_HOME": str(folder / "cache")}
    command = [sys.executable, "-m", "semres", "build"]
    before = os.times()
    peak = 0
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=log)
        while process.poll() is None:
            peak = max(peak, memory(psutil.Process(process.pid)))
            time.sleep(0.25)
    if process.returncode:
        sys.exit("The build failed.")
    after = os.times()
    return Build(
        after.elapsed - before.elapsed,
        after.children_user + after.children_system - before.children_user - before.children_system,
        peak / 1e9,
        (folder / "log").read_text().count(": executing"),
    )


def measure() -> tuple[Build, Build]:
    """(a cold build, a rebuild with one more sentence in a chapter), of a copy of the book."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name in SOURCES:
            copy = shutil.copytree if (ROOT / name).is_dir() else shutil.copy
            copy(ROOT / name, folder / name)
        cold = build(folder)
        with (folder / "notebooks" / "theorem_1.py").open("a", encoding="utf-8") as chapter:
            chapter.write("\n# %% [markdown]\n# One more sentence.\n")
        again = build(folder)
        if "One more sentence" not in (folder / "_build/html/notebooks/theorem_1.html").read_text():
            sys.exit("The rebuild lacks the new sentence.")
    print(f"cold build: {cold}\nafter a change of prose: {again}", flush=True)
    return cold, again


def main() -> None:
    """Exit with status 1 if a target is missed."""
    cold, again = measure()
    targets = {
        f"a cold build takes at most {MOST_SECONDS} s": cold.seconds <= MOST_SECONDS,
        f"and at most {MOST_GIGABYTES} GB": cold.gigabytes <= MOST_GIGABYTES,
        "a change of prose executes no notebook": again.executed == 0,
    }
    for target, met in targets.items():
        print(f"{'met' if met else 'MISSED'}: {target}")
    sys.exit(not all(targets.values()))


if __name__ == "__main__":
    main()
