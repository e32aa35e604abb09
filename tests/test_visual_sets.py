"""The image sets, networks and tests that the chapters on the second paper share."""

import numpy as np
import pandas as pd
import pytest
import torch
from scipy.stats import pearsonr

from semres import InputError
from semres_book.concepts import analysis, objects, probes, progress, scratch, sets
from semres_book.concepts.parameters import SetParameters

CPU = torch.device("cpu")


def test_the_small_resnet_ends_in_a_7_by_7_map():
    assert scratch.small_resnet()(torch.zeros(2, 3, 56, 56)).shape[2:] == (7, 7)


def test_analogies_are_solved_by_a_compositional_code_and_not_by_a_holistic_one():
    assert len(probes.quadruples(objects.HOME)) == 8 * 3 * 3
    parts = pd.get_dummies(pd.DataFrame(objects.HOME)).to_numpy(float)
    for code, expected in ((parts, 1), (np.eye(8), 1 / 5)):
        assert probes.analogy_accuracy(code[:, None].repeat(2, 1), objects.HOME) == pytest.approx(
            expected
        )


def test_copies_of_a_few_points_fool_the_two_lines_test():
    assert analysis.false_us(range(6), 100, 20) > 0.5 > 0.2 > analysis.false_us(range(60), 1, 20)


@pytest.fixture
def batches_seen(tmp_path, monkeypatch):
    """The rows of every training batch, with an empty cache of networks."""
    monkeypatch.setattr(scratch, "cache_home", lambda: tmp_path)
    seen, batches = [], scratch.batches
    monkeypatch.setattr(
        scratch, "batches", lambda x, groups, d: seen.extend(groups) or batches(x, groups, d)
    )
    return seen


def trained_sums(recipe):
    networks = scratch.snapshots(sets.rendered(2, 9), 0, recipe, CPU)
    return {one.epoch: one.classifier.weight.sum().item() for one in networks}


@pytest.mark.parametrize("network", ["small", "resnet18"])
def test_training_is_cached_and_never_sees_a_test_image(batches_seen, network):
    recipe = scratch.Recipe(network, 56, 3, 32, [0, 1, 2, 3])
    first = trained_sums(recipe)
    (last,) = scratch.snapshots(sets.rendered(2, 9), 0, recipe, CPU, only_last=True)
    assert list(first) == [0, 1, 2, 3] and len(set(first.values())) == 4
    assert len(batches_seen) == 3 and last.classifier.weight.sum().item() == first[3]
    assert set(np.concatenate(batches_seen)) == set(np.flatnonzero(~last.test))


def test_killed_training_resumes_and_a_damaged_network_is_trained_again(
    batches_seen, tmp_path, monkeypatch
):
    recipe = scratch.Recipe("small", 56, 4, 32, [0, 1, 4])
    unbroken = trained_sums(recipe)
    (cached,) = (tmp_path / "networks").iterdir()
    cached.write_bytes(b"")
    monkeypatch.setattr(progress, "SECONDS", 0)
    save = scratch._save

    def die_after_epoch_2(path, content):
        save(path, content)
        if content.get("epoch") == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(scratch, "_save", die_after_epoch_2)
    with pytest.raises(KeyboardInterrupt):
        trained_sums(recipe)
    assert trained_sums(recipe) == unbroken and len(batches_seen) == 2 * 4


def test_a_layer_keeps_its_progress_and_survives_a_damaged_file(tmp_path, monkeypatch):
    monkeypatch.setattr(progress, "SECONDS", 0)
    x, label, path = np.random.default_rng(0).random((30, 4)), np.arange(30) % 2, tmp_path / "p.npy"
    path.touch()
    weight, bias = progress.resumable_layer(x, label, path)
    assert np.load(path).reshape(2, 5)[:, -1] == pytest.approx(bias)
    assert progress.resumable_layer(x, label, path)[0] == pytest.approx(weight, abs=1e-3)


def test_selectivity_runs_from_shared_attributes_to_private_ones():
    label = torch.tensor([0, 0, 3, 3, 5])
    assert scratch.selectivity(torch.ones(5, 4), label).item() == pytest.approx(0)
    assert scratch.selectivity(torch.eye(6)[label][:, [0, 3, 5]], label).item() == pytest.approx(1)


def test_views_of_one_eth80_object_stay_on_one_side(tmp_path):
    for kind, specimen, view in np.ndindex(2, 3, 2):
        path = tmp_path / f"kind{kind}" / f"kind{kind}{specimen}-090-{view}.png"
        path.parent.mkdir(exist_ok=True)
        objects.render(objects.HOME[kind], (specimen, view)).save(path)
    images = sets.load("eth80", tmp_path, 2, 6)
    names = [path.name[:6] for path in images.images.paths]
    assert len(set(zip(names, images.groups, strict=True))) == len(set(images.groups)) == 6


def test_a_partial_correlation_is_that_of_the_inverse_covariance():
    x = np.random.default_rng(0).normal(size=(40, 3)) @ np.triu(np.ones((3, 3)))
    precision = np.linalg.inv(np.cov(x.T))
    expected = -precision[0, 1] / np.sqrt(precision[0, 0] * precision[1, 1])
    assert analysis.partial_correlation(*x.T).value == pytest.approx(expected)
    plain = analysis.partial_correlation(x[:, 0], x[:, 1])
    assert (plain.low, plain.high) == pytest.approx(
        pearsonr(x[:, 0], x[:, 1]).confidence_interval()
    )


def test_missing_or_small_sets_are_named(tmp_path):
    settings = SetParameters(["mine"], str(tmp_path), classes=8, images=60)
    with pytest.raises(InputError, match="missing.*mine"):
        sets.load_all(settings)
    (tmp_path / "mine").mkdir()
    with pytest.raises(InputError, match="0 classes with 60 images"):
        sets.load_all(settings)
