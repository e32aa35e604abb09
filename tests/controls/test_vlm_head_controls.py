"""Made-up tokens stand in for the encoder's, and go through the real training and test."""

import numpy as np
import pytest

from semres_book.vision.vlm_head.evidence import evidence
from semres_book.vision.vlm_head.experiment import TASKS, train_and_test
from settings import parameters

SMALL = parameters("vlm_head", steps=30, blocks=10, n=[4], trials=32, width=8)


def tokens_that_know(distances):
    """Each token is noise enough to memorise a trial by, and an angle from the probe's."""
    rng = np.random.default_rng(0)

    def read(scenes):
        angles = [np.append(0, distances(scene)) + rng.uniform(0, 7) for scene in scenes]
        return [
            np.column_stack([np.cos(angle), np.sin(angle), rng.normal(0, 0.02, (len(angle), 40))])
            for angle in angles
        ]

    return read


def world(read):
    return {task: train_and_test(task, read, SMALL) for task in TASKS}


@pytest.mark.control("head-does-tasks")
def test_a_head_that_sees_is_told_from_one_that_only_memorises(judge):
    rng = np.random.default_rng(1)
    seeing = world(tokens_that_know(lambda scene: 3 * scene.distance / scene.distance.max()))
    memorising = world(tokens_that_know(lambda scene: rng.uniform(0, 3, len(scene.distance))))
    leads = memorising["space"]["leads"].set_index(["taught", "images"])
    assert leads.low["right answers", "training"] > 0.3
    judge(*(evidence({task: one[task][task] for task in TASKS}) for one in (seeing, memorising)))
