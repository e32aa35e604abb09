"""The paired difference between two representations of the same items."""

from numbers import Integral

import numpy as np

from semres.errors import InputError, unknown
from semres.measuring.results import Representation
from semres.scoring.intervals import Estimate, jackknife_error, t_interval


def difference(first: Representation, second: Representation, task: str) -> list[Estimate]:
    """First minus second on the task "p_s" or "p_i", for each n.

    Both jackknives left out the same items in the same order, so whatever the choice of items does
    to both cancels. The errors of sampling probes are added as if they did not.
    """
    gaps = getattr(first, task) - getattr(second, task)
    replicates = getattr(first.replicates, task) - getattr(second.replicates, task)
    if not len(replicates):
        return [Estimate(float(gap), np.nan, np.nan) for gap in gaps]
    of_probes = np.hypot(getattr(first.sampling_error, task), getattr(second.sampling_error, task))
    errors = np.hypot(jackknife_error(replicates), of_probes)
    return [
        t_interval(gap, error, len(replicates)) for gap, error in zip(gaps, errors, strict=True)
    ]


def picked(representations: list[Representation], which: str | int) -> Representation:
    """A representation by its name, or by its position from 0."""
    count = len(representations)
    if isinstance(which, Integral):
        if not -count <= which < count:
            raise InputError(
                f"There is no representation {which}. Give a name, or a position from 0 to "
                f"{count - 1}."
            )
        return representations[int(which)]
    names = [representation.name for representation in representations]
    if which not in names:
        raise unknown("representation", which, names)
    return representations[names.index(str(which))]
