"""Two-item scores of a 0/1 similarity on labelled samples, at every threshold at once.

With similarities 0 or 1, Luce's rule picks item a over item b with chance 1/2 + (g_a - g_b)/2.
Both scores are therefore 1/2 plus a weighted sum over the pairs that lie within the threshold, and
one sort and a running sum give them for all thresholds.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import squareform

from semres.checks import Floats, Integers
from semres.errors import InputError
from semres.scoring.rows import TIE_TOLERANCE


@dataclass(frozen=True)
class Steps:
    """Ball mass and scores as step functions of the threshold, from below the nearest pair up."""

    threshold: Floats
    b: Floats
    p_s: Floats
    p_i: Floats

    def at(self, axis: str, values: Floats) -> "Steps":
        """The last step whose "threshold", or whose "b", does not exceed each value."""
        index = np.searchsorted(getattr(self, axis), values * (1 + 1e-12), side="right") - 1
        return Steps(self.threshold[index], self.b[index], self.p_s[index], self.p_i[index])


class Triplets:
    """All triplets of samples, with each label equally likely and then each of its samples.

    For generalization the probe and the two items have three different labels, and a tie in the
    truth scores 1/2. For identification the probe is another sample of one item's label.
    """

    def __init__(self, label: Integers, truth: Floats) -> None:
        present, label, counts = np.unique(label, return_inverse=True, return_counts=True)
        kinds, truth = len(present), truth[np.ix_(present, present)]
        if kinds < 3 or counts.min() < 2:
            raise InputError("Scoring needs 3 classes with 2 test images each. Add some.")
        lead, slack = np.zeros((kinds, kinds)), TIE_TOLERANCE * truth.max()
        for probe, row in enumerate(truth):
            others = np.sort(np.delete(row, probe))
            farther = len(others) - np.searchsorted(others, row + slack, side="right")
            lead[probe] = farther - np.searchsorted(others, row - slack, side="left")
        same, ordered = np.eye(kinds), kinds * (kinds - 1)
        by_label = np.array(
            [
                same * (1 - 1 / counts) + (1 - same),  # ball mass, normalised in `sweep`
                lead * (1 - same) / (ordered * (kinds - 2)),
                same / (2 * kinds) - (1 - same) / (2 * ordered),
            ]
        ) / (np.outer(counts, counts) - np.diag(counts))
        both_ways = by_label + by_label.swapaxes(1, 2)
        self._weights = both_ways.reshape(3, -1)
        self._kind = squareform(label[:, None] * kinds + label, checks=False).astype(np.int32)

    def sweep(self, distance: Floats) -> Steps:
        """Exact scores for every threshold on condensed distances, as `pdist` gives them."""
        order = np.argsort(distance)
        ranked, kind = distance[order], self._kind[order]
        last = np.append(ranked[1:] > ranked[:-1], True)
        b, p_s, p_i = (np.append(0, row[kind].cumsum()[last]) for row in self._weights)
        return Steps(np.append(-np.inf, ranked[last]), b / b[-1], 0.5 + p_s, 0.5 + p_i)
