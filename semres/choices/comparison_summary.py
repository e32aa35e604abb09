"""A comparison of conditions in words and a table, shared by the terminal and the HTML report."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from semres.choices import summary
from semres.choices.chance import ABOVE
from semres.choices.comparison import ENDS, MEASURES, Comparison
from semres.choices.results import Results
from semres.errors import listing
from semres.reports import Grid, laid_out
from semres.scoring.intervals import Estimate

_LONGEST_NAME = 16  # letters, in a table for one screen or a figure


def one_screen(comparison: Comparison) -> str:
    """The findings, and as much of the table and the notes as fits. The first note always does."""
    rows, remarks = comparison.shown, notes(comparison)
    opening, doubts = (" ".join(part(comparison)) for part in (answer, grounds))
    sizes = [(len(rows), count) for count in range(len(remarks), 0, -1)]
    for kept, shown in [*sizes, *((count, 1) for count in range(len(rows), 1, -1))]:
        rest = "more rows, " * (kept < len(comparison.table))
        rest += "more notes, " * (shown < len(remarks))
        pointer = f"--details, or .details() in Python, adds {rest}{'and ' * bool(rest)}each one's own fit."
        grid = table(comparison, rows[:kept], short_label)
        text = laid_out(filter(None, (opening, grid, doubts, " ".join(remarks[:shown]), pointer)))
        if text.count("\n") < summary.SCREEN:
            break
    return text


def details(comparison: Comparison) -> str:
    """Everything, for a terminal."""
    parts: list[str | Grid] = [*answer(comparison), table(comparison, comparison.table)]
    parts += [*grounds(comparison), *notes(comparison)]
    for heading, own in sections(comparison).items():
        parts += [f"== {heading} ==", *own]
    return laid_out([*parts, *(f"{word}: {text}" for word, text in glossary(comparison).items())])


def answer(comparison: Comparison) -> list[str]:
    """Which conditions differ, in ε and in Δ."""
    pairs = comparison.table[comparison.table.minus != ""]
    if pairs.empty:
        return ["Fewer than two conditions have an ε and a Δ, so none are compared."]
    if pairs.resolution_low.isna().all():
        return ["Without intervals nothing tests whether the conditions differ."]
    width = "The resolution ε" if pairs.has_floor.all() else "The width ε"
    names = {"resolution": width, "noise": "The floor Δ"}
    is_clear = {name: (pairs[f"{name}_low"] > 0) | (pairs[f"{name}_high"] < 0) for name in names}
    limits = _among(
        comparison,
        lambda result: result.fits and not result.blocks,
        "That holds only for these subjects, since there are under four blocks in {all}.",
    )
    if (is_clear["resolution"] & is_clear["noise"]).any():
        limits.append(
            "Lapses, or a wrong shape, can move ε with Δ, so the floor may be all that differs."
        )
    if len(pairs) > 1:
        return [
            f"{width} differs clearly in {is_clear['resolution'].sum()} of the {len(pairs)} pairs of "
            f"conditions, and the floor Δ in {is_clear['noise'].sum()}. Each pair has its own 95% "
            "interval, so about one in 20 would by chance.",
            *limits,
        ]
    (pair,) = pairs.to_dict("records")
    sentences, later, earlier = [], pair["condition"], pair["minus"]
    for measure, unit in zip(MEASURES, (_first(comparison).unit, "of the peak"), strict=True):
        if is_clear[measure].all():
            value, low, high = (pair[measure + end] for end in ENDS)
            gap = Estimate(abs(value), *sorted([abs(low), abs(high)]))
            way = "larger" if value > 0 else "smaller"
            sentences.append(
                f"{names[measure]} is {way} in {later!r} than in {earlier!r}, by {gap:.3g} {unit}."
            )
        else:
            sentences.append(f"{names[measure]} is not shown to differ.")
    return sentences + limits


def _among(comparison: Comparison, is_so: Callable[[Results], object], sentence: str) -> list[str]:
    """The sentence with the conditions of which it is true, if there are any."""
    names = [name for name, result in comparison.results.items() if is_so(result)]
    where = "any condition" if "{none}" in sentence else "every condition"
    where = where if len(names) == len(comparison.results) else listing(names, 4)
    return [sentence.format(none=where, all=where)] if names else []


def grounds(comparison: Comparison) -> list[str]:
    """What ε means here, how the conditions were paired, and which fits deserve doubt."""
    among = partial(_among, comparison)
    sentences = among(
        lambda result: result.outcome != ABOVE,
        "The choices are not shown to be above chance in {none}, so nothing is fitted there.",
    )
    if (kernel := comparison.kernel) is None:
        return sentences
    sentences.append(f"By the {kernel} kernel, ε is {summary.MEANINGS[kernel]}; smaller is finer.")
    sentences += max(map(summary.untested, comparison.results.values()))
    sentences += among(
        lambda result: result.fits and not result.has_floor,
        "No floor is shown in {none}, so there ε is only the width of an assumed shape.",
    )
    sentences += among(
        lambda result: (
            result.has_floor
            and any(summary.is_as_good(fit) for fit in result.fits if fit.kernel != kernel)
        ),
        "Another shape, with another ε, remains possible in {all}.",
    )
    sentences += among(
        lambda result: result.fits and summary.misfits(result),
        "There is a misfit in {all}, so take ε and Δ as a rough summary.",
    )
    shared = comparison.table.blocks[comparison.table.minus != ""]
    if shared.any():
        count = f"{shared.min()}" if np.ptp(shared) == 0 else f"{shared.min()} to {shared.max()}"
        column = _first(comparison).inputs["blocks"]
        sentences.append(f"Differences are paired over {count} shared blocks (by {column!r}).")
        if shared.min() < max(result.blocks for result in comparison.fitted.values()):
            sentences.append("The other blocks count too, so who is absent may make a difference.")
    elif all(result.blocks for result in comparison.fitted.values()) and len(shared):
        sentences.append("Differences are not paired, since no block is in two conditions.")
    return sentences


def notes(comparison: Comparison) -> list[str]:
    """Each note once: first those of all the conditions, and then those of some."""
    owners: dict[str, list[str]] = {}
    for name, result in comparison.results.items():
        for note in result.notes:
            owners.setdefault(note, []).append(name)
    common = [note for note, names in owners.items() if len(names) == len(comparison.results)]
    own = [
        f"In {listing(names, 4)}: {note}" for note, names in owners.items() if note not in common
    ]
    return [*common, *comparison.notes, *own]


def label(row: dict[Any, Any]) -> str:
    """What a row of the comparison's table is called."""
    return " − ".join(filter(None, [row["condition"], row["minus"]]))


