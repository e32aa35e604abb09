"""The palette (Okabe and Ito's, safe for colour-blind readers) and the common axes."""

from collections.abc import Iterator, Sequence
from io import BytesIO
from itertools import cycle
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.typing import HashableList

from semres.scoring.intervals import mean_interval

Drawn = tuple[Figure, pd.DataFrame]  # a figure and its numbers

BLUE, ORANGE, GREEN, VERMILION = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, BLACK, GREY = "#CC79A7", "#56B4E9", "#222222", "#8A8A8A"
SERIES = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY)

COLOUR = {
    "p_s": BLUE,
    "p_i": GREEN,
    "circle": VERMILION,
    "segment": PURPLE,
    "sphere": SKY,
    "Gaussian line": GREEN,
    "reconstruction": BLUE,
    "step": GREY,
    "linear": BLACK,
    "exponential": SKY,
    "frontier": BLUE,
}
LABEL = {"p_s": "generalization $p_S$", "p_i": "identification $p_I$", "b": "ball mass $b$"}
HEAT, DIVERGING = "viridis", "RdBu"

STYLE: dict[Any, Any] = {
    **sns.axes_style("ticks"),
    "font.family": "DejaVu Sans",
    "font.size": 10,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": cycler(color=SERIES),
    "image.cmap": HEAT,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "lines.markersize": 4,
    "savefig.dpi": 150,
    "savefig.facecolor": "white",
}


def use_theme() -> None:
    """Apply the style to every later figure."""
    mpl.rcParams.update(STYLE)


def encoded(figure: Figure, kind: str) -> bytes:
    """The figure as a "png", "pdf" or "svg" file, with no date in it."""
    stream = BytesIO()
    left_out = {"png": "Software", "pdf": "CreationDate", "svg": "Date"}[kind]
    figure.savefig(stream, format=kind, metadata={left_out: None})
    return stream.getvalue()


def panels(
    columns: int = 1, rows: int = 1, height: float = 3.4, **share: Any
) -> tuple[Figure, Any]:
    """A figure as wide as the page's text, or narrower for one panel, and its axes."""
    figure = Figure(figsize=(6.4 if columns == 1 else 7.4, height * rows), layout="constrained")
    return figure, figure.subplots(rows, columns, **share)


def wrapped(
    count: int, height: float, sharex: bool = False, sharey: bool = False
) -> tuple[Figure, list[Axes]]:
    """Panels two abreast, so that a phone can show them. Each keeps its own tick labels."""
    names = [str(place) for place in range(count)]
    rows: list[HashableList[str]] = [
        [left, left, right, right] for left, right in zip(names[::2], names[1::2], strict=False)
    ]
    if count % 2:
        rows.append([".", names[-1], names[-1], "."])  # an odd one out is centred
    figure = Figure(figsize=(7.4, height * len(rows)), layout="constrained")
    grid = figure.subplot_mosaic(rows, sharex=sharex, sharey=sharey)
    for axes in grid.values():
        axes.tick_params(labelbottom=True, labelleft=True)
    return figure, list(grid.values())


def plane(axes: Axes, title: str = "") -> Axes:
    """Label the (p_S, p_I) plane. Generalization is always horizontal."""
    axes.set(xlabel=LABEL["p_s"], ylabel=LABEL["p_i"], title=title)
    return axes


def shades(count: int) -> list[Any]:
    """Colours for the values of an ordered quantity, from dark to light."""
    return list(mpl.colormaps[HEAT](np.linspace(0, 0.85, count)))


def shared_legend(figure: Figure, columns: int = 4) -> None:
    """One legend below all panels, with each label once."""
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    figure.legend(entries.values(), entries.keys(), loc="outside lower center", ncols=columns)


def escape_label(name: str) -> str:
    """A user's name for something, which Matplotlib must not take for TeX or hide from a legend."""
    return (" " * name.startswith("_") + name).replace("$", r"\$")


def by_colour(table: pd.DataFrame, column: str) -> Iterator[tuple[str, Any, pd.DataFrame]]:
    """(colour, value, rows) for each value of a column, in order of appearance."""
    for colour, (value, rows) in zip(cycle(SERIES), table.groupby(column, sort=False)):
        yield colour, value, rows


def with_intervals(table: pd.DataFrame, by: list[str], column: str) -> pd.DataFrame:
    """The mean of a column in each cell as `value`, with its 95% interval over the cell's rows."""
    return pd.DataFrame(
        dict(zip(by, cell, strict=True)) | vars(mean_interval(rows[column]))
        for cell, rows in table.groupby(by, sort=False)
    )


def named(estimates: pd.DataFrame, quantity: str) -> pd.DataFrame:
    """For a figure's table: `value`, `low` and `high`, renamed after the quantity that they hold."""
    names = {"value": quantity, "low": f"{quantity}_low", "high": f"{quantity}_high"}
    return estimates.rename(columns=names)


def band(
    axes: Axes, x: Any, rows: pd.DataFrame, colour: Any, label: str | None = None, style: str = "o-"
) -> None:
    """A line through `value`, shaded from `low` to `high`."""
    order = np.argsort(np.asarray(x))
    x, rows = np.asarray(x)[order], rows.iloc[order]
    axes.plot(x, rows.value, style, color=colour, ms=3, lw=1.3, label=label)
    axes.fill_between(x, rows.low, rows.high, color=colour, alpha=0.18, lw=0)


def stimuli(images: Sequence[Any], titles: Sequence[str], columns: int = 3) -> Drawn:
    """Images side by side."""
    figure, grid = panels(
        columns, -(-len(images) // columns), height=7.4 / columns + 0.2, squeeze=False
    )
    for axes, image, title in zip(grid.flat, images, titles, strict=False):
        axes.imshow(image)
        axes.set(title=title, xticks=[], yticks=[])
        axes.spines[:].set(visible=True, color=GREY)
    return figure, pd.DataFrame({"image": titles})
