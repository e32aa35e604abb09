"""The numbers for the claims of `vlm_space` and `vlm_colour`."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit, logit, xlogy

from semres.checks import Floats
from semres.scoring.fits import Profile, binned, fit
from semres.scoring.intervals import UNKNOWN, Estimate
from semres_book.findings import Evidence, Measures
from semres_book.language.analysis import Mask, block_mean, difference, over_blocks, with_shares
from semres_book.language.evidence import (
    GREEDY,
    Answers,
    Effect,
    Models,
    Run,
    ball_mass,
    evaluate_claims,
    least,
    variants_of,
)
from semres_book.language.fits import equation_8
from semres_book.vision.published import GEMMA, QWEN, VISION_MODELS
from semres_book.vision.scenes import QUESTIONS

_FARTHEST_HUE = 0.5  # turns
_CHANCE = 0.25  # among four shapes
_BLOCKS = {"block": "block"}


def space(
    tables: Mapping[str, pd.DataFrame], scoring: str, keys: Collection[str] | None = None
) -> dict[str, Evidence]:
    """The evidence on each claim of `vlm_space`, or on those in `keys`."""
    run = Run(tables["trials"], scoring, VISION_MODELS)
    fall = Effect(
        "Accuracy within 150 pixels of a shape, minus that beyond",
        partial(_fall_in_space, radius=150),
        _BLOCKS,
        GREEDY,
        {"with near and far divided at 225 pixels": partial(_fall_in_space, radius=225)},
    )
    core = Effect(
        "The distance from a shape, in pixels, up to which accuracy is above 90%",
        core_radius,
        _BLOCKS,
        GREEDY,
        {
            "with the core's edge at 80%": partial(core_radius, accuracy=0.8),
            "with a floor that may lie above chance": partial(core_radius, highest_floor=0.75),
        },
        is_fitted=True,
        form=".0f",
    )
    claims = {
        "space": partial(run.every_model, fall),
        "space-core": partial(run.ordered, core, narrower=GEMMA, wider=QWEN),
    }
    return evaluate_claims(claims, keys)


def _fall_in_space(answers: Answers, radius: float) -> Estimate:
    trials = answers.trials
    return difference(trials, "accuracy", trials.nearest <= radius, trials.nearest > radius)


def fall_beyond(table: pd.DataFrame, radius: float) -> Estimate:
    """One subject's accuracy within `radius` pixels of a shape, minus that beyond."""
    return _fall_in_space(Answers.of(table), radius)


def core_radius(
    answers: Answers, accuracy: float = 0.9, highest_floor: float = _CHANCE
) -> Estimate:
    """The distance from the nearest shape at which the likeliest logistic curve falls to `accuracy`.

    The curve falls from 1 to a floor between chance and `highest_floor`. With no floor, the guesses
    far from every shape would flatten it, and shrink the core. The radius is 0 if the curve starts
    lower, and the largest distance if the curve never falls so far.
    """
    trials = answers.trials.dropna(subset="accuracy")
    largest = trials.nearest.max()
    distance = trials.nearest.to_numpy() / largest
    observed = trials.accuracy.to_numpy()

    def fit_curve(used: Mask, guess: Floats) -> Floats:
        """The log odds of knowing at a shape, their fall over the largest distance, and the floor."""

        def loss(curve: Floats) -> float:
            start, fall, floor = curve
            wrong = (1 - floor) * expit(fall * distance[used] - start)
            return -(xlogy(observed[used], 1 - wrong) + xlogy(1 - observed[used], wrong)).sum()

        return minimize(loss, guess, bounds=[(-50, 100), (1e-6, 100), (_CHANCE, highest_floor)]).x

    best = fit_curve(np.ones(len(trials), dtype=bool), np.array([2, 5, _CHANCE]))

    def radius(used: Mask) -> float:
        start, fall, floor = fit_curve(used, best)
        return largest * np.clip((start - logit((accuracy - floor) / (1 - floor))) / fall, 0, 1)

    radii = over_blocks(trials.block, radius)[0]
    return replace(radii, low=np.maximum(radii.low, 0))


