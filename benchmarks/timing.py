"""Timing and reporting for the benchmarks."""

import resource
import time
from collections.abc import Callable


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The shortest wall time of several runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def peak_memory(who: int = resource.RUSAGE_SELF) -> float:
    """The most that this process, or one of its children, has held so far, in GB. Linux."""
    return resource.getrusage(who).ru_maxrss * 1024 / 1e9


def report(name: str, baseline: float, ours: float, target: float) -> bool:
    """Print one ratio, and return whether it meets its target."""
    ratio = baseline / ours
    outcome = "met" if ratio >= target else "MISSED"
    print(
        f"{name}: {baseline:.1f} s against {ours:.2f} s = {ratio:.0f}x (target {target}x: {outcome})"
    )
    return ratio >= target
