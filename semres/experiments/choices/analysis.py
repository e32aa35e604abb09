"""What is read from a trial table, whichever task made it."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from semres.labels import as_markdown, short
from semres.scoring.intervals import UNKNOWN, Estimate, jackknife_error, mean_interval, student

PAPERS_MODELS = (
    "google/gemma-2-2b-it",
    "meta-llama/Llama-3.2-3B-Instruct",
    "Qwen/Qwen2.5-7B-Instruct",
    "google/gemma-3-12b-it",
    "Qwen/Qwen2.5-VL-7B-Instruct",
)
_GROUPS = 20  # of blocks, at most, in a jackknife
_OF_AN_OPTION = ["position", "distance", "probability", "share", "right"]


def stand_ins(models: Iterable[str]) -> list[str]:
    """The short names of the models that are not the paper's."""
    return [named(name) for name in models if name not in PAPERS_MODELS]


def named(name: str) -> str:
    """The short name, for a sentence of Markdown."""
    return as_markdown(short(name))


def scale(trials: pd.DataFrame, scoring: str) -> str:
    """The size of a run, as a phrase."""
    return f"up to {trials.groupby('model').size().max():,} trials a model, scored by {scoring}"


def with_shares(table: pd.DataFrame) -> pd.DataFrame:
    """Add each option's `share` of the probability that went to options, and its chance to be `right`.

    A trial in which nothing went to an option has no shares, and so counts in no accuracy.
    """
    trial = table.groupby(["model", "trial"], sort=False)
    total, nearest = (
        trial.probability.transform("sum"),
        table.distance == trial.distance.transform("min"),
    )
    ties = nearest.groupby(trial.ngroup()).transform("sum")
    return table.assign(share=table.probability / total.where(total > 0), right=nearest / ties)


def per_trial(table: pd.DataFrame) -> pd.DataFrame:
    """A row for each trial, with its accuracy and the distance to the nearest option."""
    options = with_shares(table)
    trial = options.assign(correct=options.share * options.right).groupby(
        ["model", "trial"], sort=False
    )
    facts = trial[
        [column for column in table if column not in [*_OF_AN_OPTION, "model", "trial"]]
    ].first()
    accuracy = trial.correct.sum(min_count=1)
    return facts.assign(
        accuracy=accuracy,
        lead=accuracy - 1 / facts.n,
        nearest=trial.distance.min(),
        first=trial.share.first(),
        last=trial.share.last(),
        stray=1 - trial.probability.sum(),
    ).reset_index()


def block_mean(trials: pd.DataFrame, column: str) -> Estimate:
    """A mean with its interval over blocks, which are independent where trials are not."""
    return mean_interval(trials.groupby("block")[column].mean().dropna())


def curve(trials: pd.DataFrame, by: list[str], column: str = "accuracy") -> pd.DataFrame:
    """`block_mean` in each cell."""
    return pd.DataFrame(
        dict(zip(by, cell, strict=True)) | vars(block_mean(rows, column))
        for cell, rows in trials.groupby(by, sort=False)
    ).sort_values(by[-1], kind="stable")


def detectable(trials: pd.DataFrame) -> float:
    """The lead over chance that this many blocks would show four times in five."""
    leads = trials.groupby("block").lead.mean().dropna()
    return float(stdtrit(len(leads) - 1, [0.975, 0.8]).sum() * leads.sem())


def beats_chance(trials: pd.DataFrame) -> bool:
    """A subject at chance has no resolution, and none is fitted."""
    return block_mean(trials, "lead").low > 1e-12


def against_chance(model: str, trials: pd.DataFrame) -> str:
    """Whether a model beats chance, and what a null result could have detected, as a sentence."""
    lead = block_mean(trials, "lead")
    if beats_chance(trials):
        return f"{named(model)} beats chance by {lead}."
    return (
        f"{named(model)} does not beat chance: its lead is {lead}, and this run would have detected "
        f"{detectable(trials):.3f} four times in five."
    )


def summary(trials: pd.DataFrame, by: tuple[str, ...] = ("model",)) -> pd.DataFrame:
    """Accuracy against chance, position bias, and what went to no option."""
    return pd.DataFrame(
        {key: short(value) for key, value in zip(by, cell, strict=True)}
        | {
            "trials": len(rows),
            "chance": (1 / rows.n).mean(),
            "lead over chance": str(block_mean(rows, "lead")),
            "detectable lead": detectable(rows),
            "to first option": rows["first"].mean(),
            "to last option": rows["last"].mean(),
            "to no option": rows.stray.mean(),
        }
        for cell, rows in trials.groupby(list(by), sort=False)
    )


def jackknife(table: pd.DataFrame, statistic: Callable[[pd.DataFrame], Any]) -> list[Estimate]:
    """Each value of a statistic, with its interval from leaving out blocks."""
    group = table.block % _GROUPS
    values = np.atleast_1d(statistic(table))
    if (count := group.nunique()) < 2:
        return [Estimate(value, np.nan, np.nan) for value in values]
    errors = jackknife_error(
        [np.atleast_1d(statistic(table[group != left])) for left in group.unique()]
    )
    return [student(value, error, count) for value, error in zip(values, errors, strict=True)]


def contrast(table: pd.DataFrame, column: str, first: str, second: str) -> Estimate:
    """The mean of a column in the rows that one query picks, minus that in another's."""
    marked = table.assign(
        _first=table[column].where(table.eval(first)),
        _second=table[column].where(table.eval(second)),
    )
    return jackknife(marked, lambda rows: rows["_first"].mean() - rows["_second"].mean())[0]


def weakest(estimates: Iterable[Estimate]) -> Estimate:
    """The one whose interval reaches lowest; one without an interval is weaker still."""
    return min(
        estimates, key=lambda one: -np.inf if np.isnan(one.low) else one.low, default=UNKNOWN
    )


def listed(estimates: dict[str, Estimate], form: str = ".3f") -> str:
    """One estimate for each model, as a phrase."""
    return "; ".join(f"{named(name)} {value:{form}}" for name, value in estimates.items())
