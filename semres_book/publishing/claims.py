"""The claims of the papers and the book, the chapters' evidence, and the verdicts that follow."""

import json
import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path
from typing import Literal

import yaml
from jinja2 import StrictUndefined, UndefinedError
from jinja2.environment import TemplateExpression
from jinja2.sandbox import SandboxedEnvironment

from semres.errors import BuildError
from semres.files import write_atomically
from semres.labels import as_markdown
from semres.paths import sources
from semres_book.findings import Evidence
from semres_book.publishing import catalogue

FORMAT = 1
FOLDER = "evidence"  # inside a notebook's `out`
VERDICTS = (
    "derived",
    "reproduced",
    "reproduced with stand-ins",
    "not reproduced",
    "inconclusive",
    "not run",
)
Source = Literal[1, 2, "book"]  # who makes a claim
SOURCES: dict[Source, str] = {
    1: "Bound by Semanticity",
    2: "On the Complexity of Bayesian Generalization",
    "book": "The book's own results",
}

# The book cannot reproduce what it was the first to claim.
_FOR_THE_BOOK = {
    "reproduced": "supported",
    "reproduced with stand-ins": "supported with stand-ins",
    "not reproduced": "contradicted",
}
_UNDECIDED = ("inconclusive", "not run")
# The opening of a row whose own sentence was written for another run.
_PLAIN = {
    "derived": "The derivation reaches this.",
    "reproduced": "This run supports the claim.",
    "reproduced with stand-ins": "This run supports the claim, with stand-ins.",
    "not reproduced": "This run goes against the claim.",
    "inconclusive": "This run cannot decide.",
    "not run": "This run does not test the claim.",
}


@dataclass(frozen=True)
class Claim:
    """One row of a file in data/claims/. The guide's page on architecture explains the fields."""

    paper: Source
    where: str
    says: str
    expected: str
    chapter: str = ""
    criterion: str = ""
    rules: dict[str, str] = field(default_factory=dict)
    why_not: str = ""
    plain: str = ""
    caveat: str = ""
    power: str = ""
    set_after_results: bool = False
    shown_in: str = "verdict"
    main: str = ""

    def worded(self, verdict: str) -> str:
        """A verdict as readers see it."""
        return _FOR_THE_BOOK.get(verdict, verdict) if self.paper == "book" else verdict

    def verdict(self, evidence: Evidence | None) -> str:
        """What the rules give, unless `doubt` makes it inconclusive."""
        if evidence is None:
            return "not run"
        if self.doubt(evidence):
            return "inconclusive"
        verdict = self._by_rules(evidence.measures, evidence)
        if verdict == "reproduced" and evidence.stand_ins:
            return "reproduced with stand-ins"
        return verdict

    def doubt(self, evidence: Evidence) -> str:
        """Why the verdict of the rules cannot stand, as a sentence; empty if it can."""
        verdict = self._by_rules(evidence.measures, evidence)
        if verdict in _UNDECIDED:
            return ""
        flips = [
            name
            for name, measures in evidence.variants.items()
            if self._by_rules(measures, evidence) != verdict
        ]
        if flips:
            others = f", and in {len(flips) - 2} more of its checks" if len(flips) > 2 else ""
            where = as_markdown(", and ".join(flips[:2]))
            alone = self.worded(verdict)
            return f"The main comparison alone gives “{alone}”, but that changes {where}{others}."
        if verdict == "not reproduced" and evidence.stand_ins and not self.power:
            return (
                "The result goes against the claim, but it is from stand-ins, and no control shows "
                "that this design would have found the effect."
            )
        return ""

    def finding(self, evidence: Evidence | None) -> str:
        """A plain sentence, then the statistics, then any doubt."""
        opening = self._as_recorded(self.plain, evidence) or self._neutral(evidence)
        if evidence is None:
            return f"{opening} {self.why_not or 'This build did not compute the verdict.'}"
        return f"{opening} {evidence.found} {self.doubt(evidence)}".strip()

    def headline(self, evidence: Evidence | None) -> str:
        """The main finding in a sentence, or the claim itself if this run is not the book's."""
        return self._as_recorded(self.main, evidence) or f"{self.says} {self._neutral(evidence)}"

    def _as_recorded(self, sentence: str, evidence: Evidence | None) -> str:
        """A sentence that was written for the book's own run; nothing for any other."""
        differs = evidence and (evidence.is_rerun or self.verdict(evidence) != self.expected)
        return "" if differs else sentence

    def _neutral(self, evidence: Evidence | None) -> str:
        return _PLAIN[self.verdict(evidence) if evidence else self.expected]

    def _by_rules(self, measures: Mapping[str, float | None], evidence: Evidence) -> str:
        """The first verdict whose rule holds. A number that is missing makes no comparison true."""
        names = {name: math.nan if value is None else value for name, value in measures.items()}
        for verdict, rule in self.rules.items():
            try:
                if _compiled(rule)(**names, stand_ins=bool(evidence.stand_ins)):
                    return verdict
            except UndefinedError as error:
                raise BuildError(f"The rule {rule!r} of “{self.says}”: {error}.") from None
        return "inconclusive"


