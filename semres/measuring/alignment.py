"""Which item each of a model's samples belongs to: by the truth, by labels, or with queries.

Every function appends to `notes` what it assumed or left out.
"""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from semres.checks import Integers
from semres.errors import InputError, listing
from semres.inputs.options import NO_LABELS
from semres.inputs.table import Labels, counts_up, natural, respelt
from semres.labels import mismatch, repeated
from semres.measuring.items import Items, require_one_spelling, require_options_fit
from semres.measuring.matching import (
    Match,
    has_one_truth_for_each_label,
    match_rows,
    require_plain_order,
)

LEAST_ITEMS = 3


@dataclass(frozen=True)
class Alignment:
    """Labels in one fixed order, so that the order of a file's rows changes nothing."""

    labels: list[str]
    truth_rows: Integers  # for each label, its row in the truth
    model_rows: Integers  # the model's rows that are used, sorted by label
    label_numbers: Integers  # for each of those rows, the place of its label in `labels`
    matched: str  # a sentence on how the rows were matched
    query_rows: Integers | None = None  # as `model_rows` and `label_numbers`, for any queries
    query_numbers: Integers | None = None


def align_all(
    models: list[Items], truth: Items, shared_only: bool, notes: list[str]
) -> list[Alignment]:
    """Align each model with the truth, and insist that all cover the same items and samples.

    The last notes say how each input was read, and how its rows were matched.
    """
    require_options_fit(models, truth)
    alignments = [align(model, truth, shared_only, notes) for model in models]
    _require_same_samples(models, alignments)
    notes += [items.description for items in (*models, truth)]
    notes += [alignment.matched for alignment in alignments]
    return alignments


def align_without_truth(
    models: list[Items], queries: list[Items], shared_only: bool, notes: list[str]
) -> list[Alignment]:
    """As `align_all`, by each model's queries or, if there are none, by its own labels."""
    require_options_fit([*models, *queries], models[0])
    if queries:
        pairs = zip(models, queries, strict=True)
        alignments = [_align_queries(*pair, shared_only, notes) for pair in pairs]
    else:
        alignments = [_align_samples(model, notes) for model in models]
    _require_same_samples(models, alignments)
    notes += [items.description for items in models]
    notes += [
        replace(items, role="queries", name=items.name.removesuffix(" queries")).description
        for items in queries
    ]
    notes += [alignment.matched for alignment in alignments]
    return alignments


def _require_same_samples(models: list[Items], alignments: list[Alignment]) -> None:
    first = alignments[0]
    for model, alignment in zip(models, alignments, strict=True):
        same_samples = all(
            np.array_equal(getattr(alignment, numbers), getattr(first, numbers))
            for numbers in ("label_numbers", "query_numbers")
        )
        if alignment.labels != first.labels or not same_samples:
            gaps = mismatch(alignment.labels, first.labels, model.name, models[0].name)
            raise InputError(
                f"Models must be compared on the same items and samples. {gaps}".strip()
            )


def align(model: Items, truth: Items, shared_only: bool, notes: list[str]) -> Alignment:
    """The labels that the model and the truth share, and the rows that each has in them."""
    match = match_rows(model, truth)
    model_labels, truth_labels = match.model, match.truth
    if not has_one_truth_for_each_label(truth, truth_labels, model_labels):
        raise InputError(
            f"Duplicate labels in {truth.name}: {listing(repeated(truth_labels))}. The truth needs "
            "one row for each label."
        )
    if model.repeats_are_samples:
        require_one_spelling(model_labels, f"the labels of {model.name}", truth_labels)
    _require_shared_labels(model, truth, model_labels, truth_labels, shared_only, notes)
    labels = _shared_labels(model_labels, truth_labels, notes)
    shared = set(labels)
    _require_intended_repeats(model, [label for label in model_labels if label in shared])

    row_of = {label: row for row, label in enumerate(truth_labels)}
    truth_rows = np.array([row_of[label] for label in labels])
    return Alignment(labels, truth_rows, *_sorted_by_label(model_labels, labels), match.how)


def _sorted_by_label(row_labels: list[str], labels: list[str]) -> tuple[Integers, Integers]:
    """The rows that have one of the labels, in their order, and the place of each one's label."""
    number_of = {label: number for number, label in enumerate(labels)}
    numbers = np.array([number_of.get(label, -1) for label in row_labels])
    rows = np.argsort(numbers, kind="stable")
    rows = rows[numbers[rows] >= 0]
    return rows, numbers[rows]


def _align_samples(model: Items, notes: list[str]) -> Alignment:
    """By the labels that repeat. With no truth, only another sample can test a probe."""
    namings = model.namings[:1] if model.repeats_are_samples else _given_names(model)
    namings = [naming for naming in namings if repeated(naming.names)]
    if not namings:
        raise InputError(
            f"No two rows of {model.name} share a label, so a probe could only be matched with "
            "itself, which even noise does perfectly. Give --labels that mark the samples of each "
            "item, or --queries, or exactly one of distance, coordinates and tree as the truth."
        )
    if len(namings) > 1:
        raise InputError(
            f"In {model.name}, {namings[0].origin} and {namings[1].origin} could both mark the "
            "samples of an item. Name the right one with --label-column."
        )
    names = namings[0].names
    require_one_spelling(names, f"the labels of {model.name}", known=[])
    _require_intended_repeats(model, names)
    labels = _shared_labels(names, names, notes, least=2)
    how = f"Rows that agree in {namings[0].origin} are samples of one item."
    return Alignment(labels, np.arange(len(labels)), *_sorted_by_label(names, labels), how)


