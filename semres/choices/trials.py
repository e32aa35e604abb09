"""Trials as flat arrays, and means over them with intervals over groups of blocks."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from semres.checks import Floats, Integers
from semres.scoring.intervals import UNKNOWN, Estimate, jackknife_error, t_interval

Scalar = TypeVar("Scalar", bound=np.generic)

_MOST_LEVELS = 4096
_TIE_DECIMALS = 9  # distances that agree this far, as shares of the largest, are equal


@dataclass(frozen=True)
class Trials:
    """The options of all trials in one row: trial after trial, and within each from near to far."""

    starts: Integers  # where each trial's options begin, and lastly where they all end
    distance: Floats  # of each option from its probe
    chosen: Floats  # how often each option was chosen; a probability is a part of one choice
    slot: Integers  # options in one slot share a position bias; all 0 if none is fitted
    group: Integers  # of each trial, from 0; intervals leave out each group in turn

    @cached_property
    def n(self) -> Integers:
        """The number of options in each trial."""
        return np.diff(self.starts)

    @cached_property
    def weight(self) -> Floats:
        """The number of choices in each trial: 1, unless it stands for several."""
        return self.total(self.chosen)

    @cached_property
    def groups(self) -> int:
        """The number of groups."""
        return int(self.group.max()) + 1

    @cached_property
    def level(self) -> Integers:
        """Each option's rank among the distinct distances, or among thin bins if those are many."""
        share = np.round(self.distance / self.distance.max(), _TIE_DECIMALS)
        edges = np.unique(share)
        if len(edges) > _MOST_LEVELS:
            even = np.linspace(0, 1, _MOST_LEVELS // 2)
            edges = np.union1d(np.quantile(edges, even, method="lower"), even**2)
        rank = np.searchsorted(edges, share)
        return (np.bincount(rank) > 0).cumsum()[rank] - 1

    @cached_property
    def levels(self) -> Floats:
        """The mean distance of each level, in rising order. Kernels are evaluated only at these."""
        return np.bincount(self.level, self.distance) / np.bincount(self.level)

    @cached_property
    def is_nearest(self) -> NDArray[np.bool_]:
        """Whether each option is its trial's nearest, or ties for that."""
        excess = self.distance - self.repeated(self.distance[self.starts[:-1]])
        return excess <= 10.0**-_TIE_DECIMALS * self.levels[-1]

    def total(self, of_options: Floats) -> Floats:
        """The sum over each trial's options."""
        return np.add.reduceat(of_options, self.starts[:-1])

    def repeated(self, of_trials: NDArray[Scalar]) -> NDArray[Scalar]:
        """Each trial's value, once for each of its options."""
        return np.repeat(of_trials, self.n)

    def correct(self, chosen: Floats) -> Floats:
        """How many of each trial's choices are correct. Of k nearest options, each is 1/k so."""
        return self.total(chosen * self.is_nearest) / self.total(self.is_nearest.astype(float))


def sums_by(place: NDArray[np.integer], values: Floats, size: int = 0) -> Floats:
    """The sum of the values at each place, for at least `size` places."""
    return np.bincount(place, values, size).astype(float, copy=False)


def ratio(sums: Floats, weights: Floats) -> Estimate:
    """The mean, from each group's sum and weight, with the jackknife's interval over the groups."""
    sums, weights = sums[weights > 0], weights[weights > 0]
    if not len(sums):
        return UNKNOWN
    mean = float(sums.sum() / weights.sum())
    if len(sums) == 1:
        return Estimate(mean, np.nan, np.nan)
    error = jackknife_error((sums.sum() - sums) / (weights.sum() - weights))
    return t_interval(mean, float(error), len(sums))
