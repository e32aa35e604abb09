"""The parameters of notebooks/attention.py, which has their defaults and help, and the task's size."""

from dataclasses import dataclass

from semres.scoring.spaces import grid_distance

VALUES = 31  # points on the circle
NAMES = 8
DISTANCE = grid_distance(VALUES, periodic=True)


@dataclass(frozen=True)
class Parameters:
    """The networks, their tasks, and how long they train."""

    seeds: list[int]
    n: list[int]
    noise: list[float]
    widths: list[int]
    jitter: list[float]
    head_steps: int
    steps: int
    trials: int
    device: str
