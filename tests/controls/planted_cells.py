"""Poisson populations whose tuning is known."""

import numpy as np

from semres_book.living.brains import measure_each
from semres_book.living.decoding import Decoder
from semres_book.living.recordings import Recording, Space
from settings import method, parameters

SETTINGS = parameters("brains", recordings=1, probes=40, draws=2, simulated=800)
_CELLS = method("brains")
DECODER = Decoder(_CELLS.learn_tuning, {"likelihood": _CELLS.likelihood, "cosine": _CELLS.cosine})
CIRCLE = Space(16, 22.5, period=16)


def each(populations, measurement):
    """One measurement of each population, by the notebook's decoder."""
    return measure_each(populations, measurement, DECODER, SETTINGS)


def tuned(space, width, rate, cells=19):
    """Items × cells. Bumps are spread evenly, and add `rate` to a baseline of 0.05 on average."""
    apart = np.abs(np.arange(space.items)[:, None] - np.arange(cells) * space.items / cells)
    if space.period:
        apart = np.minimum(apart, space.period - apart)
    bumps = np.exp(-0.5 * (apart / width) ** 2)
    return 0.05 + rate * bumps / bumps.mean()


def recorded(space, tuning, number, trials=1000, animal=None, misread=0.0):
    """`misread` is the spread, in items, of an error in the stimulus that all cells share."""
    rng = np.random.default_rng(number)
    item = rng.integers(space.items, size=trials)
    sensed = (item + rng.normal(0, misread, trials).round().astype(int)) % space.items
    counts = rng.poisson(tuning[sensed]).astype(float)
    fold = np.arange(trials) * 5 // trials
    return Recording(
        "planted", animal or f"animal {number}", str(number), space, counts, item, fold
    )
