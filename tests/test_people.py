import numpy as np
import pandas as pd
import pytest
from scipy.special import i0e, i1e

from semres import InputError, theory
from semres.experiments.outcome import Checkpoints
from semres.experiments.people import comparison, judgments, memory
from semres.experiments.people.models import SIZES, models
from semres.experiments.people.run import run
from semres.publishing import records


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


def test_planted_slots_are_recovered_and_win_on_held_out_subjects():
    def slots(rng, n, count):
        return rng.vonmises(0, np.where(rng.random(count) < 3 / n, 12, 0))

    table, model = memory.accuracy(trials(slots), 3, 0), models()["fixed slots"]
    assert tuple(model.parameters.iloc[model.fit(table)]) == pytest.approx((3, 12), rel=0.15)
    gains = comparison.advantage(comparison.held_out(table)).mean()
    assert gains["fixed slots"] > max(0, gains["shuffled errors"])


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
        run(Checkpoints(), ["any"], 8, 1, 0, "cpu")


def same(rerun, stored, tolerance):
    frames = (table[stored.columns].reset_index(drop=True) for table in (rerun, stored))
    pd.testing.assert_frame_equal(*frames, check_dtype=False, check_exact=False, atol=tolerance)


def test_a_rerun_of_one_experiment_and_of_ekman_gives_the_recorded_rows(people_data, recorded):
    settings, stored = recorded.run["parameters"], recorded.tables["memory"]
    one = memory.read_trials(people_data / "vandenberg2014_benchmark.csv").query(
        "experiment == 'E3'"
    )
    same(
        memory.accuracy(one, settings["shuffles"], settings["seed"]),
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
