"""Groups of samples that share a nuisance, such as a sentence template or a recording day."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh
from scipy.sparse import csr_array

from semres.checks import Floats, Integers
from semres.errors import InputError, listing
from semres.measuring.alignment import Alignment
from semres.measuring.items import Items
from semres.scoring.pairwise import centred

_MOST_GROUPS = 2000
_MOST_ERROR = 0.03  # that fitting the offsets may add, as a share of the samples' noise variance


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
    if not group.any():
        return x
    efficiency, contrasts = _contrasts(label, group)
    by_group = _membership(group)
    within_items = x - (_membership(label) @ x / np.bincount(label)[:, None])[label]
    of_means = contrasts.T @ (by_group @ x)
    of_offsets = contrasts.T @ (by_group @ within_items) / efficiency[:, None]
    of_items = of_means - of_offsets  # how the groups differ by the items that they hold

    # The error of `of_items` is shared by a whole group, and would pass for structure wherever near
    # items share a group. So scale each contrast down by the part of it that noise explains.
    residuals = (within_items**2).sum() - efficiency @ (of_offsets**2).sum(axis=1)
    error = residuals / _spare_samples(label, group) * (1 / efficiency - 1)
    variance = (of_items**2).sum(axis=1)
    is_real = variance > np.abs(error)
    kept = np.sqrt(1 - np.divide(error, variance, out=np.ones_like(error), where=is_real))
    x -= (contrasts @ (of_means - kept[:, None] * of_items))[group]
    return x


def _require_separable(names: NDArray[np.str_], label: Integers, group: Integers) -> None:
    """Refuse groups whose offsets cannot be told from the differences between their items."""
    if len(names) > _MOST_GROUPS:
        raise InputError(f"There are {len(names):,} groups, and the limit is {_MOST_GROUPS:,}.")
    remedy = (
        "A group is something that many items share, such as a template or a day. Give groups that "
        "hold the same items, or leave --groups out. Samples of one item are marked with --labels."
    )
    items_in_group = np.bincount(np.unique(np.column_stack([group, label]), axis=0)[:, 0])
    if (items_in_group == 1).any():
        raise InputError(
            f"These groups hold only one item: {listing(names[items_in_group == 1])}. {remedy}"
        )
    efficiency, contrasts = _contrasts(label, group)
    added_error = (1 / efficiency.clip(1e-12) - 1).sum() / len(label)
    if len(names) > 1 and (added_error > _MOST_ERROR or _spare_samples(label, group) < 1):
        worst = names[sorted([contrasts[:, 0].argmin(), contrasts[:, 0].argmax()])]
        shared = "no item" if efficiency[0] < 1e-9 else "too few items"
        raise InputError(
            f"The groups {listing(worst)} share {shared}, even by way of other groups, so their "
            f"offsets cannot be told from the differences between their items. {remedy}"
        )


def _contrasts(label: Integers, group: Integers) -> tuple[Floats, Floats]:
    """Independent contrasts between the groups, as columns, and the efficiency of each, lowest first.

    Efficiency is the share of a contrast that shows within items: 1 if all the groups hold the items
    in the same proportions, and 0 if the groups that it sets apart have no item in common.
    """
    sizes = np.bincount(group)
    counts = _membership(group) @ _membership(label).T
    shared = (counts.multiply(1 / np.bincount(label)) @ counts.T).toarray()
    # The normal equations, with the items solved for. The last term sorts the overall mean last.
    equations = np.diag(sizes) - shared + 2 * np.outer(sizes, sizes) / len(group)
    efficiency, contrasts = eigh(equations, np.diag(sizes))
    return efficiency[:-1], contrasts[:, :-1]


def _spare_samples(label: Integers, group: Integers) -> int:
    """The degrees of freedom that the fit leaves for the noise."""
    return int(len(label) - label.max() - group.max() - 1)


def _membership(number: Integers) -> csr_array:
    """A row for each number, with 1 in the columns of its samples."""
    return csr_array((np.ones(len(number)), (number, np.arange(len(number)))))
