"""Photographs of birds, with the family of each species."""

import numpy as np
from numpy.typing import NDArray

from semres.errors import InputError, listing
from semres.inputs.datasets import DATA_SETS
from semres.inputs.species import read_columns
from semres_book.concepts import sets

DATA = ("birds", "bird-families")


def load(images: int) -> tuple[sets.ImageSet, NDArray[np.str_]]:
    """At most `images` photographs of each species, and each species' family."""
    birds = sets.load("birds", DATA_SETS["birds"].paths[0], 0, images)
    family_of = read_columns(DATA_SETS["bird-families"].paths[0], "folder", ["family"])
    if unknown := [name for name in birds.concepts if name not in family_of]:
        raise InputError(f"species.csv gives no family for {listing(unknown)}. Add them.")
    return birds, np.array([family_of[name] for name in birds.concepts])
