"""An extension for the pipeline's kernels: a long loop prints its progress, as a line a minute.

A kernel's output goes to a notebook, and from there to a terminal or a log, so it can draw no bar.
"""

import os
import sys
from io import StringIO
from typing import Any

import tqdm

NOTEBOOK = "SEMRES_NOTEBOOK"  # an environment variable: the name with which each line begins
_SECONDS = 60


class Lines(tqdm.tqdm):
    """Takes the place of a bar that would be hidden for want of a terminal."""

    def __init__(self, *arguments: Any, disable: bool | None = False, **options: Any) -> None:
        options |= {
            "delay": _SECONDS,
            "mininterval": _SECONDS,
            "miniters": 1,
            "smoothing": 1,  # the pace since the last line: resumed parts must not count for long
            "leave": False,
            "file": StringIO(),
        }
        super().__init__(*arguments, disable=bool(disable), **options)

    def display(self, msg: str | None = None, pos: int | None = None) -> bool:
        """Print a line, unless tqdm only wants to erase its bar."""
        rate = self.format_dict["rate"]
        if msg is None and rate and self.n < (self.total or 0):
            left = self.format_interval((self.total - self.n) / rate)
            done = f"{self.desc} {self.n:,} of {self.total:,}".strip()
            print(f"{os.environ[NOTEBOOK]}: {done}, about {left} left", file=sys.stderr, flush=True)
        return False


def load_ipython_extension(_shell: object) -> None:
    """Runs before the notebook's first cell, and so before any module has imported tqdm's class."""
    tqdm.tqdm = Lines
