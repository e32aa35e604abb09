"""Made-up layers, each with a known code for years, go through the real measurement."""

import numpy as np
import pytest

from semres_book.experiment import unpack_tables
from semres_book.language.hidden_states import measure_layers, sentences
from semres_book.language.hidden_states_evidence import evidence, training_effects
from settings import method


@pytest.fixture(scope="module")
def planted():
    """The measured rows of made-up layers, by the name of what each encodes."""
    stimuli = sentences(method("hidden_states").sentence, 80, seed=0)
    year = stimuli.coordinates
    digits = np.eye(10)[year[:, None] // [1000, 100, 10, 1] % 10].reshape(len(year), -1)
    rng = np.random.default_rng(0)
    states = {
        "time": np.exp(-(((year[:, None] - np.arange(1200, 2001, 20)) / 100) ** 2)),
        "digits": digits,
        "digits, redrawn": 10 * digits @ rng.normal(size=(40, 300)),
        "leading digits": digits * np.repeat([8, 4, 2, 1], 10) @ rng.normal(size=(40, 300)),
        "noise": rng.normal(size=(len(year), 40)),
    }
    return unpack_tables([measure_layers(states, stimuli, 0)])["layers"].set_index("layer")


def model(planted, trained, untrained):
    """A model of one layer, and its untrained twin."""
    rows = planted.loc[[trained, untrained]].reset_index()
    return rows.assign(weights=["trained", "untrained"], model="made up", space="year")


@pytest.mark.control("hidden-years")
@pytest.mark.parametrize(
    "rival", [("digits", "noise"), ("leading digits", "digits"), ("time", "time")]
)
def test_a_learnt_order_is_told_from_digits_and_from_one_that_was_there(judge, planted, rival):
    judge(evidence(model(planted, "time", "digits")), evidence(model(planted, *rival)))


@pytest.mark.control("hidden-training")
@pytest.mark.parametrize("trained, effect", [("noise", "hurts"), ("digits, redrawn", "unclear")])
def test_training_counts_only_if_it_improves_the_code(judge, planted, trained, effect):
    rival = model(planted, trained, "digits")
    judge(evidence(model(planted, "time", "digits")), evidence(rival))
    assert training_effects(rival).training.tolist() == [effect]


@pytest.mark.control("hidden-untrained")
def test_an_untrained_kernel_is_told_from_one_that_only_training_brings(judge, planted):
    judge(evidence(model(planted, "time", "digits")), evidence(model(planted, "time", "noise")))