def short_label(row: dict[Any, Any]) -> str:
    """As `label`, without the middle of a long name."""
    half = _LONGEST_NAME // 2
    names = {key: row[key] for key in ("condition", "minus")}
    cut = {key: f"{name[: half - 1]}…{name[-half:]}" for key, name in names.items()}
    return label({key: cut[key] if len(n) > _LONGEST_NAME else n for key, n in names.items()})


def table(
    comparison: Comparison, rows: pd.DataFrame, name: Callable[[dict[Any, Any]], str] = label
) -> Grid:
    """Conditions and their differences."""
    cells = []
    for row in rows.to_dict("records"):
        own = ["", ""]
        if not row["minus"]:
            own = [f"{row['trials']:,}", f"{row['accuracy']:.0%} ({row['chance']:.0%})"]
        estimates = [Estimate(*(row[measure + end] for end in ENDS)) for measure in MEASURES]
        texts = [
            "-" if np.isnan(one.value) else format(one, form)
            for one, form in zip(estimates, (".3g", ".2g"), strict=True)
        ]
        cells.append([name(row), *texts, *own])
    first = _first(comparison)
    accuracy = f"within {first.within:.3g}" if first.within else "accuracy"
    header = [comparison.by, f"ε, {first.unit}", "floor Δ", "trials", f"{accuracy} (chance)"]
    return Grid("Conditions and their differences, with 95% intervals", header, cells)


def sections(comparison: Comparison) -> dict[str, list[str | Grid]]:
    """Each condition's own findings and tables, under its heading."""
    return {
        f"{comparison.by} {name}": [
            *summary.findings(result),
            summary.inputs(result),
            *summary.tables(result),
        ]
        for name, result in comparison.results.items()
    }


def inputs(comparison: Comparison) -> Grid:
    """What was read."""
    read = _first(comparison).inputs | {"conditions": comparison.by}
    return Grid("Inputs", ["what", "as read"], [[*row] for row in read.items()])


def glossary(comparison: Comparison) -> dict[str, str]:
    """The words and symbols of all the conditions."""
    words: dict[str, str] = {}
    for result in comparison.results.values():
        words |= summary.glossary(result)
    return words | {
        "[low, high]": "A 95% interval, from leaving out groups of blocks in turn, or of choices if "
        "there are under four blocks. A difference is clear if its interval leaves out 0.",
        "paired": "A block is left out of both conditions at once, so that what it has in both "
        "cancels. Two values can then differ clearly although their own intervals overlap.",
    }


def _first(comparison: Comparison) -> Results:
    return next(iter(comparison.results.values()))
