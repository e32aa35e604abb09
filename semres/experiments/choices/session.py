"""Putting a task's trials to subjects, and keeping their answers as one table."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Generic, TypeVar, cast

import numpy as np
import pandas as pd
from tqdm import tqdm

from semres.checks import Floats, Integers
from semres.errors import InputError
from semres.experiments.choices.parameters import SetSizes, Subjects
from semres.experiments.definition import as_parameters
from semres.experiments.outcome import Checkpoints, Outcome, Plan
from semres.models.subjects.questions import Question, Subject, TooLong
from semres.models.subjects.simulated import PREFIX, Simulated

D = TypeVar("D")  # the dataclass that says which trials a task asks
Refusal = tuple[str, int, str]  # a model, the n from which it was not asked, and why


@dataclass(frozen=True)
class Trial:
    """A question, and `facts` about it that become columns of the trial table.

    Trials with different values of the fact `block` are independent.
    """

    question: Question
    facts: dict[str, float | str] = field(default_factory=dict)


@dataclass(frozen=True)
class Task(Generic[D]):
    """A kind of question, and how to put it to subjects.

    Attributes
    ----------
    design
        The dataclass that says which trials are asked. A chapter's parameters extend it.
    make_batches
        Gives a design's trials, in the groups in which they are asked and saved.
    count
        Gives the number of those trials.
    kernel
        The kernel of a subject that is named "simulated:RESOLUTION:NOISE".
    sees
        Whether the questions have images.
    """

    design: type[D]
    make_batches: Callable[[D], Iterator[list[Trial]]]
    count: Callable[[D], int]
    kernel: str
    sees: bool = False

    def batches(self, design: D) -> Iterator[list[Trial]]:
        """The design's trials, in batches."""
        if isinstance(design, dict):  # as the notebooks of the first release give it
            design = as_parameters(self.design, design)
        return self.make_batches(design)

    def plan(self, parameters: Subjects) -> Plan:
        """What a run needs."""
        models = parameters.models
        local = [name for name in models if not (parameters.endpoint or name.startswith(PREFIX))]
        count = self.count(cast(D, parameters))
        return Plan([], local, f"{count:,} trials for each of {len(models)} subjects")

    def run(self, checkpoints: Checkpoints, parameters: Subjects) -> Outcome:
        """Ask every subject every trial. A subject is loaded only if it has trials left."""
        from semres.models.devices import choose_device
        from semres.models.pretrained import revision

        device = "an endpoint" if parameters.endpoint else choose_device(parameters.device).type
        tables = []
        refused: list[Refusal] = []
        for model in dict.fromkeys(parameters.models):
            table, refusal = self._ask_in_batches(checkpoints, model, parameters)
            tables.append(table)
            if refusal:
                refused.append(refusal)
        local = self.plan(parameters).models
        return Outcome(
            {
                "trials": pd.concat(tables, ignore_index=True),
                "refused": pd.DataFrame(refused, columns=["model", "n", "reason"]),
            },
            models={name: revision(name) if name in local else None for name in parameters.models},
            device=device,
        )

    def put_to(self, subject: Subject, design: D, model: str = "made up") -> pd.DataFrame:
        """The trial table of any subject, under the name `model`. Nothing is saved."""
        return ask(subject, [trial for batch in self.batches(design) for trial in batch], model)

    def simulate(self, resolution: float, noise: float, **design: object) -> pd.DataFrame:
        """The trial table of a simulated subject, on the design that has these fields."""
        model = f"{PREFIX}:{resolution:f}:{noise:f}"
        subject = Simulated.named(model, self.kernel)
        return self.put_to(subject, as_parameters(self.design, design), model)

    def subject(self, model: str, parameters: Subjects) -> Subject:
        """A simulated subject, a model behind `endpoint`, or a local one."""
        if model.startswith(PREFIX):
            return Simulated.named(model, self.kernel)
        if parameters.endpoint:
            from semres.models.subjects.endpoint import Endpoint

            if parameters.scoring != "generate":
                raise InputError(
                    "An endpoint cannot give the likelihood of an answer. Add `-p scoring generate`."
                )
            return Endpoint(model, parameters.endpoint, parameters.timeout)
        from semres.models.subjects.local import Local

        return Local(model, parameters.scoring, self.sees, parameters.device)

    def _ask_in_batches(
        self, checkpoints: Checkpoints, model: str, parameters: Subjects
    ) -> tuple[pd.DataFrame, Refusal | None]:
        design = cast(D, parameters)
        subject = cache(partial(self.subject, model, parameters))

        def answers(batch: list[Trial], first: int) -> pd.DataFrame:
            return ask(subject(), batch, model, first)

        parts: list[pd.DataFrame] = []
        done = 0
        with tqdm(total=self.count(design), desc=model, unit="trial", leave=False) as progress:
            for batch in self.batches(design):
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


def ask(
    subject: Subject, trials: Sequence[Trial], model: str = "made up", first: int = 0
) -> pd.DataFrame:
    """The trial table: each option's place, true distance and probability, in a row of its own.

    The rows carry the name `model`, and the trials are numbered from `first`.
    """
    questions = [trial.question for trial in trials]
    sizes = np.array([len(question.options) for question in questions])
    facts = pd.DataFrame([trial.facts for trial in trials])
    facts = facts.assign(trial=first + np.arange(len(trials)), n=sizes)
    return (
        facts.loc[facts.index.repeat(sizes)]
        .reset_index(drop=True)
        .assign(
            position=np.concatenate([np.arange(size) for size in sizes]),
            distance=np.concatenate([question.distance for question in questions]),
            probability=np.concatenate(subject.answer(questions)),
            model=model,
        )
    )


def count_both_tasks(design: SetSizes) -> int:
    """Trials for each subject, when every set of options serves both tasks."""
    return 2 * design.trials * len(set(design.n))


def balanced_places(rng: np.random.Generator, options: int, trials: int) -> Integers:
    """Places for the right answer: each equally often or, with too few trials, evenly spread."""
    return rng.permutation(((np.arange(trials) + rng.random()) * options / trials).astype(int))


def arranged(rng: np.random.Generator, distance: Floats, place: int) -> Integers:
    """An order of the items that puts the nearest at `place`, and the others at random."""
    nearest = distance.argmin()
    return np.insert(rng.permutation(np.delete(np.arange(len(distance)), nearest)), place, nearest)
