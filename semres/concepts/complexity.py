"""Visual complexity as an entropy of pixels (§2.2)."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.special import entr

from semres.checks import as_array
from semres.errors import InputError


def visual_complexity(images: Iterable[Any], *, neighbours: bool = True) -> float:
    """Entropy in bits, averaged over channels and then over a concept's images.

    Parameters
    ----------
    images
        Images of one size, each (height, width) or (height, width, channels), in whole numbers
        from 0 to 255. Entropy depends on the size, so compare concepts at a common one.
    neighbours
        Take the entropy of the pair (pixel, mean of its 8 neighbours), which sees texture, over
        the pixels that have 8. If False, take that of the plain histogram.

    Returns
    -------
    float
        The mean entropy, in bits.

    Raises
    ------
    InputError
        For no image, images of different sizes, or pixels that are not whole numbers from 0 to 255.

    Examples
    --------
    >>> stripes = np.tile([0, 255], (8, 4))
    >>> visual_complexity([stripes]), visual_complexity([0 * stripes])
    (1.0, 0.0)
    """
    bits, sizes = [], set()
    for image in images:
        pixels = as_array(image, "An image")
        if (
            pixels.ndim not in (2, 3)
            or min(pixels.shape[:2]) < 3
            or np.atleast_3d(pixels).shape[2] > 4
        ):
            raise InputError(
                f"An image has shape {pixels.shape}. Give a list of images, each (height, width) or "
                "(height, width, channels) and at least 3 pixels on a side."
            )
        if pixels.dtype.kind == "f" or pixels.min() < 0 or pixels.max() > 255:
            raise InputError(
                "Pixels must be whole numbers from 0 to 255. Convert the images to uint8."
            )
        sizes.add(pixels.shape[:2])
        x = np.atleast_3d(pixels).astype(np.int32)
        if neighbours:
            rows = x[:-2] + x[1:-1] + x[2:]
            block, x = rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:], x[1:-1, 1:-1]
            x = 256 * x + (block - x) // 8
        counts = [np.unique(channel, return_counts=True)[1] for channel in np.moveaxis(x, 2, 0)]
        bits.append(np.mean([entr(own / own.sum()).sum() for own in counts]) / np.log(2))
    if len(sizes) != 1:
        raise InputError("Give one or more images, all of one size.")
    return float(np.mean(bits))
