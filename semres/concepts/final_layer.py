"""A softmax layer fitted to frozen attributes."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax

from semres.checks import Floats, Integers

Layer = tuple[Floats, Floats]  # weight (concepts, attributes) and bias (concepts,)
BLOCK = 4096  # images at a time, so that memory does not grow with images × concepts


def fit_layer(
    features: NDArray[np.floating],
    label: Integers,
    start: Floats | None = None,
    save: Callable[[Floats], None] | None = None,
) -> Layer:
    """Softmax regression with a unit Gaussian prior on the weights, and every concept equally heavy.

    The features are scaled to a root mean square of 1 but not centred, so a masked one adds nothing.
    `save` receives the optimiser's position after each step, and `start` resumes from one.
    """
    blocks = [slice(first, first + BLOCK) for first in range(0, len(features), BLOCK)]
    squares = sum(np.square(features[block], dtype=float).sum() for block in blocks)
    scale = np.sqrt(squares / features.size) or 1.0
    counts = np.bincount(label)
    importance = counts.mean() / counts[label]

    def loss_and_gradient(flat: Floats) -> tuple[float, Floats]:
        weights = flat.reshape(len(counts), -1)
        loss, gradient = flat @ flat / 2, weights.copy()
        for block in blocks:
            x = np.column_stack([features[block] / scale, np.ones(len(label[block]))])
            right = np.arange(len(x)), label[block]
            logs = log_softmax(x @ weights.T, axis=1)
            error = np.exp(logs)
            error[right] -= 1
            loss -= importance[block] @ logs[right]
            gradient += (importance[block, None] * error).T @ x
        return float(loss), gradient.ravel()

    if start is None:
        start = np.zeros(len(counts) * (features.shape[1] + 1))
    fit = minimize(
        loss_and_gradient,
        start,
        jac=True,
        method="L-BFGS-B",
        callback=(lambda position: save(position)) if save else None,
        options={"maxiter": 1000},
    )
    weights = fit.x.reshape(len(counts), -1)
    return weights[:, :-1] / scale, weights[:, -1]
