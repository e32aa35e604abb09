"""How often the intervals of `fit_choices` hold planted values.

Usage: python benchmarks/choice_intervals.py [SETS]. Trials have 2 or 4 options at distances from 0
to 60, in 24 blocks, and the chooser likes the first option 1.5 times as much as the others.
"""

import sys
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

import semres
from semres.scoring import kernels

sets = int(sys.argv[1]) if sys.argv[1:] else 150


@dataclass(frozen=True)
class Case:
    """A planted chooser. Its resolution varies between blocks by `spread`, in ln ε."""

    kernel: str
    resolution: float
    noise: float
    trials: int = 2000
    spread: float = 0.0
    blocks: int = 24

    def fit(self, seed: int, intervals: bool = True) -> semres.Choices:
        """Draw a set of trials, and fit the planted kernel."""
        rng = np.random.default_rng(seed)
        trial = np.arange(self.trials).repeat(rng.choice([2, 4], self.trials))
        table = pd.DataFrame({"trial": trial, "block": trial % self.blocks})
        table["distance"] = rng.uniform(0, 60, len(table)).round(1)
        resolution = self.resolution * rng.lognormal(0, self.spread, self.blocks)[table.block]
        appeal = getattr(kernels, self.kernel)(table.distance.to_numpy(), resolution, self.noise)
        bias = np.where(table.trial.duplicated(), 1, 1.5)
        race = pd.Series(appeal * bias / rng.exponential(size=len(table)))
        table["chosen"] = race == race.groupby(trial).transform("max")
        return semres.fit_choices(table, kernels=self.kernel, intervals=intervals)


CASES = {
    "step": Case("step", 15.05, 0.1),
    "linear": Case("linear", 25, 0.1),
    "exponential": Case("exponential", 10, 0.1),
    "gaussian": Case("gaussian", 10, 0.1),
    "linear, 300 trials": Case("linear", 25, 0.1, trials=300),
    "exponential with no floor": Case("exponential", 15, 0.0),
    "exponential, blocks that differ": Case("exponential", 10, 0.1, spread=0.5),
}

worst = 1.0
for name, case in CASES.items():
    truth = case.resolution, case.noise
    if case.spread:  # the target is what very many such blocks would give
        pooled = replace(case, trials=400_000, blocks=20_000).fit(sets, intervals=False).fits[0]
        truth = pooled.resolution, pooled.noise
    results = [case.fit(seed) for seed in range(sets)]
    fits = [result.fits[0] for result in results if result.fits]
    low, high = np.transpose([[fit.resolution_interval, fit.noise_interval] for fit in fits])
    covered = ((truth >= low.T) & (truth <= high.T)).mean(axis=0)
    median = np.median([[fit.resolution, fit.noise] for fit in fits], axis=0)
    alarms = sum("There is a misfit" in result.to_json() for result in results)
    print(
        f"{name}: {len(fits)} fits; ε, Δ are {np.round(truth, 3)}, with medians {median.round(3)}; "
        f"covered {covered.round(3)}; called a misfit {alarms} times",
        flush=True,
    )
    worst = min(worst, covered.min())

sys.exit(bool(worst < 0.88))
