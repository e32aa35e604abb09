"""How often the interval of `Conditions.compare` holds the planted difference, and leaves out 0.

Usage: python benchmarks/choice_conditions.py [SETS]. Trials have four options at distances from 0
to 60. Subjects differ widely in ε and Δ, and a little in how the condition moves their ε. Target:
every coverage is at least 0.88.
"""

import sys
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

import semres
from semres.scoring import kernels

sets = int(sys.argv[1]) if sys.argv[1:] else 100


@dataclass(frozen=True)
class Case:
    """Two conditions, "a" and "b", each with a typical ε and Δ."""

    kernel: str = "exponential"
    resolutions: tuple[float, float] = (8, 11)
    noises: tuple[float, float] = (0.05, 0.05)
    subjects: int = 12  # in each condition
    shared: int = 12  # of whom so many are in both
    trials: int = 200  # of a subject in a condition
    spread: float = 0.4  # between subjects, of ln ε and ln Δ
    rivals: tuple[str, ...] = ()  # further kernels to choose from

    def draw(self, seed: int) -> pd.DataFrame:
        """A row for each option."""
        rng, tables = np.random.default_rng(seed), []
        own = rng.lognormal(0, self.spread, (2, 2 * self.subjects, 1))
        for place, condition in enumerate("ab"):
            subjects = np.arange(self.subjects) + place * (self.subjects - self.shared)
            effect = rng.lognormal(0, self.spread / 4, own[0].shape)
            subject = subjects.repeat(self.trials)
            distance = rng.integers(0, 61, (len(subject), 4))
            resolution = self.resolutions[place] * (own[0] * effect)[subject]
            noise = (self.noises[place] * own[1][subject]).clip(max=1)
            race = getattr(kernels, self.kernel)(distance, resolution, noise)
            race = race / rng.exponential(size=distance.shape)
            chosen = race == race.max(axis=1, keepdims=True)
            table = pd.DataFrame({"distance": distance.ravel(), "chosen": chosen.ravel()})
            tables.append(
                table.assign(trial=table.index // 4, block=subject.repeat(4), condition=condition)
            )
        return pd.concat(tables)

    def compare(self, seed: int, intervals: bool = True) -> pd.DataFrame:
        """b minus a, in one set of trials."""
        fitting = {"kernels": [self.kernel, *self.rivals], "position_bias": False}
        result = semres.fit_choices(self.draw(seed), by="condition", intervals=intervals, **fitting)
        return result.compare("b", "a")

    def truth(self) -> np.ndarray:
        """The differences in ε and Δ that very many such subjects would give."""
        if not self.spread:
            return np.diff([self.resolutions, self.noises]).ravel()
        many = replace(self, subjects=10_000, shared=10_000, trials=40, rivals=())
        return many.compare(sets, intervals=False).difference.to_numpy()


CASES = {
    "12 subjects in both": Case(),
    "5 subjects in both": Case(subjects=5, shared=5),
    "30 subjects in each, 24 in both": Case(subjects=30, shared=24, trials=80),
    "12 subjects in each, none in both": Case(shared=0),
    "one subject, 300 trials in each": Case(subjects=1, shared=1, trials=300, spread=0),
    "linear": Case("linear", (20, 26)),
    "step": Case("step", (15, 20)),
    "only the floor differs, and the kernel is chosen": Case(
        "gaussian", (10, 10), (0.03, 0.15), spread=0, rivals=("exponential",)
    ),
}

worst = 1.0
for name, case in CASES.items():
    truth = case.truth()
    low, high = np.transpose(
        [case.compare(seed)[["low", "high"]].T for seed in range(sets)], (1, 0, 2)
    )
    covered = ((low <= truth) & (truth <= high)).mean(axis=0)
    clear = ((low > 0) | (high < 0)).mean(axis=0)
    print(
        f"{name}: ε and Δ differ by {truth.round(3)}; covered {covered.round(2)}; clear {clear.round(2)}",
        flush=True,
    )
    worst = min(worst, covered.min())

sys.exit(bool(worst < 0.88))
