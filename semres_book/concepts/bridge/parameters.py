"""The parameters of the `bridge` chapter. Its notebook holds their defaults and help."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Parameters:
    """The frozen network, and the images that each seed draws."""

    backbone: str
    backbone_size: int
    seeds: list[int]
    levels: int
    images: int
    species: int
    device: str