def _align_queries(
    documents: Items, queries: Items, shared_only: bool, notes: list[str]
) -> Alignment:
    """Every document stays as a rival, whether or not a query belongs to it."""
    match = _queries_by_label(documents, queries) or _queries_by_position(documents, queries)
    labels = sorted({*match.truth}, key=natural)
    if len(labels) < 2:
        raise InputError(f"{documents.name} has only one item, so there is nothing to choose from.")
    if lost := sorted({*match.model} - match.shared, key=natural):
        gap = f"No row of {documents.name} has these labels of {queries.name}: {listing(lost)}."
        if not shared_only:
            raise InputError(f"{gap} Add those rows, or leave the queries out with --shared-only.")
        notes.append(f"{gap} Those queries were left out, and do not count as errors.")
    rows, query_rows = (_sorted_by_label(names, labels) for names in (match.truth, match.model))
    return Alignment(labels, np.arange(len(labels)), *rows, match.how, *query_rows)


def _given_names(items: Items) -> list[Labels]:
    """The labels that are neither row numbers nor the texts themselves."""
    return [one for one in items.namings if not one.are_row_numbers and one.names != items.texts]


def _queries_by_label(documents: Items, queries: Items) -> Match | None:
    """By the labels that both have, unless two choices of columns would pair the rows differently."""
    if documents.is_by_position or queries.is_by_position:
        return None
    matches: dict[tuple[int | None, ...], tuple[str, Match]] = {}
    for ours, theirs in product(queries.namings, documents.namings):
        names = respelt(ours.names, theirs.names)
        if ours in _given_names(queries):
            fits = not {*names}.isdisjoint(theirs.names)
        else:  # row numbers are labels only beside the same numbers in another order
            is_index = theirs.is_index or theirs.origin == ours.origin
            fits = ours.are_row_numbers and is_index and {*names} == {*theirs.names}
        if fits:
            first_row = {label: row for row, label in reversed([*enumerate(theirs.names)])}
            how = f"{ours.origin} of {queries.name} with {theirs.origin} of {documents.name}"
            match = Match(names, theirs.names, f"Queries were matched by label: {how}.")
            matches.setdefault(tuple(map(first_row.get, names)), (how, match))
    if len(matches) > 1:
        first, second, *_ = (how for how, _ in matches.values())
        raise InputError(
            f"The queries could be matched by {first}, or by {second}. Name the queries' column and "
            "then the other's, as in --label-column doc_id,id."
        )
    return next((match for _, match in matches.values()), None)


def _queries_by_position(documents: Items, queries: Items) -> Match:
    """Query i belongs to row i, unless the labels of either side suggest another order."""
    ours, theirs = _given_names(queries), _given_names(documents)
    if documents.size != queries.size:
        raise InputError(
            f"{queries.name} has {queries.size} rows and {documents.name} has {documents.size}, and "
            "they share no label. Give a query for each row, or give each query its row's label."
        )
    are_numbers = any(all(map(str.isdecimal, x.names)) and not counts_up(x.names) for x in ours)
    is_told = documents.is_by_position or queries.is_by_position
    if ours and (theirs or are_numbers) and not is_told:
        raise InputError(
            f"The labels of {queries.name} ({listing(ours[0].names, 3)}) are not those of any row "
            f"of {documents.name}. Give both the same labels; or, if query i belongs to row i, give "
            f"--label-column {NO_LABELS}."
        )
    for items in () if is_told else (documents, queries):
        for labels in _given_names(items):
            require_plain_order(items, labels, documents)
    # A column of categories must not make every row of a category a right answer.
    usable = [
        one.names for one in theirs if documents.repeats_are_samples or not repeated(one.names)
    ]
    names = usable[0] if usable else [str(row) for row in range(documents.size)]
    return Match(names, names, "Query i belongs to row i, counting from 0.")


def _require_shared_labels(
    model: Items,
    truth: Items,
    model_labels: list[str],
    truth_labels: list[str],
    shared_only: bool,
    notes: list[str],
) -> None:
    """Refuse labels that only one side has, unless they may be left out."""
    if not (gaps := mismatch(model_labels, truth_labels, model.name, truth.name)):
        return
    if set(model_labels).isdisjoint(truth_labels):
        advice = "Give both the same labels"
        if model.size == truth.size and truth.role != "tree":
            by_position = truth.options.flag("label-column", NO_LABELS)
            advice += f"; or, if the rows are in one order, {by_position}"
        raise InputError(f"{gaps} No label is on both sides. {advice}.")
    only_spare_tips = truth.role == "tree" and set(model_labels) <= set(truth_labels)
    if not (shared_only or only_spare_tips):
        _require_intended_repeats(model, model_labels)
        raise InputError(
            f"{gaps} Correct them, or keep the labels that both have with --shared-only."
        )
    notes.append(f"{gaps} Those were left out.")


def _require_intended_repeats(model: Items, labels: list[str]) -> None:
    """A few repeats among single labels are more likely a slip than samples of one item."""
    twice = repeated(labels)
    if twice and not model.repeats_are_samples and 2 * len(twice) <= len(set(labels)):
        raise InputError(
            f"Duplicate labels in {model.name}: {listing(twice)}, though most labels occur once. "
            "Rename them; or, if they are several samples of one item, pass the labels with --labels."
        )


def _shared_labels(
    model_labels: list[str], truth_labels: list[str], notes: list[str], least: int = LEAST_ITEMS
) -> list[str]:
    """The labels that both sides have, sorted."""
    labels = sorted(set(model_labels) & set(truth_labels), key=natural)
    if len(labels) < least:
        raise InputError(f"Only {len(labels)} items can be measured; at least {least} are needed.")
    samples = Counter(model_labels)
    single = [label for label in labels if samples[label] == 1]
    if 0 < len(single) < len(labels):
        notes.append(
            f"With one sample each, these labels are items but never probes: {listing(single)}."
        )
    return labels
