"""Which row of the truth each of a model's samples belongs to.

Every function appends to `notes` what it assumed or left out.
"""

from collections import Counter
from dataclasses import dataclass
from pathlib import PurePath

import numpy as np

from semres.checks import Integers
from semres.errors import InputError, listing
from semres.inputs.table import Table, natural
from semres.labels import mismatch, repeated

LEAST_ITEMS = 3


@dataclass(frozen=True)
class Items:
    """What is known about the rows of a model, or of the truth."""

    name: str
    size: int
    labels: list[str] | None
    numbered: bool = False  # the labels are only pandas' 0, 1, 2, ...
    repeats_are_samples: bool = False  # the labels come from `labels`, or from class folders
    is_tree: bool = False
    points: Table | None = None  # embeddings or coordinates

    @classmethod
    def of_matrix(cls, table: Table) -> "Items":
        """The rows of a similarity or distance matrix."""
        return cls(table.name, len(table.values), table.rows, table.numbered)

    @classmethod
    def of_points(cls, table: Table) -> "Items":
        """The rows of embeddings or coordinates."""
        return cls(table.name, len(table.values), table.rows, table.numbered, points=table)


@dataclass(frozen=True)
class Alignment:
    """Labels in one fixed order, so that the order of a file's rows changes nothing."""

    labels: list[str]
    truth_rows: Integers  # for each label, its row in the truth
    model_rows: Integers  # the model's rows that are used, sorted by label
    label_numbers: Integers  # for each of those rows, the place of its label in `labels`


def align_all(
    models: list[Items], truth: Items, shared_only: bool, notes: list[str]
) -> list[Alignment]:
    """Align each model with the truth, and insist that all cover the same items and samples."""
    alignments = [align(model, truth, shared_only, notes) for model in models]
    first = alignments[0]
    for model, alignment in zip(models, alignments, strict=True):
        same_samples = np.array_equal(alignment.label_numbers, first.label_numbers)
        if alignment.labels != first.labels or not same_samples:
            gaps = mismatch(alignment.labels, first.labels, model.name, models[0].name)
            raise InputError(
                f"Models must be compared on the same items and samples. {gaps}".strip()
            )
    return alignments


def align(model: Items, truth: Items, shared_only: bool, notes: list[str]) -> Alignment:
    """Match by label if both sides have labels, and by position only if not."""
    model_labels, truth_labels = _comparable_labels(model, truth, notes)
    first_row = {label: row for row, label in reversed(list(enumerate(truth_labels)))}
    _require_unambiguous_truth(truth, truth_labels, first_row, model_labels)
    _require_intended_repeats(model, model_labels)
    if gaps := mismatch(model_labels, truth_labels, model.name, truth.name):
        only_spare_tips = truth.is_tree and set(model_labels) <= set(truth_labels)
        if not (shared_only or only_spare_tips):
            raise InputError(
                f"{gaps} Correct them, or keep the labels that both have with --shared-only."
            )
        notes.append(f"{gaps} Those were left out.")

    labels = _shared_labels(model_labels, truth_labels, notes)
    number_of = {label: number for number, label in enumerate(labels)}
    numbers = np.array([number_of.get(label, -1) for label in model_labels])
    model_rows = np.argsort(numbers, kind="stable")
    model_rows = model_rows[numbers[model_rows] >= 0]
    truth_rows = np.array([first_row[label] for label in labels])
    return Alignment(labels, truth_rows, model_rows, numbers[model_rows])


def _comparable_labels(model: Items, truth: Items, notes: list[str]) -> tuple[list[str], list[str]]:
    """A label for each row of the model and of the truth, equal where the rows belong together."""
    model_labels = _usable_labels(model, other=truth)
    truth_labels = _usable_labels(truth, other=model)
    if model_labels and not truth_labels and model.size > truth.size:
        row_numbers = [str(row) for row in range(truth.size)]
        if set(model_labels) == set(row_numbers):
            truth_labels = row_numbers
            notes.append(
                f"The labels 0 to {truth.size - 1} were taken as row numbers of {truth.name}."
            )
    if model_labels is None or truth_labels is None:
        labels = _labels_by_position(model, truth, model_labels or truth_labels, notes)
        return labels, labels
    if set(model_labels).isdisjoint(truth_labels):
        model_labels = _without_extensions(model_labels, truth_labels, model.name)
    if set(model_labels).isdisjoint(truth_labels):
        truth_labels = _without_extensions(truth_labels, model_labels, truth.name)
    return model_labels, truth_labels


