"""The real notebooks: their parameters, plain papermill, and the installed wheel."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import pandas as pd
import pytest

from semres.cli import main
from semres.publishing import catalogue
from semres.publishing.parameters import declared

ROOT = Path(__file__).resolve().parent.parent


def python(*arguments, **options):
    return subprocess.run(
        [sys.executable, *map(str, arguments)], capture_output=True, text=True, **options
    )


@pytest.mark.parametrize("name", catalogue.names())
def test_defaults_and_profiles_are_valid_and_papermill_sees_every_parameter(name):
    from papermill.translators import PythonTranslator

    notebook = catalogue.load(name)
    for parameter in notebook.parameters.values():
        assert parameter.help and parameter.checked(parameter.default) == parameter.default
    for profile in ("default", "smoke", "cpu", "paper"):
        notebook.settings(profile, {})
    (cell,) = [c for c in notebook.source.cells if "parameters" in c.metadata.get("tags", [])]
    assert [found.name for found in PythonTranslator.inspect(cell)] == list(notebook.parameters)


@pytest.mark.parametrize(
    "line, text, expected",
    [
        ("x: list[int] = [1]", "[2,3]", [2, 3]),
        ("x: list[int] = [1]", 4, [4]),
        ("x: list[str] = ['a']", "['b', c]", ["b", "c"]),
        ("x: bool = True", "false", False),
        ("x: float = 1.0  # rate [0, 1]", "1e-3", 0.001),
        ("x: str = ''", 12, "12"),
    ],
)
def test_text_becomes_the_declared_type(line, text, expected):
    assert declared(line)["x"].checked(text) == expected


@pytest.mark.parametrize(
    "command, words",
    [
        ("run theorem1", "Did you mean 'theorem_1'"),
        ("run toy_model -p epoch 3", "Choose from: seeds, epochs"),
        ("run toy_model -p epochs many", "a whole number from 1 to 5000"),
        ("run toy_model -p epochs 2.5", "a whole number"),
        ("run toy_model -p epochs 0", "from 1 to 5000"),
        ("run toy_model -p epochs 1 -p epochs 2", "twice"),
        ("run toy_model -p learning_rate nan", "a number"),
        ("run toy_model -p device gpu", "one of auto, cpu, cuda, mps"),
        ("run theorem_3 -p n 3,1", "each a whole number from 2"),
        ("run theorem_3 -p out x", "--out"),
        ("run people --record", "--profile cpu"),
        ("run people --profile smoke --record", "full size"),
        ("run theorem_1 --record", "nothing to record"),
        ("build --profile fast", "default, smoke, cpu, paper"),
        ("build --only toy", "toy_model"),
    ],
)
def test_a_bad_request_is_refused_before_any_work(command, words, tmp_path, capsys):
    with pytest.raises(SystemExit) as stop:
        main([*command.split(), "--out", str(tmp_path / "out")])
    assert stop.value.code == 2 and words in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_plain_papermill_converts_and_checks_parameters_in_any_folder(tmp_path):
    python(
        "-m",
        "jupytext",
        "--to",
        "ipynb",
        ROOT / "notebooks" / "theorem_2.py",
        "-o",
        "in.ipynb",
        cwd=tmp_path,
        check=True,
    )
    papermill = ["-m", "papermill", "in.ipynb", "out.ipynb"]
    done = python(
        *papermill,
        *["-p", "noise", "[0.2,3e-1]", "-p", "trials", "500", "-p", "out", "o"],
        cwd=tmp_path,
    )
    assert done.returncode == 0, done.stderr
    assert set(pd.read_csv(tmp_path / "o" / "figures" / "theorem_2" / "simulation.csv").noise) == {
        0.2,
        0.3,
    }
    misspelt = python(*papermill, "-p", "trails", "500", cwd=tmp_path)
    assert misspelt.returncode and "Did you mean 'trials'" in misspelt.stderr


def test_the_installed_wheel_builds_the_book_outside_the_checkout(tmp_path):
    python("-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT, check=True)
    packages, work = tmp_path / "packages", tmp_path / "empty folder"
    python(
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-index",
        "--target",
        packages,
        *tmp_path.glob("*.whl"),
        check=True,
    )
    work.mkdir()
    installed = set(packages.rglob("*"))
    path = os.pathsep.join([str(packages), sysconfig.get_path("purelib")])
    options = {"cwd": work, "env": os.environ | {"PYTHONPATH": path}}
    assert (
        str(packages)
        in python("-c", "from semres.paths import sources; print(sources())", **options).stdout
    )
    assert "toy_model" in python("-m", "semres", "list", **options).stdout
    for command in ("run introduction -p noise 0.2", "build --only introduction --out site"):
        done = python("-m", "semres", *command.split(), **options)
        assert done.returncode == 0, done.stderr
    assert "noise = 0.2" in (work / "_runs" / "introduction.ipynb").read_text()
    assert "<figure" in (work / "site" / "html" / "notebooks" / "introduction.html").read_text()
    assert set(packages.rglob("*")) == installed
