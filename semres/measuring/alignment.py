"""Which row of the truth each of a model's samples belongs to.

Every function appends to `notes` what it assumed or left out.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from semres.checks import Integers
from semres.errors import InputError, listing
from semres.inputs.options import NO_LABELS
from semres.inputs.table import natural
from semres.labels import mismatch, repeated
from semres.measuring.items import Items, require_one_spelling, require_options_fit
from semres.measuring.matching import has_one_truth_for_each_label, match_rows

LEAST_ITEMS = 3


@dataclass(frozen=True)
class Alignment:
    """Labels in one fixed order, so that the order of a file's rows changes nothing."""

    labels: list[str]
    truth_rows: Integers  # for each label, its row in the truth
    model_rows: Integers  # the model's rows that are used, sorted by label
    label_numbers: Integers  # for each of those rows, the place of its label in `labels`
    matched: str  # a sentence on how the rows were matched


def align_all(
    models: list[Items], truth: Items, shared_only: bool, notes: list[str]
) -> list[Alignment]:
    """Align each model with the truth, and insist that all cover the same items and samples.

    The last notes say how each input was read, and how its rows were matched.
    """
    require_options_fit(models, truth)
    alignments = [align(model, truth, shared_only, notes) for model in models]
    first = alignments[0]
    for model, alignment in zip(models, alignments, strict=True):
        same_samples = np.array_equal(alignment.label_numbers, first.label_numbers)
        if alignment.labels != first.labels or not same_samples:
            gaps = mismatch(alignment.labels, first.labels, model.name, models[0].name)
            raise InputError(
                f"Models must be compared on the same items and samples. {gaps}".strip()
            )
    notes += [items.description for items in (*models, truth)]
    notes += [alignment.matched for alignment in alignments]
    return alignments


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

    number_of = {label: number for number, label in enumerate(labels)}
    numbers = np.array([number_of.get(label, -1) for label in model_labels])
    model_rows = np.argsort(numbers, kind="stable")
    model_rows = model_rows[numbers[model_rows] >= 0]
    row_of = {label: row for row, label in enumerate(truth_labels)}
    truth_rows = np.array([row_of[label] for label in labels])
    return Alignment(labels, truth_rows, model_rows, numbers[model_rows], match.how)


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
