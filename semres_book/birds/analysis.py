"""Effects of α, with seeds as the independent units."""

import numpy as np
import pandas as pd

from semres.scoring.intervals import UNKNOWN, Estimate, mean_interval

TASKS = ["p_s", "p_i"]
MODERATE = 0.8  # the paper calls α high from here up
WINDOW = 30, 50  # the thresholds at which the paper gives the sizes of its effects


def final(peaks: pd.DataFrame) -> pd.DataFrame:
    """The rows of each arm's last epoch."""
    return peaks[peaks.epoch == peaks.groupby("trains").epoch.transform("max")]


def select(table: pd.DataFrame, trains: str, split: str = "seen") -> pd.DataFrame:
    """The rows of one arm, on seen or on held-out species."""
    return table[(table.trains == trains) & (table.split == split)]


def slopes(rows: pd.DataFrame, column: str) -> pd.DataFrame:
    """For each arm and seed, the `change` from α = 0 to 1 along the least-squares line."""
    lines = [  # rounded, or the rounding error of a flat line could pass for a trend
        (trains, seed, np.polyfit(runs.alpha, runs[column], 1)[0].round(12))
        for (trains, seed), runs in rows.groupby(["trains", "seed"])
        if runs.alpha.nunique() > 1
    ]
    return pd.DataFrame(lines, columns=["trains", "seed", "change"])


def slope(rows: pd.DataFrame, column: str) -> Estimate:
    """The mean of one arm's `slopes`, with its interval over seeds."""
    return mean_interval(slopes(rows, column).change)


def gains(curves: pd.DataFrame, axis: str) -> pd.DataFrame:
    """Each score's change from the same seed's run at α = 0, in per cent, at equal `axis`.

    The `curves` are those of one arm and one split.
    """
    keys = ["seed", axis]
    paired = curves[curves.alpha > 0].merge(curves[curves.alpha == 0], on=keys, suffixes=("", "_0"))
    changes = {task: 100 * (paired[task] / paired[f"{task}_0"] - 1) for task in TASKS}
    return paired[["seed", "alpha", axis]].assign(**changes)


def best_band(changes: pd.DataFrame, axis: str) -> tuple[Estimate, Estimate, str]:
    """The gains in p_S and p_I where the smaller is largest, among moderate α, and that cell's name.

    Some of a thousand cells look good by luck, so each seed is scored in the cell that the other
    seeds choose. Without two seeds and a moderate α, the gains are unknown and the name is empty.
    """
    moderate = changes[changes.alpha < MODERATE]
    if moderate.seed.nunique() < 2:
        return UNKNOWN, UNKNOWN, ""
    p_s, p_i = (moderate.pivot_table(task, "seed", ["alpha", axis]) for task in TASKS)
    gain = np.stack([p_s, p_i])  # (task, seed, cell)

    def best_cell(gain: np.ndarray) -> int:
        return int(gain.mean(axis=1).min(axis=0).argmax())

    scored = np.array(
        [gain[:, seed, best_cell(np.delete(gain, seed, axis=1))] for seed in range(len(p_s))]
    )
    alpha, place = p_s.columns[best_cell(gain)]
    name = f"α = {alpha:g} and {'b' if axis == 'b' else 'ε'} = {place:.3g}"
    return mean_interval(scored[:, 0]), mean_interval(scored[:, 1]), name


def enlarged(thresholds: pd.DataFrame, factor: float) -> pd.DataFrame:
    """A null for the band: each run becomes its seed's run at α = 0, with features `factor` times as large.

    Such features score at ε what the originals score at ε / factor. The runs at α = 0 are kept.
    """
    tables = []
    for _, runs in thresholds.groupby(["trains", "split", "seed"]):
        baseline, others = runs[runs.alpha == 0], runs[runs.alpha > 0]
        if len(baseline):
            shifted = {
                task: np.interp(others.threshold / factor, baseline.threshold, baseline[task])
                for task in TASKS
            }
            tables += [baseline, others.assign(**shifted)]
    return pd.concat(tables) if tables else thresholds


def sizes(changes: pd.DataFrame, axis: str) -> tuple[float, float]:
    """The largest gain in p_S and the median loss of p_I, in per cent, over the cells of high α.

    A cell is one α at one value of `axis`, averaged over seeds.
    """
    cells = changes[changes.alpha >= MODERATE].groupby(["alpha", axis])[TASKS].mean()
    return float(cells.p_s.max()), -float(cells.p_i.median())
