"""Generalizing to new examples (Eq. 4), by similarity, and by rule (§3.2)."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import spearmanr

from semres.checks import Floats, as_floats, require_finite
from semres.concepts.attributes import as_prior, attribute_likelihood, pool_feature_maps, roa_of
from semres.errors import InputError, unknown
from semres.scoring.simulation import luce


def generalization(
    examples: ArrayLike,
    features: ArrayLike,
    labels: ArrayLike,
    *,
    prior: ArrayLike | None = None,
    form: str = "exact",
    pooling: str = "max",
) -> Floats:
    """P(c | examples) for each concept, by Eq. 4.

    To learn a new concept, add a few of its images to `features`, under a new label.

    Parameters
    ----------
    examples
        Activations of one or more unseen images, which are judged together.
    features, labels, pooling
        The known images, as in `attribute_likelihood`.
    prior
        A positive weight for each concept, such as `harmonic_prior` gives; equal by default.
    form
        "exact" is the posterior, Eq. 4's second line. "roa" is its third line, normalised. That
        one sums odds where the second sums probabilities, and can choose another concept.

    Returns
    -------
    numpy.ndarray
        A probability for each concept.

    Raises
    ------
    InputError
        As `roa` does, and if `examples` has another number of attributes than `features`.

    Examples
    --------
    >>> generalization([[1, 0]], [[3, 1], [1, 3]], ["dax", "tufa"]).tolist()
    [0.75, 0.25]
    """
    if form not in ("exact", "roa"):
        raise unknown("form", form, ["exact", "roa"])
    likelihood, seen = (
        attribute_likelihood(features, labels, pooling=pooling),
        pool_feature_maps(examples, pooling, "examples"),
    )
    if seen.shape[1] != likelihood.shape[1]:
        raise InputError(
            f"examples has {seen.shape[1]} attributes, and features has {likelihood.shape[1]}."
        )
    (evidence,) = attribute_likelihood(seen, ["the examples"] * len(seen))
    weights = as_prior(prior, len(likelihood))
    # An attribute that no known concept shows says nothing, and leaves the prior.
    likelihood = np.where(likelihood.any(axis=0), likelihood, 1)
    if form == "exact":
        return evidence @ luce(weights * likelihood.T)
    return luce(weights * (np.exp(roa_of(likelihood, 2, weights)) @ evidence))


def harmonic_prior(similarity: ArrayLike, rule: ArrayLike) -> Floats:
    """The prior of §2.1, P(c) ∝ σ₀σ₁ / (σ₀ + σ₁), from each concept's two positive scores.

    Parameters
    ----------
    similarity, rule
        For each concept, how well a similarity (σ₀) and a rule (σ₁) suggest it.

    Returns
    -------
    numpy.ndarray
        A prior probability for each concept.

    Raises
    ------
    InputError
        If the lists differ in length, or a score is not positive.

    Examples
    --------
    >>> harmonic_prior([1, 3], [1, 3]).tolist()
    [0.25, 0.75]
    """
    first, second = as_floats(similarity, "similarity"), as_floats(rule, "rule")
    if first.ndim != 1 or first.shape != second.shape or not ((first > 0) & (second > 0)).all():
        raise InputError("similarity and rule must each give one positive score for each concept.")
    return as_prior(1 / (1 / first + 1 / second), len(first))


def similarity_score(features: ArrayLike, judgments: ArrayLike) -> float:
    """Spearman's correlation, over pairs of items, of cosine similarity with people's judgments.

    Parameters
    ----------
    features
        (items, attributes).
    judgments
        A symmetric matrix of similarities, with the items in the same order.

    Returns
    -------
    float
        The rank correlation, from -1 to 1.

    Raises
    ------
    InputError
        For fewer than 3 items, judgments that are not symmetric, or pairs that are all alike.

    Examples
    --------
    >>> similarity_score([[1, 0], [2, 1], [0, 1]], [[1, 0.9, 0], [0.9, 1, 0.2], [0, 0.2, 1]])
    1.0
    """
    x, judged = pool_feature_maps(features), as_floats(judgments, "judgments")
    if judged.shape != (len(x), len(x)) or len(x) < 3:
        raise InputError(
            f"judgments must be {len(x)} × {len(x)}, with at least 3 items, not {judged.shape}."
        )
    require_finite(judged, "judgments")
    if not np.allclose(judged, judged.T):
        raise InputError("judgments is not symmetric. Fill both triangles, or average them.")
    pairs = np.triu_indices(len(x), 1)
    model = cosines(x, x)[pairs]
    if not np.ptp(model) or not np.ptp(judged[pairs]):
        raise InputError("All pairs are equally similar, so they have no ranking.")
    return float(spearmanr(model, judged[pairs]).statistic)


def analogy_scores(
    first: ArrayLike, second: ArrayLike, third: ArrayLike, candidates: ArrayLike
) -> Floats:
    """How well each candidate z completes an analogy: cos(z₂ - z₁ + z₃, z).

    Parameters
    ----------
    first, second, third
        (questions, attributes): first is to second as third is to what?
    candidates
        The possible answers, as (candidates, attributes).

    Returns
    -------
    numpy.ndarray
        (questions, candidates). A question's answer is the largest in its row.

    Raises
    ------
    InputError
        If the shapes disagree, or a value is missing.

    Examples
    --------
    >>> red_cube, blue_cube, red_ball = [1, 0, 1, 0], [0, 1, 1, 0], [1, 0, 0, 1]
    >>> analogy_scores([red_cube], [blue_cube], [red_ball], [[0, 1, 0, 1], red_cube]).round(2).tolist()
    [[1.0, 0.0]]
    """
    named = {"first": first, "second": second, "third": third, "candidates": candidates}
    z1, z2, z3, z = (
        pool_feature_maps(value, name=name).astype(float) for name, value in named.items()
    )
    if not z1.shape == z2.shape == z3.shape or z.shape[1] != z1.shape[1]:
        raise InputError("first, second and third must have one shape, and candidates their width.")
    return cosines(z2 - z1 + z3, z)


def cosines(rows: Floats, columns: Floats) -> Floats:
    """Of every row with every column; 0 for a vector of zeros."""
    x, y = (
        v / np.maximum(np.linalg.norm(v, axis=1, keepdims=True), 1e-300)
        for v in (rows.astype(float), columns.astype(float))
    )
    return x @ y.T
