"""Time of `make test`, which should be at most two thirds of that of another commit.

    python make_test.py CHECKOUT

CHECKOUT is a folder such as the one that `git worktree add ../release b8cfde0` makes. Both suites
use the environment of the Python that runs this script. Run each once beforehand, so that neither
pays for downloads or for compiling. Set SEMRES_DATA to the folder of the data sets, and
SEMRES_TEST_EVERYTHING=1: a test that lacks its data then fails, where it would be skipped.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MOST_SHARE = 2 / 3


def seconds_to_test(checkout: Path) -> float:
    """Run `make test` there, with bytecode on, and without letting it install anything."""
    environment = os.environ | {"PYTHONPATH": str(checkout), "PYTHONDONTWRITEBYTECODE": ""}
    command = ["make", "test", f"VENV={sys.prefix}", f"--old-file={sys.prefix}/.installed"]
    start = time.perf_counter()
    done = subprocess.run(command, cwd=checkout, env=environment, capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if done.returncode:
        sys.exit(f"{done.stdout}{done.stderr}The tests of {checkout} failed.")
    print(f"{checkout}: {seconds:.0f} s; {done.stdout.splitlines()[-1].strip('= ')}", flush=True)
    return seconds


def main() -> None:
    """Exit with status 1 if the target is missed."""
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    other = Path(sys.argv[1]).resolve()
    # In this order, a machine that slowly changes its speed favours neither.
    first, other_first, other_second, second = map(seconds_to_test, [ROOT, other, other, ROOT])
    share = (first + second) / (other_first + other_second)
    met = share <= MOST_SHARE
    print(f"{'met' if met else 'MISSED'}: {share:.1%} of the other's time, at most two thirds")
    sys.exit(not met)


if __name__ == "__main__":
    main()
