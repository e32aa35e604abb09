"""The parameters of notebooks/new_concepts.py, which has their defaults and help."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Parameters:
    """The frozen network, and how many birds it sees."""

    backbone: str
    backbone_size: int
    birds: int
    draws: int
    seed: int
    device: str
