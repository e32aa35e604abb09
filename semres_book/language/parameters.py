"""The parameters that every choice task has."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Subjects:
    """Who is asked, and how. The notebooks' `parameters` cells explain each field."""

    models: list[str]
    scoring: str
    endpoint: str
    timeout: float
    device: str
    needs_gpu: bool


@dataclass(frozen=True)
class SetSizes:
    """The design of a task that asks for similarity and for identification among n options."""

    n: list[int]
    trials: int
    seed: int


@dataclass(frozen=True)
class SetSizeParameters(SetSizes, Subjects):
    """The parameters of `llm_capacity` and of `vlm_colour`."""