@cache
def _compiled(rule: str) -> TemplateExpression:
    language = SandboxedEnvironment(undefined=StrictUndefined)
    return language.compile_expression(rule, undefined_to_none=False)


def load() -> dict[str, Claim]:
    """Every claim, in the order of the chapters."""
    claims: dict[str, Claim] = {}
    for chapter in catalogue.names():
        path = sources() / "data" / "claims" / f"{chapter}.yml"
        if path.exists():
            own = _parsed(chapter, path.read_text(encoding="utf-8"))
            if twice := claims.keys() & own.keys():
                raise BuildError(f"Two chapters have the claim {min(twice)!r}. Rename one.")
            claims |= own
    return claims


@cache
def _parsed(chapter: str, text: str) -> dict[str, Claim]:
    claims = {
        key: Claim(**{"where": "this book", "chapter": chapter if "rules" in row else ""} | row)
        for key, row in yaml.safe_load(text).items()
    }
    for key, claim in claims.items():
        if claim.paper not in SOURCES:
            raise BuildError(f"The paper of claim {key!r} is not one of {list(SOURCES)}.")
        if not {claim.expected, *claim.rules} <= set(VERDICTS):
            raise BuildError(f"Claim {key!r} names a verdict that is not one of {VERDICTS}.")
    return claims


def write(folder: Path, evidence: Mapping[str, Evidence]) -> None:
    """Store one chapter's evidence."""
    content = {"format": FORMAT, "claims": {key: asdict(one) for key, one in evidence.items()}}
    write_atomically(folder / "evidence.json", json.dumps(content, indent=1) + "\n")


def read(folder: Path) -> dict[str, Evidence]:
    """What `write` stored; nothing if the chapter made no claim."""
    if not (folder / "evidence.json").exists():
        return {}
    content = json.loads((folder / "evidence.json").read_text(encoding="utf-8"))
    return {key: Evidence(**one) for key, one in content["claims"].items()}


def as_list(evidence: Mapping[str, Evidence]) -> str:
    """The verdicts on some claims, as Markdown."""
    claims = load()
    return "\n".join(_item(key, claims, found) for key, found in evidence.items())


def _item(key: str, claims: Mapping[str, Claim], found: Evidence) -> str:
    if key not in claims:
        raise BuildError(
            f"There is no claim {key!r}. Add its row to the chapter's file in data/claims/."
        )
    claim = claims[key]
    verdict = claim.worded(claim.verdict(found)).capitalize()
    caveat = f" *Caveat:* {claim.caveat}" if claim.caveat else ""
    return (
        f'- <span id="verdict-{key}"></span>**{verdict}:** {claim.says.removesuffix(".")} '
        f"({claim.where}).\n\n  {claim.finding(found)}{caveat}"
    )
