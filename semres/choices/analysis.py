"""Test that the choices follow the probe, fit the kernels, and compare them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from semres.checks import Floats, Integers
from semres.choices import adequacy, chance
from semres.choices.choices import Choices
from semres.choices.families import FREE, LEAST_NOISE, WITH_FLOOR, Formula
from semres.choices.fitting import Chooser, Fitted, Likelihood, fit_all, resolution_and_noise
from semres.choices.results import ChoiceFit, Results
from semres.choices.trials import Design, evenly, ratio
from semres.scoring.intervals import UNKNOWN
from semres.scoring.rows import Ranking, rank, score_rows
from semres.scoring.ties import tie_slack
from semres.theory import region

_PLOTTED_DISTANCES = 101
_MOST_PROBES, _MOST_ITEMS = 100, 500  # that stand for the stimuli in the implied scores
_NOTABLE_LOSS = 1e-4  # nats a choice
_UNITS = {180: "degrees", 360: "degrees", 3.14: "radians", 6.28: "radians"}  # by period


def analyse(design: Design, kernels: Sequence[str], intervals: bool, notes: list[str]) -> Choices:
    """Everything that `fit_choices` finds."""
    trials, test = design.trials, chance.compare_with_guesser(design)
    likelihood, sizes = Likelihood.of(trials), design.groups.sum(axis=1)
    held_out = design.groups if intervals else design.groups[:0]
    fitted = fit_all(likelihood, kernels, held_out) if test.outcome == chance.ABOVE else []

    def predictive_loss(fit: Fitted) -> float:
        """Akaike's estimate stands in where nothing is held out."""
        akaike = likelihood.loss(fit.chooser) + len(fit.chooser.parameters)
        return float(fit.held_out.sum() if intervals else akaike)

    fitted.sort(key=predictive_loss)
    floors_first = sorted(fitted, key=lambda fit: fit.chooser.family.name not in WITH_FLOOR)
    distances = trials.levels
    if len(distances) > _PLOTTED_DISTANCES:
        distances = np.linspace(distances[0] ** 0.5, distances[-1] ** 0.5, _PLOTTED_DISTANCES) ** 2
    n, stimuli = np.union1d(2, trials.n), _stimuli(design)
    study = _Study(likelihood, design.slot_names, stimuli, n, distances, sizes)
    described = [study.describe(fit, floors_first[0]) for fit in floors_first]
    fits = [fit for fit in described if fit.kernel in WITH_FLOOR]
    rivals = described[len(fits) :]

    predicted, count_test = test.guesses, None
    if fitted:
        best = fitted[0].chooser
        predicted, parameters = (
            best.probabilities(trials),
            best.parameters.size + best.log_bias.size,
        )
        count_test = adequacy.count_test(design, predicted, parameters)
    results = Results(
        trials=round(trials.weight.sum()),
        blocks=len(design.block_names) if design.is_over_blocks else 0,
        group_sizes=sizes,
        structure_p=test.p,
        fits=fits,
        rivals=rivals,
        n=n,
        scored_on="nothing" if stimuli is None else "stimuli",
        distances=distances,
        accuracy=adequacy.accuracy(design, predicted),
        checks=adequacy.checks(design, predicted),
        notes=notes,
        inputs=design.inputs,
        unit=_UNITS.get(round(design.period, 2), "units of distance"),
        within=trials.within,
        outcome=test.outcome,
        greatest_lead=test.greatest_lead,
        likings=test.likings,
        outcome_over_blocks=test.outcome_over_blocks,
        by_block=test.by_block,
        best=fitted[0].chooser.family.name if fitted else None,
        tied=[fit.chooser.family.name for fit in fitted if _is_tied(fit, fitted[0], sizes)],
        has_floor=_has_floor(fits, rivals),
        count_test=count_test,
    )
    return Choices(results, design, [fit.chooser for fit in fitted])


def _is_tied(fit: Fitted, best: Fitted, sizes: Floats) -> bool:
    """Whether held-out trials fail to show that it is notably worse than the best."""
    if not fit.refits:
        return True
    behind = ratio(fit.held_out - best.held_out, sizes)
    return behind.low <= 0 or behind.value < _NOTABLE_LOSS


def _has_floor(fits: list[ChoiceFit], rivals: list[ChoiceFit]) -> bool:
    """Whether every good kernel has a floor above 0, and every decay with none is clearly worse."""
    good = [fit for fit in fits if not fit.behind_interval[0] > 0]
    is_above_zero = [fit.noise_interval[0] > 0 for fit in good]
    is_worse = [fit.behind_interval[0] > 0 for fit in rivals if fit.kernel != FREE]
    return bool(good) and all(is_above_zero + is_worse)


def _stimuli(design: Design) -> Floats | None:
    """The distances from probes (rows) to all the items, if the input gives them.

    The distances of a few options do not tell how many items there are, or how they are spread.
    """
    if design.items is not None:
        items = design.items.distance.take(evenly(len(design.items.distance), _MOST_ITEMS))
        return items.rows(evenly(len(items), _MOST_PROBES))
    trials = design.trials
    return trials.distance.reshape(len(trials.n), -1) if trials.is_square else None


@dataclass(frozen=True)
class _Study:
    """What the descriptions of all the kernels share."""

    likelihood: Likelihood
    slot_names: list[str]
    stimuli: Floats | None
    n: Integers
    distances: Floats
    sizes: Floats  # the number of choices in each group

    def describe(self, fit: Fitted, first: Fitted) -> ChoiceFit:
        """Everything about one kernel, and how far it is behind the `first`."""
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

        p_s, p_i = self.scores(chooser)
        ends = fit.interval(self.scores).clip(0, 1)
        inside_bound = np.nan
        if fit.refits and self.stimuli is not None:
            floor = region.floor_of(chooser.similarity(np.append(0, self.stimuli)))
            if floor > 10 * LEAST_NOISE:
                inside_bound = region.margin(p_s[0], p_i[0], floor)
        behind = ratio(fit.held_out - first.held_out, self.sizes) if fit.refits else UNKNOWN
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
            position_bias=dict(zip(self.slot_names, chooser.bias.tolist(), strict=False)),
            position_bias_interval=dict(zip(self.slot_names, np.exp(bias_ends.T), strict=False)),
            p_s=p_s,
            p_i=p_i,
            p_s_interval=ends[:, 0],
            p_i_interval=ends[:, 1],
            inside_bound=inside_bound,
            similarity=chooser.similarity(self.distances),
        )

    def scores(self, chooser: Chooser) -> Floats:
        """The rows p_S and p_I, for each n, of the chooser's kernel without its position bias."""
        if self.stimuli is None:
            return np.full((2, len(self.n)), np.nan)
        probes, items = self.stimuli.shape
        similarity, own = chooser.similarity(self.stimuli), chooser.similarity(np.zeros(probes))
        mass = np.full(items, 1 / items)
        return score_rows(similarity, self._ranking, mass, own, self.n).mean(axis=1)

    @cached_property
    def _ranking(self) -> Ranking:
        assert self.stimuli is not None
        return rank(self.stimuli, tie_slack(self.stimuli))
