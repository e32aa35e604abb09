import numpy as np
import pandas as pd
import pytest

from semres_book.experiment import as_parameters, unpack_tables
from semres_book.language.hidden_states import evidence, experiment
from semres_book.language.hidden_states.layers import measure_layers
from semres_book.language.hidden_states.parameters import Parameters
from semres_book.language.hidden_states.stimuli import sentences
from semres_book.publishing import records


@pytest.fixture(scope="module")
def planted():
    """The measured rows of made-up layers, by the name of what each encodes."""
    stimuli = sentences(80, seed=0)
    year = stimuli.coordinates
    digits = np.eye(10)[year[:, None] // [1000, 100, 10, 1] % 10].reshape(len(year), -1)
    rng = np.random.default_rng(0)
    states = {
        "time": np.exp(-(((year[:, None] - np.arange(1200, 2001, 20)) / 100) ** 2)),
        "digits": digits,
        "digits, redrawn": 10 * digits @ rng.normal(size=(40, 300)),
        "noise": rng.normal(size=(len(year), 40)),
    }
    return unpack_tables([measure_layers(states, stimuli, 0)])["layers"].set_index("layer")


def model(planted, trained, untrained):
    """A model of one layer, and its untrained twin."""
    rows = planted.loc[[trained, untrained]]
    return pd.DataFrame(rows).assign(
        weights=["trained", "untrained"], model="made up", space="year"
    )


@pytest.mark.parametrize(
    "trained, untrained, effect",
    [
        ("time", "digits", "helps"),
        ("digits", "time", "hurts"),
        ("digits, redrawn", "digits", "unclear"),
    ],
)
def test_training_counts_only_if_it_changes_the_code(planted, trained, untrained, effect):
    assert evidence.training_effects(model(planted, trained, untrained)).training.tolist() == [
        effect
    ]


def test_structure_is_found_in_a_code_for_time_and_not_in_noise(planted):
    said = evidence.findings(model(planted, "time", "noise"))
    assert "in 1 of 1 trained layers, and in 0 of 1 untrained" in said


@pytest.mark.parametrize("code, count", [("time", 0), ("digits", 1)])
def test_a_code_for_digits_has_structure_but_does_not_pass_for_time(planted, code, count):
    said = evidence.findings(model(planted, code, "noise"))
    assert "in 1 of 1 trained layers, and" in said
    assert f"more closely than time in {count} of 1" in said


def test_a_slice_of_the_recorded_hidden_states_is_reproduced(downloaded, without_null):
    record = records.read(records.committed("hidden_states"))
    name = downloaded("google/flan-t5-base")
    parameters = as_parameters(Parameters, record.run["parameters"] | {"device": "cpu"})
    rerun = unpack_tables([experiment.one_model(name, True, parameters)])["layers"]
    stored = record.tables["layers"].query("model == @name")
    assert rerun.p_s.tolist() == pytest.approx(stored.p_s.tolist(), abs=1e-3)
    assert set(rerun.weights) == {"trained", "untrained"}
