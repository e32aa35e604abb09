from functools import cache

import numpy as np
import pytest

from semres.scoring import kernels
from semres_book.theorems.dimensions import experiment
from semres_book.theorems.dimensions.evidence import evidence

MOST = 3


@cache
def world(kernel):
    curves = experiment.curves(MOST, kernel)
    return evidence(curves, experiment.at_one_resolution(MOST, 0.31, kernel))


def shepard(distance, resolution, _):
    """Unlimited precision: however far two items are, the nearer is the more similar."""
    return np.exp(-distance / np.maximum(resolution, 0.2))


@pytest.mark.control("dimensions-curve")
def test_the_step_kernels_one_curve_is_not_taken_for_a_shift(judge):
    judge(world(kernels.linear), world(kernels.step))


@pytest.mark.control("dimensions-generalization", "dimensions-fixed")
def test_without_a_resolution_more_dimensions_raise_generalization(judge):
    judge(world(kernels.linear), world(shepard))
