"""The figures of the `behaviour` chapter."""

import numpy as np
import pandas as pd

from semres.plots.theme import (
    BLACK,
    COLOUR,
    GREY,
    SERIES,
    Drawn,
    by_colour,
    panels,
    plane,
    shades,
    shared_legend,
)
from semres.theory import region

_HIGHLIGHT = COLOUR["circle"]


def kernels(shapes: pd.DataFrame, choosers: pd.DataFrame) -> Drawn:
    """Each chooser's best kernel, the power law and the free kernel."""
    figure, grid = panels(2, 2, height=3.1)
    for axes, chooser in zip(grid.flat, choosers.itertuples(), strict=True):
        own = shapes[shapes.chooser == chooser.chooser]
        for kernel, style, colour, label in (
            ("free", "o", BLACK, "free shape"),
            (chooser.kernel, "-", _HIGHLIGHT, f"{chooser.kernel} with a floor"),
            ("power law", "--", SERIES[0], "power law, no floor"),
        ):
            rows = own[own.kernel == kernel]
            axes.plot(rows.distance, rows.similarity, style, color=colour, ms=3, label=label)
        lowest = own.similarity[own.kernel != "free"].min()
        axes.set(title=chooser.chooser, xlabel=f"distance, {chooser.unit}", ylabel="similarity")
        axes.set(yscale="log", ylim=(lowest / 2, 1.3))
        axes.yaxis.set_major_formatter("{x:g}")
        axes.minorticks_off()
    shared_legend(figure, 3)
    return figure, shapes


def hue_misfit(margins: pd.DataFrame) -> Drawn:
    """Accuracy against the nearest wrong hue, and what the kernel and the observer miss of it."""
    figure, (left, right) = panels(2, height=3.7)
    for colour, chooser, rows in by_colour(margins, "chooser"):
        left.plot(rows.margin, rows.observed, "o", color=colour, ms=3, label=chooser)
        left.plot(rows.margin, rows.kernel, color=colour, lw=1)
        low, high = rows.low - rows.kernel, rows.high - rows.kernel
        right.fill_between(rows.margin, low, high, color=colour, alpha=0.15, lw=0)
        right.plot(rows.margin, rows.observed - rows.kernel, color=colour, lw=1.3)
        right.plot(rows.margin, rows.observed - rows.observer, ":", color=colour, lw=1.3)
    right.plot([], [], "-", color=GREY, label="kernel")
    right.plot([], [], ":", color=GREY, label="noisy observer")
    right.axhline(0, color=BLACK, lw=0.6)
    left.set(xlabel="nearest wrong hue, degrees", ylabel="accuracy")
    right.set(xlabel="nearest wrong hue, degrees", ylabel="observed minus predicted")
    shared_legend(figure, 5)
    names = {"observed": "accuracy", "low": "accuracy_low", "high": "accuracy_high"}
    names |= {"kernel": "accuracy_by_kernel", "observer": "accuracy_by_noisy_observer"}
    return figure, margins.rename(columns=names | {"margin": "nearest_wrong_hue_degrees"})


def grey_misfit(triads: pd.DataFrame) -> Drawn:
    """Each triad's share of choices of the darker grey, against the kernel's prediction."""
    figure, axes = panels(height=4.2)
    probes = triads.groupby("probe")
    for colour, (probe, rows) in zip(shades(probes.ngroups), probes, strict=True):
        axes.plot(
            rows.kernel, rows.observed, "o", color=colour, ms=3.5, label=f"probe L* = {probe:g}"
        )
    axes.plot([0, 1], [0, 1], color=BLACK, lw=0.6)
    axes.set(xlabel="predicted share for the darker grey", ylabel="observed share")
    shared_legend(figure, 3)
    names = {
        "probe": "probe_lightness",
        "option 1": "darker_lightness",
        "option 2": "lighter_lightness",
        "observed": "share_darker",
        "kernel": "share_darker_by_kernel",
        "observer": "share_darker_by_noisy_observer",
    }
    return figure, triads.rename(columns=names)


def against_the_bound(best: pd.DataFrame, null: pd.DataFrame) -> Drawn:
    """Each chooser on the plane, with the bound and the random kernels for its range."""
    figure, grid = panels(2, 2, height=3.1)
    tables = []
    for axes, fit in zip(grid.flat, best.itertuples(), strict=True):
        random = null[
            (null.chooser == fit.chooser) & (null.kernel == fit.kernel) & (null.family == "pieces")
        ]
        edge = region.outline(random.least_similarity.iloc[0])
        own = np.array([[fit.p_s], [fit.p_i]])
        for what, (p_s, p_i), style, colour, size in (
            ("random kernels", (random.p_s, random.p_i), "o", GREY, 2),
            ("the bound", (edge.p_s, edge.p_i), "-", COLOUR["frontier"], 0),
            ("fitted kernel", own, "o", _HIGHLIGHT, 7),
        ):
            axes.plot(p_s, p_i, style, color=colour, ms=size, label=what)
            numbers = {"chooser": fit.chooser, "curve": what, "p_s": p_s, "p_i": p_i}
            tables.append(pd.DataFrame(numbers))
        plane(axes, fit.chooser)
    shared_legend(figure, 3)
    return figure, pd.concat(tables)


def rated_similarity(profiles: pd.DataFrame) -> Drawn:
    """Mean rated similarity against distance, for people and each model."""
    figure, grid = panels(2, height=3.6, sharey=True)
    labels = {"pitch": "pitch difference, semitones", "loudness": "loudness difference, dB"}
    for axes, (stimulus, label) in zip(grid, labels.items(), strict=True):
        raters = profiles[profiles.stimulus == stimulus].groupby("rater", sort=False)
        for colour, (rater, rows) in zip((BLACK, *SERIES), raters, strict=False):
            axes.plot(
                rows.distance, rows.similarity, "o-", color=colour, ms=2.5, lw=1.2, label=rater
            )
        axes.set(xlabel=label, ylabel="mean rated similarity", ylim=(-0.03, 1.03))
        axes.label_outer()
    shared_legend(figure, 5)
    return figure, profiles
