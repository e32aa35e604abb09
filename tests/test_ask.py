"""`semres ask`. Its run against a server, and its resuming, are in test_endpoint.py."""

import pandas as pd
import pytest

import semres
import tiny_models
from semres.cli import main
from semres.models.asking import read_values

OPTIONS = {
    "model": "simulated:10:0.1",
    "values": "10..200",
    "item": "{name} costs ${value}.",
    "question": "Which costs closest to ${probe}?",
    "sets": "6",
    "out": "trials.csv",
}


@pytest.fixture
def ask(tmp_path, monkeypatch, capsys):
    """Runs the command in an empty folder, and gives its (status, output)."""
    monkeypatch.chdir(tmp_path)

    def run(*flags, **changes):
        options = [f"--{name}={value}" for name, value in (OPTIONS | changes).items()]
        with pytest.raises(SystemExit) as stop:
            main(["ask", *options, *flags])
        return stop.value.code, "".join(capsys.readouterr())

    return run


def test_the_fit_finds_a_planted_kernel_in_the_file(ask):
    assert ask(sets=250, values="10..110")[0] == 0
    fit = semres.fit_choices("trials.csv", kernels=["exponential"]).fit("exponential")
    assert 8 < fit.resolution_interval[0] < 10 < fit.resolution_interval[1] < 13
    assert fit.noise_interval[0] < 0.1 / 1.1 < fit.noise_interval[1]


def test_every_value_of_a_set_takes_every_place_and_name_once_for_each_probe(ask):
    ask(n="3,2")
    table = pd.read_csv("trials.csv")
    assert table.trial.nunique() == 2 * 6 * (2 + 3)
    assert (table.distance == (table.value - table.probe).abs()).all()
    for (n, _, task), rows in table.groupby(["n", "block", "task"]):
        for column in ("position", "name"):
            assert pd.crosstab(rows.value, rows[column]).to_numpy().tolist() == [[1] * n] * n
        assert task == "p_s" or rows.distance.min() == 0


def test_the_seed_alone_decides_the_trials(ask, tmp_path):
    for name, seed in [("a", 1), ("b", 1), ("c", 2)]:
        ask(out=f"{name}.csv", seed=seed)
    assert (tmp_path / "a.csv").read_bytes() == (tmp_path / "b.csv").read_bytes()
    assert not pd.read_csv("a.csv").value.equals(pd.read_csv("c.csv").value)


def test_distances_wrap_and_decimal_ties_stay_ties(ask):
    ask(values="0..0.3/0.1", period=0.4, n=4)
    for _, rows in pd.read_csv("trials.csv").groupby("trial"):
        assert sorted(rows.distance) == [0, 0.1, 0.1, 0.2]


def test_a_dry_run_shows_text_as_text_and_loads_and_writes_nothing(ask, tmp_path):
    odd = r"{value.__class__} {{ 7*7 }} {0} %s \1 $HOME"
    status, said = ask(
        "--dry-run",
        model="no/such-model",
        values="{name}=1,{probe}=2",
        names="Eve,Bob",
        item="{name}:{value}",
        question=odd + " {probe}",
        n=2,
    )
    assert status == 0 and said.startswith("24 trials on 2 values") and odd in said
    assert ":{name} " in said and ":{probe} " in said
    assert not list(tmp_path.iterdir())


def test_a_name_cannot_become_a_formula(ask):
    ask(names="=SUM(B1),Bob", n=2)
    assert set(pd.read_csv("trials.csv").name) == {"'=SUM(B1)", "Bob"}


def test_a_finished_run_is_kept_and_no_other_file_is_replaced(ask, tmp_path):
    ask()
    finished = (tmp_path / "trials.csv").read_bytes()
    assert "already holds" in ask(timeout=5)[1]
    (tmp_path / "mine.csv").write_text("")
    for change in (
        {"question": "Nearest {probe}?"},
        {"model": "simulated:5:0"},
        {"out": "mine.csv"},
    ):
        status, said = ask(**change)
        assert status == 2 and "Choose another --out" in said
    assert (tmp_path / "trials.csv").read_bytes() == finished


