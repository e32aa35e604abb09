import numpy as np
import pytest
import torch

from semres.concepts.splits import held_out
from semres.models.feature_maps import LastMap, activations
from semres.models.vision import Squares
from semres_book.concepts import birds
from semres_book.concepts.new_concepts import hierarchy
from semres_book.concepts.new_concepts.top_attributes import chance_to_outrank
from semres_book.publishing import records
from settings import recorded

CPU = torch.device("cpu")


def test_unrelated_concepts_score_a_third_however_noisy_their_means():
    rng = np.random.default_rng(0)
    for noise in (0, 2):
        draws = rng.normal(size=(50, 1, 4, 2000)) + rng.normal(0, noise, (50, 3, 4, 2000))
        similarity, rule = np.mean([hierarchy.prediction_errors(means) for means in draws], axis=0)
        assert similarity / (similarity + rule) == pytest.approx(1 / 3, abs=0.01)


def test_a_slice_of_the_recorded_top_attributes_is_reproduced(downloaded, data_set):
    """One species against a fifth of the other test photographs, which gives nearly the same area."""
    data_set(*birds.DATA)
    tables, settings = recorded("new_concepts")
    photographs, _ = birds.load(settings.birds)
    assert records.read(records.committed("new_concepts")).run["data"] == {
        "birds": photographs.fingerprint
    }
    test, own = (
        held_out(photographs.label, photographs.groups, settings.seed),
        photographs.label == 0,
    )
    rows = np.concatenate([np.flatnonzero(test & own), np.flatnonzero(test & ~own)[::5]])
    images = Squares(photographs.images, settings.backbone_size)
    peaks = activations(LastMap(downloaded(settings.backbone)), images, CPU, rows).peak
    for row in tables["species"].query("network == 'pretrained' and concept == 0").itertuples():
        assert chance_to_outrank(peaks[:, row.attribute], own[rows]) == pytest.approx(
            row.top_one, abs=0.02
        )
