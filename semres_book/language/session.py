"""Putting a task's trials to subjects, and keeping their answers as one table."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Generic, TypeVar, cast

import numpy as np
import pandas as pd

from semres.checkpoints import Checkpoints
from semres.checks import Floats, Integers
from semres.models.hub import revision
from semres.models.subjects.questions import Subject
from semres.models.subjects.simulated import PREFIX, Simulated
from semres.models.subjects.trials import Refusal, Trial, ask, ask_in_batches, open_subject
from semres_book.experiment import Outcome, Plan, as_parameters
from semres_book.language.parameters import SetSizes, Subjects

D = TypeVar("D")  # the dataclass that says which trials a task asks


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
        local = self.plan(parameters).models
        device = "an endpoint" if parameters.endpoint else "cpu"
        if local:
            from semres.models.devices import choose_device

            device = choose_device(parameters.device).type
        design = cast(D, parameters)
        tables = []
        refused: list[Refusal] = []
        for model in dict.fromkeys(parameters.models):
            table, refusal = ask_in_batches(
                cache(partial(self.subject, model, parameters)),
                self.batches(design),
                self.count(design),
                checkpoints,
                model,
            )
            tables.append(table)
            if refusal:
                refused.append(refusal)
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
        return open_subject(
            model,
            parameters.scoring,
            self.kernel,
            sees=self.sees,
            endpoint=parameters.endpoint,
            timeout=parameters.timeout,
            device=parameters.device,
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
