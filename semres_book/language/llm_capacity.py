"""Similarity and identification among n years of birth (A.8.3, Figure 11)."""

from collections.abc import Callable, Iterator

import numpy as np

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


def batches(
    design: Parameters, prompt: Callable[[list[str], list[int], int, bool], str], system: str
) -> Iterator[list[Trial]]:
    """Each list of people serves both tasks. Years may repeat, as Theorem 3 assumes."""
    for n in sorted(set(design.n)):
        rng = np.random.default_rng([design.seed, n])
        batch = []
        places = [balanced_places(rng, n, design.trials) for _ in range(2)]
        for block, (nearest, target) in enumerate(zip(*places, strict=True)):
            new_year, drawn = rng.integers(*YEARS), rng.integers(*YEARS, n)
            years = drawn[shuffle_with_nearest_at(rng, np.abs(drawn - new_year), nearest)]
            names = rng.choice(NAMES, n, replace=False).tolist()
            for task, probe in (("p_s", new_year), ("p_i", years[target])):
                text = prompt(names, years.tolist(), int(probe), task == "p_i")
                question = Question(text, tuple(names), np.abs(years - probe).astype(float), system)
                batch.append(Trial(question, {"block": block, "task": task}))
            if len(batch) == 2 * _SAVED_EVERY or block + 1 == design.trials:
                yield batch
                batch = []


TASK = Task(batches, count_both_tasks, "step")
EXPERIMENT = Experiment(TASK.plan, TASK.run, stackable=("models",))
