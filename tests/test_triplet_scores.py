from itertools import permutations, product

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

from semres import InputError
from semres.scoring.triplets import Triplets

LABEL = np.array([3, 0, 0, 5, 3, 2, 2, 2, 5, 0, 3, 3])


def luce(mine, other):
    return 0.5 if mine + other == 0 else mine / (mine + other)


def listed(near, truth):
    samples_of = {kind: np.flatnonzero(kind == LABEL) for kind in set(LABEL)}
    p_s = [
        np.mean(
            [
                luce(near[p, a], near[p, b])
                for p, a, b in product(samples_of[P], samples_of[A], samples_of[B])
            ]
        )
        * (1 + np.sign(truth[P, B] - truth[P, A]))
        for P, A, B in permutations(samples_of, 3)
    ]
    p_i = [
        np.mean(
            [
                luce(near[p, a], near[p, b])
                for p, a in permutations(samples_of[A], 2)
                for b in samples_of[B]
            ]
        )
        for A, B in permutations(samples_of, 2)
    ]
    return np.mean(p_s), np.mean(p_i)


def test_every_threshold_scores_what_listing_the_triplets_gives():
    rng = np.random.default_rng(0)
    truth = squareform(rng.integers(1, 4, 15)).astype(float)  # many ties
    distance = pdist(rng.integers(0, 4, (len(LABEL), 2)))  # and tied thresholds
    steps = Triplets(LABEL, truth).sweep(distance)
    assert list(steps.threshold[1:]) == list(np.unique(distance))
    for threshold, p_s, p_i in zip(steps.threshold, steps.p_s, steps.p_i, strict=True):
        assert (p_s, p_i) == pytest.approx(listed(1.0 * (squareform(distance) <= threshold), truth))


def test_ball_mass_is_the_share_of_pairs_when_classes_are_equal():
    distance = pdist(np.random.default_rng(1).random((12, 2)))
    steps = Triplets(np.arange(12) % 4, 1 - np.eye(4)).sweep(distance)
    at = steps.at("threshold", np.array([0, 0.3, 9]))
    assert at.b == pytest.approx([0, (distance <= 0.3).mean(), 1])
    assert steps.at("b", np.array([0.5])).threshold == np.sort(distance)[32]


def test_a_class_with_one_sample_is_refused():
    with pytest.raises(InputError, match="2 test images"):
        Triplets(np.array([0, 0, 1, 1, 2]), 1 - np.eye(3))
