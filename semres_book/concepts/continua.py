"""Images that vary along one known dimension."""

from colorsys import hsv_to_rgb

import numpy as np
from PIL import Image, ImageDraw

SIZE = 224
_GREY = (128, 128, 128)


def grating(share: float, seed: tuple[int, ...]) -> Image.Image:
    """Stripes turned by a `share` of 180°, with random phase, spacing and contrast."""
    rng = np.random.default_rng(seed)
    y, x = np.mgrid[-1 : 1 : SIZE * 1j, -1 : 1 : SIZE * 1j]
    along = x * np.cos(np.pi * share) + y * np.sin(np.pi * share)
    wave = np.sin(rng.uniform(12, 20) * along + rng.uniform(0, 2 * np.pi)) * (x**2 + y**2 < 0.9)
    return Image.fromarray((128 + rng.uniform(70, 120) * wave).astype(np.uint8)).convert("RGB")


def vivid(hue: float) -> tuple[int, ...]:
    """The colour of full saturation and value, for a hue from 0 to 1."""
    return tuple(round(255 * part) for part in hsv_to_rgb(hue, 1, 1))


def disc(hue: float, x: float = 0.5, y: float = 0.5, radius: float = 0.25) -> Image.Image:
    """A coloured disc on grey. Its place and radius are shares of the side."""
    image = Image.new("RGB", (SIZE, SIZE), _GREY)
    box = SIZE * np.array([x - radius, y - radius, x + radius, y + radius])
    ImageDraw.Draw(image).ellipse(box.tolist(), vivid(hue))
    return image


def any_disc(hue: float, seed: tuple[int, ...]) -> Image.Image:
    """A disc of this hue, at a random place and size."""
    rng = np.random.default_rng(seed)
    x, y = rng.uniform(0.35, 0.65, 2)
    return disc(hue, x, y, rng.uniform(0.2, 0.33))
