"""How well the fits find a kernel that was planted in a simulated subject."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from semres_book.language.analysis import per_trial
from semres_book.language.fits import Capacity, Decay, capacity, decay
from semres_book.language.session import D, Task

_RUNS = 12  # of the simulated subject, each with its own seed


def decay_recovery(task: Task[D], length: float, noise: float, **design: object) -> pd.DataFrame:
    """How well `decay` finds a length and a floor. `design` is the task's, without its seed."""
    fits = [decay(task.simulate(length, noise, seed=seed, **design)) for seed in range(_RUNS)]
    return _coverage(fits, length=("1/μ", length), noise=("Δ", noise))


def capacity_recovery(
    task: Task[D], resolution: float, noise: float, mass: float, **design: object
) -> pd.DataFrame:
    """How well `capacity` finds a floor, and the `mass` of the ball that `resolution` gives."""
    tables = (task.simulate(resolution, noise, seed=seed, **design) for seed in range(_RUNS))
    fits = [capacity(per_trial(table)) for table in tables]
    return _coverage(
        fits, b=("b by Eq. 8", mass), noisy_b=("b with a floor", mass), noise=("Δ", noise)
    )


def _coverage(
    fits: Sequence[Decay | Capacity | None], **planted: tuple[str, float]
) -> pd.DataFrame:
    """A row for each planted field, given as (label, truth). A run with no fit covers nothing."""
    rows = []
    for field, (label, truth) in planted.items():
        estimates = [getattr(fit, field) for fit in fits if fit]
        covered = sum(estimate.low <= truth <= estimate.high for estimate in estimates)
        median = np.median([estimate.value for estimate in estimates])
        rows.append([label, truth, median, f"{covered} of {len(fits)}"])
    return pd.DataFrame(
        rows, columns=["simulated subject", "planted", "median fit", "intervals that cover it"]
    )
