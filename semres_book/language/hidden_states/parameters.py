"""The parameters of the `hidden_states` chapter. Its notebook holds their defaults and help."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Parameters:
    """The models, and how many stimuli of each kind they are shown."""

    language: list[str]
    vision: list[str]
    years: int
    hues: int
    grid: int
    seed: int
    device: str
