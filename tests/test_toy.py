from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

from oracles import brute_force, circle_steps, segment_steps
from semres import InputError
from semres.experiments import toy
from semres.experiments.toy import LOSSES
from settings import method

CELL = method("toy_model")


def notebooks_recipe(objective="linear", latent=4, rate=0.02):
    loss = CELL.text_loss if objective == "linear" else CELL.released_loss
    return toy.Recipe(CELL.network, CELL.reconstruction_loss, loss, latent, rate)


def plain_training(loss, seed, epochs, recipe, objective):
    """The similarities after A.8.1's training of one network, on the same samples."""
    rng = np.random.default_rng(seed)
    weights = torch.tensor(rng.uniform(0, 2, (50, recipe.latent)), requires_grad=True)
    adam = torch.optim.Adam([weights], lr=recipe.learning_rate)
    d = torch.tensor(circle_steps(50) if loss == "circle" else segment_steps(50))
    for _ in range(epochs):
        for p, a, b in torch.tensor(toy.draw_triplets(rng)).split(128, dim=1):
            if loss == "reconstruction":
                value = ((weights[p] @ weights.T).relu() - torch.eye(50)[p]).square().sum(1).mean()
            else:
                ga, gb = ((weights[i] * weights[p]).sum(1).relu() + 1e-10 for i in (a, b))
                chance = torch.where(d[p, a] <= d[p, b], ga, gb) / (ga + gb)
                value = -chance.mean() / 2 if objective == "linear" else -chance.log().mean()
            adam.zero_grad()
            value.backward()
            adam.step()
    return (weights @ weights.T).relu().detach().numpy()


@pytest.mark.parametrize("objective", ["linear", "log"])
def test_batched_training_equals_a_plain_loop(objective):
    recipe, losses = notebooks_recipe(objective), ["segment", "reconstruction", "circle"]
    first, *_, last = toy.fit(recipe, losses, [3, 8], 3, "cpu")
    for place, loss in enumerate(losses):
        expected = plain_training(loss, 8, 3, recipe, objective)
        assert last[place, 1] == pytest.approx(expected, abs=5e-3)
        assert np.abs(expected - first[place, 1]).max() > 1


@pytest.mark.parametrize("objective", ["linear", "log"])
def test_train_has_the_same_network_and_losses_as_the_notebook(objective):
    recipe = notebooks_recipe(objective, rate=0.1)
    history = list(toy.fit(recipe, LOSSES, [0], 4, "cpu"))
    assert (history[-1] == 0).any(axis=(1, 2, 3)).all()  # the ReLU has cut
    named = toy.train(seeds=1, epochs=4, latent=4, learning_rate=0.1, objective=objective)
    pd.testing.assert_frame_equal(named, toy.score_epochs(history, LOSSES, [0]), check_exact=True)


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_train_works_where_gradients_are_off_and_leaves_them_off(mode):
    with mode():
        scores = toy.train(seeds=1, epochs=1)
        assert not torch.is_grad_enabled()
    pd.testing.assert_frame_equal(scores, toy.train(seeds=1, epochs=1))


@pytest.mark.parametrize(
    "change, words",
    [
        ({"similarity_loss": lambda near, far: (far - near).mean()}, "for each run and sample"),
        ({"reconstruction_loss": lambda output, one_hot: output - one_hot}, "for each run"),
        ({"network": lambda weights: weights @ weights.mT - 5}, "negative similarity"),
    ],
)
def test_a_method_that_cannot_be_trained_or_scored_is_refused(change, words):
    with pytest.raises(InputError, match=words):
        list(toy.fit(replace(notebooks_recipe(), **change), LOSSES, [0], 1, "cpu"))


def test_triplets_are_distinct_and_uniform():
    rng = np.random.default_rng(0)
    triplets = np.concatenate([toy.draw_triplets(rng) for _ in range(50)], axis=1)
    assert (np.diff(np.sort(triplets, axis=0), axis=0) > 0).all()
    assert all(np.abs(np.bincount(row) - 2000).max() < 200 for row in triplets)


def test_the_scores_equal_brute_force_on_the_similarities():
    history = list(toy.fit(notebooks_recipe(latent=10, rate=0.03), LOSSES, [0, 1], 12, "cpu"))
    table = toy.score_epochs(history, LOSSES, [0, 1]).set_index(["loss", "seed", "epoch"])
    for place, loss in enumerate(LOSSES):
        d = segment_steps(50) if loss == "segment" else circle_steps(50)
        expected = brute_force(history[11][place, 1], d, 2)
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
