"""Description lengths over many splits of the samples, and which concepts they tell apart."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist
from scipy.special import ndtri, stdtrit
from tqdm import tqdm

from semres.checks import Floats, Integers, as_count, as_share
from semres.concepts.attributes import attribute_likelihood, members, pool_feature_maps
from semres.concepts.orders import (
    ORDERS,
    TEST_SHARE,
    Activations,
    Masks,
    compare_orders,
    held_out,
    is_usable,
)

SPLITS = 11  # odd, so that a median is a whole number of attributes
_NEAR = (
    0.3  # of a concept's median squared distance; mirrored and cropped photographs lie within it
)
_MOST_COMPARED = 5000  # distinct samples of a concept; among more, only exact copies are found


@dataclass(frozen=True)
class Lengths:
    """What the masks gave in every split.

    Attributes
    ----------
    table
        `Masks.lengths` for each `split`, with `accuracy`: the calibrated one, from all attributes.
    curves
        The mean of `Masks.curves` over the splits.
    first
        The masks of the first split.
    tested
        How many of each concept's samples the first split holds out.
    distinct
        How many samples each concept has, if near-copies count as one.
    """

    table: pd.DataFrame
    curves: pd.DataFrame
    first: Masks
    tested: Integers
    distinct: Integers
    tolerance: float

    def by_split(self, column: str = "calibrated_tolerance") -> Floats:
        """A column in the order of Eq. 3, as (concepts, splits)."""
        rows = self.table[self.table.order == "Eq. 3"]
        return rows.pivot_table(column, "concept", "split").to_numpy()

    def medians(self) -> pd.DataFrame:
        """Over the splits, indexed by order and concept."""
        return self.table.groupby(["order", "concept"], sort=False).median()

    def is_recognised(self) -> NDArray[np.bool_]:
        """Whether each concept is far enough above chance for its length to mean something."""
        accuracy = self.by_split("accuracy").mean(axis=1)
        is_model_usable = is_usable(self.by_split("hits").mean(), len(accuracy))
        # A guesser's standard error on one split. With few samples, luck alone goes far.
        own, others = TEST_SHARE * self.distinct, TEST_SHARE * (self.distinct.sum() - self.distinct)
        luck = ndtri(0.95) * np.sqrt(1 / own + 1 / others) / 4
        is_above_chance = accuracy > 0.5 + np.maximum(luck, self.tolerance)
        return is_model_usable & is_usable(accuracy, 2) & is_above_chance

    def longer_than(self) -> list[Integers]:
        """For each concept, those that are clearly shorter. Only recognised ones are compared."""
        known = np.flatnonzero(self.is_recognised())
        rows = dict(zip(known, is_longer(self.by_split()[known]), strict=True))
        return [known[rows.get(concept, [])] for concept in range(len(self.first.likelihood))]


def draw_splits(labels: Any, groups: Integers, seed: int) -> list[NDArray[np.bool_]]:
    """The held-out samples of each split. Neighbouring seeds share no split."""
    seeds = [seed, *np.random.default_rng(seed).integers(2**32, size=SPLITS - 1)]
    return [held_out(labels, groups, one) for one in seeds]


def lengths_over_splits(
    activations: Activations,
    labels: ArrayLike,
    groups: Integers,
    tolerance: float,
    seed: int,
    orders: tuple[str, ...] = ORDERS,
) -> Lengths:
    """Rank, fit and test in each split, which keeps a concept's `groups` of samples whole."""
    tests = draw_splits(labels, groups, seed)
    label = np.unique(labels, return_inverse=True)[1]
    tables, curves = [], []
    for split, test in enumerate(tqdm(tests, unit="split", delay=2, leave=False, disable=None)):
        masks = compare_orders(activations, label, test, orders=orders, seed=seed * SPLITS + split)
        table = masks.lengths(tolerance)
        accuracy = masks.calibrated["Eq. 3"][table.concept, -1]
        tables.append(table.assign(split=split, accuracy=accuracy))
        curves.append(masks.curves())
        if split == 0:
            first = masks
    mean_curves = pd.concat(curves).groupby(["order", "k"], sort=False, as_index=False).mean()
    distinct = np.bincount(np.unique([label, groups], axis=1)[0])
    tested = np.bincount(label[tests[0]])
    return Lengths(pd.concat(tables), mean_curves, first, tested, distinct, tolerance)


def is_longer(lengths: Floats) -> NDArray[np.bool_]:
    """From (concepts, splits): whether each row's concept is clearly longer than each column's.

    It is a t test on log lengths, at 5% for all pairs together. Splits share their samples, so more
    of them do not shrink the error to 0: the variance is Nadeau and Bengio's (2003).

    >>> is_longer(np.array([[1, 2, 1, 1, 1], [50, 60, 40, 50, 55], [1, 41, 9, 3, 20]])).sum(axis=1)
    array([0, 1, 0])
    """
    concepts, splits = lengths.shape
    logs = np.log(lengths)
    mean = logs.mean(axis=1)
    rounding = np.exp(-2 * mean) / 12  # a length that is always 1 is not known exactly
    variance = (logs.var(axis=1, ddof=1) + rounding) * (1 / splits + TEST_SHARE / (1 - TEST_SHARE))
    t = (mean[:, None] - mean) / np.sqrt(variance[:, None] + variance)
    return t > stdtrit(splits - 1, 1 - 0.05 / max(concepts * (concepts - 1), 2))


