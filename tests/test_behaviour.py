"""The readers, the noisy observer and the record of the `behaviour` chapter."""

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

import semres
from semres.inputs.datasets import DATA_SETS
from semres.paths import data_home
from semres.scoring.spaces import around
from semres_book.living import behaviour, judgments
from semres_book.living.observer import Cells
from settings import method, recorded

METHOD = method("behaviour")


def cells(*values):
    """A column of MATLAB cells."""
    column = np.empty((len(values), 1), dtype=object)
    column[:, 0] = values
    return column


def hue_file(path, **fields):
    options = cells(*np.array([[1, 2, 3, 64], [5, 6, 7, 8], [9, 10, 11, 12]], dtype=np.uint8))
    trials = {"cues": cells(64, 5, 9), "choices": options, "chosen": cells(1, np.nan, 9)}
    savemat(path, {"cleandata": {"trialdata": trials | fields}})
    return judgments.hue_choices(path)


def test_peoples_ids_and_extra_fields_change_nothing_and_go_no_further(tmp_path):
    days = cells("d0", "d1", "d2")
    cut = hue_file(tmp_path / "cut.mat", WorkerID=cells("w0", "w1", "w0"), dirname=days)
    whole = hue_file(
        tmp_path / "whole.mat",
        WorkerID=cells("ZED9", "ABE1", "ZED9"),
        dirname=days,
        reactiontime=np.ones(3),
    )
    assert whole.trials.equals(cut.trials) and whole.trials.block.tolist() == [0, 1, 0]
    assert whole.trials.iloc[0].tolist() == [360, 5.625, 11.25, 16.875, 360, 5.625, 0]


def test_a_monkeys_sessions_of_one_day_are_one_block(tmp_path):
    sessions = cells("210428_0900_Buster", "210428_1400_Buster", "210429_0900_Buster")
    trials = hue_file(tmp_path / "monkey.mat", dirname=sessions).trials
    assert trials.block.tolist() == [0, 0, 1] and trials.choice.isna().tolist() == [0, 1, 0]
    with pytest.raises(semres.InputError, match="not a file of hue choices"):
        hue_file(tmp_path / "no days.mat")


def test_the_grey_that_was_not_called_more_different_is_the_chosen_one(tmp_path):
    (tmp_path / "grey.csv").write_text("trial,Ls,Lt1,Lt2,R\n0,30,25,50,1\n0,30,25,50,0\n")
    assert judgments.grey_triads(tmp_path / "grey.csv").trials.choice.tolist() == [25, 50]


@pytest.mark.parametrize("period", [0, 360])
def test_the_observers_probabilities_are_those_of_a_simulation(period):
    probes = np.array([350.0, 100])
    options = np.array([[10.0, 340, 200, 10], [100, 60, 280, 170]])
    rng = np.random.default_rng(0)
    gap = options - probes[:, None] - rng.normal(0, 70, (100_000, 2, 1))
    distance = around(gap, period) if period else np.abs(gap)
    nearest = distance == distance.min(axis=2, keepdims=True)
    simulated = 0.8 * (nearest / nearest.sum(axis=2, keepdims=True)).mean(axis=0) + 0.05
    exact = METHOD.noisy_observer(Cells.of(probes, options, period), 70, 0.2)
    assert exact == pytest.approx(simulated, abs=0.005)


def test_a_decay_straight_across_the_circle_is_predicted_with_no_floor():
    rng = np.random.default_rng(0)
    options = rng.integers(0, 12, (4000, 4)) * 30.0
    similarity = np.exp(-2 * np.abs(np.exp(1j * np.radians(options)) - 1))
    shares = similarity / similarity.sum(axis=1, keepdims=True)
    trials = pd.DataFrame({"probe": 0, "fold": np.arange(len(options)) % 4})
    losses = behaviour._by_chord(trials, options, shares, 360, "exponential")
    entropy = -(shares * np.log(shares)).sum(axis=1).mean()
    assert losses["exponential, no floor, by chord"].mean() == pytest.approx(entropy, abs=1e-5)


def test_a_slice_of_the_record_comes_out_again(data_set):
    data_set("hue-choices", "ratings")
    tables, parameters = recorded("behaviour")
    settings = parameters.replace(random_kernels=1)
    buster = judgments.hue_choices(DATA_SETS["hue-choices"].paths[1])
    fresh = behaviour.analyse_chooser(
        "Buster",
        buster,
        METHOD.fit_kernels,
        METHOD.noisy_observer,
        METHOD.luce_with_lapses,
        settings,
    )
    stored = tables["choosers"].set_index("chooser").loc["Buster"]
    for column in ("resolution", "noise", "observer_spread", "observer_lapse"):
        assert fresh["choosers"][column].item() == pytest.approx(stored[column], rel=1e-4)
    losses = fresh["losses"].merge(tables["losses"], on=["chooser", "fold", "model"])
    assert len(losses) == len(fresh["losses"])
    assert losses.loss_x.tolist() == pytest.approx(losses.loss_y.tolist(), rel=1e-4)

    values, matrices = judgments.ratings(data_home() / "ratings", "pitch")
    fresh = behaviour.analyse_ratings(
        "pitch", values, {"GPT-4": matrices["GPT-4"]}, parameters.seed
    )
    for name, column in (("ratings", "p_s"), ("slopes", "value")):
        rows = tables[name].query("rater == 'GPT-4' and stimulus == 'pitch'")
        assert fresh[name][column].tolist() == pytest.approx(rows[column].tolist())
