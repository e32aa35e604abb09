"""The numbers that `semres.measure` finds. The fields are also those of its JSON."""

from dataclasses import dataclass, field
from typing import Any, TypedDict

import numpy as np

from semres.checks import Floats, Integers
from semres.scoring.intervals import jackknife_ends

SIGNIFICANCE = 0.01  # kernels are fitted only if the test of structure passes at this level
LEAST_R_SQUARED = 0.01  # a fit that explains less of the similarity's variance is no finding

# Marks what is None when there is no truth, without making every other caller check for that.
OrNone = Any


@dataclass(frozen=True)
class Pair:
    """One quantity for both tasks, such as their null scores or their intervals.

    Fields
    ------
    p_s : array
        The values for generalization, with n along the last axis. None if there is no truth.
    p_i : array
        The same for identification.

    Examples
    --------
    A perfect encoder of five items fails only when one is drawn twice:

    >>> import numpy as np, semres
    >>> ceiling = semres.measure(similarity=np.eye(5), coordinates=range(5), n=[2, 3]).ceiling
    >>> ceiling.p_i.round(3)
    array([0.9  , 0.813])
    """

    p_s: Floats | OrNone
    p_i: Floats


@dataclass(frozen=True)
class KernelFit:
    """One kernel, fitted by least squares: similarity ≈ height · (Δ + (1 − Δ) · shape).

    Fields
    ------
    kernel
        The shape: "step", "linear" or "exponential".
    resolution
        ε, in the units of the true distance. For the step and the linear kernel it is where the
        floor begins; for the exponential, the decay length.
    resolution_interval : array
        Its 95% interval over items, as [low, high]; NaN with fewer than 6 labels.
    noise
        Δ, the floor of the similarity as a share of `height`.
    noise_interval : array
        Its 95% interval, likewise.
    height
        The fitted similarity at distance 0.
    r_squared
        The share of the similarity's variance that the kernel explains.
    mean_b, var_b
        The mean and variance over probes of the ball mass: the share of items within ε.
    too_coarse
        Whether the items lie too far apart to fix this fit. Its height is then held at or below a
        sample's similarity to itself, and its intervals are widened to what the items leave open.

    Examples
    --------
    >>> import numpy as np, semres
    >>> steps = np.abs(np.arange(12)[:, None] - np.arange(12))
    >>> similarity = 0.1 + 0.9 * np.exp(-steps / 3)
    >>> best = semres.measure(similarity=similarity, distance=steps).representations[0].fits[0]
    >>> best.kernel, round(best.resolution, 2), round(best.noise, 2)
    ('exponential', 3.0, 0.1)
    """

    kernel: str
    resolution: float
    resolution_interval: Floats
    noise: float
    noise_interval: Floats
    height: float
    r_squared: float
    mean_b: float
    var_b: float
    too_coarse: bool


@dataclass(frozen=True)
class Curve:
    """Both scores of a 0/1 similarity, as the share of items that it counts as similar grows.

    Fields
    ------
    b : array
        That share, the mean ball mass, at each point of the curve. It rises to 1.
    p_s, p_i : array
        The scores, with a row for each point and a column for each n.
    threshold : array or None
        For a sweep, the threshold at each point: a similarity if a matrix was given, and otherwise
        a Euclidean distance in units of the embeddings' radius. None for the theorems' curves.

    Examples
    --------
    >>> import numpy as np, semres
    >>> result = semres.measure(similarity=np.eye(5), coordinates=range(5), period=5, n=2)
    >>> result.theory.b, result.theory.p_s[:, 0]
    (array([0.2, 0.6, 1. ]), array([0.66, 0.74, 0.5 ]))
    """

    b: Floats
    p_s: Floats
    p_i: Floats
    threshold: Floats | None = None

    def at(self, b: Floats) -> Pair:
        """Interpolate the scores, to compare curves at equal ball mass.

        Parameters
        ----------
        b
            Mean ball masses.

        Returns
        -------
        Pair
            Scores with a row for each ball mass and a column for each n. They are NaN below the
            smallest ball mass of the curve.

        Examples
        --------
        >>> import numpy as np, semres
        >>> result = semres.measure(similarity=np.eye(5), coordinates=range(5), period=5, n=2)
        >>> result.theory.at([0.1, 0.4]).p_s[:, 0]
        array([nan, 0.7])
        """

        def interpolated(scores: Floats) -> Floats:
            return np.stack([np.interp(b, self.b, column, left=np.nan) for column in scores.T], -1)

        return Pair(interpolated(self.p_s), interpolated(self.p_i))