def copy_groups(features: NDArray[np.floating], rows_of_concepts: list[Integers]) -> Integers:
    """A number for each sample, which its copies and near-copies within its concept share.

    All of a group are near one another, so samples along a continuum do not chain into one.
    """
    groups = np.zeros(len(features), np.int64)
    spread = features.std(axis=0, dtype=float)
    for rows in rows_of_concepts:
        distinct, group = np.unique(features[rows], axis=0, return_inverse=True)
        if 2 < len(distinct) <= _MOST_COMPARED:
            squares = pdist(distinct / np.where(spread > 0, spread, 1), "sqeuclidean")
            near = fcluster(linkage(squares, "complete"), _NEAR * np.median(squares), "distance")
            group = near[group]
        # Named by its first row, so that samples with no copy are split as their order says.
        _, firsts, place = np.unique(group.ravel(), return_index=True, return_inverse=True)
        groups[rows] = firsts[place]
    return groups


def describe(
    features: ArrayLike, labels: ArrayLike, *, seed: int = 0, tolerance: float = 0.05
) -> pd.DataFrame:
    """How many attributes each concept needs, in RoA's order and in three others.

    Two thirds of each concept's samples rank the attributes, fit a softmax layer and set a
    threshold for each mask. The rest test. Copies and near-copies of a sample stay on its side.
    A length depends much on this split, so each is the median over 11 of them.

    Parameters
    ----------
    features
        Activations of 0 or more, as (samples, attributes) or (samples, attributes, height, width).
    labels
        Each sample's concept. With 60 samples of each, only large differences of length show.
    seed
        Draws the splits and the random orders.
    tolerance
        The balanced accuracy that a description may give up.

    Returns
    -------
    pandas.DataFrame
        A row for each `concept` and `order` ("Eq. 3", "Eq. 2", "activation", "random").
        `length` is the fewest attributes whose calibrated accuracy is within `tolerance` of
        `accuracy`, which is that with all of them. Chance is 0.5, and a length means nothing
        unless the concept `is_recognised`, well above chance.
        `paper_length` is Eq. 5 as printed, and `balanced_length` counts false alarms
        at the layer's own threshold; both are misled by the shift that a mask causes.
        `shortest` and `longest` are the extremes of `length` over the splits. `longer_than` lists
        the concepts that are clearly shorter in the order of Eq. 3. If neither of two concepts
        lists the other, these samples cannot tell their lengths apart.

    Raises
    ------
    InputError
        For a negative or missing value, a wrong shape, fewer than 2 concepts, or a concept
        with one sample or only copies of one.

    Examples
    --------
    >>> labels = np.repeat(["cat", "dog", "fox"], 30)
    >>> features = np.random.default_rng(0).random((90, 40))
    >>> features[:, :3] += 5 * (labels[:, None] == ["cat", "dog", "fox"])  # one attribute each
    >>> describe(features, labels).query("order == 'Eq. 3'").length.tolist()
    [1, 1, 1]
    """
    seed, slack = as_count(seed, "seed", 0), float(as_share(tolerance, "tolerance"))
    activations = Activations(
        pool_feature_maps(features, "mean"), pool_feature_maps(features, "max")
    )
    attribute_likelihood(activations.peak, labels)  # refuses a bad concept by its name
    concepts, rows = members(labels, len(activations.mean))
    label = np.empty(len(activations.mean), np.int64)
    label[np.concatenate(rows)] = np.repeat(np.arange(len(rows)), [*map(len, rows)])
    groups = copy_groups(activations.mean, rows)
    lengths = lengths_over_splits(activations, concepts[label], groups, slack, seed)
    medians = lengths.medians().reset_index()
    spread = lengths.table.groupby(["order", "concept"], sort=False).calibrated_tolerance
    shorter = lengths.longer_than()
    return pd.DataFrame(
        {
            "concept": concepts[medians.concept],
            "order": medians.order,
            "length": medians.calibrated_tolerance.astype(int),
            "accuracy": lengths.by_split("accuracy").mean(axis=1)[medians.concept],
            "paper_length": medians.paper_tolerance.astype(int),
            "balanced_length": medians.balanced_tolerance.astype(int),
            "is_recognised": lengths.is_recognised()[medians.concept],
            "shortest": spread.min().to_numpy(int),
            "longest": spread.max().to_numpy(int),
            "longer_than": [tuple(concepts[shorter[place]].tolist()) for place in medians.concept],
        }
    )
