"""The presets of the home page's figure."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import semres
from semres.scoring import kernels
from semres.scoring.spaces import grid_distance
from semres_book.publishing import explorer
from semres_book.publishing.execution import OUTPUT
from semres_book.toy.toy_model_figures import matrices


def test_a_few_stray_similarities_do_not_lift_the_toy_networks_preset_above_the_network(tmp_path):
    distance = grid_distance(50, periodic=True)
    strays = np.random.default_rng(0).random(distance.shape) < 0.05
    learned = kernels.linear(distance, 0.2) + strays * 1e-3 * np.exp(-30 * distance)
    probe, item = np.indices(learned.shape).reshape(2, -1)
    cells = pd.DataFrame({"probe": probe, "item": item, "similarity": learned.ravel(), "epoch": 9})
    _, table = matrices(pd.concat(cells.assign(loss=loss) for loss in ("circle", "segment")))
    folder = tmp_path / OUTPUT / "figures" / "toy_model"
    folder.mkdir(parents=True)
    table.to_csv(folder / "figure_7.csv", index=False)

    preset = explorer._toy_network(SimpleNamespace(entry=tmp_path))
    degrees = (360 * grid_distance(360, periodic=True)).round().astype(int)
    own = semres.score(learned, distance)
    assert semres.score(preset.shape[degrees], degrees).p_s == pytest.approx(own.p_s, abs=0.03)
    assert f"{own.p_s:.3f} and {own.p_i:.3f}" in preset.about
