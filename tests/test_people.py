import numpy as np
import pandas as pd
import pytest
from scipy.special import i0e, i1e

from semres import InputError, measure, theory
from semres.checkpoints import Checkpoints
from semres.scoring.spaces import grid_distance
from semres_book.living.people import comparison, evidence, judgments, memory
from semres_book.living.people.experiment import run
from semres_book.living.people.models import SIZES, models
from semres_book.living.people.parameters import Parameters
from semres_book.publishing import records


@pytest.fixture(scope="module")
def recorded():
    return records.read(records.committed("people"))


def trials(errors, subjects=6, each=1500):
    """Simulated subjects, whose errors at set size n are `errors(rng, n, count)`."""
    rng, tables = np.random.default_rng(0), []
    for subject in range(subjects):
        for n in (2, 4, 8):
            others = {f"nontarget_error_{k}": rng.uniform(-np.pi, np.pi, each) for k in range(1, n)}
            tables.append(
                pd.DataFrame(
                    {"subject": subject, "set_size": n, "error": errors(rng, n, each), **others}
                )
            )
    return pd.concat(tables, ignore_index=True).assign(experiment="E", name="simulated")


def test_a_response_is_scored_round_the_circle_and_ties_share():
    others = np.array([[1, np.nan], [0.2, 3], [-0.5, 2], [2 * np.pi - 0.1, 2]])
    assert memory.correct(np.full(4, 0.5), others).tolist() == [1, 0, 0.5, 0]


def slots(rng, n, count):
    return rng.vonmises(0, np.where(rng.random(count) < 3 / n, 12, 0))


def test_planted_slots_are_recovered_and_win_on_held_out_subjects():
    table, model = memory.accuracy(trials(slots), 3, 0), models()["fixed slots"]
    assert tuple(model.parameters.iloc[model.fit(table)]) == pytest.approx((3, 12), rel=0.15)
    advantage = comparison.advantage(comparison.held_out(table))
    assert "fixed slots" in evidence.better_rivals(advantage)
    assert advantage["shuffled errors"].max() < 0
    assert evidence.fits_shuffled_as_well(comparison.shuffle_control(table)).all()


def test_no_rival_beats_equation_8_on_subjects_who_obey_it():
    """Errors that are uniform within b half circles give Eq. 8 exactly, at every set size."""
    steady = trials(lambda rng, n, count: rng.uniform(-0.3 * np.pi, 0.3 * np.pi, count))
    table = memory.accuracy(steady, 3, 0)
    advantage = comparison.advantage(comparison.held_out(table))
    assert comparison.parameters(table).b[0].value == pytest.approx(0.3, abs=0.01)
    assert evidence.better_rivals(advantage) == []
    assert abs(advantage["shuffled errors"].mean()) < 0.05


def test_equation_8_fits_real_errors_better_than_shuffled_if_it_describes_a_decline():
    def perfect_or_guessing(rng, n, count):
        remembered = (theory.step(0.5, n).p_i - 1 / n) / (1 - 1 / n)
        return rng.uniform(-np.pi, np.pi, count) * (rng.random(count) > remembered)

    control = comparison.shuffle_control(memory.accuracy(trials(perfect_or_guessing), 3, 0))
    assert not evidence.fits_shuffled_as_well(control).any()


def test_a_better_order_counts_as_improving_both_scores_and_a_narrower_kernel_does_not():
    truth = grid_distance(41, periodic=True)
    blur = np.random.default_rng(0).uniform(0, 0.6, truth.shape) * (truth > 0)
    last = np.exp(-truth / 0.12)

    def layers(first):
        result = measure(similarity={"first": first, "last": last}, distance=truth, n=2)
        return judgments.layer_rows(result).assign(kind="circle", model="made up")

    assert evidence.depth_improves_both(layers(np.exp(-(truth + blur) / 0.5))).all()
    wider = layers(np.exp(-truth / 0.5))
    assert (wider[["p_s", "p_i"]].diff().iloc[1] > 0.05).all()  # what fools a plain comparison
    assert not evidence.depth_improves_both(wider).any()


