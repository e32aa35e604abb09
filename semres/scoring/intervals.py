"""95% intervals."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from semres.checks import Floats


@dataclass(frozen=True)
class Estimate:
    """A value with the ends of its 95% interval, which are NaN if there is too little data."""

    value: float
    low: float
    high: float

    def __format__(self, form: str) -> str:
        form = form or ".3f"
        if np.isnan(self.value):
            return "undefined"
        ends = "" if np.isnan(self.low) else f" [{self.low:{form}}, {self.high:{form}}]"
        return f"{self.value:{form}}{ends}"

    def __str__(self) -> str:
        return format(self)


UNKNOWN = Estimate(np.nan, np.nan, np.nan)


def t_interval(value: float, error: float, units: int) -> Estimate:
    """Student's interval for a standard error that was estimated from `units` independent units."""
    half = stdtrit(units - 1, 0.975) * error
    return Estimate(float(value), float(value - half), float(value + half))


def mean_interval(values: ArrayLike) -> Estimate:
    """The mean of independent values, such as one for each seed or subject.

    >>> print(mean_interval([1, 2, 3]))
    2.000 [-0.484, 4.484]
    """
    sample = np.asarray(values, dtype=float)
    if not sample.size:
        return UNKNOWN
    error = sample.std(ddof=1) / np.sqrt(len(sample)) if len(sample) > 1 else np.nan
    return t_interval(sample.mean(), error, len(sample))


def jackknife_error(replicates: ArrayLike) -> Floats:
    """The standard error from estimates, along axis 0, that each leave out one group of units."""
    values = np.asarray(replicates, dtype=float)
    return np.sqrt((len(values) - 1) * values.var(axis=0))


def jackknife(value: float, replicates: ArrayLike) -> Estimate:
    """An interval round `value`, from the same estimate without each independent unit in turn.

    >>> print(jackknife(2, [2.5, 2, 1.5]))
    2.000 [-0.484, 4.484]
    """
    return Estimate(float(value), *jackknife_ends(value, replicates).tolist())


def jackknife_ends(values: ArrayLike, replicates: ArrayLike, other_error: ArrayLike = 0) -> Floats:
    """As `jackknife`, for an array of values: [lows, highs] along a new first axis.

    `other_error` is a standard error from another, independent cause.
    """
    values, replicates = np.asarray(values, dtype=float), np.asarray(replicates, dtype=float)
    if len(replicates) < 2:
        return np.full((2, *values.shape), np.nan)
    half = stdtrit(len(replicates) - 1, 0.975) * np.hypot(jackknife_error(replicates), other_error)
    return np.array([values - half, values + half])
