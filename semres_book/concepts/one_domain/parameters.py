"""The parameters of notebooks/one_domain.py, which has their defaults and help."""

from dataclasses import dataclass

from semres_book.concepts.parameters import SetParameters


@dataclass(frozen=True)
class Parameters(SetParameters):
    """The domains, the networks that are trained on each, and the size of each test."""

    networks: int
    selectivity: list[float]
    epochs: int
    steady_networks: int
    steady_epochs: int
    network: str
    size: int
    batch: int
    pictures: int
    objects: int
    seed: int
    device: str
