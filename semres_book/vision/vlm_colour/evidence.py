"""The numbers for the claims of `vlm_colour`."""

from collections.abc import Collection, Mapping
from functools import partial

import numpy as np
import pandas as pd

from semres.scoring.intervals import Estimate
from semres_book.findings import Evidence
from semres_book.language.analysis import difference
from semres_book.language.answers import GREEDY, Answers, leaving_out
from semres_book.language.evidence import Effect, Run, ball_mass, computed
from semres_book.language.fits import equation_8
from semres_book.language.wording import GEMMA_VISION, QWEN_VISION, VISION_MODELS
from semres_book.vision.vlm_colour.analysis import step_advantage, wrong_options


def evidence(
    tables: Mapping[str, pd.DataFrame], scoring: str, keys: Collection[str] | None = None
) -> dict[str, Evidence]:
    """The evidence on each claim, or on those in `keys`, from a run's tables and its scoring."""
    run = Run(tables, scoring, VISION_MODELS)
    dropped = leaving_out(run.table, "block", "image") | leaving_out(run.table, "n", "n =")
    theorem = Effect(
        "How much closer Eq. 8 comes to the accuracy at each $n$ than a constant does",
        lambda answers: equation_8(answers.trials).advantage,
        dropped | GREEDY,
        must_identify=True,
        is_fitted=True,
    )
    fall = Effect(
        "The score of near wrong colours minus that of far ones, in units of chance",
        partial(_fall, radius=0.15),
        dropped,
        {
            "with near and far divided at a quarter turn": partial(_fall, radius=0.25),
            "when each trial's errors count equally": partial(_fall_among_errors, radius=0.15),
        },
        form=".2f",
    )
    shape = Effect(
        "How much more of the wrong colours' scores a step explains than an exponential",
        lambda answers: step_advantage(wrong_options(answers.table)),
        dropped,
        {
            "against a linear kernel": lambda answers: step_advantage(
                wrong_options(answers.table), "linear"
            ),
            "on the scale of logits": _step_advantage_in_logits,
        },
        is_fitted=True,
        form=".0%",
    )
    claims = {
        "colour-capacity": partial(run.every_model, theorem),
        "colour-models": partial(
            run.ordered, ball_mass(dropped), narrower=QWEN_VISION, wider=GEMMA_VISION
        ),
        "colour-kernel": partial(run.every_model, fall),
        "colour-step": partial(run.every_model, shape, only=[GEMMA_VISION]),
        "colour-graded": partial(run.every_model, shape, only=[QWEN_VISION]),
    }
    return computed(claims, keys)


def _step_advantage_in_logits(answers: Answers) -> Estimate:
    """The paper plots logits, which differ from log shares by a constant in each trial."""
    wrong = wrong_options(answers.table)
    lowest = wrong.score[wrong.score > 0].min()
    return step_advantage(wrong.assign(score=np.log(wrong.score.clip(lower=lowest) / lowest)))


def _fall(answers: Answers, radius: float) -> Estimate:
    return _near_minus_far(wrong_options(answers.table), radius)


def _fall_among_errors(answers: Answers, radius: float) -> Estimate:
    """Scores are scaled to a mean of 1 in each trial.

    Otherwise a model that guesses blindly whenever two colours are close would seem to favour
    the near wrong one.
    """
    wrong = wrong_options(answers.table)
    mean = wrong.groupby("trial").score.transform("mean")
    return _near_minus_far(wrong.assign(score=wrong.score / mean.where(mean > 0)), radius)


def _near_minus_far(wrong: pd.DataFrame, radius: float) -> Estimate:
    return difference(wrong, "score", wrong.distance <= radius, wrong.distance > radius)
