"""What a subject is asked, and how a written reply is read."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from semres.checks import Floats
from semres.errors import InputError

REPLY_TOKENS = 25


class TooLong(InputError):
    """A prompt does not fit the model's context. It is refused, never cut."""


@dataclass(frozen=True)
class Question:
    """`distance` is each option's true distance from the probe; no real model is shown it."""

    text: str
    options: tuple[str, ...]
    distance: Floats
    system: str = ""
    images: Callable[[], list[Any]] = list  # drawn only if a subject looks


class Subject(Protocol):
    """Anything that answers."""

    def answer(self, questions: Sequence[Question]) -> list[Floats]:
        """The probability of each option. What is missing from 1 went to no option."""


def parse(reply: str, options: Sequence[str]) -> Floats:
    """1 for the only option that a reply names as a whole word; all 0 if none or several.

    >>> parse("It was danielle.", ["Daniel", "Danielle"]).tolist()
    [0.0, 1.0]
    >>> parse("A or B", ["A", "B"]).tolist(), parse("It is a B", ["A", "B"]).tolist()
    ([0.0, 0.0], [0.0, 1.0])
    """
    named = np.array(
        [
            bool(re.search(rf"(?<![^\W_]){re.escape(one)}(?![^\W_])", reply, re.I * (len(one) > 1)))
            for one in options
        ]
    )
    return named * float(named.sum() == 1)
