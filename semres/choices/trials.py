"""From a list of options to the arrays that are fitted: which trials count, and how they group.

Nothing here depends on the order of the trials. Every function appends to `notes` what it assumed
or left out.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from pandas.util import hash_array
from scipy.sparse import csr_array
from scipy.special import ndtri

from semres.checks import Floats, Integers
from semres.choices.columns import named, plain
from semres.choices.reading import Options
from semres.errors import InputError
from semres.scoring.intervals import UNKNOWN, Estimate, jackknife
from semres.scoring.pairwise import Pairwise

Scalar = TypeVar("Scalar", bound=np.generic)

LEAST_TRIALS = 10
LEAST_BLOCKS = 4
_MOST_CHOICES = 10**9 - 1  # that NumPy can deal out
_GROUPS = 20
_MOST_LEVELS = 4096
_TIE_DECIMALS = 9  # distances that agree this far, as shares of the largest, are equal
_MOST_POSITIONS = 16  # that each have a bias of their own
_LEADING_POSITIONS = 7  # that have one in a longer list
_CONFOUNDED = 0.9  # the share of trials that have their nearest option in one position
_ORDER_SIGNIFICANCE = 0.001


@dataclass(frozen=True)
class Trials:
    """The options of all trials in one row: trial after trial, and within each from near to far."""

    starts: Integers  # where each trial's options begin, and lastly where they all end
    distance: Floats  # of each option from its probe
    chosen: Floats  # how often each option was chosen; a probability is a part of one choice
    slot: Integers  # options in one slot share a position bias; all 0 if none is fitted
    within: float = 0.0  # on a wheel, all the options this near to the probe count as nearest

    @cached_property
    def n(self) -> Integers:
        """The number of options in each trial."""
        return np.diff(self.starts)

    @cached_property
    def weight(self) -> Floats:
        """The number of choices in each trial: 1, unless it stands for several."""
        return self.total(self.chosen)

    @cached_property
    def are_counts(self) -> bool:
        """Whether the choices are whole, and not probabilities."""
        return bool((self.chosen == self.chosen.round()).all())

    @cached_property
    def rank(self) -> Integers:
        """Each option's rank among the distinct distances."""
        return np.unique(self._share(), return_inverse=True)[1]

    @cached_property
    def level(self) -> Integers:
        """As `rank`, but among thin bins if the distances are many."""
        if self.rank.max() < _MOST_LEVELS:
            return self.rank
        share, even = self._share(), np.linspace(0, 1, _MOST_LEVELS // 2)
        edges = np.union1d(np.quantile(np.unique(share), even, method="lower"), even**2)
        place = np.searchsorted(edges, share)
        return (np.bincount(place) > 0).cumsum()[place] - 1

    @cached_property
    def levels(self) -> Floats:
        """The mean distance of each level, in rising order. Kernels are evaluated only at these."""
        return np.bincount(self.level, self.distance) / np.bincount(self.level)

    @cached_property
    def nearest(self) -> Floats:
        """The distance of each trial's nearest option."""
        return self.distance[self.starts[:-1]]

    @cached_property
    def is_nearest(self) -> NDArray[np.bool_]:
        """Whether each option is its trial's nearest, or ties for that."""
        reach = self.repeated(self.nearest).clip(self.within)
        return self.distance - reach <= 10.0**-_TIE_DECIMALS * self.levels[-1]

    @cached_property
    def is_square(self) -> bool:
        """Whether they form a confusion matrix: n trials of n options, one of which is the probe."""
        has_probe = self.total(1.0 * (self.distance == 0)) == 1
        return bool((has_probe & (self.n == len(self.n))).all())

    @property
    def membership(self) -> csr_array:
        """A row for each trial, with 1 in the columns of its options."""
        count = len(self.distance)
        return csr_array((np.ones(count), np.arange(count), self.starts))

    def total(self, of_options: NDArray[Scalar]) -> NDArray[Scalar]:
        """The sum over each trial's options."""
        return np.add.reduceat(of_options, self.starts[:-1])

    def repeated(self, of_trials: NDArray[Scalar]) -> NDArray[Scalar]:
        """Each trial's value, once for each of its options."""
        return np.repeat(of_trials, self.n)

    def _share(self) -> Floats:
        return np.round(self.distance / self.distance.max(), _TIE_DECIMALS)


@dataclass(frozen=True)
class Items:
    """The stimuli, where the input gives them."""

    distance: Pairwise  # between all of them
    probe: Integers  # of each trial
    option: Integers  # of each option of the `Trials`


@dataclass(frozen=True)
class Design:
    """The trials, and what is needed to test them and report on them."""

    trials: Trials
    items: Items | None
    shown_in: Integers  # each option's slot, even if no bias is fitted; all 0 if it is unknown
    slot_names: list[str]  # empty if no bias is fitted
    block: Integers | None  # of each trial, as its place in `block_names`
    block_names: list[str]
    groups: csr_array  # how often each option was chosen in each group; each is left out in turn
    place: Integers  # where each option of `trials` stands in the user's flattened table
    shape: tuple[int, ...]  # of that table
    inputs: dict[str, str]
    period: float
    guesses: Floats | None  # only on a wheel: the chance of each option, for a guesser

    @property
    def is_over_blocks(self) -> bool:
        """Whether the groups hold whole blocks."""
        return len(self.block_names) >= LEAST_BLOCKS


def arrange(
    options: Options,
    position_bias: bool,
    notes: list[str],
    group_of: Mapping[str, int] | None = None,
) -> Design:
    """Leave out the trials that say nothing, and sort and group the rest.

    `group_of` comes from `deal_blocks`, if other conditions must have the same groups.
    """
    usable = _usable(options, notes)
    kept = np.flatnonzero(usable[options.trial])
    order = kept[np.lexsort([options.distance[kept], options.trial[kept]])]
    starts = np.append(0, np.bincount(options.trial, minlength=len(usable))[usable].cumsum())
    trials = Trials(starts, options.distance[order], options.chosen[order], np.zeros_like(order))
    if options.wheel:
        trials = replace(trials, within=options.wheel.within)
    if np.allclose(trials.nearest, trials.distance[starts[1:] - 1], rtol=1e-6, atol=0):
        raise InputError(
            "In every trial all the options are equally far from the probe, so the choices say "
            "nothing of distance. Check the distances, and any period."
        )

    shown_in, slot_names = trials.slot, []
    if options.position is not None:
        slot, names = _slots(trials, options.position[order], options)
        if _is_as_shown(trials, slot, options, notes if position_bias else []):
            shown_in = slot
            if position_bias:
                trials, slot_names = replace(trials, slot=slot), names

    block, block_names = None, []
    if options.block is not None and options.block_names:
        present, block = np.unique(options.block[usable], return_inverse=True)
        block_names = [options.block_names[code] for code in present]
    if block is not None and len(block_names) >= LEAST_BLOCKS:
        group_of = group_of or deal_blocks([block_names])
        numbers = [group_of[plain(name)] for name in block_names]
        groups = _groups(trials, np.unique(numbers, return_inverse=True)[1][block])
    else:
        groups = _deal_choices(trials)
        notes.append(_independence(options, len(block_names)))

    items, guesses = None, options.wheel.guesses if options.wheel else None
    if options.stimuli is not None and options.probe is not None and options.item is not None:
        items = Items(options.stimuli, options.probe[usable], options.item[order])
    return Design(
        trials=trials,
        items=items,
        shown_in=shown_in,
        slot_names=slot_names,
        block=block,
        block_names=block_names,
        groups=groups,
        place=options.place[order],
        shape=options.shape,
        inputs=options.inputs,
        period=options.period,
        guesses=None if guesses is None else guesses[order],
    )


def deal_blocks(conditions: Sequence[Sequence[str]]) -> dict[str, int]:
    """The group of each block, by its `plain` name, given the blocks of each condition.

    Blocks that are in the same conditions are dealt in a row, so each condition gets even groups.
    """
    blocks = [[*map(plain, names)] for names in conditions]
    names = [*dict.fromkeys(chain(*blocks))]
    order = np.lexsort([_shuffled(len(names)), *(np.isin(names, own) for own in blocks)])
    return dict(zip(names, (order.argsort() % _GROUPS).tolist(), strict=True))


def sums_by(place: NDArray[np.integer], values: Floats, size: int = 0) -> Floats:
    """The sum of the values at each place, for at least `size` places."""
    return np.bincount(place, values, size).astype(float, copy=False)


def evenly(count: int, most: int) -> Integers:
    """At most `most` places out of `count`, each in the middle of an equal share."""
    taken = min(count, most)
    return ((np.arange(taken) + 0.5) * count / taken).astype(int)


def ratio(sums: Floats, weights: Floats) -> Estimate:
    """The mean, from each group's sum and weight, with the jackknife's interval over the groups."""
    sums, weights = sums[weights > 0], weights[weights > 0]
    if not len(sums):
        return UNKNOWN
    without_one = (sums.sum() - sums) / (weights.sum() - weights) if len(sums) > 1 else sums
    return jackknife(sums.sum() / weights.sum(), without_one)


def _usable(options: Options, notes: list[str]) -> NDArray[np.bool_]:
    """Which trials have an answer and at least two options."""
    count = len(options.names)
    totals = np.bincount(options.trial, options.chosen, count)
    is_single = np.bincount(options.trial, minlength=count) < 2
    reasons = [
        f"Left out for having {fault}: {which.sum():,} of {count:,} trials, namely "
        f"{named(options.names, which)}."
        for which, fault in (
            (is_single, "fewer than two options"),
            (~is_single & (totals == 0), "no choice"),
        )
        if which.any()
    ]
    notes += reasons
    usable = ~is_single & (totals > 0)
    is_alone = usable.sum() < 2 and not options.wheel
    if (choices := round(totals[usable].sum())) < LEAST_TRIALS or is_alone:
        raise InputError(
            f"Only {choices} choices in {usable.sum()} trials can be used. Give at least "
            f"{LEAST_TRIALS}, in more than one trial. {' '.join(reasons)}".strip()
        )
    if choices > _MOST_CHOICES:
        raise InputError(
            "The counts add up to a billion choices or more. Check that they are counts."
        )
    return usable


def _slots(trials: Trials, position: Integers, options: Options) -> tuple[Integers, list[str]]:
    """Each option's slot, and the slots' names.

    A slot is a named position. In a long or unnamed list the last option has its own, whatever n is.
    """
    slot, names = position, options.position_names
    if options.is_list or len(names) > _MOST_POSITIONS:
        leading = names[:_LEADING_POSITIONS]
        is_last = position == trials.repeated(np.maximum.reduceat(position, trials.starts[:-1]))
        slot = np.where(is_last, len(leading) + 1, np.minimum(position, len(leading)))
        names = [*leading, f"{len(leading) + 1} and later", "last"]
    present, slot = np.unique(slot, return_inverse=True)
    return slot, [names[place] for place in present]


def _is_as_shown(trials: Trials, slot: Integers, options: Options, notes: list[str]) -> bool:
    """Whether the slots may be where the options were shown, and not a sorting of the table."""
    firsts = trials.starts[:-1]
    if sums_by(slot, trials.repeated(1 / trials.n)).max() > _CONFOUNDED * len(firsts):
        return False  # as on a colour wheel, nearly all the options share one slot
    if options.is_position_given:
        is_picked = trials.chosen > 0
    elif trials.is_square or not _depends_on(trials, slot):
        return False
    else:
        is_picked = trials.chosen == trials.repeated(np.maximum.reduceat(trials.chosen, firsts))
    is_alone = trials.total(1 * trials.is_nearest) == 1
    share = np.bincount(slot[firsts], is_alone).max() / max(is_alone.sum(), 1)
    has_position_column = options.is_position_given and len(options.shape) == 1
    if share > _CONFOUNDED:
        cause = f"The nearest option has the same position in {share:.0%} of the trials"
    elif not has_position_column and np.ptp(slot[is_picked]) == 0:
        cause = "The chosen option is listed in the same place in every trial"
    else:
        return True
    notes.append(f"{cause}, so no position bias was fitted.")
    return False


def _depends_on(trials: Trials, slot: Integers) -> bool:
    """Whether some slot is chosen clearly more or less than its even share."""
    even = trials.repeated(trials.weight / trials.n)
    variance = sums_by(slot, (trials.chosen - even) ** 2)
    if trials.are_counts:  # a rare slot that was never chosen would seem to have almost none
        variance = np.maximum(variance, sums_by(slot, even * (1 - trials.repeated(1 / trials.n))))
    critical = -ndtri(_ORDER_SIGNIFICANCE / 2 / len(variance))
    return bool((sums_by(slot, trials.chosen - even) ** 2 > critical**2 * variance).any())


def _independence(options: Options, blocks: int) -> str:
    text = "Intervals take the choices as independent, and say nothing of other subjects"
    if blocks:
        return f"{text}: for that they need at least {LEAST_BLOCKS} blocks, not {blocks}."
    if "confusions" in options.inputs:
        return f"{text}."
    return f"{text}. If there are several subjects or sessions, name their column with --block."


def _shuffled(units: int) -> Integers:
    """The order of dealing: random if units must share groups, as every twentieth may be alike."""
    return np.random.default_rng(0).permutation(units) if units > _GROUPS else np.arange(units)


def _groups(trials: Trials, group: Integers) -> csr_array:
    """The choices in each group, given each trial's group from 0."""
    picked = np.flatnonzero(trials.chosen)
    cells = trials.repeated(group)[picked], picked
    return csr_array((trials.chosen[picked], cells), shape=(group.max() + 1, len(trials.chosen)))


def _deal_choices(trials: Trials) -> csr_array:
    """Groups of single choices, drawn at random in an order that their content alone decides.

    Equal choices in equal trials are all put down to the first of those trials, so that a count of
    5 is dealt out as five rows would be. A trial of probabilities is dealt out whole.
    """
    # Slots are numbered by what they held, since the order of their names may follow the rows.
    held = sums_by(trials.slot, trials.repeated(trials.weight) * trials.rank).round(3)
    slot = np.lexsort([held, sums_by(trials.slot, trials.chosen).round(6)]).argsort()[trials.slot]
    option_key = hash_array(1 + trials.rank * (slot.max() + 1) + slot)
    if not trials.are_counts:
        answer_key = hash_array(option_key + (trials.chosen * 1e4).round().astype(np.uint64))
        rank = trials.total(answer_key).argsort().argsort()
        return _groups(trials, _shuffled(len(rank))[rank] % _GROUPS)

    picked = np.flatnonzero(trials.chosen)
    key = hash_array(trials.repeated(trials.total(option_key))[picked]) + option_key[picked]
    _, first, kind = np.unique(key, return_index=True, return_inverse=True)
    left = sums_by(kind, trials.chosen[picked]).astype(int)
    rng = np.random.default_rng(0)
    rows: list[tuple[Integers, Integers, Integers]] = []
    for remaining in range(min(_GROUPS, left.sum()), 0, -1):
        drawn = rng.multivariate_hypergeometric(left, left.sum() // remaining)
        left -= drawn
        kinds = np.flatnonzero(drawn)
        rows.append((drawn[kinds], np.full(len(kinds), len(rows)), picked[first[kinds]]))
    counts, group, option = np.hstack(rows)
    return csr_array((1.0 * counts, (group, option)), shape=(len(rows), len(trials.chosen)))
