import math

import numpy as np
import pytest

from semres import theory
from semres.scoring import homogeneous, kernels
from semres_book.theorems import dimensions
from semres_book.theorems.simulated_checks import agreement
from settings import method

KERNEL = method("dimensions").kernel


@pytest.mark.parametrize("count", range(1, 9))
def test_torus_balls_have_the_known_volumes(count):
    radius = 0.3 * count**0.9
    irwin_hall = sum(
        (-1) ** k * math.comb(count, k) * max(2 * radius - k, 0) ** count for k in range(count + 1)
    )
    assert homogeneous.torus(count, 1).ball_mass(radius)[0] == pytest.approx(
        irwin_hall / math.factorial(count), abs=2e-5
    )
    sphere = np.pi ** (count / 2) / math.gamma(count / 2 + 1) * 0.49**count
    assert homogeneous.torus(count, 2).ball_mass(0.49)[0] == pytest.approx(sphere, abs=2e-5)


@pytest.mark.parametrize("power", [1, 2])
def test_one_dimension_is_proposition_1(power):
    table = dimensions.scores(1, power, [0.001, 0.1, 0.31, 0.5], KERNEL)
    exact = theory.linear(2 * table.resolution)
    assert np.abs([table.p_s - exact.p_s, table.p_i - exact.p_i]).max() < 1e-5


@pytest.mark.parametrize("count, power", [(2, 1), (3, 2), (8, 1), (8, 2)])
def test_tori_are_within_a_thousandth_of_quasi_random_integration(count, power):
    from scipy.stats.qmc import Sobol

    gaps = Sobol(2 * count, seed=0).random_base2(19).reshape(-1, 2, count) / 2
    radius = homogeneous.torus(count, power).resolution(0.6)
    near, far = np.maximum(1e-300, 1 - np.sort(np.linalg.norm(gaps, power, axis=2)) / radius).T
    expected = (near / (near + far)).mean(), (1 / (1 + np.array([near, far]))).mean()
    assert tuple(
        dimensions.scores(count, power, [radius], KERNEL).loc[0, ["p_s", "p_i"]]
    ) == pytest.approx(expected, abs=1e-3)


def test_the_simulation_plays_the_kernel_that_it_is_given():
    linear, step = (dimensions.simulated(3, 20_000, 0, kernel) for kernel in (KERNEL, kernels.step))
    assert agreement(linear).passed and agreement(step).passed
    assert not agreement(linear.assign(p_i=step.p_i)).passed
