"""Whether a model's rows go with the truth's by label or by position, and by which labels.

Every function appends to `notes` what it assumed.
"""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import product
from pathlib import PurePath

import numpy as np

from semres.errors import InputError, listing
from semres.inputs.names import counts_up, respelt
from semres.inputs.options import NO_LABELS
from semres.inputs.table import Labels, natural
from semres.labels import repeated
from semres.measuring.items import Items


@dataclass(frozen=True)
class Match:
    """A label for each row of the model and of the truth, equal where the rows belong together."""

    model: list[str]
    truth: list[str]
    how: str


def match_rows(model: Items, truth: Items, notes: list[str]) -> Match:
    """Match by label if both sides have labels, and by position only if not."""
    model, truth = _with_labels_that_fit(model, truth)
    ours, theirs = _usable(model, other=truth), _usable(truth, other=model)
    if ours and not theirs and model.size > truth.size:
        for first in (0, 1):
            numbers = [str(first + row) for row in range(truth.size)]
            if set(ours.names) == set(numbers):
                how = f"The labels {first} to {numbers[-1]} were taken as row numbers of {truth.name}."
                return Match(ours.names, numbers, how)
    if ours is None or theirs is None:
        labels = _labels_by_position(model, truth, ours or theirs, notes)
        return Match(labels, labels, "Rows were matched by position.")
    model_labels, truth_labels = _spelt_alike(ours.names, theirs.names, model.name, truth.name)
    how = f"Rows were matched by label: {ours.origin} of {model.name} with {theirs.origin} of {truth.name}."
    if (model_labels, truth_labels) != (ours.names, theirs.names):
        pairs = zip([*ours.names, *theirs.names], [*model_labels, *truth_labels], strict=True)
        old, new = min((old, new) for old, new in pairs if old != new)
        how += f" Labels such as {old!r} were taken for {new!r}."
    return Match(model_labels, truth_labels, how)


def has_one_truth_for_each_label(truth: Items, labels: list[str], model_labels: list[str]) -> bool:
    """The truth may repeat a label only to give each of its samples the same coordinates."""
    if not repeated(labels):
        return True
    if truth.points is None or Counter(model_labels) != Counter(labels):
        return False
    some_row = {label: row for row, label in enumerate(labels)}
    points = truth.points.values
    return np.array_equal(points, points[[some_row[label] for label in labels]])


def _with_labels_that_fit(model: Items, truth: Items) -> tuple[Items, Items]:
    """Each side with its likeliest labels or, if those match nothing, with those that match best."""
    if not (model.other_namings or truth.other_namings):
        return model, truth
    models, truths = (
        [replace(items, naming=naming) for naming in (items.naming, *items.other_namings)]
        for items in (model, truth)
    )
    pairs = [*product(models, truths)]
    shared = [_rows_matched(*pair) for pair in pairs]
    best = 0 if shared[0] >= 1 else int(np.argmax(shared))
    if not (model.naming and truth.naming):  # rather than by position, by ids that both have
        best = next((place for place, pair in enumerate(pairs) if _have_same_ids(*pair)), best)
    for rival in pairs:
        _require_agreement(pairs[best], rival)
    return pairs[best]


def _have_same_ids(model: Items, truth: Items) -> bool:
    ours, theirs = model.naming, truth.naming
    if not (ours and theirs) or ours.origin != theirs.origin or repeated(ours.names):
        return False
    return sorted(ours.names) == sorted(theirs.names)


def _rows_matched(model: Items, truth: Items) -> float:
    """How many labels the two have in common; by position, 1 if that would work."""
    ours, theirs = _usable(model, other=truth), _usable(truth, other=model)
    if ours and theirs:
        model_labels, truth_labels = _spelt_alike(ours.names, theirs.names, model.name, truth.name)
        is_sound = has_one_truth_for_each_label(truth, truth_labels, model_labels)
        return len({*model_labels} & {*truth_labels}) * is_sound
    labels = (ours or theirs or Labels([], "")).names
    if model.size != truth.size:
        return (
            bool(ours)
            and len({*labels}) == truth.size
            and counts_up(sorted({*labels}, key=natural))
        )
    return truth.role != "tree" and has_one_truth_for_each_label(truth, labels, labels)


