"""The figures of a measurement, for its report and for notebooks."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from semres.diagnostics.measure.results import Representation, Results
from semres.plots.theme import (
    BLACK,
    COLOUR,
    GREY,
    LABEL,
    SERIES,
    Drawn,
    panels,
    plane,
    shades,
    shared_legend,
)
from semres.scoring.kernels import KERNELS

MODEL = COLOUR["circle"]
_LONGEST_NAME = 35  # characters in a legend


def on_the_plane(result: Results, representation: Representation, most: int = 3) -> Drawn:
    """A representation on the (p_S, p_I) plane, with a panel for each of the first `most` n."""
    shown = result.n[:most]
    figure, grid = panels(len(shown), height=3.7, squeeze=False, sharey=True)
    tables = []
    for column, (axes, n) in enumerate(zip(grid.flat, shown, strict=True)):
        tables += _draw_curves(axes, result, representation, column)
        tables += _draw_points(axes, result, representation, column)
        plane(axes, f"$n$ = {n}").label_outer()
    shared_legend(figure, 3 if len(shown) > 1 else 2)
    return figure, pd.concat(tables)


def _draw_curves(
    axes: Axes, result: Results, representation: Representation, column: int
) -> list[pd.DataFrame]:
    """Draw the theorems, the frontier and the sweep at `result.n[column]`; return their numbers."""
    tables = []
    for label, curve, colour, line in (
        ("step kernel (Theorems 1, 3)", result.theory, COLOUR["step"], "-"),
        ("with the fitted noise (Theorem 2)", representation.noisy_theory, COLOUR["step"], "--"),
        ("attainable frontier", representation.frontier, COLOUR["frontier"], "-"),
        ("model, thresholded", representation.sweep, MODEL, "-"),
    ):
        if curve is not None:
            p_s, p_i = curve.p_s[:, column], curve.p_i[:, column]
            axes.plot(p_s, p_i, color=colour, ls=line, lw=1.3, label=label)
            numbers = {"n": result.n[column], "what": label, "p_s": p_s, "p_i": p_i}
            tables.append(pd.DataFrame(numbers))
    if best := representation.best:
        p_s, p_i = best["p_s"][column], best["p_i"][column]
        axes.plot(p_s, p_i, "*", color=MODEL, ms=9, label="best threshold")
    return tables


def _draw_points(
    axes: Axes, result: Results, representation: Representation, column: int
) -> list[pd.DataFrame]:
    """Draw the model and its references at `result.n[column]`; return their numbers."""
    interval = representation.interval
    axes.plot(interval.p_s[:, column], [representation.p_i[column]] * 2, color=BLACK, lw=1)
    axes.plot([representation.p_s[column]] * 2, interval.p_i[:, column], color=BLACK, lw=1)
    tables = []
    for label, point, marker, face in (
        ("model", representation, "o", MODEL),
        ("raw cosine", representation.raw_cosine, "o", "none"),
        ("null", representation.null, "x", "none"),
        ("ceiling", result.ceiling, "^", "none"),
    ):
        if point is not None:
            p_s, p_i = point.p_s[column], point.p_i[column]
            axes.plot(p_s, p_i, marker, color=BLACK, mfc=face, ms=7, label=label)
            numbers = {"n": result.n[column], "what": label, "p_s": p_s, "p_i": p_i}
            tables.append(pd.DataFrame([numbers]))
    return tables


def similarity_profile(representation: Representation) -> Drawn:
    """Similarity against true distance, with the fitted kernels."""
    figure, axes = panels(height=3.3)
    table = pd.DataFrame(representation.profile)
    band = (table.similarity - table.spread).clip(lower=0), table.similarity + table.spread
    axes.fill_between(table.distance, *band, color=MODEL, alpha=0.15, lw=0)
    axes.plot(table.distance, table.similarity, "o", color=MODEL, ms=3, label="mean ± SD")
    distance = np.linspace(0, table.distance.max(), 400)
    for fit in representation.fits:
        fitted = fit.height * KERNELS[fit.kernel](distance, fit.resolution, fit.noise)
        label = f"{fit.kernel}, $R^2$ = {fit.r_squared:.2f}"
        axes.plot(distance, fitted, color=COLOUR[fit.kernel], label=label)
    axes.set(xlabel="true distance", ylabel="similarity", ylim=(0, None))
    shared_legend(figure, 2)
    return figure, table


def threshold_curves(result: Results) -> Drawn:
    """The sweeps of all the representations at the first n: on the plane, and against ball mass."""
    count = len(result.representations)
    figure, (left, right) = panels(2, height=3.5 + 0.07 * count)
    colours = SERIES[:count] if count <= len(SERIES) else shades(count)
    tables, lines = [], []
    for colour, representation in zip(colours, result.representations, strict=True):
        sweep = representation.sweep
        p_s, p_i = sweep.p_s[:, 0], sweep.p_i[:, 0]
        lines += left.plot(p_s, p_i, color=colour)
        right.plot(sweep.b, p_s, color=colour)
        numbers = {"name": representation.name, "b": sweep.b, "p_s": p_s, "p_i": p_i}
        tables.append(pd.DataFrame(numbers))
    lines += left.plot(result.theory.p_s[:, 0], result.theory.p_i[:, 0], color=GREY, ls="--")
    right.plot(result.theory.b, result.theory.p_s[:, 0], color=GREY, ls="--")
    plane(left, f"$n$ = {result.n[0]}")
    right.set(xlabel=LABEL["b"], ylabel=LABEL["p_s"])

    # The names go in afterwards, since a user's name is not TeX and may begin with an underscore.
    names = [_shortened(representation.name) for representation in result.representations]
    legend = figure.legend(lines, ["-"] * len(lines), loc="outside lower center", ncols=3)
    for text, name in zip(legend.get_texts(), [*names, "step kernel on the truth"], strict=True):
        text.set(text=name, parse_math=False)
    return figure, pd.concat(tables)


def _shortened(name: str) -> str:
    """The end of a long name, where layers and files differ."""
    return name if len(name) <= _LONGEST_NAME else "…" + name[1 - _LONGEST_NAME :]
