"""A subject with a known kernel, for testing the analyses. It is not a model of anything."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from zlib import crc32

import numpy as np

from semres.checks import Floats
from semres.errors import InputError
from semres.models.subjects.questions import Question
from semres.scoring.kernels import KERNELS
from semres.scoring.simulation import luce

PREFIX = "simulated"


@dataclass(frozen=True)
class Simulated:
    """Chooses at random by Luce's rule. The exponential kernel is the paper's exp(-d/ε) + Δ."""

    kernel: str
    resolution: float
    noise: float

    @classmethod
    def named(cls, name: str, kernel: str) -> "Simulated":
        """From a model name such as "simulated:40:0.05", which gives ε and Δ."""
        number = r"([0-9]*\.?[0-9]+)"
        match = re.fullmatch(f"{PREFIX}:{number}:{number}", name)
        if not match or not float(match[1]) or float(match[2]) > 1:
            raise InputError(
                f"Write {name!r} as {PREFIX}:RESOLUTION:NOISE, with a positive resolution and noise up to 1."
            )
        return cls(kernel, float(match[1]), float(match[2]))

    def similarity(self, distance: Floats) -> Floats:
        """The kernel, up to a factor that Luce's rule ignores."""
        floor = self.noise / (1 + self.noise) if self.kernel == "exponential" else self.noise
        return KERNELS[self.kernel](distance, self.resolution, floor)

    def answer(self, questions: Sequence[Question]) -> list[Floats]:
        """One sampled choice for each question, seeded by the questions themselves."""
        rng = np.random.default_rng(
            [crc32(question.text.encode() + question.distance.tobytes()) for question in questions]
        )
        choices: list[Floats] = []
        for _, same_size in groupby((question.distance for question in questions), key=len):
            chances = luce(self.similarity(np.array(list(same_size))))
            choices.extend(rng.multinomial(1, chances).astype(float))
        return choices
