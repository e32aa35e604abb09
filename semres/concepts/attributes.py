"""Attributes given a concept, and how representative of it each one is (Eqs. 2 and 3)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.ndimage import zoom

from semres.checks import Floats, Integers, as_array, as_count, as_floats, require_finite
from semres.errors import InputError, listing, unknown

LIMIT = 700.0  # stands for an infinite RoA; its exponential is still a number
_POOLINGS: dict[str, Any] = {"max": np.max, "mean": np.mean}


def pool_feature_maps(
    features: ArrayLike, pooling: str = "max", name: str = "features"
) -> NDArray[Any]:
    """Checked (images, attributes), from that shape or from (images, attributes, height, width)."""
    if pooling not in _POOLINGS:
        raise unknown("pooling", pooling, _POOLINGS)
    x = as_array(features, name)
    if x.ndim not in (2, 4) or not x.size:
        raise InputError(
            f"{name} must be (images, attributes) or (images, attributes, height, width), not {x.shape}."
        )
    x = _POOLINGS[pooling](x, axis=(2, 3)) if x.ndim == 4 else x
    require_finite(x, name)
    return x


def members(labels: Any, images: int) -> tuple[NDArray[Any], list[Integers]]:
    """The sorted concepts, and the rows of each."""
    given = np.asarray(labels.detach().cpu() if hasattr(labels, "detach") else labels)
    if given.shape != (images,):
        raise InputError(
            f"labels has shape {given.shape}, for {images} images. Give one label for each."
        )
    if any(label is None or label != label for label in given.tolist()):
        raise InputError("A label is missing. Label that image, or leave it out.")
    concepts, index = np.unique(given, return_inverse=True)
    return concepts, np.split(np.argsort(index, kind="stable"), np.bincount(index).cumsum()[:-1])


def attribute_likelihood(features: ArrayLike, labels: Any, *, pooling: str = "max") -> Floats:
    """P(z|c) of B.2: each concept's mean activation, normalised over the attributes.

    Parameters
    ----------
    features
        Activations of 0 or more, as (images, attributes) or (images, attributes, height, width).
    labels
        Each image's concept. One image is enough for a concept.
    pooling
        How a feature map becomes one number: "max" or "mean".

    Returns
    -------
    numpy.ndarray
        (concepts, attributes); each row sums to 1.

    Raises
    ------
    InputError
        For a negative or missing value, a wrong shape, or a concept with no active attribute.

    Examples
    --------
    >>> attribute_likelihood([[3, 1], [0, 2], [0, 4]], ["a", "b", "b"]).tolist()
    [[0.75, 0.25], [0.0, 1.0]]
    """
    x = pool_feature_maps(features, pooling)
    require_finite(x, "features", non_negative=True)
    concepts, rows = members(labels, len(x))
    centroids = np.array([x[own].mean(axis=0, dtype=np.float64) for own in rows])
    total = centroids.sum(axis=1, keepdims=True)
    if not total.all():
        raise InputError(
            f"No attribute is active for the concept {listing(concepts[total[:, 0] == 0])}, so P(z|c) "
            "does not exist. Leave it out, or use another layer."
        )
    return centroids / total


def roa(
    features: ArrayLike,
    labels: Any,
    *,
    equation: int = 3,
    pooling: str = "max",
    prior: ArrayLike | None = None,
) -> Floats:
    """Representativeness of each attribute for each concept, as (concepts, attributes).

    An attribute that a concept never shows, a dead one included, gets -700. One that only this
    concept shows gets +700. Both stand for an infinite logarithm.

    Parameters
    ----------
    features, labels, pooling
        As in `attribute_likelihood`.
    equation
        3 for log P(z|c) / (1 - P(c|z)), or 2 for log P(z|c) / Σ P(ĉ)·P(z|ĉ) over the other
        concepts. They rank differently: Eq. 3 adds log P(z), and so favours common attributes.
    prior
        A positive weight for each concept; equal by default.

    Returns
    -------
    numpy.ndarray
        (concepts, attributes), in natural logarithms.

    Raises
    ------
    InputError
        As `attribute_likelihood` does, and for fewer than 2 concepts or a bad prior.

    Examples
    --------
    >>> np.exp(roa([[3, 1], [1, 3]], [0, 1], equation=2)).round(2).tolist()
    [[6.0, 0.67], [0.67, 6.0]]
    """
    return roa_of(attribute_likelihood(features, labels, pooling=pooling), equation, prior)


def roa_of(likelihood: Floats, equation: int = 3, prior: ArrayLike | None = None) -> Floats:
    """As `roa`, from P(z|c)."""
    if equation not in (2, 3):
        raise InputError(f"equation must be 2 or 3, not {equation!r}.")
    joint = as_prior(prior, len(likelihood))[:, None] * likelihood
    # Summed from both ends: the total minus one's own would cancel to nothing for a rare attribute.
    others = np.zeros_like(joint)
    others[1:] += joint[:-1].cumsum(axis=0)
    others[:-1] += joint[:0:-1].cumsum(axis=0)[::-1]
    with np.errstate(divide="ignore", invalid="ignore"):
        value = np.log(likelihood) - np.log(others)
        if equation == 3:
            value += np.log(joint.sum(axis=0))
    return np.where(likelihood > 0, value, -LIMIT).clip(-LIMIT, LIMIT)


def as_prior(prior: ArrayLike | None, concepts: int) -> Floats:
    """Checked weights that sum to 1."""
    if concepts < 2:
        raise InputError("A concept is described against others. Give at least 2 concepts.")
    weights = np.ones(concepts) if prior is None else as_floats(prior, "prior")
    if weights.shape != (concepts,) or not (np.isfinite(weights) & (weights > 0)).all():
        raise InputError(f"prior must be {concepts} positive numbers, one for each concept.")
    return weights / weights.sum()


def ranking(likelihood: Floats, equation: int = 3) -> Integers:
    """Each concept's attributes from the most representative down; the more active wins a tie."""
    return np.lexsort((-likelihood, -roa_of(likelihood, equation)))


def heatmap(maps: ArrayLike, attribute: int, size: int = 224) -> Floats:
    """Where one attribute is active in an image: its map enlarged to size × size, with peak 1.

    Parameters
    ----------
    maps
        One image's activations, as (attributes, height, width).
    attribute
        Which of them to show.
    size
        The side of the result, in pixels.

    Returns
    -------
    numpy.ndarray
        (size, size), from 0 to 1. A dead attribute gives zeros.

    Raises
    ------
    InputError
        For a wrong shape, a missing value, or an attribute that the maps do not have.

    Examples
    --------
    >>> heatmap([[[0, 0], [0, 4]]], 0, size=4)[-1].tolist()
    [0.0, 0.25, 0.75, 1.0]
    """
    x = as_floats(maps, "maps")
    if x.ndim != 3 or not x.size or not np.isfinite(x).all():
        raise InputError(
            f"maps must be finite and (attributes, height, width); its shape is {x.shape}."
        )
    own = x[as_count(attribute, "attribute", 0, len(x) - 1)].clip(0)
    large = zoom(
        own, as_count(size, "size") / np.array(own.shape), order=1, mode="nearest", grid_mode=True
    )
    return large / (large.max() or 1)
