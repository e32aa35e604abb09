"""Trials and confusions as experiments write them: each gives the planted options, or is refused
with a remedy that does."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest

import semres
from semres.choices import api
from semres.cli.choices import choices
from semres.scoring.spaces import around

OPTIONS = [*"abcd"]
WIDE = "--probe cue --options a,b,c,d --choice picked --period 360"
SIZE = 240
ROWS = np.arange(SIZE)

rng = np.random.default_rng(0)
HUES = rng.permuted(np.tile(np.arange(0, 360, 10), (SIZE, 1)), axis=1)[:, :4]
CUE = rng.integers(0, 36, SIZE) * 10
DISTANCE = around(HUES - CUE[:, None], 360)
PICK = ((np.exp(-DISTANCE / 30) + 0.05) / rng.exponential(size=HUES.shape)).argmax(axis=1)
CHOSEN = np.eye(4, dtype=int)[PICK]
SUBJECT = ROWS // 60
TRIALS = pd.DataFrame(HUES, columns=OPTIONS).assign(cue=CUE, picked=HUES[ROWS, PICK])
LONG = pd.DataFrame({"trial": ROWS.repeat(4), "distance": DISTANCE.ravel()})
LONG["chosen"] = CHOSEN.ravel()
IS_LATE = ROWS % 10 == 3  # the trials that time out
IS_SHORT = (ROWS % 2 == 0) & (PICK < 3)  # those that lack their last option
OFFERED = ~(IS_SHORT[:, None] & (np.arange(4) == 3))

AGES = pd.Series(np.arange(6) * 5.0, pd.Index([*"uvwxyz"], name="name"), name="age")
SHARES = np.exp(-abs(AGES.to_numpy()[:, None] - AGES.to_numpy()) / 4) + 0.02
SHARES /= SHARES.sum(axis=1, keepdims=True)
EVEN, UNEVEN = (
    pd.DataFrame([*map(rng.multinomial, totals, SHARES)], [*AGES.index], [*AGES.index])
    for totals in ([200] * 6, [900, 60, 500, 40, 700, 90])
)
ONE_WAY = EVEN * np.tri(6, dtype=int).T + np.diag(np.tril(EVEN, -1).sum(axis=1))


class OptionsRead(Exception):  # noqa: N818
    """Carries the options out of `fit_choices`, before anything is fitted."""


@pytest.fixture
def read(tmp_path, monkeypatch):
    """The options that the command reads from a table, which is saved as t.csv."""

    def stop(options, *_):
        raise OptionsRead(options)

    def run(table, arguments="", **saving):
        if isinstance(table, str):
            (tmp_path / "t.csv").write_text(table, **{"encoding": "utf-8"} | saving)
        else:
            table.to_csv("t.csv", **{"index": False} | saving)
        file = [] if "--confusions" in arguments else ["t.csv"]
        with monkeypatch.context() as patch, pytest.raises(OptionsRead) as stopped:
            patch.setattr(api, "arrange", stop)
            choices.main([*file, *shlex.split(arguments)], standalone_mode=False)
        return stopped.value.args[0]

    monkeypatch.chdir(tmp_path)
    AGES.to_csv("ages.csv")
    return run


@pytest.fixture
def follow(read):
    """The options that are read once the first remedy of a refusal, or another, is followed."""

    def run(table, arguments, cause, remedy=0, **saving):
        with pytest.raises(semres.InputError, match=cause) as refusal:
            read(table, arguments, **saving)
        offers = r"(?:[Gg]ive|with|or|otherwise) (--\w+ (?:'[^']+'|\S*[^\s.,]))"
        remedies = re.findall(offers, str(refusal.value))
        return read(table, f"{arguments} {remedies[remedy]}", **saving)

    return run


def assert_planted(options, offered=np.True_, is_late=np.False_):
    offered = np.broadcast_to(offered, HUES.shape)
    assert options.trial.tolist() == np.nonzero(offered)[0].tolist()
    assert options.distance == pytest.approx(DISTANCE[offered])
    assert options.chosen.tolist() == (CHOSEN * ~np.c_[is_late])[offered].tolist()


def keyed(keys, late=None):
    pressed = pd.Series(np.array(keys, dtype=object)[PICK])
    return TRIALS.assign(picked=pressed if late is None else pressed.mask(IS_LATE, late))


def interleaved(*screens):
    return pd.concat([screen.astype(object) for screen in screens]).sort_index(kind="stable")


# Files as programs write them


def test_psychopy_has_rows_of_instructions_and_none_for_a_timeout(read):
    table = keyed(["['d']", "['f']", "['j']", "['k']"], "None").assign(participant=SUBJECT)
    welcome = pd.DataFrame({"ready.keys": "space", "participant": [0, 1, 2, 3]}, ROWS[::60])
    table = interleaved(welcome, table).assign(**{"": ""})
    options = read(table, f"{WIDE} --keys d,f,j,k --block participant", encoding="utf-8-sig")
    assert_planted(options, is_late=IS_LATE)
    assert options.block.tolist() == SUBJECT.tolist()


def test_jspsych_has_html_null_and_buttons_from_0(follow):
    cross = pd.DataFrame({"cue": '<p class="x">+,\n</p>', "picked": "null"}, ROWS)
    table = interleaved(cross, keyed([0, 1, 2, 3], "null"))
    assert_planted(follow(table, WIDE, "keys or places", quoting=1), is_late=IS_LATE)


def test_a_button_on_a_screen_of_feedback_is_not_a_choice(follow):
    test = keyed([0, 1, 2, 3]).assign(task="test")
    table = interleaved(test, test.assign(task="feedback", picked=0))
    assert_planted(follow(table, f"{WIDE} --keys 0,1,2,3", "several rows"))
    assert len(follow(table, f"{WIDE} --keys 0,1,2,3", "several rows", 1).names) == 2 * SIZE


def test_gorilla_has_a_row_for_each_event(follow):
    trials = TRIALS.assign(**{"Zone Type": "response_button", "Participant Private ID": SUBJECT})
    sound = trials.assign(**{"Zone Type": "content_web_audio"}, picked="AUDIO PLAY REQUESTED")
    table = interleaved(sound, trials).reset_index(names="Event Index")
    text = table.to_csv(index=False) + "END OF FILE\n"
    assert_planted(follow(text, WIDE, "several rows.*'Zone Type'"))


@pytest.mark.parametrize("subject", ["Subject", "pid"])
def test_e_primes_block_is_not_taken_for_the_subject(follow, subject):
    table = keyed([1, 2, 3, 4], "NULL").assign(**{subject: SUBJECT}, Block=ROWS // 20 % 3 + 1)
    text = "C:\\study\\all.emrg3\n" + table.to_csv(sep="\t", index=False)
    arguments = (text, f"{WIDE} --keys 1,2,3,4", "independent units")
    options = follow(*arguments, encoding="utf-16")
    assert_planted(options, is_late=IS_LATE)
    assert options.block.tolist() == SUBJECT.tolist()
    assert follow(*arguments, 1, encoding="utf-16").block_names == ["1", "2", "3"]


def test_one_subjects_blocks_need_no_option(read):
    assert read(TRIALS.assign(Subject=7, Block=SUBJECT), WIDE).block.tolist() == SUBJECT.tolist()


@pytest.mark.parametrize(
    "dialect",
    [
        {"sep": ";", "decimal": ","},
        {"sep": " ", "quoting": 2},
        {"index": True, "index_label": False},
    ],
    ids=str,
)
def test_any_dialect_gives_the_same_options(read, dialect):
    assert_planted(read(LONG.astype({"distance": float}), **dialect))
    assert_planted(read(TRIALS + 0.5, WIDE, **dialect))


# Choices


@pytest.mark.parametrize("word", ["", "None", "null", "NA", "NaN", "."])
@pytest.mark.parametrize("table", [TRIALS, keyed(OPTIONS), keyed([*"ABCD"])])
def test_a_word_for_no_answer_is_a_timeout(read, table, word):
    late = table.assign(picked=table.picked.astype(object).mask(IS_LATE, word))
    assert_planted(read(late, WIDE), is_late=IS_LATE)


@pytest.mark.parametrize("code", ["timeout", -1, 999])
@pytest.mark.parametrize("table", [TRIALS, keyed(OPTIONS)])
def test_another_code_for_no_answer_is_blamed_on_its_own_lines(follow, table, code):
    late = table.assign(picked=table.picked.astype(object).mask(IS_LATE, code))
    assert_planted(follow(late, WIDE, f"'{code}' is not among.* line 5, 15,"), is_late=IS_LATE)


@pytest.mark.parametrize("keys", ["dfjk", "PQRS", "1234"])
def test_keys_letters_and_places_are_asked_for(follow, keys):
    assert_planted(follow(keyed([*keys]), WIDE, "keys or places"))


def test_no_remedy_drops_trials_that_were_answered(read):
    spoilt = TRIALS.assign(a=TRIALS.a.astype(str).mask(ROWS == 5, "about 150"))
    for table, remedy in ((keyed([*"dfjk"]), "--keys d,f,j,k"), (spoilt, "Correct it")):
        with pytest.raises(semres.InputError, match=remedy) as refusal:
            read(table, WIDE)
        assert "--missing" not in str(refusal.value)


def test_keys_are_taken_in_the_order_given_and_may_be_a_full_stop(read):
    assert_planted(read(keyed([*"zx./"]), f"{WIDE} --keys z,x,.,/"))


def test_numbers_that_may_be_values_or_headings_are_refused(follow):
    table = pd.DataFrame({"cue": CUE % 3, "1": 3, "2": 1, "3": 2, "picked": PICK % 3 + 1})
    options = follow(table, "--probe cue --options 1,2,3 --choice picked", "values or the names")
    assert options.chosen.reshape(-1, 3).argmax(axis=1).tolist() == (PICK % 3).tolist()


@pytest.mark.parametrize("words", [["N", "Y"], ["F", "T"], ["FALSE", "TRUE"], ["", "1"]])
def test_chosen_may_be_a_letter_or_a_word(read, words):
    assert_planted(read(LONG.assign(chosen=np.array(words)[LONG.chosen])))


# Options that were not on offer


@pytest.mark.parametrize("code", [-1, -99, 999, 9999, 777])
def test_padding_is_not_a_stimulus(follow, code):
    table = TRIALS.assign(d=TRIALS.d.mask(IS_SHORT, code))
    assert_planted(follow(table, WIDE, f"option {code} is never a probe"), OFFERED)


def test_an_odd_value_may_be_declared_real(follow):
    table = TRIALS.assign(d=TRIALS.d.mask(IS_SHORT, -1))
    assert len(follow(table, WIDE, "option -1", 1).distance) == 4 * SIZE


def test_values_that_only_look_like_codes_are_stimuli(read):
    for shift in (-1, 649):  # the least hue becomes -1, or the greatest 999
        table = (TRIALS + shift)[(CUE > 0) & (CUE < 350)]
        table.iloc[0, :4], table.iloc[0, 5] = [-11 + shift, 0 + shift, 5, 15], 5
        assert len(read(table, WIDE.removesuffix("--period 360")).distance) == 4 * len(table)


@pytest.mark.parametrize("code", [-1, 999])
def test_padding_is_not_a_distance(follow, code):
    table = LONG.assign(distance=LONG.distance.where(OFFERED.ravel(), code))
    assert_planted(follow(table, "", str(code)), OFFERED)


@pytest.mark.parametrize("words", [[0, 1], ["TRUE", "FALSE"], ["hidden", "shown"], ["x", ""]])
def test_a_flag_may_mark_rows_that_were_not_on_offer(follow, words):
    table = LONG.assign(avail=np.array(words)[OFFERED.ravel() * 1])
    assert_planted(follow(table, "", "'avail' is ever chosen"), OFFERED)
    assert_planted(follow(table, "", "'avail' is ever chosen", 1))


def test_a_flag_may_mark_a_column_that_was_not_on_offer(read, follow):
    table = TRIALS.assign(has_d=~IS_SHORT)
    assert_planted(follow(table, WIDE, "'d' is never chosen where.*empty its cells"))
    assert_planted(read(table.assign(d=table.d.mask(IS_SHORT)), WIDE), OFFERED)


def test_a_column_that_follows_from_the_choice_is_no_such_flag(read):
    assert_planted(read(LONG.assign(copy=LONG.chosen, late=0)))
    assert_planted(read(TRIALS.assign(correct=PICK == 0, left_hand=PICK < 2), WIDE))


# Units, blocks and positions


def test_a_period_in_other_units_is_refused(read):
    radians = np.radians(TRIALS)
    in_radians = WIDE.replace("360", str(2 * np.pi))
    for table, arguments in ((radians, WIDE), (TRIALS, in_radians)):
        with pytest.raises(semres.InputError, match="radians|degrees"):
            read(table, arguments)
    assert np.degrees(read(radians, in_radians).distance) == pytest.approx(DISTANCE.ravel())
    assert read(TRIALS / 4, WIDE).distance.max() < 90  # a narrow arc of degrees


def test_subjects_and_trials_are_named_as_typed(read):
    names = np.array(["1.1", "1.10", "01", "1"])
    options = read(TRIALS.assign(subject=names[SUBJECT]), f"{WIDE} --block subject")
    assert np.array(options.block_names)[options.block].tolist() == names[SUBJECT].tolist()
    assert len(read(LONG.assign(trial="1." + (LONG.trial + 1).astype(str))).names) == SIZE


def test_a_blocks_name_in_other_capitals_does_not_split_its_trial(read):
    names = pd.Series(np.array(["ann", "bob", "cy", "di"])[SUBJECT.repeat(4)])
    options = read(LONG.assign(block=names.mask(names.index == 1, "Ann")))
    assert_planted(options)
    assert options.block_names == ["ann", "bob", "cy", "di"]


def test_trial_numbers_may_start_afresh_in_each_subject_and_block(read):
    table = LONG.assign(subject=LONG.trial // 60, trial=LONG.trial % 60)
    with pytest.raises(semres.InputError, match="adds up to 4, more than 1.*--block"):
        read(table)
    assert_planted(read(table, "--block subject"))
    nested = table.assign(Block=table.trial // 20, trial=table.trial % 20)
    assert_planted(read(nested, "--block subject"))


@pytest.mark.parametrize("order", ["subject", "trial"])
def test_counts_of_trials_that_share_a_number_are_not_pooled(follow, order):
    table = LONG.assign(subject=LONG.trial // 60, trial=LONG.trial % 60)
    table = table.rename(columns={"chosen": "count"}).sort_values(order, kind="stable")
    options = follow(table, "", "'subject' splits the trials")
    assert np.bincount(options.trial).tolist() == [4] * SIZE


def test_positions_stay_as_the_file_names_them(read):
    words = ["first", "second", "third", "fourth"]
    assert read(LONG.assign(position=words * SIZE)).position_names == words
    is_shown = CHOSEN.astype(bool) | np.roll(CHOSEN, 2, axis=1).astype(bool)  # two places of four
    rows = read(LONG.assign(position=[2, 4, 6, 10] * SIZE)[is_shown.ravel()])
    cells = read(TRIALS.assign(**TRIALS[OPTIONS].where(is_shown)), WIDE)
    assert rows.position.tolist() == cells.position.tolist() == np.nonzero(is_shown)[1].tolist()
    assert (rows.position_names, cells.position_names) == (["2", "4", "6", "10"], OPTIONS)


def test_predictions_stand_in_the_rows_of_the_users_table():
    table = interleaved(pd.DataFrame({"cue": "welcome"}, [0]), TRIALS.assign(phase=SUBJECT))
    layout = {"probe": "cue", "options": OPTIONS, "choice": "picked", "period": 360}
    quick = {"kernels": "exponential", "intervals": False}
    some = semres.fit_choices(table, **layout, **quick, where={"phase": [1, 2, 3]})
    alone = semres.fit_choices(TRIALS[60:], **layout, **quick)
    assert np.isnan(some.predicted("exponential")[:61]).all()
    assert some.predicted("exponential")[61:] == pytest.approx(alone.predicted("exponential"))


@pytest.mark.parametrize(
    ("change", "arguments", "message"),
    [
        ({"picked": TRIALS.picked.mask(ROWS == 7, 1)}, {}, "'1' is not among.* row 7"),
        ({"a": TRIALS.a.astype(object).mask(ROWS == 7, "red")}, {}, "'red' in row 7"),
        ({"cue": TRIALS.cue.mask(ROWS == 7)}, {}, "'cue' is empty in row 7"),
        ({"picked": "d", "d": TRIALS.d.mask(ROWS == 7)}, {}, "names an empty cell in row 7"),
        ({"picked": TRIALS.picked.where(ROWS < 5)}, {}, "Only 5 choices"),
        (dict.fromkeys(OPTIONS), {}, "has no trials"),
        ({}, {"probe": "cues"}, "Did you mean 'cue'"),
        ({}, {"choice": "cue"}, "'cue' is named twice"),
        ({}, {"choice": None}, "Give choice too"),
        ({}, {"keys": "f,j"}, "a different key for each of the 4"),
        ({}, {"period": 5}, "equally far"),
        ({}, {"period": -1}, "period must be one positive number"),
        ({"phase": "test"}, {"where": {"phase": "tset"}}, "Did you mean 'test'"),
        ({}, {"where": "phase=test"}, "where must map"),
        ({}, {"kernels": "gauss"}, "Did you mean 'gaussian'"),
        ({}, dict.fromkeys(["probe", "options", "choice"]), "needs the columns trial, distance"),
    ],
)
def test_bad_input_is_refused_with_its_cause(change, arguments, message):
    layout = {"probe": "cue", "options": OPTIONS, "choice": "picked"}
    with pytest.raises(semres.InputError, match=message):
        semres.fit_choices(TRIALS.assign(**change), **layout | arguments)


# Confusions

CONFUSIONS = "--confusions t.csv --coordinates ages.csv"


def assert_counts(options, counts):
    assert options.chosen.tolist() == counts.to_numpy().ravel().tolist()
    assert options.distance.tolist() == abs(np.c_[AGES] - AGES.to_numpy()).ravel().tolist()


def listed(counts, probe, response):
    return counts.rename_axis(index=probe, columns=response).stack().reset_index(name="Freq")


@pytest.mark.parametrize("counts", [EVEN, UNEVEN, ONE_WAY])
def test_confusions_are_matched_to_their_truth_by_label(read, counts):
    shuffled = counts.iloc[[3, 1, 0, 5, 2, 4], ::-1]
    assert_counts(read(shuffled, CONFUSIONS, index=True), counts)


@pytest.mark.parametrize("counts", [EVEN, UNEVEN, EVEN.assign(x=0)])
def test_a_transposed_matrix_is_refused_until_its_probes_are_named(follow, counts):
    assert_counts(follow(counts.T, CONFUSIONS, "transposed", 1, index=True), counts)
    assert_counts(follow(counts.T, CONFUSIONS, "transposed", 0, index=True), counts.T)


def test_a_corner_that_names_the_responses_is_heeded(follow):
    table = UNEVEN.T.rename_axis("predicted")
    assert_counts(follow(table, CONFUSIONS, "corner says", 1, index=True), UNEVEN)


def test_a_response_that_was_never_made_counts_0(read, follow):
    counts = UNEVEN.assign(x=0)
    assert_counts(read(counts.drop(columns="x"), CONFUSIONS, index=True), counts)
    assert_counts(
        follow(counts.drop(columns="x").T, CONFUSIONS, "transposed", 1, index=True), counts
    )
    assert_counts(read(listed(counts, "true", "pred").query("Freq > 0"), CONFUSIONS), counts)


def test_a_long_list_is_read_by_its_headings_or_refused(read, follow):
    caret = listed(UNEVEN.T, "Prediction", "Reference")
    assert_counts(read(caret.set_axis(caret.index + 1), CONFUSIONS, index=True), UNEVEN)
    assert_counts(read(listed(UNEVEN, "Var1", "Var2"), CONFUSIONS), UNEVEN)
    assert_counts(follow(listed(UNEVEN.T, "Var1", "Var2"), CONFUSIONS, "transposed", 1), UNEVEN)


def test_crosstab_of_numbered_items_is_read_from_a_file(read):
    pd.DataFrame({"label": range(1, 7), "age": AGES}).to_csv("numbered.csv", index=False)
    counts = EVEN.assign(x=0)
    table = counts.set_axis(pd.RangeIndex(1, 7, name="true")).set_axis(range(1, 7), axis=1)
    arguments = "--confusions t.csv --coordinates numbered.csv"
    assert_counts(read(table, arguments, index=True), counts)
    assert_counts(read(table.drop(columns=4), arguments, index=True), counts)


def test_confusions_are_never_filled_in(read):
    with pytest.raises(semres.InputError, match="with 0 for a response that was never made"):
        read(ONE_WAY.replace(0, np.nan), CONFUSIONS, index=True)
    with pytest.raises(semres.InputError, match="no probe ever drew itself"):
        read(EVEN * (1 - np.eye(6, dtype=int)), CONFUSIONS, index=True)


def test_every_layout_hands_over_the_same_options(read):
    probe, pick = np.divmod(np.arange(36).repeat(EVEN.to_numpy().ravel()), 6)
    ages = AGES.to_numpy()
    wide = pd.DataFrame({"cue": ages[probe], "picked": ages[pick], **AGES})
    cells = read(wide, "--probe cue --options u,v,w,x,y,z --choice picked")
    matrix = read(EVEN, CONFUSIONS, index=True)
    rows = read(
        pd.DataFrame({"trial": matrix.trial, "distance": matrix.distance, "count": matrix.chosen})
    )
    assert_counts(rows, EVEN)
    pairs = cells.probe[cells.trial] * 6 + cells.item
    assert np.bincount(pairs, cells.chosen).tolist() == matrix.chosen.tolist()
    assert cells.distance.tolist() == matrix.distance[pairs].tolist()
    assert (cells.stimuli.rows(np.arange(6)) == matrix.stimuli.rows(np.arange(6))).all()


def test_the_command_prints_more_with_details(tmp_path, capsys):
    TRIALS.to_csv(tmp_path / "t.csv")
    command = [str(tmp_path / "t.csv"), *WIDE.split(), "--kernel", "exponential", "--details"]
    choices.main(command, standalone_mode=False)
    layout = {"probe": "cue", "options": OPTIONS, "choice": "picked", "period": 360}
    result = semres.fit_choices(tmp_path / "t.csv", **layout, kernels="exponential")
    assert capsys.readouterr().out.strip() == result.details().strip() != str(result).strip()
