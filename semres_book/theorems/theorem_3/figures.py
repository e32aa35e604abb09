"""Figures 3b and 3c. The function returns the figure and its numbers."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from semres import theory
from semres.plots.theme import (
    GREY,
    LABEL,
    Drawn,
    plane,
    shades,
    shared_legend,
    wrapped,
)
from semres_book.theorems.figures import curve


def against_items(masses: Sequence[float], most: int) -> Drawn:
    """Figure 3b and c: both scores as items are added at a fixed ball mass."""
    figure, (left, right, below) = wrapped(3, height=2.9)
    n, tables = np.unique(np.geomspace(2, most, 60).round().astype(int)), []
    for colour, b in zip(shades(len(masses)), masses, strict=True):
        scores = theory.step(b, n)
        below.plot(scores.p_s, scores.p_i, color=colour)
        left.semilogx(n, scores.p_s, color=colour, label=f"$b$ = {b:g}")
        right.loglog(n, scores.p_i, color=colour)
        right.loglog(
            n[n * b >= 1], 1 / (b * n[n * b >= 1]), color=GREY, ls="--", lw=1, label="$1/(bn)$"
        )
        tables.append(curve(scores, np.full(len(n), b), n=n))
    left.semilogx(n, 1 / n, color=GREY, ls=":", label="chance")
    plane(below)
    left.set(xlabel="items $n$", ylabel=LABEL["p_s"])
    right.set(xlabel="items $n$", ylabel=LABEL["p_i"])
    shared_legend(figure, 6)
    return figure, pd.concat(tables)
