"""Similarity and identification among n years of birth (A.8.3, Figure 11)."""

from collections.abc import Iterator

import numpy as np

from semres.experiments.choices.births import NAMES, question
from semres.experiments.choices.session import Task, Trial, arranged, balanced_places
from semres.experiments.outcome import Values

YEARS = 800, 1600
_SAVED_EVERY = 8  # lists


def batches(values: Values) -> Iterator[list[Trial]]:
    """Each list of people serves both tasks. Years may repeat, as Theorem 3 assumes."""
    for n in sorted(set(values["n"])):
        rng, batch = np.random.default_rng([values["seed"], n]), []
        places = [balanced_places(rng, n, values["trials"]) for _ in range(2)]
        for block, (nearest, target) in enumerate(zip(*places, strict=True)):
            probe, *drawn = rng.integers(*YEARS, n + 1)
            years = np.array(drawn)[arranged(rng, np.abs(np.array(drawn) - probe), nearest)]
            names = rng.choice(NAMES, n, replace=False)
            batch += [
                Trial(question(names, years, probe), {"block": block, "task": "p_s"}),
                Trial(question(names, years, years[target], True), {"block": block, "task": "p_i"}),
            ]
            if len(batch) == 2 * _SAVED_EVERY or block + 1 == values["trials"]:
                yield batch
                batch = []


TASK = Task(batches, lambda values: 2 * values["trials"] * len(set(values["n"])), "step")
plan, run = TASK.plan, TASK.run