def _usable_labels(items: Items, other: Items) -> list[str] | None:
    """The labels to match by. Pandas' row numbers count only if the other side has them too."""
    if items.numbered and other.labels and set(other.labels) != set(items.labels or ()):
        return None
    if not items.labels and items.points is not None and items.points.from_cells:
        return _labels_in_first_column(items.points, other.labels)
    return items.labels


def _labels_in_first_column(table: Table, other_labels: list[str] | None) -> list[str] | None:
    """A lone column of numbers may be its own labels. Refuse a first column that could be either."""
    first, rest = table.values[:, 0], table.values[:, 1:]
    width = table.values.shape[1]
    as_text = [f"{value:.15g}" for value in first]
    matches_other = other_labels is not None and set(as_text) == set(other_labels)
    if matches_other and width == 1:
        return as_text
    distinct = len(set(as_text))
    looks_like_codes = (
        np.array_equal(first, first.round())
        and (distinct == len(first) or (width > 3 and distinct > 2))
        and (rest != rest.round()).any()
    )
    if matches_other or looks_like_codes:
        raise InputError(
            f"The first column of {table.name} ({', '.join(as_text[:3])}, …) could be labels or data. "
            "Head it 'label' if it names the items; if it is data, put a column headed 'label' before it."
        )
    return None


def _labels_by_position(
    model: Items, truth: Items, labels: list[str] | None, notes: list[str]
) -> list[str]:
    """Labels for both sides, when at most one has any: those, or else the row numbers."""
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


def _without_extensions(names: list[str], other_labels: list[str], owner: str) -> list[str]:
    """File names without their extensions, if that is how the other side names them."""
    stems = [name.removesuffix(PurePath(name).suffix) for name in names]
    are_files = all(PurePath(name).suffix[1:].isalpha() for name in names)
    if set(stems).isdisjoint(other_labels) or not are_files:
        return names
    if len(set(stems)) < len(set(names)):
        raise InputError(
            f"Files of {owner} differ only by extension: {listing(repeated(stems))}. Rename them."
        )
    return stems


def _require_unambiguous_truth(
    truth: Items, labels: list[str], first_row: dict[str, int], model_labels: list[str]
) -> None:
    """The truth may repeat a label only to give each of its samples the same coordinates."""
    if not (twice := repeated(labels)):
        return
    if truth.points is not None and Counter(model_labels) == Counter(labels):
        points = truth.points.values
        if np.array_equal(points, points[[first_row[label] for label in labels]]):
            return
    raise InputError(
        f"Duplicate labels in {truth.name}: {listing(twice)}. The truth needs one row for each label."
    )


def _require_intended_repeats(model: Items, labels: list[str]) -> None:
    """A few repeats among single labels are more likely a slip than samples of one item."""
    twice = repeated(labels)
    if twice and not model.repeats_are_samples and 2 * len(twice) <= len(set(labels)):
        raise InputError(
            f"Duplicate labels in {model.name}: {listing(twice)}, though most labels occur once. "
            "Rename them; or, if they are several samples of one item, pass the labels with --labels."
        )


def _shared_labels(model_labels: list[str], truth_labels: list[str], notes: list[str]) -> list[str]:
    """The labels that both sides have, sorted."""
    labels = sorted(set(model_labels) & set(truth_labels), key=natural)
    if len(labels) < LEAST_ITEMS:
        raise InputError(
            f"Only {len(labels)} items can be measured; at least {LEAST_ITEMS} are needed."
        )
    samples = Counter(model_labels)
    single = [label for label in labels if samples[label] == 1]
    if 0 < len(single) < len(labels):
        notes.append(
            f"With one sample each, these labels are items but never probes: {listing(single)}."
        )
    return labels
