"""The chapter's parameters. Its notebook holds their defaults and their help."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Parameters:
    """The floors, and the random models that are set against the bound at each."""

    noise: list[float]
    models: int
    seed: int