@pytest.mark.parametrize("follows_wavelength", [True, False])
def test_judgments_beat_their_null_only_if_they_follow_wavelength(tmp_path, follows_wavelength):
    wavelength = np.arange(430, 710, 20)
    place = wavelength if follows_wavelength else np.random.default_rng(0).permutation(wavelength)
    judged = np.exp(-np.abs(place[:, None] - place) / 50)
    pd.DataFrame(judged, wavelength, wavelength).to_csv(tmp_path / "judged.csv", index_label="nm")
    points = judgments.ekman(tmp_path / "judged.csv", 0).set_index("what")
    assert (points.p_s_low["judgments"] > points.p_s["null"]) == follows_wavelength


def test_variable_precision_equals_its_simulation():
    model, rng = models()["variable precision"], np.random.default_rng(0)
    point = model.parameters.sub([30, 1, 10]).abs().sum(axis=1).idxmin()
    first, power, scale = model.parameters.iloc[point]
    kappa = np.geomspace(1e-4, 1e4, 2000)
    for n in (2, 8):
        information = rng.gamma(first * n**-power / scale, scale, 200_000)
        error = rng.vonmises(0, np.interp(information, kappa * i1e(kappa) / i0e(kappa), kappa))
        simulated = memory.correct(error, rng.uniform(-np.pi, np.pi, (len(error), n - 1))).mean()
        assert model.predict(point, pd.Series([n]))[0] == pytest.approx(simulated, abs=0.004)


def test_shuffling_changes_nothing_if_memory_does_not_depend_on_set_size():
    steady = memory.accuracy(trials(lambda rng, n, count: rng.vonmises(0, 5, count)), 3, 0).groupby(
        "n"
    )
    assert steady.shuffled.mean().to_numpy() == pytest.approx(
        steady.accuracy.mean().to_numpy(), abs=0.015
    )
    fading = memory.accuracy(trials(lambda rng, n, count: rng.vonmises(0, 60 / n**2, count)), 3, 0)
    assert (fading.accuracy - fading.shuffled)[fading.n == 2].min() > 0.03


def test_planted_equation_8_is_recovered():
    table = pd.DataFrame({"n": SIZES, "trials": 100, "accuracy": theory.step(0.3, SIZES, 0.06).p_i})
    model = models()["Eq. 8 with noise"]
    assert tuple(model.parameters.iloc[model.fit(table)]) == pytest.approx((0.3, 0.06))


def test_errors_in_degrees_are_refused(tmp_path):
    trials(lambda rng, n, count: rng.normal(0, 30, count), 1, 5).to_csv(
        tmp_path / "t.csv", index=False
    )
    with pytest.raises(InputError, match="in radians"):
        memory.read_trials(tmp_path / "t.csv")


def test_without_data_a_run_says_what_to_put_where(tmp_path, monkeypatch):
    monkeypatch.setenv("SEMRES_DATA", str(tmp_path))
    with pytest.raises(InputError, match=f"Ekman 1954.*{tmp_path}/people/ekman1954_similarity.csv"):
        run(Checkpoints(), Parameters(["any"], 8, 1, 0, "cpu"))


def same(rerun, stored, tolerance):
    frames = (table[stored.columns].reset_index(drop=True) for table in (rerun, stored))
    pd.testing.assert_frame_equal(*frames, check_dtype=False, check_exact=False, atol=tolerance)


def test_a_rerun_of_one_experiment_and_of_ekman_gives_the_recorded_rows(people_data, recorded):
    settings, stored = recorded.run["parameters"], recorded.tables["memory"]
    study = memory.read_trials(people_data / "vandenberg2014_benchmark.csv").query(
        "experiment == 'E3'"
    )
    same(
        memory.accuracy(study, settings["shuffles"], settings["seed"]),
        stored.query("experiment == 'E3'"),
        1e-7,
    )
    same(
        judgments.ekman(people_data / "ekman1954_similarity.csv", settings["seed"]),
        recorded.tables["ekman"],
        1e-7,
    )


def test_a_rerun_of_one_encoder_gives_the_recorded_rows(people_data, recorded, downloaded):
    settings, model = recorded.run["parameters"], downloaded("timm/resnet18.a1_in1k")
    rerun = judgments.encoder(
        people_data / "peterson2018", "fruits", model, settings["images"], "cpu", settings["seed"]
    )
    same(rerun, recorded.tables["layers"].query("kind == 'fruits' and model == @model"), 1e-3)
