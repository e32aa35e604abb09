"""How much of a model's decision curves the fitted exponential with a floor misses.

A residual is partly noise and partly a fault of the kernel. Noise is independent between centres,
so the product of two centres' residuals at one point of a curve has the squared fault as its mean.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from semres.checks import Floats
from semres.scoring.intervals import UNKNOWN, Estimate
from semres.scoring.kernels import exponential
from semres.scoring.simulation import luce
from semres_book.language.analysis import Mask, jackknife, per_trial
from semres_book.language.fits import Decay, decay_table, kernel_fit


@dataclass(frozen=True)
class Misfit:
    """What the fit misses, once noise is set aside.

    Attributes
    ----------
    share
        The part of the curves' repeatable variance that is left in the residuals: about 0 for the
        right kernel, and 1 for one that does no better than a flat line. Its interval is over
        centres, with the fit held fixed.
    error
        The root mean square of the repeatable residuals, in units of accuracy.
    """

    share: Estimate
    error: float


def misfit(table: pd.DataFrame, pool_sides: bool = False) -> Misfit:
    """Fit the kernel to one model's trial table, and compare it with the curves of Figure 5b.

    `pool_sides` averages the probes before and after the centre, which cancels a preference for
    the earlier or the later birth.
    """
    fit = kernel_fit(table, intervals=False)
    if fit is None:
        return Misfit(UNKNOWN, np.nan)
    trials = per_trial(table)
    distances = np.column_stack([trials.nearest, trials.gap + trials.offset.abs()])
    fitted = luce(exponential(distances, fit.resolution, fit.noise))[:, 0]
    curves = (
        trials.assign(
            residual=trials.accuracy - fitted,
            variation=trials.accuracy - trials.accuracy.mean(),
            offset=trials.offset.abs() if pool_sides else trials.offset,
        )
        .groupby(["block", "gap", "offset"])[["residual", "variation"]]
        .mean()
        .unstack(["gap", "offset"])
    )
    residual = curves["residual"].to_numpy()
    variation = curves["variation"].to_numpy()

    def share(used: Mask) -> float:
        total = _repeatable_square(variation[used])
        return _repeatable_square(residual[used]) / total if total > 0 else np.nan

    error = np.sqrt(np.maximum(_repeatable_square(residual), 0))
    return Misfit(jackknife(curves.index, share)[0], float(error))


def with_misfits(table: pd.DataFrame, fits: Mapping[str, Decay | None]) -> pd.DataFrame:
    """`decay_table`, with what each fit misses beside its numbers."""
    misfits = [misfit(table[table.model == model]) if fit else None for model, fit in fits.items()]
    columns = {
        "variance missed": [f"{missed.share:.0%}" if missed else "–" for missed in misfits],
        "typical error": [f"{missed.error:.2f}" if missed else "–" for missed in misfits],
    }
    return decay_table(dict(fits), "years").assign(**columns)


def _repeatable_square(values: Floats) -> float:
    """The mean product of two different rows in the same column. NaN entries are skipped."""
    counts = (~np.isnan(values)).sum(axis=0)
    products = np.nansum(values, axis=0) ** 2 - np.nansum(values**2, axis=0)
    pairs = (counts * (counts - 1)).sum()
    return float(products.sum() / pairs) if pairs else np.nan
