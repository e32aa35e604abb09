"""Labelled samples, and the scoring of any similarity between them, a block of probes at a time.

Every label is drawn equally often, and then one of its samples. Where labels have several
samples, the probe is never an item itself: it must be matched to another sample of its label.
Queries are probes from outside the samples, and each counts equally.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from semres.checks import Floats, Integers
from semres.scoring.fits import BINS, Profile, binned
from semres.scoring.pairwise import ByRows, Pairwise
from semres.scoring.rows import Ranking, blocks, in_parallel, rank, score_cuts, score_rows

MOST_CONFUSED = 10
_LEAST_TO_SPREAD = 200  # samples; with fewer, threads mostly wait for the interpreter

Round = TypeVar("Round")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Block:
    """Some probes. The matrices have a row for each probe and a column for each sample."""

    probes: Integers
    similarity: Floats
    weights: Floats  # how often each sample is drawn as an item; one row if all probes share it
    targets: Integers  # for each probe, the samples that identify it, padded with -1
    samples: "Samples"

    @cached_property
    def distance(self) -> Floats:
        """The true distances."""
        label = self.samples.label
        to_labels = self.samples.truth.rows(label[self.probes])
        return to_labels.take(label, axis=1) if self.samples.has_repeats else to_labels

    @cached_property
    def ranking(self) -> Ranking:
        """The true order of the samples for each probe."""
        return rank(self.distance, self.samples.tolerance)

    def score(
        self, n: Integers, similarity: Floats | None = None, generalize: bool = True
    ) -> Floats:
        """(p_S, p_I) of this block's similarity, or of another, with shape (2, probes, len(n)).

        Without `generalize`, p_S is NaN, which saves finding and sorting the distances.
        """
        g = self.similarity if similarity is None else similarity
        ranking = self.ranking if generalize else None
        return score_rows(g, ranking, self.weights, self._to_targets(g), n)

    def score_cuts(self, n: Integers, cuts: Floats) -> tuple[Floats, Floats]:
        """The scores and ball masses when the similarity is cut at each of these values."""
        g = self.similarity
        return score_cuts(g, self.ranking, self.weights, self._to_targets(g), n, cuts)

    def _to_targets(self, g: Floats) -> Floats:
        return np.where(self.targets >= 0, np.take_along_axis(g, self.targets, 1), np.nan)


@dataclass(frozen=True)
class Samples:
    """The label of each sample, and the true distances between the labels."""

    truth: Pairwise  # between labels
    label: Integers  # each sample's row of `truth`: sorted, and every row occurs
    tolerance: float = 0.0  # true distances this close are ties
    queries: Integers | None = None  # the label of each query, if those are the probes

    @classmethod
    def without_truth(cls, label: Integers, queries: Integers | None) -> "Samples":
        """Labels of which nothing is known but that they differ."""
        differ = Pairwise(lambda a, b: 1.0 * (a[:, None] != b), np.arange(label[-1] + 1))
        return cls(differ, label, queries=queries)

    def __len__(self) -> int:
        return len(self.label)

    @cached_property
    def counts(self) -> Integers:
        """How many samples each label has."""
        return np.bincount(self.label)

    @cached_property
    def starts(self) -> Integers:
        """Each label's first sample."""
        return np.cumsum(self.counts) - self.counts

    @property
    def has_repeats(self) -> bool:
        """Whether some label has several samples."""
        return len(self.label) > len(self.truth)

    @property
    def leaves_out_probe(self) -> bool:
        """Whether the probes are samples, which must be matched with others of their label."""
        return self.has_repeats and self.queries is None

    @cached_property
    def probes(self) -> Integers:
        """The queries, or else the samples: all, or with repeats those that have a fellow sample."""
        if self.leaves_out_probe:
            return np.flatnonzero(self.counts[self.label] > 1)
        return np.arange(len(self if self.queries is None else self.queries))

    def own(self, probes: Integers) -> Integers:
        """The labels of these probes."""
        return (self.label if self.queries is None else self.queries)[probes]

    def shares(self, probes: Integers) -> Floats:
        """Weights for a mean over these probes in which labels, or else queries, count equally."""
        share = (
            1 / self.counts[self.label[probes]] if self.queries is None else np.ones(len(probes))
        )
        return share / share.sum()

    def subset(self, chosen: Integers) -> "Samples":
        """Some of the samples, given in increasing order, with their labels numbered afresh."""
        remaining, label = np.unique(self.label[chosen], return_inverse=True)
        return Samples(self.truth.take(remaining), label, self.tolerance)

    def sum_by_label(self, values: Floats) -> Floats:
        """From a column for each sample to a column for each label."""
        return np.add.reduceat(values, self.starts, axis=1) if self.has_repeats else values

    def mean_scores(
        self,
        similarity: ByRows,
        probes: Integers,
        n: Integers,
        progress: str,
        generalize: bool = True,
    ) -> Floats:
        """(p_S, p_I) over some probes, with shape (2, len(n))."""
        parts = self.map_blocks(
            lambda block: block.score(n, generalize=generalize), similarity, probes, progress
        )
        return self.shares(probes) @ np.concatenate(list(parts), axis=1)

    def map_blocks(
        self, work: Callable[[Block], Result], similarity: ByRows, probes: Integers, progress: str
    ) -> Iterator[Result]:
        """Apply `work` to blocks of probes, on all cores. If slow, show a bar named `progress`."""
        parts = blocks(probes, len(self))
        if len(parts) == 1:  # a bar would cost more than a round of a small null
            yield work(self._block(similarity, probes))
            return
        bar = tqdm(desc=progress, total=len(probes), delay=2, leave=False, disable=None)
        with bar:
            results = in_parallel(lambda part: work(self._block(similarity, part)), parts)
            for part, result in zip(parts, results, strict=True):
                bar.update(len(part))
                yield result

    def map_rounds(self, work: Callable[[Round], Result], rounds: list[Round]) -> list[Result]:
        """Apply `work` to rounds of a few blocks each, which one by one would leave cores idle."""
        spread = in_parallel if len(self) >= _LEAST_TO_SPREAD else map
        return list(spread(work, rounds))

    def _block(self, similarity: ByRows, probes: Integers) -> Block:
        probe_labels, label_count = self.own(probes), len(self.truth)
        weights = 1 / (label_count * self.counts[self.label][None])
        fellows = self.counts[probe_labels, None] - self.leaves_out_probe
        place = np.arange(fellows.max())
        targets = self.starts[probe_labels, None] + place
        if self.leaves_out_probe:
            # The probe is not drawn, so its fellow samples share the whole weight of its label.
            is_fellow = self.label == probe_labels[:, None]
            weights = np.where(is_fellow, 1 / (label_count * fellows.clip(1)), weights)
            weights[np.arange(len(probes)), probes] = 0
            targets += targets >= probes[:, None]  # step over the probe itself
        targets = np.where(place < fellows, targets, -1)
        return Block(probes, similarity.rows(probes), weights, targets, self)