def _require_agreement(chosen: tuple[Items, Items], rival: tuple[Items, Items]) -> None:
    """Refuse if a column that both sides have would pair the rows in another way."""

    def pairing(model: Items, truth: Items) -> list[int] | None:
        ours, theirs = model.labels or [], truth.labels or []
        if not ours or repeated(ours) or sorted(ours) != sorted(theirs):
            return None
        row_of = {label: row for row, label in enumerate(theirs)}
        return [row_of[label] for label in ours]

    model, truth = rival
    if not (chosen[0].naming and model.naming and truth.naming) or model.naming.is_index:
        return
    are_names = not all(label.isdecimal() for label in model.naming.names)
    is_mere_order = counts_up(model.naming.names) and counts_up(truth.naming.names)
    if (are_names or model.naming.origin == truth.naming.origin) and not is_mere_order:
        first, second = pairing(*chosen), pairing(*rival)
        if first and second and first != second:
            raise InputError(
                f"In {model.name}, {chosen[0].naming.origin} and {model.naming.origin} both match "
                f"{truth.name}, but pair the rows differently. Name the right one with "
                "--label-column."
            )


def _usable(items: Items, other: Items) -> Labels | None:
    """The labels to match by. Row numbers count only if the other side has them too."""
    naming = items.naming
    if naming is None:
        return _first_column_as_labels(items, other)
    if not naming.are_row_numbers:
        return naming
    if other.labels is None:
        return naming
    ours, theirs = {*naming.names}, {*other.labels}
    if {*respelt(naming.names, other.labels)} == theirs:
        return naming
    if ours.isdisjoint(theirs):
        return None
    if items.size == other.size:
        # In a file, 1, 2, 3 may be real ids, which the other side has but for a slip.
        is_file = items.table is not None and items.table.from_cells
        is_slip = 2 * len(ours & theirs) > len(ours) == len(theirs)
        return (
            naming if is_file and is_slip and not counts_up(sorted(theirs, key=natural)) else None
        )
    if counts_up(other.labels) and other.labels[0] != naming.names[0]:
        raise InputError(
            f"{items.name} has {items.size} row numbers from {naming.names[0]}, and {other.name} has "
            f"{other.size} from {other.labels[0]}. Give both the same items, or real labels."
        )
    return naming


def _first_column_as_labels(items: Items, other: Items) -> Labels | None:
    """A lone column of numbers may be its own labels. Refuse a first column that could be either."""
    table = items.points
    if not (table and table.from_cells) or table.named_label:
        return None
    as_text = [f"{value:.15g}" for value in table.values[:, 0]]
    if not other.naming:
        _require_truth_is_no_feature(items, other)
    if not other.naming or {*as_text} != {*other.naming.names}:
        return None
    width = table.values.shape[1]
    if width == 1:
        return Labels(as_text, "the values")
    if table.named_columns or other.naming.are_row_numbers:
        return None
    first = table.columns[0] if table.columns else "1"
    raise InputError(
        f"The first column of {table.name} ({', '.join(as_text[:3])}, …) could be labels or data: it "
        f"has the labels of {other.name}. If it names the items, give "
        f"{items.flag('label-column', first)}. If it is data, and the rows are in the same order, "
        f"give {items.flag('label-column', NO_LABELS)}."
    )


def _require_truth_is_no_feature(model: Items, truth: Items) -> None:
    """Refuse a first column of embeddings that repeats the true positions on a line."""
    ours, theirs = model.points, truth.points
    if not (ours and theirs) or ours.named_columns or model.role != "embeddings":
        return
    width = ours.values.shape[1]
    is_line = theirs.values.shape[1] == 1 < width
    if is_line and np.array_equal(np.unique(ours.values[:, 0]), np.unique(theirs.values)):
        first = ours.columns[0] if ours.columns else 1
        whole = f"{first}:{ours.columns[-1] if ours.columns else width}"
        raise InputError(
            f"The first column of {model.name} has the values of {truth.name}, and could be labels "
            f"or data. If it names the items, give {model.flag('label-column', first)}. To keep it "
            f"as data, give {model.flag('columns', whole)}."
        )


