import numpy as np
import pytest

from oracles import circle_steps
from semres.experiments.toy import runs
from semres.experiments.toy.recipe import LOSSES, Recipe
from semres_book.publishing import claims
from semres_book.toy.toy_model import analysis
from semres_book.toy.toy_model.evidence import evidence


def test_planted_noise_and_kernel_are_read_back():
    g = np.where(circle_steps(50) == 0, 3.0, 0.6)
    assert analysis.noise_level(g) == pytest.approx(0.2)
    kernel = analysis.circular_kernel(2 * np.exp(-circle_steps(50)))
    assert kernel.similarity.to_numpy() == pytest.approx(np.exp(-50 * kernel.offset.abs()))


def test_networks_that_are_still_near_chance_decide_nothing():
    short = runs.run(LOSSES, 3, 10, Recipe(), "cpu")
    found = evidence({"the text": short}, {10: short})
    for key in ("toy-circle", "toy-width", "toy-prediction", "toy-resolution", "toy-curve"):
        assert claims.load()[key].verdict(found[key]) == "inconclusive"
