"""Whether a model's rows go with the truth's by label or by position, and by which labels."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise, product
from os.path import commonprefix
from pathlib import PurePath
from string import ascii_lowercase

import numpy as np

from semres.errors import InputError, listing
from semres.inputs.options import NO_LABELS
from semres.inputs.table import (
    Labels,
    counts_up,
    is_default_naming,
    is_shuffled_count,
    natural,
    respelt,
)
from semres.labels import repeated
from semres.measuring.items import Items, is_frame_index


@dataclass(frozen=True)
class Match:
    """A label for each row of the model and of the truth, equal where the rows belong together."""

    model: list[str]
    truth: list[str]
    how: str

    @property
    def shared(self) -> set[str]:
        """The labels that both sides have."""
        return {*self.model} & {*self.truth}


def match_rows(model: Items, truth: Items) -> Match:
    """Match by label if both sides have labels, and by position only if not."""
    if not (model.is_by_position or truth.is_by_position):
        _require_items_in_rows(model, truth)
        for items, other in ((model, truth), (truth, model)):
            _require_no_labels_as_data(items, other)
            if items.table and items.table.lost_labels and not _names(items):
                by_position = items.options.flag("label-column", NO_LABELS)
                raise InputError(
                    f"{items.table.lost_labels} To match the rows by position, give {by_position}."
                )
    return _by_label(model, truth) or _by_number(model, truth) or _by_position(model, truth)


def has_one_truth_for_each_label(truth: Items, labels: list[str], model_labels: list[str]) -> bool:
    """The truth may repeat a label only to give each of its samples the same coordinates."""
    if not repeated(labels):
        return True
    if truth.points is None or Counter(model_labels) != Counter(labels):
        return False
    some_row = {label: row for row, label in enumerate(labels)}
    points = truth.points.values
    return np.array_equal(points, points[[some_row[label] for label in labels]])


def _names(items: Items) -> list[Labels]:
    """The labels that are more than row numbers."""
    return [labels for labels in items.namings if not labels.are_row_numbers]


def _by_label(model: Items, truth: Items) -> Match | None:
    """By the two columns that share most labels. Others that match as fully must agree with them."""
    pairs = [*product(_names(model), _names(truth))]
    if not any({*ours.names} & {*theirs.names} for ours, theirs in pairs):
        pairs += [
            (ours, theirs)
            for ours, theirs in product(model.namings, truth.namings)
            if (ours.are_row_numbers or theirs.are_row_numbers)
            and _are_ids(ours, theirs, model, truth)
        ]
    if not pairs:
        return None
    matches = [_spelt_alike(ours, theirs, model, truth) for ours, theirs in pairs]
    sound = [m for m in matches if has_one_truth_for_each_label(truth, m.truth, m.model)]
    complete = [match for match in sound if {*match.model} == {*match.truth}]
    best = max(complete[:1] or sound or matches, key=lambda match: len(match.shared))
    if not sound and best.model == best.truth and not model.repeats_are_samples:
        return None  # both have one column of categories
    if not best.shared and not _could_name_rows(truth):
        return None
    for (ours, theirs), rival in zip(pairs, matches, strict=True):
        # Numbers under different headings may be the same by chance.
        is_chance = ours.origin != theirs.origin and all(map(str.isdecimal, ours.names))
        if rival in complete and not is_chance and not _pair_alike(best, rival):
            raise InputError(
                f"In {model.name}, {pairs[matches.index(best)][0].origin} and {ours.origin} both "
                f"match {truth.name}, but pair the rows differently. Name the right one with "
                "--label-column."
            )
    return best


def _could_name_rows(items: Items) -> bool:
    """Whether it has labels that are meant as such, and not only a remark that repeats."""
    return items.role != "coordinates" or any(not repeated(one.names) for one in _names(items))


def _pair_alike(first: Match, second: Match) -> bool:
    """Whether `second` pairs the rows that `first` does, where `first` gives each a single partner."""
    partner = dict(zip(first.truth, second.truth, strict=True))
    return bool(repeated(first.truth)) or [*map(partner.get, first.model)] == second.model


def _are_ids(ours: Labels, theirs: Labels, model: Items, truth: Items) -> bool:
    """Whether row numbers are labels, which they are if the other side has the same, or some."""
    first = {*respelt(ours.names, theirs.names)}
    second = {*respelt(theirs.names, [*first])}
    if first == second or first.isdisjoint(second):
        return first == second
    both_count = all(counts_up(sorted(names, key=natural)) for names in (first, second))
    starts = [min(names, key=natural) for names in (first, second)]
    if model.size == truth.size:  # 0, 1, 2 against 1, 2, 3 go by position; one other id is a slip
        return not both_count and 2 * len(first & second) > model.size
    if both_count and starts[0] != starts[1]:
        if not ours.is_index and len(first) == truth.size:
            return False
        raise InputError(
            f"{model.name} has {model.size} row numbers from {starts[0]}, and {truth.name} has "
            f"{truth.size} from {starts[1]}. Give both the same items, or real labels."
        )
    return True


def _spelt_alike(ours: Labels, theirs: Labels, model: Items, truth: Items) -> Match:
    """A match of two lists of labels, without the differences that file names and programs make."""
    first, second = ours.names, theirs.names
    if {*first} != {*second}:
        first = respelt(_without_extensions(first, second, model.name), second)
        second = respelt(_without_extensions(second, first, truth.name), first)
    how = (
        f"Rows were matched by label: {ours.origin} of {model.name} with {theirs.origin} of "
        f"{truth.name}."
    )
    both = zip([*ours.names, *theirs.names], [*first, *second], strict=True)
    if changed := next(((old, new) for old, new in both if old != new), None):
        how += f" Labels such as {changed[0]!r} were taken for {changed[1]!r}."
    return Match(first, second, how)


def _without_extensions(names: list[str], other_labels: list[str], owner: str) -> list[str]:
    """File names without their extensions, if that is how the other side names them."""
    if not {*names}.isdisjoint(other_labels) or "." not in names[0]:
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


def _first_column(items: Items) -> list[str]:
    """The first column of points as labels would be written; nothing for any other input."""
    return [f"{value:.15g}" for value in items.points.values[:, 0].tolist()] if items.points else []


def _by_number(model: Items, truth: Items) -> Match | None:
    """By labels that are the values of a truth on a line, or else the numbers of its rows."""
    is_line = truth.points is not None and truth.points.values.shape[1] == 1
    values = _first_column(truth) if is_line and not truth.is_by_position else []
    for labels in _names(model) if not _names(truth) else ():
        distinct = sorted({*labels.names}, key=natural)
        if {*values} == {*distinct} and values != labels.names:
            if is_shuffled_count(values):
                by_value = truth.options.flag("label-column", _first_key(truth))
                raise InputError(
                    f"The labels of {model.name} could be the values of {truth.name}, or its row "
                    f"numbers. For values, give {by_value}. To go by its rows, give "
                    f"{truth.options.flag('label-column', NO_LABELS)}."
                )
            return Match(labels.names, values, f"The labels were taken as values of {truth.name}.")
        if model.size > truth.size == len(distinct) and counts_up(distinct):
            how = f"The labels {distinct[0]} to {distinct[-1]} were taken as row numbers"
            return Match(labels.names, distinct, f"{how} of {truth.name}.")
    return None


def _first_key(items: Items) -> str:
    return items.points.columns[0] if items.points and items.points.columns else "1"


def _require_no_labels_as_data(items: Items, other: Items) -> None:
    """Refuse a first column of data that has the other input's labels, or its positions on a line."""
    table = items.points
    if not (table and table.is_sheet) or table.named or _names(items) or table.values.shape[1] < 2:
        return
    theirs = [labels.names for labels in _names(other)]
    if other.role == "coordinates" and other.points and other.points.values.shape[1] == 1:
        theirs.append(_first_column(other))
    ours = _first_column(items)
    if any({*ours} == {*names} for names in theirs):
        first, flag = _first_key(items), items.options.flag
        raise InputError(
            f"The first column of {table.name} ({', '.join(ours[:3])}, …) could be labels or data: "
            f"{other.name} has the same numbers. If it names the items, give "
            f"{flag('label-column', first)}. If it is data, and the rows are in the same order, "
            f"give {flag('label-column', NO_LABELS)}."
        )


