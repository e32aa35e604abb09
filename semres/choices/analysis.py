"""Test that distance matters, fit the kernels, and compare them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from semres.checks import Floats, Integers
from semres.choices import adequacy
from semres.choices.alignment import Design
from semres.choices.families import LEAST_NOISE, WITH_FLOOR, Formula, flat
from semres.choices.fitting import Fitted, fit_all, resolution_and_noise
from semres.choices.likelihood import Chooser, Likelihood
from semres.choices.results import ChoiceFit, Results
from semres.choices.trials import ratio, sums_by
from semres.scoring.intervals import UNKNOWN
from semres.theory import region

SIGNIFICANCE = 0.01
_PLOTTED_DISTANCES = 101


def analyse(
    design: Design, kernels: Sequence[str], intervals: bool, notes: list[str]
) -> tuple[Results, list[Chooser]]:
    """The results, and the chooser behind each of their fits and rivals, in that order."""
    trials = design.trials
    likelihood = Likelihood.of(trials)
    guesses = likelihood.best(flat(trials)).probabilities(trials)
    _, structure_p = adequacy.lead_over(trials, guesses)
    fitted = fit_all(likelihood, kernels, intervals) if structure_p < SIGNIFICANCE else []

    def rank(fit: Fitted) -> tuple[bool, float]:
        loss = fit.held_out.sum() if intervals else likelihood.loss(fit.chooser)
        return fit.chooser.family.name not in WITH_FLOOR, loss

    fitted.sort(key=rank)
    distances = trials.levels
    if len(distances) > _PLOTTED_DISTANCES:
        distances = np.linspace(distances[0] ** 0.5, distances[-1] ** 0.5, _PLOTTED_DISTANCES) ** 2
    sizes = sums_by(trials.group, trials.weight)
    study = _Study(design, likelihood, np.union1d(2, trials.n), distances, sizes)
    fits = [study.describe(fit, fitted[0]) for fit in fitted]

    predicted = fitted[0].chooser.probabilities(trials) if fitted else guesses
    checks = adequacy.checks(trials, predicted)
    results = Results(
        trials=round(trials.weight.sum()),
        blocks=design.blocks,
        group_sizes=sizes,
        structure_p=structure_p,
        fits=[fit for fit in fits if fit.kernel in WITH_FLOOR],
        rivals=[fit for fit in fits if fit.kernel not in WITH_FLOOR],
        n=study.n,
        scored_on="stimuli" if design.are_stimuli_known else "distances",
        distances=distances,
        accuracy=_accuracy(adequacy.accuracy_by_n(trials, predicted)),
        checks=pd.DataFrame(
            {"by": by} | _as_row(cell) for by, cells in checks.items() for cell in cells
        ),
        notes=notes,
    )
    return results, [fit.chooser for fit in fitted]


@dataclass(frozen=True)
class _Study:
    """What the descriptions of all the kernels share."""

    design: Design
    likelihood: Likelihood
    n: Integers
    distances: Floats
    sizes: Floats  # the number of choices in each group

    def describe(self, fit: Fitted, best: Fitted) -> ChoiceFit:
        """Everything about one kernel."""
        chooser, family = fit.chooser, fit.chooser.family
        resolution, noise = np.full((2, 3), np.nan)
        replicates = np.full((len(fit.refits), 2), np.nan)
        exponent = np.nan
        if isinstance(family, Formula):
            for row, refit in zip(replicates, fit.refits, strict=True):
                row[:] = family.arguments(refit.parameters)
            if family.name in WITH_FLOOR:
                resolution, noise = resolution_and_noise(self.likelihood, fit, family)
            else:
                resolution[0], second = family.arguments(chooser.parameters)
                noise[0] = replicates[:, 1] = 0
                exponent = second or np.nan

        stimuli = self.design.stimuli
        p_s, p_i = stimuli.scores(chooser, self.n)
        ends = fit.interval(lambda refit: stimuli.scores(refit, self.n)).clip(0, 1)
        floor = region.floor_of(chooser.similarity(np.append(0, stimuli.distance)))
        has_bound = fit.refits and floor > 10 * LEAST_NOISE
        behind = ratio(fit.held_out - best.held_out, self.sizes) if fit.refits else UNKNOWN
        bias_ends = fit.interval(lambda refit: np.log(refit.bias))
        return ChoiceFit(
            kernel=family.name,
            resolution=float(resolution[0]),
            resolution_interval=resolution[1:],
            noise=float(noise[0]),
            noise_interval=noise[1:],
            exponent=float(exponent),
            replicates=replicates,
            loss=self.likelihood.loss(chooser) / self.sizes.sum(),
            held_out_loss=fit.held_out.sum() / self.sizes.sum() if fit.refits else np.nan,
            group_losses=fit.held_out / self.sizes[: len(fit.refits)],
            behind=behind.value,
            behind_interval=np.array([behind.low, behind.high]),
            position_bias=dict(zip(self.design.slots, chooser.bias.tolist(), strict=False)),
            position_bias_interval=dict(zip(self.design.slots, np.exp(bias_ends.T), strict=False)),
            p_s=p_s,
            p_i=p_i,
            p_s_interval=ends[:, 0],
            p_i_interval=ends[:, 1],
            inside_bound=region.margin(p_s[0], p_i[0], floor) if has_bound else np.nan,
            similarity=chooser.similarity(self.distances),
        )


def _as_row(cell: adequacy.Cell) -> dict[str, float]:
    low, high = np.clip([cell.observed.low, cell.observed.high], 0, 1)
    return {
        "at": cell.at,
        "count": round(cell.weight),
        "observed": cell.observed.value,
        "low": low,
        "high": high,
        "predicted": cell.predicted,
        "p": cell.p,
    }


def _accuracy(cells: list[adequacy.Cell]) -> pd.DataFrame:
    return (
        pd.DataFrame(map(_as_row, cells))
        .rename(columns={"at": "n"})
        .round({"n": 0})
        .astype({"n": int})
    )
