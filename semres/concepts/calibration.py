"""Accuracy from a concept's top K attributes, with each mask's threshold fitted afresh.

Zeroing attributes shifts the final layer's logits. Accuracy at the layer's own threshold measures
that shift, and prefers a random order even where RoA is exactly right. So each mask gets the
threshold that is best on the training images, and is then judged on the held-out ones.
"""

import numpy as np
from numpy.typing import NDArray

from semres.checks import Floats, Integers
from semres.concepts.description import evenly_spread
from semres.concepts.final_layer import Layer
from semres.scoring._compiled import compiled
from semres.scoring.rows import in_parallel


def calibrated_curves(
    features: NDArray[np.floating],
    label: Integers,
    test: NDArray[np.bool_],
    layer: Layer,
    order: Integers,
) -> Floats:
    """Each concept's balanced accuracy on the `test` images for every K, as (concepts, attributes)."""
    weight, bias = layer
    columns, bias = np.ascontiguousarray(weight.T, np.float64), np.array(bias, np.float64)
    by_concept = np.argsort(label, kind="stable")

    def curve(concept: int) -> Floats:
        def margins(chosen: NDArray[np.bool_]) -> Floats:
            rows = evenly_spread(by_concept[chosen[by_concept]])
            x = np.ascontiguousarray(features[rows], np.float64)
            return _margins(x, columns, bias, np.ascontiguousarray(order[concept]), concept)

        belongs = label == concept
        threshold = best_thresholds(margins(belongs & ~test), margins(~belongs & ~test))[:, None]
        hits = (margins(belongs & test) > threshold).mean(axis=1)
        false_alarms = (margins(~belongs & test) > threshold).mean(axis=1)
        return (hits + 1 - false_alarms) / 2

    return np.array(list(in_parallel(curve, range(len(weight)))))


def best_thresholds(members: Floats, others: Floats) -> Floats:
    """For each row of margins, the threshold with the best balanced accuracy.

    It lies midway between two neighbouring margins. Among equally good ones it is the lowest.

    >>> best_thresholds(np.array([[3.0, 5.0]]), np.array([[0.0, 1.0, 1.0]])).tolist()
    [2.0]
    """
    margins = np.hstack([members, others])
    # Whole numbers, so that equally good thresholds are exactly equal.
    gains = np.repeat([-others.shape[1], members.shape[1]], [members.shape[1], others.shape[1]])
    rising = margins.argsort(axis=1)
    margins = np.take_along_axis(margins, rising, axis=1)
    gain_from_rejecting = gains[rising].cumsum(axis=1)[:, :-1]
    can_cut = margins[:, :-1] < margins[:, 1:]
    cut = np.where(can_cut, gain_from_rejecting, -np.inf).argmax(axis=1)
    rows = np.arange(len(margins))
    return (margins[rows, cut] + margins[rows, cut + 1]) / 2


@compiled()
def _margins(x: Floats, columns: Floats, bias: Floats, order: Integers, concept: int) -> Floats:
    """The concept's logit minus its best rival's, as (K, rows of x)."""
    margins = np.empty((len(order), len(x)))
    for image, row in enumerate(x):
        logits, margin = bias.copy(), 0.0
        for k, attribute in enumerate(order):
            if k == 0 or row[attribute] != 0:
                best_rival = -np.inf
                for other in range(len(logits)):
                    logits[other] += row[attribute] * columns[attribute, other]
                    if other != concept and logits[other] > best_rival:
                        best_rival = logits[other]
                margin = logits[concept] - best_rival
            margins[k, image] = margin
    return margins
