"""The test that the choices follow the probe: in all the trials, in each block, and over blocks.

An option's nearness is minus the logarithm of the share of all options that are nearer to their
probes. Part of it can be foreseen without seeing the probe: a middle value is near to most probes,
and one position may hold the nearer option more often. That part is regressed out, and the test
asks whether the chosen options have more than their share of the rest.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.linalg import pinvh
from scipy.sparse import csr_array, hstack
from scipy.special import ndtr, stdtr

from semres.checks import Floats, Integers
from semres.choices.trials import Design, Items, Trials, evenly, ratio, sums_by
from semres.scoring.intervals import t_interval
from semres.scoring.pairwise import Pairwise

ABOVE, AT, BELOW, TOO_FEW = "above chance", "at chance", "below chance", "too few to tell"
SIGNIFICANCE = 0.01
_SMALL_LEAD = 0.15  # choices are at chance only if a lead this large is ruled out
# Among very many options nobody takes the very nearest, so keeping to the nearest sixth is a lead of 1.
_FULL_LEAD = np.log(6)
_LEAST_LEFT = 0.2  # of a perfect chooser's lead, once a liking is allowed for
_ROUNDING = 1e-9
_CHOICES_A_LIKING = 10  # are needed for each value, or range of values, that has a liking
_CHOICES_A_BLOCK = 30  # are needed for each to have its own usual values
_MOST_LIKED_ITEMS, _LIKED_RANGES = 200, 12
_MOST_DISTANCES = 5_000_000  # between probes and items, for the items' mean nearness
_FEW_OPTIONS, _TRIALS_AT_ONCE = 8, 32


@dataclass(frozen=True)
class ChanceTest:
    """What the test found. A lead is 0 for a guesser, and 1 for one who always takes the nearest."""

    outcome: str
    p: float
    greatest_lead: float  # the upper end of its 95% interval
    likings: list[str]  # those that were allowed for
    guesses: Floats  # the chance of each option, for a guesser with those likings
    outcome_over_blocks: str | None
    by_block: pd.DataFrame


def compare_with_guesser(design: Design) -> ChanceTest:
    """Test the trials, and each block alone, against a chooser who ignores the probe."""
    trials = design.trials
    nearness_at = _nearness_scale(trials)
    nearness = _centred(trials, nearness_at(trials.levels)[trials.level])
    features = _likings(design, nearness_at) if design.guesses is None else {}
    perfect = trials.is_nearest / trials.repeated(trials.total(1.0 * trials.is_nearest))
    perfect *= trials.repeated(trials.weight)
    while True:  # in some designs, such as those with one probe, a liking is nearness itself
        regression = _Regression(trials, [*features.values()])
        surprise = nearness - regression.fitted(nearness)
        if not features or perfect @ surprise > _LEAST_LEFT * (perfect @ nearness):
            break
        features.popitem()

    guesses = regression.fitted(trials.chosen / trials.repeated(trials.weight))
    guesses += trials.repeated(1 / trials.n)
    likings = [*features]
    if design.guesses is not None:  # a wheel, whose options no longer show their values
        guesses, likings = design.guesses, ["values"]
        surprise -= trials.repeated(trials.total(guesses * surprise))
    surprise /= np.clip(perfect @ surprise / trials.weight.sum(), _ROUNDING, _FULL_LEAD)
    surprise -= trials.repeated(trials.total(guesses * surprise))
    lead = trials.total(trials.chosen * surprise)
    variance = trials.total(trials.chosen * surprise**2) if trials.are_counts else lead**2
    freedom = trials.weight @ (trials.n - 1)
    variance *= freedom / max(freedom - regression.rank, 1)

    per_trial = pd.DataFrame(
        {
            "count": trials.weight,
            "observed": trials.total(trials.chosen * trials.is_nearest),
            "chance": trials.weight * trials.total(1.0 * trials.is_nearest) / trials.n,
            "lead": lead,
            "variance": variance,
            "guessed": trials.weight * trials.total(guesses * surprise**2) * trials.are_counts,
        }
    )
    (whole,) = _tested(per_trial.sum().to_frame().T).to_dict("records")
    blocks = per_trial[:0] if design.block is None else per_trial.groupby(design.block).sum()
    by_block = _tested(blocks).drop(columns="greatest_lead")
    by_block.insert(0, "block", design.block_names)
    p, over_blocks = whole["p"], None if design.block is None else TOO_FEW
    if design.is_over_blocks:
        p_over_blocks, greatest_lead = _over_blocks(blocks)
        over_blocks = _outcome(p_over_blocks, greatest_lead)
        # A model's probabilities vary with the wording, which may cancel within a block.
        if not trials.are_counts:
            p = min(p, 2 * p_over_blocks)
    return ChanceTest(
        outcome=_outcome(p, whole["greatest_lead"]),
        p=p,
        greatest_lead=whole["greatest_lead"],
        likings=likings,
        guesses=guesses,
        outcome_over_blocks=over_blocks,
        by_block=by_block,
    )


def _outcome(p: float, greatest_lead: float) -> str:
    if p < SIGNIFICANCE:
        return ABOVE
    if p > 1 - SIGNIFICANCE / 10:
        return BELOW
    return AT if greatest_lead < _SMALL_LEAD else TOO_FEW


def _tested(sums: pd.DataFrame) -> pd.DataFrame:
    """The accuracy and the one-sided test of each row of sums over independent choices."""
    lead = sums.lead / sums["count"]
    # A few choices that happen to miss the rare, very near options would seem to vary too little.
    variance = np.maximum(sums.variance, sums.guessed)
    error = np.maximum(np.sqrt(variance) / sums["count"], _ROUNDING)
    p, greatest = ndtr(-lead / error), lead + 1.96 * error
    shares = sums[["observed", "chance"]].div(sums["count"], axis=0)
    table = pd.concat([sums["count"].round().astype(int), shares], axis=1)
    return table.assign(p=p, greatest_lead=greatest, outcome=[*map(_outcome, p, greatest)])


def _over_blocks(sums: pd.DataFrame) -> tuple[float, float]:
    """The one-sided p and the greatest lead, with the blocks as the independent units."""
    lead = ratio(sums.lead.to_numpy(), sums["count"].to_numpy())
    error = max((lead.high - lead.value) / t_interval(0, 1, len(sums)).high, _ROUNDING)
    return float(stdtr(len(sums) - 1, -lead.value / error)), lead.high


def _nearness_scale(trials: Trials) -> Callable[[Floats], Floats]:
    """Nearness as a function of distance. It does not depend on the unit, or on a few far options."""
    offered = sums_by(trials.level, trials.repeated(trials.weight))
    nearness = -np.log((offered.cumsum() - offered / 2) / offered.sum())
    return lambda distance: np.interp(distance, trials.levels, nearness)


def _likings(design: Design, nearness_at: Callable[[Floats], Floats]) -> dict[str, csr_array]:
    """What a guesser may like in an option: a row of features for each. The last is dropped first."""
    trials, items = design.trials, design.items
    features = {}
    if design.shown_in.any():
        features["positions"] = _one_hot(design.shown_in)
    if items is not None:
        uses, choices = sums_by(items.probe, trials.weight), round(trials.weight.sum())
        mean_nearness = _nearness_to_any_probe(items.distance, uses, nearness_at)[items.option]
        ranges = _value_ranges(items, choices)[items.option]
        features["values"] = hstack([_one_hot(ranges), csr_array(mean_nearness[:, None])])
        if 2 < trials.n.max() <= _FEW_OPTIONS:
            among = _nearness_to_other_options(trials, items, nearness_at)
            features["the middle option"] = csr_array(among[:, None])
        if design.block is not None and 1 < len(design.block_names) <= choices / _CHOICES_A_BLOCK:
            usual = _nearness_in_own_block(trials, items, design.block, nearness_at)
            features["what is usual in a block"] = csr_array(usual[:, None])
    return features


def _one_hot(kind: Integers) -> csr_array:
    return csr_array((np.ones(len(kind)), kind, np.arange(len(kind) + 1)))


def _value_ranges(items: Items, choices: int) -> Integers:
    """Each item by itself if choices are plenty, and otherwise the nearest of a few landmarks."""
    count, affordable = len(items.distance), choices // _CHOICES_A_LIKING
    if count <= min(affordable, _MOST_LIKED_ITEMS):
        return np.arange(count)
    landmarks = evenly(count, min(affordable, _LIKED_RANGES))
    return items.distance.rows(landmarks).argmin(axis=0)


def _nearness_to_any_probe(
    distance: Pairwise,
    uses: Floats,
    nearness_at: Callable[[Floats], Floats],
    affordable: int = _MOST_DISTANCES,
) -> Floats:
    """Each item's mean nearness to the probes, given how often each item was one."""
    probes, most = np.flatnonzero(uses), max(16, affordable // len(distance))
    shares = uses[probes] / uses.sum()
    if len(probes) > most:
        probes = probes[np.searchsorted(shares.cumsum(), (np.arange(most) + 0.5) / most)]
        shares = np.full(most, 1 / most)
    return shares @ nearness_at(distance.rows(probes))


def _nearness_in_own_block(
    trials: Trials, items: Items, block: Integers, nearness_at: Callable[[Floats], Floats]
) -> Floats:
    """Each option's mean nearness to the probes of its block, which may have a range of its own."""
    probe, uses = trials.repeated(items.probe), trials.repeated(trials.weight / trials.n)
    nearness, affordable = np.empty(len(probe)), _MOST_DISTANCES // (block.max() + 1)
    for own in pd.Series(probe).groupby(trials.repeated(block)).indices.values():
        shown, places = np.unique([probe[own], items.option[own]], return_inverse=True)
        probes, options = places.reshape(2, -1)
        nearness[own] = _nearness_to_any_probe(
            items.distance.take(shown), sums_by(probes, uses[own]), nearness_at, affordable
        )[options]
    return nearness


def _nearness_to_other_options(
    trials: Trials, items: Items, nearness_at: Callable[[Floats], Floats]
) -> Floats:
    """Each option's mean nearness to its trial's options, of which any might be the probe."""
    trial, sums = trials.repeated(np.arange(len(trials.n))), []
    for part in np.split(np.arange(len(trial)), trials.starts[:-1][::_TRIALS_AT_ONCE][1:]):
        distance = items.distance.take(items.option[part]).rows(np.arange(len(part)))
        rows, columns = np.nonzero(trial[part, None] == trial[part])
        sums.append(sums_by(rows, nearness_at(distance[rows, columns])))
    return np.concatenate(sums) / trials.repeated(trials.n)


def _centred(trials: Trials, values: Floats) -> Floats:
    """Each option's value less the mean of its trial."""
    return values - trials.repeated(trials.total(values) / trials.n)


class _Regression:
    """Least squares on the options' features, with an intercept for each trial."""

    def __init__(self, trials: Trials, features: list[csr_array]) -> None:
        constant = _one_hot(np.zeros_like(trials.slot))
        self._trials, self._features = trials, hstack(features or [constant], format="csr")
        self._weight = trials.repeated(trials.weight)
        totals = trials.membership @ self._features
        products = self._features.T @ (self._features * self._weight[:, None])
        products -= totals.T @ (totals * (trials.weight / trials.n)[:, None])
        negligible = _ROUNDING * self._weight.sum()
        self._inverse, self.rank = pinvh(products.toarray(), atol=negligible, return_rank=True)

    def fitted(self, values: Floats) -> Floats:
        """What the features explain of the differences between the options of a trial."""
        products = self._features.T @ (self._weight * _centred(self._trials, values))
        return _centred(self._trials, self._features @ (self._inverse @ products))
