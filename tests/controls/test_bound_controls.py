from functools import cache

import numpy as np
import pytest

from semres.theory import best_resolution, bound
from semres_book.theorems.bound import experiment
from semres_book.theorems.bound.evidence import evidence


@cache
def found(true_floor=0.1, best=bound):
    """Models that are said to have a floor of 0.1, and a candidate for the best p_S."""
    models = experiment.random_models(true_floor, 30, seed=0).assign(noise=0.1)
    area = 2 * np.log(2)
    rates = experiment.rates(
        lambda reach: area / (reach + np.pi**2 / (2 * area)), lambda reach: area / reach, best
    )
    return evidence(experiment.with_margins(models), rates)


@pytest.mark.control("every-model")
def test_models_whose_floor_is_a_little_lower_than_stated_are_seen_to_pass_the_bound(judge):
    judge(found(), found(true_floor=0.08))


@pytest.mark.control("slow-rate")
def test_the_best_step_does_not_follow_the_rate(judge):
    judge(found(), found(best=lambda noise: best_resolution(2, noise).p_s))
