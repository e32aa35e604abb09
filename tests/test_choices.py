"""The four choice tasks of the language and vision-language chapters, and their shared analysis."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.stats import ttest_rel

import tiny_models
from choosers import TASKS, Chooser, guessing, kernel, run_tables
from semres import InputError
from semres.checkpoints import Checkpoints
from semres.models import subjects
from semres.scoring.intervals import UNKNOWN, Estimate
from semres_book.experiment import Parameters
from semres_book.language import analysis, fits
from semres_book.language.evidence import Answers, greatest, least, variants_of
from semres_book.publishing import claims
from semres_book.vision.evidence import core_radius
from semres_book.vision.published import GEMMA
from settings import drawn_from, parameters, recorded, values


def run(name, checkpoints, **changes):
    return TASKS[name].run(checkpoints, parameters(name, **changes), **TASKS[name].method).tables


def covers(estimate, truth, within):
    return estimate.low <= truth <= estimate.high and estimate.value == pytest.approx(
        truth, rel=within
    )


@pytest.mark.parametrize(
    "name, length, size", [("llm_years", 40, {"centres": 40}), ("vlm_space", 120, {"blocks": 2000})]
)
def test_a_planted_decay_is_recovered(name, length, size):
    fit = fits.decay(TASKS[name].simulate("exponential", length, 0.05, **values(name, **size)))
    assert covers(fit.length, length, 0.1) and covers(fit.noise, 0.05, 0.3)
    assert covers(fit.reach, length * np.log(20), 0.1)


@pytest.mark.parametrize(
    "name, resolution, b, n",
    [("llm_capacity", 20, 41 / 800, [2, 8, 32]), ("vlm_colour", 0.1, 0.2, [4, 8, 12])],
)
def test_a_planted_step_is_recovered(name, resolution, b, n):
    def fit(noise):
        table = TASKS[name].simulate("step", resolution, noise, **values(name, n=n, trials=1000))
        return fits.capacity(analysis.per_trial(table))

    noisy, clean = fit(0.05), fit(0)
    assert covers(noisy.noisy_b, b, 0.2) and covers(noisy.noise, 0.05, 0.3)
    assert covers(clean.b, b, 0.15)


class Prefers:
    """Gives a fixed share to the first option, and loses half of its probability."""

    def answer(self, questions):
        return [
            np.append(0.4, np.full(len(q.options) - 1, 0.1 / (len(q.options) - 1)))
            for q in questions
        ]


@pytest.mark.parametrize("name", TASKS)
def test_a_position_bias_scores_exactly_chance_and_gets_no_resolution(name):
    design = values(name) | {"n": [4, 6], "trials": 12}
    table = TASKS[name].put_to(Prefers(), **design)
    each = analysis.per_trial(table)
    assert len(each) == TASKS[name].count(Parameters(**design))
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
        [analysis.detectable_lead(blocks.assign(lead=rng.normal(size=30))) for _ in range(50)]
    )
    found = [
        analysis.beats_chance(blocks.assign(lead=rng.normal(effect, size=30))) for _ in range(300)
    ]
    assert np.mean(found) == pytest.approx(0.8, abs=0.07)


def test_trials_are_saved_as_they_finish_and_a_killed_run_resumes(tmp_path, monkeypatch):
    settings = {"models": ["simulated:40:0.1"], "centres": 1}
    asked = []
    ask = subjects.ask
    whole = run("llm_years", Checkpoints(), **settings)["trials"]

    def fragile(subject, batch, model, first):
        asked.append(first)
        if len(asked) == 3:
            raise KeyboardInterrupt
        return ask(subject, batch, model, first)

    monkeypatch.setattr(subjects, "ask", fragile)
    with pytest.raises(KeyboardInterrupt):
        run("llm_years", Checkpoints(tmp_path), **settings)
    pd.testing.assert_frame_equal(
        run("llm_years", Checkpoints(tmp_path), **settings)["trials"], whole
    )
    assert len(asked) == 5 and asked[2] == asked[3]


def test_a_malformed_simulated_subject_is_refused():
    with pytest.raises(InputError, match="RESOLUTION:NOISE"):
        run("llm_years", Checkpoints(), models=["simulated:40"])


def test_a_list_that_is_too_long_ends_up_in_the_refused_table(tmp_path):
    llama = tiny_models.language_model(tmp_path, "llama")
    tables = run("llm_capacity", Checkpoints(), models=[llama], n=[2, 200], trials=2)
    assert set(tables["trials"].n) == {2}
    assert tables["refused"][["model", "n"]].to_numpy().tolist() == [[llama, 200]]


@pytest.mark.parametrize("chapter", ["llm_years", "llm_capacity", "vlm_space", "vlm_colour"])
def test_the_notebooks_method_gives_a_slice_of_the_recorded_trials(chapter, downloaded):
    tables, settings = recorded(chapter)
    trials = TASKS[chapter].all_trials(**vars(settings))
    rows = tables["trials"][tables["trials"].model == settings.models[0]]
    distances = np.concatenate([trial.question.distance for trial in trials])
    assert distances == pytest.approx(rows.distance.to_numpy(), rel=1e-6)

    model = downloaded(settings.models[0])
    subject = TASKS[chapter].subject(model, settings.replace(device="cpu"))
    # The record is the check here, so the subject need not make its own with three more passes.
    subject._checked = {"packed": True, "continued": True}
    asked = 1 if TASKS[chapter].sees else 2  # the second trial of a list identifies
    found = subjects.ask(subject, trials[:asked]).probability
    assert found.tolist() == pytest.approx(rows.probability[rows.trial < asked].tolist(), abs=1e-4)


def test_the_decay_is_the_likeliest_kernel_in_the_papers_form():
    table = TASKS["llm_years"].simulate("exponential", 40, 0.1, **values("llm_years", centres=3))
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
                right = 0.25 + 0.75 / (1 + np.exp((question.distance.min() - 250) / 40))
                rows.append(
                    np.where(question.distance == question.distance.min(), right, (1 - right) / 3)
                )
            return rows

    answers = Answers.of(TASKS["vlm_space"].put_to(Fading(), blocks=28, seed=0))
    assert core_radius(answers, 0.9).value == pytest.approx(250 - 40 * np.log(0.65 / 0.1), abs=0.5)


@pytest.mark.parametrize("blocks, changes", [(1, 0), (30, 30), (35, 5)])
def test_every_block_is_left_out_exactly_once(blocks, changes):
    answers = Answers.of(TASKS["vlm_space"].put_to(Chooser(guessing), blocks=blocks, seed=0))

    def missing(models):
        return set(range(blocks)) - set(models["made up"].table.block)

    variants = variants_of({"made up": answers}, {"block": "block"}, {}, missing)
    assert len(variants) == changes
    dropped = [block for part in variants.values() for block in part]
    assert sorted(dropped) == (list(range(blocks)) if changes else [])


def test_a_model_with_no_estimate_blocks_support_but_not_another_models_refutation():
    estimates = [Estimate(-2, -3, -1), UNKNOWN]
    assert least(estimates).high == -1 and np.isnan(least(estimates).low)
    assert greatest(estimates).low == -3 and np.isnan(greatest(estimates).high)


def test_a_gap_that_is_given_twice_is_refused():
    with pytest.raises(InputError, match="gaps has.*50.*twice"):
        run("llm_years", Checkpoints(), models=["simulated:40:0"], gaps=[50, 50])


def test_a_run_of_the_papers_model_can_settle_an_open_claim(tmp_path):
    made_up = {GEMMA: Chooser(kernel("exponential", 120, 0.05)), "blind": Chooser(guessing)}
    tables = run_tables(TASKS["vlm_space"], {"blocks": 250, "seed": 0}, made_up)

    def in_place_of(table):
        return tables["trials" if "probability" in table else "refused"]

    assert claims.load()["space"].expected == "inconclusive"
    verdicts = drawn_from("vlm_space", in_place_of, tmp_path)
    assert verdicts == {"space": "reproduced", "space-core": "not run"}


def test_a_paired_difference_has_the_t_interval_over_all_its_blocks():
    before, after = np.random.default_rng(0).normal(size=(2, 96))
    rows = pd.DataFrame({"block": np.tile(range(96), 2), "score": [*before, *after]})
    is_after = rows.index.to_series() >= 96
    found = analysis.difference(rows, "score", is_after, ~is_after)
    assert (found.low, found.high) == pytest.approx(ttest_rel(after, before).confidence_interval())
