"""The likelihood of Luce's rule, its maximum for each kernel, and the intervals round that.

An option is chosen in proportion to g(distance) times the bias of its slot. Each kernel is fitted
to all the trials, and again without each group. The refits serve twice: they are the jackknife's
replicates, and each is scored on the group that it did not see.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq, minimize
from scipy.sparse import csc_array, csr_array

from semres.checks import Floats
from semres.choices.families import LEAST_NOISE, Family, Formula, family_of, noise_parameter
from semres.choices.trials import Trials, sums_by
from semres.scoring.intervals import jackknife_error, t_interval

_MOST_LOG_BIAS = 10.0
_STEP_NOISES = 0.7, 0.5, 0.3, 0.15, 0.07, 0.03, 0.01, 1e-3, 1e-5  # at which edges are first tried
# How far the loss may rise within a 95% interval: χ²/2 for a smooth parameter, and for the place
# of a jump the solution of (1 − exp(−x))² = 0.95.
_SMOOTH_RISE = 1.92
_EDGE_RISE = 3.68
_VAGUE = 1.5  # the ratio of the ends of ε's interval, past which choices count as few


@dataclass(frozen=True)
class Chooser:
    """A kernel's family with values for its parameters, and the ln bias of each slot but the first."""

    family: Family
    parameters: Floats
    log_bias: Floats

    @property
    def bias(self) -> Floats:
        """The bias of each slot; 1 for the first."""
        return np.exp(np.append(0, self.log_bias))

    def similarity(self, distance: Floats) -> Floats:
        """g at each distance."""
        return self.family.similarity(self.parameters, distance)

    def probabilities(self, trials: Trials) -> Floats:
        """The chance of each option within its trial."""
        appeal = self.similarity(trials.levels)[trials.level] * self.bias[trials.slot]
        return appeal / trials.repeated(trials.total(appeal))

    def having(self, index: int, value: float) -> "Chooser":
        """The same chooser with one of the kernel's parameters changed."""
        parameters = self.parameters.copy()
        parameters[index] = value
        return replace(self, parameters=parameters)


