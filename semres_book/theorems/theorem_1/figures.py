"""Figure 2b. The function returns the figure and its numbers."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from semres import theory
from semres.plots.theme import (
    COLOUR,
    Drawn,
    panels,
    plane,
    shared_legend,
)
from semres.scoring.spaces import Space
from semres_book.theorems.figures import curve


def heterogeneity(spaces: Sequence[Space]) -> Drawn:
    """Figure 2b: Theorem 1 in each space, and the variance that separates the curves."""
    figure, (left, right) = panels(2)
    tables = []
    for space in spaces:
        balls = [space.ball_mass(space.resolution(b)) for b in np.linspace(0, 0.999, 41)]
        scores = [theory.step(b.clip(0, 1)) for b in balls]
        means = theory.Scores([s.p_s.mean() for s in scores], [s.p_i.mean() for s in scores])
        table = curve(means, np.array([b.mean() for b in balls]), space=space.name)
        table["var_b"] = [b.var() for b in balls]
        style = {"color": COLOUR[space.name], "ls": "--" if space.name == "sphere" else "-"}
        left.plot(table.p_s, table.p_i, label=space.name, **style)
        right.plot(table.b, table.var_b, **style)
        tables.append(table)
    plane(left)
    right.set(xlabel=r"mean ball mass $\langle b \rangle$", ylabel=r"loss of $p_S$: Var($b$)")
    shared_legend(figure)
    return figure, pd.concat(tables)
