"""The chapter's parameters. Its notebook holds their defaults and their help."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Parameters:
    """The runs of the toy network."""

    seeds: int
    epochs: int
    latent: int
    other_latents: list[int]
    learning_rate: float
    released_rate: float
    device: str
