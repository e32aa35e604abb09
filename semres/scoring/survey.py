"""The one pass over all pairs: scores, the similarity profile, accuracy and confusions."""

from dataclasses import dataclass
from heapq import nlargest

import numpy as np

from semres.checks import Floats, Integers
from semres.scoring.fits import BINS, Profile, binned
from semres.scoring.simulation import luce
from semres.scoring.study import Block, Study

MOST_CONFUSED = 10


@dataclass(frozen=True)
class Survey:
    """Means over the probes, unless said otherwise."""

    scores: Floats  # (2, len(n))
    sampling_error: Floats  # of `scores`; 0 when every probe was used
    profile: Profile
    accuracy: float  # the most similar other sample is a nearest one
    accuracy_by_chance: float
    confusions: list[tuple[float, int, int]]  # (chance of the wrong choice, probe's label, rival)
    floor: float  # the least similarity, relative to the probe's own
    peak: float  # the greatest, likewise


def pair_sums(study: Study, block: Block, largest: float) -> Floats:
    """A block's share of the profile. An item paired with itself says nothing about decay."""
    weight = block.weights / study.counts[study.label[block.probes], None]
    weight[np.arange(len(weight)), block.probes] = 0
    return binned(block.distance, block.similarity, weight, largest)


def survey(study: Study, probes: Integers, n: Integers, largest: float, task: str) -> Survey:
    """Make the pass."""

    def work(block: Block) -> tuple[Block, Floats, Floats, Floats, Floats]:
        sums = pair_sums(study, block, largest)
        return block, block.score(n), sums, _per_probe(block), _mistakes(study, block)

    scores, measures, sums, confusions = [], [], np.zeros((4, BINS)), _Confusions()
    for block, block_scores, block_sums, block_measures, mistakes in study.each(probes, work, task):
        scores.append(block_scores)
        measures.append(block_measures)
        sums += block_sums
        confusions.add(study.label[block.probes], mistakes)

    share, each = study.shares(probes), np.concatenate(scores, axis=1)
    mean = share @ each
    unseen = (1 - len(probes) / len(study.probes)) * len(probes) / (len(probes) - 1)
    error = np.sqrt(unseen * (share**2 @ (each - mean[:, None]) ** 2))
    hit, chance, low, high = np.concatenate(measures, axis=1)
    return Survey(
        mean,
        error,
        Profile.of(sums),
        share @ hit,
        share @ chance,
        confusions.worst(),
        low.min(),
        high.max(),
    )


def _per_probe(block: Block) -> Floats:
    """Nearest-item accuracy, its chance level, and the range of similarity relative to self."""
    self_pair = np.arange(len(block.probes)), block.probes
    g, d = block.similarity.copy(), block.distance.copy()
    with np.errstate(divide="ignore", invalid="ignore"):
        low, high = g.min(axis=1) / g[self_pair], g.max(axis=1) / g[self_pair]
    g[self_pair], d[self_pair] = -1, np.inf
    chosen = g >= g.max(axis=1, keepdims=True) * (1 - 1e-12)
    nearest = d <= d.min(axis=1, keepdims=True) + block.tolerance
    hit = (chosen & nearest).sum(axis=1) / chosen.sum(axis=1)
    return np.array([hit, nearest.sum(axis=1) / (g.shape[1] - 1), low, high])


def _mistakes(study: Study, block: Block) -> Floats:
    """Luce's rule for each rival label against the probe's own, on their mean similarities."""
    own = np.arange(len(block.probes)), study.label[block.probes]
    g = study.by_label(block.similarity * block.weights)
    # Stacked along the first axis, so that the sums run over whole rows of memory.
    wrong = luce(np.moveaxis(np.stack(np.broadcast_arrays(g, g[own][:, None])), 0, -1))[..., 0]
    wrong[own] = 0
    return wrong


class _Confusions:
    """Averages the rows of each label as they stream past, and keeps only the worst pairs."""

    def __init__(self) -> None:
        self.label, self.count, self.total = -1, 0, np.zeros(0)
        self.kept: list[tuple[float, int, int]] = []

    def add(self, labels: Integers, rows: Floats) -> None:
        for label, row in zip(labels.tolist(), rows, strict=True):
            if label != self.label:
                self._close()
                self.label, self.count, self.total = label, 0, np.zeros_like(row)
            self.count += 1
            self.total += row

    def worst(self) -> list[tuple[float, int, int]]:
        """Each pair once, in its worse direction."""
        self._close()
        pairs: dict[frozenset[int], tuple[float, int, int]] = {}
        for entry in self.kept:
            pairs.setdefault(frozenset(entry[1:]), entry)
        return list(pairs.values())[:MOST_CONFUSED]

    def _close(self) -> None:
        room = 2 * MOST_CONFUSED
        mean = (self.total / max(self.count, 1)).round(12)
        rivals = np.flatnonzero(mean > (self.kept[-1][0] if len(self.kept) == room else 0))
        rivals = rivals[np.argsort(-mean[rivals], kind="stable")[:room]]
        found = [(float(mean[rival]), self.label, int(rival)) for rival in rivals]
        self.kept = nlargest(room, self.kept + found, key=lambda entry: entry[0])
