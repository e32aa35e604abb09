"""Predictions of the theory beside simulations of the two tasks, with sampling error."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import ndtri

from semres.checks import Floats
from semres.scoring.kernels import Kernel
from semres.scoring.simulation import simulate
from semres.scoring.spaces import Space
from semres.theory import Scores, linear

FALSE_ALARM = 0.001  # chance that a correct theory is rejected, over a whole table


@dataclass(frozen=True)
class Agreement:
    """The largest gap in a table, in standard errors, and the gap that would reject the theory."""

    comparisons: int
    worst: float
    limit: float

    @property
    def passed(self) -> bool:
        """Whether no gap is large enough to reject the theory."""
        return bool(self.worst <= self.limit)

    @property
    def verdict(self) -> str:
        """The outcome as a verb."""
        return "agrees with" if self.passed else "disagrees with"

    def __str__(self) -> str:
        return (
            f"The simulation {self.verdict} the formula: the largest of {self.comparisons} gaps is "
            f"{self.worst:.1f} standard errors, and a gap above {self.limit:.1f} would reject it."
        )


def compare(
    spaces: Sequence[Space],
    kernel: Kernel,
    predict: Callable[[Floats, int, float], Scores],
    masses: Sequence[float],
    trials: int,
    seed: int,
    n: Sequence[int] = (2,),
    noise: Sequence[float] = (0.0,),
) -> pd.DataFrame:
    """Simulate every combination. `predict(b, n, noise)` is averaged over the probes' own b."""
    rng = np.random.default_rng(seed)
    rows = []
    for space, mass, count, floor in product(spaces, masses, n, noise):
        radius = space.resolution(mass)
        b = space.ball_mass(radius)
        similarity = at_resolution(kernel, radius, floor)
        rows.append(
            {"space": space.name, "n": count, "noise": floor, "b": b.mean(), "var_b": b.var()}
            | beside(
                simulate(column_major(space), similarity, count, trials, rng),
                predict(b, count, floor),
                trials,
            )
        )
    return pd.DataFrame(rows)


def column_major(space: Space) -> Space:
    """The same space and draws, with the trials adjacent in memory.

    NumPy sums over a trial's few items and coordinates much faster in that layout.
    """
    return replace(space, draw=lambda rng, shape: np.asfortranarray(space.draw(rng, shape)))


def linear_decay(b: Floats, n: int, noise: float) -> Scores:
    """`theory.linear` in the form that `compare` and the sliders call. It knows no noise."""
    return linear(b, n)


def beside(simulated: Scores, predicted: Scores, trials: int) -> dict[str, float]:
    """One row of a comparison. The error is the binomial one if the prediction is right."""
    row = {}
    for task in ("p_s", "p_i"):
        expected = float(np.mean(getattr(predicted, task)))
        row[task], row[f"{task}_theory"] = getattr(simulated, task), expected
        row[f"{task}_error"] = np.sqrt(max(expected * (1 - expected), 1 / trials) / trials)
    return row


def agreement(table: pd.DataFrame) -> Agreement:
    """Test all rows of a comparison at once, with Bonferroni's correction."""
    gaps = np.abs([(table[t] - table[f"{t}_theory"]) / table[f"{t}_error"] for t in ("p_s", "p_i")])
    return Agreement(gaps.size, gaps.max(), -ndtri(FALSE_ALARM / 2 / gaps.size))


def at_resolution(kernel: Kernel, radius: float, floor: float = 0.0) -> Callable[[Floats], Floats]:
    """The kernel as a function of distance alone."""
    return lambda distance: kernel(distance, radius, floor)
