"""What is read from the pixels alone: visual complexity (§2.2), and which images are near-copies."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components
from scipy.special import entr

from semres.checks import Integers, as_array
from semres.concepts.attributes import members
from semres.concepts.generalizing import cosines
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


THUMBNAIL = 32  # pixels on a side
NEAR = 0.98  # the correlation of two thumbnails from which they are near-duplicates


def duplicate_groups(thumbnail: Callable[[int], NDArray[Any]], labels: Any) -> Integers:
    """A number for each image. Within a concept, all that a chain of near-duplicates joins share it."""
    groups = np.zeros(len(labels), np.int64)
    for rows in members(labels, len(labels))[1]:
        x = np.array([thumbnail(row).ravel() for row in rows])
        centred = x - x.mean(axis=1, keepdims=True)
        numbers: dict[bytes, int] = {}
        same = np.array([numbers.setdefault(pixels.tobytes(), len(numbers)) for pixels in x])
        groups[rows] = connected_components(
            (cosines(centred, centred) >= NEAR) | (same[:, None] == same)
        )[1]
    return groups
