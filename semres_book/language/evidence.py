"""The two forms of claim in the choice chapters: every model does X, or two models are ordered.

A model at chance neither supports nor vetoes a claim. It is at chance unless the 95% interval of
its lead over guessing lies above zero. That lead is never the effect that the claim is about, so
a model can beat chance and still fail.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from semres.labels import as_markdown, short
from semres.scoring.intervals import UNKNOWN, Estimate
from semres_book.findings import Evidence, Measures, leaving_one_out
from semres_book.language.analysis import beats_chance, block_mean, detectable_lead, per_trial
from semres_book.language.fits import equation_8, noisy_step

_MOST_DROPPED_SINGLY = 30  # values of a column; with more, dropping one would show nothing


@dataclass(frozen=True)
class Answers:
    """One model's rows: `table` has one for each option, and `trials` one for each trial."""

    table: pd.DataFrame
    trials: pd.DataFrame

    @classmethod
    def of(cls, table: pd.DataFrame) -> "Answers":
        """Score a model's trial table."""
        return cls(table, per_trial(table))

    def where(self, wanted: pd.Series) -> "Answers":
        """Only the trials for which `wanted` is true."""
        trials = self.trials[wanted]
        return Answers(self.table[self.table.trial.isin(trials.trial)], trials)


Models = Mapping[str, Answers]
Change = Callable[[Answers], Answers]
Measure = Callable[[Answers], Estimate]
Estimates = Mapping[str, Estimate]  # by model


def likeliest_option(answers: Answers) -> Answers:
    """Give each trial wholly to its likeliest option, much as a greedy reply would."""
    table = answers.table
    likeliest = table.probability == table.groupby("trial").probability.transform("max")
    return Answers.of(table.assign(probability=(likeliest & (table.probability > 0)).astype(float)))


GREEDY: dict[str, Change] = {"when only the likeliest option counts": likeliest_option}


def variants_of(
    models: Models,
    left_out: Mapping[str, str],
    changes: Mapping[str, Change],
    measure: Callable[[Models], Measures],
) -> dict[str, Measures]:
    """`measure` without each value of some columns, and after each of the `changes`.

    `left_out` has those columns, each with the word for one of its values.
    """
    trials = pd.concat([answers.trials for answers in models.values()], ignore_index=True)

    def measure_on(kept: pd.DataFrame) -> Measures:
        remaining = {}
        for model, answers in models.items():
            wanted = answers.trials.trial.isin(kept.trial[kept.model == model])
            remaining[model] = answers.where(wanted)
        return measure(remaining)

    variants: dict[str, Measures] = {}
    for column, unit in left_out.items():
        labelled = trials.assign(**{unit: _singly_or_in_fifths(trials[column])})
        variants |= leaving_one_out(labelled, unit, measure_on)
    for name, change in changes.items():
        variants[name] = measure({model: change(answers) for model, answers in models.items()})
    return variants


def _singly_or_in_fifths(column: pd.Series) -> pd.Series:
    """The name of the part with which each row is left out."""
    values = sorted(column.unique())
    if len(values) <= _MOST_DROPPED_SINGLY:
        return column
    names = {value: f"{values[i % 5]} and every fifth after it" for i, value in enumerate(values)}
    return column.map(names)


