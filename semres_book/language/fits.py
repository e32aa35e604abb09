"""A subject's resolution in the paper's terms.

Kernels are fitted to choices by `semres.fit_choices`. The paper also fits Theorem 3 to accuracy
against n, which is done here.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import OptimizeResult, least_squares
from scipy.special import logit

from semres import fit_choices, theory
from semres.checks import Floats, Integers
from semres.choices.alignment import LEAST_TRIALS
from semres.choices.results import ChoiceFit
from semres.labels import short
from semres.models.subjects.simulated import Simulated
from semres.scoring.intervals import Estimate, jackknife_error, t_interval
from semres_book.language.analysis import (
    Mask,
    beats_chance,
    jackknife,
    per_trial,
)

_NO_FIT = ["at chance: no fit", "–", "–"]
_TOLERANCE = 1e-8  # of a least-squares fit
_REFIT_TOLERANCE = 1e-3  # in a jackknife, which starts beside the answer and gives only its error


@dataclass(frozen=True)
class Decay:
    """The kernel g = exp(-μd) + Δ.

    Attributes
    ----------
    length
        The decay length 1/μ.
    noise
        The floor Δ.
    reach
        ln(1/Δ)/μ, the distance at which the two terms are equal. It is undefined if Δ ≥ 1.
    """

    length: Estimate
    noise: Estimate
    reach: Estimate

    def choices(self, table: pd.DataFrame) -> pd.DataFrame:
        """The trial table as this kernel would have answered it."""
        kernel = Simulated("exponential", self.length.value, self.noise.value)
        return table.assign(probability=kernel.similarity(table.distance.to_numpy()))


def kernel_fit(
    table: pd.DataFrame,
    kernel: str = "exponential",
    position_bias: bool = False,
    intervals: bool = True,
) -> ChoiceFit | None:
    """`semres.fit_choices` with one kernel, on one subject's trial table; None at chance.

    The paper's model has no position bias, so by default none is fitted.
    """
    result = fit_choices(table, kernels=[kernel], position_bias=position_bias, intervals=intervals)
    return result.fits[0] if result.fits else None


def can_be_fitted(table: pd.DataFrame) -> bool:
    """Whether one subject beats chance, in as many answered trials as `fit_choices` needs."""
    trials = per_trial(table)
    return trials.accuracy.count() >= LEAST_TRIALS and beats_chance(trials)


def decay(table: pd.DataFrame) -> Decay | None:
    """The exponential kernel of one subject, in the paper's terms; None at chance."""
    fit = kernel_fit(table) if can_be_fitted(table) else None
    if fit is None:
        return None
    # The floor of Δ + (1 − Δ)·exp(−μd) is Δ/(1 − Δ) once the exponential starts at 1.
    lengths, floors = np.vstack([[fit.resolution, fit.noise], fit.replicates]).T
    with np.errstate(divide="ignore", invalid="ignore"):
        reach, *refits = np.where(floors < 0.5, -logit(floors) * lengths, np.nan)
        noise = Estimate(*np.exp(logit([fit.noise, *fit.noise_interval])))
        error = float(jackknife_error(refits))
    length = Estimate(fit.resolution, *fit.resolution_interval)
    return Decay(length, noise, t_interval(reach, error, len(refits)))


@dataclass(frozen=True)
class Capacity:
    """Theorem 3 fitted to accuracy against n.

    Attributes
    ----------
    b
        The ball mass of Eq. 8, from identification alone, as the paper fits it.
    gain
        The share of identification's variance over n that Eq. 8 explains. Below 0, a constant
        does better.
    noisy_b, noise
        The ball mass and the floor of a step kernel with noise, from both tasks.
    """

    b: Estimate
    gain: float
    noisy_b: Estimate
    noise: Estimate


def capacity(trials: pd.DataFrame) -> Capacity | None:
    """Least squares on one subject's accuracy at each n; None if it identifies at chance."""
    if not beats_chance(trials[trials.task == "p_i"]):
        return None
    alone = equation_8(trials)
    return Capacity(alone.b, alone.gain, *noisy_step(trials, alone.b.value))


@dataclass(frozen=True)
class Identification:
    """Eq. 8 fitted to identification. `b` and `gain` are those of `Capacity`.

    `advantage` is a constant's root mean square error minus Eq. 8's. It has the sign of `gain`,
    and keeps a usable interval where accuracy hardly varies with n.
    """

    b: Estimate
    gain: float
    advantage: Estimate


