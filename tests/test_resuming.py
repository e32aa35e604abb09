"""An experiment's work is kept for as long as it is valid, and no longer."""

import json
import os
import shutil
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from huggingface_hub import constants

from book_copy import Project
from semres import InputError
from semres.checkpoints import Checkpoints
from semres.files import read_or_discard
from semres.models import hub
from semres_book.experiment import Experiment, Outcome, Plan
from semres_book.publishing import dependencies, method, records, resuming
from semres_book.publishing.chapter import Chapter

CELL = 'source: str = "run"\nsubjects: list[str] = ["none"]\nseed: int = 0\nout: str = ""'
LISTS_THE_PACKAGE = "import semres.paths, semres.plots; list(semres.paths.PACKAGE.rglob('*.py'))"
NOTEBOOK = """# %% tags=["parameters"]
source: str = "run"
subjects: list[str] = ["org/model", "local"]
out: str = ""

# %%
import os, pandas as pd
from semres_book.experiment import Experiment, Outcome
from semres_book.planted import VALUE
from semres_book.planted_figures import draw
from semres_book.publishing.chapter import Chapter

def run(checkpoints, parameters):
    print("ran", file=open("log", "a"), flush=True)
    return Outcome({"values": pd.DataFrame({"value": [7 + VALUE]})})

Chapter("costly", globals()).tables(Experiment(None, run))
os._exit(1)
draw()
"""


@pytest.fixture
def cache_revision(tmp_path, monkeypatch):
    """Puts a revision of a model in a Hugging Face cache of the test's own."""
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))

    def put(commit, name="org/model"):
        folder = tmp_path / "hub" / f"models--{name.replace('/', '--')}"
        for part in ("refs", f"snapshots/{commit}", f".no_exist/{commit}"):
            (folder / part).mkdir(parents=True, exist_ok=True)
        (folder / "refs" / "main").write_text(commit)
        (folder / ".no_exist" / commit / "model.safetensors").touch()
        (folder / "snapshots" / commit / "config.json").write_text("{}")
        return folder / "snapshots" / commit

    return put


@pytest.fixture
def attempt(tmp_path, monkeypatch):
    """Runs an experiment of three parts, and returns the parts that it had to compute."""
    # The experiment counts as the package's code, and not as a reader's.
    monkeypatch.setattr(method, "PACKAGES", (*method.PACKAGES, Path(__file__).parent))

    def run(stop=None, during=lambda: None, **values):
        def part(number):
            if number == stop:
                raise KeyboardInterrupt
            during()
            computed.append(number)
            return pd.DataFrame({"part": [number]})

        computed = []

        def in_parts(checkpoints, parameters):
            parts = [checkpoints.table(k, lambda k=k: part(k)) for k in range(3)]
            return Outcome({"parts": pd.concat(parts)})

        defaults = {"source": "run", "subjects": ["none"], "seed": 0, "out": str(tmp_path / "out")}
        with suppress(KeyboardInterrupt):
            page = Chapter("costly", {"In": [CELL]} | defaults | values)
            tables, _ = page.tables(Experiment(None, in_parts))
            assert list(tables["parts"].part) == [0, 1, 2]
        return computed

    return run


