"""The papers' claims, the evidence that chapters give on them, and the verdicts that follow."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import yaml
from jinja2 import StrictUndefined, UndefinedError
from jinja2.sandbox import SandboxedEnvironment

from semres.errors import BuildError
from semres.files import write_atomically
from semres.paths import sources
from semres.scoring.intervals import Estimate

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


@dataclass(frozen=True)
class Evidence:
    """What a chapter found, at what scale, with what in place of the paper's models and data."""

    found: str
    scale: str
    stand_ins: list[str]
    measures: dict[str, float | None]

    @classmethod
    def of(
        cls, found: str, scale: str, stand_ins: Sequence[str], measures: Mapping[str, Any]
    ) -> "Evidence":
        """An estimate named x also gives the ends of its interval, as x_low and x_high."""
        flat: dict[str, float] = {}
        for name, value in measures.items():
            if isinstance(value, Estimate):
                flat |= {name: value.value, f"{name}_low": value.low, f"{name}_high": value.high}
            else:
                flat[name] = float(value)
        known = {name: float(v) if math.isfinite(v) else None for name, v in flat.items()}
        return cls(found, scale, list(stand_ins), known)


@dataclass(frozen=True)
class Claim:
    """One entry of data/claims.yml, whose head explains the fields."""

    paper: int
    where: str
    says: str
    expected: str
    chapter: str = ""
    criterion: str = ""
    rules: dict[str, str] = field(default_factory=dict)
    why_not: str = ""

    def verdict(self, evidence: Evidence | None) -> str:
        """The first verdict whose rule holds. A number that is missing makes no comparison true."""
        if evidence is None:
            return "not run"
        names = {k: math.nan if v is None else v for k, v in evidence.measures.items()}
        language = SandboxedEnvironment(undefined=StrictUndefined)
        for verdict, rule in self.rules.items():
            try:
                holds = language.compile_expression(rule, undefined_to_none=False)
                if holds(**names, stand_ins=bool(evidence.stand_ins)):
                    substituted = verdict == "reproduced" and evidence.stand_ins
                    return "reproduced with stand-ins" if substituted else verdict
            except UndefinedError as error:
                raise BuildError(f"The rule {rule!r} of {self.where}: {error}.") from None
        return "inconclusive"


def load() -> dict[str, Claim]:
    """Every claim, in the order of the page."""
    path = sources() / "data" / "claims.yml"
    entries = yaml.safe_load(path.read_text(encoding="utf-8")) if path.exists() else {}
    claims = {key: Claim(**entry) for key, entry in entries.items()}
    for key, claim in claims.items():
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
    return "\n".join(
        f"- **{claims[key].verdict(one).capitalize()}:** {claims[key].says.removesuffix('.')} "
        f"({claims[key].where}).\n\n  {one.found}"
        for key, one in evidence.items()
    )
