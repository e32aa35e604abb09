"""A run belongs to the method that made it, and a reader can see and run all of that method."""

import importlib
import json
import runpy
import sys

import pytest

from semres import InputError
from semres_book import Chapter
from semres_book.experiment import Experiment
from semres_book.publishing import catalogue, method

NOTEBOOK = '''# %% tags=["parameters"]
source: str = "recorded"
size: int = 2
results: str = ""
out: str = ""

# %% tags=["method"]
from math import floor as rounded

from helpers import offset

POWERS = {"first": 2}


class Halver:
    def __call__(self, x):
        return x / 2


def scaled(x):
    return rounded(x * size) ** POWERS["first"]


def loss(x, extra=0):
    """The loss."""
    return Halver()(scaled(x)) + offset() + extra


# %%
import pandas as pd

from semres_book.experiment import Experiment, Outcome
from semres_book.findings import Evidence
from semres_book.publishing.chapter import Chapter


def run(checkpoints, parameters, loss):
    return Outcome({"losses": checkpoints.table(0, lambda: pd.DataFrame({"loss": [loss(1.6)]}))})


page = Chapter("introduction", globals())
tables, _ = page.tables(Experiment(None, run), loss=loss)
page.verdicts({"decision": Evidence.of("", "", [], {"limited": 0, "unlimited": 1})})
'''


