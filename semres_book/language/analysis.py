"""Scoring a trial table, whichever task made it.

Here `table` has a row for each option of each trial, and `trials` has a row for each trial.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtrit

from semres.labels import short
from semres.scoring.intervals import Estimate, jackknife, mean_interval

Mask = NDArray[np.bool_]  # which rows count
_GROUPS = 20  # of blocks, at most, in a jackknife that must refit
_NOT_FACTS = ["model", "trial", "position", "distance", "probability", "share", "right"]


def with_shares(table: pd.DataFrame) -> pd.DataFrame:
    """Add two columns to a table of options.

    `share` is the option's part of the probability that went to any option. It is missing if
    none did, and such a trial counts in no accuracy. `right` is 1 for the nearest option and 0
    for the others; k options that tie for nearest get 1/k each.
    """
    trial = table.groupby(["model", "trial"], sort=False)
    total = trial.probability.transform("sum")
    nearest = table.distance == trial.distance.transform("min")
    ties = nearest.groupby(trial.ngroup()).transform("sum")
    return table.assign(share=table.probability / total.where(total > 0), right=nearest / ties)


def per_trial(table: pd.DataFrame) -> pd.DataFrame:
    """A row for each trial, with its facts and its scores.

    The scores are `accuracy`, its `lead` over chance, the distance to the `nearest` option, the
    shares of the `first` and the `last` option, and the `stray` probability that went to none.
    """
    options = with_shares(table)
    trial = options.assign(correct=options.share * options.right).groupby(
        ["model", "trial"], sort=False
    )
    facts = trial[[column for column in table if column not in _NOT_FACTS]].first()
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
    return mean_interval(trials[column].groupby(trials.block).mean().dropna())


def curve(trials: pd.DataFrame, by: list[str], column: str = "accuracy") -> pd.DataFrame:
    """`block_mean` for each combination of the columns `by`, in order of the last of them."""
    blocks = trials.groupby([*by, "block"], sort=False)[column].mean()
    return pd.DataFrame(
        dict(zip(by, cell, strict=True)) | vars(mean_interval(means.dropna()))
        for cell, means in blocks.groupby(by, sort=False)
    ).sort_values(by[-1], kind="stable")


def detectable_lead(trials: pd.DataFrame) -> float:
    """The lead over chance that this many blocks would show four times in five."""
    leads = trials.groupby("block").lead.mean().dropna()
    return float(stdtrit(len(leads) - 1, [0.975, 0.8]).sum() * leads.sem())


def beats_chance(trials: pd.DataFrame) -> bool:
    """Whether the 95% interval of the lead over chance lies above zero."""
    return block_mean(trials, "lead").low > 1e-12


def summary(trials: pd.DataFrame, by: tuple[str, ...] = ("model",)) -> pd.DataFrame:
    """Accuracy against chance, position bias, and what went to no option."""
    return pd.DataFrame(
        {key: short(value) for key, value in zip(by, cell, strict=True)}
        | {
            "trials": len(rows),
            "chance": (1 / rows.n).mean(),
            "lead over chance": str(block_mean(rows, "lead")),
            "detectable lead": detectable_lead(rows),
            "to first option": rows["first"].mean(),
            "to last option": rows["last"].mean(),
            "to no option": rows.stray.mean(),
        }
        for cell, rows in trials.groupby(list(by), sort=False)
    )


def over_blocks(blocks: ArrayLike, statistic: Callable[[Mask], ArrayLike]) -> list[Estimate]:
    """Each value of a statistic, with its interval from leaving out blocks.

    `blocks` gives the block of each row, and `statistic` is told which rows to use.
    """
    group = np.asarray(blocks) % _GROUPS
    groups = np.unique(group)
    values = np.atleast_1d(statistic(np.ones(len(group), dtype=bool)))
    if len(groups) < 2:
        return [jackknife(value, []) for value in values]
    replicates = np.column_stack([statistic(group != left_out) for left_out in groups])
    return [jackknife(value, row) for value, row in zip(values, replicates, strict=True)]


def difference(rows: pd.DataFrame, column: str, first: pd.Series, second: pd.Series) -> Estimate:
    """The mean of a column where `first` is true, minus its mean where `second` is.

    Each block is left out in turn. That takes no fit, so the blocks need not be grouped.
    """
    means, without_one = [], []
    for side in (first, second):
        values = rows[column].where(side.to_numpy())
        blocks = values.groupby(rows.block.to_numpy())
        means.append(values.mean())
        without_one.append((values.sum() - blocks.sum()) / (values.count() - blocks.count()))
    return jackknife(means[0] - means[1], without_one[0] - without_one[1])
