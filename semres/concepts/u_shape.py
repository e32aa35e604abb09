"""Simonsohn's (2018) two-lines test for a U shape."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import CubicSpline
from scipy.optimize import minimize_scalar

from semres.checks import Floats, as_floats
from semres.errors import InputError

_KNOTS, _FEWEST = 10, 8


@dataclass(frozen=True)
class TwoLines:
    """The result of `two_lines`. Each pair is for the line before the break, and the one after.

    Attributes
    ----------
    breakpoint
        The x at which the lines break.
    slopes, z, p
        Each line's slope, its ratio to its robust standard error, and its two-sided p-value.
    heights
        Each line's value at the breakpoint.

    Examples
    --------
    >>> x = np.arange(21)
    >>> round(two_lines(x, np.abs(x - 10) + x % 2 / 10).breakpoint)
    10
    """

    breakpoint: float
    slopes: tuple[float, float]
    z: tuple[float, float]
    p: tuple[float, float]
    heights: tuple[float, float]

    @property
    def is_u(self) -> bool:
        """Whether the slopes have opposite signs and both p < 0.05. The U may be inverted."""
        return self.slopes[0] * self.slopes[1] < 0 and max(self.p) < 0.05


def two_lines(x: ArrayLike, y: ArrayLike, *, control: ArrayLike | None = None) -> TwoLines:
    """Fit two lines that break where a U, if there is one, is easiest to detect.

    The points must be independent. Many noisy copies of a few means give a U in most random data.

    Parameters
    ----------
    x, y
        The points: at least 8, with 5 distinct values of x.
    control
        A third variable to hold fixed. Each line gets a term for it, so a bend in y that it
        explains is no U.

    Returns
    -------
    TwoLines
        The break and both lines; `is_u` gives the verdict.

    Raises
    ------
    InputError
        For too few points, a missing value, or a y that never varies.

    Examples
    --------
    >>> x = np.arange(40)
    >>> result = two_lines(x, np.sin(x) - np.abs(x - 20))
    >>> result.is_u, np.round(result.slopes).tolist()
    (True, [1.0, -1.0])
    """
    u, v = as_floats(x, "x"), as_floats(y, "y")
    held = np.zeros_like(u) if control is None else as_floats(control, "control")
    if u.ndim != 1 or not u.shape == v.shape == held.shape or not np.isfinite([u, v, held]).all():
        raise InputError("x, y and any control must be lists of finite numbers, of one length.")
    if len(u) < _FEWEST or len(np.unique(u)) < 5 or not np.ptp(v):
        raise InputError(
            f"Two lines need {_FEWEST} points, 5 distinct values of x, and a y that varies."
        )
    scaled = (u - u.min()) / np.ptp(u)
    fitted, error = _smooth(scaled, v - v.mean())
    if np.polyfit(scaled, v, 2)[1] < 0:  # the quadratic falls at first: seek a minimum
        fitted = -fitted
    # Each line needs three points and two values of x, or its robust error does not exist.
    ordered, distinct = np.sort(u), np.unique(u)
    allowed = (u >= max(ordered[2], distinct[1])) & (u <= min(ordered[-3], distinct[-2]))
    middle = allowed & (u > np.quantile(u, 0.1)) & (u < np.quantile(u, 0.9))
    middle = middle if middle.any() else allowed
    if not middle.any():
        raise InputError("x has too few points away from its ends to break the line. Add some.")
    flat = u[middle & (fitted + error >= fitted[middle].max())]
    z = np.abs(_broken_at(u, v, held, float(np.median(flat))).z)
    return _broken_at(u, v, held, float(np.quantile(flat, z[1] / z.sum() if z.sum() else 0.5)))


def _broken_at(x: Floats, y: Floats, control: Floats, at: float) -> TwoLines:
    """A point at the break belongs to both lines. Errors are HC3, and p-values normal."""
    from statsmodels.regression.linear_model import OLS  # slow to import

    lines = []
    for side in (x <= at, x >= at):
        terms = [np.ones(side.sum()), (x[side] - at) / np.ptp(x)]
        # A control that differs at one point only would fit it exactly, and leave no robust error.
        if (control[side] != np.median(control[side])).sum() > 1:
            terms.append(control[side] - control[side].mean())
        fit = OLS(y[side], np.column_stack(terms))
        with np.errstate(divide="ignore", invalid="ignore"):
            result = fit.fit(cov_type="HC3")
            # A level side has no slope, whatever the rounding errors say.
            level = not np.ptp(y[side]) or np.isnan(result.tvalues[1])
            z, p = (0.0, 1.0) if level else (result.tvalues[1], result.pvalues[1])
        lines.append((result.params[1] / np.ptp(x), np.clip(z, -1e15, 1e15), p, result.params[0]))
    return TwoLines(at, *((float(a), float(b)) for a, b in zip(*lines, strict=True)))


def _smooth(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """A penalised natural cubic spline at x, and its standard errors; λ by generalised cross-validation."""
    distinct = np.unique(x)
    knots = np.quantile(distinct, np.linspace(0, 1, min(_KNOTS, len(distinct))))
    spline = CubicSpline(knots, np.eye(len(knots)), bc_type="natural")
    basis, bend, step = spline(x), spline(knots, 2), np.diff(knots)[:, None]
    middle = (bend[:-1] + bend[1:]) / 2
    # Simpson's rule is exact for the square of a piecewise linear second derivative.
    penalty = (
        sum(w * (step * part).T @ part for w, part in ((1, bend[:-1]), (4, middle), (1, bend[1:])))
        / 6
    )

    def fit(log_weight: float) -> tuple[float, Floats, Floats]:
        projector = basis @ np.linalg.inv(basis.T @ basis + np.exp(log_weight) * penalty)
        fitted, leverage = projector @ (basis.T @ y), (projector * basis).sum(axis=1)
        free = max(len(x) - leverage.sum(), 1e-9)
        variance = np.square(y - fitted).sum() / free
        return variance / free, fitted, np.sqrt(variance * leverage.clip(0))

    grid = np.arange(-20.0, 12.0)
    best = grid[np.argmin([fit(value)[0] for value in grid])]
    return fit(minimize_scalar(lambda value: fit(value)[0], bounds=(best - 1, best + 1)).x)[1:]
