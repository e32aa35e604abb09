"""The numbers that `fit_choices` finds."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from semres.checks import Floats, Integers
from semres.choices.trials import ratio
from semres.errors import InputError, unknown
from semres.scoring.intervals import Estimate


@dataclass(frozen=True)
class ChoiceFit:
    """One kernel fitted to choices. An interval is [low, high], at 95%, and NaN if there is none.

    Fields
    ------
    kernel
        Its name. "step", "linear", "exponential" and "gaussian" are g = Δ + (1 - Δ) × shape.
    resolution, resolution_interval
        ε, in the units of distance: the largest distance inside a step, the distance at which a
        line reaches the floor, a decay length, a Gaussian's standard deviation, or the scale of a
        power law. An end that the trials do not fix is 0 or infinite. NaN for the free kernel.
    noise, noise_interval
        The floor Δ, which includes lapses. It is 0 for a rival with no floor, and NaN for the free
        kernel. Rivals have no intervals for ε and Δ.
    exponent
        The a of the power law (1 + d/ε)^-a; NaN for other kernels.
    replicates : array
        A row of ε and Δ for each group of blocks, fitted without that group.
    loss, held_out_loss
        Minus the log-likelihood in nats a choice: on the trials that were fitted, and on each group
        under the fit that did not see it.
    group_losses : array
        The held-out loss of each group.
    behind, behind_interval
        The held-out loss minus that of the first of `Choices.fits`.
    position_bias, position_bias_interval : dict
        How many times as often an option in each position is chosen as an equal one in the first.
    p_s, p_i, p_s_interval, p_i_interval : array
        The scores that the kernel implies, for each of `Choices.n`; intervals are [lows, highs].
        NaN where the stimuli are unknown.
    inside_bound
        How far both scores at n = 2 could rise before they meet the bound for all models with this
        kernel's least similarity. NaN if that is 0, or without intervals or scores.
    similarity : array
        g at each of `Choices.distances`.

    Examples
    --------
    >>> import numpy as np, semres
    >>> steps = np.abs(np.arange(12)[:, None] - np.arange(12))
    >>> counts = np.round(1000 * (0.1 + 0.9 * np.exp(-steps / 2)))
    >>> fit = semres.fit_choices(confusions=counts, distance=steps, intervals=False).fits[0]
    >>> fit.kernel, round(fit.resolution, 1), round(fit.noise, 2)
    ('exponential', 2.0, 0.1)
    """

    kernel: str
    resolution: float
    resolution_interval: Floats
    noise: float
    noise_interval: Floats
    exponent: float
    replicates: Floats
    loss: float
    held_out_loss: float
    group_losses: Floats
    behind: float
    behind_interval: Floats
    position_bias: dict[str, float]
    position_bias_interval: dict[str, Floats]
    p_s: Floats
    p_i: Floats
    p_s_interval: Floats
    p_i_interval: Floats
    inside_bound: float
    similarity: Floats


@dataclass(frozen=True, repr=False, eq=False)
class Results:
    """The fields of `Choices`, which documents them."""

    trials: int
    blocks: int
    group_sizes: Floats
    structure_p: float
    fits: list[ChoiceFit]
    rivals: list[ChoiceFit]
    n: Integers
    scored_on: str
    distances: Floats
    accuracy: pd.DataFrame
    checks: pd.DataFrame
    notes: list[str]
    inputs: dict[str, str]
    unit: str
    within: float
    outcome: str
    greatest_lead: float
    likings: list[str]
    outcome_over_blocks: str | None
    by_block: pd.DataFrame
    best: str | None
    tied: list[str]
    has_floor: bool
    count_test: dict[str, float] | None


def fit_named(result: Results, kernel: str) -> ChoiceFit:
    """One of the fits and rivals."""
    fits = {fit.kernel: fit for fit in (*result.fits, *result.rivals)}
    if not fits:
        raise InputError("The choices are not shown to be above chance, so nothing was fitted.")
    if kernel not in fits:
        raise unknown("fitted kernel", kernel, fits)
    return fits[kernel]


def loss_difference(result: Results, first: str, second: str) -> Estimate:
    """One kernel's held-out loss minus another's."""
    differences = fit_named(result, first).group_losses - fit_named(result, second).group_losses
    if not differences.size:
        raise InputError("Nothing was held out. Fit again without intervals=False.")
    return ratio(differences * result.group_sizes, result.group_sizes)


def overall_accuracy(result: Results) -> Floats:
    """The accuracy over all the trials, and what it would be by chance."""
    table = result.accuracy
    return np.average(table[["observed", "chance"]], axis=0, weights=table["count"])
