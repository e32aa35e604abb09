"""The chapter's parameters. Its notebook holds their defaults and their help."""

from dataclasses import dataclass

from semres_book.theorems.parameters import Simulation


@dataclass(frozen=True)
class Parameters(Simulation):
    """The simulation, and the floor of its kernels."""

    noise: float
