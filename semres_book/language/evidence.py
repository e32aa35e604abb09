"""The two forms of claim in the choice chapters: every model does X, or two models are ordered.

A model at chance neither supports nor vetoes a claim. It is at chance unless the 95% interval of
its lead over guessing lies above zero. That lead is never the effect that the claim is about, so
a model can beat chance and still fail.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from semres.scoring.intervals import UNKNOWN, Estimate
from semres_book.findings import Evidence, Measures
from semres_book.language import wording
from semres_book.language.analysis import beats_chance
from semres_book.language.answers import Answers, Change
from semres_book.language.fits import Capacity, equation_8, noisy_step
from semres_book.language.wording import listed, named

Measure = Callable[[Answers], Estimate]
Estimates = Mapping[str, Estimate]  # by model


@dataclass(frozen=True)
class Effect:
    """What a claim measures in each model.

    Attributes
    ----------
    label
        Says what the numbers are, in the words that come before them.
    measure
        Computes it from one model's answers.
    changes
        Changes to the answers that the verdict must survive, by the name of the variant.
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
    changes: Mapping[str, Change]
    other_measures: Mapping[str, Measure] = field(default_factory=dict)
    must_identify: bool = False
    is_fitted: bool = False
    form: str = ".3f"

    def qualifying_trials(self, answers: Answers) -> pd.DataFrame:
        """The trials that decide whether a model is at chance."""
        trials = answers.trials
        return trials[trials.task == "p_i"] if self.must_identify else trials

    def able(self, models: Mapping[str, Answers]) -> dict[str, Answers]:
        """The models that beat chance."""
        return {
            model: answers
            for model, answers in models.items()
            if beats_chance(self.qualifying_trials(answers))
        }

    def variants(self, models: Mapping[str, Answers], whole: Estimates) -> dict[str, Estimates]:
        """The effect under each change and each other measure, given that on the `whole` run.

        Who is at chance is decided again after each change.
        """
        variants: dict[str, Estimates] = {}
        for name, change in self.changes.items():
            changed = self.able({model: change(answers) for model, answers in models.items()})
            variants[name] = {
                model: self._after_change(answers, whole.get(model))
                for model, answers in changed.items()
            }
        for name, measure in self.other_measures.items():
            variants[name] = {model: measure(models[model]) for model in whole}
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

    def __init__(
        self, tables: Mapping[str, pd.DataFrame], scoring: str, papers_models: Collection[str]
    ) -> None:
        self.table = tables["trials"]
        self.models = {
            str(model): Answers.of(rows) for model, rows in self.table.groupby("model", sort=False)
        }
        self.papers_models = papers_models
        trials = pd.concat([answers.trials for answers in self.models.values()])
        self.scale = wording.scale(trials, scoring)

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
        able = effect.able(self.models)
        estimates = {model: effect.measure(answers) for model, answers in able.items()}
        asked = {
            model: answers
            for model, answers in self.models.items()
            if only is None or model in only
        }
        counted = {model: estimates[model] for model in asked if model in estimates}
        # With nobody above chance there is no verdict for a variant to overturn.
        variants = effect.variants(asked, counted) if counted else {}
        return Evidence.of(
            self._found(effect, estimates, only),
            self.scale,
            wording.stand_ins(counted or asked or self.models, self.papers_models),
            {"asked": len(asked), **measures(counted)},
            {name: measures(changed) for name, changed in variants.items()},
        )

    def _found(self, effect: Effect, estimates: Estimates, only: Collection[str] | None) -> str:
        sentences = []
        absent = [named(model) for model in only or () if model not in self.models]
        if only and 0 < len(absent) < len(only):
            sentences.append(f"Not run: {', '.join(absent)}.")
        if estimates:
            sentences.append(f"{effect.label}: {listed(estimates, effect.form)}.")
        if only and (others := [named(model) for model in estimates if model not in only]):
            sentences.append(
                f"Not counted, since the claim names other models: {', '.join(others)}."
            )
        where = "At identification, " if effect.must_identify else ""
        for model, answers in self.models.items():
            if model not in estimates:
                why = wording.against_chance(model, effect.qualifying_trials(answers))
                sentences.append(f"{where}{why} So it is left out.")
        return " ".join(sentences)


def computed(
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


def ball_mass(changes: Mapping[str, Change]) -> Effect:
    """The paper's measure of resolution. It takes noise for width, so a fit with a floor checks it."""
    return Effect(
        "The share of the space that a model confuses with a probe, by Eq. 8",
        lambda answers: equation_8(answers.trials).b,
        changes,
        {"with a noise floor in the fit": lambda answers: noisy_step(answers.trials)[0]},
        must_identify=True,
        is_fitted=True,
    )


def narrower_than(fits: Mapping[str, Capacity], narrower: str, wider: str) -> dict[str, object]:
    """`Run.ordered` for the ball mass, in the form that the first release's notebooks ask for."""
    if narrower not in fits or wider not in fits:
        return {"found": "It needs those two models, each above chance.", "both": False}
    masses = {model: fit.b for model, fit in fits.items()}
    return {
        "found": f"Fitted $b$: {listed(masses)}.",
        "both": True,
        "narrower": masses[narrower],
        "wider": masses[wider],
    }
