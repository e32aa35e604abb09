import json
import re
import runpy
from dataclasses import replace

import pandas as pd
import pytest

from book_copy import Project
from semres.errors import BuildError
from semres.experiments import vlm_space
from semres.paths import sources
from semres.publishing import catalogue, claims, records
from semres.scoring.intervals import UNKNOWN, Estimate

RULES = {"reproduced": "effect_low > 0", "not reproduced": "effect_high < 0"}
CLAIM = claims.Claim(1, "§1", "It rises.", "reproduced", rules=RULES)


@pytest.mark.parametrize(
    "effect, stand_ins, verdict",
    [
        (Estimate(2, 1, 3), [], "reproduced"),
        (Estimate(2, 1, 3), ["a small model"], "reproduced with stand-ins"),
        (Estimate(2, -1, 5), [], "inconclusive"),
        (UNKNOWN, [], "inconclusive"),
        (Estimate(-2, -3, -1), [], "not reproduced"),
    ],
)
def test_the_verdict_follows_the_evidence_through_a_file(tmp_path, effect, stand_ins, verdict):
    claims.write(tmp_path, {"rises": claims.Evidence.of("", "", stand_ins, {"effect": effect})})
    assert CLAIM.verdict(claims.read(tmp_path)["rises"]) == verdict


def test_a_rule_that_names_no_measure_stops_the_build():
    with pytest.raises(BuildError, match="effect_low"):
        CLAIM.verdict(claims.Evidence.of("", "", [], {"other": 1}))
    assert CLAIM.verdict(None) == "not run"


def test_format_1_of_the_evidence_still_opens(tmp_path):
    stored = {
        "found": "x",
        "scale": "y",
        "stand_ins": [],
        "measures": {"effect_low": 1.0, "effect_high": None},
    }
    (tmp_path / "evidence.json").write_text(json.dumps({"format": 1, "claims": {"rises": stored}}))
    assert CLAIM.verdict(claims.read(tmp_path)["rises"]) == "reproduced"


def test_every_claim_has_a_chapter_and_a_criterion_or_a_reason():
    for claim in claims.load().values():
        assert claim.why_not or (
            claim.chapter in catalogue.names() and claim.criterion and claim.rules
        )


def verdicts_from(name, tmp_path, change, **parameters):
    """Run the real chapter on a changed copy of its recorded results."""
    record = records.read(records.committed(name))
    run = record.run | {"parameters": record.run["parameters"] | parameters}
    records.write(tmp_path / "run", change(record.tables), run)
    source = (sources() / "notebooks" / f"{name}.py").read_text()
    (tmp_path / "chapter.py").write_text(
        source.replace("\npage = ", f"\nresults = {str(tmp_path / 'run')!r}\npage = ")
    )
    page = runpy.run_path(str(tmp_path / "chapter.py"), {"display": print})["page"]
    return {key: claims.load()[key].verdict(one) for key, one in page.evidence.items()}


def test_the_bird_verdicts_turn_when_alpha_is_reversed(tmp_path):
    def reverse(tables):
        return {k: t.assign(alpha=1 - t.alpha) if "alpha" in t else t for k, t in tables.items()}

    found = verdicts_from("birds", tmp_path, reverse)
    assert {found[key] for key in ("birds-tradeoff", "birds-tree", "birds-unseen")} == {
        "not reproduced"
    }


@pytest.mark.parametrize("peak, is_run", [(6, False), (40, True)])
def test_the_papers_thresholds_are_tested_only_on_features_of_its_scale(tmp_path, peak, is_run):
    def fine_tuned(tables):
        tables = {
            k: t[t.trains == "head"].assign(trains="all") if "trains" in t else t
            for k, t in tables.items()
        }
        curves = tables["thresholds"]
        now = curves[curves.split == "seen"].groupby("threshold").p_s.mean().idxmax()
        return tables | {"thresholds": curves.assign(threshold=curves.threshold * peak / now)}

    found = verdicts_from("birds", tmp_path, fine_tuned, trains="all", second="none")
    assert (found["birds-sizes"] != "not run") == is_run


def test_a_run_of_the_papers_model_can_settle_an_open_claim(tmp_path):
    model = "google/gemma-3-12b-it"
    trials = vlm_space.TASK.simulate(120, 0.05, blocks=250, seed=0).assign(model=model)
    found = verdicts_from(
        "vlm_space", tmp_path, lambda tables: tables | {"trials": trials}, models=[model]
    )
    assert claims.load()["space"].expected == "inconclusive" and found == {"space": "reproduced"}


@pytest.mark.parametrize("sign, verdict", [(-1, "reproduced with stand-ins"), (1, "inconclusive")])
def test_a_planted_inverted_u_is_reported_and_an_upright_one_refutes_nothing(
    tmp_path, sign, verdict
):
    def plant(tables):
        graded = tables["graded"]
        middle = graded.complexity - graded.groupby("family").complexity.transform("median")
        length = 20 * 2 ** (sign * middle.abs() + graded.level % 3 / 20)
        return tables | {"graded": graded.assign(balanced_tolerance=length, hits=1.0)}

    assert verdicts_from("description_length", tmp_path, plant)["inverted-u"] == verdict


CLAIMING = """# %% [markdown]
# # Second

# %% tags=["parameters"]
effect: int = 1
out: str = ""

# %%
from semres.publishing.chapter import Chapter

Chapter("second", globals()).claim("rises", f"It is {effect}.", "tiny", effect=effect)
"""


def test_a_build_shows_and_reports_a_changed_verdict_but_smoke_changes_none(tmp_path):
    project = Project(tmp_path)
    entry = vars(replace(CLAIM, chapter="second", rules={"reproduced": "effect > 0"}))
    (tmp_path / "data" / "claims.yml").write_text(json.dumps({"rises": entry}))
    (tmp_path / "data" / "profiles.yml").write_text(
        "{low: &low {second: {effect: -1}}, smoke: *low}"
    )
    (tmp_path / "notebooks" / "second.py").write_text(CLAIMING)
    (tmp_path / "book" / "claims.md").write_text("# Claims\n")
    project.edit("_toc.yml", "chapters:", "chapters:\n- file: claims")
    project.edit(
        "_config.yml", "execute:", "parse: {myst_enable_extensions: [colon_fence]}\nexecute:"
    )
    for profile, verdict in (("low", "inconclusive"), ("smoke", "reproduced")):
        said = project.semres("build", "--only", "second", "--profile", profile)
        assert ("verdict changed: rises is now 'inconclusive'" in said) == (profile == "low")
        page = (project.html / "claims.html").read_text()
        assert re.findall(r'class="[^"]*\bclaim ([\w-]+)', page) == [verdict]
        assert ("It is -1." in page) == (profile == "low")


def test_the_recorded_packages_are_pinned():
    pins = {line.lower() for line in (sources() / "constraints.txt").read_text().splitlines()}
    for folder in (sources() / "data" / "results").iterdir():
        used = pd.Series(records.read(folder).run["packages"]).drop(["python", "semres"])
        assert {f"{name}=={release}".lower() for name, release in used.items()} <= pins