@dataclass(frozen=True)
class Likelihood:
    """Minus the log-likelihood of some of the trials, in nats: the loss."""

    trials: Trials
    offered: csr_array  # how often each trial offers each pair of level and slot
    weight: Floats  # the number of choices in each trial; 0 for one that is left out
    chosen: Floats  # how often an option was chosen at each level (rows) and slot (columns)

    @classmethod
    def of(cls, trials: Trials) -> "Likelihood":
        """The likelihood of all the trials."""
        shape = len(trials.levels), int(trials.slot.max()) + 1
        cell = np.ravel_multi_index((trials.level, trials.slot), shape).astype(np.int32)
        offered = csr_array(
            (np.ones(len(cell)), cell, trials.starts.astype(np.int32)),
            shape=(len(trials.n), shape[0] * shape[1]),
        )
        chosen = sums_by(cell, trials.chosen, offered.shape[1]).reshape(shape)
        return cls(trials, offered, trials.weight, chosen)

    def split(self, part: Floats) -> tuple["Likelihood", "Likelihood"]:
        """The likelihoods of the other choices, and of a `part`, given as a count for each option."""
        weight = self.trials.total(part)
        chosen = sums_by(self.offered.indices, part, self.chosen.size).reshape(self.chosen.shape)
        return (
            replace(self, weight=self.weight - weight, chosen=(self.chosen - chosen).clip(0)),
            replace(self, weight=weight, chosen=chosen),
        )

    def loss(self, chooser: Chooser) -> float:
        """The chooser's loss, summed over the choices."""
        return self._evaluate(chooser.similarity(self.trials.levels), chooser.bias)[0]

    def best(self, family: Family) -> Chooser:
        """The likeliest chooser of a family, searched from several starting points."""
        unbiased = np.zeros(self.chosen.shape[1] - 1)
        if isinstance(family, Formula) and family.name == "step":
            tried = [
                Chooser(family, np.array([0, noise_parameter(noise)]), unbiased)
                for noise in _STEP_NOISES
            ]
            starts = sorted(map(self._with_best_edge, tried), key=self.loss)[:3]
        else:
            starts = [
                min((Chooser(family, point, unbiased) for point in points), key=self.loss)
                for points in family.starts()
            ]
        return min(map(self.improved, starts), key=self.loss)

    def improved(self, start: Chooser) -> Chooser:
        """The maximum that is reached from `start`."""
        if start.family.name != "step":
            return self.descended(start)
        # A step's loss has no slope in ε, so ε and the other parameters take turns.
        chooser = self.descended(start)
        while self.loss(moved := self._with_best_edge(chooser)) < self.loss(chooser) - 1e-9:
            chooser = self.descended(moved)
        return chooser

    def descended(self, start: Chooser, fixed: int | None = None) -> Chooser:
        """Follow the gradient, without moving the parameter `fixed` or the edge of a step."""
        family, count = start.family, len(start.parameters)
        point = np.concatenate([start.parameters, start.log_bias])
        bias_bounds = np.tile([-_MOST_LOG_BIAS, _MOST_LOG_BIAS], (len(start.log_bias), 1))
        bounds = np.vstack([family.bounds, bias_bounds])
        is_free = np.arange(len(point)) != fixed
        is_free[0] &= family.name != "step"
        bounds[~is_free] = point[~is_free, None]
        choices = self.weight.sum()

        def mean_loss(point: Floats) -> tuple[float, Floats]:
            chooser = Chooser(family, point[:count], point[count:])
            similarity, bias = chooser.similarity(self.trials.levels), chooser.bias
            loss, totals = self._evaluate(similarity, bias)
            exposure = (self._offered_by_cell @ (self.weight / totals)).reshape(self.chosen.shape)
            surplus = exposure * similarity[:, None] * bias - self.chosen  # expected minus seen
            by_kernel = family.gradient(chooser.parameters, surplus.sum(axis=1) / similarity)
            gradient = np.concatenate([by_kernel, surplus.sum(axis=0)[1:]])
            return loss / choices, gradient * is_free / choices

        options = {"ftol": 1e-13, "gtol": min(1e-4 / np.sqrt(choices), 1e-6), "maxiter": 200}
        end = minimize(mean_loss, point, jac=True, bounds=bounds, options=options).x
        return Chooser(family, end[:count], end[count:])

    def edge_losses(self, step: Chooser) -> Floats:
        """A step's loss with its edge at each level but the last, up to one constant.

        As the edge moves out, options pass inside it one by one: so one running sum gives all.
        """
        trials = self.trials
        noise = float(step.similarity(np.array(np.inf)))
        bias = step.bias[trials.slot]
        nearer = bias.cumsum() - bias
        nearer -= trials.repeated(nearer[trials.starts[:-1]])
        before = noise * trials.repeated(trials.total(bias)) + (1 - noise) * nearer
        rise = trials.repeated(self.weight) * np.log1p((1 - noise) * bias / before)
        changes = np.bincount(trials.level, rise) + np.log(noise) * self.chosen.sum(axis=1)
        return changes.cumsum()[:-1]

    @cached_property
    def _offered_by_cell(self) -> csc_array:
        return self.offered.T

    @cached_property
    def _chosen_by_slot(self) -> Floats:
        return self.chosen.sum(axis=0)

    def _with_best_edge(self, step: Chooser) -> Chooser:
        return step.having(0, self.trials.levels[self.edge_losses(step).argmin()])

    def _evaluate(self, similarity: Floats, bias: Floats) -> tuple[float, Floats]:
        """The loss, and the denominator of Luce's rule in each trial."""
        totals = self.offered @ np.outer(similarity, bias).ravel()
        numerators = np.log(similarity) @ self.chosen + np.log(bias) * self._chosen_by_slot
        return float(np.einsum("i,i", self.weight, np.log(totals)) - numerators.sum()), totals


@dataclass(frozen=True)
class Fitted:
    """One kernel's likeliest chooser. Without intervals there are no refits and no held-out losses."""

    chooser: Chooser
    refits: list[Chooser]  # each without one group
    held_out: Floats  # each group's summed loss under the refit that did not see it

    def interval(self, statistic: Callable[[Chooser], ArrayLike]) -> Floats:
        """The jackknife's 95% intervals of a statistic, with [low, high] along a new first axis."""
        values = np.asarray(statistic(self.chooser), dtype=float)
        if not self.refits:
            return np.full((2, *values.shape), np.nan)
        errors = jackknife_error(np.array([statistic(refit) for refit in self.refits]))
        half = t_interval(0, 1, len(self.refits)).high * errors
        return np.array([values - half, values + half])


