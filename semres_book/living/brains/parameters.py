"""The parameters of notebooks/brains.py, which has their defaults and help."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Parameters:
    """How many recordings, trials and subsets of cells are scored."""

    recordings: int
    probes: int
    draws: int
    simulated: int
    seed: int
