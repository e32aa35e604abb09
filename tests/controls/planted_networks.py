"""Made-up activations whose description length and whose generalization are known."""

import numpy as np
import pandas as pd

from semres.concepts.generalizing import cosines
from semres.concepts.orders import Activations, compare_orders
from semres_book.concepts import objects, probes

LABEL, WIDTH = np.arange(180) % 3, 64
TEST = np.arange(180) >= 120
_MEANINGS = np.random.default_rng(0).normal(size=(40, 12))
_JUDGED = dict.fromkeys(probes.KINDS, cosines(_MEANINGS, _MEANINGS))
_PARTS = pd.get_dummies(pd.DataFrame(objects.HOME)).to_numpy(float)


def one_of(rng, attributes, blank=0.0):
    """Each image shows one of its concept's `attributes`, so a description needs nearly all of them.

    A share `blank` of the images shows none. That costs accuracy, and so shortens the description.
    """
    x = rng.random((len(LABEL), WIDTH)) / 50
    shown = LABEL * (WIDTH // 3) + np.arange(len(LABEL)) // 3 % attributes
    x[np.arange(len(LABEL)), shown] += rng.random(len(LABEL)) >= blank
    return x


def masks_of(x, orders=("Eq. 3", "Eq. 2")):
    return compare_orders(Activations(x, x), LABEL, TEST, orders=orders)


def generalization(rng, blur, holism):
    """Both tests. `blur` spoils agreement with people, and `holism` spoils the analogies."""
    features = {kind: _MEANINGS + rng.normal(0, blur, _MEANINGS.shape) for kind in probes.KINDS}
    for domain in probes.DOMAINS:
        code = _PARTS.repeat(20, axis=0)
        features[domain] = code + rng.normal(0, holism, code.shape)
    return probes.generalization_scores(features, _JUDGED)
