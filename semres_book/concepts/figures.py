"""What the figures on the second paper share."""

import pandas as pd
from matplotlib.axes import Axes

from semres.plots.theme import by_colour, literal
from semres_book.concepts.analysis import LENGTHS

COMPLEXITY = "visual complexity, bits"
LENGTH = "log description length"
# What the recorded columns are called in a figure's table.
COLUMNS = {
    "complexity": "visual_complexity_bits",
    "false_alarms": "false_alarm_rate",
    **{name: f"log_length_{name}" for name in LENGTHS},
}


def set_points(axes: Axes, table: pd.DataFrame, x: str, y: str) -> None:
    """A dot for each set's mean and a faint one for each seed. A hollow dot is near chance."""
    for colour, name, rows in by_colour(table, "set"):
        axes.plot(rows[x], rows[y], ".", color=colour, alpha=0.4)
        fill = colour if rows.usable.all() else "white"
        axes.plot(
            rows[x].mean(), rows[y].mean(), "o", color=colour, mfc=fill, ms=8, label=literal(name)
        )
