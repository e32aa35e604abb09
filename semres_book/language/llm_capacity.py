"""Similarity and identification among n years of birth (A.8.3, Figure 11)."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from semres.checks import Integers
from semres.errors import InputError
from semres.models.subjects import Question, Trial
from semres_book.experiment import Experiment, Parameters
from semres_book.language.tasks import (
    NAMES,
    Task,
    balanced_places,
    count_both_tasks,
    shuffle_with_nearest_at,
)

YEARS = 800, 1600
_SAVED_EVERY = 8  # lists


def people(design: Parameters, n: int) -> Iterator[tuple[list[str], Integers, dict[str, int]]]:
    """Each list's names and years, and the probe of each task. Years may repeat, as Theorem 3 assumes."""
    rng = np.random.default_rng([design.seed, n])
    places = [balanced_places(rng, n, design.trials) for _ in range(2)]
    for nearest, target in zip(*places, strict=True):
        new_year, drawn = rng.integers(*YEARS), rng.integers(*YEARS, n)
        years = drawn[shuffle_with_nearest_at(rng, np.abs(drawn - new_year), nearest)]
        names = rng.choice(NAMES, n, replace=False).tolist()
        yield names, years, {"p_s": int(new_year), "p_i": int(years[target])}


def batches(
    design: Parameters, prompt: Callable[[list[str], list[int], int, bool], str], system: str
) -> Iterator[list[Trial]]:
    """Each list of people serves both tasks."""
    for n in sorted(set(design.n)):
        batch = []
        for block, (names, years, probes) in enumerate(people(design, n)):
            for task, probe in probes.items():
                text = prompt(names, years.tolist(), probe, task == "p_i")
                question = Question(text, tuple(names), np.abs(years - probe).astype(float), system)
                batch.append(Trial(question, {"block": block, "task": task}))
            if len(batch) == 2 * _SAVED_EVERY or block + 1 == design.trials:
                yield batch
                batch = []


def with_years(table: pd.DataFrame, design: Parameters) -> pd.DataFrame:
    """Add each option's `year` and its `probe` to a trial table, by drawing the run's lists again."""
    lists = {
        (n, block): (years, probes)
        for n in table.n.unique().tolist()
        for block, (_, years, probes) in enumerate(people(design, n))
    }
    rows = zip(table.n, table.block, table.position, table.task, strict=True)
    year, probe = np.transpose(
        [(lists[n, block][0][place], lists[n, block][1][task]) for n, block, place, task in rows]
    )
    if not np.array_equal(np.abs(year - probe), table.distance):
        raise InputError("These trials are not those that the run's parameters give. Run it again.")
    return table.assign(year=year, probe=probe)


TASK = Task(batches, count_both_tasks, "step")
EXPERIMENT = Experiment(TASK.plan, TASK.run, stackable=("models",))
