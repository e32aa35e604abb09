"""Parameters that several chapters on the second paper share."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SetParameters:
    """Which image sets to read, and the size to which each is cut."""

    sets: list[str]
    folder: str
    classes: int
    images: int


@dataclass(frozen=True)
class NetworkParameters(SetParameters):
    """The sets, a network that is trained on each, and a frozen backbone."""

    seeds: list[int]
    network: str
    size: int
    epochs: int
    batch: int
    backbone: str
    backbone_size: int
    device: str
