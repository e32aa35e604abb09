import runpy
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize

from book_copy import space_chapter
from choosers import Chooser, guessing, kernel, run_tables
from semres import InputError
from semres.checkpoints import Checkpoints
from semres.models.subjects import trials
from semres.scoring.intervals import UNKNOWN, Estimate
from semres_book.concepts.continua import vivid
from semres_book.experiment import as_parameters
from semres_book.language import analysis, fits
from semres_book.language.answers import Answers, leaving_out
from semres_book.language.evidence import greatest, least
from semres_book.language.llm_capacity import experiment as llm_capacity
from semres_book.language.llm_years import experiment as llm_years
from semres_book.language.wording import GEMMA_VISION
from semres_book.publishing import claims, records
from semres_book.vision.vlm_colour import experiment as vlm_colour
from semres_book.vision.vlm_space import experiment as vlm_space
from semres_book.vision.vlm_space.evidence import core_radius
from settings import parameters, values

TASKS = {
    "llm_years": llm_years,
    "llm_capacity": llm_capacity,
    "vlm_space": vlm_space,
    "vlm_colour": vlm_colour,
}


def defaults(name, **changes):
    return parameters(TASKS[name].EXPERIMENT.parameters, name, **changes)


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
    task = TASKS[name].TASK
    design = as_parameters(task.design, values(name) | {"n": [4, 6], "trials": 12})
    table = task.put_to(Prefers(), design)
    each = analysis.per_trial(table)
    assert len(each) == task.count(design)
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
    for trial in next(vlm_space.batches(defaults("vlm_space"))):
        pixels, (placed, _) = np.asarray(trial.question.images()[0]), trial.question.images.args
        y, x = np.argwhere((pixels == [255, 0, 0]).all(axis=2)).mean(axis=0)
        seen = dict(zip(placed, np.linalg.norm(vlm_space.CORNERS - [x, y], axis=1), strict=True))
        assert [seen[shape] for shape in trial.question.options] == pytest.approx(
            trial.question.distance, abs=2
        )
    asked = next(vlm_colour.batches(defaults("vlm_colour")))[1].question
    target = asked.images()[1].getpixel((250, 250))
    assert target == vivid(asked.images.args[0][asked.distance.argmin()])
    assert (np.asarray(asked.images()[0]) == target).all(axis=2).sum() >= 50 * 50


def test_trials_are_saved_as_they_finish_and_a_killed_run_resumes(tmp_path, monkeypatch):
    settings = defaults("llm_years", models=["simulated:40:0.1"], centres=1)
    asked = []
    ask = trials.ask
    whole = llm_years.run(Checkpoints(), settings).tables["trials"]

    def fragile(subject, batch, model, first):
        asked.append(first)
        if len(asked) == 3:
            raise KeyboardInterrupt
        return ask(subject, batch, model, first)

    monkeypatch.setattr(trials, "ask", fragile)
    with pytest.raises(KeyboardInterrupt):
        llm_years.run(Checkpoints(tmp_path), settings)
    pd.testing.assert_frame_equal(
        llm_years.run(Checkpoints(tmp_path), settings).tables["trials"], whole
    )
    assert len(asked) == 5 and asked[2] == asked[3]


def test_a_malformed_simulated_subject_is_refused():
    with pytest.raises(InputError, match="RESOLUTION:NOISE"):
        llm_years.run(Checkpoints(), defaults("llm_years", models=["simulated:40"]))


