import numpy as np
import pytest

from semres import theory
from semres.scoring import kernels, spaces
from semres_book.theorems.simulated_checks import agreement, compare, linear_decay


@pytest.mark.parametrize("space", spaces.SPACES, ids=lambda space: space.name)
def test_ball_masses_match_the_points_that_a_space_draws(space):
    points = space.draw(np.random.default_rng(0), (2000,))
    radius = space.resolution(0.4)
    counted = (space.distance(points[:, None], points) <= radius).mean(axis=1)
    assert counted.mean() == pytest.approx(0.4, abs=0.015)
    assert counted.var() == pytest.approx(space.ball_mass(radius).var(), abs=0.002)


def test_simulation_confirms_the_step_kernel_with_noise_and_many_items():
    table = compare(
        spaces.SPACES, kernels.step, theory.step, [0.2, 0.6], 20_000, 0, [2, 5], [0, 0.2]
    )
    assert agreement(table).verdict == "agrees with"


def test_simulation_confirms_linear_decay_for_many_items():
    table = compare([spaces.CIRCLE], kernels.linear, linear_decay, [0.2, 1], 50_000, 0, [2, 3, 12])
    assert agreement(table).verdict == "agrees with"


def test_simulation_rejects_a_prediction_without_the_variance_term():
    def homogeneous(b, n, noise):
        return theory.step(b.mean())

    table = compare([spaces.GAUSSIAN], kernels.step, homogeneous, [0.6], 50_000, 0)
    assert agreement(table).verdict == "disagrees with"
