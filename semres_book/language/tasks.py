"""Putting a task's trials to subjects, and keeping their answers as one table."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, partial

import numpy as np
import pandas as pd

from semres.checkpoints import Checkpoints
from semres.checks import Floats, Integers
from semres.models.hub import revision
from semres.models.subjects import (
    PREFIX,
    Refusal,
    Simulated,
    Subject,
    Trial,
    ask,
    ask_in_batches,
    open_subject,
)
from semres_book.experiment import Outcome, Parameters, Plan

GEMMA, QWEN = "google/gemma-2-2b-it", "Qwen/Qwen2.5-7B-Instruct"
LANGUAGE_MODELS = (GEMMA, "meta-llama/Llama-3.2-3B-Instruct", QWEN)  # the paper's
# The first 41 are the paper's. It does not print its longer list, so the rest are ours.
NAMES = """
Alice Bob Charlie David Eve Frank Grace Heidi Ivan Judy Karl Liam Mallory Nina Oscar Peggy Quentin
Rupert Sybil Trent Uma Victor Walter Xander Yvonne Zach Abigail Benjamin Catherine Daniel Elena
Frederick Gabriella Henry Isabella Jack Katherine Lucas Mia Nathan Olivia
Aaron Adam Agnes Albert Alex Amanda Amy Andrew Angela Anna Anthony Arthur Barbara Beatrice Bernard
Betty Brenda Brian Bruce Carl Carlos Carol Cecilia Charles Chloe Clara Colin Craig Cynthia Danielle
Deborah Dennis Diana Donald Doris Dorothy Douglas Edgar Edith Edward Eleanor Emily Emma Eric Ernest
Esther Ethan Felix Fiona Florence Gary George Gerald Gloria Gordon Gregory Hannah Harold Harriet
Hector Helen Howard Hugo Ian Ida Ingrid Irene Isaac Jacob James Jane Janet Jason Jennifer Jessica
Joan John Joseph Joyce Julia Justin Karen Keith Kenneth Kevin Laura Lawrence Leo Leonard Lily Linda
Louis Lucy Luke Lydia Marcus Margaret Maria Martha Martin Mary Matthew Megan Michael Miriam Monica
Nancy Naomi Neil Nicholas Noah Nora Norman Oliver Omar Owen Pamela Patrick Paul Peter Philip Rachel
Ralph Raymond Rebecca Richard Rita Robert Roger Rosa Roy Ruth Samuel Sandra Sarah Scott Sharon Simon
Sofia Stanley Stella Stephen Susan Sylvia Teresa Thomas Timothy Tina Ursula Valerie Vera Vincent
Violet Vivian Wendy Wesley William Yusuf Zoe
""".split()  # noqa: SIM905
PAPERS_NAMES = NAMES[:41]


@dataclass(frozen=True)
class Task:
    """A kind of question, and how to put it to subjects.

    A `design` is the parameters that say which trials are asked, such as `n`, `trials` and `seed`.

    Attributes
    ----------
    make_batches
        Given a design and the method, yields the trials in the groups in which they are saved.
    count
        Gives the number of a design's trials.
    kernel
        The kernel of a subject that is named "simulated:RESOLUTION:NOISE".
    sees
        Whether the questions have images.
    method
        What the notebook's `method` cells define: the prompt, and the drawing of any images.
    """

    make_batches: Callable[..., Iterator[list[Trial]]]
    count: Callable[[Parameters], int]
    kernel: str
    sees: bool = False
    method: Mapping[str, object] = field(default_factory=dict)

    def using(self, **method: object) -> "Task":
        """The task with a notebook's method, without which it has no questions."""
        return replace(self, method=method)

    def batches(self, design: Parameters) -> Iterator[list[Trial]]:
        """The design's trials, in batches."""
        return self.make_batches(design, **self.method)

    def plan(self, parameters: Parameters) -> Plan:
        """What a run needs."""
        models = parameters.models
        local = [name for name in models if not (parameters.endpoint or name.startswith(PREFIX))]
        work = f"{self.count(parameters):,} trials for each of {len(models)} subjects"
        return Plan([], local, work)

    def run(self, checkpoints: Checkpoints, parameters: Parameters, **method: object) -> Outcome:
        """Ask every subject every trial. A subject is loaded only if it has trials left."""
        local = self.plan(parameters).models
        device = "an endpoint" if parameters.endpoint else "cpu"
        if local:
            from semres.models.devices import choose_device

            device = choose_device(parameters.device).type
        tables = []
        refused: list[Refusal] = []
        for model in dict.fromkeys(parameters.models):
            table, refusal = ask_in_batches(
                cache(partial(self.subject, model, parameters)),
                self.make_batches(parameters, **method),
                self.count(parameters),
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

    def subject(self, model: str, parameters: Parameters) -> Subject:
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

    def all_trials(self, **design: object) -> list[Trial]:
        """The design's trials, as one list."""
        return [trial for batch in self.batches(Parameters(**design)) for trial in batch]

    def put_to(self, subject: Subject, **design: object) -> pd.DataFrame:
        """The trial table of any subject. Nothing is saved."""
        return ask(subject, self.all_trials(**design))

    def simulate(
        self, kernel: str, resolution: float, noise: float, **design: object
    ) -> pd.DataFrame:
        """The trial table of a subject that chooses by Luce's rule, with this kernel."""
        return self.put_to(Simulated(kernel, resolution, noise), **design)


def count_both_tasks(design: Parameters) -> int:
    """Trials for each subject, when every set of options serves both tasks."""
    return 2 * design.trials * len(set(design.n))


def balanced_places(rng: np.random.Generator, options: int, trials: int) -> Integers:
    """Places for the right answer: each equally often or, with too few trials, evenly spread."""
    return rng.permutation(((np.arange(trials) + rng.random()) * options / trials).astype(int))


def shuffle_with_nearest_at(rng: np.random.Generator, distance: Floats, place: int) -> Integers:
    """An order of the items that puts the nearest at `place`, and the others at random."""
    nearest = distance.argmin()
    return np.insert(rng.permutation(np.delete(np.arange(len(distance)), nearest)), place, nearest)
