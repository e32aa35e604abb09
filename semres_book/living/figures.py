"""The figures of `people`, `brains` and `behaviour`, in that order.

For `brains`, bars and bands are 95% intervals over a group's recordings.
"""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from semres import theory
from semres.plots.theme import (
    BLACK,
    BLUE,
    COLOUR,
    GREEN,
    GREY,
    LABEL,
    ORANGE,
    PURPLE,
    SERIES,
    Drawn,
    by_colour,
    named,
    panels,
    plane,
    shades,
    shared_legend,
    with_intervals,
    wrapped,
)
from semres.theory import region
from semres_book.living.brains_evidence import against_theorem_3, by_group, likelihood_rows

MODEL_COLOUR = {
    "Eq. 8": BLUE,
    "Eq. 8 with noise": PURPLE,
    "fixed slots": ORANGE,
    "variable precision": GREEN,
    "shuffled errors": GREY,
}
GROUP_COLOUR = dict(
    zip(["head direction", "V1, monkey D", "V1, monkey H", "track"], SERIES, strict=False)
)
_HIGHLIGHT = COLOUR["circle"]


def memory(accuracies: pd.DataFrame, predictions: pd.DataFrame) -> Drawn:
    """Accuracy against set size in each experiment, with the held-out predictions."""
    observed = with_intervals(accuracies, ["experiment", "n"], "accuracy")
    predicted = with_intervals(predictions, ["experiment", "model", "n"], "predicted")
    figure, grid = wrapped(observed.experiment.nunique(), height=2.4, sharex=True, sharey=True)
    for axes, (experiment, rows) in zip(grid, observed.groupby("experiment"), strict=True):
        for model, line in predicted[predicted.experiment == experiment].groupby(
            "model", sort=False
        ):
            axes.plot(
                line.n,
                line.value,
                "--" if "noise" in model else "-",
                color=MODEL_COLOUR[model],
                lw=1.2,
                label=model,
            )
        axes.errorbar(
            rows.n, rows.value, rows.high - rows.value, fmt="o", color=BLACK, lw=1, label="people"
        )
        axes.set(title=experiment, xlabel="set size $n$", ylabel="accuracy")
    shared_legend(figure, 3)
    return figure, named(pd.concat([observed.assign(model="people"), predicted]), "accuracy")


def residuals(predictions: pd.DataFrame) -> Drawn:
    """Observed minus predicted accuracy, with intervals over subjects."""
    missed = predictions.assign(residual=predictions.accuracy - predictions.predicted)
    table = with_intervals(missed, ["experiment", "model", "n"], "residual")
    figure, grid = wrapped(table.experiment.nunique(), height=2.3, sharex=True, sharey=True)
    for axes, (experiment, rows) in zip(grid, table.groupby("experiment"), strict=True):
        for place, (model, line) in enumerate(rows.groupby("model", sort=False)):
            axes.errorbar(
                line.n + 0.1 * (place - 2),
                line.value,
                line.high - line.value,
                fmt="o-",
                ms=2,
                lw=0.9,
                color=MODEL_COLOUR[model],
                label=model,
            )
        axes.axhline(0, color=BLACK, lw=0.8)
        axes.set(title=experiment, xlabel="set size $n$", ylabel="people − model")
    shared_legend(figure, 3)
    return figure, named(table, "observed_minus_predicted_accuracy")


def similarity_profiles(table: pd.DataFrame) -> Drawn:
    """Each animal's similarity against distance."""
    means = by_group(table, ["animal", "distance"], ["relative_chance"])
    means["share_of_largest"] = means.distance / means.groupby("group").distance.transform("max")
    figure, both = panels(2, sharey=True)
    for axes, similarity in zip(both, ("likelihood", "cosine"), strict=True):
        for _, rows in means[means.similarity == similarity].groupby("animal"):
            _lines(axes, rows, "share_of_largest", "relative_chance")
        axes.set(title=similarity, xlabel="distance, as a share of the largest", yscale="log")
    both[0].set(ylabel="relative chance of an item", ylim=(1e-4, 1.5))
    both[0].yaxis.set_major_formatter("{x:g}")
    both[0].minorticks_off()
    shared_legend(figure)
    return figure, means.rename(columns={"share_of_largest": "share_of_largest_distance"})


def populations_on_the_plane(scores: pd.DataFrame) -> Drawn:
    """Each population on the plane, and its identification against n."""
    pairs = by_group(scores.query("n == 2 and labels == 'true'"), ["n"])
    falling = against_theorem_3(scores)
    figure, (left, right) = panels(2, height=3.8)
    _with_curves(left, "two items")
    for (group, similarity), row in pairs.set_index(["group", "similarity"]).iterrows():
        colour = GROUP_COLOUR[group]
        left.plot([row.p_s_low, row.p_s_high], [row.p_i] * 2, color=colour, lw=1)
        left.plot([row.p_s] * 2, [row.p_i_low, row.p_i_high], color=colour, lw=1)
        fill = colour if similarity == "likelihood" else "white"
        left.plot(row.p_s, row.p_i, "o", color=colour, mfc=fill, ms=6)
    _lines(right, falling, "n", "p_i")
    for group, rows in falling.groupby("group"):
        right.plot(rows.n, rows.p_i_of_theorem_3, ":", color=GROUP_COLOUR[group])
    right.set(xlabel="items $n$", ylabel=LABEL["p_i"], title="more items", ylim=(0, 1))
    _doubling(right, falling.n)
    shared_legend(figure, 3)
    return figure, pd.concat([pairs.assign(panel="two items"), falling.assign(panel="more items")])


