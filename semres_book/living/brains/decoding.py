"""The similarity between one trial's spikes and each item's tuning, learnt from other trials."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

import semres
from semres.checks import Floats, Integers
from semres.theory import Scores
from semres_book.living.brains.recordings import Recording, Space


def likelihood(counts: Floats, tuning: Floats) -> Floats:
    """Of each trial under each item, for independent Poisson cells, as a share of its largest."""
    log = counts @ np.log(tuning).T - tuning.sum(axis=1)
    return np.exp(log - log.max(axis=1, keepdims=True))


def cosine(counts: Floats, tuning: Floats) -> Floats:
    """Between each trial and each item, about the mean of the items; 0 where it is negative."""
    trials, items = (x - tuning.mean(axis=0) for x in (counts, tuning))
    lengths = np.outer(np.linalg.norm(trials, axis=1), np.linalg.norm(items, axis=1))
    return np.maximum(trials @ items.T, 0) / np.maximum(lengths, 1e-12)


SIMILARITIES: dict[str, Callable[[Floats, Floats], Floats]] = {
    "likelihood": likelihood,
    "cosine": cosine,
}


@dataclass(frozen=True)
class Probes:
    """Single trials: their similarity to each item of `space`, their own item and their fold."""

    space: Space
    similarity: Floats
    own: Integers
    fold: Integers

    def score(self, n: ArrayLike = 2) -> Scores:
        """With every item equally likely, however often it was visited."""
        return semres.score(self.similarity, self.space.steps[self.own], n, own=self.own)


def tuning_of(recording: Recording, trials: NDArray[np.bool_]) -> Floats:
    """Each cell's mean count at each item, as items × cells.

    Every item gets one more trial at the cell's overall mean, so that no rate is 0.
    """
    counts = recording.counts[trials]
    is_item = recording.item[trials] == np.arange(recording.space.items)[:, None]
    overall = (counts.sum(axis=0) + 0.5) / len(counts)
    return (is_item @ counts + overall) / (is_item.sum(axis=1, keepdims=True) + 1)


def held_out(recording: Recording, most: int) -> dict[str, Probes]:
    """Up to `most` trials of each item, spread over time, against the tuning of the other folds."""
    of_items = (np.flatnonzero(recording.item == item) for item in range(recording.space.items))
    chosen = np.concatenate(
        [rows[np.linspace(0, len(rows) - 1, min(most, len(rows)), dtype=int)] for rows in of_items]
    )
    chosen = chosen[np.argsort(recording.fold[chosen], kind="stable")]
    fold = recording.fold[chosen]
    parts = [
        (recording.counts[chosen[fold == one]], tuning_of(recording, recording.fold != one))
        for one in np.unique(fold)
    ]
    return {
        name: Probes(
            recording.space,
            np.concatenate([similarity(*part) for part in parts]),
            recording.item[chosen],
            fold,
        )
        for name, similarity in SIMILARITIES.items()
    }
