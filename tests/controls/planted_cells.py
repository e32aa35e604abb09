"""Poisson populations whose tuning is known."""

import numpy as np

from semres_book.living.brains.parameters import Parameters
from semres_book.living.brains.recordings import Recording, Space

SETTINGS = Parameters(recordings=1, probes=40, draws=2, simulated=800, seed=0)
CIRCLE, LINE = Space(16, 22.5, period=16), Space(25, 10)


def tuned(space, width, rate, cells=19):
    """Items × cells. Bumps are spread evenly, and add `rate` to a baseline of 0.05 on average."""
    apart = np.abs(np.arange(space.items)[:, None] - np.arange(cells) * space.items / cells)
    if space.period:
        apart = np.minimum(apart, space.period - apart)
    bumps = np.exp(-0.5 * (apart / width) ** 2)
    return 0.05 + rate * bumps / bumps.mean()


def recorded(space, tuning, number, trials=1000, group="planted", animal=None, misread=0.0):
    """`misread` is the spread, in items, of an error in the stimulus that all cells share."""
    rng = np.random.default_rng(number)
    item = rng.integers(space.items, size=trials)
    sensed = (item + rng.normal(0, misread, trials).round().astype(int)) % space.items
    counts = rng.poisson(tuning[sensed]).astype(float)
    fold = np.arange(trials) * 5 // trials
    return Recording(group, animal or f"animal {number}", str(number), space, counts, item, fold)
