import json
import re
from dataclasses import replace

import pandas as pd
import pytest

from book_copy import Project
from semres.errors import BuildError
from semres.paths import sources
from semres.scoring.intervals import UNKNOWN, Estimate
from semres_book.findings import Evidence, leaving_one_out
from semres_book.publishing import catalogue, claims, gathered, records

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


def test_every_row_opens_plainly_and_carries_a_caveat():
    for key, claim in claims.load().items():
        assert claim.caveat and claim.plain and not re.search(r"[$\[=]|\d\.\d", claim.plain), key


@pytest.mark.parametrize("sign", [1, -1])
def test_a_verdict_that_one_point_carries_is_inconclusive_and_names_the_point(tmp_path, sign):
    def measures(rows):
        return {"effect": Estimate(*[sign * rows.effect.mean()] * 3)}

    for effects, stands in (([1, 2, 9], True), ([-1, -2, 9], False)):
        table = pd.DataFrame({"seed": [1, 2, 3], "effect": effects})
        variants = leaving_one_out(table, "seed", measures)
        claims.write(tmp_path, {"rises": Evidence.of("", "", [], measures(table), variants)})
        found = claims.read(tmp_path)["rises"]
        assert (CLAIM.verdict(found) != "inconclusive") == stands
        assert ("without seed 3" in CLAIM.finding(found)) != stands


def test_a_failure_with_stand_ins_refutes_only_if_the_design_has_power():
    failure = Evidence.of("", "", ["a small model"], {"effect": Estimate(-2, -3, -1)})
    assert CLAIM.verdict(failure) == "inconclusive"
    assert replace(CLAIM, power="It finds an effect of 1.").verdict(failure) == "not reproduced"


def test_the_recorded_finding_opens_only_the_recorded_run():
    claim = replace(CLAIM, plain="Ours rose a lot.")
    found = Evidence.of("It is 2.", "", [], {"effect": Estimate(2, 1, 3)})
    assert claim.finding(found) == "Ours rose a lot. It is 2."
    assert claim.finding(replace(found, is_rerun=True)) == "This run supports the claim. It is 2."
    main = replace(CLAIM, main="It rose.")
    assert main.headline(found) == "It rose."
    assert main.headline(replace(found, is_rerun=True)) == "It rises. This run supports the claim."


def test_evidence_on_an_unknown_claim_or_for_another_criterion_is_an_error():
    other = Evidence.of("It is 2.", "", [], {"effect": Estimate(-2, -3, -1)})
    for key, fault in (("roa-describes", "shorter_low"), ("roa-descirbes", "no claim")):
        with pytest.raises(BuildError, match=fault):
            claims.as_list({key: other})


def test_the_books_own_result_is_supported_and_not_reproduced():
    own = replace(CLAIM, paper="book")
    assert [own.worded(verdict) for verdict in RULES] == ["supported", "contradicted"]
    assert [CLAIM.worded(verdict) for verdict in RULES] == [*RULES]


CLAIMING = """# %% [markdown]
# # Second

# %% tags=["parameters"]
effect: int = 1
out: str = ""

# %%
from semres_book.findings import Evidence
from semres_book.publishing.chapter import Chapter

found = Evidence.of(f"It is {effect}.", "tiny", [], {"effect": effect})
Chapter("second", globals()).verdicts({"rises": found})
"""


def test_a_build_shows_and_reports_a_changed_verdict_but_smoke_changes_none(tmp_path):
    project = Project(tmp_path)
    entry = vars(replace(CLAIM, chapter="second", rules={"reproduced": "effect > 0"}))
    (tmp_path / "data" / "claims").mkdir()
    (tmp_path / "data" / "claims" / "second.yml").write_text(json.dumps({"rises": entry}))
    (tmp_path / "data" / "profiles.yml").write_text(
        "{low: &low {second: {effect: -1}}, smoke: *low}"
    )
    (tmp_path / "notebooks" / "second.py").write_text(CLAIMING)
    (tmp_path / "book" / "claims.md").write_text(
        "# Claims\n\n## Every claim\n\n% computed: claims\n"
    )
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
        run = gathered.as_one_run(records.read(folder)).run
        if run["device"] == "cuda":  # with the packages that were built for its machine
            continue
        used = pd.Series(run["packages"]).drop(["python", "semres"])
        assert {f"{name}=={release}".lower() for name, release in used.items()} <= pins
