"""The whole analysis of one representation: rank on training images, and test on the others."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax

from semres.checks import Floats, Integers
from semres.concepts.attributes import attribute_likelihood, ranking
from semres.concepts.description import RULES, accuracy_curves, description_length

ORDERS = ("Eq. 3", "Eq. 2", "activation", "random")
Layer = tuple[Floats, Floats]  # a final layer's weight and bias


@dataclass(frozen=True)
class Activations:
    """The last feature map of each image, pooled both ways. A final layer reads the mean."""

    mean: NDArray[Any]
    peak: NDArray[Any]

    def take(self, rows: Any) -> "Activations":
        """Those of some images."""
        return Activations(self.mean[rows], self.peak[rows])


@dataclass(frozen=True)
class Study:
    """For each order: the ranks, and the hit and false-alarm rates, all as (concepts, attributes)."""

    likelihood: Floats
    accuracy: float
    ranks: dict[str, Integers]
    hits: dict[str, Floats]
    false_alarms: dict[str, Floats]

    def balanced(self, order: str) -> Floats:
        """The mean of the hit rate and the rate of correct rejections; 1/2 for a mask that claims all."""
        return (self.hits[order] + 1 - self.false_alarms[order]) / 2

    def lengths(self, tolerance: float = 0.05) -> pd.DataFrame:
        """A row for each order and concept, with the paper's lengths and the balanced ones."""
        tables = []
        for order, hits in self.hits.items():
            columns = {
                f"{kind}_{rule}": description_length(curves, rule=rule, tolerance=tolerance)
                for kind, curves in (("paper", hits), ("balanced", self.balanced(order)))
                for rule in RULES
            }
            at = np.arange(len(hits)), columns["paper_tolerance"].astype(int) - 1
            columns |= {"false_alarms": self.false_alarms[order][at], "hits": hits[:, -1]}
            tables.append(pd.DataFrame({"order": order, "concept": np.arange(len(hits))} | columns))
        return pd.concat(tables, ignore_index=True)

    def curves(self, points: int = 24) -> pd.DataFrame:
        """Means over the concepts, at values of K that are evenly spread on a log scale."""
        k = np.unique(np.geomspace(1, self.likelihood.shape[1], points).round().astype(int))
        return pd.concat(
            pd.DataFrame({"order": order, "k": k, "hits": hits.mean(axis=0)[k - 1]}).assign(
                false_alarms=self.false_alarms[order].mean(axis=0)[k - 1]
            )
            for order, hits in self.hits.items()
        )


def study(
    activations: Activations,
    label: Integers,
    test: NDArray[np.bool_],
    layer: Layer | None = None,
    orders: tuple[str, ...] = ORDERS,
    seed: int = 0,
) -> Study:
    """`label` numbers the concepts from 0. Without a `layer`, one is fitted on the training images."""
    weight, bias = layer or fit_layer(activations.mean[~test], label[~test])
    likelihood = attribute_likelihood(activations.peak[~test], label[~test])
    every = {
        "Eq. 3": ranking(likelihood, 3),
        "Eq. 2": ranking(likelihood, 2),
        "activation": np.argsort(-likelihood, kind="stable"),
        "random": np.random.default_rng(seed).random(likelihood.shape).argsort(),
    }
    ranks, given = (
        {order: every[order] for order in orders},
        (activations.mean[test], label[test], weight, bias),
    )
    hits = {order: accuracy_curves(*given, own) for order, own in ranks.items()}
    alarms = {
        order: accuracy_curves(*given, own, false_alarms=True) for order, own in ranks.items()
    }
    return Study(likelihood, float(hits[orders[0]][:, -1].mean()), ranks, hits, alarms)


def fit_layer(features: NDArray[Any], label: Integers) -> Layer:
    """Softmax regression with a unit Gaussian prior on the weights, and every concept equally heavy.

    The features are scaled to a root mean square of 1 but not centred, so a masked one adds nothing.
    """
    scale = np.sqrt(np.square(features, dtype=float).mean()) or 1.0
    x = np.column_stack([features / scale, np.ones(len(features))])
    counts, rows = np.bincount(label), np.arange(len(x))
    share = counts.mean() / counts[label]

    def loss(flat: Floats) -> tuple[float, Floats]:
        w = flat.reshape(len(counts), -1)
        logs = log_softmax(x @ w.T, axis=1)
        error = np.exp(logs)
        error[rows, label] -= 1
        return flat @ flat / 2 - share @ logs[rows, label], flat + (
            (share[:, None] * error).T @ x
        ).ravel()

    start = np.zeros(len(counts) * x.shape[1])
    w = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 1000}).x.reshape(
        len(counts), -1
    )
    return w[:, :-1] / scale, w[:, -1]


def is_usable(accuracy: Any, concepts: Any) -> Any:
    """A model describes nothing until it has come a quarter of the way from chance to perfect."""
    return accuracy >= 0.25 + 0.75 / concepts