@dataclass(frozen=True)
class Effect:
    """What a claim measures in each model.

    Attributes
    ----------
    label
        Says what the numbers are, in the words that come before them.
    measure
        Computes it from one model's answers.
    left_out
        The verdict must survive the loss of each value of these columns; see `variants_of`.
    changes
        Other changes to the answers that it must survive, by the name of the variant.
    other_measures
        Other reasonable measures that it must survive, likewise.
    must_identify
        Whether a model must beat chance on the identification trials, and not on all together.
    is_fitted
        Whether the measure is a fit, whose interval takes many more fits. Under a change, the
        interval of the whole run is then moved with the estimate, and not computed again.
    form
        The format of the numbers.
    """

    label: str
    measure: Measure
    left_out: Mapping[str, str]
    changes: Mapping[str, Change] = field(default_factory=dict)
    other_measures: Mapping[str, Measure] = field(default_factory=dict)
    must_identify: bool = False
    is_fitted: bool = False
    form: str = ".3f"

    def qualifying_trials(self, answers: Answers) -> pd.DataFrame:
        """The trials that decide whether a model is at chance."""
        trials = answers.trials
        return trials[trials.task == "p_i"] if self.must_identify else trials

    def models_above_chance(self, models: Models) -> Models:
        """The models that beat chance."""
        return {
            model: answers
            for model, answers in models.items()
            if beats_chance(self.qualifying_trials(answers))
        }

    def variants(
        self, models: Models, whole: Estimates, measures: Callable[[Estimates], Measures]
    ) -> dict[str, Measures]:
        """A claim's `measures` in each variant, given the effect in the `whole` run.

        Who is at chance is decided again after each change.
        """

        def measure_again(changed: Models) -> Measures:
            estimates = {
                model: self._after_change(answers, whole.get(model))
                for model, answers in self.models_above_chance(changed).items()
            }
            return measures(estimates)

        variants = variants_of(models, self.left_out, self.changes, measure_again)
        for name, measure in self.other_measures.items():
            variants[name] = measures({model: measure(models[model]) for model in whole})
        return variants

    def _after_change(self, answers: Answers, whole: Estimate | None) -> Estimate:
        if whole is None or not self.is_fitted:
            return self.measure(answers)
        # One block gets no interval, and so costs one fit.
        pooled = Answers(answers.table.assign(block=0), answers.trials.assign(block=0))
        shift = self.measure(pooled).value - whole.value
        return Estimate(whole.value + shift, whole.low + shift, whole.high + shift)


class Run:
    """Every model's answers to one task, from which claims get their evidence."""

    def __init__(self, table: pd.DataFrame, scoring: str, papers_models: Collection[str]) -> None:
        self.models = {
            str(model): Answers.of(rows) for model, rows in table.groupby("model", sort=False)
        }
        self.papers_models = papers_models
        self.scale = _scale(table, scoring)

    def every_model(self, effect: Effect, only: Collection[str] | None = None) -> Evidence:
        """Evidence on a claim about all models that beat chance, or about those in `only`.

        The rules get the `least` and the `greatest` effect, and the number of models `asked`.
        """

        def measures(estimates: Estimates) -> Measures:
            return {"least": least(estimates.values()), "greatest": greatest(estimates.values())}

        return self._evidence(effect, only, measures)

    def ordered(self, effect: Effect, narrower: str, wider: str) -> Evidence:
        """Evidence on a claim that the effect is smaller in one named model than in another."""

        def measures(estimates: Estimates) -> Measures:
            return {
                "both": narrower in self.models and wider in self.models,
                "narrower": estimates.get(narrower, UNKNOWN),
                "wider": estimates.get(wider, UNKNOWN),
            }

        return self._evidence(effect, [narrower, wider], measures)

    def _evidence(
        self,
        effect: Effect,
        only: Collection[str] | None,
        measures: Callable[[Estimates], Measures],
    ) -> Evidence:
        above_chance = effect.models_above_chance(self.models)
        estimates = {model: effect.measure(answers) for model, answers in above_chance.items()}
        asked = {
            model: answers
            for model, answers in self.models.items()
            if only is None or model in only
        }
        counted = {model: estimates[model] for model in asked if model in estimates}
        # With nobody above chance there is no verdict for a variant to overturn.
        variants = effect.variants(asked, counted, measures) if counted else {}
        return Evidence.of(
            self._found(effect, estimates, only),
            self.scale,
            _stand_ins(counted or asked or self.models, self.papers_models),
            {"asked": len(asked), **measures(counted)},
            variants,
        )

    def _found(self, effect: Effect, estimates: Estimates, only: Collection[str] | None) -> str:
        sentences = []
        absent = [model_name(model) for model in only or () if model not in self.models]
        if only and 0 < len(absent) < len(only):
            sentences.append(f"Not run: {', '.join(absent)}.")
        if estimates:
            each = (f"{model_name(model)} {one:{effect.form}}" for model, one in estimates.items())
            sentences.append(f"{effect.label}: {'; '.join(each)}.")
        if only and (others := [model_name(model) for model in estimates if model not in only]):
            sentences.append(
                f"Not counted, since the claim names other models: {', '.join(others)}."
            )
        where = "At identification, " if effect.must_identify else ""
        for model, answers in self.models.items():
            if model not in estimates:
                why = _at_chance(model, effect.qualifying_trials(answers))
                sentences.append(f"{where}{why} So it is left out.")
        return " ".join(sentences)


