import numpy as np
import pandas as pd
import pytest
import sympy as sp
import torch

import semres
from semres import InputError
from semres.experiments import bridge, description_length, visual_complexity
from semres.experiments.birds import photographs
from semres.experiments.outcome import unmarked
from semres.experiments.rules_and_similarity import probes
from semres.experiments.visual import analysis, objects, scratch, sets
from semres.inputs.datasets import DATA_SETS
from semres.models.feature_maps import LastMap
from semres.publishing import records
from semres.scoring.spaces import grid_distance
from semres.theory.symbolic import attributes
from settings import values

CPU = torch.device("cpu")


def test_the_symbolic_equations_are_the_librarys():
    given = sp.Matrix([[10, 60, 30], [1, 10, 89], [1, 50, 49]]) / 100
    found = attributes.reversals(given, sp.Matrix([2, 0, 8]) / 10)
    numbers = np.array(given, float)
    for equation, exact in ((2, found["Eq. 3"].exact), (3, found["Eq. 3"].other)):
        roa = semres.concepts.roa(numbers, range(3), equation=equation)
        assert np.exp(roa[0, :2]) == pytest.approx(np.array(exact, float))
    posterior = semres.concepts.generalization([[2, 0, 8]], numbers, range(3))
    assert posterior[:2] == pytest.approx(np.array(found["Eq. 4"].exact, float))


def test_a_wrong_posterior_fails_the_derivation(monkeypatch):
    attributes.marginal(2, 2)
    monkeypatch.setattr(
        attributes, "EQ_4_LINE_2", attributes.prior * attributes.own / attributes.rivals
    )
    with pytest.raises(ArithmeticError, match="Eq. 1"):
        attributes.marginal(2, 2)


def test_the_small_resnet_ends_in_a_7_by_7_map():
    assert scratch.small_resnet()(torch.zeros(2, 3, 56, 56)).shape[2:] == (7, 7)


@pytest.mark.parametrize("network", ["small", "resnet18"])
def test_training_is_cached_and_never_sees_a_test_image(tmp_path, monkeypatch, network):
    monkeypatch.setattr(scratch, "cache_home", lambda: tmp_path)
    images, settings = sets.rendered(2, 9), values("description_length", epochs=3, network=network)
    seen, batches = [], scratch.batches
    monkeypatch.setattr(
        scratch, "batches", lambda x, groups, d: seen.extend(groups) or batches(x, groups, d)
    )
    first = [
        (one.epoch, one.classifier.weight.sum().item())
        for one in scratch.snapshots(images, 0, settings, CPU)
    ]
    (last,) = scratch.snapshots(images, 0, settings, CPU, only_last=True)
    assert [epoch for epoch, _ in first] == [0, 1, 2, 3] and len({total for _, total in first}) == 4
    assert len(seen) == 3 and last.classifier.weight.sum().item() == first[-1][1]
    assert set(np.concatenate(seen)) == set(np.flatnonzero(~last.test))


def test_analogies_are_solved_by_a_compositional_code_and_not_by_a_holistic_one():
    assert len(probes.quadruples(objects.HOME)) == 8 * 3 * 3
    parts = pd.get_dummies(pd.DataFrame(objects.HOME)).to_numpy(float)
    for code, expected in ((parts, 1), (np.eye(8), 1 / 5)):
        assert probes.analogy_accuracy(code[:, None].repeat(2, 1), objects.HOME) == pytest.approx(
            expected
        )


def test_masks_of_tuned_attributes_act_as_a_resolution_and_random_masks_do_not():
    truth = grid_distance(16, periodic=True)
    likelihood = (2 - truth).repeat(4, axis=1)
    scores = bridge.masked_scores(likelihood / likelihood[0].sum(), truth, np.random.default_rng(0))
    tuned, random = (scores[scores.order == order].p_s.to_numpy() for order in ("Eq. 2", "random"))
    assert tuned.max() > max(tuned[0], tuned[-1], random.max()) + 0.15


def test_copies_of_a_few_points_fool_the_two_lines_test():
    assert analysis.false_us(range(6), 100, 20) > 0.5 > 0.2 > analysis.false_us(range(60), 1, 20)


def test_missing_or_small_sets_are_named(tmp_path):
    settings = values("visual_complexity", folder=str(tmp_path), sets=["mine"])
    with pytest.raises(InputError, match="missing.*mine"):
        sets.load_all(settings)
    (tmp_path / "mine").mkdir()
    with pytest.raises(InputError, match="0 classes with 60 images"):
        sets.load_all(settings)


def recorded(name):
    record = records.read(records.committed(name))
    return record.tables, record.run["parameters"]


def test_a_slice_of_the_recorded_entropies_is_reproduced():
    tables, settings = recorded("visual_complexity")
    found = visual_complexity.entropies(sets.rendered(1, settings["images"]), settings["sizes"])
    rows = tables["entropy"][tables["entropy"].concept == found.concept.iloc[0]]
    assert found.pairs.tolist() == pytest.approx(rows.pairs.tolist(), abs=1e-3)


def test_a_slice_of_the_recorded_lengths_is_reproduced(downloaded):
    tables, settings = recorded("description_length")
    backbone = LastMap(downloaded(settings["backbone"]))
    found = unmarked([description_length.graded("parts", 10, lambda: backbone, settings, CPU)])[
        "graded"
    ]
    rows = tables["graded"].query("family == 'parts' and level == 10")
    assert found.balanced_area.tolist() == pytest.approx(rows.balanced_area.tolist(), abs=0.2)
    assert found.complexity.tolist() == pytest.approx(rows.complexity.tolist(), abs=1e-3)


def test_a_slice_of_the_recorded_generalization_is_reproduced(downloaded, data_set):
    data_set("peterson")
    tables, settings = recorded("rules_and_similarity")
    tests = probes.Probes(settings["backbone_size"], settings["pictures"], settings["objects"])
    found = tests.scores(LastMap(downloaded(settings["backbone"])), CPU)
    assert found == pytest.approx(tables["frozen"].iloc[0].to_dict(), abs=0.005)


def test_a_slice_of_the_recorded_bridge_is_reproduced(downloaded, data_set):
    data_set(*bridge.DATA)
    tables, settings = recorded("bridge")
    birds = photographs.load(*(DATA_SETS[name].paths[0] for name in bridge.DATA))
    assert birds.fingerprints == records.read(records.committed("bridge")).run["data"]
    found = bridge.trace("hue", 0, birds, LastMap(downloaded(settings["backbone"])), settings, CPU)
    rows = tables["scores"].query("space == 'hue' and seed == 0")
    assert found.p_s.tolist() == pytest.approx(rows.p_s.tolist(), abs=0.005)
