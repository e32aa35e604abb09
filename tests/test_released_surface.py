"""What release b8cfde0 promised still holds. Things may be added, but not changed or removed.

The fixtures were written by that release's own code; see surface.py.
"""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import surface
from semres_book.birds.scoring import Scorer
from semres_book.publishing import claims, gathered, overview, records

RELEASE = Path(__file__).parent / "fixtures" / "release-b8cfde0"


def stored(name):
    return json.loads((RELEASE / name).read_text(encoding="utf-8"))


PROMISED = stored("surface.json")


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
    # How many notebooks run at once changes a build's speed and nothing that it writes.
    commands["semres build"]["--jobs"]["default"] = "1"
    # A list of temperatures is read as text, and one number is still such a list.
    commands["semres measure"]["--temperature"]["type"] = "float"
    assert list(differences(PROMISED["commands"], commands)) == []
    for command, options in PROMISED["commands"].items():
        assert {key for key, new in commands[command].items() if new["required"]} <= set(options)


def test_notebooks_keep_the_names_and_types_of_their_parameters():
    assert list(differences(PROMISED["notebooks"], surface.notebook_parameters())) == []


@pytest.mark.parametrize("kernel", ["cosine", "softmax"])
def test_the_json_of_measure_keeps_its_fields_and_its_numbers(measurements, kernel):
    new = json.loads(measurements[kernel].to_json())
    old = stored(f"measure-{kernel}.json") | {"notes": new["notes"]}  # it had none
    for result in (old, new):
        (representation,) = result["representations"]
        representation["fits"] = {fit["kernel"]: fit for fit in representation["fits"]}
    # The released exponential was about twice as tall as any similarity.
    assert old["representations"][0]["fits"].pop("exponential")["height"] > 1.7
    assert list(differences(old, new, tolerance=1e-4)) == []


def test_the_json_of_concepts_keeps_its_fields(tmp_path):
    old, new = stored("concepts.json"), surface.example_concepts(tmp_path)
    assert fields(old) - fields(new) == set()
    assert (new["format"], new["attributes"]) == (old["format"], old["attributes"])
    same = ["name", "images", "test_images", "visual_complexity"]
    pd.testing.assert_frame_equal(
        pd.DataFrame(new["concepts"])[same], pd.DataFrame(old["concepts"])[same], atol=1e-3
    )


def test_a_recorded_run_opens():
    record = gathered.as_one_run(records.read(RELEASE / "run"))
    assert record.run["parameters"] == stored("run/run.json")["parameters"]
    pd.testing.assert_frame_equal(
        record.tables["entropy"], pd.read_csv(RELEASE / "run" / "entropy.csv"), check_dtype=False
    )


def test_stored_evidence_opens_and_is_written_back_whole(tmp_path):
    evidence = claims.read(RELEASE)
    assert evidence["decision"].measures["without_floor"] == pytest.approx(0.4933, abs=1e-4)
    claims.write(tmp_path, evidence)
    written = json.loads((tmp_path / "evidence.json").read_text(encoding="utf-8"))
    assert list(differences(stored("evidence.json"), written)) == []


def test_claims_json_keeps_its_fields_and_its_words_for_verdicts(tmp_path):
    old = stored("claims.json")
    assert {row["verdict"] for row in old["claims"].values()} <= set(claims.VERDICTS)
    overview.write_verdicts(tmp_path / "claims.json", claims.read(RELEASE), ran=set())
    new = json.loads((tmp_path / "claims.json").read_text(encoding="utf-8"))
    assert new["format"] == old["format"]
    assert fields(old["claims"]["decision"]) <= fields(new["claims"]["decision"])


def test_a_bird_checkpoint_resumes_and_ends_where_the_unbroken_run_did(tmp_path):
    scored_epochs = []

    class WatchedScorer(Scorer):
        def __call__(self, epoch, features):
            scored_epochs.append(epoch)
            return super().__call__(epoch, features)

    checkpoint = Path(shutil.copy(RELEASE / "birds-after-1-epoch.pt", tmp_path))
    scores = surface.example_bird_run(WatchedScorer, 2, checkpoint)
    assert scored_epochs == [2]
    assert list(differences(stored("birds-2-epochs.json"), scores, tolerance=1e-3)) == []
