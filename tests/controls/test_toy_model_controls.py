"""Weights are planted so that a network's kernel is known, and then scored as trained ones are."""

import numpy as np
import pytest

from semres.experiments.toy import LOSSES, STIMULI
from semres_book.toy.toy_model import measure
from semres_book.toy.toy_model_evidence import Runs, evidence

SEEDS = range(4)
LATENT = 2 * STIMULI + 1


def tent(reach, floor=0.0, periodic=True):
    """Embeddings whose similarity falls linearly to `floor` over `reach` stimuli."""
    offset = np.arange(LATENT - 1) - np.arange(STIMULI)[:, None]
    if periodic:
        offset[:, :STIMULI] %= STIMULI
        offset[:, STIMULI:] = -1
    boxes = ((offset >= 0) & (offset < reach)) * np.sqrt((1 - floor) / reach)
    return np.column_stack([boxes, np.full(STIMULI, np.sqrt(floor))])


def clusters(size):
    """Stimuli are identical within a cluster and unrelated between: a floor that is all patches."""
    return np.eye(LATENT)[np.arange(STIMULI) % (STIMULI // size)]


UNTRAINED = tent(1, floor=0.9)
AS_THE_PAPER_SAYS = {
    "reconstruction": [tent(1, 0.3), tent(1, 0.1)],
    "circle": [tent(15), tent(8)],
    "segment": [tent(15, periodic=False), tent(8, periodic=False)],
}


def planted(**changed):
    """Runs that start untrained and pass through the given weights. Seeds differ by 5% noise."""
    paths = AS_THE_PAPER_SAYS | changed
    weights = np.array([[UNTRAINED, *paths[loss]] for loss in LOSSES]).swapaxes(0, 1)[:, :, None]
    jitter = np.random.default_rng(0).normal(1, 0.05, (3, len(LOSSES), len(SEEDS), STIMULI, LATENT))
    noisy = weights * jitter
    tables = measure(np.maximum(noisy @ noisy.swapaxes(-1, -2), 0), SEEDS, epochs=2)
    return Runs(tables["scores"], tables["ends"])


def world(floors=(0.2, 0.05), released=None, **changed):
    """The chapter's evidence. `floors` are where a narrower and a wider network stop."""
    text = planted(**changed)
    narrow, wide = (planted(reconstruction=[tent(1, 0.3), tent(1, floor)]) for floor in floors)
    recipes = {"the text": text, "the released code": released or text}
    return evidence(recipes, {5: narrow, 10: text, 20: wide})


@pytest.fixture(scope="module")
def true_world():
    return world()


@pytest.mark.control("toy-reconstruction")
def test_a_network_that_gains_on_both_tasks_has_not_only_learnt_to_identify(judge, true_world):
    judge(true_world, world(reconstruction=[tent(25), tent(8)]))


@pytest.mark.control("toy-prediction")
def test_the_mean_of_a_patchy_floor_does_not_predict_the_end(judge, true_world):
    judge(true_world, world(reconstruction=[tent(1, 0.3), clusters(10)]))


@pytest.mark.control("toy-resolution")
def test_zeros_that_ignore_distance_are_no_resolution(judge, true_world):
    judge(true_world, world(circle=[tent(25), tent(1)]))


@pytest.mark.control("toy-circle")
def test_a_network_that_gets_worse_at_both_tasks_has_made_no_trade(judge, true_world):
    judge(true_world, world(circle=[tent(15), tent(15, floor=0.2)]))


@pytest.mark.control("toy-curve", "toy-segment", "toy-resolution")
def test_a_linear_kernel_on_a_floor_falls_behind_the_curve_and_the_segment(judge, true_world):
    judge(true_world, world(circle=[tent(25, floor=0.1), tent(15, floor=0.1)]))


@pytest.mark.control("toy-width")
def test_a_gain_from_the_narrowest_to_the_widest_does_not_hide_a_loss_between(judge, true_world):
    judge(true_world, world(floors=(0.2, 0.15)))


@pytest.mark.control("toy-curve")
def test_the_released_codes_runs_count_too(judge, true_world):
    judge(true_world, world(released=planted(circle=[tent(25), tent(15, floor=0.1)])))
