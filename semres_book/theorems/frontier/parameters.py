"""The chapter's parameters. Its notebook holds their defaults and their help."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Parameters:
    """Where to find the frontier, how to check the search, and the toy runs to set against it."""

    n: list[int]
    noise: list[float]
    starts: int
    seeds: int
    epochs: int
    seed: int
    device: str