def _require_items_in_rows(model: Items, truth: Items) -> None:
    """Refuse embeddings whose columns have the truth's labels, while their rows do not."""
    headings = (model.points.columns if model.points else None) or []
    for labels in _names(truth) if headings and not is_default_naming(headings) else ():
        in_rows = any({*labels.names} & {*own.names} for own in _names(model))
        if {*labels.names} <= {*headings} and not in_rows:
            raise InputError(
                f"The columns of {model.name} have the labels of {truth.name}, and its rows do not. "
                f"If the items are the columns, give --transpose {model.role}. If they are the "
                f"rows, in the same order, give {model.options.flag('label-column', NO_LABELS)}."
            )


def _by_position(model: Items, truth: Items) -> Match:
    """Row by row, under the labels of whichever side has any."""
    if truth.role == "tree":
        raise InputError(
            f"{model.name} has no labels to match with the tips of {truth.name}. Add a column of "
            "labels, or pass them with --labels."
        )
    if model.size != truth.size:
        raise InputError(
            f"{model.name} has {model.size} items but {truth.name} has {truth.size}. "
            f"{_likely_cause(model, truth)}{_likely_cause(truth, model)}"
            "Give both the same items, or give both labels."
        )
    if _may_begin_with_header(model, least=2) and _may_begin_with_header(truth, least=1):
        raise InputError(
            f"The first rows of {model.name} and {truth.name} count from 0, as pandas' header does. "
            "If they are headers, give --header yes. If they are items, give --header no."
        )
    for items in (model, truth) if not (model.is_by_position or truth.is_by_position) else ():
        for labels in items.namings:
            require_plain_order(items, labels, truth)
    named = [
        labels.names
        for labels in _names(model) + _names(truth)
        if model.repeats_are_samples
        or has_one_truth_for_each_label(truth, labels.names, labels.names)
    ]
    if not named:
        numbers = model.labels or truth.labels or []
        numbers = numbers if counts_up(numbers) else [str(row) for row in range(model.size)]
        return Match(numbers, numbers, "Rows were matched by position.")
    how = f"Only one side has labels, so rows were matched by position: {listing(named[0], 4)}."
    return Match(named[0], named[0], how)


