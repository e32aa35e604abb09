"""The parameters of the `people` chapter. Its notebook holds their defaults and help."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Parameters:
    """The encoders and their pictures, and the shuffles of the memory trials."""

    models: list[str]
    images: int
    shuffles: int
    seed: int
    device: str
