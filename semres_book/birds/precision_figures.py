"""The figures and words of the `measure` chapter's section on precision."""

from itertools import product

import pandas as pd

from semres import theory
from semres.plots.theme import BLACK, GREY, LABEL, Drawn, panels, shades, shared_legend
from semres.scoring.intervals import Estimate
from semres_book.birds.precision import GENERALIZATION_N, IDENTIFICATION_N

_TASKS = {"p_s": GENERALIZATION_N, "p_i": IDENTIFICATION_N}
_AXES = {False: "principal axes", True: "rotated axes"}
TOLERATED = 0.02  # the loss of a score that counts as small
JOINED = 0.9  # a curve has begun to fall as 1/n once it reaches this share of its line
_MOST_CURVES = 5


def cost_of_compression(scores: pd.DataFrame) -> Drawn:
    """Each score against the dimensions kept, with a line for each number of bits."""
    figure, grid = panels(2, 2, height=2.9, sharey="col")
    for axes, (rotated, (task, n)) in zip(grid.flat, product(_AXES, _TASKS.items()), strict=True):
        by_bits = scores[scores.rotated == rotated].sort_values("dimensions").groupby("bits")
        for colour, (bits, rows) in zip(shades(len(by_bits)), by_bits, strict=True):
            axes.plot(rows.dimensions, rows[task], "o-", color=colour, label=_bits(bits))
            ends = rows[f"{task}_low"], rows[f"{task}_high"]
            axes.fill_between(rows.dimensions, *ends, color=colour, alpha=0.12, lw=0)
        whole = (scores[task] - scores[f"{task}_change"]).iloc[0]
        axes.axhline(whole, color=BLACK, ls="--", lw=1, label="uncompressed")
        axes.axhline(1 / n, color=GREY, ls=":", label="a guess")
        title = f"{_AXES[rotated]}, $n$ = {n}"
        axes.set(xscale="log", xlabel="dimensions kept", ylabel=LABEL[task], title=title)
        axes.xaxis.set_major_formatter("{x:g}")
    shared_legend(figure, 3)
    return figure, scores


def fall_with_items(curves: pd.DataFrame, scores: pd.DataFrame) -> Drawn:
    """p_I against n for the smallest rotated codes of fewest bits, each with the line that it tends to."""
    figure, axes = panels(height=3.8)
    coarsest = scores[scores.rotated & (scores.bits == scores.bits.min())].sort_values("dimensions")
    shown = coarsest.head(_MOST_CURVES)
    table = curves.merge(shown[["dimensions", "bits", "rotated", "told_apart"]])
    for colour, (count, rows) in zip(shades(len(shown)), table.groupby("dimensions"), strict=True):
        axes.loglog(rows.n, rows.p_i, color=colour, label=f"{count} × {_bits(rows.bits.iloc[0])}")
        knee, last = rows.told_apart.iloc[0], rows.n.max()
        axes.loglog([knee, last], [1, knee / last], ":", color=colour, lw=1)
        begins = _on_the_line(rows).head(1)
        axes.loglog(begins.n, begins.p_i, "o", color=colour)
    n = table.n.unique()
    axes.loglog(
        n, theory.step(1 / scores.labels.iloc[0], n).p_i, "--", color=BLACK, label="perfect"
    )
    axes.set(xlabel="items $n$", ylabel=LABEL["p_i"])
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:g}")
    shared_legend(figure, 3)
    return figure, table


def _on_the_line(points: pd.DataFrame) -> pd.DataFrame:
    """The points of the curves at which n·p_I is near its limit, by rising n."""
    return points[points.n * points.p_i >= JOINED * points.told_apart].sort_values("n")


def fewest_dimensions(scores: pd.DataFrame, task: str) -> int | None:
    """The fewest at which a score's loss is small, even at the far end of its interval."""
    enough = scores[scores[f"{task}_change_low"] > -TOLERATED]
    return int(enough.dimensions.min()) if len(enough) else None


def what_is_enough(scores: pd.DataFrame) -> pd.DataFrame:
    """How many dimensions each task needs, for each way of rounding."""
    return pd.DataFrame(
        {"axes": _AXES[bool(rotated)].split()[0], "bits": bits}
        | {
            f"dimensions for {task}": str(fewest_dimensions(rows, task) or "not shown")
            for task in _TASKS
        }
        for (rotated, bits), rows in scores.groupby(["rotated", "bits"])
    )


def costs_table(curves: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    """The change in each score from the uncompressed one, for some of the rotated codes."""
    rows = scores[scores.rotated & scores.bits.isin([scores.bits.min(), scores.bits.max()])]
    rows = rows[rows.dimensions.isin([*rows.dimensions.unique()[::2], rows.dimensions.max()])]
    changes = {
        f"change in {task}": [
            format(Estimate(*values), "+.3f")
            for values in rows.filter(like=f"{task}_change").to_numpy()
        ]
        for task in _TASKS
    }
    code = ["dimensions", "bits"]
    begins = (
        _on_the_line(curves.merge(rows[[*code, "rotated", "told_apart"]])).groupby(code).n.min()
    )
    fall = {
        "told apart": rows.told_apart.map("{:.1f}".format),
        "1/n from": [str(begins.get(one, "later")) for one in rows.set_index(code).index],
    }
    return rows[code].assign(**changes, **fall)


def _bits(count: object) -> str:
    return "1 bit" if count == 1 else f"{count} bits"
