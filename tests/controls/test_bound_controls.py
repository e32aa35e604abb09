from functools import cache

import numpy as np
import pandas as pd
import pytest

import semres
from semres.scoring import kernels
from semres.scoring.spaces import grid_distance
from semres.theory import best_resolution
from semres_book.theorems import bound, frontier
from settings import method


@cache
def found(true_floor=0.1, best=semres.theory.bound):
    """Models that are said to have a floor of 0.1, and a candidate for the best p_S."""
    cell = method("bound")
    models = bound.random_models(cell.random_model, cell.KINDS, [true_floor], 30, seed=0)
    area = 2 * np.log(2)
    rates = bound.rates(
        lambda reach: area / (reach + np.pi**2 / (2 * area)), lambda reach: area / reach, best
    )
    return bound.evidence(bound.with_margins(models.assign(noise=0.1)), rates)


@pytest.mark.control("every-model")
def test_models_whose_floor_is_a_little_lower_than_stated_are_seen_to_pass_the_bound(judge):
    judge(found(), found(true_floor=0.08))


@pytest.mark.control("slow-rate")
def test_the_best_step_does_not_follow_the_rate(judge):
    judge(found(), found(best=lambda noise: best_resolution(2, noise).p_s))


@cache
def families(floor):
    return frontier.families([2], [floor])


def with_a_network(stated_floor, true_floor):
    """The families, and a network with an exponential kernel whose floor may be misjudged."""
    distance = grid_distance(50, periodic=True)
    g = true_floor + (1 - true_floor) * kernels.exponential(distance, 0.04)
    scores = vars(semres.score(g, distance))
    network = pd.DataFrame([{"n": 2, "noise": stated_floor, "kernel": "network"} | scores])
    return frontier.evidence(pd.concat([families(stated_floor), network]))


@pytest.mark.control("any-model")
def test_the_step_is_the_best_kernel_only_above_a_high_floor(judge):
    judge(frontier.evidence(families(0.5)), frontier.evidence(families(0.01)))


@pytest.mark.control("one-front")
def test_a_network_that_dips_below_the_floor_is_seen_to_pass_the_frontier(judge):
    judge(with_a_network(0.01, 0.01), with_a_network(0.01, 0.001))
