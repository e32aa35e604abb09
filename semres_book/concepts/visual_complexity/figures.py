"""The figure of the chapter."""

import numpy as np
import pandas as pd

from semres.plots.theme import BLACK, Drawn, by_colour, panels


def entropy(table: pd.DataFrame) -> Drawn:
    """Each concept's entropy, set by set."""
    figure, pair = panels(2, height=2.9, sharey=True)
    names = []
    for place, (colour, name, rows) in enumerate(by_colour(table, "set")):
        names.append(name)
        for axes, column in zip(pair, ("pairs", "histogram"), strict=True):
            axes.plot(rows[column], np.full(len(rows), place), "o", color=colour, alpha=0.7)
            axes.plot(rows[column].mean(), place, "|", color=BLACK, ms=16)
    pair[0].set_yticks(range(len(names)), names, parse_math=False)
    pair[0].set(xlabel="bits", title="pixel and its neighbours", ylim=(len(names) - 0.5, -0.5))
    pair[1].set(xlabel="bits", title="plain histogram")
    columns = {
        "size": "side_pixels",
        "pairs": "entropy_of_pairs_bits",
        "histogram": "entropy_of_histogram_bits",
    }
    return figure, table.rename(columns=columns)
