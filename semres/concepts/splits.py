"""Dividing images into training and test sets, with near-duplicates on one side."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components

from semres.checks import Integers
from semres.concepts.attributes import members
from semres.concepts.generalizing import cosines
from semres.errors import InputError

THUMBNAIL = 32  # pixels on a side
NEAR = 0.98  # the correlation of two thumbnails from which they are near-duplicates
TEST_SHARE = 1 / 3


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


def held_out(labels: Any, groups: Integers, seed: int) -> NDArray[np.bool_]:
    """Marks about a third of each concept's images, in whole groups."""
    rng, test = np.random.default_rng(seed), np.zeros(len(groups), bool)
    for concept, rows in zip(*members(labels, len(groups)), strict=True):
        own, sizes = np.unique(groups[rows], return_counts=True)
        if len(own) < 2:
            raise InputError(
                f"The concept {str(concept)!r} has one image, or only near-copies of one, so none is "
                "left to test on. Add different images, or leave it out."
            )
        room, chosen = round(TEST_SHARE * len(rows)), []
        for group in rng.permutation(len(own)):
            if sizes[group] <= room:
                room -= sizes[group]
                chosen.append(group)
        test[rows] = np.isin(groups[rows], own[chosen or [sizes.argmin()]])
    return test