def evaluate_claims(
    claims: Mapping[str, Callable[[], Evidence]], keys: Collection[str] | None
) -> dict[str, Evidence]:
    """The evidence on the claims with these keys, or on all."""
    return {key: claims[key]() for key in keys or claims}


def least(estimates: Iterable[Estimate]) -> Estimate:
    """The smallest of several quantities, with the interval that theirs imply.

    One that is unknown could be the smallest, so it leaves only the upper end known.

    >>> print(least([Estimate(2, 1, 3), Estimate(4, 0, 8)]))
    2.000 [0.000, 3.000]
    """
    rows = [[estimate.value, estimate.low, estimate.high] for estimate in estimates]
    if not rows:
        return UNKNOWN
    values, lows, highs = np.array(rows, dtype=float).T
    return Estimate(values.min(), lows.min(), np.fmin.reduce(highs))


def greatest(estimates: Iterable[Estimate]) -> Estimate:
    """The largest of several quantities, as `least` gives the smallest."""

    def negated(estimate: Estimate) -> Estimate:
        return Estimate(-estimate.value, -estimate.high, -estimate.low)

    return negated(least(map(negated, estimates)))


def ball_mass(left_out: Mapping[str, str]) -> Effect:
    """The paper's measure of resolution. It takes noise for width, so a fit with a floor checks it."""
    return Effect(
        "The share of the space that a model confuses with a probe, by Eq. 8",
        lambda answers: equation_8(answers.trials)[0],
        left_out,
        other_measures={
            "with a noise floor in the fit": lambda answers: noisy_step(answers.trials)[0]
        },
        must_identify=True,
        is_fitted=True,
    )


def model_name(model: str) -> str:
    """The short name, for a sentence of Markdown."""
    return as_markdown(short(model))


def size_of_run(table: pd.DataFrame, scoring: str, papers_models: Collection[str]) -> str:
    """The scale of a run and its stand-ins, from its trial table, as Markdown."""
    others = ", ".join(_stand_ins(table.model.unique(), papers_models)) or "none"
    return f"**Scale:** {_scale(table, scoring)}. **Stand-ins:** {others}."


def refusals(refused: pd.DataFrame) -> str:
    """Which models were not asked the longest prompts, and why; empty if all were."""
    return " ".join(
        f"{model_name(row.model)} was not asked from $n$ = {row.n} up. {as_markdown(row.reason)}"
        for row in refused.itertuples()
    )


def _scale(table: pd.DataFrame, scoring: str) -> str:
    most = table.groupby("model").trial.nunique().max()
    return f"up to {most:,} trials a model, scored by {scoring}"


def _stand_ins(models: Iterable[str], papers_models: Collection[str]) -> list[str]:
    return [model_name(model) for model in models if model not in papers_models]


def _at_chance(model: str, trials: pd.DataFrame) -> str:
    """A null result, and what it could have detected, as a sentence."""
    return (
        f"{model_name(model)} does not beat chance: its lead is {block_mean(trials, 'lead')}, and "
        f"this run would have detected {detectable_lead(trials):.3f} four times in five."
    )
