"""Which of n lettered squares is most like a target colour? (A.8.4, Figures 13 and 14)"""

from collections.abc import Callable, Iterator
from functools import partial
from string import ascii_uppercase

import numpy as np
from PIL.Image import Image

from semres.checkpoints import Checkpoints
from semres.checks import Floats
from semres.models.subjects import Trial
from semres.scoring.spaces import around
from semres_book.experiment import Experiment, Outcome, Parameters, Plan
from semres_book.language.tasks import (
    Task,
    balanced_places,
    count_both_tasks,
    shuffle_with_nearest_at,
)
from semres_book.vision import published
from semres_book.vision.scenes import Logits, Scene

_GRID = 4  # the squares take cells of a grid with this many along each side

Draw = Callable[[Floats, Floats, float], list[Image]]  # of the hues, their places and the target


def batches(design: Parameters, prompt: str, draw: Draw) -> Iterator[list[Trial]]:
    """Each reference image serves both tasks, and the right letter is balanced in each."""
    for n in sorted(set(design.n)):
        rng = np.random.default_rng([design.seed, n])
        letters = tuple(ascii_uppercase[:n])
        answers = [balanced_places(rng, n, design.trials) for _ in range(2)]
        for block, (nearest, target) in enumerate(zip(*answers, strict=True)):
            new_hue, drawn = rng.random(), rng.random(n)
            row, column = np.divmod(rng.permutation(_GRID**2)[:n], _GRID)
            places = np.column_stack([column + 0.5, row + 0.65]) / _GRID  # a letter fits above
            hues = drawn[shuffle_with_nearest_at(rng, around(drawn - new_hue), nearest)]
            batch = []
            for task, probe in (("p_s", new_hue), ("p_i", hues[target])):
                images = partial(draw, hues, places, probe)
                scene = Scene(prompt, letters, around(hues - probe), images=images, places=places)
                batch.append(Trial(scene, {"block": block, "task": task}))
            yield batch


TASK = Task(batches, count_both_tasks, "step", sees=True)
_SUBJECTS = published.AskedOrPublished(TASK, published.colour)


def plan(parameters: Parameters) -> Plan:
    """What a run needs."""
    if not parameters.encoder:
        return _SUBJECTS.plan(parameters)
    images = 3 * TASK.count(parameters)  # two trials share a reference; half are for training
    return Plan([], [parameters.encoder], f"{images:,} images through the encoder, for a head")


def run(
    checkpoints: Checkpoints, parameters: Parameters, prompt: str, draw: Draw, logits: Logits
) -> Outcome:
    """Ask the models or, if an `encoder` is named, train an attention head on it and ask that."""
    if not parameters.encoder:
        return _SUBJECTS.run(checkpoints, parameters, prompt=prompt, draw=draw)
    from semres_book.vision import head

    return head.run(TASK.using(prompt=prompt, draw=draw), logits, parameters)


EXPERIMENT = Experiment(plan, run, stackable=("models",))
