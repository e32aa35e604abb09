"""Effects of α, with seeds as the independent units."""

import numpy as np
import pandas as pd

from semres.scoring.intervals import UNKNOWN, Estimate, mean_interval

TASKS = ["p_s", "p_i"]
MODERATE = 0.8  # the paper sets α from here up apart as high


def final(peaks: pd.DataFrame) -> pd.DataFrame:
    """The rows of each arm's last epoch."""
    return peaks[peaks.epoch == peaks.groupby("trains").epoch.transform("max")]


def slope(rows: pd.DataFrame, column: str) -> Estimate:
    """The change from α = 0 to 1 along each seed's least-squares line."""
    if rows.alpha.nunique() < 2:
        return UNKNOWN
    return mean_interval(
        [np.polyfit(own.alpha, own[column], 1)[0] for _, own in rows.groupby("seed")]
    )


def gains(curves: pd.DataFrame, axis: str) -> pd.DataFrame:
    """Each score's change from the same seed's run at α = 0, in per cent, at equal `axis`."""
    paired = curves[curves.alpha > 0].merge(
        curves[curves.alpha == 0], on=["seed", axis], suffixes=("", "_0")
    )
    changes = {task: 100 * (paired[task] / paired[f"{task}_0"] - 1) for task in TASKS}
    return paired[["seed", "alpha", axis]].assign(**changes)


def best_band(changes: pd.DataFrame, axis: str) -> tuple[Estimate, Estimate, str]:
    """Both gains where the smaller is largest, and where that is, if there is anywhere.

    Some of a thousand cells look good by luck, so each seed is scored in the cell that the others choose.
    """
    moderate = changes[changes.alpha < MODERATE].set_index(["alpha", axis]).sort_index()
    if moderate.seed.nunique() < 2:
        return UNKNOWN, UNKNOWN, ""

    def choice(rows: pd.DataFrame) -> tuple[float, float]:
        return rows.groupby(["alpha", axis])[TASKS].mean().min(axis=1).idxmax()

    left_out = np.array(
        [
            own.loc[choice(moderate[moderate.seed != seed]), TASKS].to_numpy(float).ravel()
            for seed, own in moderate.groupby("seed")
        ]
    )
    alpha, place = choice(moderate)
    where = f"α = {alpha:g} and {'b' if axis == 'b' else 'ε'} = {place:.3g}"
    return mean_interval(left_out[:, 0]), mean_interval(left_out[:, 1]), where
