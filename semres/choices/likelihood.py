"""The likelihood of Luce's rule with a position bias, and its maximum.

An option is chosen in proportion to g(distance) times the bias of its slot.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csc_array, csr_array

from semres.checks import Floats
from semres.choices.families import Family, Formula, noise_parameter
from semres.choices.trials import Trials, sums_by

_MOST_LOG_BIAS = 10.0
_STEP_NOISES = 0.7, 0.5, 0.3, 0.15, 0.07, 0.03, 0.01, 1e-3, 1e-5  # at which edges are first tried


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

    def split(self, group: int) -> tuple["Likelihood", "Likelihood"]:
        """The likelihoods of all the other groups, and of this one."""
        inside = self.trials.group == group
        options = self.trials.repeated(inside)
        cells = self.offered.indices[options]
        chosen = sums_by(cells, self.trials.chosen[options], self.chosen.size)
        chosen = chosen.reshape(self.chosen.shape)
        return (
            replace(self, weight=self.weight * ~inside, chosen=(self.chosen - chosen).clip(0)),
            replace(self, weight=self.weight * inside, chosen=chosen),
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
        if not point.size:
            return start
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