def fit_all(likelihood: Likelihood, names: Sequence[str], groups: csr_array) -> list[Fitted]:
    """Fit the kernels of these names, and again without the choices in each row of `groups`."""
    best = [likelihood.best(family_of(name, likelihood.trials)) for name in names]
    fits = [Fitted(chooser, [], np.zeros(groups.shape[0])) for chooser in best]
    for group in range(groups.shape[0]):
        others, left_out = likelihood.split(groups[[group]].toarray()[0])
        for fit in fits:
            fit.refits.append(others.improved(fit.chooser))
            fit.held_out[group] = left_out.loss(fit.refits[-1])
    return fits


def resolution_and_noise(likelihood: Likelihood, fit: Fitted, family: Formula) -> Floats:
    """For a kernel with a floor, the rows ε and Δ, each as value, low and high.

    A jackknife sees no doubt in a parameter that rests at a limit or on a plateau, and too
    little if choices are few. Then the intervals are widened to every value that the likelihood
    cannot reject. An end of ε that the trials do not fix is 0 or infinite.
    """
    chooser, levels = fit.chooser, likelihood.trials.levels
    values = np.array(family.arguments(chooser.parameters))
    ends = fit.interval(lambda refit: (refit.parameters[0], family.arguments(refit.parameters)[1]))
    (low, high), noise = ends.T
    with np.errstate(over="ignore"):
        resolution = np.array([low, high]) if family.name == "step" else np.exp([low, high])

    if fit.refits:
        is_seen = levels[levels > 0][0] < resolution[0] and resolution[1] < levels[-1]
        # A line's loss has a kink at every distance, and the refits stop at the nearest one.
        is_rough = family.name == "linear" or resolution[1] > _VAGUE * resolution[0]
        is_vague = is_rough and likelihood.trials.are_counts
        if family.name == "step":
            resolution = _hull(resolution.clip(0), _likely_edges(likelihood, chooser))
        if is_vague or not (is_seen and noise[0] > 10 * LEAST_NOISE):
            likely = _likely_extremes(likelihood, chooser)
            lengths, floors = np.transpose([family.arguments(end.parameters) for end in likely])
            noise = _hull(noise, floors)
            if family.name != "step":
                logs = np.array([end.parameters[0] for end in likely])
                is_open = [logs.min(), logs.max()] == family.bounds[0]
                is_open[0] |= _rests_on_least_noise(likelihood.trials, chooser)
                resolution = np.where(is_open, [0, np.inf], _hull(resolution, lengths))

    floors = np.append(values[1], noise).clip(0, 1)
    return np.array([[values[0], *resolution], np.where(floors < 10 * LEAST_NOISE, 0, floors)])


def _hull(first: Floats, second: Floats) -> Floats:
    """The shortest interval that holds all the values of both."""
    values = np.concatenate([first, second])
    return np.array([values.min(), values.max()])


def _rests_on_least_noise(trials: Trials, chooser: Chooser) -> bool:
    """Whether ε would be smaller with a floor of exactly 0, as for a chooser who never errs."""
    return bool(chooser.similarity(trials.nearest.max()) < 1e6 * LEAST_NOISE)


def _likely_edges(likelihood: Likelihood, step: Chooser) -> Floats:
    """The range of a step's ε. The edge could lie anywhere before the next distance that occurs."""
    trials = likelihood.trials
    losses = likelihood.edge_losses(step)
    first, last = np.flatnonzero(losses <= losses.min() + _EDGE_RISE)[[0, -1]]
    inside = (trials.level >= first) & (trials.level <= last + 1)
    return np.array([trials.distance[inside].min(), trials.distance[inside].max()])


def _likely_extremes(likelihood: Likelihood, best: Chooser) -> list[Chooser]:
    """The choosers at the ends of each parameter's 95% interval by its profile likelihood."""
    ceiling = likelihood.loss(best) + _SMOOTH_RISE

    def held_at(value: float, index: int, start: Chooser) -> Chooser:
        return likelihood.descended(start.having(index, value), index)

    def excess(value: float, index: int, start: Chooser) -> float:
        return likelihood.loss(held_at(value, index, start)) - ceiling

    def end(index: int, bound: float) -> Chooser:
        """Walk towards the bound in growing strides, so that each search starts near its answer."""
        inner, stride = best, 0.2
        while (here := inner.parameters[index]) != bound:
            there = bound if abs(bound - here) < stride else here + np.sign(bound - here) * stride
            outer = held_at(there, index, inner)
            if likelihood.loss(outer) > ceiling:
                return held_at(brentq(excess, here, there, (index, inner), 0.005), index, inner)
            inner, stride = outer, 2 * stride
        return inner

    indices = [1] if best.family.name == "step" else [0, 1]
    return [end(index, bound) for index in indices for bound in best.family.bounds[index]]
