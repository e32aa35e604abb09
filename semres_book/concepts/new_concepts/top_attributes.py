"""Does a concept's top attribute pick it out in fresh images?"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import mannwhitneyu

from semres.checks import Integers
from semres.concepts.attributes import attribute_likelihood, ranking


def chance_to_outrank(response: NDArray[np.floating], belongs: NDArray[np.bool_]) -> float:
    """How often an image of the concept gets a higher response than another: the area under the ROC curve.

    >>> chance_to_outrank(np.array([3, 1, 1, 0]), np.array([True, True, False, False]))
    0.875
    """
    wins = mannwhitneyu(response[belongs], response[~belongs], method="asymptotic").statistic
    return float(wins / belongs.sum() / (~belongs).sum())


def top_attribute_scores(
    peaks: NDArray[np.floating], label: Integers, test: NDArray[np.bool_]
) -> pd.DataFrame:
    """A row for each concept and form of RoA. Attributes are ranked without the `test` images."""
    likelihood, fresh, rows = attribute_likelihood(peaks[~test], label[~test]), peaks[test], []
    for equation in (3, 2):
        for concept, order in enumerate(ranking(likelihood, equation)):
            belongs = label[test] == concept
            rows.append(
                {
                    "order": f"Eq. {equation}",
                    "concept": concept,
                    "attribute": order[0],
                    "top_one": chance_to_outrank(fresh[:, order[0]], belongs),
                    "top_five": chance_to_outrank(fresh[:, order[:5]].sum(axis=1), belongs),
                }
            )
    return pd.DataFrame(rows)
