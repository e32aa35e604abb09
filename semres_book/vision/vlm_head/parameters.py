"""The parameters of `vlm_head`. Its notebook's `parameters` cell explains each field."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Parameters:
    """The encoder, the head, and how many images train and test it."""

    encoder: str
    size: int
    cap: float
    width: int
    steps: int
    blocks: int
    n: list[int]
    trials: int
    seed: int
    device: str
