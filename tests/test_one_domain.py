from dataclasses import replace

import pytest
import torch

from semres_book.concepts import probes, scratch, sets
from semres_book.concepts.one_domain import experiment
from semres_book.experiment import unpack_tables
from settings import recorded

CPU = torch.device("cpu")


def test_a_slice_of_the_recorded_training_is_reproduced(data_set, tmp_path, monkeypatch):
    """The rate is constant, so a shorter run is the start of the recorded one."""
    data_set("peterson")
    monkeypatch.setattr(scratch, "cache_home", lambda: tmp_path)
    monkeypatch.setattr(experiment, "_CHECKS", 1)
    tables, settings = recorded("one_domain")
    tests = probes.Probes(settings.size, settings.pictures, settings.objects)
    images = sets.rendered(settings.classes, settings.images)
    short = replace(settings, steady_epochs=3)
    found = unpack_tables([experiment.steady(images, 0, lambda: tests, short, CPU)])["steady"]
    rows = tables["steady"].query("set == 'rendered' and network == 0 and epoch <= 3")
    scores = [*probes.KINDS, *probes.DOMAINS]
    assert found[scores].to_numpy()[0] == pytest.approx(rows[scores].to_numpy()[0], abs=0.005)
    # Another processor rounds differently, and training magnifies that.
    assert found[scores].to_numpy()[1] == pytest.approx(rows[scores].to_numpy()[1], abs=0.05)
