"""Do species need longer descriptions than families? Class and image counts are held equal."""

from typing import Any

import numpy as np
import pandas as pd

from semres.concepts.splits import held_out
from semres.concepts.study import Activations, study
from semres.errors import InputError, listing
from semres.experiments.visual import sets
from semres.inputs.datasets import DATA_SETS
from semres.inputs.species import read_columns

CLASSES = 8
LEVELS = ("families", "species of different families", "species of one family")


def run(backbone: Any, size: int, images: int, draws: int, device: Any) -> pd.DataFrame:
    """Description lengths at each level, for random choices of the birds."""
    from semres.models.feature_maps import activations
    from semres.models.vision import Squares

    birds = sets.load("birds", DATA_SETS["birds"].paths[0], 0, images)
    family_of = read_columns(DATA_SETS["bird-families"].paths[0], "folder", ["family"])
    if unknown := [name for name in birds.concepts if name not in family_of]:
        raise InputError(f"species.csv gives no family for {listing(unknown)}. Add them.")
    seen = activations(backbone, Squares(birds.images, size), device)
    family = np.array([family_of[name] for name in birds.concepts])
    return pd.concat(one_draw(seen, birds, family, draw) for draw in range(draws))


def one_draw(seen: Activations, birds: sets.ImageSet, family: Any, draw: int) -> pd.DataFrame:
    """Eight families of three or more species; a species from each; eight species of one family."""
    rng = np.random.default_rng(draw)
    names, sizes = np.unique(family, return_counts=True)
    if (sizes >= 3).sum() < CLASSES or sizes.max() < CLASSES:
        raise InputError(
            f"The birds need {CLASSES} families of 3 species, one of them with {CLASSES}. Fetch all of them."
        )
    broad = [
        np.flatnonzero(family == name) for name in rng.choice(names[sizes >= 3], CLASSES, False)
    ]
    close = rng.choice(
        np.flatnonzero(family == rng.choice(names[sizes >= CLASSES])), CLASSES, False
    )
    each, tables = np.bincount(birds.label).min(), []
    chosen: list[Any] = [broad, [rng.choice(own) for own in broad], close]
    for level, concepts in zip(LEVELS, chosen, strict=True):
        rows = np.concatenate(
            [rng.choice(np.flatnonzero(np.isin(birds.label, own)), each, False) for own in concepts]
        )
        label = np.repeat(np.arange(CLASSES), each)
        groups = birds.label[rows] * len(birds.label) + birds.groups[rows]
        result = study(
            seen.take(rows), label, held_out(label, groups, draw), orders=("Eq. 3", "Eq. 2")
        )
        tables.append(result.lengths().assign(level=level, draw=draw))
    return pd.concat(tables)