def more_spikes(cells: pd.DataFrame, windows: pd.DataFrame) -> Drawn:
    """The paths on the plane as cells are added, and as the window grows."""
    return _paths(
        {
            "from an eighth of the cells to all": by_group(
                likelihood_rows(cells), ["share_of_cells"]
            ),
            "from 20 ms to 400 ms": by_group(likelihood_rows(windows), ["window_ms"]),
        }
    )


def readouts(table: pd.DataFrame) -> Drawn:
    """The paths on the plane as the likelihood is sharpened, and as it is blurred."""
    means = by_group(likelihood_rows(table), ["readout", "amount"])
    powers, blurs = (means[means.readout == kind] for kind in ("power", "blur"))
    unchanged = powers[powers.amount == 1].assign(readout="blur", amount=0.0)
    blurs = pd.concat([unchanged, blurs]).rename(columns={"amount": "blur_over_largest_distance"})
    return _paths(
        {
            "raised to a power, from 1/8 to 4": powers.rename(columns={"amount": "exponent"}),
            "blurred, from not at all to flat": blurs,
        }
    )


def contrast(table: pd.DataFrame) -> Drawn:
    """An arrow for each recording, from its lower contrast to its higher one."""
    rows = likelihood_rows(table).sort_values(["recording", "contrast"])
    figure, axes = panels(height=3.9)
    _with_curves(axes)
    for (group, _), pair in rows.groupby(["group", "recording"]):
        low, high = pair[["p_s", "p_i"]].to_numpy()
        axes.plot(*low, "o", color=GROUP_COLOUR[group], label=group)
        axes.annotate("", high, low, arrowprops={"arrowstyle": "->", "color": GROUP_COLOUR[group]})
    axes.update_datalim(rows[["p_s", "p_i"]].to_numpy())
    shared_legend(figure)
    return figure, rows


def twins_by_width(widths: pd.DataFrame, scores: pd.DataFrame) -> Drawn:
    """Both scores of the simulated twins against their width, and those of the real cells."""
    twins = by_group(likelihood_rows(widths).query("held == 'mean rate'"), ["width_factor"])
    real = by_group(likelihood_rows(scores).query("n == 2 and labels == 'true'"), [])
    figure, both = panels(2, height=3.6, sharey=True)
    for axes, score in zip(both, ("p_s", "p_i"), strict=True):
        _lines(axes, twins, "width_factor", score)
        colours = real.group.map(GROUP_COLOUR)
        axes.scatter(np.ones(len(real)), real[score], 45, colours, marker="x", zorder=3)
        axes.set(xlabel="width, as a multiple of the real one", ylabel=LABEL[score], ylim=(0.5, 1))
        _doubling(axes, twins.width_factor)
    shared_legend(figure)
    return figure, pd.concat([twins.assign(cells="simulated"), real.assign(cells="real")])


def _paths(tables: dict[str, pd.DataFrame]) -> Drawn:
    """A plane for each table, with a path for each group. A large dot ends it."""
    figure, both = panels(2, height=3.8, sharex=True, sharey=True)
    for axes, (title, table) in zip(both, tables.items(), strict=True):
        _with_curves(axes, title).label_outer()
        for group, rows in table.groupby("group", sort=False):
            axes.plot(rows.p_s, rows.p_i, "o-", color=GROUP_COLOUR[group], ms=3, label=group)
            axes.plot(rows.p_s.iloc[-1], rows.p_i.iloc[-1], "o", color=GROUP_COLOUR[group], ms=7)
    shared_legend(figure, 3)
    return figure, pd.concat(table.assign(panel=title) for title, table in tables.items())


def _with_curves(axes: Axes, title: str = "") -> Axes:
    """The plane, with the paper's two curves for a circle."""
    mass = np.linspace(0, 1, 101)
    for name, curve in (("step", theory.step(mass)), ("linear", theory.linear(mass))):
        axes.plot(curve.p_s, curve.p_i, color=COLOUR[name], lw=1, label=f"{name} kernel")
    return plane(axes, title)


def _lines(axes: Axes, means: pd.DataFrame, x: str, y: str) -> None:
    for group, rows in means.groupby("group", sort=False):
        colour = GROUP_COLOUR[group]
        axes.plot(rows[x], rows[y], "o-", color=colour, ms=3, lw=1.3, label=group)
        axes.fill_between(
            rows[x], rows[f"{y}_low"], rows[f"{y}_high"], color=colour, alpha=0.18, lw=0
        )


def _doubling(axes: Axes, values: pd.Series) -> None:
    """A logarithmic x axis, with a tick at each power of 2 among the values."""
    ticks = [value for value in values.unique() if np.log2(value).is_integer()]
    axes.set_xscale("log")
    axes.set_xticks(ticks, [f"{x:g}" if x >= 1 else f"1/{1 / x:g}" for x in ticks])
    axes.minorticks_off()


def fitted_kernels(shapes: pd.DataFrame, choosers: pd.DataFrame) -> Drawn:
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
