"""Who was born closest to a year, of two people? (A.8.3, Figure 5b)"""

from collections.abc import Iterator
from itertools import product

import numpy as np

from semres.checkpoints import Checkpoints
from semres.models.subjects.trials import Trial
from semres_book.experiment import Experiment, Outcome, require_distinct
from semres_book.language.births import PAPERS_NAMES, question
from semres_book.language.llm_years.parameters import Design, Parameters
from semres_book.language.session import Task

REACH = 300  # years between the centre and the farthest probe


def offsets(gap: int, step: int) -> list[int]:
    """Probes on both sides of the centre, and on both references."""
    side = {*range(0, REACH + 1, step), gap}
    return sorted(side | {-offset for offset in side})


def batches(design: Design) -> Iterator[list[Trial]]:
    """Each probe is asked twice, with the two years exchanged.

    A preference for a name, or for a place in the prompt, therefore cancels.
    """
    for block in range(design.centres):
        centre = int(np.random.default_rng([design.seed, block]).integers(1500, 1700))
        for gap, repeat in product(design.gaps, range(design.repeats)):
            rng = np.random.default_rng([design.seed, block, gap, repeat])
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
                for sign, offset in product((1, -1), offsets(gap, design.step))
            ]


def count(design: Design) -> int:
    """Trials for each subject."""
    probes = sum(len(offsets(gap, design.step)) for gap in design.gaps)
    return 2 * probes * design.centres * design.repeats


TASK = Task(Design, batches, count, "exponential")


def run(checkpoints: Checkpoints, parameters: Parameters) -> Outcome:
    """Ask every subject every trial."""
    require_distinct(gaps=parameters.gaps)
    return TASK.run(checkpoints, parameters)


EXPERIMENT = Experiment(TASK.plan, run, stackable=("models",))
