import numpy as np
import pandas as pd
import pytest

from semres import InputError
from semres.experiments import hidden_states, llm_capacity, llm_years, vlm_colour, vlm_space
from semres.experiments.choices import analysis, fits, session
from semres.experiments.outcome import Checkpoints, unmarked
from semres.experiments.visual.continua import vivid
from semres.publishing import records
from settings import values

TASKS = {
    "llm_years": llm_years,
    "llm_capacity": llm_capacity,
    "vlm_space": vlm_space,
    "vlm_colour": vlm_colour,
}


def covers(estimate, truth, within):
    return estimate.low <= truth <= estimate.high and estimate.value == pytest.approx(
        truth, rel=within
    )


@pytest.mark.parametrize(
    "name, length, size", [("llm_years", 40, {"centres": 40}), ("vlm_space", 120, {"blocks": 2000})]
)
def test_a_planted_decay_is_recovered(name, length, size):
    fit = fits.decay(TASKS[name].TASK.simulate(length, 0.05, **values(name, **size)))
    assert covers(fit.length, length, 0.1) and covers(fit.noise, 0.05, 0.3)
    assert covers(fit.reach, length * np.log(20), 0.1)


@pytest.mark.parametrize(
    "name, resolution, b, n",
    [("llm_capacity", 20, 41 / 800, [2, 8, 32]), ("vlm_colour", 0.1, 0.2, [4, 8, 12])],
)
def test_a_planted_step_is_recovered(name, resolution, b, n):
    def fit(noise):
        table = TASKS[name].TASK.simulate(resolution, noise, **values(name, n=n, trials=1000))
        return fits.capacity(analysis.per_trial(table))

    noisy, clean = fit(0.05), fit(0)
    assert covers(noisy.noisy_b, b, 0.2) and covers(noisy.noise, 0.05, 0.3)
    assert covers(clean.b, b, 0.15) and clean.gain > 0.9


class Prefers:
    """Gives a fixed share to the first option, and loses half of its probability."""

    def answer(self, questions):
        return [
            np.append(0.4, np.full(len(q.options) - 1, 0.1 / (len(q.options) - 1)))
            for q in questions
        ]


@pytest.mark.parametrize("name", TASKS)
def test_a_position_bias_scores_exactly_chance_and_gets_no_resolution(name):
    settings = values(name) | {"n": [4, 6], "trials": 12}
    trials = [trial for batch in TASKS[name].batches(settings) for trial in batch]
    assert len(trials) == TASKS[name].TASK.count(settings)
    table = session.ask(Prefers, trials, 0).assign(model="biased")
    each = analysis.per_trial(table)
    assert each.lead.mean() == pytest.approx(0, abs=1e-12)
    (row,) = analysis.summary(each).to_dict("records")
    assert (row["to first option"], row["to no option"]) == pytest.approx((0.8, 0.5))
    assert (fits.capacity(each) if "task" in each else fits.decay(table)) is None


def test_tied_options_share_the_credit_and_an_unanswered_trial_has_no_accuracy():
    table = pd.DataFrame(
        {
            "trial": [0, 0, 0, 1, 1, 1],
            "position": [0, 1, 2] * 2,
            "distance": [0, 0, 5] * 2,
            "probability": [0.3, 0.1, 0.1, 0, 0, 0],
        }
    ).assign(model="m", n=3, block=0)
    each = analysis.per_trial(table)
    assert each.accuracy.tolist() == pytest.approx([0.4, np.nan], nan_ok=True)
    assert each.stray.tolist() == pytest.approx([0.5, 1])


def test_the_detectable_lead_is_found_four_times_in_five():
    rng, blocks = np.random.default_rng(0), pd.DataFrame({"block": range(30)})
    effect = np.mean(
        [analysis.detectable(blocks.assign(lead=rng.normal(size=30))) for _ in range(50)]
    )
    found = [
        analysis.beats_chance(blocks.assign(lead=rng.normal(effect, size=30))) for _ in range(300)
    ]
    assert np.mean(found) == pytest.approx(0.8, abs=0.07)


def test_the_images_show_what_the_table_says():
    for trial in next(vlm_space.batches(values("vlm_space"))):
        pixels, (placed, _) = np.asarray(trial.question.images()[0]), trial.question.images.args
        y, x = np.argwhere((pixels == [255, 0, 0]).all(axis=2)).mean(axis=0)
        seen = dict(zip(placed, np.linalg.norm(vlm_space.CORNERS - [x, y], axis=1), strict=True))
        assert [seen[shape] for shape in trial.question.options] == pytest.approx(
            trial.question.distance, abs=2
        )
    asked = next(vlm_colour.batches(values("vlm_colour")))[1].question
    target = asked.images()[1].getpixel((250, 250))
    assert target == vivid(asked.images.args[0][asked.distance.argmin()])
    assert (np.asarray(asked.images()[0]) == target).all(axis=2).sum() >= 50 * 50


def test_trials_are_saved_as_they_finish_and_a_killed_run_resumes(tmp_path, monkeypatch):
    settings, asked, ask = (
        values("llm_years", models=["simulated:40:0.1"], centres=1),
        [],
        session.ask,
    )
    whole = llm_years.run(Checkpoints(), settings).tables["trials"]

    def fragile(subject, trials, first):
        asked.append(first)
        if len(asked) == 3:
            raise KeyboardInterrupt
        return ask(subject, trials, first)

    monkeypatch.setattr(session, "ask", fragile)
    with pytest.raises(KeyboardInterrupt):
        llm_years.run(Checkpoints(tmp_path), settings)
    pd.testing.assert_frame_equal(
        llm_years.run(Checkpoints(tmp_path), settings).tables["trials"], whole
    )
    assert len(asked) == 5 and asked[2] == asked[3]


def test_a_malformed_simulated_subject_is_refused():
    with pytest.raises(InputError, match="RESOLUTION:NOISE"):
        llm_years.run(Checkpoints(), values("llm_years", models=["simulated:40"]))


@pytest.mark.parametrize("name", TASKS)
def test_a_slice_of_the_recorded_trials_is_reproduced(name, downloaded):
    record = records.read(records.committed(name))
    settings, task = record.run["parameters"] | {"device": "cpu"}, TASKS[name].TASK
    model = downloaded(settings["models"][name == "llm_capacity"])
    found = session.ask(lambda: task.subject(model, settings), next(task.batches(settings))[:1], 0)
    rows = record.tables["trials"].query("model == @model and trial == 0")
    for column in ("distance", "probability"):
        assert found[column].tolist() == pytest.approx(rows[column].tolist(), abs=1e-4)


def test_a_slice_of_the_recorded_hidden_states_is_reproduced(downloaded):
    record = records.read(records.committed("hidden_states"))
    model = downloaded("google/flan-t5-base")
    found = unmarked(
        [hidden_states.one_model(model, True, record.run["parameters"] | {"device": "cpu"})]
    )["layers"]
    rows = record.tables["layers"].query("model == @model")
    assert found.p_s.tolist() == pytest.approx(rows.p_s.tolist(), abs=1e-3)
    assert set(found.weights) == {"trained", "untrained"}
