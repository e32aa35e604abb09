"""Conditions, cells that name items and continuous report, and the guide's samples of them."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import t as student

import semres
from semres.cli.choices import choices
from semres.scoring import kernels
from semres.scoring.spaces import around

GUIDE = Path(__file__).parent.parent / "book" / "guide"
NUMBER = re.compile(r"-?\d[\d.,]*\d|\d")
QUICK = {"kernels": "gaussian", "intervals": False}
WHEEL = {"probe": "cue", "choice": "said", "period": 360}
BY = WHEEL | {"by": "delay", "block": "subject", "kernels": "gaussian"}
TRIPLET = {"probe": "anchor", "options": ["left", "right"], "choice": "picked"}


def reports(widths, guessing=0.2, each=300, seed=0):
    """Continuous report by a subject for each width."""
    rng, subject = np.random.default_rng(seed), np.arange(len(widths)).repeat(each)
    cue, guess = rng.uniform(0, 360, (2, len(subject)))
    said = rng.normal(cue, np.take(widths, subject))
    said = np.where(rng.random(len(subject)) < guessing, guess, said) % 360
    return pd.DataFrame({"subject": subject, "cue": cue, "said": said})


def conditions(**tables):
    return pd.concat([rows.assign(delay=name) for name, rows in tables.items()], ignore_index=True)


def findings(result):
    return " ".join(json.loads(result.to_json())["findings"])


def numbers(result):
    fit = result.fits[0]
    return [fit.resolution, fit.noise, fit.loss]


@pytest.mark.parametrize("page", ["choices.md", "trials.md"])
def test_the_guides_samples_run_and_print_what_it_shows(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    text = (GUIDE / page).read_text(encoding="utf-8")
    blocks = re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL)
    assert len(blocks) > 2
    for language, block in blocks:
        if language == "python":
            exec(block, {})
            continue
        command, shown = block.removesuffix("...\n").split("\n", 1)
        choices.main(shlex.split(command.removeprefix("$ semres choices")), standalone_mode=False)
        words = shown.split()
        shown, printed = " ".join(words), " ".join(capsys.readouterr().out.split()[: len(words)])
        assert shown.startswith("The resolution")
        assert NUMBER.sub("#", printed) == NUMBER.sub("#", shown)
        found, expected = (
            [float(n.replace(",", "")) for n in NUMBER.findall(one)] for one in (printed, shown)
        )
        assert found == pytest.approx(expected, rel=0.03, abs=0.002)


# Conditions

WIDTHS = np.geomspace(8, 30, 8)


@pytest.fixture(scope="module")
def delays():
    return conditions(short=reports(WIDTHS), long=reports(1.2 * WIDTHS, seed=1))


@pytest.fixture(scope="module")
def compared(delays):
    return semres.fit_choices(delays, **BY)


def test_each_condition_has_the_fit_that_it_would_get_alone(delays, compared):
    alone = semres.fit_choices(delays, **BY | {"by": None}, where={"delay": "long"})
    assert [*compared] == ["short", "long"]
    pd.testing.assert_frame_equal(compared["long"].table(), alone.table())


def test_a_difference_is_the_jackknifes_over_subjects_and_clear_where_intervals_overlap(compared):
    long, short = compared["long"].fits[0], compared["short"].fits[0]
    without_one = long.replicates - short.replicates
    half = student.ppf(0.975, 7) * np.sqrt(7 * without_one.var(axis=0))
    difference = compared.compare("long", "short")
    assert difference.difference[0] == long.resolution - short.resolution
    assert [*(difference.high - difference.difference)] == pytest.approx(half, rel=0.1)
    assert long.resolution_interval[0] < short.resolution_interval[1] and difference.low[0] > 0
    assert compared.compare("short", "long").high[0] == pytest.approx(-difference.low[0])
    assert "is larger in 'long' than in 'short'" in str(compared)


def test_different_subjects_are_not_paired(delays):
    apart = delays.assign(subject=delays.delay + delays.subject.astype(str))
    result = semres.fit_choices(apart, **BY)
    assert result.compare("long", "short").low[0] < 0 and "not paired" in result.to_json()


def test_over_twenty_subjects_stay_paired_when_one_lacks_a_condition():
    widths = np.geomspace(6, 40, 30)
    table = conditions(a=reports(widths, each=150), b=reports(1.2 * widths, each=150, seed=1))
    table = table.query("subject != 3 or delay == 'a'")
    result = semres.fit_choices(table, **BY)
    assert result.compare("b", "a").low[0] > 0 and result.table().blocks.tolist() == [29, 29, 29]
    shuffled = semres.fit_choices(table.sample(frac=1, random_state=0), **BY)
    pd.testing.assert_frame_equal(shuffled.compare("b", "a"), result.compare("b", "a"), rtol=1e-3)


def test_more_guessing_moves_the_floor_and_not_the_resolution():
    table = conditions(a=reports([15] * 8, 0.1), b=reports([15] * 8, 0.5, seed=1))
    result = semres.fit_choices(table, **BY | {"kernels": ["exponential", "gaussian"]})
    resolution, noise = result.compare("b", "a").itertuples()
    assert result.kernel == "gaussian" and resolution.low < 0 < resolution.high and noise.low > 0


def test_lapses_among_few_options_widen_the_resolution_and_the_answer_warns_of_it():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(0, 360, (16_000, 5)), columns=[*"abcd", "cue"])
    table["delay"] = np.repeat(["alert", "sleepy"], 8000)
    away = around(table[[*"abcd"]].sub(table.cue, axis=0), 360)
    similarity = 0.02 + 0.98 * np.exp(-0.5 * (away / 15) ** 2)
    similarity[(table.delay == "sleepy") & (rng.random(len(table)) < 0.3)] = 1
    table["said"] = (similarity / rng.exponential(size=away.shape)).idxmax(axis=1)
    result = semres.fit_choices(table, **BY | {"block": None, "options": [*"abcd"]})
    alert, sleepy = (fits.fits[0].resolution for fits in result.values())
    assert alert == pytest.approx(15, abs=1) and 1.1 < sleepy / alert < 1.3
    assert "the floor may be all that differs" in findings(result)


def test_losing_the_weakest_subjects_makes_no_difference():
    widths = np.repeat([15, 40], [12, 8])
    table = conditions(before=reports(widths), after=reports(widths[:12], seed=1))
    result = semres.fit_choices(table, **BY)
    assert result["before"].fits[0].resolution == pytest.approx(15, rel=0.05)
    assert findings(result).count("is not shown to differ") == 2
    assert "lack a condition were left out: '12', '13'" in " ".join(str(result).split())


def test_the_answer_says_whom_a_difference_is_over_and_what_it_assumes(delays, compared):
    dropped = semres.fit_choices(delays.query("subject < 4 or delay == 'short'"), **BY)
    patient = semres.fit_choices(delays.query("(subject == 7) == (delay == 'long')"), **BY)
    for result, limit in ((dropped, "who is absent"), (patient, "under four blocks in 'long'")):
        assert limit in findings(result) and limit not in findings(compared)
    assert "floor is assumed" in findings(compared)
    assert "floor is assumed" in findings(compared["long"])


def test_trials_may_be_numbered_afresh_in_each_condition():
    distance = np.random.default_rng(0).integers(0, 60, 300)
    table = pd.DataFrame({"trial": np.arange(300) // 3, "distance": distance})

    def exact(width):
        appeal = pd.Series(kernels.gaussian(distance, width, 0.1))
        return table.assign(probability=appeal / appeal.groupby(table.trial).transform("sum"))

    result = semres.fit_choices(conditions(a=exact(10), b=exact(15)), by="delay", **QUICK)
    assert result.compare("b", "a").difference[0] == pytest.approx(5, rel=1e-3)
    assert "nothing tests" in str(result)


def test_many_conditions_fit_one_screen_and_a_guessing_one_is_in_no_pair():
    tables = {f"condition {place}": reports([10 + place], seed=place) for place in range(14)}
    table = conditions(**tables, none=reports([10], guessing=1))
    result = semres.fit_choices(table, **BY | QUICK)
    lines = str(result).splitlines()
    assert len(lines) <= 25 and max(map(len, lines)) <= 100
    assert (
        len(result.table()) == 15 + 14 * 13 / 2 and "condition 13 − condition 0" in result.details()
    )
    with pytest.raises(semres.InputError, match="'none' has no fit"):
        result.compare("none", "condition 0")


def test_the_command_writes_one_table_and_one_figure_with_names_as_text(delays, tmp_path, capsys):
    trials, table, page = (str(tmp_path / name) for name in ("t.csv", "out.csv", "r.html"))
    delays.replace({"delay": {"short": "=1+1", "long": r"<b>$\no$"}}).to_csv(trials)
    flags = "--probe cue --choice said --period 360 --by delay --block subject --kernel gaussian"
    files = ["--json", "--csv", table, "--report", page]
    choices.main([trials, *flags.split(), *files], standalone_mode=False)
    stored, html = json.loads(capsys.readouterr().out), Path(page).read_text(encoding="utf-8")
    saved = pd.read_csv(table)
    assert saved.resolution[2] == pytest.approx(stored["table"][2]["resolution"])
    assert saved.minus[2] != "=1+1" and stored["conditions"]["=1+1"]["trials"] == 2400
    assert html.count("<img") == 1 and "<b>" not in html and "t.csv" in html


@pytest.mark.parametrize(
    ("delay", "message"),
    [("one", "does not hold two"), (["few"] * 3 + ["many"] * 297, "delay is 'few': Only 3")],
)
def test_conditions_that_cannot_be_compared_are_refused(delay, message):
    with pytest.raises(semres.InputError, match=message):
        semres.fit_choices(reports([10]).assign(delay=delay), **BY)


# Cells that name items

rng = np.random.default_rng(0)
POINTS = rng.uniform(0, 10, (12, 2))
DISTANCE = cdist(POINTS, POINTS)
NAMES = np.array([f"shoe {letter}" for letter in "lkjihgfedcba"])
SHOWN = rng.permuted(np.tile(np.arange(12), (600, 1)), axis=1)[:, :3]
AWAY = DISTANCE[SHOWN[:, :1], SHOWN[:, 1:]]
PICK = (kernels.gaussian(AWAY, 2, 0.05) / rng.exponential(size=AWAY.shape)).argmax(axis=1)
LABELLED = pd.DataFrame(POINTS, NAMES, ["x", "y"])


def triplets(names):
    table = pd.DataFrame(np.asarray(names)[SHOWN], columns=["anchor", "left", "right"])
    return table.assign(picked=table.left.where(PICK == 0, table.right))


def fit_distances(distance):
    rows = {"trial": np.arange(600).repeat(2), "distance": distance.ravel()}
    table = pd.DataFrame(rows | {"chosen": np.eye(2)[PICK].ravel()})
    return semres.fit_choices(table, position_bias=False, **QUICK)


def fit_triplets(table, **truth):
    return semres.fit_choices(table, **TRIPLET | truth, position_bias=False, **QUICK)


@pytest.mark.parametrize(
    ("names", "truth"),
    [
        (NAMES, {"coordinates": LABELLED.sort_index()}),
        (NAMES, {"coordinates": LABELLED.reindex([*NAMES, "spare"], fill_value=0)}),
        (NAMES, {"distance": pd.DataFrame(DISTANCE, NAMES, NAMES)}),
        ([f"e\u0301{name}" for name in NAMES], {"coordinates": LABELLED.add_prefix("é", axis=0)}),
        (range(12), {"distance": DISTANCE}),
        (np.arange(1.0, 13), {"coordinates": POINTS}),
        (range(12, 0, -1), {"coordinates": pd.DataFrame(POINTS, range(12, 0, -1))}),
        (range(11, -1, -1), {"coordinates": LABELLED.assign(id=range(11, -1, -1))}),
    ],
)
def test_named_items_give_the_fit_of_their_distances(names, truth):
    assert numbers(fit_triplets(triplets(names), **truth)) == pytest.approx(
        numbers(fit_distances(AWAY)), rel=1e-4
    )


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("title", ["", "Study 2\n"])
def test_a_file_of_names_with_spaces_is_not_split_at_them(tmp_path, delimiter, title):
    names = [f"item {row}" for row in range(len(POINTS))]
    table, truth = triplets(names), pd.DataFrame(POINTS, names)
    (path := tmp_path / "t.csv").write_text(title + table.to_csv(sep=delimiter, index=False))
    assert numbers(fit_triplets(path, coordinates=truth)) == pytest.approx(
        numbers(fit_distances(AWAY))
    )


def test_leaving_trials_out_is_not_advised_if_none_would_be_left():
    names = [f"{row}.jpg" for row in range(len(POINTS))]
    with pytest.raises(semres.InputError, match=r"\)\. Name them alike in both\.$"):
        fit_triplets("stimuli/" + triplets(names), coordinates=pd.DataFrame(POINTS, names))


def test_a_tree_gives_the_lengths_of_its_paths(tmp_path):
    order = POINTS[:, 0].argsort()
    clades = (",".join(f"'{name}':1" for name in NAMES[tips]) for tips in order.reshape(3, 4))
    (tmp_path / "t.nwk").write_text(f"({','.join(f'({clade}):2' for clade in clades)});")
    clade = (order.argsort() // 4)[SHOWN]
    distance = np.where(clade[:, :1] == clade[:, 1:], 2, 6)
    table = triplets(NAMES).assign(picked=np.take(TRIPLET["options"], distance.argmin(axis=1)))
    found = fit_triplets(table, tree=tmp_path / "t.nwk")
    assert [*found.distances] == [2, 6] and found.accuracy.observed[0] == 1


def test_the_chosen_item_may_always_stand_in_one_column():
    table = triplets(NAMES)
    table["other"] = table.left.where(table.left != table.picked, table.right)
    layout = TRIPLET | {"options": ["picked", "other"], "coordinates": LABELLED}
    found = semres.fit_choices(table, **layout, **QUICK)
    assert numbers(found) == pytest.approx(numbers(fit_distances(AWAY)), rel=1e-4)


def test_an_item_that_the_truth_lacks_is_refused_or_its_trials_are_left_out():
    with pytest.raises(semres.InputError, match=r"'shoe l'.*--shared-only"):
        fit_triplets(triplets(NAMES), coordinates=LABELLED[1:])
    result = fit_triplets(triplets(NAMES), coordinates=LABELLED[1:], shared_only=True)
    assert (np.isnan(result.predicted("gaussian")[:, 0]) == (SHOWN == 0).any(axis=1)).all()


@pytest.mark.parametrize(
    ("names", "truth", "message"),
    [
        (NAMES, {}, "holds words.*--coordinates"),
        (NAMES, {"coordinates": POINTS}, "has no labels"),
        (range(1, 13), {"coordinates": np.vstack([POINTS, POINTS])}, "has no labels"),
        (range(12), {"coordinates": np.c_[np.arange(12)[::-1], POINTS]}, "--label-column 1"),
    ],
)
def test_items_whose_rows_are_in_doubt_are_refused(names, truth, message):
    with pytest.raises(semres.InputError, match=message):
        fit_triplets(triplets(names), **truth)


def test_whole_numbers_are_not_taken_for_magnitudes_without_a_word():
    table = triplets(POINTS[:, 0].argsort().argsort())
    assert "only ids of items" in " ".join(str(fit_triplets(table)).split())
    assert "ids" not in str(fit_triplets(table, period=0))
    headed = {"probe": "anchor_id", "options": ["left_id", "right_id"], "choice": "picked_id"}
    with pytest.raises(semres.InputError, match=r"hold ids.*--period 0"):
        fit_triplets(table.add_suffix("_id"), **headed)


# Continuous report


@pytest.mark.parametrize("places, are_probes_places", [(8, True), (8, False), (60, True)])
def test_a_wheel_gives_the_fit_of_all_its_places_as_options(places, are_probes_places):
    table, step = reports([25], each=400), 360 / places
    table["said"] = (table.said / step).round() * step + 7
    table["cue"] = (table.cue / step).round() * step + 7 if are_probes_places else table.cue.round()
    options = {f"place {place}": place * step + 7 for place in range(places)}
    listed = table.join(pd.DataFrame(options, table.index))
    expected = semres.fit_choices(listed, **WHEEL, options=[*options], position_bias=False, **QUICK)
    assert numbers(semres.fit_choices(table, **WHEEL, **QUICK)) == pytest.approx(
        numbers(expected), rel=1e-4
    )


@pytest.mark.parametrize("period", [360, 180, 2 * np.pi])
def test_a_bell_and_its_share_of_guesses_are_recovered_in_any_unit(period):
    table = reports([15], 0.3, 20_000)
    error = around(table.said - table.cue, 360)
    result = semres.fit_choices(table * period / 360, **WHEEL | {"period": period}, **QUICK)
    width, floor, _ = numbers(result)
    share = floor * period / (floor * period + (1 - floor) * width * np.sqrt(2 * np.pi))
    assert [width * 360 / period, share] == pytest.approx([15, 0.3], rel=0.03)
    assert result.accuracy.observed[0] == pytest.approx((error <= 30).mean(), abs=0.005)


@pytest.mark.parametrize("code", [0, -1])
def test_a_code_for_a_timeout_that_lies_on_the_wheel_is_not_a_guess(code):
    table = reports([15], each=3000).round() - 180
    is_late = table.index % 10 == 0
    coded = table.assign(said=table.said.mask(is_late, code))
    with pytest.raises(semres.InputError, match=f"give --missing {code}"):
        semres.fit_choices(coded, **WHEEL)
    answered = table[~is_late & (table.said != code) & (table.cue != code)]
    result = semres.fit_choices(coded, **WHEEL, **QUICK, missing=code)
    assert numbers(result) == numbers(semres.fit_choices(answered, **WHEEL, **QUICK))


def test_errors_given_as_responses_are_not_said_to_ignore_the_probe():
    table = reports([15], each=2000)
    said = findings(semres.fit_choices(table.assign(said=table.said - table.cue), **WHEEL))
    assert "give a column of zeros" in said and "guides" not in said


def test_errors_alone_are_fitted_but_a_guesser_who_likes_the_usual_probes_is_not():
    table = reports([25], 0.5, 1000)
    errors = table.assign(cue=0, said=table.said - table.cue)
    assert numbers(semres.fit_choices(errors, **WHEEL, **QUICK)) == pytest.approx(
        numbers(semres.fit_choices(table, **WHEEL, **QUICK)), rel=0.01
    )
    cue, said = np.random.default_rng(0).normal(100, 50, (2, 3000)) % 360
    assert (
        semres.fit_choices(pd.DataFrame({"cue": cue, "said": said}), **WHEEL).outcome == "at chance"
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table / 2, "--period 180"),
        (lambda table: table.assign(said=np.radians(table.said)), "'said' span only"),
        (lambda table: table.assign(said=table.said.mask(table.index < 9, 999)), "--missing 999"),
    ],
)
def test_a_wheel_in_other_units_or_with_a_code_for_no_answer_is_refused(change, message):
    with pytest.raises(semres.InputError, match=message):
        semres.fit_choices(change(reports([15])), **WHEEL, **QUICK)
