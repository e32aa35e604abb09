"""The one analysis that visits every probe: scores, similarity profile, accuracy and confusions.

They share a pass because computing the rows of the similarity is the slow part.
"""

from dataclasses import dataclass
from heapq import nlargest
from typing import NamedTuple

import numpy as np

from semres.checks import Floats, Integers
from semres.diagnostics.measure.samples import Block, Samples
from semres.scoring.fits import BINS, Profile, binned
from semres.scoring.pairwise import Pairwise
from semres.scoring.simulation import luce

MOST_CONFUSED = 10


class ConfusedPair(NamedTuple):
    """Two labels, by number, and the chance that the rival is chosen over the probe's own."""

    chance: float
    probe: int
    rival: int


@dataclass(frozen=True)
class MainPass:
    """Means over the probes, unless said otherwise."""

    scores: Floats  # (p_S, p_I), with shape (2, len(n))
    sampling_error: Floats  # of `scores`; 0 when every probe was used
    profile: Profile
    nearest_accuracy: float  # how often the most similar other sample is a nearest one
    nearest_chance: float  # how often a random other sample is
    confusions: list[ConfusedPair]  # the worst first
    floor: float  # the least similarity of any probe, as a share of its similarity to itself
    peak: float  # the greatest, likewise


class _PerProbe(NamedTuple):
    """The fields of `MainPass` with these names, before the probes are combined."""

    nearest_accuracy: Floats
    nearest_chance: Floats
    floor: Floats
    peak: Floats


def score_all_probes(
    samples: Samples, similarity: Pairwise, probes: Integers, n: Integers, diameter: float
) -> MainPass:
    """Score every probe, and collect similarity against distance on the way."""

    def work(block: Block) -> tuple[Integers, Floats, Floats, _PerProbe, Floats]:
        sums = profile_sums(samples, block, diameter)
        return block.probes, block.score(n), sums, _per_probe(block), _mistakes(samples, block)

    score_parts, per_probe_parts = [], []
    total_sums = np.zeros((4, BINS))
    confusions = _WorstConfusions()
    for block_probes, scores, sums, per_probe, mistakes in samples.map_blocks(
        work, similarity, probes, "scoring"
    ):
        score_parts.append(scores)
        per_probe_parts.append(per_probe)
        total_sums += sums
        confusions.add(samples.label[block_probes], mistakes)

    shares = samples.shares(probes)
    scores = np.concatenate(score_parts, axis=1)
    per_probe = _PerProbe(*np.concatenate(per_probe_parts, axis=1))
    return MainPass(
        scores=shares @ scores,
        sampling_error=_sampling_error(scores, shares, population=len(samples.probes)),
        profile=Profile.of(total_sums),
        nearest_accuracy=float(shares @ per_probe.nearest_accuracy),
        nearest_chance=float(shares @ per_probe.nearest_chance),
        confusions=confusions.worst(),
        floor=per_probe.floor.min(),
        peak=per_probe.peak.max(),
    )


def profile_sums(samples: Samples, block: Block, diameter: float) -> Floats:
    """A block's share of the profile. A sample paired with itself says nothing about decay."""
    weight = block.weights / samples.counts[samples.label[block.probes], None]
    weight[np.arange(len(weight)), block.probes] = 0
    return binned(block.distance, block.similarity, weight, diameter)


def _sampling_error(scores: Floats, shares: Floats, population: int) -> Floats:
    """The standard error of the mean score of probes that were drawn without replacement."""
    drawn = len(shares)
    correction = (1 - drawn / population) * drawn / (drawn - 1)
    mean = shares @ scores
    return np.sqrt(correction * (shares**2 @ (scores - mean[:, None]) ** 2))


def _per_probe(block: Block) -> _PerProbe:
    itself = np.arange(len(block.probes)), block.probes
    g, d = block.similarity.copy(), block.distance.copy()
    with np.errstate(divide="ignore", invalid="ignore"):
        floor = g.min(axis=1) / g[itself]
        peak = g.max(axis=1) / g[itself]
    g[itself] = -1
    d[itself] = np.inf
    most_similar = g >= g.max(axis=1, keepdims=True) * (1 - 1e-12)
    nearest = d <= d.min(axis=1, keepdims=True) + block.tolerance
    accuracy = (most_similar & nearest).sum(axis=1) / most_similar.sum(axis=1)
    return _PerProbe(accuracy, nearest.sum(axis=1) / (g.shape[1] - 1), floor, peak)


def _mistakes(samples: Samples, block: Block) -> Floats:
    """For each probe and label, the chance that Luce's rule prefers that label to the probe's."""
    correct = np.arange(len(block.probes)), samples.label[block.probes]
    g = samples.sum_by_label(block.similarity * block.weights)
    # Stacked along the first axis, so that the sums run over whole rows of memory.
    rival_and_correct = np.stack(np.broadcast_arrays(g, g[correct][:, None]))
    chance = luce(np.moveaxis(rival_and_correct, 0, -1))[..., 0]
    chance[correct] = 0
    return chance


class _WorstConfusions:
    """The most confused pairs of labels, without ever holding a matrix of all pairs.

    Probes arrive sorted by label, so each label's mean is complete when the next label begins.
    """

    _ROOM = 2 * MOST_CONFUSED  # a pair can appear in both directions

    def __init__(self) -> None:
        self._label = -1
        self._count = 0
        self._total = np.zeros(0)
        self._worst: list[ConfusedPair] = []

    def add(self, labels: Integers, mistakes: Floats) -> None:
        """Take in the label and the row of `_mistakes` of some more probes."""
        for label, row in zip(labels.tolist(), mistakes, strict=True):
            if label != self._label:
                self._finish_label()
                self._label = label
                self._count = 0
                self._total = np.zeros_like(row)
            self._count += 1
            self._total += row

    def worst(self) -> list[ConfusedPair]:
        """Each pair once, in its worse direction."""
        self._finish_label()
        pairs: dict[frozenset[int], ConfusedPair] = {}
        for pair in self._worst:
            pairs.setdefault(frozenset((pair.probe, pair.rival)), pair)
        return list(pairs.values())[:MOST_CONFUSED]

    def _finish_label(self) -> None:
        mean = (self._total / max(self._count, 1)).round(12)
        to_beat = self._worst[-1].chance if len(self._worst) == self._ROOM else 0
        rivals = np.flatnonzero(mean > to_beat)
        rivals = rivals[np.argsort(-mean[rivals], kind="stable")[: self._ROOM]]
        new = [ConfusedPair(float(mean[rival]), self._label, int(rival)) for rival in rivals]
        self._worst = nlargest(self._ROOM, self._worst + new, key=lambda pair: pair.chance)
