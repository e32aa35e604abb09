"""Who was born closest to a year, of two people? (A.8.3, Figure 5b)"""

from collections.abc import Iterator
from itertools import product

import numpy as np

from semres.experiments.choices.births import PAPERS_NAMES, question
from semres.experiments.choices.session import Task, Trial
from semres.experiments.outcome import Values

REACH = 300  # years between the centre and the farthest probe


def offsets(gap: int, step: int) -> list[int]:
    """Probes on both sides of the centre, and on both references."""
    side = {*range(0, REACH + 1, step), gap}
    return sorted(side | {-offset for offset in side})


def batches(values: Values) -> Iterator[list[Trial]]:
    """Each probe is asked twice, with the two years exchanged, so a bias to a name or a place cancels."""
    for block in range(values["centres"]):
        centre = int(np.random.default_rng([values["seed"], block]).integers(1500, 1700))
        for gap, repeat in product(values["gaps"], range(values["repeats"])):
            rng = np.random.default_rng([values["seed"], block, gap, repeat])
            names = rng.choice(PAPERS_NAMES, 2, replace=False).tolist()
            yield [
                Trial(
                    question(names, [centre - sign * gap, centre + sign * gap], centre + offset),
                    {
                        "block": block,
                        "centre": centre,
                        "gap": gap,
                        "offset": offset,
                        "earlier_first": sign,
                    },
                )
                for sign, offset in product((1, -1), offsets(gap, values["step"]))
            ]


def _count(values: Values) -> int:
    probes = sum(len(offsets(gap, values["step"])) for gap in values["gaps"])
    return int(2 * probes * values["centres"] * values["repeats"])


TASK = Task(batches, _count, "exponential")
plan, run = TASK.plan, TASK.run
