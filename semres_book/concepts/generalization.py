"""The material of the two tests of a network: people's similarity ratings, and analogies."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import spearmanr

from semres.checks import Floats
from semres.inputs.datasets import DATA_SETS
from semres.inputs.images import ImageFiles
from semres.inputs.matrices import read_square
from semres_book.concepts import objects

if TYPE_CHECKING:
    import torch
    from PIL.Image import Image

    from semres.models.vision import Squares

Features = NDArray[np.floating]
SimilarityTest = Callable[[Features, pd.DataFrame], float]  # as `concepts.similarity_score`
RuleTest = Callable[[Features, Features, Features, Features], Floats]  # as `analogy_scores`
DOMAINS = {"in domain": objects.HOME, "out of domain": objects.UNSEEN}
KINDS = ("animals", "fruits")


def quadruples(kinds: list[objects.Kind]) -> list[tuple[int, int, int, int]]:
    """Every a : b :: c : d in which a to b, and c to d, is the same change of one attribute."""
    found = []
    for (a, first), (b, second), (c, third) in product(enumerate(kinds), repeat=3):
        changed = [place for place in range(3) if first[place] != second[place]]
        if len(changed) == 1 and c != a and third[changed[0]] == first[changed[0]]:
            fourth = tuple((second if place in changed else third)[place] for place in range(3))
            found.append((a, b, c, kinds.index(fourth)))  # type: ignore[arg-type]
    return found


def analogy_accuracy(features: Features, kinds: list[objects.Kind], rule_test: RuleTest) -> float:
    """How often single images of a, b and c point to d, among the kinds that the question leaves out.

    `features` is (kinds, images, attributes). Half the images ask, and the others' means answer.
    """
    half = features.shape[1] // 2
    asking, candidates = features[:, :half], features[:, half:].mean(axis=1)
    *given, answer = np.repeat(quadruples(kinds), half, axis=0).T
    questions = np.arange(len(answer))
    first, second, third = (asking[kind, questions % half] for kind in given)
    scores = rule_test(first, second, third, candidates)
    scores[questions, given] = -np.inf
    best = scores == scores.max(axis=1, keepdims=True)
    return float(np.mean(best[questions, answer] / best.sum(axis=1)))


def read_ratings(name: str, pictures: int) -> pd.DataFrame:
    """One of Peterson's matrices of rated similarity, for its first `pictures` pictures."""
    table = read_square(_folder() / f"{name}.csv", "similarity")
    return pd.DataFrame(table.values, table.rows, table.rows).iloc[:pictures, :pictures]


def _folder() -> Path:
    return DATA_SETS["peterson"].paths[0].parent


def noise_ceiling(pictures: int) -> pd.DataFrame:
    """Agreement of two batches of raters, and from it the most that any model could reach."""
    pairs = np.triu_indices(pictures, 1)
    first, second = (
        read_ratings(f"animals_similarity_batch{batch}", pictures).to_numpy()[pairs]
        for batch in (1, 2)
    )
    halves = spearmanr(first, second).statistic
    # Spearman and Brown's reliability of the mean of both; its root bounds a correlation with it.
    return pd.DataFrame({"halves": [halves], "ceiling": np.sqrt(2 * halves / (1 + halves))})


class GeneralizationTests:
    """Both tests, with their images. These are read once for each size, when first needed."""

    def __init__(
        self, similarity_test: SimilarityTest, rule_test: RuleTest, pictures: int, objects_each: int
    ) -> None:
        self.similarity_test, self.rule_test = similarity_test, rule_test
        self.ratings = {kind: read_ratings(f"{kind}_similarity", pictures) for kind in KINDS}
        self.images: dict[str, Sequence[Image]] = {
            kind: ImageFiles([_folder() / kind / name for name in self.ratings[kind].index])
            for kind in KINDS
        }
        for domain, kinds in DOMAINS.items():
            self.images[domain] = objects.scenes(kinds, objects_each, 1)
        self._pixels: dict[int, dict[str, torch.Tensor | Squares]] = {}

    def scores(self, network: torch.nn.Module, size: int, device: torch.device) -> dict[str, float]:
        """Both tests of one network, which reads images of this side."""
        from semres.models.vision import in_memory
        from semres_book.concepts.networks import activations

        if size not in self._pixels:
            self._pixels[size] = {name: in_memory(own, size) for name, own in self.images.items()}
        features = {
            name: activations(network, pixels, device).mean
            for name, pixels in self._pixels[size].items()
        }
        return generalization_scores(features, self.ratings, self.similarity_test, self.rule_test)


def generalization_scores(
    features: Mapping[str, Features],
    ratings: Mapping[str, pd.DataFrame],
    similarity_test: SimilarityTest,
    rule_test: RuleTest,
) -> dict[str, float]:
    """Agreement with people for each of KINDS, and analogies solved in each of DOMAINS."""
    scores = {kind: similarity_test(features[kind], ratings[kind]) for kind in KINDS}
    for domain, kinds in DOMAINS.items():
        by_kind = features[domain].reshape(len(kinds), -1, features[domain].shape[1])
        scores[domain] = analogy_accuracy(by_kind, kinds, rule_test)
    return scores
