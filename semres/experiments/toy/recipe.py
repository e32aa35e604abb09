"""What a toy network is trained on, and how. Reading this needs no torch."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from semres.checks import Floats
from semres.scoring.spaces import grid_distance

LOSSES = ("reconstruction", "circle", "segment")
OBJECTIVES = ("linear", "log")
STIMULI = 50

Weights = NDArray[np.float32]  # the last two axes are (stimulus, latent)


@dataclass(frozen=True)
class Recipe:
    """How to train. The defaults are those of A.8.1."""

    latent: int = 10
    learning_rate: float = 7e-4
    objective: str = "linear"


def true_distance(loss: str) -> Floats:
    """The space that a run is trained and scored on; reconstruction is scored on the circle."""
    return grid_distance(STIMULI, periodic=loss != "segment")
