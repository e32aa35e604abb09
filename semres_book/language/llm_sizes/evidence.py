"""The numbers for the claims of `llm_sizes`. A table lists its models from smallest to largest."""

from collections.abc import Collection, Mapping
from functools import partial

import numpy as np
import pandas as pd

from semres.checks import Floats
from semres.scoring.intervals import UNKNOWN, Estimate, jackknife_error, t_interval
from semres_book.findings import Evidence, Measures
from semres_book.language.analysis import beats_chance, difference
from semres_book.language.answers import GREEDY, Answers, leaving_out
from semres_book.language.evidence import Run, computed, least
from semres_book.language.fits import kernel_fit
from semres_book.language.llm_years.evidence import INEXACT, fall_with_distance
from semres_book.language.wording import named

_TOO_FEW = "It needs the largest model and a smaller one, each above chance."


def evidence(
    tables: Mapping[str, pd.DataFrame], scoring: str, keys: Collection[str] | None = None
) -> dict[str, Evidence]:
    """The evidence on each claim, or on those in `keys`, from a run's tables and its scoring."""
    pairs, lists = tables["pairs"], tables["lists"]
    family = list(pairs.model.unique())

    def run(table: pd.DataFrame) -> Run:
        return Run({"trials": table}, scoring, family)  # the claims are ours, so none stands in

    largest = pairs[pairs.model == family[-1]]
    asked_of_all = lists[lists.n <= lists.groupby("model").n.max().min()]
    claims = {
        "sizes-wider": lambda: _wider(run(pairs)),
        "sizes-finite": lambda: run(largest).every_model(fall_with_distance(largest)),
        "sizes-scores": lambda: _both_scores(run(asked_of_all)),
    }
    return computed(claims, keys)


def _compared(run: Run) -> tuple[str, str] | None:
    """(the smallest model that beats chance, the largest), if the largest does too."""
    *smaller, largest = run.models
    able = [model for model, answers in run.models.items() if beats_chance(answers.trials)]
    return (able[0], largest) if largest in able and able[0] in smaller else None


def _wider(run: Run) -> Evidence:
    compared = _compared(run)
    if not compared:
        return Evidence.of(_TOO_FEW, run.scale, [], {"log_ratio": UNKNOWN})
    small, large = (run.models[model] for model in compared)
    ratio = partial(_log_ratio, small.table, large.table)
    whole, without_one = ratio()
    changed = {
        name: _log_ratio(change(small).table, change(large).table)[0]
        for name, change in INEXACT.items()
    }
    changed["when the fit allows for a position bias"] = ratio(position_bias=True)[0]
    variants = changed | {"with a Gaussian kernel": ratio("gaussian")[0]}
    # A refit is a point, so it takes the whole run's interval with it.
    for group, shift in enumerate(without_one - whole.value):
        moved = Estimate(whole.value + shift, whole.low + shift, whole.high + shift)
        variants[f"without centre {group}"] = moved
    others = ", and ".join(f"{_times(estimate)} {name}" for name, estimate in changed.items())
    return Evidence.of(
        f"The decay length of {named(compared[1])} is {_times(whole)} times that of "
        f"{named(compared[0])}. The ratio is {others}.",
        run.scale,
        [],
        {"log_ratio": whole},
        {name: {"log_ratio": estimate} for name, estimate in variants.items()},
    )


def _times(log_ratio: Estimate) -> str:
    with np.errstate(over="ignore"):
        return f"{Estimate(*np.exp([log_ratio.value, log_ratio.low, log_ratio.high])):.2f}"


def _log_ratio(
    small: pd.DataFrame,
    large: pd.DataFrame,
    kernel: str = "exponential",
    position_bias: bool = False,
) -> tuple[Estimate, Floats]:
    """ln(large ε / small ε), and the same without each centre, which both models lose together."""
    first, second = (kernel_fit(table, kernel, position_bias) for table in (small, large))
    if not (first and second) or len(first.replicates) != len(second.replicates):
        return UNKNOWN, np.empty(0)
    without_one = np.log(second.replicates[:, 0] / first.replicates[:, 0])
    value = np.log(second.resolution / first.resolution)
    return t_interval(value, float(jackknife_error(without_one)), len(without_one)), without_one


def _both_scores(run: Run) -> Evidence:
    compared = _compared(run)
    if not compared:
        return Evidence.of(_TOO_FEW, run.scale, [], {"least": UNKNOWN})
    small, large = (run.models[model] for model in compared)
    similarity, identification = gains = _gains(small, large)
    changes = leaving_out(run.table, "block", "list") | GREEDY
    variants: dict[str, Measures] = {
        name: {"least": least(_gains(change(small), change(large)))}
        for name, change in changes.items()
    }
    found = (
        f"From {named(compared[0])} to {named(compared[1])}, accuracy changes by {similarity:+.2f} "
        f"at similarity and by {identification:+.2f} at identification."
    )
    return Evidence.of(found, run.scale, [], {"least": least(gains)}, variants)


def _gains(small: Answers, large: Answers) -> list[Estimate]:
    """The larger model's accuracy minus the smaller's, at similarity and at identification."""
    trials = pd.concat([small.trials, large.trials], ignore_index=True)
    is_large = trials.index.to_series() >= len(small.trials)
    tasks = (trials.task == task for task in ("p_s", "p_i"))
    return [difference(trials, "accuracy", task & is_large, task & ~is_large) for task in tasks]
