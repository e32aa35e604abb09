"""Identification under both rules, which needs no true distance.

For the best match an item is a label, and is as similar to a probe as its most similar sample. So
among all the items, `top1` is the ordinary accuracy of a search, or of the nearest neighbour.
"""

from bisect import bisect_left
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from semres.checks import Floats, Integers
from semres.measuring.results import Confusion
from semres.measuring.samples import MOST_CONFUSED, Samples
from semres.scoring.best_match import wins_without_replacement
from semres.scoring.intervals import jackknife_ends
from semres.scoring.pairwise import ByRows
from semres.scoring.rows import in_parallel

JACKKNIFE_GROUPS = 20
LEAST_LABELS = 6  # for an interval
_BLOCK_CELLS = 1 << 22  # tall blocks make the matrix product faster
_NEARLY_TIED = 1e6  # times the slack: what single precision leaves between two copies
_CHANCE_DRAWS = 200_000  # of labels, for each size of label


@dataclass(frozen=True)
class Standings:
    """Where each probe's own item stands among all the items.

    Counts have a column for each group of the jackknife, and a last one for the items in no group.
    """

    samples: Samples
    probes: Integers
    group: Integers  # of each label
    ahead: Integers  # rivals that are more similar to the probe than its own item is
    tied: Integers  # rivals that are as similar
    best_rival: Integers
    lead: Floats  # of that rival over the probe's own item
    level_with_best: Integers  # how many items are as similar as that rival, if it leads or ties
    slack: float

    def top1(self, n: Integers, without: int | None = None) -> Floats:
        """The best match's accuracy among each n items; NaN if there are not so many.

        `without` leaves out a group, as probes and as rivals. Then n is at most the items left.
        """
        ahead, tied, items = self.ahead.sum(axis=1), self.tied.sum(axis=1), len(self.group)
        shares, is_possible = self.samples.shares(self.probes), n <= items
        if without is not None:
            ahead, tied = ahead - self.ahead[:, without], tied - self.tied[:, without]
            kept = self.group[self.samples.own(self.probes)] != without
            ahead, tied, shares = ahead[kept], tied[kept], shares[kept]
            items -= int((self.group == without).sum())
        wins = [wins_without_replacement(ahead, tied, items, min(count, items)) for count in n]
        return np.where(is_possible, np.average(wins, axis=1, weights=shares), np.nan)

    @property
    def plain_accuracy(self) -> float:
        """The accuracy among all the items, if each probe counts once and not each label."""
        return float(np.mean(~self.ahead.any(axis=1) / (1 + self.tied.sum(axis=1))))

    @property
    def groups(self) -> range:
        """The groups that the jackknife leaves out in turn."""
        return range(self.ahead.shape[1] - 1)

    def interval(self, top1: Floats, replicates: Floats) -> Floats:
        """The jackknife's ends, widened for a kind of probe that was too rare to be drawn.

        Otherwise 20 right answers out of 20 would give the interval [1, 1].
        """
        low, high = jackknife_ends(top1, replicates)
        seen = 0.025 ** (1 / len(self.probes))
        ends = np.minimum(low, seen * top1), np.maximum(high, 1 - seen * (1 - top1))
        return np.clip(ends, 0, 1)

    def capacity(self, level: float) -> int:
        """The largest n, up to all the items, whose accuracy is at least the level."""
        counts = range(1, len(self.group) + 1)
        return bisect_left(counts, True, key=lambda n: self.top1(np.array([n]))[0] < level - 1e-9)

    @property
    def tied_share(self) -> float:
        """The share of probes whose own item is level with its best rival, but for rounding."""
        is_level = np.abs(self.lead) <= _NEARLY_TIED * self.slack
        return float(self.samples.shares(self.probes) @ is_level)

    def confusions(self, labels: list[str]) -> list[Confusion]:
        """The rivals that win most probes of a label; of those that win as many, the surest."""
        own = self.samples.own(self.probes)
        wins: dict[tuple[int, int], float] = {}
        missed = np.flatnonzero(self.level_with_best)
        for probe in missed[np.argsort(-self.lead[missed], kind="stable")]:
            pair = own[probe], self.best_rival[probe]
            wins[pair] = wins.get(pair, 0) + 1 / self.level_with_best[probe]
        probes_of = np.bincount(own)
        return [
            Confusion(
                probe=labels[label],
                rival=labels[rival],
                chance=float(wins[label, rival] / probes_of[label]),
            )
            for label, rival in sorted(wins, key=lambda pair: -wins[pair])[:MOST_CONFUSED]
        ]