class SimilarityProfile(TypedDict):
    """The keys of `Representation.profile`."""

    distance: Floats
    similarity: Floats
    spread: Floats


class BestThreshold(TypedDict):
    """The keys of `Representation.best`."""

    b: Floats
    p_s: Floats
    p_i: Floats


class Bound(TypedDict):
    """The keys of `Representation.bound`."""

    least_ratio: float
    distance: float


class Confusion(TypedDict):
    """The keys of an entry of `Representation.confusions`."""

    probe: str
    rival: str
    chance: float


@dataclass(frozen=True, kw_only=True)
class Representation:
    """Everything measured on one similarity matrix, set of embeddings or layer.

    These are the entries of `result.representations`. With no truth, whatever needs a true
    distance is None, NaN or empty.

    Fields
    ------
    name
        Its key in the dict that you gave, or the name of its file, or its model and layer. With
        several temperatures, it ends in this one's.
    model, layer
        The parts of the name. The layer is None unless one was named.
    temperature
        T of the "softmax" kernel, or None.
    kernel
        How its similarity was computed: the `kernel` of `measure`, or "given" for a matrix.
    p_s, p_i : array
        Generalization and identification under Luce's rule, one value for each n.
    top1 : array
        Identification by the best match, for each n: how often the probe's own item is more similar
        than n - 1 different others. An item is as similar as its most similar sample, and ties are
        split at random. NaN where n is more than the items.
    top1_interval, top1_replicates : array
        As `interval` and `replicates`, for `top1`.
    plain_accuracy
        `top1` among all the items, if each probe counts once and not each label: the leave-one-out
        accuracy of the nearest neighbour. The two differ only if labels differ in size.
    tied_share, copied_share
        The share of probes whose own item ties with its best rival, as a duplicate makes it; and
        the share that have an exact copy among their own item's other samples.
    interval : Pair
        95% intervals over items, as [lows, highs]; NaN with fewer than 6 labels.
    replicates : Pair
        The jackknife behind the intervals and `Measurement.compare`: a row of scores for each group
        of items that was left out. For a large set, their spread is scaled to the whole set.
    sampling_error : Pair
        The standard error that comes from `probes`; 0 if every probe was scored.
    raw_cosine : Pair or None
        The scores without centring, if the kernel is "cosine" and there are no `groups`.
    null : Pair
        The mean scores with the truth's labels shuffled. Compare p_S with this, not with 1/n.
        With no truth, that of p_I is 1/n.
    nearest_accuracy, nearest_chance
        How often the most similar other sample is a nearest one, and how often a random one is.
        With no truth, `top1` among all the items, and its chance.
    structure_p, structured
        The p-value of a permutation test that similarity falls with true distance; and whether it
        is below 0.01 while some kernel explains at least 1% of the similarity's variance.
    reversed
        Whether similarity rises with true distance instead.
    matches_itself
        Whether a probe is identified with itself, or with an exact copy, and not with another
        sample. Noise then raises p_I, so that it cannot rank representations.
    direction_share, length_share
        The share of the embeddings' variance that lies along one direction, and the share that the
        length of the texts explains. NaN for a matrix, and without texts, respectively.
    fits : list of KernelFit
        The step, linear and exponential kernels, the best first. Empty unless `structured` and
        similarity still falls beyond distance 0.
    profile : dict
        Similarity against true distance, in at most 60 bins: the arrays "distance", "similarity"
        (the mean) and "spread" (the standard deviation).
    sweep : Curve
        The scores when a moving threshold turns the representation into a 0/1 similarity.
    best : dict or None
        The point of the sweep with the highest p_S: the arrays "b", "p_s" and "p_i", with one
        value for each n. It is chosen on these items, so a little high. None unless `structured`.
    noisy_theory : Curve or None
        The theorems' curve at the noise of the fitted step, if there is such a fit with noise.
    frontier : Pair or None
        The best scores of any similarity with the same floor, with a row for each point. None
        where its assumptions fail.
    frontier_note
        A sentence that says which frontier it is, or which assumption fails.
    bound : dict or None
        The "distance" to `semres.theory.bound` at n = 2: how far both scores could rise together.
        The bound is taken at "least_ratio", a probe's least similarity over its largest, which is
        not the fitted noise. None if 2 is not in `n`, or if some similarity is 0.
    bound_note
        A sentence that gives that distance, or says why there is none.
    capacity, top1_capacity
        The largest n whose p_I is at least `level`; and the same for `top1`, up to all the items.
    confusions : list of dict
        Up to ten pairs of labels, the most confused first: "probe", "rival", and the "chance" of
        taking the probe for the rival in a choice between the two. With no truth, the "chance" is
        the share of that label's probes whose best match among all the items is the rival.

    Examples
    --------
    >>> import numpy as np, semres
    >>> steps = np.abs(np.arange(12)[:, None] - np.arange(12))
    >>> result = semres.measure(similarity=np.exp(-steps / 3), distance=steps, n=2)
    >>> representation = result.representations[0]
    >>> representation.p_s.round(2), representation.null.p_s.round(2)
    (array([0.71]), array([0.54]))
    >>> [fit.kernel for fit in representation.fits]
    ['exponential', 'linear', 'step']
    """

    name: str
    kernel: str
    p_s: Floats | OrNone = None
    p_i: Floats
    interval: Pair
    sampling_error: Pair
    raw_cosine: Pair | None = None
    null: Pair
    nearest_accuracy: float
    nearest_chance: float
    structure_p: float = np.nan
    structured: bool | OrNone = None
    fits: list[KernelFit] = field(default_factory=list)
    profile: SimilarityProfile | OrNone = None
    sweep: Curve | OrNone = None
    best: BestThreshold | None = None
    noisy_theory: Curve | None = None
    frontier: Pair | None = None
    frontier_note: str = ""
    capacity: int
    confusions: list[Confusion]
    model: str
    layer: str | None
    replicates: Pair
    reversed: bool | OrNone = None
    bound: Bound | None = None
    bound_note: str = ""
    matches_itself: bool
    temperature: float | None = None
    direction_share: float = np.nan
    length_share: float = np.nan
    top1: Floats
    top1_interval: Floats
    top1_replicates: Floats
    top1_capacity: int
    plain_accuracy: float
    tied_share: float
    copied_share: float


