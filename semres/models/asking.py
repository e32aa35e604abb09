"""`semres ask`: a user's own values and wording, put to a model as forced choices."""

import re
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from decimal import Decimal
from os.path import isfile
from pathlib import Path

import numpy as np
import pandas as pd

from semres.checkpoints import Checkpoints
from semres.checks import Floats, Integers
from semres.errors import InputError, listing
from semres.files import atomically, digest, write_atomically
from semres.inputs.texts import read_lines
from semres.labels import repeated
from semres.models.hub import revision, weights_fingerprint
from semres.models.questions import Question
from semres.models.subjects import PREFIX, Trial, ask_in_batches, open_subject
from semres.spreadsheets import without_formulas

LETTERS = list("BCDEFGHJKLMNOPQRSTUVWXYZ")  # single tokens; "A" and "I" are also words
MOST_VALUES = 100_000
MOST_TRIALS = 1_000_000
_SAVED_EVERY = 32  # trials, or one set if that has more
_PLACEHOLDER = re.compile(r"\{(name|value|probe)\}")
_FORMAT = 1
_FEW_ANSWERS = 0.5  # of the probability; with less on the options, their shares may mislead
_NUMBER = r"[-+]?(?:\d{1,15}(?:\.\d{1,15})?|\.\d{1,15})"
_WITH_COMMAS = re.compile(r"[-+]?\d+(,\d+|(,\d{3})*(\.\d+)?)")  # 7, 7,5 or 1,000,000.5
_RANGE = re.compile(rf"({_NUMBER})\.\.({_NUMBER})(?:/({_NUMBER}))?")
_VALUE = re.compile(rf"(?:(.*\S)\s*=\s*)?({_NUMBER})")


@dataclass(frozen=True)
class Values:
    """`texts` go into the prompts, and `numbers` give the true distances."""

    texts: list[str]
    numbers: Floats


def read_values(given: str) -> Values:
    """Values from a list with commas, or from a file with an entry on each line.

    An entry is a number, which is shown as it is typed; FIRST..LAST or FIRST..LAST/STEP; or
    TEXT=NUMBER.

    >>> read_values("0.50..1.50/0.50, two = 2").texts
    ['0.50', '1.00', '1.50', 'two']
    """
    is_file = isfile(given)  # noqa: PTH113  (a long list is too long a name for Path.is_file)
    entries = read_lines(Path(given), []) if is_file else given.split(",")
    pairs: list[tuple[str, str]] = []
    for entry in entries:
        pairs += _parse_entry(entry.strip(), MOST_VALUES - len(pairs))
    texts = [text for text, _ in pairs]
    numbers = [float(number) for _, number in pairs]
    if not is_file:
        _require_commas_between_values(given, numbers)
    if twice := repeated(texts) or repeated(map(str, numbers)):
        raise InputError(f"The values have {listing(twice)} twice. Give each once.")
    return Values(texts, np.array(numbers))


def _require_commas_between_values(given: str, numbers: list[float]) -> None:
    """Refuse a list in which a comma may belong to a number. 100,200,300 is taken as three."""
    inside = re.search(r"(?<![\d.])[1-9]\d{0,2},\d{3}(?!\d)", given)
    is_in_order = sorted(numbers) in (numbers, numbers[::-1])
    padded = re.search(r"(?<![\d.])[1-9]\d{0,2},0\d\d(?!\d)", given)
    is_mixed = ", " in given and re.search(r"\d,\d", given)
    spaced = is_mixed and all(_WITH_COMMAS.fullmatch(part.strip()) for part in given.split(", "))
    if padded or spaced or (inside and not is_in_order):
        raise InputError(
            f"In --values {given[:60]!r}, a comma may be part of a number. Write numbers with a "
            "decimal point and no thousands separator, and put a space after each comma."
        )


def _parse_entry(entry: str, room: int) -> list[tuple[str, str]]:
    """The (text, number) of each value in an entry, of which there may be `room`."""
    if value := _VALUE.fullmatch(entry):
        return [(value[1] or value[2], value[2])]
    span = _RANGE.fullmatch(entry)
    if not span:
        raise InputError(
            f"The value {entry[:60]!r} is not a number or an existing file. Write numbers such as "
            "5,7.5,1000, with no thousands separator; a range such as 10..200/5; or a text with its "
            "number, such as 08:30=8.5."
        )
    first, last, step = (Decimal(part or 1) for part in span.groups())
    if step <= 0 or last < first:
        raise InputError(f"The range {entry!r} is empty. It must rise, by a positive step.")
    count = int((last - first) / step) + 1
    if count > room:
        raise InputError(f"{entry!r} makes more than {MOST_VALUES:,} values. Take a larger step.")
    texts = (f"{first + place * step:f}" for place in range(count))
    return [(text, text) for text in texts]