@pytest.mark.parametrize(
    "chapters, place",
    [(["llm_years"], 0), (["llm_capacity"], 1), (["vlm_space", "vlm_colour"], 0)],
    ids=["llm_years", "llm_capacity", "vlm"],
)
def test_a_slice_of_the_recorded_trials_is_reproduced(chapters, place, downloaded):
    subject = None  # the chapters of one case share their model, which is loaded once
    for name in chapters:
        record = records.read(records.committed(name))
        task = TASKS[name].TASK
        settings = as_parameters(TASKS[name].EXPERIMENT.parameters, record.run["parameters"])
        model = downloaded(settings.models[place])
        subject = subject or task.subject(model, replace(settings, device="cpu"))
        # The record is the check here, so the subject need not make its own with three more passes.
        subject._checked = {"packed": True, "continued": True}
        found = trials.ask(subject, next(task.batches(settings))[:1])
        rows = record.tables["trials"].query("model == @model and trial == 0")
        for column in ("distance", "probability"):
            assert found[column].tolist() == pytest.approx(rows[column].tolist(), abs=1e-4)


def test_the_decay_is_the_likeliest_kernel_in_the_papers_form():
    table = llm_years.TASK.simulate(40, 0.1, **values("llm_years", centres=3))
    distance, chosen = (
        table[name].to_numpy().reshape(-1, 2) for name in ("distance", "probability")
    )

    def loss(kernel):
        g = np.exp(-distance / kernel[0]) + abs(kernel[1])
        return -np.log((g * chosen).sum(axis=1) / g.sum(axis=1)).sum()

    expected = minimize(loss, [30, 0.2], method="Nelder-Mead").x
    fit = fits.decay(table)
    assert [fit.length.value, fit.noise.value] == pytest.approx(abs(expected), rel=1e-3)


def test_the_core_ends_where_a_planted_logistic_curve_crosses_the_level():
    class Fading:
        def answer(self, questions):
            rows = []
            for question in questions:
                right = 1 / (1 + np.exp((question.distance.min() - 250) / 40))
                rows.append(
                    np.where(question.distance == question.distance.min(), right, (1 - right) / 3)
                )
            return rows

    answers = Answers.of(vlm_space.TASK.put_to(Fading(), defaults("vlm_space")))
    assert core_radius(answers, 0.9).value == pytest.approx(250 - 40 * np.log(9), abs=0.1)


@pytest.mark.parametrize("blocks, changes", [(1, 0), (30, 30), (35, 5)])
def test_every_block_is_left_out_exactly_once(blocks, changes):
    design = defaults("vlm_space", blocks=blocks)
    answers = Answers.of(vlm_space.TASK.put_to(Chooser(guessing), design))
    changed = [change(answers) for change in leaving_out(answers.table, "block", "block").values()]
    assert len(changed) == changes
    dropped = [block for part in changed for block in set(range(blocks)) - set(part.table.block)]
    assert sorted(dropped) == (list(range(blocks)) if changes else [])


def test_a_model_with_no_estimate_blocks_support_but_not_another_models_refutation():
    estimates = [Estimate(-2, -3, -1), UNKNOWN]
    assert least(estimates).high == -1 and np.isnan(least(estimates).low)
    assert greatest(estimates).low == -3 and np.isnan(greatest(estimates).high)


def test_a_gap_that_is_given_twice_is_refused():
    with pytest.raises(InputError, match="gaps has.*50.*twice"):
        llm_years.run(Checkpoints(), defaults("llm_years", gaps=[50, 50]))


def test_a_run_of_the_papers_model_can_settle_an_open_claim(tmp_path):
    design = defaults("vlm_space", blocks=250)
    subjects = {GEMMA_VISION: Chooser(kernel("exponential", 120, 0.05)), "blind": Chooser(guessing)}
    run = records.read(records.committed("vlm_space")).run
    run["parameters"]["models"] = list(subjects)
    records.write(tmp_path / "run", run_tables(vlm_space.TASK, design, subjects), run)
    (tmp_path / "chapter.py").write_text(
        space_chapter().replace("\npage = ", f"\nresults = {str(tmp_path / 'run')!r}\npage = ")
    )
    page = runpy.run_path(str(tmp_path / "chapter.py"))["page"]
    known = claims.load()
    verdicts = {key: known[key].verdict(evidence) for key, evidence in page.evidence.items()}
    assert known["space"].expected == "inconclusive"
    assert verdicts == {"space": "reproduced", "space-core": "not run"}
