"""The numbers that compare conditions: each one's ε and Δ by one kernel, and their differences."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise

import numpy as np
import pandas as pd

from semres.checks import Floats
from semres.choices.columns import plain
from semres.choices.results import ChoiceFit, Results, fit_named, overall_accuracy

MEASURES = "resolution", "noise"
ENDS = "", "_low", "_high"
_ESTIMATES = [f"{measure}{end}" for measure in MEASURES for end in ENDS]
_COLUMNS = [
    "condition",
    "minus",
    "kernel",
    "trials",
    "blocks",
    "outcome",
    "has_floor",
    "accuracy",
    "chance",
]
_FEW_CONDITIONS = 4  # whose pairs are all shown


@dataclass(frozen=True, eq=False)
class Comparison:
    """The results of conditions whose blocks were left out in the same groups."""

    by: str
    results: Mapping[str, Results]
    group_of: Mapping[str, int]  # each block's group
    notes: list[str]

    @cached_property
    def fitted(self) -> dict[str, Results]:
        """The conditions that have an ε and a Δ."""
        return {name: result for name, result in self.results.items() if result.fits}

    @cached_property
    def kernel(self) -> str | None:
        """The kernel with a floor that predicts best over all the conditions."""
        losses: dict[str, float] = {}
        for result in self.fitted.values():
            for fit in result.fits:
                loss = fit.loss if np.isnan(fit.held_out_loss) else fit.held_out_loss
                losses[fit.kernel] = losses.get(fit.kernel, 0) + loss * result.trials
        return min(losses, key=losses.__getitem__, default=None)

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each condition, and then one for each pair of those that were fitted."""
        rows = []
        for name, result in self.results.items():
            row = [name, "", self.kernel, result.trials, result.blocks, result.outcome]
            row += [result.has_floor, *overall_accuracy(result)]
            fit = fit_named(result, self.kernel) if self.kernel and result.fits else None
            estimates = _estimates(fit).ravel() if fit else ()
            rows.append(dict(zip([*_COLUMNS, *_ESTIMATES], [*row, *estimates], strict=False)))
        for earlier, later in combinations(self.fitted, 2):
            assert self.kernel
            pair = {"condition": later, "minus": earlier, "kernel": self.kernel}
            pair_row = pair | {
                "blocks": self.shared_blocks(later, earlier),
                "has_floor": self.results[later].has_floor and self.results[earlier].has_floor,
            }
            estimates = self.difference(later, earlier, self.kernel).ravel()
            rows.append(pair_row | dict(zip(_ESTIMATES, estimates, strict=True)))
        return pd.DataFrame(rows, columns=[*_COLUMNS, *_ESTIMATES]).astype({"trials": "Int64"})

    @property
    def shown(self) -> pd.DataFrame:
        """The table with fewer pairs, if conditions are many: each against the one before."""
        table, neighbours = self.table, dict(pairwise(self.fitted))
        if len(self.fitted) <= _FEW_CONDITIONS:
            return table
        return table[(table.minus == "") | (table.minus.map(neighbours) == table.condition)]

    def shared_blocks(self, first: str, second: str) -> int:
        """Over how many blocks the two are paired."""
        return len(self._blocks(first) & self._blocks(second))

    def difference(self, first: str, second: str, kernel: str) -> Floats:
        """The first's ε and Δ less the second's, each as a row of value, low and high.

        Each end joins how far one value could be too high with how far the other could be too low,
        given the correlation of their replicates (Zou and Donner 2008). That is the paired
        jackknife's interval, unless a fit's own had to be widened: then this widens too.
        """
        fits = [fit_named(self.results[name], kernel) for name in (first, second)]
        correlation = np.zeros((len(MEASURES), 1))
        if self.shared_blocks(first, second) and fits[0].replicates.size:
            one, other = map(self._influence, (first, second), fits)
            correlation[:, 0] = (one * other).sum(axis=0)
        ours, theirs = _reach(fits[0]), _reach(fits[1])[:, ::-1]
        with np.errstate(invalid="ignore"):
            squares = (ours**2 + theirs**2 - 2 * correlation * ours * theirs).clip(0)
        reach = np.where(np.isinf(ours + theirs), np.inf, np.sqrt(squares))
        value = (_estimates(fits[0]) - _estimates(fits[1]))[:, :1]
        return np.hstack([value, value + reach * [-1, 1]])

    def _blocks(self, name: str) -> set[str]:
        """The blocks that a condition's intervals are over."""
        result = self.results[name]
        return {*map(plain, result.by_block.block)} if result.blocks else set()

    def _influence(self, name: str, fit: ChoiceFit) -> Floats:
        """How leaving out each of all the groups moves ε and Δ, as two columns of length 1."""
        moves = np.zeros((max(self.group_of.values()) + 1, len(MEASURES)))
        groups = sorted({self.group_of[block] for block in self._blocks(name)})
        shifts = fit.replicates - fit.replicates[0]  # exactly 0 for a value that never moves
        moves[groups] = shifts - shifts.mean(axis=0)
        lengths = np.linalg.norm(moves, axis=0)
        return moves / np.where(lengths > 0, lengths, 1)


def _estimates(fit: ChoiceFit) -> Floats:
    """The rows ε and Δ, each as value, low and high."""
    return np.array([[fit.resolution, *fit.resolution_interval], [fit.noise, *fit.noise_interval]])


def _reach(fit: ChoiceFit) -> Floats:
    """How far the intervals of ε and Δ (rows) reach down and up (columns)."""
    estimates = _estimates(fit)
    reach = np.abs(estimates[:, 1:] - estimates[:, :1])
    if fit.noise_interval[0] == 0:  # the interval was cut off there
        reach[1, 0] = reach[1].max()
    if fit.kernel != "step":  # its interval is even in ln ε, and only even errors can cancel
        with np.errstate(divide="ignore"):
            reach[0] = fit.resolution * np.abs(np.log(fit.resolution_interval / fit.resolution))
        reach[0, 0] = np.minimum(reach[0, 0], fit.resolution)
    return reach