def random_subset(values: Integers, most: int, rng: np.random.Generator) -> Integers:
    """All the values or, if there are more than `most`, a sorted random sample of that many."""
    return values if len(values) <= most else np.sort(rng.choice(values, most, replace=False))


class ConfusedPair(NamedTuple):
    """Two labels, by number, and the chance that the rival is chosen over the probe's own."""

    chance: float
    probe: int
    rival: int


@dataclass(frozen=True)
class ProbeScores:
    """What one pass over the probes finds: means over them, unless said otherwise."""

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
    """The fields of `ProbeScores` with these names, before the probes are combined."""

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
) -> ProbeScores:
    """Score every probe, and collect similarity against distance on the way.

    They share one pass because computing the rows of the similarity is the slow part.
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
    return ProbeScores(
        scores=shares @ scores,
        raw_scores=shares @ raw_scores[0] if raw_scores else None,
        sampling_error=sampling_error(scores, shares, population=len(samples.probes)),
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


def sampling_error(scores: Floats, shares: Floats, population: int) -> Floats:
    """The standard error of the mean score of probes that were drawn without replacement."""
    drawn = len(shares)
    correction = (1 - drawn / population) * drawn / max(drawn - 1, 1)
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
    g = samples.sum_by_label(block.similarity * (block.weights * 2.0**100))  # 1e-323 stays above 0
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
