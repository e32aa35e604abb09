"""The kernels that are fitted, each as a function of parameters on a scale that suits a search."""

from dataclasses import dataclass

import numpy as np

from semres.checks import Floats
from semres.choices.trials import Trials, sums_by
from semres.scoring import kernels

WITH_FLOOR = {**kernels.KERNELS, "gaussian": kernels.gaussian}
WITHOUT_FLOOR = {
    "exponential, no floor": kernels.exponential,
    "gaussian, no floor": kernels.gaussian,
    "power law": kernels.power_law,
}
FREE = "free"
NAMES = (*WITH_FLOOR, *WITHOUT_FLOOR, FREE)

LEAST_NOISE = 1e-12  # stands for 0
# The search is over ln(Δ + this): on the scale of ln Δ it could never come back from 0.
_NOISE_SHIFT = 1e-4
_LEAST_SIMILARITY = 1e-200  # so that no choice is impossible
_DIFFERENCE = 1e-6  # the step of a numerical derivative
_KNOTS = 4, 40  # the fewest and the most of a free kernel
_FREE_RANGE = 15.0  # of ln g, either way


def noise_parameter(noise: kernels.Values) -> Floats:
    """The parameter that stands for a floor."""
    return np.log(np.add(noise, _NOISE_SHIFT))


@dataclass(frozen=True)
class Formula:
    """A kernel whose parameters are ln ε and then any floor or exponent.

    A step's first parameter is ε itself, which may be 0.
    """

    name: str
    levels: Floats

    @property
    def bounds(self) -> Floats:
        """The least and the greatest value of each parameter, a pair to a row."""
        shortest = self.levels[self.levels > 0][0]
        resolution = np.log([shortest / 1000, self.levels[-1] * 1000])
        if self.name == "step":
            resolution = self.levels[[0, -1]]
        if self.name in WITH_FLOOR:
            return np.array([resolution, noise_parameter(np.array([LEAST_NOISE, 1]))])
        if self.name == "power law":
            return np.array([resolution, np.log([1e-3, 1e3])])
        return np.array([resolution])

    def starts(self) -> list[Floats]:
        """Sets of starting points, a point to a row. A search begins at the best of each set."""
        positive = self.levels[self.levels > 0]
        lengths = np.log(np.geomspace(np.quantile(positive, 0.005) / 2, positive[-1], 16))
        if self.name in WITH_FLOOR:
            seconds = noise_parameter(np.array([0.003, 0.08, 0.5]))
        elif self.name == "power law":
            seconds = np.log([0.5, 3])
        else:
            return [lengths[:, None]]
        return [np.column_stack([lengths, np.full(len(lengths), second)]) for second in seconds]

    def arguments(self, parameters: Floats) -> tuple[float, float]:
        """The resolution, and the floor or the exponent, as the kernel's function takes them."""
        resolution = parameters[0] if self.name == "step" else np.exp(parameters[0])
        if self.name in WITH_FLOOR:
            return resolution, np.exp(parameters[1]) - _NOISE_SHIFT
        return resolution, np.exp(parameters[1]) if self.name == "power law" else 0.0

    def similarity(self, parameters: Floats, distance: Floats) -> Floats:
        """g at each distance."""
        kernel = (WITH_FLOOR | WITHOUT_FLOOR)[self.name]
        return kernel(distance, *self.arguments(parameters)) + _LEAST_SIMILARITY

    def gradient(self, parameters: Floats, by_similarity: Floats) -> Floats:
        """The chain rule: from a gradient with respect to g at the levels, to the parameters'."""
        slopes = [
            self.similarity(parameters + shift, self.levels)
            - self.similarity(parameters - shift, self.levels)
            for shift in np.eye(len(parameters)) * _DIFFERENCE
        ]
        return np.array(slopes) @ by_similarity / (2 * _DIFFERENCE)


@dataclass(frozen=True)
class Free:
    """A kernel of any shape: ln g is linear between knots, and 0 at the first.

    The parameters are ln g at the other knots, each times its `precision`. That makes the
    likelihood about equally curved in all of them, and the search several times shorter.
    """

    levels: Floats
    knots: Floats
    precision: Floats
    name: str = FREE

    @classmethod
    def of(cls, trials: Trials) -> "Free":
        """More choices get more knots, which lie closest together at short distances."""
        levels = knots = trials.levels
        count = int(np.clip(np.sqrt(trials.weight.sum()) / 5, *_KNOTS))
        if count < len(levels):
            beyond_even = (len(levels) - count) * np.linspace(0, 1, count) ** 2
            knots = levels[np.arange(count) + beyond_even.round().astype(int)]
        chosen = _at_knots(knots, levels, sums_by(trials.level, trials.chosen))
        return cls(levels, knots, np.sqrt((chosen[1:] + 1) / (chosen.max() + 1)))

    @property
    def bounds(self) -> Floats:
        """The least and the greatest value of each parameter, a pair to a row."""
        return np.outer(self.precision, [-_FREE_RANGE, _FREE_RANGE])

    def starts(self) -> list[Floats]:
        """One set of one starting point: a flat kernel."""
        return [np.zeros((1, len(self.precision)))]

    def similarity(self, parameters: Floats, distance: Floats) -> Floats:
        """g at each distance; constant outside the knots."""
        return np.exp(np.interp(distance, self.knots, np.append(0, parameters / self.precision)))

    def gradient(self, parameters: Floats, by_similarity: Floats) -> Floats:
        """The chain rule: from a gradient with respect to g at the levels, to the parameters'."""
        by_log = by_similarity * self.similarity(parameters, self.levels)
        return _at_knots(self.knots, self.levels, by_log)[1:] / self.precision


Family = Formula | Free


def family_of(name: str, trials: Trials) -> Family:
    """The kernel of this name, for the distances of these trials."""
    return Free.of(trials) if name == FREE else Formula(name, trials.levels)


def _at_knots(knots: Floats, levels: Floats, values: Floats) -> Floats:
    """Share each level's value between the knots on either side: the transpose of `np.interp`."""
    part, left = np.modf(np.interp(levels, knots, np.arange(len(knots))))
    both = np.concatenate([left, left + 1]).astype(int)
    return sums_by(both, np.concatenate([values * (1 - part), values * part]))[: len(knots)]
