"""From a list of options to the arrays that are fitted: which trials count, and how they group.

Every function appends to `notes` what it assumed or left out.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from semres.checks import Integers
from semres.choices.implied import Stimuli
from semres.choices.reading import Options, named
from semres.choices.trials import Trials
from semres.errors import InputError

LEAST_TRIALS = 10
_LEAST_BLOCKS = 4
_GROUPS = 20
_SLOTS = 8  # positions from this one on share a bias
_CONFOUNDED = 0.9  # the share of trials that have their nearest option in one position


@dataclass(frozen=True)
class Design:
    """The trials, and what is needed to report on them."""

    trials: Trials
    stimuli: Stimuli
    are_stimuli_known: bool
    blocks: int  # 0 if the intervals are over trials
    slots: list[str]  # the name of each slot of the position bias; empty if none is fitted
    place: Integers  # where each option of `trials` stands in the user's flattened table
    shape: tuple[int, ...]


def align(options: Options, position_bias: bool, notes: list[str]) -> Design:
    """Leave out the trials that say nothing, and sort and group the rest."""
    usable = _usable(options, notes)
    kept = np.flatnonzero(usable[options.trial])
    order = kept[np.lexsort([options.distance[kept], options.trial[kept]])]
    n = np.bincount(options.trial, minlength=len(usable))[usable]
    starts = np.append(0, n.cumsum())
    distance = options.distance[order]
    if np.allclose(distance[starts[:-1]], distance[starts[1:] - 1], rtol=1e-6, atol=0):
        raise InputError(
            "In every trial all the options are equally far from the probe, so the choices say "
            "nothing of distance. Check the distances, and any period."
        )

    blocks = None if options.block is None else options.block[usable]
    group, block_count = _groups(blocks, len(n), notes)
    trials = Trials(starts, distance, options.chosen[order], np.zeros_like(order), group)
    slots: list[str] = []
    if options.position is not None and position_bias:
        slot, names = _slots(options.position[order], n)
        if _can_fit_bias(trials, slot, options.is_position_given, notes):
            trials, slots = replace(trials, slot=slot), names
    known = options.stimuli
    stimuli = Stimuli.of_distances(trials) if known is None else Stimuli.of_items(known)
    place = options.place[order]
    return Design(trials, stimuli, known is not None, block_count, slots, place, options.shape)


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
    if (choices := round(totals[usable].sum())) < LEAST_TRIALS or usable.sum() < 2:
        raise InputError(
            f"Only {choices} choices in {usable.sum()} trials can be used. Give at least "
            f"{LEAST_TRIALS}, in more than one trial. {' '.join(reasons)}".strip()
        )
    return usable


def _slots(position: Integers, n: Integers) -> tuple[Integers, list[str]]:
    """Each option's slot, and the slots' names. The last option has its own whatever n is."""
    slot = np.where(position == np.repeat(n, n) - 1, _SLOTS, np.minimum(position, _SLOTS - 1))
    occurs = np.bincount(slot) > 0
    names = [*map(str, range(1, _SLOTS)), f"{_SLOTS} and later", "last"]
    return (occurs.cumsum() - 1)[slot], [names[place] for place in np.flatnonzero(occurs)]


def _can_fit_bias(trials: Trials, slot: Integers, is_given: bool, notes: list[str]) -> bool:
    """Whether the options' order may be the one that was shown, and not a sorting of the table."""
    firsts = trials.starts[:-1]
    share = np.bincount(slot[firsts]).max() / len(firsts)
    is_favourite = trials.chosen == trials.repeated(np.maximum.reduceat(trials.chosen, firsts))
    if share > _CONFOUNDED:
        cause = f"The nearest option has the same position in {share:.0%} of the trials"
    elif not is_given and len(np.unique(slot[is_favourite])) == 1:
        cause = "The chosen option is listed in the same place in every trial"
    else:
        return True
    notes.append(f"{cause}, so no position bias was fitted.")
    return False


def _groups(block: Integers | None, trials: int, notes: list[str]) -> tuple[Integers, int]:
    """Each trial's group, and the number of blocks: 0 if the trials themselves were dealt out."""
    unit, blocks = np.arange(trials), 0
    if block is None:
        notes.append(
            "No blocks were given, so intervals take the trials as independent. If they come from "
            "several subjects or sessions, name that column with --block."
        )
    elif (count := len(np.unique(block))) < _LEAST_BLOCKS:
        notes.append(
            f"Intervals over blocks need at least {_LEAST_BLOCKS} blocks, not {count}. These are "
            "over trials, and leave out any differences between the blocks."
        )
    else:
        unit, blocks = np.unique(block, return_inverse=True)[1], count
    units = unit.max() + 1
    if units > _GROUPS:  # at random, since every twentieth trial of a design may be alike
        unit = np.random.default_rng(0).permutation(units)[unit] % _GROUPS
    return unit, blocks
