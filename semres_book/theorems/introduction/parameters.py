"""The chapter's parameters. Its notebook holds their defaults and their help."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Parameters:
    """The kernels of Figure 1."""

    decay_length: float
    resolution: float
    noise: float
