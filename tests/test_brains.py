from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat
from scipy.stats import poisson

from controls.planted_cells import CIRCLE, DECODER, SETTINGS, each, recorded, tuned
from semres import InputError
from semres.inputs.datasets import DATA_SETS
from semres_book.living import brains, recordings
from semres_book.living import brains_evidence as evidence
from semres_book.living.decoding import Twin
from semres_book.publishing import records
from settings import recorded as stored


def test_luces_rule_on_the_likelihood_is_the_posterior():
    tuning = tuned(CIRCLE, 2, 0.5)
    counts = np.random.default_rng(0).poisson(tuning[:3])
    joint = poisson.pmf(counts[:, None], tuning).prod(axis=2)
    similarity = DECODER.similarities["likelihood"](counts, tuning)
    assert similarity / similarity.sum(1)[:, None] == pytest.approx(joint / joint.sum(1)[:, None])


def test_a_twin_recovers_the_planted_tuning_and_keeps_what_is_held():
    tuning = tuned(CIRCLE, 2, 0.5)
    twin = Twin.of(recorded(CIRCLE, tuning, 0, trials=8000), DECODER)
    assert twin.width == pytest.approx(2, rel=0.15)
    assert twin.tuning(1, "mean rate") == pytest.approx(tuning, abs=0.25)
    same, wide = twin.tuning(1, "mean rate"), twin.tuning(2, "mean rate")
    assert wide.mean(axis=0) == pytest.approx(same.mean(axis=0))
    assert twin.tuning(2, "peak rate").max(axis=0) == pytest.approx(same.max(axis=0), rel=0.04)


def test_shuffled_labels_score_at_chance_and_true_ones_do_not():
    cells = recorded(CIRCLE, tuned(CIRCLE, 2, 0.5), 0, trials=3000)
    table = brains.by_n(cells, DECODER, SETTINGS.replace(probes=200)).query("n == 2")
    scores = table.set_index("labels")[["p_s", "p_i"]]
    assert scores.loc["shuffled"].to_numpy() == pytest.approx(0.5, abs=0.02)
    assert (scores.loc["true"].to_numpy() > 0.7).all()


def test_drifting_cells_seem_tuned_only_if_the_folds_are_not_stretches_of_time():
    rng, moment = np.random.default_rng(0), np.arange(4000)
    counts = rng.poisson(np.exp(rng.normal(size=(200, 30))).repeat(20, axis=0))
    fold, is_clear = recordings.stretches(moment * 0.2)
    trials = (x[is_clear] for x in (counts, moment // 25 % 16, fold))
    cells = recordings.Recording("", "", "", CIRCLE, *trials)
    interleaved = replace(cells, fold=moment[is_clear] % 5)
    by_time, leaky = (
        DECODER.held_out(one, 100)["likelihood"].score().p_i for one in (cells, interleaved)
    )
    assert by_time == pytest.approx(0.5, abs=0.07) and leaky > 0.7


def test_the_kernel_of_gaussian_cells_is_a_gaussian_of_the_predicted_width():
    tuning = tuned(CIRCLE, 2, 0.4) - 0.0499
    cells = [recorded(CIRCLE, tuning, 0, trials=4000)]
    confusions = each(cells, brains.confusions)
    best = brains.fit_kernels(confusions.query("similarity == 'likelihood'")).iloc[0]
    predicted = 2 * CIRCLE.spacing * np.sqrt(2 / tuning.sum(axis=1).mean())
    assert best.kernel == "gaussian" and best.resolution == pytest.approx(predicted, rel=0.15)


@pytest.mark.parametrize("width, least, most", [(0.25, 0.85, 1), (2.5, 0, 0.5)])
def test_eight_orientations_expose_cells_that_are_too_wide_but_not_too_narrow(width, least, most):
    space = recordings.Space(8, 22.5, period=8)
    cells = [recorded(space, tuned(space, width, 1, 12), n, 300, animal="one") for n in range(2)]
    best = evidence.best_widths(each(cells, brains.by_width))
    found = best.query("held == 'mean rate'").iloc[0]
    assert least <= found.share <= most
    assert found.best_for_p_s > 1 if width < 1 else found.best_for_p_s < 1


@pytest.fixture
def publish(tmp_path, monkeypatch):
    monkeypatch.setenv("SEMRES_DATA", str(tmp_path))

    def write(name, place=0, **variables):
        path = DATA_SETS[name].paths[place]
        path.parent.mkdir(parents=True, exist_ok=True)
        savemat(path, variables)
        return path

    return write


def test_a_window_that_crosses_north_or_a_gap_in_time_is_not_misread(publish):
    seconds = np.arange(10_000) / 100 + 5 * (np.arange(10_000) >= 510)
    heading = np.tile([0.15, 2 * np.pi - 0.05], 5000)
    spikes = np.ones((10_000, 2))
    spikes[510] = 9
    publish("head-direction", Qrun=spikes, angRun=np.column_stack([seconds, heading]))
    (mouse,) = recordings.head_direction(200)
    assert (mouse.item == 0).all() and (mouse.counts == 20).all()


def test_seven_orientations_are_eight_with_one_missing(publish):
    angles = [0, 22, 45, 67, 90, 112, 135]
    session = {
        "date": "day",
        "subject": "D",
        "conditions": [{"orientation": angle, "contrast": 10} for angle in angles],
        "contamination": np.array([0, 0.01, 0.2]),
        "spikes": np.ones((3, 7, 90, 5)) * np.arange(7)[:, None, None],
        "times": np.arange(-195, 700, 10),
    }
    publish("v1", 1, data=[session, session])
    ((contrast, cells),) = recordings.v1("static", 200, 1)
    assert contrast == 10 and cells.space.steps[0].tolist() == [0, 1, 2, 3, 4, 3, 2]
    assert (cells.counts == 20 * cells.item[:, None]).all() and cells.counts.shape == (35, 2)


@pytest.mark.parametrize(
    "damage", [lambda x: x, lambda x: x[:150], lambda x: b"", lambda x: b"<html>" * 50]
)
def test_another_file_is_refused_with_a_remedy(publish, damage):
    path = publish("head-direction", Qrun=np.ones((40, 2)))
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match=r"dataHD\.mat is not the published file.*fetch"):
        next(recordings.head_direction(200))


def test_a_slice_of_the_record_is_reproduced(data_set):
    """The mouse, the first recording of each monkey and the first rat."""
    data_set(*brains.DATA)
    tables, settings = stored("brains")
    fingerprints = {name: DATA_SETS[name].fingerprint() for name in brains.DATA}
    assert records.read(records.committed("brains")).run["data"] == fingerprints
    populations = list(brains.read_populations(brains.WINDOW, 1))
    for name, some in (
        ("zones", populations),
        ("scores", populations[1:2]),
        ("widths", populations[1:2]),
    ):
        fresh = brains.measure_each(some, brains.MEASUREMENTS[name], DECODER, settings)
        kept = tables[name][tables[name].recording.isin(fresh.recording)]
        pd.testing.assert_frame_equal(
            fresh, kept.reset_index(drop=True), check_dtype=False, atol=1e-4
        )
