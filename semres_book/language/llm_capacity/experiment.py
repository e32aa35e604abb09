"""Similarity and identification among n years of birth (A.8.3, Figure 11)."""

from collections.abc import Iterator

import numpy as np

from semres.models.subjects.trials import Trial
from semres_book.experiment import Experiment
from semres_book.language.births import NAMES, question
from semres_book.language.parameters import SetSizes
from semres_book.language.session import (
    Task,
    arranged,
    balanced_places,
    count_both_tasks,
)

YEARS = 800, 1600
_SAVED_EVERY = 8  # lists


def batches(design: SetSizes) -> Iterator[list[Trial]]:
    """Each list of people serves both tasks. Years may repeat, as Theorem 3 assumes."""
    for n in sorted(set(design.n)):
        rng = np.random.default_rng([design.seed, n])
        batch = []
        places = [balanced_places(rng, n, design.trials) for _ in range(2)]
        for block, (nearest, target) in enumerate(zip(*places, strict=True)):
            probe, *drawn = rng.integers(*YEARS, n + 1)
            years = np.array(drawn)[
                arranged(rng, np.abs(np.array(drawn) - probe), nearest)
            ].tolist()
            names = rng.choice(NAMES, n, replace=False).tolist()
            batch += [
                Trial(question(names, years, probe), {"block": block, "task": "p_s"}),
                Trial(
                    question(names, years, years[target], identify=True),
                    {"block": block, "task": "p_i"},
                ),
            ]
            if len(batch) == 2 * _SAVED_EVERY or block + 1 == design.trials:
                yield batch
                batch = []


TASK = Task(SetSizes, batches, count_both_tasks, "step")
EXPERIMENT = Experiment(TASK.plan, TASK.run, stackable=("models",))