def equation_8(trials: pd.DataFrame) -> Identification:
    """The ball mass that fits one subject's identification, and how well it does."""
    cells = _Cells(trials[trials.task == "p_i"])

    def fit(used: Mask, start: Floats, tolerance: float) -> OptimizeResult:
        n, _, accuracy = cells.means(used)
        return least_squares(
            lambda b: theory.step(b[0], n).p_i - accuracy, start, bounds=(0, 1), ftol=tolerance
        )

    best = fit(cells.everything, np.array([0.1]), _TOLERANCE).x

    def measures(used: Mask) -> list[float]:
        end = fit(used, best, _REFIT_TOLERANCE)
        error = np.sqrt(np.mean(end.fun**2))
        spread = cells.means(used)[2].std()
        if len(end.fun) < 2:  # one n is fitted exactly, and tests nothing
            return [end.x[0], np.nan, np.nan]
        return [end.x[0], 1 - (error / spread) ** 2 if spread else np.nan, spread - error]

    b, gain, advantage = jackknife(cells.blocks, measures)
    return Identification(_as_share(b), gain.value, advantage)


def noisy_step(trials: pd.DataFrame, start: float = 0.1) -> tuple[Estimate, Estimate]:
    """The ball mass and the floor that fit both tasks, searched from the ball mass `start`."""
    cells = _Cells(trials)

    def fit(used: Mask, start: Floats, tolerance: float) -> Floats:
        n, identifies, accuracy = cells.means(used)

        def errors(values: Floats) -> Floats:
            scores = theory.step(values[0], n, values[1])
            return np.where(identifies, scores.p_i, scores.p_s) - accuracy

        return least_squares(errors, start, bounds=(0, 1), method="dogbox", ftol=tolerance).x

    best = fit(cells.everything, np.array([np.clip(start, 0.01, 0.5), 0.05]), _TOLERANCE)
    b, noise = jackknife(cells.blocks, lambda used: fit(used, best, _REFIT_TOLERANCE))
    return _as_share(b), _as_share(noise)


class _Cells:
    """One subject's answered trials, in a cell for each task and n."""

    def __init__(self, trials: pd.DataFrame) -> None:
        trials = trials.dropna(subset="accuracy")
        cells = trials.groupby(["task", "n"])
        labels = cells.size().reset_index()
        self.n = labels.n.to_numpy()
        self.identifies = (labels.task == "p_i").to_numpy()
        self.cell_of_trial = cells.ngroup().to_numpy()
        self.accuracy = trials.accuracy.to_numpy()
        self.blocks = trials.block.to_numpy()
        self.everything = np.ones(len(trials), dtype=bool)

    def means(self, used: Mask) -> tuple[Integers, Mask, Floats]:
        """Each cell's n, whether it is identification, and its accuracy on the `used` trials."""
        counts = np.bincount(self.cell_of_trial[used], minlength=len(self.n))
        sums = np.bincount(self.cell_of_trial[used], self.accuracy[used], minlength=len(self.n))
        filled = counts > 0
        return self.n[filled], self.identifies[filled], sums[filled] / counts[filled]


def _as_share(estimate: Estimate) -> Estimate:
    return Estimate(estimate.value, max(estimate.low, 0), min(estimate.high, 1))


def theorem_curves(fits: dict[str, Capacity | None], n: pd.Series) -> pd.DataFrame:
    """Theorem 3 at each fitted b, for both tasks, over the range of `n`."""
    sizes = np.unique(np.geomspace(n.min(), n.max(), 30).round().astype(int))
    rows = [
        pd.DataFrame(
            {
                "model": model,
                "task": task,
                "n": sizes,
                "value": getattr(theory.step(fit.b.value, sizes), task),
            }
        )
        for model, fit in fits.items()
        if fit
        for task in ("p_s", "p_i")
    ]
    return pd.concat(rows) if rows else pd.DataFrame(columns=["model", "task", "n", "value"])


def decay_table(fits: dict[str, Decay | None], unit: str) -> pd.DataFrame:
    """A row of text for each subject."""
    rows = [
        [
            short(name),
            *([f"{fit.length:.0f}", f"{fit.noise:.2f}", f"{fit.reach:.0f}"] if fit else _NO_FIT),
        ]
        for name, fit in fits.items()
    ]
    return pd.DataFrame(rows, columns=["subject", f"1/μ, {unit}", "Δ", f"ln(1/Δ)/μ, {unit}"])


def capacity_table(fits: dict[str, Capacity | None]) -> pd.DataFrame:
    """A row of text for each subject."""
    rows = [
        [short(name), *(map(str, (fit.b, fit.noisy_b, fit.noise)) if fit else _NO_FIT)]
        for name, fit in fits.items()
    ]
    return pd.DataFrame(rows, columns=["subject", "b by Eq. 8", "b with a floor", "Δ"])
