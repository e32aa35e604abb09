"""The scores of wrong colours against their hue distance from the probe (Figure 14b)."""

import numpy as np
import pandas as pd

from semres.scoring.fits import Profile, binned, fit
from semres.scoring.intervals import UNKNOWN, Estimate
from semres_book.language.analysis import Mask, curve, jackknife, with_shares

_FARTHEST = 0.5  # turns of hue
_BIN = 0.05  # likewise


def wrong_options(table: pd.DataFrame) -> pd.DataFrame:
    """The wrong options of a trial table. `score` is the share in units of chance."""
    options = with_shares(table)
    wrong = options[options.right == 0]
    return wrong.assign(score=wrong.share * wrong.n)


def by_hue(wrong: pd.DataFrame) -> pd.DataFrame:
    """Each model's mean score in ten bins of hue distance, with its interval."""
    middle = (wrong.distance // _BIN).clip(upper=9) * _BIN + _BIN / 2
    return curve(wrong.assign(hue=middle), ["model", "hue"], "score")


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
        sums = binned(distance[used], score[used], np.ones(used.sum()), _FARTHEST)
        profile = Profile.of(sums).coarse(100)
        by_step, by_graded = (fit(profile, kernel).r_squared for kernel in ("step", graded))
        better = max(by_step, by_graded)
        return (by_step - by_graded) / better if better > 1e-9 else np.nan

    return jackknife(wrong.block, advantage)[0]
