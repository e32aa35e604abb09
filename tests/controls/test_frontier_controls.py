from functools import cache

import pandas as pd
import pytest

from semres.scoring import kernels
from semres.scoring.spaces import grid_distance
from semres_book.theorems.frontier import experiment
from semres_book.theorems.frontier.evidence import evidence


@cache
def families(floor):
    return experiment.families([2], [floor])


def with_a_network(stated_floor, true_floor):
    """The families, and a network with an exponential kernel whose floor may be misjudged."""
    distance = grid_distance(50, periodic=True)
    scores = experiment.with_floor(
        kernels.exponential(distance, 0.04)[None], distance, 2, true_floor
    )
    network = pd.DataFrame([{"n": 2, "noise": stated_floor, "kernel": "toy network"} | scores])
    return evidence(pd.concat([families(stated_floor), network]))


@pytest.mark.control("any-model")
def test_the_step_is_the_best_kernel_only_above_a_high_floor(judge):
    judge(evidence(families(0.5)), evidence(families(0.01)))


@pytest.mark.control("one-front")
def test_a_network_that_dips_below_the_floor_is_seen_to_pass_the_frontier(judge):
    judge(with_a_network(0.01, 0.01), with_a_network(0.01, 0.001))
