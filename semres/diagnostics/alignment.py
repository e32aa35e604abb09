"""Which row of the truth each of a model's samples belongs to."""

from collections import Counter
from dataclasses import dataclass
from pathlib import PurePath

import numpy as np

from semres.checks import Integers
from semres.errors import InputError, listing
from semres.inputs.table import Table, natural
from semres.labels import mismatch, repeated

LEAST_ITEMS = 3


@dataclass
class Side:
    """The items of a model, or of the truth."""

    name: str
    size: int
    labels: list[str] | None
    numbered: bool = False  # the labels are only pandas' 0, 1, 2, ...
    grouped: bool = False  # repeated labels are meant: they come from `labels` or from folders
    is_tree: bool = False
    points: Table | None = None

    @classmethod
    def of(cls, table: Table, points: bool) -> "Side":
        """The side that a table stands for."""
        return cls(
            table.name,
            len(table.values),
            table.rows,
            table.numbered,
            points=table if points else None,
        )


@dataclass(frozen=True)
class Alignment:
    """Labels in one fixed order, so that the order of a file's rows changes nothing."""

    labels: list[str]
    truth_rows: Integers  # for each label
    samples: Integers  # the model's rows, sorted by label
    label: Integers  # for each of those


def align(model: Side, truth: Side, shared_only: bool, notes: list[str]) -> Alignment:
    """Match by label if both sides have labels, and by position only if not."""
    mine, theirs = _own_labels(model, truth), _own_labels(truth, model)
    if mine and not theirs and model.size > truth.size:
        rows = [str(row) for row in range(truth.size)]
        if set(mine) == set(rows):
            theirs = rows
            notes.append(
                f"The labels 0 to {truth.size - 1} were taken as row numbers of {truth.name}."
            )
    if mine is None or theirs is None:
        mine = theirs = _by_position(model, truth, mine or theirs, notes)
    elif set(mine).isdisjoint(theirs):
        mine = _by_stem(mine, theirs, model)
        if set(mine).isdisjoint(theirs):
            theirs = _by_stem(theirs, mine, truth)

    place = {label: row for row, label in reversed(list(enumerate(theirs)))}
    if twice := repeated(theirs):
        points = truth.points.values if truth.points else None
        same = points is not None and np.array_equal(
            points, points[[place[label] for label in theirs]]
        )
        if not (same and Counter(mine) == Counter(theirs)):
            raise InputError(
                f"Duplicate labels in {truth.name}: {listing(twice)}. The truth needs one row for each label."
            )
    counts = Counter(mine)
    if (twice := repeated(mine)) and not model.grouped and 2 * len(twice) <= len(counts):
        raise InputError(
            f"Duplicate labels in {model.name}: {listing(twice)}, though most labels occur once. "
            "Rename them; or, if they are several samples of one item, pass the labels with --labels."
        )
    if gaps := mismatch(mine, theirs, model.name, truth.name):
        if not (shared_only or (truth.is_tree and counts.keys() <= place.keys())):
            raise InputError(
                f"{gaps} Correct them, or keep the labels that both have with --shared-only."
            )
        notes.append(f"{gaps} Those were left out.")

    labels = sorted(counts.keys() & place.keys(), key=natural)
    if len(labels) < LEAST_ITEMS:
        raise InputError(
            f"Only {len(labels)} items can be measured; at least {LEAST_ITEMS} are needed."
        )
    if (alone := [label for label in labels if counts[label] == 1]) and len(alone) < len(labels):
        notes.append(
            f"With one sample each, these labels are items but never probes: {listing(alone)}."
        )
    number = {label: index for index, label in enumerate(labels)}
    label = np.array([number.get(one, -1) for one in mine])
    samples = np.argsort(label, kind="stable")[(label < 0).sum() :]
    return Alignment(labels, np.array([place[one] for one in labels]), samples, label[samples])


def _own_labels(side: Side, other: Side) -> list[str] | None:
    if side.numbered and other.labels and set(other.labels) != set(side.labels or ()):
        return None
    table = side.points
    if side.labels or table is None or not table.from_cells:
        return side.labels
    first, width = table.values[:, 0], table.values.shape[1]
    whole = np.array_equal(first, first.round())
    as_text = [f"{value:.15g}" for value in first]
    matches = other.labels is not None and set(as_text) == set(other.labels)
    if matches and width == 1:
        return as_text
    rest, distinct = table.values[:, 1:], len(set(as_text))
    like_codes = distinct == len(first) or (width > 3 and distinct > 2)
    if matches or (whole and like_codes and (rest != rest.round()).any()):
        raise InputError(
            f"The first column of {side.name} ({', '.join(as_text[:3])}, …) could be labels or data. "
            "Head it 'label' if it names the items; if it is data, put a column headed 'label' before it."
        )
    return None


def _by_position(model: Side, truth: Side, labels: list[str] | None, notes: list[str]) -> list[str]:
    if truth.is_tree:
        raise InputError(
            f"{model.name} has no labels to match with the tips of {truth.name}. Add a column of "
            "labels, or pass them with --labels."
        )
    if model.size != truth.size:
        raise InputError(
            f"{model.name} has {model.size} items but {truth.name} has {truth.size}. Give both the "
            "same items, or give both labels. A header made of numbers may have been read as an item."
        )
    if labels and not (model.numbered and truth.numbered):
        notes.append(
            f"Only one side has labels, so rows were matched by position: {listing(labels, 4)}."
        )
    return labels or [str(row) for row in range(model.size)]


def _by_stem(names: list[str], wanted: list[str], side: Side) -> list[str]:
    """File names without their extensions, if that is how the other side names them."""
    stems = [name.removesuffix(PurePath(name).suffix) for name in names]
    if set(stems).isdisjoint(wanted) or not all(
        PurePath(name).suffix[1:].isalpha() for name in names
    ):
        return names
    if len(set(stems)) < len(set(names)):
        raise InputError(
            f"Files of {side.name} differ only by extension: {listing(repeated(stems))}. Rename them."
        )
    return stems
