"""The parameters of notebooks/description_length.py, which has their defaults and help."""

from dataclasses import dataclass

from semres_book.concepts.parameters import NetworkParameters


@dataclass(frozen=True)
class Parameters(NetworkParameters):
    """The sets and networks, and the size of the generated families."""

    graded: int
    graded_images: int
