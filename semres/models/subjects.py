"""Putting trials to a subject, and keeping its answers as a table with a row for each option."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from zlib import crc32

import numpy as np
import pandas as pd
from tqdm import tqdm

from semres.checkpoints import Checkpoints
from semres.checks import Floats
from semres.errors import InputError
from semres.models.questions import Question, Subject, TooLong
from semres.scoring.kernels import KERNELS
from semres.scoring.simulation import luce

__all__ = ["Question", "Simulated", "Subject", "Trial", "ask", "ask_in_batches", "open_subject"]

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


Refusal = tuple[str, int, str]  # a model, the n from which it was not asked, and why


@dataclass(frozen=True)
class Trial:
    """A question, and `facts` about it that become columns of the trial table.

    Trials with different values of the fact `block` are independent. `option_facts` become columns
    too, and have a value for each option.
    """

    question: Question
    facts: dict[str, float | str] = field(default_factory=dict)
    option_facts: dict[str, Sequence[float | str]] = field(default_factory=dict)


def open_subject(
    model: str,
    scoring: str,
    kernel: str,
    *,
    sees: bool,
    endpoint: str,
    timeout: float,
    device: str,
) -> Subject:
    """A simulated subject that has this `kernel`, a model behind `endpoint`, or a local one."""
    if model.startswith(PREFIX):
        return Simulated.named(model, kernel)
    if endpoint:
        from semres.models.endpoint import Endpoint

        return Endpoint(model, endpoint, timeout, scoring=scoring)
    from semres.models.local import Local

    return Local(model, scoring, sees, device)


def ask(
    subject: Subject, trials: Sequence[Trial], model: str = "made up", first: int = 0
) -> pd.DataFrame:
    """The trial table: each option's place, true distance and probability, in a row of its own.

    The rows carry the name `model`, and the trials are numbered from `first`. A served model's
    rows also have `answered_by`, the name that its server gave.
    """
    questions = [trial.question for trial in trials]
    sizes = np.array([len(question.options) for question in questions])
    facts = pd.DataFrame([trial.facts for trial in trials])
    facts = facts.assign(trial=first + np.arange(len(trials)), n=sizes)
    table = (
        facts.loc[facts.index.repeat(sizes)]
        .reset_index(drop=True)
        .assign(
            **{
                name: [value for trial in trials for value in trial.option_facts[name]]
                for name in trials[0].option_facts
            },
            position=np.concatenate([np.arange(size) for size in sizes]),
            distance=np.concatenate([question.distance for question in questions]),
            probability=np.concatenate(subject.answer(questions)),
            model=model,
        )
    )
    answered_by = getattr(subject, "answered_by", None)
    return table.assign(answered_by=answered_by) if answered_by else table


def ask_in_batches(
    subject: Callable[[], Subject],
    batches: Iterable[list[Trial]],
    count: int,
    checkpoints: Checkpoints,
    model: str,
) -> tuple[pd.DataFrame, Refusal | None]:
    """As `ask`, for `count` trials in order of n. Each batch is saved, and a saved one is not asked.

    If a prompt is too long, the table ends before its n, and the refusal says why.
    """

    def answers(batch: list[Trial], first: int) -> pd.DataFrame:
        part = ask(subject(), batch, model, first)
        if parts and "answered_by" in parts[0]:
            before, now = parts[0].answered_by[0], part.answered_by[0]
            if now != before:
                raise InputError(
                    f"{before!r} answered the first trials, and {now!r} answers now. Serve the "
                    f"first again, or remove {checkpoints.folder} to start afresh."
                )
        return part

    parts: list[pd.DataFrame] = []
    done = 0
    with tqdm(total=count, desc=model, unit="trial", leave=False, disable=None) as progress:
        for batch in batches:
            try:
                parts.append(checkpoints.table([model, done], partial(answers, batch, done)))
            except TooLong as error:
                # Drop all of this n: the prompts that happen to fit are not a fair sample.
                n = len(batch[0].question.options)
                shorter = [part for part in parts if part.n.max() < n]
                if not shorter:
                    raise InputError(f"{error} Use a model with a longer context.") from None
                return pd.concat(shorter), (model, n, str(error))
            done += len(batch)
            progress.update(len(batch))
    return pd.concat(parts), None
