"""What the models read and see, and where each stimulus truly lies."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from semres_book.concepts import continua

YEARS = 1200, 2000  # the range of llm_years' probes
SENTENCE = "Alice was born in {}"


@dataclass(frozen=True)
class Stimuli:
    """The inputs of one space, with their coordinates. A space with a `period` is a circle."""

    space: str
    inputs: list[str] | list[Image]
    coordinates: NDArray[np.number]
    period: float | None = None


def sentences(count: int, seed: int) -> Stimuli:
    """One sentence for each of `count` different random years."""
    years = np.sort(np.random.default_rng(seed).choice(np.arange(*YEARS), count, replace=False))
    return Stimuli("year", [SENTENCE.format(year) for year in years], years)


def pictures(hues: int, grid: int) -> list[Stimuli]:
    """A disc in evenly spaced hues, and a small red disc at each place of a grid."""
    turns = np.arange(hues) / hues
    places = np.array([*product(np.linspace(0.1, 0.9, grid), repeat=2)])
    return [
        Stimuli("hue", [continua.disc(turn) for turn in turns], turns, period=1),
        Stimuli("position", [continua.disc(0, x, y, 0.08) for x, y in places], places),
    ]
