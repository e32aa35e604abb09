"""Is a new concept reached better by a rule or by similarity? Both are as §2.1 defines them."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from semres.checks import Floats, Integers
from semres.errors import InputError

LEVELS = ("families", "species")
CONCEPTS = 4  # the new one, and three that are known
FEWEST_SPECIES = 3  # in a family that stands for a broad concept
# Each row weighs the four concepts, the new one first, and gives the error of one prediction.
_BY_SIMILARITY = np.array([[1, -1, 0, 0], [1, 0, -1, 0], [1, 0, 0, -1]])  # c' ≈ c
_BY_RULE = np.array([[1, 1, -1, -1], [1, -1, 1, -1], [1, -1, -1, 1]])  # c' ≈ c₂ - c₁ + c₃


def prediction_errors(means: Floats) -> tuple[float, float]:
    """Squared errors of the best similarity and of the best rule, for the first of four concepts.

    `means` is (3, 4, attributes), from three separate samples of images. The first sample chooses.
    The error is the product of the other two's, in which sampling noise cancels.

    >>> square = np.array([[1, 1], [0, 0], [0, 1], [1, 0]])
    >>> prediction_errors(np.array([square] * 3))
    (1.0, 0.0)
    """
    errors = []
    for predictions in (_BY_SIMILARITY, _BY_RULE):
        choosing, first, second = predictions @ means
        best = np.square(choosing).sum(axis=1).argmin()
        errors.append(float(first[best] @ second[best]))
    return errors[0], errors[1]


def errors_by_level(
    features: NDArray[np.floating],
    species: Integers,
    family: NDArray[np.str_],
    draws: int,
    seed: int,
) -> pd.DataFrame:
    """Mean errors for each family of four or more species: among other families, and within it.

    `species` numbers each image's species, and `family` names each species' family. Every concept
    gets equally many images, at both levels.
    """
    names, sizes = np.unique(family, return_counts=True)
    broad, tested = names[sizes >= FEWEST_SPECIES], names[sizes >= CONCEPTS]
    if len(broad) < CONCEPTS or not len(tested):
        raise InputError(
            f"The birds need {CONCEPTS} families of {FEWEST_SPECIES} species, one of them with "
            f"{CONCEPTS}. Fetch all of them."
        )
    unit = features / np.linalg.norm(features, axis=1, keepdims=True).clip(1e-12)
    rng, each = np.random.default_rng(seed), np.bincount(species).min() // 3

    def errors(concepts: list[NDArray[np.bool_]]) -> tuple[float, float]:
        rows = [rng.choice(np.flatnonzero(images), (3, each), False) for images in concepts]
        return prediction_errors(unit[np.stack(rows, axis=1)].mean(axis=2, dtype=float))

    found = []
    for name in np.repeat(tested, draws):
        known = rng.choice(broad[broad != name], CONCEPTS - 1, False)
        close = rng.choice(np.flatnonzero(family == name), CONCEPTS, False)
        found.append([name, LEVELS[0], *errors([family[species] == f for f in [name, *known]])])
        found.append([name, LEVELS[1], *errors([species == number for number in close])])
    table = pd.DataFrame(found, columns=["family", "level", "similarity_error", "rule_error"])
    return table.groupby(["family", "level"], as_index=False).mean()
