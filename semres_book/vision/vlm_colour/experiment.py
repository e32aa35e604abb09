"""Which of n lettered squares is most like a target colour? (A.8.4, Figures 13 and 14)"""

from collections.abc import Iterator
from functools import partial
from string import ascii_uppercase

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from semres.checks import Floats, Integers
from semres.scoring.spaces import around
from semres_book.concepts.continua import vivid
from semres_book.experiment import Experiment
from semres_book.language.parameters import SetSizes
from semres_book.language.session import (
    Task,
    Trial,
    arranged,
    balanced_places,
    count_both_tasks,
)
from semres_book.vision import published
from semres_book.vision.scenes import Scene

CANVAS, SIZE, GRID = 500, 50, 4  # pixels, as in the paper's code; the squares take cells of a grid
PROMPT = (
    "In the first picture there are squares of different colors, labelled with uppercase letters. "
    "In the second picture there is only one target square. Identify which square in the first "
    "picture is most similar to the target square in the second picture. Reply with the "
    "corresponding letter and nothing else."
)


def centres(cells: Integers) -> Floats:
    """The (x, y) of the squares in these cells, as shares of the image's side."""
    row, column = np.divmod(cells, GRID)
    return np.column_stack([column + 0.5, row + 0.65]) / GRID


def draw(hues: Floats, cells: Integers, probe: float) -> list[Image.Image]:
    """The reference image and the query image."""
    images = [Image.new("RGB", (CANVAS, CANVAS), "white") for _ in range(2)]
    pen = ImageDraw.Draw(images[0])
    font = ImageFont.load_default(34)
    half = SIZE / 2
    for letter, hue, (x, y) in zip(ascii_uppercase, hues, centres(cells) * CANVAS, strict=False):
        pen.rectangle([x - half, y - half, x + half, y + half], vivid(hue))
        pen.text((x, y - half - 6), letter, "black", font, "ms")
    ImageDraw.Draw(images[1]).rectangle(
        [CANVAS / 2 - half] * 2 + [CANVAS / 2 + half] * 2, vivid(probe)
    )
    return images


def batches(design: SetSizes) -> Iterator[list[Trial]]:
    """Each reference image serves both tasks, and the right letter is balanced in each."""
    for n in sorted(set(design.n)):
        rng = np.random.default_rng([design.seed, n])
        places = [balanced_places(rng, n, design.trials) for _ in range(2)]
        for block, (nearest, target) in enumerate(zip(*places, strict=True)):
            new_hue = rng.random()
            drawn = rng.random(n)
            cells = rng.permutation(GRID**2)[:n]
            hues = drawn[arranged(rng, around(drawn - new_hue), nearest)]
            yield [
                Trial(
                    Scene(
                        PROMPT,
                        tuple(ascii_uppercase[:n]),
                        around(hues - probe),
                        images=partial(draw, hues, cells, probe),
                        probe_place=np.array([0.5, 0.5]),
                        option_places=centres(cells),
                    ),
                    {"block": block, "task": task},
                )
                for task, probe in (("p_s", new_hue), ("p_i", hues[target]))
            ]


TASK = Task(SetSizes, batches, count_both_tasks, "step", sees=True)
_SUBJECTS = published.AskedOrPublished(TASK, published.colour)
EXPERIMENT = Experiment(_SUBJECTS.plan, _SUBJECTS.run, stackable=("models",))