def ends_of(one: Representation, task: str) -> Floats:
    """[lows, highs] of the interval of "p_s", "p_i" or "top1"."""
    return one.top1_interval if task == "top1" else getattr(one.interval, task)


def paired_difference(first: Representation, second: Representation, task: str) -> Floats:
    """First minus second on one score: a row of (difference, low, high) for each n.

    Both jackknives left out the same items in the same order, so whatever the choice of items does
    to both cancels. The errors of sampling probes are added as if they did not.
    """
    gaps = getattr(first, task) - getattr(second, task)
    if task == "top1":  # its jackknife is of the sampled probes, and so includes their error
        ends = jackknife_ends(gaps, first.top1_replicates - second.top1_replicates)
        return np.column_stack([gaps, *ends])
    replicates = getattr(first.replicates, task) - getattr(second.replicates, task)
    of_probes = np.hypot(getattr(first.sampling_error, task), getattr(second.sampling_error, task))
    return np.column_stack([gaps, *jackknife_ends(gaps, replicates, of_probes)])


@dataclass(frozen=True)
class Results:
    """The fields of a `Measurement`, which documents them. The summary and figures read these."""

    n: Integers
    items: int
    samples: int
    probes: int
    level: float
    seed: int
    ceiling: Pair
    theory: Curve | OrNone
    representations: list[Representation]
    notes: list[str]
    warnings: list[str]
    top1_chance: Floats
    queries: int = 0

    @property
    def has_truth(self) -> bool:
        """Whether true distances were given, and so generalization was measured."""
        return self.theory is not None
