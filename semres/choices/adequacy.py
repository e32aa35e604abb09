"""What was observed beside what a chooser predicts, and the test that distance matters at all."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr

from semres.checks import Floats, Integers
from semres.choices.trials import Trials, ratio
from semres.scoring.intervals import Estimate, t_interval

_BINS = 8
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Cell:
    """A share of choices in one part of the data. `at` is the part's mean n, distance or margin."""

    at: float
    weight: float
    observed: Estimate
    predicted: float
    residual: Estimate  # observed minus predicted
    p: float  # two-sided, that the residual is only noise


def accuracy_by_n(trials: Trials, probabilities: Floats) -> list[Cell]:
    """How often the nearest option was chosen, for each number of options."""
    return _accuracy_cells(trials, probabilities, trials.n.astype(float), trials.n)


def checks(trials: Trials, probabilities: Floats) -> dict[str, list[Cell]]:
    """Three views of a fit.

    "distance": how often an option at some distance was chosen. "nearest": accuracy against the
    distance of the nearest option. "margin": accuracy against how much farther the next one was.
    A kernel can fit the first and miss the others, if choices do not follow Luce's rule.
    """
    weight = trials.repeated(trials.weight)
    nearest = trials.distance[trials.starts[:-1]]
    margin = trials.distance[trials.starts[:-1] + 1] - nearest
    return {
        "distance": _cells(
            _binned(trials.distance, 2 * _BINS),
            trials.repeated(trials.group),
            np.array([weight, weight * trials.distance, trials.chosen, weight * probabilities]),
        ),
        "nearest": _accuracy_cells(trials, probabilities, nearest, _binned(nearest, _BINS)),
        "margin": _accuracy_cells(trials, probabilities, margin, _binned(margin, _BINS)),
    }


def lead_over(trials: Trials, probabilities: Floats) -> tuple[Cell, float]:
    """Accuracy beside that of a chooser who ignores distance, and a one-sided p for its lead."""
    everything = np.zeros(len(trials.n), dtype=int)
    (cell,) = _accuracy_cells(trials, probabilities, trials.n.astype(float), everything)
    return cell, cell.p / 2 if cell.residual.value > 0 else 1 - cell.p / 2


def _accuracy_cells(
    trials: Trials, probabilities: Floats, values: Floats, part: Integers
) -> list[Cell]:
    weight = trials.weight
    observed, predicted = trials.correct(trials.chosen), weight * trials.correct(probabilities)
    return _cells(part, trials.group, np.array([weight, weight * values, observed, predicted]))


def _cells(part: Integers, group: Integers, terms: Floats) -> list[Cell]:
    """A cell for each part that occurs. `terms` has the rows weight, at, observed and predicted."""
    shape = part.max() + 1, group.max() + 1
    place = np.ravel_multi_index((part, group), shape)
    sums = np.array([np.bincount(place, term, np.prod(shape)).reshape(shape) for term in terms])
    cells = []
    for weight, at, observed, predicted in sums.swapaxes(0, 1)[sums[0].any(axis=1)]:
        total, residual = weight.sum(), ratio(observed - predicted, weight)
        p = _p_value(residual, int(np.count_nonzero(weight)))
        share = ratio(observed, weight)
        cells.append(Cell(at.sum() / total, total, share, predicted.sum() / total, residual, p))
    return cells


def _p_value(estimate: Estimate, groups: int) -> float:
    """Two-sided, that the true value is 0; 1 where there is no interval to say otherwise."""
    if groups < 2 or abs(estimate.value) < _ROUNDING:
        return 1.0
    error = (estimate.high - estimate.value) / t_interval(0, 1, groups).high
    return float(2 * stdtr(groups - 1, -abs(estimate.value) / max(error, _ROUNDING**2)))


def _binned(values: Floats, bins: int) -> Integers:
    """Bins from 0 up, narrowest at the low end where kernels change most. Zero has its own."""
    rounded = np.round(values / (values.max() or 1), 9)
    edges = np.quantile(rounded, np.linspace(0, 1, bins + 1)[1:] ** 1.5, method="higher")
    return np.searchsorted(np.union1d(0, edges), rounded)
