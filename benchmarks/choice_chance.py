"""How often `fit_choices` fits a guesser, and how often it finds a chooser who follows the probe.

Usage: python benchmarks/choice_chance.py [SETS]. Each set has four options a trial on a line from
0 to 60, in four blocks. In "similarity" the probe is drawn apart from them, in "identification" it
is one of them, and in "lopsided" the first option is the nearest in over half the trials. In
"ranges" each block's line is shifted, and the guesser's likings with it.
Targets: at most 2% of guessers are fitted, and at most 5% of weak choosers are called at chance.
"""

import sys
from collections import Counter
from collections.abc import Callable

import numpy as np
import pandas as pd

import semres
from semres.checks import Floats

Appeal = Callable[[Floats, Floats], Floats]  # from the probes and the options' values
OPTIONS = ["a", "b", "c", "d"]
TASKS = "similarity", "identification", "lopsided", "ranges"
GUESSERS: dict[str, Appeal] = {
    "likes nothing": lambda probe, values: np.ones_like(values),
    "likes the first place 4 times": lambda probe, values: np.tile([4, 1, 1, 1], (len(values), 1)),
    "takes the value nearest 30": lambda probe, values: np.exp(-10 * abs(values - 30)),
    "likes high values": lambda probe, values: np.exp(values / 15),
    "likes round numbers": lambda probe, values: np.where(values % 10, 1, 8),
    "likes the middle options": lambda probe, values: np.exp(
        -abs(values - values.mean(axis=1, keepdims=True)) / 3
    ),
}
CHOOSERS: dict[str, Appeal] = {
    "floor 0.3": lambda probe, values: 0.3 + 0.7 * np.exp(-abs(values - probe) / 10),
    "floor 0.5": lambda probe, values: 0.5 + 0.5 * np.exp(-abs(values - probe) / 10),
}
sets = int(sys.argv[1]) if sys.argv[1:] else 30
rng = np.random.default_rng(0)


def fit(appeal: Appeal, task: str, trials: int) -> semres.Choices:
    """Draw one set of trials, and test it."""
    probe, values = (rng.integers(0, 61, (trials, n)).astype(float) for n in (1, 4))
    if task == "identification":
        probe = values[np.arange(trials), rng.integers(0, 4, trials), None]
    if task == "lopsided":
        by_distance = np.take_along_axis(values, abs(values - probe).argsort(), axis=1)
        values = np.where(rng.random((trials, 1)) < 0.4, by_distance, values)
    picked = (appeal(probe, values) / rng.exponential(size=values.shape)).argmax(axis=1)
    if task == "ranges":
        probe, values = (shown + 20 * (np.arange(trials)[:, None] % 4) for shown in (probe, values))
    table = pd.DataFrame(values, columns=OPTIONS).assign(
        probe=probe[:, 0], choice=np.take(OPTIONS, picked), block=np.arange(trials) % 4
    )
    return semres.fit_choices(
        table,
        probe="probe",
        options=OPTIONS,
        choice="choice",
        block="block",
        kernels="exponential, no floor",
        intervals=False,
    )


def outcomes(name: str, appeal: Appeal, trials: int) -> Counter[str]:
    """Count and print the outcomes of all the sets of all the tasks."""
    results = [fit(appeal, task, trials) for task in TASKS for _ in range(sets)]
    counts = Counter(result.outcome for result in results)
    accuracy = np.mean([result.accuracy.observed[0] for result in results])
    shares = ", ".join(f"{outcome} {count}" for outcome, count in sorted(counts.items()))
    print(f"{name}, {trials} trials, {accuracy:.0%} correct: {shares}", flush=True)
    return counts


guessed = sum((outcomes(*one, size) for one in GUESSERS.items() for size in (60, 1000)), Counter())
chosen = sum(
    (outcomes(*one, size) for one in CHOOSERS.items() for size in (60, 300, 1000)), Counter()
)
alarms, misses = guessed["above chance"] / guessed.total(), chosen["at chance"] / chosen.total()
print(f"guessers fitted: {alarms:.1%}; weak choosers called at chance: {misses:.1%}")
sys.exit(alarms > 0.02 or misses > 0.05)
