"""Groups of samples that share a nuisance, such as a sentence template or a recording day."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from semres.checks import Floats, Integers
from semres.errors import InputError, listing
from semres.measuring.alignment import Alignment
from semres.measuring.items import Items


def group_numbers(
    groups: list[str], models: list[Items], alignments: list[Alignment], notes: list[str]
) -> Integers:
    """The group of each aligned sample, by number, from a name for each of the model's rows."""
    first = alignments[0]
    for model, alignment in zip(models, alignments, strict=True):
        if len(groups) != model.size:
            raise InputError(
                f"There are {len(groups)} groups for the {model.size} rows of {model.name}. "
                "Name the group of each row."
            )
        if not np.array_equal(alignment.model_rows, first.model_rows):
            raise InputError(
                f"The rows of {model.name} and {models[0].name} are in different orders, so one "
                "list of groups cannot fit both. Put them in one order."
            )
    names, number = np.unique(np.array(groups)[first.model_rows], return_inverse=True)
    group_and_label = np.unique(np.column_stack([number, first.label_numbers]), axis=0)
    items_in_group = np.bincount(group_and_label[:, 0])
    if (items_in_group == 1).any():
        raise InputError(
            f"These groups hold only one item: {listing(names[items_in_group == 1])}. Taking out "
            "their mean would take out the item. A group is something that many items share, such "
            "as a template or a day; samples of one item are marked with --labels."
        )
    notes.append(f"The mean of each of {len(names)} groups was taken out: {listing(names, 4)}.")
    if (items_in_group < len(first.labels)).any():
        notes.append(
            f"Some groups lack some items: {listing(names[items_in_group < len(first.labels)], 4)}. "
            "Taking out a group's mean also takes out what its items truly share, so the scores "
            "mislead if near items tend to be in one group."
        )
    return number


def without_group_means(vectors: NDArray[Any], group: Integers) -> Floats:
    """A copy in which the vectors of each group have mean 0.

    >>> without_group_means(np.array([[1], [3], [10], [20]]), np.array([0, 0, 1, 1])).ravel()
    array([-1.,  1., -5.,  5.])
    """
    centred = vectors.astype(np.float64)
    for number in range(group.max() + 1):
        members = group == number
        centred[members] -= centred[members].mean(axis=0)
    return centred
