"""Time and memory of a cold default build, and the notebooks that a second build executes. Linux."""

import os
import subprocess
import sys
import tempfile
import time

import psutil


def memory(process: psutil.Process) -> int:
    """Resident bytes of a process and all its descendants."""
    try:
        return sum(each.memory_info().rss for each in [process, *process.children(recursive=True)])
    except psutil.Error:
        return 0


with tempfile.TemporaryDirectory() as folder:
    command = [sys.executable, "-m", "semres", "build", "--out", folder]
    start, peak = time.perf_counter(), 0
    build = psutil.Popen(command, env=os.environ | {"XDG_CACHE_HOME": f"{folder}/cache"})
    while build.poll() is None:
        peak = max(peak, memory(build))
        time.sleep(0.25)
    cold, start = time.perf_counter() - start, time.perf_counter()
    again = subprocess.check_output(
        command, env=os.environ | {"XDG_CACHE_HOME": f"{folder}/cache"}, text=True
    )

executed = again.count(": executing")
print(f"cold build: {cold:.0f} s (limit 600), {peak / 1e9:.2f} GB (limit 4)")
print(f"unchanged: {time.perf_counter() - start:.0f} s, {executed} notebooks executed (limit 0)")
sys.exit(bool(build.returncode or cold > 600 or peak > 4e9 or executed))
