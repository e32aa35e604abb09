"""The numbers for the claims of `vlm_space`."""

from collections.abc import Collection, Mapping
from functools import partial

import numpy as np
import pandas as pd
from scipy.optimize import least_squares
from scipy.special import expit, logit

from semres.checks import Floats
from semres.scoring.intervals import Estimate
from semres_book.findings import Evidence
from semres_book.language.analysis import Mask, difference, jackknife
from semres_book.language.answers import GREEDY, Answers, leaving_out
from semres_book.language.evidence import Effect, Run, computed
from semres_book.language.wording import GEMMA_VISION, QWEN_VISION, VISION_MODELS


def evidence(
    tables: Mapping[str, pd.DataFrame], scoring: str, keys: Collection[str] | None = None
) -> dict[str, Evidence]:
    """The evidence on each claim, or on those in `keys`, from a run's tables and its scoring."""
    run = Run(tables, scoring, VISION_MODELS)
    changes = leaving_out(run.table, "block", "block") | GREEDY
    fall = Effect(
        "Accuracy within 150 pixels of a shape, minus that beyond",
        partial(_fall, radius=150),
        changes,
        {"with near and far divided at 225 pixels": partial(_fall, radius=225)},
    )
    core = Effect(
        "The distance from a shape, in pixels, up to which accuracy is above 90%",
        partial(core_radius, accuracy=0.9),
        changes,
        {"with the core's edge at 80%": partial(core_radius, accuracy=0.8)},
        is_fitted=True,
        form=".0f",
    )
    claims = {
        "space": partial(run.every_model, fall),
        "space-core": partial(run.ordered, core, narrower=GEMMA_VISION, wider=QWEN_VISION),
    }
    return computed(claims, keys)


def _fall(answers: Answers, radius: float) -> Estimate:
    trials = answers.trials
    return difference(trials, "accuracy", trials.nearest <= radius, trials.nearest > radius)


def core_radius(answers: Answers, accuracy: float) -> Estimate:
    """The distance from the nearest shape at which a fitted logistic curve falls to `accuracy`.

    It is 0 if the curve starts lower, and the largest distance if the curve never falls so far.
    """
    trials = answers.trials.dropna(subset="accuracy")
    largest = trials.nearest.max()
    distance = trials.nearest.to_numpy() / largest
    observed = trials.accuracy.to_numpy()

    def fit(used: Mask, guess: Floats) -> Floats:
        """The log odds of being right at a shape, and their fall over the largest distance."""

        def errors(line: Floats) -> Floats:
            return expit(line[0] - line[1] * distance[used]) - observed[used]

        return least_squares(errors, guess, bounds=([-50, 1e-6], [50, 100]), ftol=1e-5).x

    best = fit(np.ones(len(trials), dtype=bool), np.array([2.0, 2.0]))

    def radius(used: Mask) -> float:
        start, slope = fit(used, best)
        return largest * np.clip((start - logit(accuracy)) / slope, 0, 1)

    return jackknife(trials.block, radius)[0]
