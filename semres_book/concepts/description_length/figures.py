"""The figures of the chapter."""

from collections.abc import Mapping

import pandas as pd

from semres.concepts.u_shape import TwoLines
from semres.plots.theme import BLACK, BLUE, GREY, Drawn, panels, shared_legend, stimuli
from semres_book.concepts.analysis import MAIN
from semres_book.concepts.description_length import families
from semres_book.concepts.description_length.summary import MAIN_U_TEST, Summary
from semres_book.concepts.figures import COLUMNS, COMPLEXITY, LENGTH, set_points


def lengths(models: pd.DataFrame, measure: str = "balanced") -> Drawn:
    """Description length against visual complexity, by the paper's accuracy and by `measure`, for both networks."""
    figure, grid = panels(2, 2, height=2.7, sharex=True, sharey="row")
    for row, (network, rows) in zip(grid, models.groupby("network"), strict=True):
        for axes, kind, title in zip(
            row, ("paper", measure), ("the paper's", measure), strict=True
        ):
            set_points(axes, rows, "complexity", f"{kind}_tolerance")
            axes.set(title=f"{network}, {title}", xlabel=COMPLEXITY, ylabel=LENGTH)
            axes.label_outer()
    shared_legend(figure, 3)
    return figure, models.rename(columns=COLUMNS)


def graded(table: pd.DataFrame, tests: Mapping[str, TwoLines], measure: str = "balanced") -> Drawn:
    """Each family's sets, with the two lines and the accuracy below."""
    figure, grid = panels(2, 2, height=2.4, sharex="col", sharey="row", height_ratios=[2, 1])
    for (top, foot), (family, rows) in zip(grid.T, table.groupby("family"), strict=True):
        top.plot(
            rows.complexity, rows[f"{measure}_tolerance"], "o", color=BLUE, ms=3, label=measure
        )
        top.plot(rows.complexity, rows.paper_tolerance, "x", color=GREY, ms=3, label="the paper's")
        if test := tests.get(family):
            for end, slope, height in zip(
                (rows.complexity.min(), rows.complexity.max()),
                test.slopes,
                test.heights,
                strict=True,
            ):
                top.plot(
                    [test.breakpoint, end],
                    [height, height + slope * (end - test.breakpoint)],
                    color=BLACK,
                    label="two lines",
                )
        foot.plot(rows.complexity, rows.accuracy, "o", color=BLACK, ms=3)
        top.set(title=family)
        foot.set(xlabel=COMPLEXITY, ylim=(0, 1.05))
    grid[0, 0].set(ylabel=LENGTH)
    grid[1, 0].set(ylabel="accuracy")
    shared_legend(figure)
    return figure, table.rename(columns=COLUMNS)


def graded_lengths(summary: Summary, tests: Mapping[str, Mapping[str, TwoLines]]) -> Drawn:
    """`graded`, in the order of Eq. 3 and with the lines of the main test."""
    return graded(summary.graded[summary.graded.order == MAIN], tests[MAIN_U_TEST], summary.measure)


def examples() -> Drawn:
    """One image from each of four sets in each family."""
    shown = [
        (family, families.amounts(family, 30)[level], level)
        for family in families.RANGES
        for level in (0, 10, 20, 29)
    ]
    images = [families.draw(*example, 0, 0) for example in shown]
    return stimuli(images, [f"{family}: {amount}" for family, amount, _ in shown], 4)
