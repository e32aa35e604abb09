"""A subject's resolution in the paper's terms, and how far that fit can be trusted.

Kernels are fitted to choices by `semres.fit_choices`. The paper also fits Theorem 3 to accuracy
against n, which is done here.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import OptimizeResult, least_squares
from scipy.special import logit

from semres import Choices, InputError, fit_choices, theory
from semres.checks import Floats, Integers
from semres.labels import short
from semres.scoring.intervals import UNKNOWN, Estimate, jackknife
from semres_book.language.analysis import Mask, beats_chance, over_blocks, per_trial
from semres_book.language.tasks import Task

_NO_FIT = "at chance: no fit"
_TOLERANCE = 1e-8  # of a least-squares fit
_REFIT_TOLERANCE = 1e-3  # in a jackknife, which starts beside the answer and gives only its error
_RUNS = 12  # of a simulated subject, each with its own seed


def fit_kernels(table: pd.DataFrame, **options: Any) -> Choices | None:
    """`semres.fit_choices` on one subject's trial table; None if it gives no fit.

    The paper's model has no position bias, so by default none is fitted.
    """
    options.setdefault("position_bias", False)
    try:
        result = fit_choices(table, **options)
    except InputError:  # the subject answered too few trials
        return None
    return result if result.fits else None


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
    predicted
        The trial table as this kernel would have answered it.
    """

    length: Estimate
    noise: Estimate
    reach: Estimate
    predicted: pd.DataFrame


def decay(table: pd.DataFrame) -> Decay | None:
    """The exponential kernel of one subject, in the paper's terms; None at chance."""
    result = fit_kernels(table, kernels="exponential") if beats_chance(per_trial(table)) else None
    if result is None:
        return None
    fit = result.fit("exponential")
    # The floor of Δ + (1 − Δ)·exp(−μd) is Δ/(1 − Δ) once the exponential starts at 1.
    lengths, floors = np.vstack([[fit.resolution, fit.noise], fit.replicates]).T
    with np.errstate(divide="ignore", invalid="ignore"):
        reach, *refits = np.where(floors < 0.5, -logit(floors) * lengths, np.nan)
        return Decay(
            length=Estimate(fit.resolution, *fit.resolution_interval),
            noise=Estimate(*np.exp(logit([fit.noise, *fit.noise_interval]))),
            reach=jackknife(reach, refits),
            predicted=table.assign(probability=result.predicted("exponential")),
        )


def log_length_ratio(
    small: pd.DataFrame, large: pd.DataFrame, kernel: str = "exponential", **options: Any
) -> tuple[Estimate, Floats]:
    """ln(ε of `large` / ε of `small`), for two subjects on the same trials.

    The array holds the same without each block. Both subjects lose it together, so that a hard
    block counts for neither.
    """
    results = [fit_kernels(table, kernels=kernel, **options) for table in (small, large)]
    first, second = (result.fit(kernel) if result else None for result in results)
    if not (first and second) or len(first.replicates) != len(second.replicates):
        return UNKNOWN, np.empty(0)
    without_one = np.log(second.replicates[:, 0] / first.replicates[:, 0])
    return jackknife(np.log(second.resolution / first.resolution), without_one), without_one


def as_ratio(log_ratio: Estimate) -> Estimate:
    """A ratio with its interval, from its logarithm's."""
    with np.errstate(over="ignore"):
        return Estimate(*np.exp([log_ratio.value, log_ratio.low, log_ratio.high]))


@dataclass(frozen=True)
class Misfit:
    """What the fit misses, once noise is set aside.

    Attributes
    ----------
    share
        The part of the curves' repeatable variance that is left in the residuals: about 0 for the
        right kernel, and 1 for one that does no better than a flat line. Its interval is over
        centres, with the fit held fixed.
    error
        The root mean square of the repeatable residuals, in units of accuracy.
    """

    share: Estimate
    error: float


def misfit(table: pd.DataFrame, pool_sides: bool = False) -> Misfit:
    """Fit the kernel to one model's trial table, and compare it with the curves of Figure 5b.

    A residual is partly noise and partly a fault of the kernel. Noise is independent between
    centres, so the product of two centres' residuals has the squared fault as its mean.

    `pool_sides` averages the probes before and after the centre, which cancels a preference for
    the earlier or the later birth.
    """
    result = fit_kernels(table, kernels="exponential", intervals=False)
    if result is None:
        return Misfit(UNKNOWN, np.nan)
    trials = per_trial(table)
    fitted = per_trial(table.assign(probability=result.predicted("exponential")))
    curves = (
        trials.assign(
            residual=trials.accuracy - fitted.accuracy,
            variation=trials.accuracy - trials.accuracy.mean(),
            offset=trials.offset.abs() if pool_sides else trials.offset,
        )
        .groupby(["block", "gap", "offset"])[["residual", "variation"]]
        .mean()
        .unstack(["gap", "offset"])
    )
    residual = curves["residual"].to_numpy()
    variation = curves["variation"].to_numpy()

    def share(used: Mask) -> float:
        total = _repeatable_square(variation[used])
        return _repeatable_square(residual[used]) / total if total > 0 else np.nan

    error = np.sqrt(np.maximum(_repeatable_square(residual), 0))
    return Misfit(over_blocks(curves.index, share)[0], float(error))


