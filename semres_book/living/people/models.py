"""Four models of accuracy against set size, each tabulated over a grid of its parameters.

On a grid, a maximum-likelihood fit to any set of subjects is one matrix product.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import gammaincinv, i0e, i1e

from semres import theory
from semres.checks import Floats

SIZES = np.arange(2, 9)
_KAPPA = np.append(0, np.geomspace(1e-3, 1e4, 500))


@dataclass(frozen=True)
class Model:
    """`accuracy[i, k]` is the prediction of the i-th row of `parameters` for SIZES[k]."""

    parameters: pd.DataFrame
    accuracy: Floats

    @cached_property
    def _log_chances(self) -> tuple[Floats, Floats]:
        """Of a right answer and of a wrong one."""
        p = self.accuracy.clip(1e-9, 1 - 1e-9)
        return np.log(p), np.log1p(-p)

    def fit(self, rows: pd.DataFrame, column: str = "accuracy") -> int:
        """The grid point with the highest binomial likelihood."""
        place = rows.n.to_numpy() - SIZES[0]
        right = np.bincount(place, rows.trials * rows[column], len(SIZES))
        wrong = np.bincount(place, rows.trials, len(SIZES)) - right
        log_right, log_wrong = self._log_chances
        return int((log_right @ right + log_wrong @ wrong).argmax())

    def predict(self, point: int, n: pd.Series) -> Floats:
        """The accuracy at some set sizes."""
        return self.accuracy[point, n.to_numpy() - SIZES[0]]


def von_mises_accuracy(kappa: Floats) -> Floats:
    """Accuracy for von Mises errors, with the other items uniform: (len(kappa), len(SIZES)).

    An error e is correct if none of n - 1 items is within |e| of the response.
    """
    edges = np.pi * np.linspace(0, 1, 2001) ** 2
    error = (edges[1:] + edges[:-1]) / 2
    density = np.exp(kappa[:, None] * (np.cos(error) - 1)) * np.diff(edges)
    return (
        density / density.sum(axis=1, keepdims=True) @ (1 - error[:, None] / np.pi) ** (SIZES - 1)
    )


def _grid(**axes: Floats) -> pd.DataFrame:
    return pd.DataFrame(product(*axes.values()), columns=list(axes))


def _equation_8(noise: Floats) -> Model:
    grid = _grid(b=np.linspace(0, 1, 501), noise=noise)
    return Model(grid, theory.step(grid[["b"]], SIZES, grid[["noise"]]).p_i)


def _fixed_slots() -> Model:
    """K items are held with one precision; for the others the subject guesses."""
    kappa, slots = np.geomspace(0.5, 500, 150), np.linspace(1, 8, 141)
    held = np.minimum(1, slots[:, None, None] / SIZES)
    accuracy = held * von_mises_accuracy(kappa) + (1 - held) / SIZES
    return Model(_grid(slots=slots, kappa=kappa), accuracy.reshape(-1, len(SIZES)))


def _variable_precision() -> Model:
    """Fisher information is gamma distributed, with a mean that is a power law in set size."""
    first, power, scale = (
        np.geomspace(2, 500, 45),
        np.linspace(0, 3, 31),
        np.geomspace(0.3, 300, 16),
    )
    # Accuracy is tabulated against the mean, for each scale, and then interpolated.
    information, table = _KAPPA * i1e(_KAPPA) / i0e(_KAPPA), von_mises_accuracy(_KAPPA)
    means, quantiles = np.geomspace(1e-3, 500, 120), (np.arange(200) + 0.5) / 200
    accuracy = np.empty((len(first), len(power), len(scale), len(SIZES)))
    for place, tau in enumerate(scale):
        drawn = tau * gammaincinv(means[:, None] / tau, quantiles)
        for k, n in enumerate(SIZES):
            by_mean = np.interp(drawn, information, table[:, k]).mean(axis=1)
            accuracy[:, :, place, k] = np.interp(
                np.log(first[:, None] * n**-power), np.log(means), by_mean
            )
    return Model(_grid(precision=first, power=power, scale=scale), accuracy.reshape(-1, len(SIZES)))


@cache
def models() -> dict[str, Model]:
    """The models by name."""
    return {
        "Eq. 8": _equation_8(np.zeros(1)),
        "Eq. 8 with noise": _equation_8(np.linspace(0, 0.4, 101)),
        "fixed slots": _fixed_slots(),
        "variable precision": _variable_precision(),
    }
