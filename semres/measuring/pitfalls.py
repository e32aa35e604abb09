"""Ways in which exact scores still mislead: a statistic for each, and the note that it earns."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from semres.checks import Integers
from semres.errors import listing
from semres.measuring.results import SIGNIFICANCE, Representation
from semres.scoring.fits import Profile
from semres.scoring.pairwise import centred

MOST_ROWS = 256  # the statistics of embeddings use a random sample of this many
_NEARLY_ALL = 0.9
_MOST = 0.5
_LENGTH_CLASSES = 8
_LEAST_IN_A_CLASS = 5
_LEAST_TO_REVERSE = 6  # fewer items are often in the worst of all orders by chance

AVERAGED_TRIALS = (
    "Each item has one sample, so a probe is matched with itself, noise and all. If the samples are "
    "trials or averages of trials, noisier recordings will seem to identify better. Give single "
    "trials that share a label (--labels), or score held-out trials with semres.score(..., own=...)."
)


def direction_share(vectors: NDArray[Any]) -> float:
    """The share of the variance that lies along the first principal component.

    >>> round(direction_share(np.array([[3, 0], [-3, 0], [0, 1], [0, -1]])), 6)
    0.9
    """
    x = centred(vectors)
    variances = np.linalg.eigvalsh(x @ x.T if len(x) < x.shape[1] else x.T @ x)
    return float(variances[-1] / variances.sum()) if x.any() else np.nan


def length_share(vectors: NDArray[Any], lengths: Integers) -> float:
    """The share of the variance of the vectors' directions that lies between classes of length.

    It is an adjusted R², so about 0 if length is irrelevant.
    """
    most_classes = min(_LENGTH_CLASSES, len(lengths) // _LEAST_IN_A_CLASS)
    if len(np.unique(lengths)) > most_classes:
        edges = np.quantile(lengths, np.linspace(0, 1, most_classes + 1)[1:-1])
        lengths = np.searchsorted(edges, lengths)
    x = centred(vectors)
    x = centred(x / np.linalg.norm(x, axis=1, keepdims=True).clip(1e-300))
    classes = [x[lengths == length] for length in np.unique(lengths)]
    if len(classes) == 1 or not x.any():
        return 0.0
    within = sum((centred(members) ** 2).sum() for members in classes) / (len(x) - len(classes))
    return max(0.0, float(1 - within / ((x**2).sum() / (len(x) - 1))))


def looks_reversed(profile: Profile, structure_p: float, items: int) -> bool:
    """Whether similarity rises with true distance, by the other tail of the test of structure.

    A flat similarity ties with every shuffle, and so has p = 1 too; hence the correlation.
    """
    if structure_p <= 1 - SIGNIFICANCE or items < _LEAST_TO_REVERSE:
        return False
    w, g = profile.weight, profile.similarity
    d = profile.distance - w @ profile.distance
    variance = max(w @ profile.square - (w @ g) ** 2, 1e-12 * (w @ profile.square))
    return bool(w @ (d * g) > 0.1 * np.sqrt(variance * (w @ d**2)))


def notes_on(representations: list[Representation]) -> Iterator[str]:
    """One note for each pitfall, naming the representations that fall into it."""
    pitfalls: list[tuple[Callable[[Representation], bool], str]] = [
        (
            lambda one: one.reversed,
            "The truth looks reversed: similarity rises with true distance in {names}. Check that "
            "the truth is a distance and not a similarity, and the model a similarity and not a "
            "distance.",
        ),
        (
            _samples_of_an_item_are_apart,
            "Samples of one item are less alike than random samples in {names}, so something else "
            "decides the similarity. If that is a template or a recording day, take it out with "
            "--groups.",
        ),
        (
            lambda one: one.length_share >= _MOST,
            "The length of the text explains most of the similarity in {names}, so the scores may "
            "be those of its token count alone. Use texts of one length, or give each text's count "
            "as its group in --groups.",
        ),
        (
            lambda one: one.direction_share >= _NEARLY_ALL,
            "One direction holds at least 90% of the variance in {names}, and the similarity sees "
            "little else. If that direction is not what you study, project it out of the "
            "embeddings, or try another --pooling.",
        ),
    ]
    for applies, note in pitfalls:
        if names := [one.name for one in representations if applies(one)]:
            yield note.format(names=listing(names))

    coarse = [
        (one.name, fit.kernel) for one in representations for fit in one.fits if fit.too_coarse
    ]
    if coarse:
        names = list(dict.fromkeys(name for name, _ in coarse))
        kernels = dict.fromkeys(kernel for _, kernel in coarse)
        best_too = any(one.fits[0].too_coarse for one in representations if one.fits)
        remedy = (
            "Add items that are closer together." if best_too else "The best fit is not affected."
        )
        yield (
            f"The items are too coarse to fix the {' or '.join(kernels)} fit of {listing(names)}: "
            "similarity falls too fast between an item and its nearest neighbours, so ε and Δ are "
            f"extrapolated there. {remedy}"
        )


def _samples_of_an_item_are_apart(representation: Representation) -> bool:
    """Whether p_I is clearly below its null, which it equals with one sample to a label."""
    _, high = representation.interval.p_i[:, 0]
    return bool(high < 0.95 * representation.null.p_i[0])
