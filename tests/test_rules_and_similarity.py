import pytest
import torch

from semres.models.feature_maps import LastMap
from semres_book.concepts import probes
from settings import drawn_from, recorded

CPU = torch.device("cpu")


def test_a_slice_of_the_recorded_generalization_is_reproduced(downloaded, data_set):
    data_set("peterson")
    tables, settings = recorded("rules_and_similarity")
    tests = probes.Probes(settings.backbone_size, settings.pictures, settings.objects)
    found = tests.scores(LastMap(downloaded(settings.backbone)), CPU)
    assert found == pytest.approx(tables["frozen"].iloc[0].to_dict(), abs=0.005)


def test_a_run_stored_before_calibration_is_drawn(tmp_path):
    def as_released(table):
        return table[[name for name in table if "calibrated" not in name]]

    assert (
        drawn_from("rules_and_similarity", as_released, tmp_path)["printed-correlations"]
        == "reproduced"
    )