def _labels_by_position(
    model: Items, truth: Items, labels: Labels | None, notes: list[str]
) -> list[str]:
    """Labels for both sides, when at most one has any: those, or else the row numbers."""
    if truth.role == "tree":
        raise InputError(
            f"{model.name} has no labels to match with the tips of {truth.name}. Add a column of "
            "labels, or pass them with --labels."
        )
    if model.size != truth.size:
        raise InputError(
            f"{model.name} has {model.size} items but {truth.name} has {truth.size}. "
            f"{_likely_cause(model, truth) or _likely_cause(truth, model)}"
            "Give both the same items, or give both labels."
        )
    if _begins_by_counting(model, least=3) and _begins_by_counting(truth, least=1):
        raise InputError(
            f"The first rows of {model.name} and {truth.name} count from 0, as pandas' header does, "
            "and could be headers or items. Delete them if they are headers; if not, put a header "
            "of names above either."
        )
    labels = labels or next((items.naming for items in (model, truth) if items.naming), None)
    if labels and not labels.are_row_numbers:
        _require_order_is_plain(model if labels is model.naming else truth, labels, notes)
        notes.append(
            "Only one side has labels, so rows were matched by position: "
            f"{listing(labels.names, 4)}."
        )
    return labels.names if labels else [str(row) for row in range(model.size)]


def _require_order_is_plain(items: Items, labels: Labels, notes: list[str]) -> None:
    """Refuse shuffled row numbers, and note any other order that the other side may not share."""
    names = labels.names
    if counts_up(sorted(names, key=natural)) and not counts_up(names):
        if labels.is_index:
            raise InputError(
                f"The rows of {items.name} are numbered out of order ({', '.join(names[:3])}, …), "
                "and the other input has no such index. If that is in the order of these numbers, "
                f"sort {items.name} by them. If its rows are in the same order as these, give "
                f"{items.flag('label-column', NO_LABELS)}."
            )
        notes.append(
            f"The labels of {items.name} are its row numbers in another order. If the other input "
            f"is in their order, sort {items.name} by them."
        )
    elif items.role == "images" and names != sorted(names):
        early, late = next(
            pair for pair in zip(names, names[1:], strict=False) if pair[0] > pair[1]
        )
        notes.append(
            f"The images were taken in natural order, with {early!r} before {late!r}. That is not "
            "the alphabetical order of sorted() or ls. If the truth is in that order, label its rows."
        )


def _begins_by_counting(items: Items, least: int) -> bool:
    """Whether a sheet with no header begins with a row 0, 1, 2, ... of at least this length."""
    table = items.points
    if not table or not table.from_cells or table.columns or table.labels:
        return False
    first = table.values[0]
    return len(first) >= least and np.array_equal(first, np.arange(len(first)))


def _likely_cause(items: Items, other: Items) -> str:
    """A sentence on why `items` may have another number of rows than `other`, or nothing."""
    table = items.table
    if table is None:
        return ""
    if items.points and table.values.shape[1] == other.size:
        return f"If the items of {items.name} are its {other.size} columns, transpose it. "
    if table.from_cells and not table.columns and items.size == other.size + 1:
        if items.points:
            return f"If the first row of {items.name} is a header of numbers, delete it. "
        return (
            f"If the first row and column of {items.name} are labels, with a number in the corner, "
            f"give {items.flag('label-column', 1)}. "
        )
    if items.role == "similarity" and not table.labels and items.size == other.size - 1:
        return f"If {items.name} is a triangle without its diagonal, give --self-similarity. "
    return ""


def _spelt_alike(
    model: list[str], truth: list[str], model_name: str, truth_name: str
) -> tuple[list[str], list[str]]:
    """Both lists of labels, without the differences that file names and programs make."""
    if {*model} != {*truth}:
        model = respelt(_without_extensions(model, truth, model_name), truth)
        truth = respelt(_without_extensions(truth, model, truth_name), model)
    return model, truth


def _without_extensions(names: list[str], other_labels: list[str], owner: str) -> list[str]:
    """File names without their extensions, if that is how the other side names them."""
    if not {*names}.isdisjoint(other_labels):
        return names
    stems = [name.removesuffix(PurePath(name).suffix) for name in names]
    are_files = all(PurePath(name).suffix[1:].isalpha() for name in names)
    if not are_files or {*respelt(stems, other_labels)}.isdisjoint(other_labels):
        return names
    if len(set(stems)) < len(set(names)):
        raise InputError(
            f"Files of {owner} differ only by extension: {listing(repeated(stems))}. Rename them."
        )
    return stems
