"""The palette (Okabe and Ito's, safe for colour-blind readers) and the common axes."""

from io import BytesIO
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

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
    "reconstruction": ORANGE,
    "step": GREY,
    "linear": BLACK,
    "exponential": SKY,
    "frontier": BLUE,
}
LABEL = {"p_s": "generalization $p_S$", "p_i": "identification $p_I$", "b": "ball mass $b$"}
HEAT = "viridis"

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
    "savefig.dpi": 130,
    "savefig.facecolor": "white",
}


def use_theme() -> None:
    """Apply the style to every later figure."""
    mpl.rcParams.update(STYLE)


def encoded(figure: Figure, kind: str) -> bytes:
    """The figure as a "png" or "pdf" file, with no date or address in it."""
    stream = BytesIO()
    figure.savefig(
        stream, format=kind, metadata={"CreationDate" if kind == "pdf" else "Software": None}
    )
    return stream.getvalue()


def panels(
    columns: int = 1, rows: int = 1, height: float = 3.4, **share: Any
) -> tuple[Figure, Any]:
    """A figure as wide as the page's text, or narrower for one panel, and its axes."""
    figure = Figure(figsize=(6.4 if columns == 1 else 8, height * rows), layout="constrained")
    return figure, figure.subplots(rows, columns, **share)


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
