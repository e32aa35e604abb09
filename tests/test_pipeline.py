"""The command line on a copy of the package with a two-chapter book."""

import os
import signal
import sys
import time

import pytest

from book_copy import Project
from semres.files import replace_folder


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "a book")


def test_a_build_executes_exactly_what_changed(project):
    assert project.semres("build").count("executing") == 2
    project.edit("notebooks/first.py", "Original prose.", "New prose.\n\n# %% [markdown]\n# More.")
    project.edit("semres/theory/closed_forms.py", "_BLOCK = ", "_BLOCK = 1 + ")  # not imported
    assert "executing" not in project.semres("build")
    assert "New prose." in project.page("first") and "result 20 apple" in project.page("first")

    output = project.semres("build", "--profile", "big")
    assert "first: executing" in output and "second: cached" in output
    assert "result 50 apple" in project.page("first")

    project.edit("data/word.txt", "apple", "lemon")
    project.semres("build", "--only", "second")
    assert "apple" not in project.page("first") and "did not execute" in project.page("first")


def test_a_run_follows_its_code_modules_and_data(project):
    def result():
        project.semres("run", "first")
        return (project.root / "_runs" / "first.ipynb").read_text()

    assert "result 20 apple" in result()
    project.edit("semres/planted.py", "10", "300")
    assert "result 600 apple" in result()
    project.edit("data/word.txt", "apple", "lemon")
    assert "result 600 lemon" in result()
    project.edit("semres/planted.py", "300", "4")  # this time the last run read it from bytecode
    assert "result 8 lemon" in result()
    project.edit("notebooks/first.py", "size * VALUE", "size + VALUE")
    assert "result 6 lemon" in result()
    next((project.root / "_runs").rglob("executed.ipynb")).write_text("damaged")
    assert "result 6 lemon" in result()


def test_the_last_site_survives_a_failure_a_warning_and_a_kill(project):
    project.semres("build")
    good = project.site()

    project.edit("notebooks/second.py", "print(7)", "1 / 0")
    message = project.semres("build", status=1)
    assert "'second' failed with ZeroDivisionError" in message and "Traceback" not in message
    project.edit("notebooks/second.py", "1 / 0", "print(7)")

    project.edit("book/index.md", "# Book", "# Book\n{doc}`nowhere`")
    for _ in range(2):  # Sphinx alone would pass the second time
        assert "nowhere" in project.semres("build", status=1)
    project.edit("book/index.md", "{doc}`nowhere`", "Changed.")

    build = project.start("build")
    while "rendering" not in build.stdout.readline():
        assert build.poll() is None
    time.sleep(1)
    os.killpg(build.pid, signal.SIGKILL)
    build.communicate()
    assert project.site() == good
    project.semres("build")
    assert "Changed." in (project.html / "index.html").read_text()


def test_two_builds_at_once_take_turns(project):
    builds = [project.start("build") for _ in range(2)]
    output = "".join(build.communicate()[0] for build in builds)
    assert [build.returncode for build in builds] == [0, 0]
    assert output.count("executing") == 2 and "waiting" in output
    assert "result 20 apple" in project.page("first")


def test_a_folder_of_someone_elses_is_not_replaced(project):
    project.html.mkdir(parents=True)
    (project.html / "mine.txt").write_text("keep")
    assert "not made by semres" in project.semres("build", status=2)
    assert (project.html / "mine.txt").read_text() == "keep"


@pytest.mark.parametrize("atomic", [True, False])
def test_a_folder_is_replaced_whole(tmp_path, monkeypatch, atomic):
    if not atomic:
        monkeypatch.setattr(sys, "platform", "other")
    for name in ("old", "new"):
        (tmp_path / name).mkdir()
        (tmp_path / name / f"{name}.txt").touch()
    replace_folder(tmp_path / "new", tmp_path / "old")
    assert sorted(p.relative_to(tmp_path).as_posix() for p in tmp_path.rglob("*")) == [
        "old",
        "old/new.txt",
    ]
