"""Figures of a `Measurement` and its representations, which are only read here."""

from typing import Any

import numpy as np
import pandas as pd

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


def place(result: Any, one: Any, most: int = 3) -> Drawn:
    """A representation on the plane, in one panel for each of the first few n."""
    shown = result.n[:most]
    figure, grid = panels(len(shown), height=3.7, squeeze=False, sharey=True)
    tables = []
    for k, (axes, n) in enumerate(zip(grid.flat, shown, strict=True)):
        for label, curve, colour, line in (
            ("step kernel (Theorems 1, 3)", result.theory, COLOUR["step"], "-"),
            ("with the fitted noise (Theorem 2)", one.noisy_theory, COLOUR["step"], "--"),
            ("attainable frontier", one.frontier, COLOUR["frontier"], "-"),
            ("model, thresholded", one.sweep, MODEL, "-"),
        ):
            if curve is not None:
                axes.plot(
                    curve.p_s[:, k], curve.p_i[:, k], color=colour, ls=line, lw=1.3, label=label
                )
                tables.append(
                    pd.DataFrame(
                        {"n": n, "what": label, "p_s": curve.p_s[:, k], "p_i": curve.p_i[:, k]}
                    )
                )
        if one.best:
            axes.plot(
                one.best["p_s"][k],
                one.best["p_i"][k],
                "*",
                color=MODEL,
                ms=9,
                label="best threshold",
            )
        axes.plot(
            one.interval.p_s[:, k],
            [one.p_i[k]] * 2,
            [one.p_s[k]] * 2,
            one.interval.p_i[:, k],
            color=BLACK,
            lw=1,
        )
        for label, point, marker, face in (
            ("model", one, "o", MODEL),
            ("raw cosine", one.raw_cosine, "o", "none"),
            ("null", one.null, "x", "none"),
            ("ceiling", result.ceiling, "^", "none"),
        ):
            if point is not None:
                axes.plot(
                    point.p_s[k], point.p_i[k], marker, color=BLACK, mfc=face, ms=7, label=label
                )
                tables.append(
                    pd.DataFrame(
                        [{"n": n, "what": label, "p_s": point.p_s[k], "p_i": point.p_i[k]}]
                    )
                )
        plane(axes, f"$n$ = {n}").label_outer()
    shared_legend(figure, 3 if len(shown) > 1 else 2)
    return figure, pd.concat(tables)


def profile(one: Any) -> Drawn:
    """Similarity against true distance, with the fitted kernels."""
    figure, axes = panels(height=3.3)
    table = pd.DataFrame(one.profile)
    band = (table.similarity - table.spread).clip(lower=0), table.similarity + table.spread
    axes.fill_between(table.distance, *band, color=MODEL, alpha=0.15, lw=0)
    axes.plot(table.distance, table.similarity, "o", color=MODEL, ms=3, label="mean ± SD")
    distance = np.linspace(0, table.distance.max(), 400)
    for fit in one.fits:
        fitted = fit.height * KERNELS[fit.kernel](distance, fit.resolution, fit.noise)
        axes.plot(
            distance,
            fitted,
            color=COLOUR[fit.kernel],
            label=f"{fit.kernel}, $R^2$ = {fit.r_squared:.2f}",
        )
    axes.set(xlabel="true distance", ylabel="similarity", ylim=(0, None))
    shared_legend(figure, 2)
    return figure, table


def comparison(result: Any) -> Drawn:
    """The threshold curves of all representations, at the first n."""
    count = len(result.representations)
    figure, (left, right) = panels(2, height=3.5 + 0.07 * count)
    tables, lines = [], []
    for colour, one in zip(
        SERIES if count <= len(SERIES) else shades(count), result.representations, strict=False
    ):
        curve = one.sweep
        lines += left.plot(curve.p_s[:, 0], curve.p_i[:, 0], color=colour)
        right.plot(curve.b, curve.p_s[:, 0], color=colour)
        tables.append(
            pd.DataFrame(
                {"name": one.name, "b": curve.b, "p_s": curve.p_s[:, 0], "p_i": curve.p_i[:, 0]}
            )
        )
    lines += left.plot(result.theory.p_s[:, 0], result.theory.p_i[:, 0], color=GREY, ls="--")
    right.plot(result.theory.b, result.theory.p_s[:, 0], color=GREY, ls="--")
    plane(left, f"$n$ = {result.n[0]}")
    right.set(xlabel=LABEL["b"], ylabel=LABEL["p_s"])
    names = [
        one.name if len(one.name) < 36 else f"…{one.name[-34:]}" for one in result.representations
    ]
    legend = figure.legend(lines, ["-"] * len(lines), loc="outside lower center", ncols=3)
    for text, name in zip(legend.get_texts(), [*names, "step kernel on the truth"], strict=True):
        text.set(text=name, parse_math=False)  # a user's name is not TeX, and may begin with _
    return figure, pd.concat(tables)
