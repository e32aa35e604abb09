"""Saving a long fit now and then, so that a killed run resumes."""

import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from semres.checks import Floats, Integers
from semres.concepts.final_layer import Layer, fit_layer
from semres.files import atomically, read_or_discard

SECONDS = 60.0  # between two saves


class Timer:
    """Says when it is time to save again."""

    def __init__(self) -> None:
        self.last = time.monotonic()

    def is_due(self) -> bool:
        """True at most once in SECONDS."""
        if time.monotonic() - self.last < SECONDS:
            return False
        self.last = time.monotonic()
        return True


def resumable_layer(features: NDArray[np.floating], label: Integers, path: Path | None) -> Layer:
    """`fit_layer`, with its progress kept at `path`. A damaged file starts it afresh."""
    if path is None:
        return fit_layer(features, label)
    start, timer = read_or_discard(path, np.load), Timer()

    def save(position: Floats) -> None:
        if timer.is_due():
            with atomically(path) as partial, partial.open("wb") as stream:
                np.save(stream, position)

    return fit_layer(features, label, start, save)
