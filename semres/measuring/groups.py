"""Groups of samples that share a nuisance, such as a sentence template or a recording day."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from semres.checks import Floats, Integers
from semres.errors import InputError, listing
from semres.measuring.alignment import Alignment
from semres.measuring.items import Items
from semres.scoring.pairwise import centred

_MOST_GROUPS = 5000
_LEAST_SHARED = 3  # items; an offset that rests on fewer is largely those items' own noise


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
    _require_separable(names, first.label_numbers, number)
    notes.append(f"The offsets of {len(names)} groups were taken out: {listing(names, 4)}.")
    return number


def without_group_offsets(vectors: NDArray[Any], label: Integers, group: Integers) -> Floats:
    """Fit vector = item + group by least squares, and take out the groups' part and the mean.

    The second group adds 10, and holds more of the larger item:

    >>> x, label = np.array([[0], [0], [4], [10], [14], [14]]), np.array([0, 0, 1, 0, 1, 1])
    >>> without_group_offsets(x, label, np.array([0, 0, 0, 1, 1, 1])).ravel().round(9)
    array([-2., -2.,  2., -2.,  2.,  2.])
    """
    x = centred(vectors)
    by_label, by_group = _membership(label), _membership(group)
    item_means = by_label @ x / np.bincount(label)[:, None]
    offsets = _offset_covariance(label, group) @ (by_group @ (x - item_means[label]))
    x -= offsets[group]
    return centred(x)


def _require_separable(names: NDArray[np.str_], label: Integers, group: Integers) -> None:
    """Refuse groups whose offsets cannot be told from the differences between their items."""
    if len(names) > _MOST_GROUPS:
        raise InputError(f"There are {len(names):,} groups, and the limit is {_MOST_GROUPS:,}.")
    remedy = (
        "A group is something that many items share, such as a template or a day. Give groups that "
        "hold the same items, or leave --groups out. Samples of one item are marked with --labels."
    )
    counts = _membership(group) @ _membership(label).T
    parts, part = connected_components(counts @ counts.T)
    if parts > 1:
        raise InputError(
            f"The groups {listing(names[[0, part.argmax()]])} share no item, even by way of other "
            f"groups, so their offsets cannot be told from differences between items. {remedy}"
        )
    covariance = _offset_covariance(label, group)
    # The variance of the difference between two offsets. With k shared items it is 2/k.
    variance = covariance.diagonal()[:, None] + covariance.diagonal() - 2 * covariance
    if variance.max() > 2 / _LEAST_SHARED + 1e-9:
        worst = np.array(np.unravel_index(variance.argmax(), variance.shape))
        raise InputError(
            f"The groups {listing(names[worst])} share too few items, even by way of other groups, "
            f"to tell their offsets from the noise of those items. {remedy}"
        )


def _offset_covariance(label: Integers, group: Integers) -> Floats:
    """Of the fitted offsets, up to a constant, in units of one sample's noise."""
    counts = _membership(group) @ _membership(label).T
    shared = (counts.multiply(1 / np.bincount(label)) @ counts.T).toarray()
    # These are the normal equations with the items solved for. The 1 makes the offsets sum to 0.
    return np.linalg.inv(np.diag(np.bincount(group)) - shared + 1)


def _membership(number: Integers) -> csr_array:
    """A row for each number, with 1 in the columns of its samples."""
    return csr_array((np.ones(len(number)), (number, np.arange(len(number)))))
