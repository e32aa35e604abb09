"""Who was born closest to a year, of two people? (A.8.3, Figure 5b)"""

from collections.abc import Callable, Iterator
from itertools import product

import numpy as np

from semres.models.subjects import Question, Trial
from semres_book.experiment import Experiment, Parameters, require_distinct
from semres_book.language.tasks import PAPERS_NAMES, Task

REACH = 300  # years between the centre and the farthest probe


def offsets(gap: int, step: int) -> list[int]:
    """Probes on both sides of the centre, and on both references."""
    side = {*range(0, REACH + 1, step), gap}
    return sorted(side | {-offset for offset in side})


def batches(
    design: Parameters, prompt: Callable[[list[str], list[int], int], str], system: str
) -> Iterator[list[Trial]]:
    """Each probe is asked twice, with the two years exchanged.

    A preference for a name, or for a place in the prompt, therefore cancels.
    """
    require_distinct(gaps=design.gaps)
    for block in range(design.centres):
        centre = int(np.random.default_rng([design.seed, block]).integers(1500, 1700))
        for gap, repeat in product(design.gaps, range(design.repeats)):
            rng = np.random.default_rng([design.seed, block, gap, repeat])
            names = rng.choice(PAPERS_NAMES, 2, replace=False).tolist()
            facts = {"block": block, "centre": centre, "gap": gap}
            batch = []
            for sign, offset in product((1, -1), offsets(gap, design.step)):
                years, probe = [centre - sign * gap, centre + sign * gap], centre + offset
                distance = np.abs(np.array(years, float) - probe)
                question = Question(prompt(names, years, probe), tuple(names), distance, system)
                batch.append(Trial(question, {**facts, "offset": offset, "earlier_first": sign}))
            yield batch


def count(design: Parameters) -> int:
    """Trials for each subject."""
    probes = sum(len(offsets(gap, design.step)) for gap in design.gaps)
    return 2 * probes * design.centres * design.repeats


TASK = Task(batches, count, "exponential")
EXPERIMENT = Experiment(TASK.plan, TASK.run, stackable=("models",))
