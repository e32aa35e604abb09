"""The parameters of the `behaviour` chapter. Its notebook holds their defaults and help."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Parameters:
    """How much of each chooser's data is used, how it is held out, and the size of the null."""

    trials: int
    folds: int
    random_kernels: int
    seed: int
