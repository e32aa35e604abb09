"""Intervals over items, by a grouped jackknife.

They estimate a quantity's mean over fresh sets of as many items, drawn as these were. A bootstrap
would be biased here: it duplicates items, and a duplicate cannot be identified. The jackknife only
leaves items out. A large set is jackknifed on a random part, and its variance scaled down.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from semres.checks import Floats, Integers
from semres.measuring.samples import Samples, random_subset
from semres.scoring.intervals import jackknife_error, t_interval

_GROUPS = 20
_LEAST_LABELS = 6
_MOST_LABELS = 400
_MOST_SAMPLES = 800


@dataclass(frozen=True)
class Jackknife:
    """Subsets of the samples that each leave out one group of labels; none if labels are few."""

    subsets: list[Integers]
    error_scale: float  # from the standard error of the jackknifed part to that of the whole

    def interval(
        self, estimates: Floats, replicates: Sequence[Floats], extra_error: Floats | float = 0.0
    ) -> Floats:
        """95% intervals, with [low, high] along a new first axis; NaN without subsets.

        `replicates` are the estimates again, from each subset. `extra_error` is a standard error
        from another, independent cause.
        """
        if not self.subsets:
            return np.full((2, *estimates.shape), np.nan)
        errors = np.hypot(jackknife_error(replicates) * self.error_scale, extra_error)
        intervals = [
            t_interval(estimate, error, len(self.subsets))
            for estimate, error in zip(estimates.flat, errors.flat, strict=True)
        ]
        lows = [interval.low for interval in intervals]
        highs = [interval.high for interval in intervals]
        return np.reshape([lows, highs], (2, *estimates.shape))


def small_part(samples: Samples, rng: np.random.Generator) -> Integers:
    """A random part of the samples that is small enough to score many times."""
    labels = random_subset(np.arange(len(samples.truth)), _MOST_LABELS, rng)
    per_label = _MOST_SAMPLES // len(labels)
    return np.concatenate(
        [
            samples.starts[label] + random_subset(np.arange(samples.counts[label]), per_label, rng)
            for label in labels
        ]
    )


def leave_groups_out(samples: Samples, part: Integers, rng: np.random.Generator) -> Jackknife:
    """Deal the labels of `part` into groups at random, and leave out each group in turn."""
    labels, label_number = np.unique(samples.label[part], return_inverse=True)
    error_scale = np.sqrt(len(labels) / len(samples.truth))
    probe_labels = np.unique(samples.label[np.intersect1d(part, samples.probes)])
    if len(probe_labels) < _LEAST_LABELS:
        return Jackknife([], error_scale)
    groups = min(len(labels), _GROUPS)
    group = (rng.permutation(len(labels)) % groups)[label_number]
    return Jackknife([part[group != left_out] for left_out in range(groups)], error_scale)
