"""Intervals over items, by a grouped jackknife.

They estimate a quantity's mean over fresh sets of as many items, drawn as these were. A bootstrap
would be biased here: it duplicates items, and a duplicate cannot be identified. The jackknife only
leaves items out. A large study is jackknifed on a random part, and its variance scaled down.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from semres.checks import Floats, Integers
from semres.scoring.intervals import jackknife_error, student
from semres.scoring.study import Study, some

_GROUPS = 20
_LEAST_LABELS = 6
_MOST_LABELS, _MOST_SAMPLES = 400, 800


@dataclass(frozen=True)
class Errors:
    """Standard errors, and how many groups they were estimated from."""

    standard: Floats
    groups: int

    def around(self, values: Floats, part: slice, extra: Floats | float = 0.0) -> Floats:
        """[low, high] for the values whose errors are `part`, with an independent `extra` error."""
        errors = np.hypot(self.standard[part], extra)
        intervals = [student(v, e, self.groups) for v, e in zip(values, errors, strict=True)]
        return np.array([(interval.low, interval.high) for interval in intervals]).T


def small_part(study: Study, rng: np.random.Generator) -> Integers:
    """The samples of a random part of the study that is small enough to score many times."""
    labels = some(np.arange(len(study.truth)), _MOST_LABELS, rng)
    each = _MOST_SAMPLES // len(labels)
    return np.concatenate(
        [study.starts[one] + some(np.arange(study.counts[one]), each, rng) for one in labels]
    )


def jackknife(
    study: Study,
    part: Integers,
    statistics: Callable[[Integers], Floats],
    size: int,
    rng: np.random.Generator,
) -> Errors:
    """Errors of `statistics(samples)`, a vector of `size` numbers; NaN for too few labels."""
    labels, label = np.unique(study.label[part], return_inverse=True)
    groups = min(len(labels), _GROUPS)
    if len(np.unique(study.label[np.intersect1d(part, study.probes)])) < _LEAST_LABELS:
        return Errors(np.full(size, np.nan), groups)
    group = (rng.permutation(len(labels)) % groups)[label]
    replicates = [statistics(part[group != left_out]) for left_out in range(groups)]
    return Errors(jackknife_error(replicates) * np.sqrt(len(labels) / len(study.truth)), groups)