def colour(
    tables: Mapping[str, pd.DataFrame], scoring: str, keys: Collection[str] | None = None
) -> dict[str, Evidence]:
    """The evidence on each of the paper's claims in `vlm_colour`, or on those in `keys`."""
    run = Run(tables["trials"], scoring, VISION_MODELS)
    left_out = {"block": "image", "n": "n ="}
    theorem = Effect(
        "How much closer Eq. 8 comes to the accuracy at each $n$ than a constant does",
        lambda answers: equation_8(answers.trials)[1],
        left_out,
        GREEDY,
        must_identify=True,
        is_fitted=True,
    )
    fall = Effect(
        "The score of near wrong colours minus that of far ones, in units of chance",
        partial(_fall_with_hue, radius=0.15),
        left_out,
        other_measures={
            "with near and far divided at a quarter turn": partial(_fall_with_hue, radius=0.25),
            "when each trial's errors count equally": partial(_fall_among_errors, radius=0.15),
        },
        form=".2f",
    )
    shape = Effect(
        "How much more of the wrong colours' scores a step explains than an exponential",
        lambda answers: step_advantage(wrong_options(answers.table)),
        left_out,
        other_measures={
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
        "colour-models": partial(run.ordered, ball_mass(left_out), narrower=QWEN, wider=GEMMA),
        "colour-kernel": partial(run.every_model, fall),
        "colour-step": partial(run.every_model, shape, only=[GEMMA]),
        "colour-graded": partial(run.every_model, shape, only=[QWEN]),
    }
    return evaluate_claims(claims, keys)


def wrong_options(table: pd.DataFrame) -> pd.DataFrame:
    """The wrong options of a trial table. `score` is the share in units of chance."""
    options = with_shares(table)
    wrong = options[options.right == 0]
    return wrong.assign(score=wrong.share * wrong.n)


def step_advantage(wrong: pd.DataFrame, graded: str = "exponential") -> Estimate:
    """How much better a step fits one model's scores than the `graded` kernel does.

    It is the difference in explained variance as a share of the larger: positive if the step fits
    better, and negative if the graded kernel does. Each kernel has its own width, height and floor.
    """
    wrong = wrong.dropna(subset="score")
    if wrong.empty:
        return UNKNOWN
    distance = wrong.distance.to_numpy()
    score = wrong.score.to_numpy()

    def advantage(used: Mask) -> float:
        sums = binned(distance[used], score[used], np.ones(used.sum()), _FARTHEST_HUE)
        profile = Profile.of(sums).coarse(100)
        by_step, by_graded = (fit(profile, kernel).r_squared for kernel in ("step", graded))
        better = max(by_step, by_graded)
        return (by_step - by_graded) / better if better > 1e-9 else np.nan

    return over_blocks(wrong.block, advantage)[0]


def _step_advantage_in_logits(answers: Answers) -> Estimate:
    """The paper plots logits, which differ from log shares by a constant in each trial."""
    wrong = wrong_options(answers.table)
    lowest = wrong.score[wrong.score > 0].min()
    return step_advantage(wrong.assign(score=np.log(wrong.score.clip(lower=lowest) / lowest)))


def _fall_with_hue(answers: Answers, radius: float) -> Estimate:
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


def head(tables: Mapping[str, pd.DataFrame]) -> dict[str, Evidence]:
    """Whether the attention head beats chance at both colour tasks, and its score on blank images."""
    models = {name: Answers.of(tables[name].assign(model=name)) for name in ("trials", "blank")}

    def leads(changed: Models, column: str) -> dict[str, Estimate]:
        seen, blank = (changed[name].trials.set_index("trial") for name in models)
        both = seen.assign(gain=seen.accuracy - blank.accuracy)
        return {
            question: block_mean(both[both.task == task], column)
            for task, question in QUESTIONS.items()
        }

    def measures(changed: Models) -> Measures:
        return {
            "least": least([*leads(changed, "lead").values(), *leads(changed, "gain").values()])
        }

    def listed(column: str) -> str:
        return "; ".join(f"{question} {one}" for question, one in leads(models, column).items())

    evidence = Evidence.of(
        f"Its lead over chance on fresh images: {listed('lead')}. Its lead over the same head, "
        f"trained and tested on blank images: {listed('gain')}.",
        f"{len(models['trials'].trials):,} fresh trials, one head",
        [],
        measures(models),
        variants_of(models, _BLOCKS, GREEDY, measures),
    )
    return {"head-does-tasks": evidence}
