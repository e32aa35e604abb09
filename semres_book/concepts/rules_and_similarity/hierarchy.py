"""Do species need longer descriptions than families? Class and image counts are held equal."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from semres.concepts.orders import Activations, compare_orders
from semres.concepts.splits import held_out
from semres.errors import InputError
from semres_book.concepts.sets import ImageSet

CLASSES = 8
LEVELS = ("families", "species of different families", "species of one family")


def one_draw(
    seen: Activations, birds: ImageSet, family: NDArray[np.str_], draw: int
) -> pd.DataFrame:
    """Eight families of three or more species; a species from each; eight species of one family."""
    rng = np.random.default_rng(draw)
    names, sizes = np.unique(family, return_counts=True)
    if (sizes >= 3).sum() < CLASSES or sizes.max() < CLASSES:
        raise InputError(
            f"The birds need {CLASSES} families of 3 species, one of them with {CLASSES}. Fetch all of them."
        )
    broad: list[ArrayLike] = [
        np.flatnonzero(family == name) for name in rng.choice(names[sizes >= 3], CLASSES, False)
    ]
    close = rng.choice(
        np.flatnonzero(family == rng.choice(names[sizes >= CLASSES])), CLASSES, False
    )
    each, tables = np.bincount(birds.label).min(), []
    chosen: list[list[ArrayLike]] = [broad, [rng.choice(own) for own in broad], list(close)]
    for level, concepts in zip(LEVELS, chosen, strict=True):
        rows = np.concatenate(
            [rng.choice(np.flatnonzero(np.isin(birds.label, own)), each, False) for own in concepts]
        )
        label = np.repeat(np.arange(CLASSES), each)
        groups = birds.label[rows] * len(birds.label) + birds.groups[rows]
        result = compare_orders(
            seen.take(rows), label, held_out(label, groups, draw), orders=("Eq. 3", "Eq. 2")
        )
        tables.append(result.lengths().assign(level=level, draw=draw))
    return pd.concat(tables)
