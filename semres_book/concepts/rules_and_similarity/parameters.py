"""The parameters of notebooks/rules_and_similarity.py, which has their defaults and help."""

from dataclasses import dataclass

from semres_book.concepts.parameters import NetworkParameters


@dataclass(frozen=True)
class Parameters(NetworkParameters):
    """The sets and networks, and the size of each test."""

    pictures: int
    objects: int
    birds: int
    draws: int
