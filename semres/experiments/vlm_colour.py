"""Which of n lettered squares is most like a target colour? (A.8.4, Figures 13 and 14)"""

from collections.abc import Iterator
from functools import partial
from string import ascii_uppercase

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from semres.checks import Floats, Integers
from semres.experiments.choices.session import Task, Trial, arranged, balanced_places
from semres.experiments.outcome import Values
from semres.experiments.visual.continua import vivid
from semres.models.subjects.questions import Question
from semres.scoring.spaces import around

CANVAS, SIZE, GRID = 500, 50, 4  # pixels, as in the paper's code; the squares take cells of a grid
PROMPT = (
    "In the first picture there are squares of different colors, labelled with uppercase letters. "
    "In the second picture there is only one target square. Identify which square in the first "
    "picture is most similar to the target square in the second picture. Reply with the "
    "corresponding letter and nothing else."
)


def draw(hues: Floats, cells: Integers, probe: float) -> list[Image.Image]:
    """The reference image and the query image."""
    images = [Image.new("RGB", (CANVAS, CANVAS), "white") for _ in range(2)]
    pen, font, half = ImageDraw.Draw(images[0]), ImageFont.load_default(34), SIZE / 2
    for letter, hue, cell in zip(ascii_uppercase, hues, cells, strict=False):
        y, x = (np.array(divmod(cell, GRID)) + [0.65, 0.5]) * CANVAS / GRID
        pen.rectangle([x - half, y - half, x + half, y + half], vivid(hue))
        pen.text((x, y - half - 6), letter, "black", font, "ms")
    ImageDraw.Draw(images[1]).rectangle(
        [CANVAS / 2 - half] * 2 + [CANVAS / 2 + half] * 2, vivid(probe)
    )
    return images


def batches(values: Values) -> Iterator[list[Trial]]:
    """Each reference image serves both tasks, and the right letter is balanced in each."""
    for n in sorted(set(values["n"])):
        rng = np.random.default_rng([values["seed"], n])
        places = [balanced_places(rng, n, values["trials"]) for _ in range(2)]
        for block, (nearest, target) in enumerate(zip(*places, strict=True)):
            new, drawn, cells = rng.random(), rng.random(n), rng.permutation(GRID**2)[:n]
            hues = drawn[arranged(rng, around(drawn - new), nearest)]
            yield [
                Trial(
                    Question(
                        PROMPT,
                        tuple(ascii_uppercase[:n]),
                        around(hues - probe),
                        images=partial(draw, hues, cells, probe),
                    ),
                    {"block": block, "task": task},
                )
                for task, probe in (("p_s", new), ("p_i", hues[target]))
            ]


TASK = Task(batches, lambda values: 2 * values["trials"] * len(set(values["n"])), "step", sees=True)
plan, run = TASK.plan, TASK.run
