"""A subject's resolution, from its choices or from its accuracy against n."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import least_squares, minimize

from semres import theory
from semres.checks import Floats
from semres.experiments.choices.analysis import (
    beats_chance,
    jackknife,
    listed,
    per_trial,
    with_shares,
)
from semres.experiments.choices.session import Task
from semres.labels import short
from semres.models.subjects.simulated import Simulated
from semres.scoring.intervals import Estimate

_RUNS = 12  # of a simulated subject, each with its own seed
_NO_FIT = ["at chance: no fit", "–", "–"]
_NOISE = 1e-4, 1e3  # the range that is searched
_DECAY = 1e-3, 1e2  # likewise, in units of the largest distance


@dataclass(frozen=True)
class Decay:
    """g = exp(-μd) + Δ. `reach`, ln(1/Δ)/μ, is where its two terms are equal; none if Δ ≥ 1."""

    length: Estimate
    noise: Estimate
    reach: Estimate

    def choices(self, table: pd.DataFrame) -> pd.DataFrame:
        """The trial table as this kernel would have answered it."""
        g = Simulated("exponential", self.length.value, self.noise.value).similarity(
            table.distance.to_numpy()
        )
        return table.assign(probability=g)


def decay(table: pd.DataFrame) -> Decay | None:
    """Luce's rule fitted to one subject's shares, by maximum likelihood."""
    if not beats_chance(per_trial(table)):
        return None
    options, scale = with_shares(table).dropna(subset="share"), table.distance.max()
    starts = [np.log([scale * length, noise]) for length in (0.02, 0.1, 1) for noise in (0.03, 1)]
    bounds = np.log([np.multiply(_DECAY, scale), _NOISE])

    def fit(rows: pd.DataFrame, starts: list[Floats]) -> Floats:
        trial, distance, share = (
            pd.factorize(rows.trial)[0],
            rows.distance.to_numpy(),
            rows.share.to_numpy(),
        )

        def loss(logs: Floats) -> float:
            g = Simulated("exponential", *np.exp(logs)).similarity(distance)
            return float(np.log(np.bincount(trial, g)).sum() - share @ np.log(g))

        found = [minimize(loss, start, bounds=bounds, options={"ftol": 1e-13}) for start in starts]
        return min(found, key=lambda result: result.fun).x

    best = fit(options, starts)

    def measures(rows: pd.DataFrame) -> list[float]:
        length, noise = fit(rows, [best])
        return [length, noise, -noise * np.exp(length) if noise < 0 else np.nan]

    *logs, reach = jackknife(options, measures)
    with np.errstate(over="ignore"):
        length, noise = (Estimate(*np.exp([one.value, one.low, one.high])) for one in logs)
    return Decay(length, noise, reach)


@dataclass(frozen=True)
class Capacity:
    """Eq. 8's `b` from identification alone, as the paper fits it, and a noisy step from both tasks.

    `gain` is the share of the variance over n that Eq. 8 explains; below 0, a constant does better.
    """

    b: Estimate
    gain: float
    noisy_b: Estimate
    noise: Estimate


def capacity(trials: pd.DataFrame) -> Capacity | None:
    """Least squares on one subject's accuracy at each n."""
    trials = trials.dropna(subset="accuracy")
    if not beats_chance(trials[trials.task == "p_i"]):
        return None

    def measures(rows: pd.DataFrame) -> list[float]:
        means = rows.groupby(["task", "n"]).accuracy.mean()
        identifies, n = (
            means.index.get_level_values("task") == "p_i",
            means.index.get_level_values("n"),
        )

        def errors(values: Floats, both: bool) -> Floats:
            scores = theory.step(values[0], n.to_numpy(), values[1] if both else 0)
            gaps = np.where(identifies, scores.p_i, scores.p_s) - means.to_numpy()
            return gaps if both else gaps[identifies]

        alone = least_squares(errors, [0.1], bounds=(0, 1), args=(False,))
        joint = least_squares(
            errors, [alone.x[0].clip(0.01, 0.5), 0.05], bounds=(0, 1), args=(True,)
        )
        spread = means[identifies].var(ddof=0) * identifies.sum()
        return [alone.x[0], 1 - 2 * alone.cost / spread if spread else np.nan, *joint.x]

    b, gain, noisy_b, noise = (
        Estimate(one.value, max(one.low, 0), min(one.high, 1))
        for one in jackknife(trials, measures)
    )
    return Capacity(b, gain.value, noisy_b, noise)


def theorem_curves(fits: dict[str, Capacity], n: pd.Series) -> pd.DataFrame:
    """Theorem 3 at each model's fitted b, for both tasks."""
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
        for task in ("p_s", "p_i")
    ]
    return pd.concat(rows) if rows else pd.DataFrame(columns=["model", "task", "n", "value"])


def narrower_than(fits: dict[str, Capacity], narrower: str, wider: str) -> dict[str, Any]:
    """Evidence on a claim that orders two of the paper's models by their ball mass."""
    masses = {model: fit.b for model, fit in fits.items()}
    both = narrower in fits and wider in fits
    found = (
        f"Fitted $b$: {listed(masses)}."
        if both
        else "It needs those two models, each above chance."
    )
    return {"found": found, "both": both} | (
        {"narrower": masses[narrower], "wider": masses[wider]} if both else {}
    )


def decays(fits: dict[str, Decay | None], unit: str) -> pd.DataFrame:
    """A row of text for each subject."""
    rows = [
        [
            short(name),
            *([f"{fit.length:.0f}", f"{fit.noise:.2f}", f"{fit.reach:.0f}"] if fit else _NO_FIT),
        ]
        for name, fit in fits.items()
    ]
    return pd.DataFrame(rows, columns=["subject", f"1/μ, {unit}", "Δ", f"ln(1/Δ)/μ, {unit}"])


def capacities(fits: dict[str, Capacity | None]) -> pd.DataFrame:
    """A row of text for each subject."""
    rows = [
        [short(name), *(map(str, (fit.b, fit.noisy_b, fit.noise)) if fit else _NO_FIT)]
        for name, fit in fits.items()
    ]
    return pd.DataFrame(rows, columns=["subject", "b by Eq. 8", "b with a floor", "Δ"])


def decay_recovery(task: Task, length: float, noise: float, **values: Any) -> pd.DataFrame:
    """How well `decay` finds a simulated subject's kernel."""
    fits = [decay(task.simulate(length, noise, seed=seed, **values)) for seed in range(_RUNS)]
    return _recovery(fits, length=("1/μ", length), noise=("Δ", noise))


def capacity_recovery(
    task: Task, resolution: float, noise: float, mass: float, **values: Any
) -> pd.DataFrame:
    """How well `capacity` finds a simulated subject's noise, and the `mass` of its ball."""
    runs = (task.simulate(resolution, noise, seed=seed, **values) for seed in range(_RUNS))
    fits = [capacity(per_trial(table)) for table in runs]
    return _recovery(
        fits, b=("b by Eq. 8", mass), noisy_b=("b with a floor", mass), noise=("Δ", noise)
    )


def _recovery(fits: list[Any], **planted: tuple[str, float]) -> pd.DataFrame:
    """A row for each field of the fits. A run that got no fit covers nothing."""
    rows = []
    for field, (name, truth) in planted.items():
        found = [getattr(one, field) for one in fits if one]
        covered = sum(one.low <= truth <= one.high for one in found)
        median = np.median([one.value for one in found])
        rows.append([name, truth, median, f"{covered} of {len(fits)}"])
    return pd.DataFrame(
        rows, columns=["simulated subject", "planted", "median fit", "intervals that cover it"]
    )
