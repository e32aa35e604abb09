"""The numbers for the claims of `llm_years`."""

from collections.abc import Collection, Mapping
from functools import partial

import numpy as np
import pandas as pd

from semres.scoring.intervals import UNKNOWN, Estimate
from semres_book.findings import Evidence
from semres_book.language.analysis import difference
from semres_book.language.answers import GREEDY, Answers, Change, leaving_out
from semres_book.language.evidence import Effect, Run, computed, least
from semres_book.language.fits import decay
from semres_book.language.llm_years.adequacy import misfit
from semres_book.language.wording import LANGUAGE_MODELS

_PAPERS_RESOLUTION = 75  # years: the middle of its "70 to 80"
# Matching the digits of a year needs no sense of time.
INEXACT: dict[str, Change] = {
    "without the probes that repeat a birth year": lambda answers: answers.where(
        answers.trials.nearest > 0
    )
}


def evidence(
    tables: Mapping[str, pd.DataFrame], scoring: str, keys: Collection[str] | None = None
) -> dict[str, Evidence]:
    """The evidence on each claim, or on those in `keys`, from a run's tables and its scoring."""
    run = Run(tables, scoring, LANGUAGE_MODELS)
    dropped = _dropping(run.table)
    shape = Effect(
        "The share of the curves' repeatable variance that the best such kernel misses",
        lambda answers: misfit(answers.table).share,
        dropped | INEXACT,
        {"with both sides pooled": lambda answers: misfit(answers.table, pool_sides=True).share},
        form=".0%",
    )
    scale = Effect(
        f"How many years the fitted resolution lies from {_PAPERS_RESOLUTION}, by the closer of "
        "its two definitions",
        _from_papers_resolution,
        dropped,
        form=".0f",
    )
    claims = {
        "years-falls": partial(run.every_model, fall_with_distance(run.table)),
        "years-shape": partial(run.every_model, shape),
        "years-scale": partial(run.every_model, scale, only=LANGUAGE_MODELS),
    }
    return computed(claims, keys)


def fall_with_distance(table: pd.DataFrame) -> Effect:
    """How much more accurate a model is near a birth than far from both, on the trials of `table`."""
    return Effect(
        "Accuracy within 25 years of a birth, minus that 100 or more from both",
        partial(_fall, near=25, far=100),
        _dropping(table) | INEXACT | GREEDY,
        {"with near and far divided at 50 years": partial(_fall, near=50, far=51)},
    )


def _dropping(table: pd.DataFrame) -> dict[str, Change]:
    return leaving_out(table, "block", "centre") | leaving_out(table, "gap", "the gap")


def _fall(answers: Answers, near: int, far: int) -> Estimate:
    """Accuracy up to `near` years from a birth, minus that from `far` on, without the ties."""
    trials = answers.trials[answers.trials.offset != 0]
    return difference(trials, "accuracy", trials.nearest <= near, trials.nearest >= far)


def _from_papers_resolution(answers: Answers) -> Estimate:
    """The paper may mean 1/μ or ln(1/Δ)/μ, so the one that comes closer is taken."""
    fit = decay(answers.table)
    if fit is None or fit.noise.value >= 1:  # nearly guessing, so that 1/μ means little
        return UNKNOWN
    distances = []
    for reading in (fit.length, fit.reach):
        value, low, high = np.array([reading.value, reading.low, reading.high]) - _PAPERS_RESOLUTION
        distances.append(Estimate(abs(value), np.max([low, -high, 0]), np.max([-low, high])))
    return least(distances)
