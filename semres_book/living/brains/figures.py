"""The figures of the chapter. Bars and bands are 95% intervals over a group's recordings."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from semres import theory
from semres.plots.theme import COLOUR, LABEL, SERIES, Drawn, panels, plane, shared_legend
from semres_book.living.brains import summary
from semres_book.living.brains.decoding import SIMILARITIES
from semres_book.living.brains.summary import by_group, likelihood

GROUP_COLOUR = dict(
    zip(["head direction", "V1, monkey D", "V1, monkey H", "track"], SERIES, strict=False)
)


def profiles(table: pd.DataFrame) -> Drawn:
    """Each animal's similarity against distance."""
    means = by_group(table, ["animal", "distance"], ["relative_chance"])
    means["share_of_largest"] = means.distance / means.groupby("group").distance.transform("max")
    figure, both = panels(2, sharey=True)
    for axes, similarity in zip(both, SIMILARITIES, strict=True):
        for _, rows in means[means.similarity == similarity].groupby("animal"):
            _lines(axes, rows, "share_of_largest", "relative_chance")
        axes.set(title=similarity, xlabel="distance, as a share of the largest", yscale="log")
    both[0].set(ylabel="relative chance of an item", ylim=(1e-4, 1.5))
    both[0].yaxis.set_major_formatter("{x:g}")
    both[0].minorticks_off()
    shared_legend(figure)
    return figure, means.rename(columns={"share_of_largest": "share_of_largest_distance"})


def places(scores: pd.DataFrame) -> Drawn:
    """Each population on the plane, and its identification against n."""
    pairs = by_group(scores.query("n == 2 and labels == 'true'"), ["n"])
    falling = summary.against_theorem_3(scores)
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
            "from an eighth of the cells to all": by_group(likelihood(cells), ["share_of_cells"]),
            "from 20 ms to 400 ms": by_group(likelihood(windows), ["window_ms"]),
        }
    )


def readouts(table: pd.DataFrame) -> Drawn:
    """The paths on the plane as the likelihood is sharpened, and as it is blurred."""
    means = by_group(likelihood(table), ["readout", "amount"])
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
    rows = likelihood(table).sort_values(["recording", "contrast"])
    figure, axes = panels(height=3.9)
    _with_curves(axes)
    for (group, _), pair in rows.groupby(["group", "recording"]):
        low, high = pair[["p_s", "p_i"]].to_numpy()
        axes.plot(*low, "o", color=GROUP_COLOUR[group], label=group)
        axes.annotate("", high, low, arrowprops={"arrowstyle": "->", "color": GROUP_COLOUR[group]})
    axes.update_datalim(rows[["p_s", "p_i"]].to_numpy())
    shared_legend(figure)
    return figure, rows


def width(widths: pd.DataFrame, scores: pd.DataFrame) -> Drawn:
    """Both scores of the simulated twins against their width, and those of the real cells."""
    twins = by_group(likelihood(widths).query("held == 'mean rate'"), ["width_factor"])
    real = by_group(likelihood(scores).query("n == 2 and labels == 'true'"), [])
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