@pytest.fixture
def execute(tmp_path, monkeypatch):
    """Runs the notebook with an edit, always into one folder. Gives its loss and its page."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    monkeypatch.setattr(method, "sources", lambda: tmp_path)

    def run(old="", new="", **values):
        monkeypatch.delitem(sys.modules, "helpers", raising=False)
        (tmp_path / "helpers.py").write_text("def offset():\n    return 100".replace(old, new))
        chosen = {"source": "run", "out": str(tmp_path), **values}
        given = "".join(f"{k} = {v!r}\n" for k, v in chosen.items())
        text = NOTEBOOK.replace(old, new).replace("\npage = ", f"\n{given}page = ")
        script = tmp_path / f"notebook_{len(list(tmp_path.glob('notebook_*')))}.py"
        script.write_text(text)
        made = runpy.run_path(str(script), run_name="__main__")
        return made["tables"]["losses"].loss.item(), made["page"]

    return run


def stored(folder):
    return json.loads((folder / "results" / "introduction" / "run.json").read_text())


@pytest.mark.parametrize(
    "old, new, loss",
    [
        ("+ extra", "+ extra + 1", 105.5),
        ("extra=0", "extra=3", 107.5),
        ("x * size", "x * size * 2", 118),
        ('"first": 2', '"first": 3', 113.5),
        ("x / 2", "x / 9", 101),
        ("floor as", "ceil as", 108),
        ("POWERS = ", "import math\n\nrounded = math.ceil\nPOWERS = ", 108),
        ("return 100", "return 200", 204.5),
        ("def scaled(x):", "def scaled(x):\n    return 6\n\n\ndef unused(x):", 103),
    ],
)
def test_an_edit_to_anything_that_the_method_uses_gives_its_own_results(
    execute, tmp_path, old, new, loss
):
    assert execute()[0] == 104.5
    original = stored(tmp_path)["method"]
    assert execute(old, new)[0] == loss
    assert stored(tmp_path)["method"] != original
    assert execute()[0] == 104.5 and stored(tmp_path)["method"] == original


def test_comments_docstrings_and_layout_do_not_count(execute, tmp_path, capsys):
    execute()
    assert "def loss(x, extra=0):" in stored(tmp_path)["method"]
    execute('"""The loss."""\n    return Halver()(', "# Mine.\n\n    return Halver( )(")
    assert "Reusing the finished experiment" in capsys.readouterr().err


def test_a_stored_run_is_never_shown_under_another_method(execute, tmp_path):
    execute()
    drawing = {"source": "recorded", "results": str(tmp_path / "results" / "introduction")}
    assert execute(**drawing)[0] == 104.5
    with pytest.raises(InputError, match='set `source` to "run"'):
        execute("x / 2", "x / 9", **drawing)


def test_only_the_books_method_gets_a_verdict_or_a_run_that_stored_no_method(execute, tmp_path):
    execute()
    run = stored(tmp_path)
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "methods.yml").write_text(
        json.dumps({"introduction": method.fingerprint(run.pop("method"))})
    )
    assert list(execute()[1].evidence) == ["decision"]
    assert execute("x / 2", "x / 9")[1].evidence == {}
    execute()
    (tmp_path / "results" / "introduction" / "run.json").write_text(json.dumps(run))
    drawing = {"source": "recorded", "results": str(tmp_path / "results" / "introduction")}
    assert execute(**drawing)[0] == 104.5
    with pytest.raises(InputError, match='set `source` to "run"'):
        execute("x / 2", "x / 9", **drawing)


def test_a_value_that_has_no_text_is_refused_by_name(execute):
    with pytest.raises(InputError, match="uses `POWERS`.*with `def`"):
        execute('"first": 2', '"first": 2, "other": lambda: 1')


def text_of(**objects):
    return method.source_of(objects, objects, [], {})


def test_a_default_counts_with_the_value_that_it_had_when_def_ran(execute):
    edit = "m = {}\ndef loss(x, extra=m):\n    return extra\nm = 1\ndef unused(x, extra):"
    assert execute("def loss(x, extra=0):", edit.format(5))[0] == 5
    assert execute("def loss(x, extra=0):", edit.format(1))[0] == 1


@pytest.mark.parametrize("whole_module", [False, True])
@pytest.mark.parametrize("old, new", [("x + ", "x - "), ("SIZE = 1", "SIZE = 22"), ("=3", "=44")])
def test_an_edited_file_that_is_not_imported_again_is_not_taken_for_what_ran(
    tmp_path, monkeypatch, whole_module, old, new
):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    monkeypatch.delitem(sys.modules, "beside", raising=False)
    file = tmp_path / "beside.py"
    file.write_text("SIZE = 1\n\n\ndef loss(x, extra=3):\n    return x + SIZE * extra\n")
    beside = importlib.import_module("beside")

    def text():
        return text_of(beside=beside) if whole_module else text_of(loss=beside.loss)

    text()
    file.write_text(file.read_text().replace(old, new) + "\n")
    try:
        stale = text()
    except InputError as error:
        stale = None
        assert "beside.py has been edited" in str(error)
    importlib.reload(beside)
    assert text() != stale


def in_jupyter(old="", new=""):
    """The variables after the first cell of `birds` has been edited and run."""
    cells = catalogue.load("birds").source.cells
    cell = next(c.source for c in cells if c.cell_type == "code").replace(old, new)
    exec(cell, namespace := {"In": [cell]})
    return namespace


@pytest.mark.parametrize("new", ["epochs: int = 2", "epochs = 2", "epochs: int = len('ab')"])
def test_a_value_typed_over_a_default_is_a_change(new):
    page = Chapter("birds", in_jupyter("epochs: int = 15", new))
    assert page.changed == {"epochs": 2}
    with pytest.raises(InputError, match="epochs.* cannot change a recorded result"):
        page.tables(Experiment(None, None))


def test_a_parameter_that_is_set_after_the_page_was_made_is_not_ignored():
    page = Chapter("birds", namespace := in_jupyter())
    namespace["epochs"] = 2
    with pytest.raises(InputError, match="epochs.* has changed"):
        page.tables(Experiment(None, None))


def test_tables_that_are_left_from_before_a_new_page_get_no_verdict():
    with pytest.raises(InputError, match="left from an earlier method"):
        Chapter("birds", in_jupyter()).verdicts({})


def test_tables_that_are_left_from_before_a_failed_run_get_no_verdict(execute):
    def failing(checkpoints, parameters):
        return 1 / 0

    _, page = execute()
    with pytest.raises(ZeroDivisionError):
        page.tables(Experiment(None, failing))
    with pytest.raises(InputError, match="left from an earlier method"):
        page.verdicts({})


def test_a_function_that_has_no_text_is_refused_by_name():
    exec("def timed(x): return x", namespace := {})
    with pytest.raises(InputError, match="`timed` cannot be found"):
        text_of(timed=namespace["timed"])
