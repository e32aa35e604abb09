import numpy as np
import pandas as pd
import pytest

import tiny_models
from semres.models.pretrained import load_encoder
from semres_book.experiment import unpack_tables
from semres_book.language import hidden_states_evidence as evidence
from semres_book.language.hidden_states import (
    measure_layers,
    one_model,
    pictures,
    pooled_layers,
    sentences,
)
from settings import method, recorded

METHOD = method("hidden_states")


@pytest.fixture(scope="module")
def planted():
    """The measured rows of made-up layers, by the name of what each encodes."""
    stimuli = sentences(METHOD.sentence, 80, seed=0)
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


def test_the_notebooks_pooling_sees_each_sentences_own_tokens_and_no_padding(tmp_path):
    encoder = load_encoder(tiny_models.language_model(tmp_path, "llama"), True, "cpu")
    texts = ["Alice", "Alice was born in 1500"]

    def with_count(tokens):
        return np.append(tokens.max(axis=0), len(tokens))

    together = pooled_layers(encoder, texts, with_count)
    alone = [pooled_layers(encoder, [text], with_count) for text in texts]
    for layer, rows in together.items():
        assert rows[0, -1] < rows[1, -1]
        assert rows == pytest.approx(np.vstack([one[layer] for one in alone]), abs=1e-5)


@pytest.mark.parametrize(
    "name, space", [("google/flan-t5-base", "year"), ("facebook/dinov2-small", "hue")]
)
def test_the_notebooks_method_gives_a_slice_of_the_record(name, space, downloaded, without_null):
    tables, settings = recorded("hidden_states")
    years = sentences(METHOD.sentence, settings.years, settings.seed)
    hues, _ = pictures(METHOD.disc, settings.hues, settings.grid)
    stimuli = [years if space == "year" else hues]
    rerun = one_model(downloaded(name), stimuli, METHOD.pool, settings.replace(device="cpu"))
    rerun = unpack_tables([rerun])["layers"]
    stored = tables["layers"].query("model == @name and space == @space")
    assert rerun.p_s.tolist() == pytest.approx(stored.p_s.tolist(), abs=1e-3)
    assert set(rerun.weights) == {"trained", "untrained"}
