"""The one analysis that visits every probe: scores, similarity profile, accuracy and confusions.

They share a pass because computing the rows of the similarity is the slow part.
"""

from dataclasses import dataclass
from heapq import nlargest
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from semres.checks import Floats, Integers
from semres.measuring.samples import Block, Samples
from semres.scoring.fits import BINS, Profile, binned
from semres.scoring.pairwise import Pairwise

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
    raw_scores: Floats | None  # the same without centring, if that was asked for
    sampling_error: Floats  # of `scores`; 0 when every probe was used
    profile: Profile
    nearest_accuracy: float  # how often the most similar other sample is a nearest one
    nearest_chance: float  # how often a random other sample is
    confusions: list[ConfusedPair]  # the worst first
    floor: float  # the least similarity of any probe, as a share of its similarity to itself
    peak: float  # the greatest, likewise
    least_ratio: float  # the least, over the probes, of a probe's least similarity over its largest


class _PerProbe(NamedTuple):
    """The fields of `MainPass` with these names, before the probes are combined."""

    nearest_accuracy: Floats
    nearest_chance: Floats
    floor: Floats
    peak: Floats


def score_all_probes(
    samples: Samples,
    similarity: Pairwise,
    raw: Pairwise | None,
    probes: Integers,
    n: Integers,
    diameter: float,
) -> MainPass:
    """Score every probe, and collect similarity against distance on the way.

    `raw` is the similarity without centring. It shares the inner products and the true order.
    """

    def work(block: Block) -> tuple[Integers, Floats, Floats, _PerProbe, Floats]:
        both = [block.similarity] if raw is None else [block.similarity, raw.rows(block.probes)]
        scores = np.array([block.score(n, g) for g in both])
        sums = profile_sums(samples, block, diameter)
        return block.probes, scores, sums, _per_probe(block), _mistakes(samples, block)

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
    scores, *raw_scores = np.concatenate(score_parts, axis=2)
    per_probe = _PerProbe(*np.concatenate(per_probe_parts, axis=1))
    return MainPass(
        scores=shares @ scores,
        raw_scores=shares @ raw_scores[0] if raw_scores else None,
        sampling_error=_sampling_error(scores, shares, population=len(samples.probes)),
        profile=Profile.of(total_sums),
        nearest_accuracy=float(shares @ per_probe.nearest_accuracy),
        nearest_chance=float(shares @ per_probe.nearest_chance),
        confusions=confusions.worst(),
        floor=per_probe.floor.min(),
        peak=per_probe.peak.max(),
        least_ratio=float((per_probe.floor / per_probe.peak).min()),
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
    g, d = block.similarity, block.distance
    with np.errstate(divide="ignore", invalid="ignore"):
        floor = g.min(axis=1) / g[itself]
        peak = g.max(axis=1) / g[itself]
    # Hide each probe from itself in place, since a copy would cost more than all the rest.
    hidden = g[itself], d[itself]
    g[itself], d[itself] = -1, np.inf
    most_similar = g >= g.max(axis=1, keepdims=True) * (1 - 1e-12)
    nearest = d <= d.min(axis=1, keepdims=True) + block.samples.tolerance
    g[itself], d[itself] = hidden
    accuracy = _count(most_similar & nearest) / _count(most_similar)
    return _PerProbe(accuracy, _count(nearest) / (g.shape[1] - 1), floor, peak)


def _count(mask: NDArray[np.bool_]) -> Integers:
    """How many cells of each row are true, quickly if they are few."""
    return np.bincount(np.flatnonzero(mask) // mask.shape[1], minlength=len(mask))


def _mistakes(samples: Samples, block: Block) -> Floats:
    """For each probe and label, the chance that Luce's rule prefers that label to the probe's."""
    correct = np.arange(len(block.probes)), samples.label[block.probes]
    g = samples.sum_by_label(block.similarity * block.weights)
    own = g[correct]
    g[own == 0] = np.where(g[own == 0] > 0, np.inf, 1)  # against 0, any rival wins and 0 ties
    own[own == 0] = 1
    with np.errstate(divide="ignore", over="ignore"):
        chance = np.divide(own[:, None], g, out=g)
    chance += 1
    np.reciprocal(chance, out=chance)
    chance[correct] = 0
    return chance


class _WorstConfusions:
    """The most confused pairs of labels, without ever holding a matrix of all pairs.

    Probes arrive sorted by label, so each label's mean is complete when the next label begins.
    """

    _ROOM = 2 * MOST_CONFUSED  # a pair can appear in both directions

    def __init__(self) -> None:
        self._label = -1
        self._count = 1
        self._total = np.zeros(1)
        self._worst: list[ConfusedPair] = []

    def add(self, labels: Integers, mistakes: Floats) -> None:
        """Take in the label and the row of `_mistakes` of some more probes."""
        for label, row in zip(labels.tolist(), mistakes, strict=True):
            if label == self._label:
                self._count, self._total = self._count + 1, self._total + row
            else:
                self._finish_label()
                self._label, self._count, self._total = label, 1, row

    def worst(self) -> list[ConfusedPair]:
        """Each pair once, in its worse direction."""
        self._finish_label()
        pairs: dict[frozenset[int], ConfusedPair] = {}
        for pair in self._worst:
            pairs.setdefault(frozenset((pair.probe, pair.rival)), pair)
        return list(pairs.values())[:MOST_CONFUSED]

    def _finish_label(self) -> None:
        to_beat = self._worst[-1].chance if len(self._worst) == self._ROOM else 0
        if self._total.max() / self._count <= to_beat + 1e-13:
            return
        mean = (self._total / self._count).round(12)
        rivals = np.flatnonzero(mean > to_beat)
        rivals = rivals[np.argsort(-mean[rivals], kind="stable")[: self._ROOM]]
        new = [ConfusedPair(float(mean[rival]), self._label, int(rival)) for rival in rivals]
        self._worst = nlargest(self._ROOM, self._worst + new, key=lambda pair: pair.chance)
