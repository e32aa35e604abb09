"""What release 6c9c254 promised still holds. Things may be added, but not changed or removed.

The fixtures were written by that release's own code; see surface.py. Those of b8cfde0 are
copies from its build.
"""

import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

import surface
from book_copy import Project
from semres import InputError
from semres.paths import sources
from semres_book.publishing import catalogue, claims, gathered, overview, records

RELEASE = Path(__file__).parent / "fixtures" / "release-6c9c254"
EARLIER = RELEASE.with_name("release-b8cfde0")


def stored(name, release=RELEASE):
    return json.loads((release / name).read_text(encoding="utf-8"))


PROMISED = stored("surface.json")
UPGRADE_STEPS = (sources() / "CHANGELOG.md").read_text(encoding="utf-8").split("\n- ")
DRAWS_NO_RUN = (
    '# %% [markdown]\n# # Title\n\n# %% tags=["parameters"]\nunused: str = ""\n# %%\n1 / 0'
)


def differences(old, new, place="", tolerance=0):
    """The places where a JSON value `new` lacks or changes a part of `old`."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            if key in new:
                yield from differences(value, new[key], f"{place}/{key}", tolerance)
            else:
                yield f"{place}/{key} is gone"
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, f"{place}/{index}", tolerance)
    elif new != (pytest.approx(old, tolerance, tolerance) if isinstance(old, float) else old):
        yield f"{place} was {old!r}, and is {new!r}"


def fields(value, place=""):
    """The place of each value in a JSON object, with its kind; list indices are left out."""
    if isinstance(value, dict):
        return {field for key, entry in value.items() for field in fields(entry, f"{place}/{key}")}
    if isinstance(value, list):
        return {field for entry in value for field in fields(entry, f"{place}[]")}
    return {f"{place}: {'number' if type(value) in (int, float) else type(value).__name__}"}


def test_the_comparisons_allow_an_addition_and_notice_a_loss_or_a_change():
    old = {"a": [{"b": 1.0}], "c": "text"}
    added, lost = {"a": [{"b": 1.0, "d": 2}], "c": "text"}, {"a": [{}], "c": 3}
    assert not list(differences(old, added)) and fields(old) <= fields(added)
    assert list(differences(old, lost)) == ["/a/0/b is gone", "/c was 'text', and is 3"]
    assert fields(old) - fields(lost) == {"/a[]/b: number", "/c: str"}


@pytest.fixture(scope="module")
def measurements():
    return surface.example_measurements()


@pytest.mark.parametrize("name", PROMISED["signatures"])
def test_a_function_takes_its_released_arguments_with_the_same_defaults(name):
    old, new = PROMISED["signatures"][name], surface.signature(surface.public_objects()[name])
    positional = [parameter for parameter in old if parameter["kind"] != "KEYWORD_ONLY"]
    assert new[: len(positional)] == positional
    assert [parameter for parameter in old if parameter not in new] == []
    added = [parameter for parameter in new if parameter not in old]
    assert [parameter for parameter in added if parameter["default"] is None] == []


def test_results_keep_their_attributes_and_the_table_its_columns(measurements):
    attributes = surface.result_attributes(measurements["cosine"])
    for kind, names in PROMISED["attributes"].items():
        assert set(names) <= set(attributes[kind]), kind
    assert set(PROMISED["table"]) <= set(measurements["cosine"].table())


def test_commands_keep_their_options_and_require_no_new_one():
    commands = surface.commands()
    changes = differences(PROMISED["commands"], commands)
    assert [one for one in changes if not one.endswith("/repeatable was False, and is True")] == []
    for command, options in PROMISED["commands"].items():
        assert {key for key, new in commands[command].items() if new["required"]} <= set(options)


def test_notebooks_keep_their_parameters_unless_the_changelog_says_what_to_do():
    kept = {name: old for name, old in PROMISED["notebooks"].items() if name not in catalogue.GONE}
    for change in differences(kept, surface.notebook_parameters()):
        name, parameter = re.fullmatch(r"/(\w+)/(\w+) is gone", change).groups()
        assert any(f"`{name}`" in line and f"`{parameter}`" in line for line in UPGRADE_STEPS)


@pytest.mark.parametrize("name", sorted(PROMISED["notebooks"].keys() - set(catalogue.names())))
def test_the_name_of_a_removed_chapter_says_where_it_went(name):
    with pytest.raises(InputError, match="is gone. It.* (now part of|removed)"):
        catalogue.load(name)


@pytest.mark.parametrize("kernel", ["cosine", "softmax"])
def test_the_json_of_measure_keeps_its_fields_and_its_numbers(measurements, kernel):
    new = json.loads(measurements[kernel].to_json())
    sentences = {key: new[key] for key in ("notes", "warnings")}  # these may change
    old = stored(f"measure-{kernel}.json") | sentences
    for result in (old, new):
        (representation,) = result["representations"]
        representation["fits"] = {fit["kernel"]: fit for fit in representation["fits"]}
    assert list(differences(old, new, tolerance=1e-4)) == []


def test_the_json_of_concepts_keeps_its_fields(tmp_path):
    old, new = stored("concepts.json"), surface.example_concepts(tmp_path)
    assert fields(old | {"notes": new["notes"]}) - fields(new) == set()
    assert (new["format"], new["attributes"]) == (old["format"], old["attributes"])
    same = ["name", "images", "test_images", "visual_complexity"]
    pd.testing.assert_frame_equal(
        pd.DataFrame(new["concepts"])[same], pd.DataFrame(old["concepts"])[same], atol=1e-3
    )


def test_the_json_of_choices_keeps_its_fields():
    new = json.loads(surface.example_choices().to_json())
    assert fields(stored("choices.json")) - fields(new) == set()


def test_each_recorded_run_of_the_release_opens_whole_even_with_no_chapter_to_draw_it(tmp_path):
    runs = tmp_path / "runs"
    shutil.unpack_archive(RELEASE / "runs.zip", runs)
    names = [folder.name for folder in runs.iterdir()]
    assert len(names) == 18
    project = Project(tmp_path / "book")
    for name in set(names) - catalogue.GONE.keys():
        (project.root / "notebooks" / f"{name}.py").write_text(DRAWS_NO_RUN)
        project.edit("_toc.yml", "chapters:", f"chapters:\n- file: notebooks/{name}")
    project.edit("notebooks/people.py", "unused", "results")  # it tries, and fails
    said = project.semres("build", "--only", "second", "--results", runs)
    assert "people: your run is shown as tables" in said and "ZeroDivisionError" in said
    for name in names:
        run, page = stored(f"{name}/run.json", runs), project.page(f"{name}_yours")
        assert run["commit"] in page and "This run has no figures" in page
        assert str(tmp_path) not in page
        for table, entry in run["tables"].items():
            rows = pd.read_csv(runs / name / entry["file"])
            assert f"Table {table}</h2><p>{min(len(rows), 20)} of {len(rows):,} rows" in page
            assert pd.read_csv(project.html / "runs" / name / entry["file"]).equals(rows)
    assert "now part of `llm_years`" in project.page("llm_sizes_yours")


def test_a_run_of_an_earlier_release_opens():
    record = gathered.as_one_run(records.read(EARLIER / "run"))
    assert record.run["parameters"] == stored("run/run.json", EARLIER)["parameters"]
    pd.testing.assert_frame_equal(
        record.tables["entropy"], pd.read_csv(EARLIER / "run" / "entropy.csv"), check_dtype=False
    )


def test_stored_evidence_opens_and_is_written_back_whole(tmp_path):
    evidence = claims.read(EARLIER)
    assert evidence["decision"].measures["without_floor"] == pytest.approx(0.4933, abs=1e-4)
    claims.write(tmp_path, evidence)
    written = json.loads((tmp_path / "evidence.json").read_text(encoding="utf-8"))
    assert list(differences(stored("evidence.json", EARLIER), written)) == []


def test_claims_json_keeps_its_fields_and_its_words_for_verdicts(tmp_path):
    old = stored("claims.json", EARLIER)
    assert {row["verdict"] for row in old["claims"].values()} <= set(claims.VERDICTS)
    overview.write_verdicts(tmp_path / "claims.json", claims.read(EARLIER), ran=set())
    new = json.loads((tmp_path / "claims.json").read_text(encoding="utf-8"))
    assert new["format"] == old["format"]
    assert fields(old["claims"]["decision"]) <= fields(new["claims"]["decision"])
