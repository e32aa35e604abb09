"""Labelled samples, and the scoring of any similarity between them, a block of probes at a time.

Every label is drawn equally often, and then one of its samples. Where labels have several
samples, the probe is never an item itself: it must be matched to another sample of its label.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
from tqdm import tqdm

from semres.checks import Floats, Integers
from semres.scoring.pairwise import Pairwise
from semres.scoring.rows import Ranking, blocks, in_parallel, rank, score_cuts, score_rows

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

    @cached_property
    def probes(self) -> Integers:
        """The samples that can be probes: all, or with repeats those that have a fellow sample."""
        if self.has_repeats:
            return np.flatnonzero(self.counts[self.label] > 1)
        return np.arange(len(self))

    def shares(self, probes: Integers) -> Floats:
        """Weights for a mean over these probes in which labels count equally."""
        share = 1 / self.counts[self.label[probes]]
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
        similarity: Pairwise,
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
        self, work: Callable[[Block], Result], similarity: Pairwise, probes: Integers, progress: str
    ) -> Iterator[Result]:
        """Apply `work` to blocks of probes, on all cores. If slow, show a bar named `progress`."""
        parts = blocks(probes, len(self))
        if (
            len(parts) == 1
        ):  # as in each round of a small null, where a bar costs more than the work
            yield work(self._block(similarity, probes))
            return
        with tqdm(total=len(probes), desc=progress, unit="probe", delay=2, leave=False) as bar:
            results = in_parallel(lambda part: work(self._block(similarity, part)), parts)
            for part, result in zip(parts, results, strict=True):
                bar.update(len(part))
                yield result

    def map_rounds(self, work: Callable[[Round], Result], rounds: list[Round]) -> list[Result]:
        """Apply `work` to rounds of a few blocks each, which one by one would leave cores idle."""
        spread = in_parallel if len(self) >= _LEAST_TO_SPREAD else map
        return list(spread(work, rounds))

    def _block(self, similarity: Pairwise, probes: Integers) -> Block:
        probe_labels, label_count = self.label[probes], len(self.truth)
        weights = 1 / (label_count * self.counts[self.label][None])
        targets = probes[:, None]
        if self.has_repeats:
            # The probe is not drawn, so its fellow samples share the whole weight of its label.
            fellows = self.counts[probe_labels, None] - 1
            is_fellow = self.label == probe_labels[:, None]
            weights = np.where(is_fellow, 1 / (label_count * fellows.clip(1)), weights)
            weights[np.arange(len(probes)), probes] = 0
            place = np.arange(fellows.max())
            targets = self.starts[probe_labels, None] + place
            targets += targets >= probes[:, None]  # step over the probe itself
            targets = np.where(place < fellows, targets, -1)
        return Block(probes, similarity.rows(probes), weights, targets, self)


def random_subset(values: Integers, most: int, rng: np.random.Generator) -> Integers:
    """All the values or, if there are more than `most`, a sorted random sample of that many."""
    return values if len(values) <= most else np.sort(rng.choice(values, most, replace=False))
