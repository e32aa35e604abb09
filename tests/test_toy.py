import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import torch

from oracles import brute_force, circle_steps, segment_steps
from semres import InputError
from semres.experiments import toy
from semres.experiments.toy import cache, network, runs
from semres.experiments.toy.recipe import LOSSES, Recipe


def plain_training(loss, seed, epochs, recipe):
    """A.8.1 with autograd and torch's own Adam, on the same samples."""
    rng = np.random.default_rng(seed)
    weights = torch.tensor(rng.uniform(0, 2, (50, recipe.latent)), requires_grad=True)
    adam = torch.optim.Adam([weights], lr=recipe.learning_rate)
    d = torch.tensor(circle_steps(50) if loss == "circle" else segment_steps(50))
    for _ in range(epochs):
        for p, a, b in torch.tensor(network.draw_triplets(rng)).split(128, dim=1):
            if loss == "reconstruction":
                value = ((weights[p] @ weights.T).relu() - torch.eye(50)[p]).square().sum(1).mean()
            else:
                ga, gb = ((weights[i] * weights[p]).sum(1).relu() + 1e-10 for i in (a, b))
                chance = torch.where(d[p, a] <= d[p, b], ga, gb) / (ga + gb)
                value = -chance.mean() / 2 if recipe.objective == "linear" else -chance.log().mean()
            adam.zero_grad()
            value.backward()
            adam.step()
    return weights.detach().numpy()


@pytest.mark.parametrize("objective", ["linear", "log"])
def test_batched_training_equals_autograd_and_torchs_adam(objective):
    recipe = Recipe(4, 0.02, objective)
    trained = runs.run(["segment", "reconstruction", "circle"], [3, 8], 3, recipe, "cpu")
    for loss in LOSSES:
        expected = plain_training(loss, 8, 3, recipe)
        assert trained.weights[loss][1, -1] == pytest.approx(expected, abs=2e-3)
        assert np.abs(expected - trained.weights[loss][1, 0]).max() > 0.3


@pytest.mark.parametrize("objective", ["linear", "log"])
def test_gradients_equal_autograds_where_the_relu_cuts(objective):
    rng = np.random.default_rng(0)
    weights = torch.tensor(rng.normal(size=(1, 50, 5)), requires_grad=True)
    cells = torch.tensor(
        network.triplet_cells(network.draw_triplets(rng)[:, None], circle_steps(50))
    )
    share, eye = torch.tensor(rng.random((1, 50, 1))), torch.eye(50, dtype=torch.double)
    output = (weights @ weights.mT).relu()
    near, far = output.flatten()[cells[0]] + 1e-10
    chance = near / (near + far)
    loss = -chance.mean() / 2 if objective == "linear" else -chance.log().mean()
    (loss + (share * (output - eye) ** 2).sum()).backward()
    with torch.no_grad():
        slopes = torch.empty(2, 1, 50, 50, dtype=torch.double)
        network.similarity_slope(output, cells, objective, slopes[0])
        network.reconstruction_slope(output, eye, share, slopes[1])
        assert torch.allclose(network.weight_gradient(slopes.sum(0), weights), weights.grad)


def test_triplets_are_distinct_and_uniform():
    rng = np.random.default_rng(0)
    triplets = np.concatenate([network.draw_triplets(rng) for _ in range(50)], axis=1)
    assert (np.diff(np.sort(triplets, axis=0), axis=0) > 0).all()
    assert all(np.abs(np.bincount(row) - 2000).max() < 200 for row in triplets)


def test_recorded_scores_equal_brute_force_on_the_weights():
    trained = runs.run(LOSSES, 2, 12, Recipe(learning_rate=0.03), "cpu")
    table = trained.scores.set_index(["loss", "seed", "epoch"])
    for loss in LOSSES:
        w = trained.weights[loss][1, 11].astype(float)
        d = segment_steps(50) if loss == "segment" else circle_steps(50)
        expected = brute_force(np.maximum(w @ w.T, 0), d, 2)
        assert tuple(table.loc[loss, 1, 11]) == pytest.approx(expected, abs=1e-10)


def test_a_seed_gives_the_same_run_whatever_it_is_batched_with():
    together = toy.train(seeds=3, epochs=5)
    pd.testing.assert_frame_equal(together, toy.train(seeds=3, epochs=5), check_exact=True)
    alone = toy.train(["segment"], seeds=[2], epochs=5)
    assert together.tail(6).p_s.to_numpy() == pytest.approx(alone.p_s.to_numpy(), abs=1e-6)
    assert together.groupby("seed").p_s.last().nunique() == 3


@pytest.mark.parametrize(
    "arguments, words",
    [
        ({"losses": ["cirle"]}, "Did you mean 'circle'"),
        ({"seeds": 0}, "seeds"),
        ({"seeds": [1, 1]}, "twice"),
        ({"epochs": -1}, "epochs"),
        ({"learning_rate": 0}, "learning_rate"),
        ({"learning_rate": 1e30, "epochs": 1}, "diverged"),
        ({"objective": "nll"}, "linear, log"),
        ({"device": "tpu"}, "auto, cuda"),
    ],
)
def test_bad_settings_are_refused(arguments, words):
    with pytest.raises(InputError, match=words):
        toy.train(**arguments)


@pytest.fixture
def trainings(tmp_path, monkeypatch):
    """An empty cache, and the list of the trainings that it starts."""
    started, training = [], runs.training

    def counted(*arguments):
        started.append(arguments)
        time.sleep(0.05)  # long enough for a rival to arrive
        return training(*arguments)

    monkeypatch.setattr(cache, "cache_home", lambda: tmp_path)
    monkeypatch.setattr(runs, "training", counted)
    return started


def shared(seeds=2, epochs=1, **recipe):
    return cache.shared_weights(seeds, epochs, Recipe(**recipe), "cpu")


def test_two_chapters_that_ask_at_once_train_once_and_get_the_plain_run(trainings):
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: shared(epochs=12), range(2))
    assert len(trainings) == 1
    assert np.array_equal(first, second)
    pd.testing.assert_frame_equal(
        runs.scored([first], LOSSES, range(2)).scores,
        toy.train(seeds=2, epochs=12),
        check_exact=True,
    )


def test_other_settings_or_code_train_again_and_old_files_go(trainings, tmp_path, monkeypatch):
    for settings in ({}, {"seeds": 1}, {"epochs": 2}, {"learning_rate": 0.1}):
        shared(**settings)
    monkeypatch.setattr(cache, "fingerprint", lambda path: "edited")
    shared(learning_rate=0.1)
    assert len(trainings) == 5
    assert len(list(tmp_path.glob("toy/*.npz"))) == cache.MOST_FILES


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: b"not an archive",
        lambda content: content[:1000],
        lambda content: content[:1000] + bytes(8) + content[1008:],
    ],
    ids=["empty", "foreign", "cut short", "changed"],
)
def test_a_damaged_file_is_trained_again(trainings, tmp_path, damage):
    expected = shared()
    (path,) = tmp_path.glob("toy/*.npz")
    path.write_bytes(damage(path.read_bytes()))
    assert np.array_equal(shared(), expected)
    assert np.array_equal(shared(), expected)
    assert len(trainings) == 2


def test_a_cache_that_cannot_be_written_only_costs_time(trainings, tmp_path):
    (tmp_path / "toy").write_text("a file where the folder should be")
    assert np.array_equal(shared(), shared())
    assert len(trainings) == 2
