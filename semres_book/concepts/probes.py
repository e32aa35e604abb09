"""The two tests of a representation: people's similarity judgments, and analogies."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import spearmanr

from semres.concepts.generalizing import analogy_scores, similarity_score
from semres.inputs.datasets import DATA_SETS
from semres.inputs.images import ImageFiles
from semres_book.concepts import objects
from semres_book.living.people.judgments import read_judgments

if TYPE_CHECKING:
    import torch
    from PIL.Image import Image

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


def analogy_accuracy(features: NDArray[np.floating], kinds: list[objects.Kind]) -> float:
    """How often single images of a, b and c point to d, among the kinds that the question leaves out.

    `features` is (kinds, images, attributes). Half the images ask, and the others' means answer.
    """
    half = features.shape[1] // 2
    asking, candidates = features[:, :half], features[:, half:].mean(axis=1)
    *given, answer = np.repeat(quadruples(kinds), half, axis=0).T
    questions = np.arange(len(answer))
    first, second, third = (asking[kind, questions % half] for kind in given)
    scores = analogy_scores(first, second, third, candidates)
    scores[questions, given] = -np.inf
    best = scores == scores.max(axis=1, keepdims=True)
    return float(np.mean(best[questions, answer] / best.sum(axis=1)))


def noise_ceiling(pictures: int) -> pd.DataFrame:
    """Agreement of two batches of raters, and from it the most that any model could reach."""
    folder = DATA_SETS["peterson"].paths[0].parent
    pairs = np.triu_indices(pictures, 1)
    first, second = (
        read_judgments(folder / f"animals_similarity_batch{b}.csv").to_numpy()[pairs]
        for b in (1, 2)
    )
    halves = spearmanr(first, second).statistic
    # Spearman and Brown's reliability of the mean of both; its root bounds a correlation with it.
    return pd.DataFrame({"halves": [halves], "ceiling": np.sqrt(2 * halves / (1 + halves))})


class Probes:
    """The images of both tests, at one size."""

    def __init__(self, size: int, pictures: int, objects_each: int) -> None:
        from semres.models.vision import in_memory

        folder = DATA_SETS["peterson"].paths[0].parent
        self.judged = {
            k: read_judgments(folder / f"{k}_similarity.csv").iloc[:pictures, :pictures]
            for k in KINDS
        }
        images: dict[str, Sequence[Image]] = {
            k: ImageFiles([folder / k / name for name in self.judged[k].index]) for k in KINDS
        }
        images |= {name: objects.scenes(kinds, objects_each, 1) for name, kinds in DOMAINS.items()}
        self.pixels = {name: in_memory(own, size) for name, own in images.items()}

    def scores(self, network: torch.nn.Module, device: torch.device) -> dict[str, float]:
        """Both tests of one network."""
        from semres.models.feature_maps import activations

        seen = {name: activations(network, x, device).mean for name, x in self.pixels.items()}
        return generalization_scores(seen, self.judged)


def generalization_scores(
    features: Mapping[str, NDArray[np.floating]], judged: Mapping[str, pd.DataFrame]
) -> dict[str, float]:
    """Rank correlations with people for each of KINDS, and analogies solved in each of DOMAINS."""
    scores = {kind: similarity_score(features[kind], judged[kind]) for kind in KINDS}
    for name, kinds in DOMAINS.items():
        by_kind = features[name].reshape(len(kinds), -1, features[name].shape[1])
        scores[name] = analogy_accuracy(by_kind, kinds)
    return scores
