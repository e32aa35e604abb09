"""Item labels: reading them from pandas objects, and matching two lists of them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from semres.checks import Integers
from semres.errors import InputError, listing


def as_label(value: object) -> str:
    """A label as text; the number 434.0 and the text "434" name the same item."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return value.decode() if isinstance(value, bytes) else str(value)


def axis_labels(table: object, axis: int) -> list[str] | None:
    """The labels along an axis of a DataFrame or Series; None for anything else."""
    axes = getattr(table, "axes", None)
    return [as_label(value) for value in axes[axis]] if axes and axis < len(axes) else None


def is_numbering(labels: Sequence[str]) -> bool:
    """Whether the labels are 0, 1, 2, ..., which pandas gives to unlabelled rows."""
    return all(label == str(position) for position, label in enumerate(labels))


def repeated(labels: Iterable[str]) -> list[str]:
    """The labels that occur more than once."""
    return [label for label, count in Counter(labels).items() if count > 1]


def positions(
    labels: Sequence[str], wanted: Sequence[str], name: str, wanted_name: str
) -> Integers:
    """Where each of `wanted` stands in `labels`. Both must hold the same labels, once each."""
    if list(labels) == list(wanted):
        return np.arange(len(labels))
    for side, side_name in ((labels, name), (wanted, wanted_name)):
        if twice := repeated(side):
            raise InputError(f"Duplicate labels in {side_name}: {listing(twice)}. Rename them.")
    if gaps := mismatch(labels, wanted, name, wanted_name):
        raise InputError(f"{gaps} Give both the same labels.")
    place = {label: position for position, label in enumerate(labels)}
    return np.array([place[label] for label in wanted])


def mismatch(first: Sequence[str], second: Sequence[str], first_name: str, second_name: str) -> str:
    """Sentences that name the labels each side lacks; empty if there are none."""
    sentences = []
    for labels, others, name in ((first, second, first_name), (second, first, second_name)):
        known = set(labels)
        if missing := [label for label in dict.fromkeys(others) if label not in known]:
            sentences.append(f"Labels missing from {name}: {listing(missing)}.")
    return " ".join(sentences)


def short(name: str) -> str:
    """A model's name without its publisher or folder."""
    return name.rstrip("/").rpartition("/")[2]


def as_markdown(label: str) -> str:
    """A user's name for something, escaped so that a page shows it as it is.

    >>> print(as_markdown("<b>my_model</b>"))
    \\<b\\>my\\_model\\</b\\>
    """
    return re.sub(r"[\\`*_{}\[\]<>$&|!#~]", r"\\\g<0>", " ".join(label.split()))
