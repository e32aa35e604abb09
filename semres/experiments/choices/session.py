"""Putting a task's trials to subjects, and keeping their answers as one table."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from semres.errors import InputError
from semres.experiments.outcome import Checkpoints, Outcome, Plan, Values
from semres.models.subjects.questions import Question, Subject, TooLong
from semres.models.subjects.simulated import PREFIX, Simulated


@dataclass(frozen=True)
class Trial:
    """`facts` become columns. Trials with different values of `block` are independent."""

    question: Question
    facts: dict[str, Any]


@dataclass(frozen=True)
class Task:
    """`batches` gives the trials in the groups in which they are asked and saved."""

    batches: Callable[[Values], Iterator[list[Trial]]]
    count: Callable[[Values], int]
    kernel: str  # of its simulated subject
    sees: bool = False

    def plan(self, values: Values) -> Plan:
        """What a run with the notebook's parameter `values` needs."""
        models, served = values["models"], values["endpoint"]
        local = [name for name in models if not (served or name.startswith(PREFIX))]
        return Plan([], local, f"{self.count(values):,} trials for each of {len(models)} subjects")

    def run(self, kept: Checkpoints, values: Values) -> Outcome:
        """Ask every subject every trial. A subject is loaded only if it has trials left."""
        from semres.models.devices import choose_device
        from semres.models.pretrained import revision

        device = "an endpoint" if values["endpoint"] else choose_device(values["device"]).type
        tables, refused = [], []
        for name in dict.fromkeys(values["models"]):
            table, refusal = self._ask_all(kept, name, values)
            tables.append(table.assign(model=name))
            refused += refusal
        local = self.plan(values).models
        return Outcome(
            {
                "trials": pd.concat(tables, ignore_index=True),
                "refused": pd.DataFrame(refused, columns=["model", "n", "reason"]),
            },
            models={name: revision(name) if name in local else None for name in values["models"]},
            device=device,
        )

    def simulate(self, resolution: float, noise: float, **values: Any) -> pd.DataFrame:
        """The trial table of a simulated subject."""
        name = f"{PREFIX}:{resolution:f}:{noise:f}"
        subject = Simulated.named(name, self.kernel)
        trials = [trial for batch in self.batches(values) for trial in batch]
        return ask(lambda: subject, trials, 0).assign(model=name)

    def subject(self, name: str, values: Values) -> Subject:
        """A simulated subject, a model behind `endpoint`, or a local one."""
        if name.startswith(PREFIX):
            return Simulated.named(name, self.kernel)
        if values["endpoint"]:
            from semres.models.subjects.endpoint import Endpoint

            if values["scoring"] != "generate":
                raise InputError(
                    "An endpoint cannot give the likelihood of an answer. Add `-p scoring generate`."
                )
            return Endpoint(name, values["endpoint"], values["timeout"])
        from semres.models.subjects.local import Local

        return Local(name, values["scoring"], self.sees, values["device"])

    def _ask_all(
        self, kept: Checkpoints, name: str, values: Values
    ) -> tuple[pd.DataFrame, list[Any]]:
        subject, parts, done = cache(partial(self.subject, name, values)), [], 0
        with tqdm(total=self.count(values), desc=name, unit="trial", leave=False) as progress:
            for batch in self.batches(values):
                try:
                    parts.append(kept.table([name, done], partial(ask, subject, batch, done)))
                except TooLong as error:
                    # Drop all of this n: the prompts that happen to fit are not a fair sample.
                    n = len(batch[0].question.options)
                    if not (parts := [part for part in parts if part.n.max() < n]):
                        raise InputError(f"{error} Use a model with a longer context.") from None
                    return pd.concat(parts), [(name, n, str(error))]
                done += len(batch)
                progress.update(len(batch))
        return pd.concat(parts), []


def ask(subject: Callable[[], Subject], trials: Sequence[Trial], first: int) -> pd.DataFrame:
    """A row for each option of each trial: its place, its true distance and its probability."""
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
            probability=np.concatenate(subject().answer(questions)),
        )
    )


def balanced_places(rng: np.random.Generator, options: int, trials: int) -> Any:
    """Places for the right answer: each equally often or, with too few trials, evenly spread."""
    return rng.permutation(((np.arange(trials) + rng.random()) * options / trials).astype(int))


def arranged(rng: np.random.Generator, distance: Any, place: int) -> Any:
    """An order of the items that puts the nearest at `place`, and the others at random."""
    nearest = distance.argmin()
    return np.insert(rng.permutation(np.delete(np.arange(len(distance)), nearest)), place, nearest)
