"""The figures of one representation. Each is one narrow panel, so that a phone can show it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from semres.measuring.results import Curve, Pair, Representation, Results
from semres.plots.theme import BLACK, COLOUR, Drawn, plane, shared_legend
from semres.scoring.kernels import KERNELS
from semres.theory import region

MODEL = COLOUR["circle"]
_WIDTH, _HEIGHT, _LEGEND_ROW = 4.2, 3.1, 0.2  # inches
_BOUND = "No model with this floor passes the blue line; a threshold can, since it has none."


@dataclass(frozen=True)
class _Mark:
    """A curve or a point on the plane."""

    label: str
    meaning: str  # a sentence for the caption
    style: str  # Matplotlib's format string
    colour: str
    p_s: np.ndarray
    p_i: np.ndarray


def panel(legend_rows: int) -> tuple[Figure, Axes]:
    """A figure of one panel, with room for a legend below it."""
    figure = Figure(figsize=(_WIDTH, _HEIGHT + _LEGEND_ROW * legend_rows), layout="constrained")
    return figure, figure.subplots()


def on_the_plane(result: Results, representation: Representation, column: int = 0) -> Drawn:
    """A representation and its references on the (p_S, p_I) plane, at `result.n[column]`."""
    marks = _marks(result, representation, column)
    figure, axes = panel(legend_rows=(len(marks) + 1) // 2)
    for mark in marks:
        face = MODEL if mark.label in ("model", "best threshold") else "none"
        axes.plot(
            mark.p_s,
            mark.p_i,
            mark.style,
            color=mark.colour,
            mfc=face,
            ms=7,
            lw=1.3,
            label=mark.label,
        )
    draw_intervals(axes, representation, column, BLACK)
    plane(axes, f"$n$ = {result.n[column]}")
    shared_legend(figure, 2)
    tables = [
        pd.DataFrame({"n": result.n[column], "curve": mark.label, "p_s": mark.p_s, "p_i": mark.p_i})
        for mark in marks
    ]
    return figure, pd.concat(tables)


def plane_caption(result: Results, representation: Representation, column: int) -> str:
    """What each thing that `on_the_plane` draws is."""
    return " ".join(mark.meaning for mark in _marks(result, representation, column))


def draw_intervals(axes: Axes, representation: Representation, column: int, colour: object) -> None:
    """A cross through a representation's point, as wide and tall as its intervals."""
    interval = representation.interval
    axes.plot(interval.p_s[:, column], [representation.p_i[column]] * 2, color=colour, lw=1)
    axes.plot([representation.p_s[column]] * 2, interval.p_i[:, column], color=colour, lw=1)


def _marks(result: Results, one: Representation, column: int) -> list[_Mark]:
    """The points and curves that this representation has."""
    bars = ", with its 95% intervals" if len(one.replicates.p_s) else ""
    best = Pair(one.best["p_s"], one.best["p_i"]) if one.best else None
    bound = None
    if one.bound and result.n[column] == 2:
        edge = region.outline(one.bound["least_ratio"])
        bound = Pair(*(np.outer(scores, np.ones(len(result.n))) for scores in (edge.p_s, edge.p_i)))
    grey, blue = COLOUR["step"], COLOUR["frontier"]
    candidates: list[tuple[Representation | Pair | Curve | None, str, str, str, str]] = [
        (one, "model", "o", BLACK, f"The filled dot is the model{bars}."),
        (one.raw_cosine, "raw cosine", "o", BLACK, "The hollow dot is the model without centring."),
        (one.null, "null", "x", BLACK, "The cross is its score with shuffled labels."),
        (result.ceiling, "ceiling", "^", BLACK, "The triangle is a perfect encoder."),
        (
            one.sweep,
            "model, thresholded",
            "-",
            MODEL,
            "The orange line sweeps a threshold over it.",
        ),
        (best, "best threshold", "*", MODEL, "The star is the threshold that generalizes best."),
        (result.theory, "step kernel", "-", grey, "The grey line is a step kernel on the truth."),
        (one.noisy_theory, "step, with noise", "--", grey, "The dashed one has the fitted noise."),
        (bound, "bound", "-", blue, _BOUND),
        (None if bound else one.frontier, "frontier", "-", blue, one.frontier_note),
    ]
    return [
        _Mark(label, meaning, style, colour, *(np.ravel(p[..., column]) for p in (at.p_s, at.p_i)))
        for at, label, style, colour, meaning in candidates
        if at is not None
    ]


def similarity_profile(representation: Representation) -> Drawn:
    """Similarity against true distance, with the fitted kernels."""
    figure, axes = panel(legend_rows=2)
    table = pd.DataFrame(representation.profile)
    band = (table.similarity - table.spread).clip(lower=0), table.similarity + table.spread
    axes.fill_between(table.distance, *band, color=MODEL, alpha=0.15, lw=0)
    axes.plot(table.distance, table.similarity, "o", color=MODEL, ms=3, label="mean ± SD")
    # A fit says nothing about distances below those that it saw.
    distance = np.linspace(table.distance[table.distance > 0].min(), table.distance.max(), 400)
    for fit in representation.fits:
        fitted = fit.height * KERNELS[fit.kernel](distance, fit.resolution, fit.noise)
        label = f"{fit.kernel}, $R^2$ = {fit.r_squared:.2f}"
        axes.plot(distance, fitted, color=COLOUR[fit.kernel], label=label)
    axes.set(xlabel="true distance", ylabel="similarity", xlim=(0, None), ylim=(0, None))
    shared_legend(figure, 2)
    names = {"similarity": "mean_similarity", "spread": "similarity_sd"}
    return figure, table.rename(columns=names)
