"""What was observed, beside what a chooser predicts."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import chdtrc, stdtr, xlogy

from semres.checks import Floats, Integers
from semres.choices.trials import Design, ratio, sums_by
from semres.scoring.intervals import t_interval

_BINS = 8
_ROUNDING = 1e-9
_LEAST_EXPECTED = 5  # choices in a cell of the test of counts; a trial's rarer options are pooled


def accuracy(design: Design, probabilities: Floats) -> pd.DataFrame:
    """How often a nearest option was chosen, for each number of options."""
    n = design.trials.n
    table = _accuracy_in_parts(design, probabilities, n, n).rename(columns={"at": "n"})
    return table.round({"n": 0}).astype({"n": int})


def checks(design: Design, probabilities: Floats) -> pd.DataFrame:
    """Three views of a fit.

    "distance": how often an option at some distance was chosen. "nearest": accuracy against the
    distance of the nearest option. "margin": accuracy against how much farther the next one was.
    A kernel can fit the first and miss the others, if choices do not follow Luce's rule.
    """
    trials = design.trials
    distance, nearest = trials.distance, trials.nearest
    margin = distance[trials.starts[:-1] + 1] - nearest
    bins, ones = (
        _binned(distance, trials.repeated(trials.weight), 2 * _BINS),
        np.ones(len(distance)),
    )
    views = {"distance": _shares(design, probabilities, distance, bins, ones, ones)}
    for by, values in () if trials.within else (("nearest", nearest), ("margin", margin)):
        bins = _binned(values, trials.weight, _BINS)
        views[by] = _accuracy_in_parts(design, probabilities, values, bins)
    return pd.concat(views, names=["by"]).reset_index("by").reset_index(drop=True)


def count_test(design: Design, probabilities: Floats, parameters: int) -> dict[str, float] | None:
    """The G² test of the counts of each response to each repeated trial, as in a confusion matrix.

    None where trials are seldom repeated, or choices are not independent.
    """
    trials, items = design.trials, design.items
    if design.is_over_blocks or not trials.are_counts:
        return None
    row, cell = trials.repeated(np.arange(len(trials.n))), np.arange(len(trials.chosen))
    if items is not None:  # trials with the same probe and options are one row
        offered = trials.total(pd.util.hash_array(items.option + 1))
        row = trials.repeated(
            pd.factorize(pd.util.hash_array(offered) + items.probe.astype("u8"))[0]
        )
        cell = pd.factorize(row * len(items.distance) + items.option)[0]
    expected = trials.repeated(trials.weight) * probabilities
    is_rare = sums_by(cell, expected)[cell] < _LEAST_EXPECTED
    cell, kinds = pd.factorize(np.where(is_rare, -1 - row, cell))
    freedom = len(kinds) - (row.max() + 1) - parameters
    if freedom < 1:
        return None
    seen, expected = sums_by(cell, trials.chosen), sums_by(cell, expected)
    statistic = 2 * float((xlogy(seen, seen) - xlogy(seen, expected)).sum())
    return {
        "g_squared": statistic,
        "degrees_of_freedom": int(freedom),
        "p": float(chdtrc(freedom, max(statistic, 0))),
        "misplaced": float(np.abs(seen - expected).sum() / 2 / seen.sum()),
    }


def _accuracy_in_parts(
    design: Design, probabilities: Floats, values: Floats | Integers, part: Integers
) -> pd.DataFrame:
    """As `_shares` of the nearest options, from a value and a part for each trial."""
    trials = design.trials
    at, size = trials.repeated(values.astype(float)), trials.repeated(1 / trials.n)
    counts = trials.is_nearest.astype(float)
    return _shares(design, probabilities, at, trials.repeated(part), counts, size)


def _shares(
    design: Design, probabilities: Floats, at: Floats, part: Integers, counts: Floats, size: Floats
) -> pd.DataFrame:
    """A row for each part of the options: how often those that count were chosen.

    Each option has a value `at`, whether it `counts`, and the `size` that it adds to its part.
    """
    trials = design.trials
    membership = trials.membership
    choices = design.groups @ membership.T  # of each group in each trial

    def by_part(values: Floats) -> csr_array:
        return csr_array((values, part, np.arange(len(part) + 1)))

    terms = size, size * at, counts * probabilities, counts / trials.repeated(trials.n)
    sums = [(choices @ (membership @ by_part(term))).toarray().T for term in terms]
    sums.append((design.groups @ by_part(counts)).toarray().T)
    rows = []
    for weight, values, predicted, guessed, observed in zip(*sums, strict=True):
        if total := weight.sum():
            share = ratio(observed, weight)
            rows.append(
                {
                    "at": values.sum() / total,
                    "count": round(total),
                    "observed": share.value,
                    "low": np.clip(share.low, 0, 1),
                    "high": np.clip(share.high, 0, 1),
                    "predicted": np.clip(predicted.sum() / total, 0, 1),
                    "p": _p_value(observed - predicted, weight),
                    "chance": guessed.sum() / total,
                }
            )
    return pd.DataFrame(rows)


def _p_value(sums: Floats, weights: Floats) -> float:
    """Two-sided, that the mean over the groups is 0; 1 where there is no interval to say otherwise."""
    mean, groups = ratio(sums, weights), int(np.count_nonzero(weights))
    if groups < 2 or abs(mean.value) < _ROUNDING:
        return 1.0
    error = (mean.high - mean.value) / t_interval(0, 1, groups).high
    return float(2 * stdtr(groups - 1, -abs(mean.value) / max(error, _ROUNDING**2)))


def _binned(values: Floats, weights: Floats, bins: int) -> Integers:
    """Bins from 0 up, narrowest at the low end where kernels change most. Zero has its own."""
    rounded = np.round(values / (values.max() or 1), 9)
    distinct, rank = np.unique(rounded, return_inverse=True)
    below = sums_by(rank, weights).cumsum()
    edges = distinct[np.searchsorted(below / below[-1], np.linspace(0, 1, bins + 1)[1:] ** 1.5)]
    return np.searchsorted(np.union1d(0, edges), rounded)
