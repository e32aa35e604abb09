"""Fitting the two rules that lapse: Luce's, and an observer who picks the nearest to a noisy probe.

The notebook defines both. In each, a share `lapse` of the trials are guesses.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from semres.checks import Floats, Integers


@dataclass(frozen=True)
class Cells:
    """For each option, the errors from `low` to `high` that make it the nearest.

    `twins` is the number of options of that value, which share the cell, and `n` that of all options.
    """

    low: Floats
    high: Floats
    twins: Floats
    n: int
    period: float

    @classmethod
    def of(cls, probes: Floats, options: Floats, period: float) -> "Cells":
        """From a probe and a row of options for each trial. `period` is 0 on a line."""
        gap = options[:, None, :] - options[:, :, None]  # from each option to each other
        offset = options - probes[:, None]
        if period:
            offset = (offset + period / 2) % period - period / 2
        up, down = (gap % period, -gap % period) if period else (gap, -gap)
        above, below = (np.where(way > 0, way, period or np.inf).min(axis=2) for way in (up, down))
        twins = (up == 0).sum(axis=2).astype(float)
        return cls(offset - below / 2, offset + above / 2, twins, options.shape[1], period)

    def pooled(self, chosen: Floats, fold: Integers) -> tuple["Cells", Floats]:
        """The distinct cells that were chosen, and how often in each fold (a fold to a row)."""
        trial, _ = places = np.nonzero(chosen)
        rows = np.column_stack([self.low[places], self.high[places], self.twins[places]])
        distinct, cell = np.unique(rows, axis=0, return_inverse=True)
        counts = np.zeros((fold.max() + 1, len(distinct)))
        np.add.at(counts, (fold[trial], cell.ravel()), chosen[places])
        low, high, twins = distinct.T
        return Cells(low, high, twins, self.n, self.period), counts


Observer = Callable[[Cells, float, float], Floats]  # from spread and lapse, each option's chance


def observer_loss(
    observer: Observer, cells: Cells, chosen: Floats, spread: float, lapse: float
) -> float:
    """Minus the log-likelihood of each option's share in `chosen`, in nats a choice."""
    return float(-(chosen * np.log(observer(cells, spread, lapse))).sum() / chosen.sum())


def fit_observer(observer: Observer, cells: Cells, chosen: Floats) -> tuple[float, float]:
    """The likeliest spread and lapse rate."""
    edges = np.abs(cells.low[np.isfinite(cells.low)])
    scale = np.median(edges[edges > 0])
    best = minimize(
        lambda logs: observer_loss(observer, cells, chosen, *np.exp(logs)),
        np.log([scale / 2, 0.1]),
        bounds=np.log([[scale / 1000, scale * 100], [1e-9, 1]]),
        options={"ftol": 1e-12},
    )
    spread, lapse = np.exp(best.x)
    return float(spread), float(lapse)


# From the options' distances, a resolution, an exponent, a floor and a lapse, each option's chance.
LapsingRule = Callable[[Floats, float, float, float, float], Floats]


def lapsing_rule_losses(
    rule: LapsingRule, distance: Floats, chosen: Floats, fold: Integers
) -> Floats:
    """Each fold's loss in nats a choice, under the parameters that are likeliest without it."""
    trial, option = np.nonzero(chosen)
    rows = np.sort(distance[trial], axis=1)
    place = (rows < distance[trial, option][:, None]).sum(axis=1)
    distinct, cell = np.unique(np.column_stack([place, rows]), axis=0, return_inverse=True)
    counts = np.zeros((fold.max() + 1, len(distinct)))
    np.add.at(counts, (fold[trial], cell.ravel()), chosen[trial, option])
    picked = np.arange(len(distinct)), distinct[:, 0].astype(int)
    scale = np.median(distance[distance > 0])
    bounds = np.log(np.array([[scale / 100, scale * 100], [0.1, 10], [1e-6, 1], [1e-6, 1]]))

    def loss(logs: Floats, count: Floats) -> float:
        return float(-count @ np.log(rule(distinct[:, 1:], *np.exp(logs))[picked]) / count.sum())

    def fit(start: Floats, count: Floats) -> Floats:
        return minimize(loss, start, (count,), bounds=bounds, options={"ftol": 1e-10}).x

    total = counts.sum(axis=0)
    # A floor and a lapse explain the same errors, so the search starts once from each.
    starts = np.log([[scale / 4, 1, 0.1, 0.01], [scale / 4, 1, 0.01, 0.1]])
    best = min((fit(start, total) for start in starts), key=lambda logs: loss(logs, total))
    return np.array([loss(fit(best, total - own), own) for own in counts])
