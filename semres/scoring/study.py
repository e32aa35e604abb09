"""A representation of some samples, set against the true distances between their labels.

Every label is drawn equally often, and then one of its samples. Where labels have several
samples, the probe is never an item itself: it must be matched to another sample of its label.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np
from tqdm import tqdm

from semres.checks import Floats, Integers
from semres.scoring.pairwise import Pairwise
from semres.scoring.rows import Ranking, blocks, in_parallel, rank, score_rows

Result = TypeVar("Result")


@dataclass(frozen=True)
class Block:
    """Some probes, and everything about them, with one column for each sample."""

    probes: Integers
    similarity: Floats
    distance: Floats
    weights: Floats  # one row, or one for each probe
    own: Integers  # the samples that each probe must identify, padded with -1
    tolerance: float

    @cached_property
    def ranking(self) -> Ranking:
        """The true order of the samples for each probe."""
        return rank(self.distance, self.tolerance)

    def targets(self, similarity: Floats) -> Floats:
        """Each probe's similarities to its `own` samples, padded with -1."""
        return np.where(self.own >= 0, np.take_along_axis(similarity, self.own, 1), -1.0)

    def score(
        self, n: Integers, similarity: Floats | None = None, generalize: bool = True
    ) -> Floats:
        """(2, probes, len(n)) scores of this block's similarity, or of another."""
        g = self.similarity if similarity is None else similarity
        ranking = self.ranking if generalize else rank(np.zeros((1, g.shape[1])), 0)
        return score_rows(g, ranking, self.weights, self.targets(g), n, generalize)


@dataclass(frozen=True)
class Study:
    """`label` numbers each sample's row of `truth`; it is sorted, and takes every value."""

    similarity: Pairwise
    truth: Pairwise
    label: Integers
    tolerance: float  # distances this close are ties

    @cached_property
    def counts(self) -> Integers:
        """How many samples each label has."""
        return np.bincount(self.label)

    @cached_property
    def starts(self) -> Integers:
        """Each label's first sample."""
        return np.cumsum(self.counts) - self.counts

    @property
    def repeats(self) -> bool:
        """Whether some label has several samples."""
        return len(self.label) > len(self.truth)

    @cached_property
    def probes(self) -> Integers:
        """The samples that can be probes."""
        return np.flatnonzero(self.counts[self.label] > self.repeats)

    def shares(self, probes: Integers) -> Floats:
        """Weights for a mean over these probes in which labels count equally."""
        share = 1 / self.counts[self.label[probes]]
        return share / share.sum()

    def block(self, probes: Integers) -> Block:
        """Compute the rows of some probes."""
        mine, labels = self.label[probes], len(self.truth)
        distance = self.truth.rows(mine)
        weights, own = 1 / (labels * self.counts[self.label][None]), probes[:, None]
        if self.repeats:
            distance, others = distance[:, self.label], self.counts[mine, None] - 1
            weights = np.where(self.label == mine[:, None], 1 / (labels * others.clip(1)), weights)
            weights[np.arange(len(probes)), probes] = 0
            place = np.arange(others.max())
            own = self.starts[mine, None] + place
            own = np.where(place < others, own + (own >= probes[:, None]), -1)
        return Block(probes, self.similarity.rows(probes), distance, weights, own, self.tolerance)

    def each(
        self, probes: Integers, work: Callable[[Block], Result], task: str
    ) -> Iterator[Result]:
        """Apply `work` to blocks of probes on all cores. A slow pass shows a progress bar."""
        parts = blocks(probes, len(self.label))
        with tqdm(total=len(probes), desc=task, unit="probe", delay=2, leave=False) as bar:
            results = in_parallel(lambda part: work(self.block(part)), parts)
            for part, result in zip(parts, results, strict=True):
                bar.update(len(part))
                yield result

    def scores(self, probes: Integers, n: Integers, task: str, generalize: bool = True) -> Floats:
        """(2, len(n)) mean scores over some probes."""
        parts = self.each(probes, lambda block: block.score(n, generalize=generalize), task)
        return self.shares(probes) @ np.concatenate(list(parts), axis=1)

    def subset(self, samples: Integers) -> "Study":
        """The study of some samples, given in increasing order."""
        labels, label = np.unique(self.label[samples], return_inverse=True)
        return replace(
            self,
            similarity=self.similarity.take(samples),
            truth=self.truth.take(labels),
            label=label,
        )

    def by_label(self, values: Floats) -> Floats:
        """Sum the columns of each label."""
        return np.add.reduceat(values, self.starts, axis=1) if self.repeats else values


def some(probes: Integers, most: int, rng: np.random.Generator) -> Integers:
    """All the probes, or a sorted random sample of `most` of them."""
    return probes if len(probes) <= most else np.sort(rng.choice(probes, most, replace=False))


def largest(truth: Pairwise, rows: Integers) -> float:
    """The largest distance in some rows."""
    return float(max(in_parallel(lambda part: truth.rows(part).max(), blocks(rows, len(truth)))))