def require_plain_order(items: Items, labels: Labels, truth: Items) -> None:
    """Refuse labels that show an order which the other side, having none, may not share."""
    names = [*dict.fromkeys(labels.names)]
    as_text, as_numbers = sorted(names), sorted(names, key=_by_value)
    if is_shuffled_count(labels.names) and not is_frame_index(labels):
        fault = f"are numbered out of order ({', '.join(names[:3])}, …)"
    elif as_text != as_numbers and names == (as_numbers if items.role == "images" else as_text):
        other = as_text if items.role == "images" else as_numbers
        early, late = next(p for p in pairwise(names) if other.index(p[0]) > other.index(p[1]))
        kind = "natural" if items.role == "images" else "alphabetical"
        fault = f"are in {kind} order, with {early!r} before {late!r}"
    elif labels.names != items.texts and _are_sorted_words(labels.names):
        fault = f"are in alphabetical order ({listing(names, 3)}), as a program may have put them"
    else:
        return
    raise InputError(
        f"The rows of {items.name} {fault}, and only one side has labels. Label both sides; or, if "
        f"their rows are in the same order, give {truth.options.flag('label-column', NO_LABELS)}."
    )


def _are_sorted_words(names: list[str]) -> bool:
    """Whether the names are in alphabetical order, and are no series that has an order of its own.

    >>> [_are_sorted_words(x.split()) for x in ("Fig kiwi Lime", "b d g", "a b c", "s1_z s2_y s3_x")]
    [True, True, False, False]
    """
    start = len(commonprefix(names))
    words = {re.split(r"[\W\d_]", name[start:].casefold())[0] for name in names}
    is_series = max(map(len, words)) <= 1 and "".join(sorted(words)) in ascii_lowercase
    orders = sorted(names), sorted(names, key=str.casefold), sorted(names, key=natural)
    return len({*names}) == len(names) > 2 and names in orders and not is_series


def _by_value(label: str) -> list[float | str]:
    """A sort key that puts d20 before d100, and 0.25 before 0.5."""
    parts = re.split(r"([0-9]+(?:[.,][0-9]+)?)", label)
    return [
        float(part.replace(",", ".")) if place % 2 else part for place, part in enumerate(parts)
    ]


def _may_begin_with_header(items: Items, least: int) -> bool:
    """Whether a sheet with no header begins with a row 0, 1, 2, ... of at least this length."""
    table = items.points
    if not (table and table.is_sheet) or table.columns or items.options.header is not None:
        return False
    first = table.values[0]
    return len(first) >= least and np.array_equal(first, np.arange(len(first)))


def _likely_cause(items: Items, other: Items) -> str:
    """A sentence on why `items` may have another number of rows than `other`, or nothing."""
    table, flag, spare = items.table, items.options.flag, items.size - other.size
    if table is None:
        return ""
    if items.points and table.values.shape[1] == other.size:
        return f"If the items of {items.name} are its columns, give --transpose {items.role}. "
    if table.is_sheet and not table.columns and spare == 1:
        if items.points:
            return f"If the first row of {items.name} is a header, give {flag('header', 'yes')}. "
        return (
            f"If the first row and column of {items.name} are labels, with a number in the corner, "
            f"give {flag('label-column', 1)}. "
        )
    if items.points and table.is_sheet and counts_up(table.columns or []) and spare == -1:
        return f"If the first row of {items.name} is an item, give {flag('header', 'no')}. "
    if items.role == "similarity" and not table.labels and spare == -1:
        return f"If {items.name} is a triangle without its diagonal, give --self-similarity. "
    return ""
