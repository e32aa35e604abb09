"""The scoring rule, the models and the record of the `people` chapter."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import i0e, i1e

from semres import InputError, theory
from semres.checkpoints import Checkpoints
from semres_book.living import people
from semres_book.living import people_evidence as evidence
from semres_book.living.people_evidence import SIZES, models
from settings import method, parameters, recorded

correct, fit_wheel = method("people").correct, method("people").fit_wheel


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


def accuracy(trials):
    return people.accuracy(trials, correct, shuffles=3, seed=0)


def test_a_response_is_scored_round_the_circle_and_ties_share():
    others = np.array([[1, np.nan], [0.2, 3], [-0.5, 2], [2 * np.pi - 0.1, 2]])
    assert correct(np.full(4, 0.5), others).tolist() == [1, 0, 0.5, 0]


def slots(rng, n, count):
    return rng.vonmises(0, np.where(rng.random(count) < 3 / n, 12, 0))


def test_planted_slots_are_recovered_and_win_on_held_out_subjects():
    table, model = accuracy(trials(slots)), models()["fixed slots"]
    assert tuple(model.parameters.iloc[model.fit(table)]) == pytest.approx((3, 12), rel=0.15)
    advantage = evidence.advantage_over_equation_8(evidence.predict_held_out(table))
    assert "fixed slots" in evidence.better_rivals(advantage)
    assert advantage["shuffled errors"].max() < 0
    assert evidence.fits_shuffled_as_well(evidence.shuffle_control(table)).all()


def test_no_rival_beats_equation_8_on_subjects_who_obey_it():
    """Errors that are uniform within b half circles give Eq. 8 exactly, at every set size."""
    steady = trials(lambda rng, n, count: rng.uniform(-0.3 * np.pi, 0.3 * np.pi, count))
    table = accuracy(steady)
    advantage = evidence.advantage_over_equation_8(evidence.predict_held_out(table))
    assert evidence.fitted_parameters(table).b[0].value == pytest.approx(0.3, abs=0.01)
    assert evidence.better_rivals(advantage) == []
    assert abs(advantage["shuffled errors"].mean()) < 0.05


def test_variable_precision_equals_its_simulation():
    model, rng = models()["variable precision"], np.random.default_rng(0)
    point = model.parameters.sub([30, 1, 10]).abs().sum(axis=1).idxmin()
    first, power, scale = model.parameters.iloc[point]
    kappa = np.geomspace(1e-4, 1e4, 2000)
    for n in (2, 8):
        information = rng.gamma(first * n**-power / scale, scale, 200_000)
        error = rng.vonmises(0, np.interp(information, kappa * i1e(kappa) / i0e(kappa), kappa))
        simulated = correct(error, rng.uniform(-np.pi, np.pi, (len(error), n - 1))).mean()
        assert model.predict(point, pd.Series([n]))[0] == pytest.approx(simulated, abs=0.004)


def test_shuffling_changes_nothing_if_memory_does_not_depend_on_set_size():
    steady = accuracy(trials(lambda rng, n, count: rng.vonmises(0, 5, count))).groupby("n")
    assert steady.shuffled.mean().to_numpy() == pytest.approx(
        steady.accuracy.mean().to_numpy(), abs=0.015
    )
    fading = accuracy(trials(lambda rng, n, count: rng.vonmises(0, 60 / n**2, count)))
    assert (fading.accuracy - fading.shuffled)[fading.n == 2].min() > 0.03


def test_planted_equation_8_is_recovered():
    table = pd.DataFrame({"n": SIZES, "trials": 100, "accuracy": theory.step(0.3, SIZES, 0.06).p_i})
    model = models()["Eq. 8 with noise"]
    assert tuple(model.parameters.iloc[model.fit(table)]) == pytest.approx((0.3, 0.06))


def own_file(path, width, with_others):
    """Orientations, whose errors have the standard deviation `width(n)`."""
    rng, n = np.random.default_rng(0), np.tile([2, 5], 1000)
    shown = np.where(np.arange(5) < n[:, None], rng.uniform(0, 180, (2000, 5)), np.nan)
    table = pd.DataFrame(shown, columns=["probe", *(f"other_{k}" for k in range(1, 5))])
    table = table.assign(subject=np.repeat([*"abcde"], 400), set_size=n)
    table["response"] = rng.normal(table.probe, width(n)) % 180
    table.filter(regex="." if with_others else "^(?!other)").to_csv(path, index=False)
    return table


@pytest.mark.parametrize("declines", [True, False])
def test_a_readers_file_is_fitted_scored_and_credited_to_nobody_else(
    tmp_path, monkeypatch, declines
):
    monkeypatch.setenv("SEMRES_DATA", str(tmp_path))
    path = tmp_path / "mine.csv"
    table = own_file(path, lambda n: 4 * n if declines else 10, with_others=declines)
    settings = parameters("people").replace(file=str(path), period=180, shuffles=1)
    outcome = people.run(Checkpoints(), settings, fit_wheel, correct)
    memory, changes = outcome.tables["memory"], evidence.fewest_to_most(outcome.tables["wheel"])
    assert changes["rise of ε"][0].value == pytest.approx(12 if declines else 0, abs=1.5)
    assert f"rises in {int(declines)} of 1" in evidence.wheel_finding(changes)
    said = evidence.what_was_read(memory, settings)
    assert [*outcome.data] == ["mine.csv"] and not people.plan(settings).data
    assert "mine.csv" in said and "benchmark" not in said and ("stand-in" in said) != declines
    away = (table.filter(regex="probe|other").sub(table.response, axis=0) + 90) % 180 - 90
    is_right = away.abs().idxmin(axis=1) == "probe"
    assert memory.accuracy.mean() == pytest.approx(is_right.mean(), abs=1e-3 if declines else 0.03)


def test_a_precision_that_varies_raises_the_floor_although_nobody_guesses():
    rng, n = np.random.default_rng(0), np.tile([1, 8], 1500)
    errors = rng.vonmises(0, rng.gamma(4 / n**1.4, 10))
    table = pd.DataFrame({"subject": np.arange(3000) // 500, "set_size": n, "probe": 0})
    rise = fit_wheel(table.assign(response=errors), 2 * np.pi).iloc[-1]
    assert rise.noise_low > 0.1


def test_errors_in_degrees_are_refused(tmp_path):
    trials(lambda rng, n, count: rng.normal(0, 30, count), 1, 5).to_csv(
        tmp_path / "t.csv", index=False
    )
    with pytest.raises(InputError, match="in radians"):
        people.read_benchmark(tmp_path / "t.csv")


def test_without_data_a_run_says_what_to_put_where(tmp_path, monkeypatch):
    monkeypatch.setenv("SEMRES_DATA", str(tmp_path))
    with pytest.raises(InputError, match=f"van den Berg.*{tmp_path}/people/vandenberg2014"):
        people.run(Checkpoints(), parameters("people"), fit_wheel, correct)


def test_a_rerun_gives_the_recorded_rows(data_set, monkeypatch):
    data_set(people.DATA)
    tables, settings = recorded("people")
    monkeypatch.setattr(people, "LEFT_OUT", ("E1", "E3", "E7", "E8", "E9", "E10"))
    for name, rerun in people.run(Checkpoints(), settings, fit_wheel, correct).tables.items():
        stored = tables[name].query("experiment == 'E2'").reset_index(drop=True)
        tolerance = {"memory": 1e-7, "wheel": 1e-2}[name]
        pd.testing.assert_frame_equal(rerun, stored, check_dtype=False, atol=tolerance)