def test_values_are_shown_as_typed_from_a_list_or_a_file(tmp_path):
    (tmp_path / "values.txt").write_bytes(
        "\ufeff-2..2/2\r\n\r\n7.50\r\n1,000 g = 1000\r\n".encode()
    )
    values = read_values(str(tmp_path / "values.txt"))
    assert values.texts == ["-2", "0", "2", "7.50", "1,000 g"]
    assert values.numbers.tolist() == [-2, 0, 2, 7.5, 1000]
    assert len(read_values(",".join(map(str, range(5000)))).texts) == 5000


@pytest.mark.parametrize(
    "given",
    [
        "100,200,300",
        "5,50,500,5000",
        "900,300,100,3",
        "1,2,3, 4",
        "5,1,9,3",
        "001,002",
        "1, 500, 2",
    ],
)
def test_a_plain_list_is_not_taken_for_numbers_with_commas(given):
    assert read_values(given).texts == given.replace(" ", "").split(",")


def test_answers_of_a_model_are_neither_kept_nor_resumed_once_it_is_retrained(ask, monkeypatch):
    from semres.models.local import Local

    def train(spread):
        tiny_models.language_model("model", "llama", initializer_range=spread)

    def stops_at_three_options(self, questions, answer=Local.answer):
        if len(questions[0].options) == 3:
            raise KeyboardInterrupt
        return answer(self, questions)

    options = {"model": "model", "sets": 1, "n": "2,3", "device": "cpu"}
    train(0.3)
    assert ask(**options)[0] == 0 and "already holds" in ask(**options)[1]
    with monkeypatch.context() as patch:
        patch.setattr(Local, "answer", stops_at_three_options)
        assert ask(**options, out="resumed.csv")[0] == 1
    train(0.2)
    status, said = ask(**options)
    assert status == 2 and "Choose another --out" in said
    ask(**options, out="resumed.csv")
    ask(**options, out="fresh.csv")
    old, resumed, fresh = (pd.read_csv(f"{name}.csv") for name in ("trials", "resumed", "fresh"))
    assert resumed.equals(fresh) and (old.probability != fresh.probability).all()


def test_a_table_from_before_answered_by_is_kept_and_opens_whole(ask):
    ask()
    pd.read_csv("trials.csv").drop(columns="answered_by").to_csv("older.csv", index=False)
    status, said = ask(out="older.csv")
    assert status == 2 and "earlier version" in said
    older, newer = (
        semres.fit_choices(name, kernels=["exponential"]).fit("exponential")
        for name in ("older.csv", "trials.csv")
    )
    assert older.resolution == newer.resolution


@pytest.mark.parametrize(
    "change, words",
    [
        ({"values": "1,2,cheap"}, "'cheap' is not a number"),
        ({"values": "1,2,nan,4"}, "'nan' is not a number"),
        ({"values": "1,000,2,000"}, "thousands separator"),
        ({"values": "1,000,2,500"}, "thousands separator"),
        ({"values": "1,000,500,750"}, "thousands separator"),
        ({"values": "1,200,2,500,3,750"}, "thousands separator"),
        ({"values": "1,200, 300, 400, 500"}, "thousands separator"),
        ({"values": "1,500 g=1500,2,700 g=2700"}, "thousands separator"),
        ({"values": "1,5, 2,75, 3,25"}, "decimal point"),
        ({"values": "1,2,3,2.0"}, "twice"),
        ({"values": "9..1"}, "must rise"),
        ({"values": "0..999999999999"}, "more than 100,000"),
        ({"values": "1,2,3"}, "n = 4 needs as many values"),
        ({"n": "1"}, "two options"),
        ({"n": "30"}, "more --names"),
        ({"names": "Ann,Mary Ann,Bob,Eve"}, "'ann' is also"),
        ({"names": "Ann,Bob,Eve,Joe,"}, "spare comma"),
        ({"item": "{name} costs ."}, "must have {name} and {value}"),
        ({"question": "Nearest {value}?"}, "must have {probe}"),
        ({"period": "190"}, "one turn only"),
        ({"sets": "1000000"}, "limit is 1,000,000"),
        ({"out": "trials.xlsx"}, "ends in .csv"),
    ],
)
def test_bad_input_is_refused_with_its_cause(ask, tmp_path, change, words):
    status, said = ask(**change)
    assert status == 2 and words in said and not list(tmp_path.iterdir())
