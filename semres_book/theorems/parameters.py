"""The parameters of every chapter that checks a formula by simulation."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Simulation:
    """How many trials to play for each point, and their seed."""

    trials: int
    seed: int
