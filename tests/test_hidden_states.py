import numpy as np
import pytest

import tiny_models
from semres.models.pretrained import load_encoder
from semres_book.experiment import unpack_tables
from semres_book.language.hidden_states import one_model, pictures, pooled_layers, sentences
from settings import method, recorded

METHOD = method("hidden_states")


def test_one_huge_token_does_not_rule_the_pooled_vector_and_an_empty_one_does_no_harm():
    tokens = np.array([[3000.0, 0], [0, 2], [0, 0]])
    assert METHOD.pool(tokens) == pytest.approx([2**0.5 / 3] * 2)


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
