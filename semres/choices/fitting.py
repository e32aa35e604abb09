"""Each kernel fitted to all trials and again without each group, and the intervals from that.

The refits serve twice: they are the jackknife's replicates, and each is scored on the group that
it did not see.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq

from semres.checks import Floats
from semres.choices.families import LEAST_NOISE, Formula, family_of
from semres.choices.likelihood import Chooser, Likelihood
from semres.choices.trials import Trials
from semres.scoring.intervals import jackknife_error, t_interval

# How far the loss may rise within a 95% interval: χ²/2 for a smooth parameter, and for the place
# of a jump the solution of (1 − exp(−x))² = 0.95.
_SMOOTH_RISE = 1.92
_EDGE_RISE = 3.68
_VAGUE = 1.5  # the ratio of the ends of ε's interval, past which choices count as few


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


def fit_all(likelihood: Likelihood, names: Sequence[str], refit: bool) -> list[Fitted]:
    """Fit the kernels of these names."""
    best = [likelihood.best(family_of(name, likelihood.trials)) for name in names]
    groups = likelihood.trials.groups if refit else 0
    fits = [Fitted(chooser, [], np.zeros(groups)) for chooser in best]
    for group in range(groups):
        others, left_out = likelihood.split(group)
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
        chosen = likelihood.trials.chosen
        # A line's loss has a kink at every distance, and the refits stop at the nearest one.
        is_rough = family.name == "linear" or resolution[1] > _VAGUE * resolution[0]
        is_vague = is_rough and (chosen == chosen.round()).all()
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
    nearest = trials.distance[trials.starts[:-1]]
    return bool(chooser.similarity(nearest.max()) < 1e6 * LEAST_NOISE)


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
