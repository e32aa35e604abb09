"""The parameters of notebooks/visual_complexity.py, which has their defaults and help."""

from dataclasses import dataclass

from semres_book.concepts.parameters import SetParameters


@dataclass(frozen=True)
class Parameters(SetParameters):
    """The sets, and the sides at which entropy is taken."""

    sizes: list[int]
