"""Two families of generated image sets, graded in complexity. Each set has a seed of its own.

In `clutter` a concept is one polygon, and the sets differ in how many specks lie around it. In
`parts` a concept is an arrangement of coloured polygons, and the sets differ in how many it has.
"""

import numpy as np
from PIL import Image, ImageDraw

from semres.checks import Floats

SIZE = 128
RANGES = {"clutter": (1, 2000), "parts": (1, 400)}  # specks, or parts, in the first and last set
_GREY = (128, 128, 128)


def amounts(family: str, sets: int) -> list[int]:
    """Specks or parts in each set, evenly spaced on a log scale."""
    return [round(amount) for amount in np.geomspace(*RANGES[family], sets)]


def draw(family: str, amount: int, seed: int, concept: int, copy: int) -> Image.Image:
    """Image number `copy` of a concept, in the set that `seed` draws."""
    key = [list(RANGES).index(family), seed, concept]
    fixed, free = np.random.default_rng([*key, 0]), np.random.default_rng([*key, 1 + copy])
    image = Image.new("RGB", (SIZE, SIZE), _GREY)
    pen, shift = ImageDraw.Draw(image), free.uniform(-12, 12, 2)
    if family == "clutter":
        corners = free.uniform(-4, SIZE, (amount, 2))
        boxes = np.hstack([corners, corners + free.uniform(1, 5, (amount, 2))])
        for box, colour in zip(
            boxes.tolist(), free.integers(0, 256, (amount, 3)).tolist(), strict=True
        ):
            pen.rectangle(box, tuple(colour))
        polygons = SIZE / 2 + _polygons(fixed, 1, 9) * free.uniform(28, 40)
        colours = free.integers(0, 256, (1, 3))
    else:
        radius = 36 / amount ** (1 / 3)
        centres = fixed.uniform(radius, SIZE - radius, (amount, 1, 2)) + free.normal(
            0, 3, (amount, 1, 2)
        )
        polygons = centres + _polygons(fixed, amount, 5) * radius
        colours = (fixed.integers(0, 256, (amount, 3)) + free.integers(-60, 61, (amount, 3))).clip(
            0, 255
        )
    for polygon, colour in zip(
        (polygons + shift).reshape(len(colours), -1).tolist(), colours.tolist(), strict=True
    ):
        pen.polygon(polygon, tuple(colour))
    return image


def _polygons(rng: np.random.Generator, count: int, corners: int) -> Floats:
    turn = 2 * np.pi * (np.arange(corners) + rng.random((count, corners))) / corners
    return np.stack([np.cos(turn), np.sin(turn)], axis=-1) * rng.uniform(
        0.35, 1.2, (count, corners, 1)
    )
