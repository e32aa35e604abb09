"""The HTML report of `semres concepts`, and its figures, which the book's chapters draw too."""

from base64 import b64encode
from functools import cache
from io import BytesIO
from itertools import cycle
from pathlib import Path

import matplotlib as mpl
import pandas as pd
from PIL import Image

from semres.concepts.attributes import LIMIT
from semres.concepts.folder import Described
from semres.inputs.images import open_image, square
from semres.plots.theme import (
    BLACK,
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    SKY,
    STYLE,
    VERMILION,
    Drawn,
    literal,
    panels,
    shared_legend,
)
from semres.reports import data_uri, render

_THUMBNAIL = 96  # pixels on a side


def concepts_html(result: Described) -> str:
    """The report. The template escapes every name."""
    with mpl.rc_context(STYLE):
        curves, _ = accuracy_by_k(result.masks.curves().assign(set=""), measure="calibrated")
        matrix, _ = roa_matrix(result.matrix())
        return render(
            "concepts/report.jinja",
            "concepts",
            parts=result.parts(),
            curves=data_uri(curves),
            matrix=data_uri(matrix),
            examples=zip(result.names, result.examples, strict=True),
            thumbnail=cache(_thumbnail),
        )


def _thumbnail(path: Path) -> str:
    stream = BytesIO()
    Image.fromarray(square(open_image(path), _THUMBNAIL)).save(stream, "JPEG")
    return "data:image/jpeg;base64," + b64encode(stream.getvalue()).decode()


ORDER_COLOURS = {"Eq. 3": BLUE, "Eq. 2": SKY, "activation": ORANGE, "random": GREY}


def accuracy_by_k(curves: pd.DataFrame, by: str = "set", measure: str = "balanced") -> Drawn:
    """The paper's accuracy, the false alarms, and the "balanced" or "calibrated" accuracy.

    There is a row of panels for each value of the column `by`.
    """
    curves = curves.assign(balanced=(curves.hits + 1 - curves.false_alarms) / 2)
    titles = {
        "hits": "the paper's accuracy",
        "false_alarms": "false alarms",
        measure: f"{measure} accuracy",
    }
    means = curves.groupby([by, "order", "k"], sort=False, as_index=False)[[*titles]].mean()
    spare = cycle([GREEN, VERMILION, PURPLE, BLACK])
    colours = {order: ORDER_COLOURS.get(order) or next(spare) for order in means.order.unique()}
    count = means[by].nunique()
    figure, grid = panels(
        3, count, height=1.35 + 1.5 / count, sharex=True, sharey="col", squeeze=False
    )
    for row, (name, rows) in zip(grid, means.groupby(by, sort=False), strict=True):
        for axes, column in zip(row, titles, strict=True):
            for order, line in rows.groupby("order", sort=False):
                axes.semilogx(line.k, line[column], color=colours[order], label=literal(order))
            axes.set(ylim=(-0.03, 1.03))
            axes.minorticks_off()
        row[2].set_ylim(0.45, 1.02)
        row[0].set_ylabel(name.replace("_", "\n"), parse_math=False)
    for top, foot, title in zip(grid[0], grid[-1], titles.values(), strict=True):
        top.set(title=title)
        foot.set(xlabel="attributes $K$")
    shared_legend(figure)
    names = {"k": "attributes_kept", "hits": "hit_rate", "false_alarms": "false_alarm_rate"}
    return figure, means.rename(columns=names | {measure: f"{measure}_accuracy"})


def roa_matrix(table: pd.DataFrame) -> Drawn:
    """Rows are concepts, and columns the top attribute of each concept in the same order."""
    names = list(table.concept.unique())
    values = table.pivot_table("roa", "concept", "top_of").loc[names, names]
    figure, axes = panels(height=4)
    finite = table.roa[table.roa.abs() < LIMIT]
    low, high = finite.quantile([0.2, 1]) if len(finite) else (-LIMIT, LIMIT)
    image = axes.imshow(values, vmin=low, vmax=high)
    axes.set_yticks(
        range(len(names)),
        [f"{name[:28]}  {n}" for n, name in enumerate(names, 1)],
        parse_math=False,
    )
    axes.set_xticks(range(len(names)), [*map(str, range(1, len(names) + 1))])
    axes.set(xlabel="top attribute of concept")
    figure.colorbar(image, label="RoA, Eq. 3", extend="both")
    return figure, table.rename(columns={"top_of": "top_attribute_of_concept"})
