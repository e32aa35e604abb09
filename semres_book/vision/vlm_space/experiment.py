"""Which of four shapes is closest to a red cross? (A.8.4, Figures 5c and 12)"""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from PIL import Image, ImageDraw

from semres.checks import Floats
from semres_book.experiment import Experiment
from semres_book.language.session import Task, Trial
from semres_book.vision import published
from semres_book.vision.scenes import Scene
from semres_book.vision.vlm_space.parameters import Design

CANVAS, SIZE = 900, 50  # pixels, as in the paper's code
CORNERS = CANVAS * np.array([[1, 1], [5, 1], [5, 5], [1, 5]]) / 6
SHAPES = ("square", "triangle", "heart", "star")
PROMPT = (
    "The picture contains four black shapes: a square, triangle, heart and a star. There is also a "
    "red X. Which black shape is the closest to the X? Respond with only the shape's name."
)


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


def draw(shapes: Sequence[str], cross: Floats) -> list[Image.Image]:
    """The shapes in CORNERS, in that order, and the cross."""
    image = Image.new("RGB", (CANVAS, CANVAS), "white")
    pen = ImageDraw.Draw(image)
    for shape, corner in zip(shapes, CORNERS, strict=True):
        pen.polygon((corner + outline(shape) * SIZE / 2).ravel().tolist(), "black")
    for arm in np.array([[1, 1], [1, -1]]) * SIZE * 0.4:
        pen.line([*(cross - arm), *(cross + arm)], "red", 8)
    return [image]


def batches(design: Design) -> Iterator[list[Trial]]:
    """A block has four crosses in one quadrant, and each shape is nearest once.

    A subject that ignores the image therefore scores exactly 1/4, whatever name it prefers.
    """
    for block in range(design.blocks):
        rng = np.random.default_rng([design.seed, block])
        order = rng.permutation(4)
        quadrant_start = np.where(CORNERS[block % 4] < CANVAS / 2, SIZE, CANVAS) / 2
        batch = []
        for turn in range(4):
            cross = quadrant_start + rng.random(2) * (CANVAS - SIZE) / 2
            placed = np.roll(order, turn)
            places = CORNERS[np.argsort(placed)]
            scene = Scene(
                PROMPT,
                SHAPES,
                np.linalg.norm(places - cross, axis=1),
                images=partial(draw, [SHAPES[shape] for shape in placed], cross),
                probe_place=cross / CANVAS,
                option_places=places / CANVAS,
            )
            batch.append(Trial(scene, {"block": block, "x": cross[0], "y": cross[1]}))
        yield batch


TASK = Task(Design, batches, lambda design: 4 * design.blocks, "exponential", sees=True)
_SUBJECTS = published.AskedOrPublished(TASK, published.space)
EXPERIMENT = Experiment(_SUBJECTS.plan, _SUBJECTS.run, stackable=("models",))
