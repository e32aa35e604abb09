"""Cells that name items: finding each in the truth, and its distance from the probe."""

from unicodedata import normalize

import numpy as np
import pandas as pd

from semres.checks import Floats, Integers
from semres.choices.columns import TrialTable, distinct, flag
from semres.errors import InputError, listing
from semres.inputs.table import Labels, respelt
from semres.labels import as_label, repeated
from semres.measuring.items import Items
from semres.scoring.pairwise import Pairwise

UNKNOWN_ITEM = -1


def locate(
    table: TrialTable,
    shown: list[str],
    choice: str,
    truth: Items,
    shared_only: bool,
    notes: list[str],
) -> Floats:
    """The truth's row for each cell of the columns `shown` and `choice`; NaN for an empty cell."""
    if unused := truth.reading.column_names() - truth.named:
        raise InputError(f"{truth.name} has no column {listing(sorted(unused))}. Check the name.")
    cells = np.column_stack([_names(table, name) for name in [*shown, choice]])
    names = sorted({*pd.unique(cells[:, :-1].ravel())} - {""})
    namings = [labels for labels in truth.namings if not labels.are_row_numbers]
    found = [(_rows(names, labels), labels) for labels in namings or [_numbering(names, truth)]]
    found.sort(key=lambda one: ((one[0] == UNKNOWN_ITEM).sum(), bool(repeated(one[1].names))))
    (rows, labels), *others = found
    if twice := repeated(labels.names):
        raise InputError(f"Duplicate labels in {truth.name}: {listing(twice)}. Rename them.")
    for other_rows, other in others:
        if UNKNOWN_ITEM not in other_rows and (other_rows != rows).any():
            raise InputError(
                f"In {truth.name}, {labels.origin} and {other.origin} both have the items of the "
                "trials, in different rows. Name the right one with --label-column."
            )
    absent = np.array(names)[rows == UNKNOWN_ITEM]
    if len(absent) == len(names) or (len(absent) and not shared_only):
        remedy = "Name them alike in both."
        if len(absent) < len(names):
            remedy = (
                "Correct them, or leave out those trials with --shared-only. If one stands for no "
                f"option, give {flag('missing', *table.missing, absent[0])}."
            )
        raise InputError(
            f"The trials name {listing(absent)}, but {truth.name} has no such item in "
            f"{labels.origin} ({listing(labels.names, 3)}). {remedy}"
        )
    notes += [truth.description, f"The cells name items by {labels.origin}."]
    row_of = pd.Series([*rows, np.nan], [*names, ""])
    return row_of.reindex(cells.ravel(), fill_value=UNKNOWN_ITEM).to_numpy().reshape(cells.shape)


def between_items(distance: Pairwise, probe: Integers, item: Integers) -> Floats:
    """The distance of each item from its own probe."""
    found = np.empty(len(item))
    for own in pd.Series(probe).groupby(probe).indices.values():
        found[own] = distance.between(distance.index[probe[own[:1]]], distance.index[item[own]])[0]
    return found


def _names(table: TrialTable, column: str) -> np.ndarray:
    """The cells as labels, and "" for an empty one. A column with gaps often has 3.0 for 3."""
    codes, values = distinct(table.column(column))
    names = pd.Series([*map(as_label, values), ""]).str.strip()
    names = names.str.replace(r"^(\d+)\.0$", r"\1", regex=True)
    return np.where(table.is_empty(column), "", names.to_numpy(object)[codes])


def _rows(names: list[str], labels: Labels) -> Integers:
    """The row of each name. A Mac may write é as two characters, and a web page has its own space."""
    ours, theirs = ([normalize("NFKC", name) for name in side] for side in (names, labels.names))
    row_of = {label: row for row, label in enumerate(theirs)}
    return np.array([row_of.get(name, UNKNOWN_ITEM) for name in respelt(ours, theirs)])


def _numbering(names: list[str], truth: Items) -> Labels:
    """The row numbers of a truth that has no other labels, if it is certain where they start."""
    fitting = [
        Labels(numbers, f"the numbers of its rows, from {start}")
        for start in (0, 1)
        if {*names} <= {*(numbers := [str(start + row) for row in range(truth.size)])}
    ]
    first = [*map(as_label, truth.points.values[:, 0])] if truth.points else []
    if {*names} <= {*first}:
        raise InputError(
            f"The first column of {truth.name} has the numbers that the trials do. If it names the "
            "items, give --label-column 1. If it is a coordinate, add a column of labels."
        )
    if len(fitting) != 1:
        raise InputError(
            f"{truth.name} has no labels, so which of its rows are {listing(names, 3)} is unknown. "
            "Label its items as the trials name them."
        )
    return fitting[0]