def _repeatable_square(values: Floats) -> float:
    """The mean product of two different rows in the same column. NaN entries are skipped."""
    counts = (~np.isnan(values)).sum(axis=0)
    products = np.nansum(values, axis=0) ** 2 - np.nansum(values**2, axis=0)
    pairs = (counts * (counts - 1)).sum()
    return float(products.sum() / pairs) if pairs else np.nan


def decay_table(table: pd.DataFrame, fits: Mapping[str, Decay | None]) -> pd.DataFrame:
    """A row of text for each subject of `llm_years`: its fit, and what that misses."""
    rows = []
    for model, fit in fits.items():
        row = {"subject": short(model), "1/μ, years": _NO_FIT}
        if fit:
            missed = misfit(table[table.model == model])
            row |= {
                "1/μ, years": f"{fit.length:.0f}",
                "Δ": f"{fit.noise:.2f}",
                "ln(1/Δ)/μ, years": f"{fit.reach:.0f}",
                "variance missed": f"{missed.share:.0%}",
                "typical error": f"{missed.error:.2f}",
            }
        rows.append(row)
    return pd.DataFrame(rows).fillna("–")


@dataclass(frozen=True)
class Capacity:
    """Theorem 3 fitted to accuracy against n.

    Attributes
    ----------
    b
        The ball mass of Eq. 8, from identification alone, as the paper fits it.
    noisy_b, noise
        The ball mass and the floor of a step kernel with noise, from both tasks.
    """

    b: Estimate
    noisy_b: Estimate
    noise: Estimate


def capacity(trials: pd.DataFrame) -> Capacity | None:
    """Least squares on one subject's accuracy at each n; None if it identifies at chance."""
    if not beats_chance(trials[trials.task == "p_i"]):
        return None
    b, _ = equation_8(trials)
    return Capacity(b, *noisy_step(trials, b.value))


def equation_8(trials: pd.DataFrame) -> tuple[Estimate, Estimate]:
    """The ball mass that fits one subject's identification, and the fit's advantage.

    The advantage is a constant's root mean square error minus that of Eq. 8.
    """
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
            return [end.x[0], np.nan]
        return [end.x[0], spread - error]

    b, advantage = over_blocks(cells.blocks, measures)
    return _as_share(b), advantage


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
    b, noise = over_blocks(cells.blocks, lambda used: fit(used, best, _REFIT_TOLERANCE))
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


def capacity_table(fits: Mapping[str, Capacity | None]) -> pd.DataFrame:
    """A row of text for each subject."""
    rows = [
        [short(name), *(map(str, (fit.b, fit.noisy_b, fit.noise)) if fit else [_NO_FIT, "–", "–"])]
        for name, fit in fits.items()
    ]
    return pd.DataFrame(rows, columns=["subject", "b by Eq. 8", "b with a floor", "Δ"])


def decay_recovery(task: Task, length: float, noise: float, **design: object) -> pd.DataFrame:
    """How well `decay` finds a length and a floor. `design` is the task's, without its seed."""
    tables = (task.simulate("exponential", length, noise, seed=s, **design) for s in range(_RUNS))
    return _coverage([*map(decay, tables)], length=("1/μ", length), noise=("Δ", noise))


def capacity_recovery(
    task: Task, resolution: float, noise: float, mass: float, **design: object
) -> pd.DataFrame:
    """How well `capacity` finds a floor, and the `mass` of the ball that `resolution` gives."""
    tables = (
        task.simulate("step", resolution, noise, seed=seed, **design) for seed in range(_RUNS)
    )
    fits = [capacity(per_trial(table)) for table in tables]
    return _coverage(
        fits, b=("b by Eq. 8", mass), noisy_b=("b with a floor", mass), noise=("Δ", noise)
    )


def _coverage(
    fits: Sequence[Decay | Capacity | None], **planted: tuple[str, float]
) -> pd.DataFrame:
    """A row for each planted field, given as (label, truth). A run with no fit covers nothing."""
    rows = []
    for field, (label, truth) in planted.items():
        estimates = [getattr(fit, field) for fit in fits if fit]
        covered = sum(estimate.low <= truth <= estimate.high for estimate in estimates)
        median = np.median([estimate.value for estimate in estimates])
        rows.append([label, truth, median, f"{covered} of {len(fits)}"])
    return pd.DataFrame(
        rows, columns=["simulated subject", "planted", "median fit", "intervals that cover it"]
    )
