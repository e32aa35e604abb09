"""Which of four shapes is closest to a red cross? (A.8.4, Figures 5c and 12)"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from PIL.Image import Image

from semres.checks import Floats
from semres.models.subjects import Question, Trial
from semres_book.experiment import Experiment, Parameters
from semres_book.language.tasks import Task
from semres_book.vision import published

# In pixels, as in the authors' trials for Figure 5c.
CANVAS = 900
_MARGIN = 25  # from the edge to the centre of a shape, and at least that to the cross
_CLEARANCE = 50  # at least, between the centres of the cross and a shape
_CORNERS = _MARGIN + (CANVAS - 2 * _MARGIN) * np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
SHAPES = ("square", "triangle", "heart", "star")

Draw = Callable[[dict[str, Floats], Floats], list[Image]]  # of the shapes' places and the cross's


def outline(shape: str) -> Floats:
    """The corners of a shape that fills the square from -1 to 1."""
    if shape == "heart":
        t = np.linspace(0, 2 * np.pi, 60)
        y = 13 * np.cos(t) - 5 * np.cos(2 * t) - 2 * np.cos(3 * t) - np.cos(4 * t)
        return np.column_stack([np.sin(t) ** 3, -(y + 2.5) / 14.5])
    if shape == "star":
        t = np.arange(10) * np.pi / 5
        radius = np.tile([1.05, 0.42], 5)
        return np.column_stack([radius * np.sin(t), -radius * np.cos(t)])
    if shape == "triangle":
        return np.array([[-1, 1], [1, 1], [0, -1]], float)
    return np.array([[-1, 1], [1, 1], [1, -1], [-1, -1]], float)


def batches(design: Parameters, prompt: str, draw: Draw) -> Iterator[list[Trial]]:
    """A block has four crosses in one quadrant, and each shape is nearest once.

    A subject that ignores the image therefore scores exactly 1/4, whatever name it prefers.
    """
    for block in range(design.blocks):
        rng = np.random.default_rng([design.seed, block])
        order = rng.permutation(4)
        corner = _CORNERS[block % 4]
        batch = []
        for turn in range(4):
            cross = corner
            while np.linalg.norm(cross - corner) < _CLEARANCE:
                cross = corner + rng.random(2) * (CANVAS / 2 - corner)
            places = _CORNERS[np.argsort(np.roll(order, turn))]
            images = partial(draw, dict(zip(SHAPES, places, strict=True)), cross)
            question = Question(prompt, SHAPES, np.linalg.norm(places - cross, axis=1), "", images)
            batch.append(Trial(question, {"block": block, "x": cross[0], "y": cross[1]}))
        yield batch


TASK = Task(batches, lambda design: 4 * design.blocks, "exponential", sees=True)
_SUBJECTS = published.AskedOrPublished(TASK, published.space)
EXPERIMENT = Experiment(_SUBJECTS.plan, _SUBJECTS.run, stackable=("models",))