def test_the_bytecode_that_a_first_run_writes_does_not_make_it_stale(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    project = Project(tmp_path)
    bytecode = project.root / "semres" / "plots" / "__pycache__"
    shutil.rmtree(bytecode, ignore_errors=True)
    project.edit("notebooks/second.py", "print(7)", LISTS_THE_PACKAGE)
    first = project.start("run", "second")
    assert "executing" in first.communicate()[0] and first.returncode == 0
    assert bytecode.is_dir()
    assert "second: cached" in project.semres("run", "second")


def test_a_finished_experiment_survives_its_analysis_but_not_a_new_model(tmp_path, cache_revision):
    project = Project(tmp_path / "a book")
    (project.root / "notebooks" / "costly.py").write_text(NOTEBOOK)
    (project.root / "semres_book" / "planted.py").write_text("VALUE = 0")
    (project.root / "semres_book" / "planted_figures.py").write_text("def draw(): 1 / 0")
    cache_revision("first")
    (project.root / "local").mkdir()
    (project.root / "local" / "model.safetensors").write_text("one")

    def runs():
        return (project.root / "log").read_text().count("ran")

    message = project.semres("run", "costly", status=1)
    assert "kernel died" in message and "The experiment had finished" in message
    assert (
        records.read(project.root / "_runs" / "results" / "costly").tables["values"].value[0] == 7
    )
    project.edit("notebooks/costly.py", "os._exit(1)\n", "")
    project.edit("semres_book/planted_figures.py", "1 / 0", "pass")
    project.semres("run", "costly")
    assert runs() == 1 and "cached" in project.semres("run", "costly")

    project.edit("local/model.safetensors", "one", "two")
    assert "would be executed" in project.semres("run", "costly", "--dry-run")
    project.edit("local/model.safetensors", "two", "one")
    cache_revision("second")
    project.semres("run", "costly")
    assert runs() == 2
    project.edit("notebooks/costly.py", "[7 ", "[8 ")  # the experiment itself
    project.semres("run", "costly")
    assert (
        records.read(project.root / "_runs" / "results" / "costly").tables["values"].value[0] == 8
    )
    project.edit("semres_book/planted.py", "0", "10")
    project.semres("run", "costly")
    assert records.read(project.root / "_runs/results/costly").tables["values"].value[0] == 18


@pytest.mark.parametrize("package", [0, 1], ids=["semres", "semres_book"])
def test_a_change_to_either_package_voids_the_parts_unless_it_only_draws(
    attempt, tmp_path, monkeypatch, package
):
    packages = [tmp_path / name for name in ("one", "two")]
    monkeypatch.setattr(resuming, "PACKAGES", packages)
    packages[package].mkdir()
    assert attempt(stop=1) == [0]
    (packages[package] / "figures.py").write_text("changed")
    assert attempt(stop=2) == [1]
    (packages[package] / "trials.py").write_text("changed")
    assert attempt() == [0, 1, 2]


def test_a_finished_run_discards_no_other_runs_parts(attempt):
    assert attempt(stop=2, seed=1) == [0, 1]
    assert attempt() == [0, 1, 2]
    assert attempt() == []
    assert attempt(seed=1) == [2]


def test_a_finished_experiment_is_run_again_when_its_data_change(attempt, tmp_path, monkeypatch):
    monkeypatch.setenv("SEMRES_DATA", str(tmp_path))
    data = tmp_path / "data.txt"
    data.write_text("apple")
    assert [len(attempt(during=data.read_text)) for _ in range(2)] == [3, 0]
    data.write_text("lemon")
    assert len(attempt(during=data.read_text)) == 3


@pytest.mark.parametrize("prefix", ["", "timm:local-dir:"])
def test_new_weights_in_a_local_folder_void_the_parts_and_the_result(
    attempt, tmp_path, monkeypatch, prefix
):
    # Remember every hash, as for the large, old files of a real model.
    monkeypatch.setattr(dependencies, "_LARGE", 0)
    monkeypatch.setattr(dependencies, "_SETTLED", 0)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    weights = tmp_path / "model" / "model.safetensors"
    weights.parent.mkdir()
    subjects = ["none", f"{prefix}{weights.parent}"]

    def save(content):
        weights.write_text(content)
        os.utime(weights, (0, 0))  # the size and the date stay the same

    save("one")
    assert attempt(stop=2, subjects=subjects) == [0, 1]
    save("two")
    assert attempt(subjects=subjects) == [0, 1, 2]
    save("one")
    assert attempt(subjects=subjects) == [2]


def test_parts_outlive_a_models_first_download_but_not_its_update(attempt, cache_revision):
    subjects = ["org/model"]
    assert attempt(stop=1, during=lambda: cache_revision("first"), subjects=subjects) == [0]
    assert attempt(stop=2, subjects=subjects) == [1]
    cache_revision("second")
    assert attempt(stop=2, subjects=subjects) == [0, 1]
    with pytest.raises(InputError, match="'org/model' has been updated"):
        attempt(during=lambda: cache_revision("third"), subjects=subjects)
    assert attempt(subjects=subjects) == [0, 1, 2]


def test_a_sharded_model_has_a_revision_and_is_present_once_all_its_shards_are(cache_revision):
    snapshot = cache_revision("abc")
    index = {"weight_map": {"a": "one.safetensors", "b": "two.safetensors"}}
    (snapshot / "model.safetensors.index.json").write_text(json.dumps(index))
    plan = Plan([], ["org/model"], "none")
    (snapshot / "one.safetensors").touch()
    assert "would be downloaded" in plan.lines()[-1]
    (snapshot / "two.safetensors").touch()
    assert plan.lines()[-1] == "Model org/model: present"
    assert (hub.revision("org/model"), hub.revision("org/other")) == ("abc", None)
    cache_revision("def", "timm/net.tag")
    assert {hub.revision(name) for name in ("timm/net.tag", "net.tag", "timm:net")} == {"def"}


@pytest.mark.parametrize("damage", [b"", b"{}", b"[]", b"\xff\x00", None])
def test_damaged_checkpoints_are_computed_again(attempt, tmp_path, damage):
    def spoil(folder):
        for path in filter(os.path.isfile, folder.rglob("*")):
            path.write_bytes(path.read_bytes()[:-9] if damage is None else damage)

    attempt(stop=2)
    for _ in ("the parts", "the finished run"):
        spoil(tmp_path / "out" / "checkpoints")
        assert attempt() == [0, 1, 2]
    checkpoints = Checkpoints(tmp_path / "arrays")
    checkpoints.array("key", lambda: np.zeros(4))
    spoil(checkpoints.folder)
    assert checkpoints.array("key", lambda: np.ones(4)).sum() == 4
    assert checkpoints.array("key", pytest.fail).sum() == 4


def test_a_damaged_torch_file_is_discarded_and_reported(tmp_path, capsys):
    import torch

    path = tmp_path / "state.pt"
    torch.save({"epoch": 3}, path)
    assert read_or_discard(path, torch.load) == {"epoch": 3}
    path.write_bytes(path.read_bytes()[:200])
    assert read_or_discard(path, torch.load) is None
    assert not path.exists() and "state.pt is damaged" in capsys.readouterr().err


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_numba_cache_is_rebuilt(tmp_path, monkeypatch, suffix):
    from semres.scoring._compiled import compiled

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))

    def double(x):
        return 2 * x

    def call():
        function = compiled()(double)
        return function(4), len(function.stats.cache_hits)

    assert call() == (8, 0)
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(b"")
    assert [call(), call()] == [(8, 0), (8, 1)]
