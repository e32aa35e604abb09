"""Train a head on each visual task, and put fresh images to it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain
from typing import cast

import numpy as np
import pandas as pd

from semres.checkpoints import Checkpoints
from semres.checks import Floats, Integers
from semres.labels import short
from semres.models.subjects.questions import Question
from semres.models.subjects.trials import Trial, ask
from semres_book.experiment import Experiment, Outcome, Plan, pack_tables, unpack_tables
from semres_book.language.analysis import block_mean, per_trial
from semres_book.language.parameters import SetSizes
from semres_book.vision.scenes import Scene
from semres_book.vision.vlm_colour import experiment as colour
from semres_book.vision.vlm_head.parameters import Parameters
from semres_book.vision.vlm_space import experiment as space
from semres_book.vision.vlm_space.parameters import Design

TASKS = ("space", "colour")
ReadTokens = Callable[[Sequence[Scene]], list[Floats]]


def trials_of(task: str, parameters: Parameters, seed: int) -> list[Trial]:
    """The trials of `vlm_space` or of `vlm_colour`."""
    if task == "space":
        return list(chain(*space.batches(Design(parameters.blocks, seed))))
    return list(chain(*colour.batches(SetSizes(parameters.n, parameters.trials, seed))))


def plan(parameters: Parameters) -> Plan:
    """What a run needs."""
    images = 2 * (4 * parameters.blocks + 3 * parameters.trials * len(set(parameters.n)))
    return Plan([], [parameters.encoder], f"{images:,} images through the encoder")


def run(checkpoints: Checkpoints, parameters: Parameters) -> Outcome:
    """Train and test on both tasks. The encoder is loaded only if a task is left."""
    from semres.models.devices import choose_device
    from semres.models.hub import revision
    from semres_book.vision.vlm_head.tokens import TokenReader

    reader = cache(partial(TokenReader, parameters.encoder, parameters.size, parameters.device))

    def tables(task: str) -> pd.DataFrame:
        return pack_tables(**train_and_test(task, reader(), parameters))

    parts = [unpack_tables([checkpoints.table(task, partial(tables, task))]) for task in TASKS]
    whole_numbers = dict.fromkeys(["block", "trial", "n", "position"], int)
    return Outcome(
        {task: part[task].astype(whole_numbers) for task, part in zip(TASKS, parts, strict=True)}
        | {"leads": pd.concat([part["leads"] for part in parts], ignore_index=True)},
        models={parameters.encoder: revision(parameters.encoder)},
        device=choose_device(parameters.device).type,
    )


def train_and_test(task: str, read: ReadTokens, parameters: Parameters) -> dict[str, pd.DataFrame]:
    """The trial table of fresh images under the task's name, and `leads` over chance.

    `leads` also has the training images, and a control: a head that was taught random answers.
    """
    from semres_book.vision.vlm_head import head

    trials = {
        "fresh": trials_of(task, parameters, parameters.seed),
        "training": trials_of(task, parameters, parameters.seed + 1),
    }
    tokens = {
        images: read([cast(Scene, trial.question) for trial in some])
        for images, some in trials.items()
    }
    distances = [trial.question.distance for trial in trials["training"]]
    rng = np.random.default_rng(parameters.seed)
    lessons: dict[str, Integers] = {
        "right answers": np.array([distance.argmin() for distance in distances]),
        "random answers": rng.integers([len(distance) for distance in distances]),
    }
    settings = parameters.cap, parameters.width, parameters.steps, parameters.seed
    name = f"head on {short(parameters.encoder)}"
    tables = {}
    for taught, right in lessons.items():
        pupil = head.trained(tokens["training"], right, *settings)
        for images, some in trials.items():
            tables[taught, images] = ask(_Given(head.attention(pupil, tokens[images])), some, name)
    leads = pd.concat(
        _leads(table).assign(taught=taught, images=images)
        for (taught, images), table in tables.items()
    )
    return {task: tables["right answers", "fresh"], "leads": leads}


@dataclass(frozen=True)
class _Given:
    """A subject whose answers are already known."""

    answers: list[Floats]

    def answer(self, questions: Sequence[Question]) -> list[Floats]:
        return self.answers


def by_question(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The scored trials of a task's table, by what they ask."""
    trials = per_trial(table)
    if "task" not in trials:
        return {"nearest shape": trials}
    return {
        "most similar colour": trials[trials.task == "p_s"],
        "same colour": trials[trials.task == "p_i"],
    }


def _leads(table: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {"question": question} | vars(block_mean(trials, "lead"))
        for question, trials in by_question(table).items()
    )


EXPERIMENT = Experiment(plan, run)