@dataclass(frozen=True)
class TrialPlan:
    """The trials of `semres ask`, whose options explain the fields.

    A set is n different values with n names. It is asked about two probes: any of the values
    (similarity), and one of its own (identification). For each, the values are moved through the n
    places while the names stay, so a preference for a place or a name scores exactly chance.
    """

    values: Values
    item: str
    question: str
    system: str
    names: list[str]
    n: list[int]
    sets: int
    period: float | None
    seed: int

    def __post_init__(self) -> None:
        _require_placeholders("--item", self.item, ["name", "value"], "{name} costs {value}.")
        _require_placeholders("--question", self.question, ["probe"], "Which is nearest {probe}?")
        _require_placeholders("--system", self.system, [], "Answer with one letter.")
        if min(self.n) < 2:
            raise InputError("A choice needs two options. Give --n numbers of 2 or more.")
        for option, given in (("values", self.values.texts), ("names", self.names)):
            if len(given) < max(self.n):
                raise InputError(
                    f"n = {max(self.n)} needs as many {option}, and there are {len(given)}. Give "
                    f"more --{option}, or a smaller --n."
                )
        self._require_distinct_names()
        span = np.ptp(self.values.numbers)
        if self.period is not None and not span < self.period < np.inf:
            raise InputError(
                f"The values span {span:g}, which must be less than --period. Give one turn only, "
                "without the end that repeats its start."
            )
        if self.count > MOST_TRIALS:
            raise InputError(
                f"That is {self.count:,} trials, and the limit is {MOST_TRIALS:,}. Lower --sets or --n."
            )

    @property
    def count(self) -> int:
        """The number of trials."""
        return 2 * self.sets * sum(set(self.n))

    def batches(self) -> Iterator[list[Trial]]:
        """The trials in order of n, in the groups in which they are asked and saved."""
        for n in sorted(set(self.n)):
            size = max(1, _SAVED_EVERY // (2 * n))
            for start in range(0, self.sets, size):
                blocks = range(start, min(start + size, self.sets))
                yield [trial for block in blocks for trial in self._trials_of_set(n, block)]

    def _trials_of_set(self, n: int, block: int) -> Iterator[Trial]:
        rng = np.random.default_rng([self.seed, n, block])
        numbers = self.values.numbers
        chosen = rng.choice(len(numbers), n, replace=False)
        names = [self.names[place] for place in rng.choice(len(self.names), n, replace=False)]
        for task, probe in (("p_s", rng.integers(len(numbers))), ("p_i", rng.choice(chosen))):
            for turn in range(n):
                listed = np.roll(chosen, turn)
                yield Trial(
                    self._question(names, listed, int(probe)),
                    {"block": block, "task": task, "probe": numbers[probe]},
                    {"name": names, "value": numbers[listed].tolist()},
                )

    def _question(self, names: list[str], listed: Integers, probe: int) -> Question:
        """The question about the values at the places `listed` and `probe`."""
        texts, numbers = self.values.texts, self.values.numbers
        items = [
            _fill_in(self.item, {"name": name, "value": texts[place]})
            for name, place in zip(names, listed, strict=True)
        ]
        text = " ".join([*items, _fill_in(self.question, {"probe": texts[probe]})])
        distance = np.abs(numbers[listed] - numbers[probe])
        if self.period:
            distance = np.minimum(distance, self.period - distance)
        # Rounding keeps a tie a tie: in binary, 0.2 is not midway between 0.1 and 0.3.
        rounded = np.array([float(f"{one:.10g}") for one in distance])
        return Question(text, tuple(names), rounded, self.system)

    def _require_distinct_names(self) -> None:
        """A reply must name one option, so no name may be a part of another."""
        words = [" ".join(re.findall(r"[^\W_]+", name.lower())) for name in self.names]
        if not all(words):
            raise InputError("One of --names has no letter or digit. Is there a spare comma?")
        together = "".join(f" {name} |" for name in words)
        if clashes := [name for name in words if together.count(f" {name} ") > 1]:
            raise InputError(
                f"Among --names, {listing(dict.fromkeys(clashes))} is also another name or a word of "
                "one, so a reply could mean either. Choose names that differ."
            )


def _require_placeholders(option: str, template: str, wanted: list[str], example: str) -> None:
    if set(_PLACEHOLDER.findall(template)) != set(wanted):
        needs = " and ".join(f"{{{name}}}" for name in wanted)
        rule = f"must have {needs}, and no other placeholder" if wanted else "takes no placeholder"
        raise InputError(
            f"{option} {rule}, as in '{example}' It is {template[:100]!r}. In a shell, use single "
            "quotes."
        )


def _fill_in(template: str, texts: Mapping[str, str]) -> str:
    """Replace each placeholder once. Every other character stays as it is, braces included."""
    return _PLACEHOLDER.sub(lambda found: texts[found[1]], template)


@dataclass(frozen=True)
class SubjectOptions:
    """Who is asked, and how. The options of `semres ask` explain the fields."""

    model: str
    scoring: str
    endpoint: str
    timeout: float
    device: str


def ask_into(out: Path, plan: TrialPlan, who: SubjectOptions) -> list[str]:
    """Write the trial table to `out`, and return sentences on what was done.

    The table's column `run` is a fingerprint of the questions and the model's name, and
    `answered_by` has that of a local model's weights. By them a run's table is told from any other.
    """
    run = _fingerprint(plan, who)
    is_local = not (who.endpoint or who.model.startswith(PREFIX))
    weights = weights_fingerprint(who.model) if is_local else None
    if out.exists() and _largest_n_in(out, run, who.model, weights) == max(plan.n):
        return [f"{out} already holds these trials."]
    out.parent.mkdir(parents=True, exist_ok=True)
    subject = open_subject(
        who.model,
        who.scoring,
        "exponential",
        sees=False,
        endpoint=who.endpoint,
        timeout=who.timeout,
        device=who.device,
    )
    if is_local:  # opening a model may have downloaded or updated it
        weights = revision(who.model) or weights
    parts = out.with_name(f"{out.name}.{run}.parts")
    table, refusal = ask_in_batches(
        lambda: subject, plan.batches(), plan.count, Checkpoints(parts / (weights or "")), who.model
    )
    if not who.endpoint:
        table["answered_by"] = f"{who.model}@{weights}" if weights else who.model
    content = without_formulas(table.assign(run=run, format=_FORMAT)).to_csv(index=False).encode()
    if not _write_unless_taken(out, content):
        beside = out.with_stem(f"{out.stem}-{digest(content.decode(), 8)}")
        write_atomically(beside, content)
        shutil.rmtree(parts, ignore_errors=True)
        raise InputError(
            f"{out} now holds something else, and is kept. These trials are in {beside}."
        )

    trials = table.trial.nunique()
    answered = table.probability.sum() / trials
    said = [f"Wrote {trials:,} trials to {out}. The options got {answered:.0%} of the probability."]
    if answered < _FEW_ANSWERS:
        said.append(
            "Most replies name no option, or go on too long. End the question by asking for the "
            "name alone."
        )
    if refusal:
        _, n, reason = refusal
        said.append(f"Nothing was asked from n = {n} up; the same command tries again. {reason}")
    else:
        shutil.rmtree(parts, ignore_errors=True)
    return said


def require_csv(out: Path) -> None:
    """Refuse a name that is not a table's."""
    if out.suffix.lower() != ".csv" or out.is_dir():
        raise InputError(f"--out must be a file whose name ends in .csv, not {str(out)!r}.")


def _fingerprint(plan: TrialPlan, who: SubjectOptions) -> str:
    values = [plan.values.texts, plan.values.numbers.tolist()]
    questions = asdict(plan) | {"values": values, "n": sorted(set(plan.n))}
    return "run-" + digest([questions, who.model, who.scoring, who.endpoint], 8)


def _largest_n_in(out: Path, run: str, model: str, weights: str | None) -> int:
    """How far a table of this run has come. Any other file is refused."""
    remedy = "Choose another --out, or remove that file."
    try:
        table = pd.read_csv(out, usecols=lambda name: name in ("n", "run", "answered_by"))
        is_this_run, largest = table.run[0] == run, int(table.n.max())
    except (ValueError, AttributeError, LookupError):
        is_this_run = False
    if not is_this_run:
        raise InputError(
            f"{out} exists, and does not hold this model's answers to these questions. {remedy}"
        )
    if "answered_by" not in table:
        raise InputError(
            f"{out} is from an earlier version of semres, and does not say which model answered. "
            f"`semres choices` still reads it. To ask again: {remedy.lower()}"
        )
    if weights and not str(table.answered_by[0]).endswith(f"@{weights}"):
        raise InputError(f"{model} has changed since it gave the answers in {out}. {remedy}")
    return largest


def _write_unless_taken(out: Path, content: bytes) -> bool:
    """Write a new file, or one that loses nothing by it. Another run may have taken the name."""
    try:
        with atomically(out) as partial:
            partial.write_bytes(content)
            held = out.read_bytes() if out.is_file() else b""
            if not (held and content.startswith(held)):
                out.touch(exist_ok=False)  # of two runs that end together, only one succeeds
    except FileExistsError:
        return False
    return True
