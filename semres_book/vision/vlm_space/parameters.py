"""The parameters of `vlm_space`. Its notebook's `parameters` cell explains each field."""

from dataclasses import dataclass

from semres_book.language.parameters import Subjects


@dataclass(frozen=True)
class Design:
    """Which images are shown."""

    blocks: int
    seed: int


@dataclass(frozen=True)
class Parameters(Design, Subjects):
    """The design, and the subjects who take it."""
