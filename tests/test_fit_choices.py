"""`semres.fit_choices`, against planted choosers and a conditional logit."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.stats import power_divergence

import semres
from semres.cli import main
from semres.scoring import kernels
from semres.scoring.spaces import around

HUES = np.arange(0, 360, 5.0)
QUICK = {"kernels": "exponential", "intervals": False}
WIDE = {"probe": "cue", "options": ["a", "b", "c"], "choice": "picked", "period": 360}


def planted(kernel, trials=3000, n=(2, 4), bias=1.0, seed=0, exact=False):
    """A row for each option, at distances from 0 to 60. The first option is `bias` times as liked."""
    rng = np.random.default_rng(seed)
    trial = np.repeat(np.arange(trials), rng.choice(n, trials))
    table = pd.DataFrame({"trial": trial, "block": trial % 5})
    table["distance"] = rng.integers(0, 61, len(table))
    is_first = ~table.trial.duplicated()
    appeal = pd.Series(kernel(table.distance.to_numpy()) * np.where(is_first, bias, 1))
    if exact:
        return table.assign(probability=appeal / appeal.groupby(trial).transform("sum"))
    race = appeal / rng.exponential(size=len(table))
    return table.assign(chosen=(race == race.groupby(trial).transform("max")).astype(int))


def shepard(distance):
    return kernels.exponential(distance, 10, 0.1)


@pytest.fixture(scope="module")
def table():
    return planted(shepard, 6000, bias=2)


@pytest.fixture(scope="module")
def result(table):
    return semres.fit_choices(table)


@pytest.fixture(scope="module")
def wide():
    rng = np.random.default_rng(1)
    values = rng.choice(HUES, (600, 4))
    race = kernels.exponential(around(values[:, 1:] - values[:, :1], 360), 30, 0.05)
    picked = (race / rng.exponential(size=race.shape)).argmax(axis=1)
    frame = pd.DataFrame(values, columns=["cue", "a", "b", "c"])
    frame["picked"] = values[np.arange(600), picked + 1]
    return frame[(frame.a != frame.b) & (frame.b != frame.c) & (frame.a != frame.c)]


def answered(cue, values, appeal, rng):
    """A row for each trial, in which an option is chosen in proportion to its appeal."""
    names = [f"option {place}" for place in range(values.shape[1])]
    picked = np.array(names)[(appeal / rng.exponential(size=values.shape)).argmax(axis=1)]
    return pd.DataFrame(values, columns=names).assign(cue=np.ravel(cue), picked=picked)


def fit_rows(trials, **arguments):
    options = [*trials.filter(like="option")]
    return semres.fit_choices(trials, probe="cue", options=options, choice="picked", **arguments)


def hue_trials(kernel, trials, hues=HUES, n=4, seed=0):
    rng = np.random.default_rng(seed)
    cue, values = rng.choice(hues, (trials, 1)), rng.choice(hues, (trials, n))
    return answered(cue, values, kernel(around(values - cue, 360)), rng)


def wide_shepard(distance):
    return kernels.exponential(distance, 30, 0.05)


def all_numbers(result):
    """The fits, their intervals and scores, and the checks."""
    table = pd.concat([result.table().drop(columns="kernel"), result.checks.drop(columns="by")])
    return table.fillna(0).to_numpy(float).ravel()


def numbers(result):
    return [result.fits[0].resolution, result.fits[0].noise, result.fits[0].loss]


@pytest.mark.parametrize("name", ["step", "linear", "exponential", "gaussian"])
def test_exact_probabilities_give_back_the_kernel_and_the_bias(name):
    table = planted(lambda d: getattr(kernels, name)(d, 17, 0.1), 300, (2, 5, 100), 3, exact=True)
    names = ["step", "linear", "exponential", "gaussian"]
    result = semres.fit_choices(table, kernels=names, intervals=False)
    best = result.fits[0]
    assert best.kernel == name and numbers(result)[:2] == pytest.approx([17, 0.1], rel=1e-3)
    assert best.position_bias["last"] == pytest.approx(1 / 3, rel=1e-3)
    assert result.predicted(name) == pytest.approx(table.probability, abs=1e-4)


def test_choices_give_intervals_that_hold_the_planted_values(result):
    best = result.fits[0]
    assert best.kernel == "exponential" and result.blocks == 5
    assert 7 < best.resolution_interval[0] < 10 < best.resolution_interval[1] < 13
    assert 0.05 < best.noise_interval[0] < 0.1 < best.noise_interval[1] < 0.15
    assert result.compare("step", "exponential")[1] > 0
    assert "no clear misfit" in str(result) and "Position matters" in str(result)


def test_held_out_losses_and_replicates_come_from_fits_without_that_block(table, result):
    without = semres.fit_choices(table[table.block != 3], **QUICK).fits[0]
    fit = result.fit("exponential")
    assert fit.replicates[3] == pytest.approx([without.resolution, without.noise], rel=1e-3)
    rows = table[table.block == 3]
    place = (rows.groupby("trial").cumcount() + 1).astype(str)
    bias = place.where(rows.trial.duplicated(keep="last"), "last").map(without.position_bias)
    appeal = kernels.exponential(rows.distance, without.resolution, without.noise) * bias
    chance = (appeal / appeal.groupby(rows.trial).transform("sum"))[rows.chosen == 1]
    assert fit.group_losses[3] == pytest.approx(-np.log(chance).mean(), abs=1e-5)


def test_without_a_floor_the_fit_is_a_conditional_logit():
    from statsmodels.discrete.conditional_models import ConditionalLogit

    table = planted(lambda d: np.exp(-d / 20), 200, bias=2, n=[3])
    place = table.groupby("trial").cumcount()
    features = np.column_stack([table.distance / 20, place == 1, place == 2])
    logit = ConditionalLogit(table.chosen, features, groups=table.trial).fit(method="newton")
    fit = semres.fit_choices(table, kernels="exponential, no floor", intervals=False).rivals[0]
    ours = [-20 / fit.resolution, *np.log([fit.position_bias["2"], fit.position_bias["last"]])]
    assert ours == pytest.approx(logit.params.to_numpy(), abs=1e-4)
    assert fit.loss == pytest.approx(-logit.llf / 200)


def test_binning_many_distances_moves_the_fit_by_under_a_thousandth():
    distance = np.random.default_rng(0).uniform(0, 60, (4000, 3))
    chance = shepard(distance) / shepard(distance).sum(axis=1, keepdims=True)
    table = pd.DataFrame({"distance": distance.ravel(), "probability": chance.ravel()})
    result = semres.fit_choices(table.assign(trial=table.index // 3), **QUICK)
    assert numbers(result)[:2] == pytest.approx([10, 0.1], rel=1e-3)


def test_a_steps_interval_reaches_the_next_distance_that_was_tested():
    table = planted(lambda d: kernels.step(d // 10 * 10, 25, 0.1), 1000)
    fit = semres.fit_choices(table.assign(distance=table.distance // 10 * 10), kernels="step")
    assert [fit.fits[0].resolution, *fit.fits[0].resolution_interval] == [20, 20, 30]


def test_a_chooser_who_only_likes_a_position_gets_no_resolution():
    table = planted(np.ones_like, 2000, [2], bias=4)
    is_sorted = table.trial % 2 == 0  # so the first option is the nearer in three trials of four
    table.loc[is_sorted, "distance"] = np.sort(
        table.distance[is_sorted].values.reshape(-1, 2)
    ).ravel()
    result = semres.fit_choices(table)
    assert result.accuracy.low[0] > 0.6 and result.fits == result.rivals == []
    assert "at chance" in str(result) and json.loads(result.to_json())["fits"] == []
    assert result.table().empty


def test_a_decay_with_no_floor_is_not_given_one():
    table = planted(lambda d: np.exp(-d / 25), 1000)
    result = semres.fit_choices(table, kernels=["exponential", "exponential, no floor"])
    low, high = result.fits[0].noise_interval
    assert low == 0 < 0.005 < high
    assert not result.has_floor and "do not show a floor" in str(result)
    assert "ε" not in str(result)


def test_a_chooser_who_never_errs_has_no_least_resolution():
    table = planted(shepard, 300, [2]).assign(distance=np.random.default_rng(0).random(600))
    is_nearest = table.distance == table.groupby("trial").distance.transform("min")
    best = semres.fit_choices(table.assign(chosen=is_nearest), kernels="exponential").fits[0]
    assert best.resolution_interval[0] == best.noise == 0
    assert "below chance" in str(semres.fit_choices(table.assign(chosen=~is_nearest)))


def test_a_kernel_with_a_bump_is_reported_as_a_misfit():
    table = planted(lambda d: shepard(d) + 0.8 * (abs(d - 40) < 5), 4000)
    result = semres.fit_choices(table, kernels=["exponential", "free"])
    assert result.tied == ["free"] and "no formula predicts as well" in result.to_json()


def test_implied_scores_are_those_of_score_on_the_stimuli(wide):
    fit = semres.fit_choices(wide, **WIDE, kernels="exponential").fits[0]
    distance = around(HUES[:, None] - HUES, 360)
    similarity = kernels.exponential(distance, fit.resolution, fit.noise)
    scores = semres.score(similarity, distance, n=[2, 3])
    assert np.array([fit.p_s, fit.p_i]) == pytest.approx(np.array([scores.p_s, scores.p_i]))
    assert 0 < fit.inside_bound <= semres.theory.bound(similarity.min()) - fit.p_s[0] + 1e-9


@pytest.mark.parametrize("column", ["distance", "chosen"])
def test_a_sorted_table_is_not_taken_for_a_position_bias(table, column):
    result = semres.fit_choices(table.sort_values(["trial", column]), **QUICK)
    assert numbers(result) == numbers(semres.fit_choices(table, **QUICK, position_bias=False))
    assert "no position bias was fitted" in " ".join(result.notes)


def test_a_trial_with_no_choice_is_named_and_left_out(table):
    result = semres.fit_choices(table.assign(chosen=table.chosen * (table.trial != 17)), **QUICK)
    assert "Left out for having no choice: 1 of 6,000 trials, namely trial 17." in result.notes
    assert (np.isnan(result.predicted("exponential")) == (table.trial == 17)).all()


def test_four_items_confused_in_a_quarter_of_the_trials_are_above_chance():
    counts = [[90, 8, 2, 0], [20, 60, 15, 5], [5, 20, 50, 25], [0, 2, 10, 88]]
    result = semres.fit_choices(confusions=counts, coordinates=range(4), **QUICK)
    assert result.outcome == "above chance" and result.fits
    assert "72.0% of 400 trials, where chance is 25.0%" in result.to_json()


def test_near_misses_on_a_wheel_count_against_chance():
    rng = np.random.default_rng(0)
    cue = rng.choice(HUES, (40, 1))
    distance = around(HUES - cue, 360)
    trials = answered(cue, np.tile(HUES, (40, 1)), wide_shepard(distance) * (distance > 0), rng)
    result = fit_rows(trials, period=360, **QUICK)
    assert result.accuracy.observed[0] == 0 and result.outcome == "above chance"


def test_four_unequal_subjects_are_fitted_and_the_guesser_among_them_is_named():
    floors = {"ann": 0.001, "bob": 0.02, "cy": 0.2, "dee": 1}
    trials = pd.concat(
        hue_trials(lambda d, floor=floor: kernels.exponential(d, 25, floor), 400, seed=seed).assign(
            subject=name
        )
        for seed, (name, floor) in enumerate(floors.items())
    )
    result = fit_rows(trials, period=360, block="subject", **QUICK)
    assert result.fits and result.outcome_over_blocks == "too few to tell"
    assert [*result.by_block.outcome] == ["above chance"] * 3 + ["at chance"]
    assert "at chance: 'dee'" in result.to_json()
    dee = trials[trials.subject == "dee"]
    distance = around(dee.filter(like="option").to_numpy() - dee[["cue"]].to_numpy(), 360)
    chosen = distance[np.arange(400), dee.picked.str[-1].astype(int)]
    assert result.by_block.observed[3] == pytest.approx((chosen == distance.min(axis=1)).mean())


@pytest.mark.parametrize("trials, outcome", [(20, "too few to tell"), (1000, "at chance")])
def test_only_enough_trials_show_that_a_guesser_is_at_chance(trials, outcome):
    result = fit_rows(hue_trials(np.ones_like, trials), period=360)
    assert result.outcome == outcome and not result.fits
    assert ("at chance" in str(result)) == (outcome == "at chance")


@pytest.mark.parametrize("is_probe_offered", [False, True])
@pytest.mark.parametrize("liking", ["middle value", "middle option", "the probe"])
def test_only_a_chooser_who_looks_at_the_probe_is_fitted(liking, is_probe_offered):
    rng = np.random.default_rng(0)
    cue, values = rng.uniform(0, 60, (2000, 1)), rng.uniform(0, 60, (2000, 3))
    if is_probe_offered:
        cue = values[np.arange(2000), rng.integers(0, 3, 2000), None]
    middle = np.median(values, axis=1, keepdims=True)
    centre = {"middle value": 30, "middle option": middle, "the probe": cue}[liking]
    result = fit_rows(answered(cue, values, np.exp(-abs(values - centre)), rng), **QUICK)
    assert result.outcome == ("above chance" if liking == "the probe" else "at chance")
    assert "cannot rule out" not in result.to_json()


def test_a_guesser_who_likes_the_middle_of_its_own_blocks_range_is_not_fitted():
    rng, block = np.random.default_rng(0), np.arange(800) % 8
    centre = 100 + 5 * block[:, None]
    cue, values = rng.normal(centre, 5), rng.normal(centre, 12, (800, 3))
    for liked, outcome in ((centre, "at chance"), (cue, "above chance")):
        trials = answered(cue, values, np.exp(-abs(values - liked) / 4), rng).assign(block=block)
        assert fit_rows(trials, **QUICK).outcome == outcome


def test_a_few_rough_choices_among_many_options_are_seldom_called_chance():
    rng, outcomes = np.random.default_rng(0), []
    distance = np.tile(np.arange(180), (50, 1))
    for _ in range(20):
        race = kernels.step(distance, 30, 0.4) / rng.exponential(size=distance.shape)
        chosen = race == race.max(axis=1, keepdims=True)
        table = pd.DataFrame({"distance": distance.ravel(), "chosen": chosen.ravel()})
        outcomes.append(semres.fit_choices(table.assign(trial=table.index // 180), **QUICK).outcome)
    assert outcomes.count("at chance") <= 2


def test_many_named_subjects_give_one_answer_in_any_order_of_rows():
    trials = hue_trials(wide_shepard, 600).assign(block=[f"p{row % 30}" for row in range(600)])
    first, second = (
        fit_rows(rows, period=360, kernels="exponential")
        for rows in (trials, trials.sample(frac=1, random_state=0))
    )
    assert all_numbers(first) == pytest.approx(all_numbers(second), rel=1e-3)
    assert [*second.by_block.block[:3]] == ["p0", "p1", "p2"]


def test_the_positions_of_an_asked_model_count_from_1_and_the_last_is_one_place():
    table = planted(shepard, 300, bias=3, exact=True).assign(model="m", run="0a", format=1)
    table["position"] = table.groupby("trial").cumcount()
    bias = semres.fit_choices(table, **QUICK).fits[0].position_bias
    assert bias == pytest.approx({"1": 1, "2": 1 / 3, "3": 1 / 3, "last": 1 / 3}, rel=1e-3)


def test_a_slight_lean_to_the_nearer_name_is_found_beneath_a_liking_for_names():
    rng = np.random.default_rng(0)
    distance = rng.integers(0, 61, (40, 2)).repeat(
        2, axis=0
    )  # each trial again, with names swapped
    appeal = np.exp(-distance / 600) * np.tile([[4, 1], [1, 4]], (40, 1))
    probability = (appeal / appeal.sum(axis=1, keepdims=True)).ravel()
    table = pd.DataFrame({"distance": distance.ravel(), "probability": probability})
    table = table.assign(trial=table.index // 2, block=table.index // 20)
    assert semres.fit_choices(table, **QUICK).outcome == "above chance"


def test_a_gradient_round_one_probe_is_fitted_but_may_be_a_liking():
    rng = np.random.default_rng(0)
    values = rng.integers(0, 61, (500, 3))
    result = fit_rows(answered(np.full(500, 30), values, shepard(abs(values - 30)), rng), **QUICK)
    assert result.fits and "cannot rule out a liking" in result.to_json()


def test_a_power_law_leads_with_its_scores_and_no_resolution():
    rng = np.random.default_rng(0)
    places = np.arange(20)
    similarity = (1.0 + abs(places - places[:, None])) ** -3
    counts = [rng.multinomial(3000, row / row.sum()) for row in similarity]
    names = ["exponential", "power law"]
    result = semres.fit_choices(confusions=counts, coordinates=places, kernels=names)
    true = semres.score(similarity, abs(places - places[:, None]))
    assert result.best == "power law" and "ε =" not in str(result)
    assert result.fit("power law").p_s[0] == pytest.approx(true.p_s, abs=0.005)
    assert f"p_S = {result.fit('power law').p_s[0]:.3f}" in result.to_json()


def test_one_resolution_leads_only_if_the_trials_tell_the_kernels_apart():
    def opening(trials):
        chooser = hue_trials(lambda d: kernels.gaussian(d, 30, 0.1), trials)
        return str(fit_rows(chooser, period=360, kernels=["exponential", "gaussian"]))

    assert "no single resolution" in " ".join(opening(200).split())
    assert opening(8000).startswith(("The resolution is ε = 29", "The resolution is ε = 30"))


def test_rows_in_any_order_and_either_layout_give_one_answer():
    trials = hue_trials(wide_shepard, 200)
    names = ["step", "gaussian"]
    expected = fit_rows(trials, period=360, kernels=names)
    shuffled = fit_rows(trials.sample(frac=1, random_state=0), period=360, kernels=names)
    assert all_numbers(shuffled) == pytest.approx(all_numbers(expected), rel=1e-3)
    assert shuffled.structure_p == pytest.approx(expected.structure_p)

    rows = trials.reset_index(names="trial").melt(["trial", "cue", "picked"], var_name="position")
    rows["distance"] = around(rows.value - rows.cue, 360)
    rows = rows.assign(chosen=rows.position == rows.picked).sample(frac=1, random_state=1)
    columns = ["resolution", "resolution_low", "noise", "noise_high", "held_out_loss"]
    unplaced = fit_rows(trials, period=360, kernels=names, position_bias=False)
    for table, same in ((rows, expected), (rows.drop(columns="position"), unplaced)):
        found = semres.fit_choices(table, kernels=names).table()[columns].to_numpy()
        assert found == pytest.approx(same.table()[columns].to_numpy(), rel=1e-3)


def test_counts_give_one_answer_as_a_matrix_as_options_and_as_trials():
    rng, angles = np.random.default_rng(0), np.arange(8) * 45
    distance = around(angles - angles[:, None], 360)
    counts = np.array([rng.multinomial(100, g / g.sum()) for g in wide_shepard(distance)])
    probe, response = np.indices((8, 8)).reshape(2, -1)
    rows = pd.DataFrame({"trial": probe, "distance": distance.ravel(), "count": counts.ravel()})
    cue, picked = (angles[index.repeat(counts.ravel())] for index in (probe, response))
    trials = pd.DataFrame({f"option {a}": a for a in angles} | {"cue": cue, "picked": picked})
    one = {"kernels": "exponential", "position_bias": False}
    matrix = semres.fit_choices(confusions=counts, coordinates=angles, period=360, **one)
    for other in (
        semres.fit_choices(rows, kernels="exponential"),
        fit_rows(trials, period=360, **one),
    ):
        assert all_numbers(other) == pytest.approx(all_numbers(matrix), rel=1e-3, abs=1e-9)
        assert other.count_test == pytest.approx(matrix.count_test, rel=1e-3)
    assert matrix.fits[0].p_i[0] < 1 - 1 / 16


def test_distances_alone_imply_no_scores(result):
    assert result.scored_on == "nothing" and result.table()[["p_s", "p_i"]].isna().all(axis=None)
    assert "p_S" not in result.details()


def test_any_of_the_nearest_options_is_correct_and_chance_rises_to_match():
    trials = hue_trials(wide_shepard, 600, np.arange(8) * 45)
    distance = around(trials.filter(like="option").to_numpy() - trials[["cue"]].to_numpy(), 360)
    is_nearest = distance == distance.min(axis=1, keepdims=True)
    correct = is_nearest[np.arange(600), trials.picked.str[-1].astype(int)]
    accuracy = fit_rows(trials, period=360, **QUICK).accuracy
    assert [*accuracy.observed, *accuracy.chance] == pytest.approx(
        [correct.mean(), is_nearest.mean()]
    )


@pytest.mark.parametrize("skew", [1, 2])
def test_confusions_that_lean_one_way_fail_the_test_of_counts(skew):
    rng, places = np.random.default_rng(0), np.arange(8)
    distance = around(places - places[:, None], 8)
    appeal = kernels.exponential(distance, 1, 0.1) * np.where(np.roll(np.eye(8), 1, 1), skew, 1)
    counts = np.array([rng.multinomial(500, row / row.sum()) for row in appeal])
    result = semres.fit_choices(confusions=counts, distance=distance, kernels="exponential")
    expected = 500 * result.predicted("exponential")
    test = power_divergence(counts.ravel(), expected.ravel(), ddof=7 + 2, lambda_="log-likelihood")
    assert [result.count_test["g_squared"], result.count_test["p"]] == pytest.approx(test)
    assert ("There is a misfit" in result.to_json()) == (skew > 1)


def test_positions_keep_their_names_though_a_trial_fills_only_two():
    rng = np.random.default_rng(0)
    bias = {"first": 1, "second": 8, "third": 1, "fourth": 2}
    places = np.r_[0:4, rng.random((198, 4)).argsort()[:, :2].ravel()]
    table = pd.DataFrame({"trial": np.arange(200).repeat(2), "position": np.array([*bias])[places]})
    table["distance"] = rng.integers(0, 61, 400)
    appeal = shepard(table.distance) * table.position.map(bias)
    table["probability"] = appeal / appeal.groupby(table.trial).transform("sum")
    result = semres.fit_choices(table, **QUICK)
    assert [*result.fits[0].position_bias] == [*bias]
    assert result.fits[0].position_bias == pytest.approx(bias, rel=1e-3)
    assert numbers(result)[:2] == pytest.approx([10, 0.1], rel=1e-3)


def test_the_print_fits_one_screen_and_the_details_hold_the_rest(result):
    noted = pickle.loads(pickle.dumps(result))
    noted.notes.extend(f"This is note {number}, {'at length, ' * 15}." for number in range(20))
    lines = str(noted).splitlines()
    assert len(lines) <= 25 and max(map(len, lines)) <= 100 and "more of these notes" in lines[-1]
    assert "note 19" in noted.details() and "gaussian, no floor" in noted.details()


def test_the_command_writes_json_a_table_and_a_report(wide, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    wide.assign(picked=[None, *wide.picked[1:]]).to_csv("trials.csv")
    command = "choices trials.csv --probe cue --options a,b,c --choice picked --period 360"
    with pytest.raises(SystemExit, match="0"):
        main(f"{command} --kernel step --json --csv fits.csv --report r.html".split())
    stored = json.loads(capsys.readouterr().out)
    assert stored["format"] == 1 and "namely line 2." in " ".join(stored["notes"])
    assert pd.read_csv("fits.csv").noise[0] == pytest.approx(stored["fits"][0]["noise"])
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert stored["findings"][0] in page and "trials.csv" in page and "degrees" in page
    with pytest.raises(SystemExit, match="2"):
        main([*command.split(), "--csv", "trials.csv"])
