"""Both scores of concepts that keep only their top K attributes."""

from itertools import product

import numpy as np
import pandas as pd

from semres.checks import Floats
from semres.concepts.attributes import ranking
from semres.concepts.generalizing import cosines
from semres.scoring.exact import score


def masked_scores(likelihood: Floats, truth: Floats, rng: np.random.Generator) -> pd.DataFrame:
    """Two-item scores when similarity is the cosine of masked rows of P(z|c).

    There is a row for each order of the attributes (RoA by Eq. 2, by Eq. 3, and at random) and for
    each K: the powers of two, and all attributes. `truth` holds the distances between concepts.
    """
    width = likelihood.shape[1]
    orders = {
        "Eq. 2": ranking(likelihood, 2),
        "Eq. 3": ranking(likelihood, 3),
        "random": rng.random(likelihood.shape).argsort(),
    }
    sizes = sorted({*2 ** np.arange(width.bit_length()), width})
    rows = []
    for (order, best_first), k in product(orders.items(), sizes):
        masked = np.where(best_first.argsort() < k, likelihood, 0)
        similarity = cosines(masked, masked)
        result = score(similarity, truth)
        rows.append([order, k, result.p_s, result.p_i, similarity.mean()])
    return pd.DataFrame(rows, columns=["order", "k", "p_s", "p_i", "mean_similarity"])
