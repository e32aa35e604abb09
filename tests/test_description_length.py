import numpy as np
import pytest
import torch

from semres_book.concepts import analysis
from semres_book.concepts.description_length import experiment
from semres_book.concepts.description_length.summary import Summary
from semres_book.experiment import unpack_tables
from settings import drawn_from, recorded

CPU = torch.device("cpu")


def test_a_slice_of_the_recorded_lengths_is_reproduced(downloaded):
    tables, settings = recorded("description_length")
    downloaded(settings.backbone)
    backbone = experiment.frozen_backbone(settings, CPU)
    found = unpack_tables([experiment.graded("parts", 10, backbone, settings)])["graded"]
    rows = tables["graded"].query("family == 'parts' and level == 10")
    for column in ("balanced_area", "calibrated_area"):
        assert found[column].tolist() == pytest.approx(rows[column].tolist(), abs=0.2)
    assert found.complexity.tolist() == pytest.approx(rows.complexity.tolist(), abs=1e-3)


def test_a_run_stored_before_calibration_is_drawn_and_decides_nothing(tmp_path):
    def as_released(table):
        return table[[name for name in table if "calibrated" not in name]]

    verdicts = drawn_from("description_length", as_released, tmp_path)
    assert set(verdicts.values()) == {"inconclusive"}
    assert "balanced" in (tmp_path / "figures" / "description_length" / "figure_4b.csv").read_text()


def test_where_accuracy_follows_complexity_a_planted_u_is_mostly_missed():
    """The limit on its power that the chapter states."""
    graded = Summary.of(recorded("description_length")[0]).graded
    parts = graded[(graded.family == "parts") & (graded.order == analysis.MAIN)]
    place = (parts.complexity - parts.complexity.min()) / np.ptp(parts.complexity)
    rng, found = np.random.default_rng(0), 0
    for _ in range(40):
        planted = parts.assign(length=-2 * abs(place - 0.5) + rng.normal(0, 0.4, len(parts)))
        found += analysis.count_shapes(analysis.u_tests(planted, "length", True), 0.025)["peaked"]
    assert found < 20
