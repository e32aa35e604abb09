"""The parameters of the `birds` chapter. Its notebook holds their defaults and help."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Parameters:
    """The network and its training, a second arm that trains another part, and the data."""

    model: str
    trains: str
    alphas: list[float]
    seeds: list[int]
    size: int
    epochs: int
    batch: int
    accumulate: int
    optimiser: str
    learning_rate: float
    second: str
    second_seeds: list[int]
    second_size: int
    second_epochs: int
    images: str
    tree: str
    mapping: str
    species: int
    photographs: int
    device: str
    needs_gpu: bool