def standings(
    samples: Samples, closeness: ByRows, slack: float, probes: Integers, seed: int
) -> Standings:
    """Compare every probe with every item. Values of `closeness` within `slack` are ties."""
    group, groups = jackknife_groups(samples, probes, seed)
    membership = (group[:, None] == np.arange(groups + 1)).astype(np.float32)

    def count(mask: NDArray[np.bool_]) -> Integers:
        return (mask.astype(np.float32) @ membership).astype(np.int64)

    def work(part: Integers) -> tuple[NDArray[Any], ...]:
        g, rows = closeness.rows(part), np.arange(len(part))
        if samples.has_repeats:
            if samples.queries is None:
                g[rows, part] = -np.inf
            g = np.maximum.reduceat(g, samples.starts, axis=1)
        own = rows, samples.own(part)
        mine, g[own] = g[own], -np.inf
        best_rival = g.argmax(axis=1)
        lead = g[rows, best_rival] - mine

        # Most probes of a good model are far ahead, and need no counting.
        open_rows = np.flatnonzero(lead >= -slack)
        g = g if len(open_rows) == len(g) else g[open_rows]
        ahead, tied = np.zeros((2, len(part), groups + 1), dtype=np.int64)
        is_ahead = g > mine[open_rows, None] + slack
        is_tied = (g >= mine[open_rows, None] - slack) ^ is_ahead
        has_tie = is_tied.any(axis=1)
        ahead[open_rows], tied[open_rows[has_tie]] = count(is_ahead), count(is_tied[has_tie])
        level = (np.abs(lead) <= slack).astype(np.int64)
        at_top = g >= (mine + lead)[open_rows, None] - slack
        level[open_rows] += np.bincount(np.flatnonzero(at_top) // g.shape[1], minlength=len(g))
        return ahead, tied, best_rival, lead, level

    count_of_parts = min(1 + len(probes) * len(samples) // _BLOCK_CELLS, len(probes))
    parts = in_parallel(work, np.array_split(probes, count_of_parts))
    ahead, tied, best_rival, lead, level = map(np.concatenate, zip(*parts, strict=True))
    return Standings(samples, probes, group, ahead, tied, best_rival, lead, level, slack)


def jackknife_groups(samples: Samples, probes: Integers, seed: int) -> tuple[Integers, int]:
    """Deal the labels that have a probe into groups, and count those. The rest come after them."""
    asked = np.unique(samples.own(probes))
    groups = min(len(asked), JACKKNIFE_GROUPS) if len(asked) >= LEAST_LABELS else 0
    group = np.full(len(samples.counts), groups)
    if groups:
        group[asked] = np.random.default_rng([seed, 3]).permutation(len(asked)) % groups
    return group, groups


def chance_of_top1(samples: Samples, probes: Integers, n: Integers) -> Floats:
    """What random similarities score: the share of the samples on offer that are the probe's own.

    It is averaged over random draws of the rivals, which is exact if all labels are of one size.
    """
    rng, items = np.random.default_rng(0), len(samples.counts)
    size, shares = samples.counts[samples.own(probes)], samples.shares(probes)
    sizes, chance = np.sort(samples.counts), np.zeros(len(n))
    for count in np.unique(size):
        others = np.delete(sizes, sizes.searchsorted(count))
        draws = np.tile(others, (max(_CHANCE_DRAWS // items, 20), 1))
        wrong = rng.permuted(draws, axis=1).cumsum(axis=1)[:, np.minimum(n, items) - 2]
        right = count - samples.leaves_out_probe
        chance += shares[size == count].sum() * (right / (right + wrong)).mean(axis=0)
    return np.where(n <= items, chance, np.nan)


def luce_capacity(samples: Samples, similarity: ByRows, probes: Integers, level: float) -> int:
    """The largest n whose p_I is at least the level. p_I never rises with n, so narrow it down."""
    passes = 1
    fails = int(len(samples.counts) / level) + 2  # even a perfect encoder has p_I < labels / n
    while fails - passes > 1:
        n = np.unique(np.geomspace(passes + 1, fails - 1, 48).round().astype(np.int64))
        _, p_i = samples.mean_scores(similarity, probes, n, "capacity", generalize=False)
        at_level = p_i >= level - 1e-9
        passes = int(n[at_level].max(initial=passes))
        fails = int(n[~at_level].min(initial=fails))
    return passes
