"""Figure 1. The function returns the figure and its numbers."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from semres.checks import Floats
from semres.plots.theme import (
    BLACK,
    GREY,
    ORANGE,
    SKY,
    Drawn,
    panels,
    shared_legend,
)
from semres.scoring.simulation import luce


def decisions(
    kernels: Mapping[str, Callable[[Floats], Floats]], items: tuple[float, float]
) -> Drawn:
    """Figure 1: the similarity of two items to a moving probe, and the choice that follows."""
    figure, grid = panels(2, (len(kernels) + 1) // 2, height=2.3, sharex=True, sharey=True)
    probe, tables = np.linspace(0, 1, 501), []
    for axes, (name, kernel) in zip(grid.flat, kernels.items(), strict=True):
        g = kernel(np.abs(probe[:, None] - np.array(items)))
        for item, colour in enumerate((SKY, ORANGE)):
            axes.fill_between(
                probe,
                g[:, item],
                color=colour,
                alpha=0.5,
                lw=0,
                label=f"similarity to item {item + 1}",
            )
        axes.plot(probe, luce(g)[:, 0], color=BLACK, label="chance of choosing item 1")
        axes.axhline(0.5, color=GREY, ls=":", lw=1)
        axes.set(title=name, xlabel="position of the probe", ylabel="similarity; chance")
        axes.label_outer()
        columns = {
            "probe_position": probe,
            "similarity_to_item_1": g[:, 0],
            "similarity_to_item_2": g[:, 1],
            "chance_of_choosing_item_1": luce(g)[:, 0],
        }
        tables.append(pd.DataFrame({"kernel": name, **columns}))
    shared_legend(figure)
    return figure, pd.concat(tables)


def released_decisions(
    kernels: Mapping[str, Callable[[Floats], Floats]], items: tuple[float, float]
) -> Drawn:
    """`decisions`, with the column names that the first release's notebook reads."""
    figure, table = decisions(kernels, items)
    return figure, table.set_axis(["kernel", "probe", "g_1", "g_2", "choice_1"], axis="columns")
