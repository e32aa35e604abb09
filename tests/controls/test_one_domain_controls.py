from functools import cache

import numpy as np
import pandas as pd
import pytest
from planted_networks import generalization, masks_of, one_of

from semres_book.concepts.one_domain import evidence
from semres_book.concepts.one_domain.experiment import typical_lengths
from semres_book.publishing import claims
from settings import parameters

SETTINGS = parameters("one_domain")


@cache
def lengths(attributes):
    return typical_lengths(masks_of(one_of(np.random.default_rng(attributes), attributes, 0.05)))


def networks(within):
    """The second domain is longer, worse at similarity and better at rules; `within` adds that trend inside each."""
    rng, rows = np.random.default_rng(0), []
    for domain, number in np.ndindex(2, 30):
        attributes = 1 + number % 6 + 6 * domain
        shift = 0.5 * domain + within * (number % 6) / 12 + rng.normal(0, 0.15)
        scores = generalization(rng, 0.8 + shift / 2, 1 - shift / 2)
        rows.append({"set": "ab"[domain], "network": number} | lengths(attributes) | scores)
    return evidence.on_length(pd.DataFrame(rows))


@pytest.mark.control("similarity-falls", "rules-rise", power=True)
def test_a_trend_within_domains_is_found_and_a_gap_between_them_is_not(judge):
    judge(networks(within=1), networks(within=0))


def test_the_stated_power_for_a_correlation_holds():
    rng, found = np.random.default_rng(0), 0
    for _ in range(200):
        x, noise, accuracy = rng.normal(size=(3, 60))
        table = pd.DataFrame({"set": ["a", "b"] * 30, "log_length": x, "accuracy": accuracy})
        found += evidence.relation(table.assign(y=0.48 * x + 0.877 * noise), "y").low > 0
    assert found / 200 == pytest.approx(evidence.power(0.48, 60, held=3), abs=0.03) and found > 180


def training(drift):
    """Similarity improves in one domain and worsens in the other, so that their mean is stable."""
    rng, rows = np.random.default_rng(0), []
    for domain, number, step in np.ndindex(2, 6, 5):
        blur = 0.4 + drift * (step if domain else 4 - step) / 4
        facts = {
            "set": "ab"[domain],
            "network": number,
            "epoch": 24 + 6 * step,
            "training_accuracy": 1,
        }
        rows.append(facts | generalization(rng, blur, 0.3))
    return {"converges": evidence.on_convergence(pd.DataFrame(rows), SETTINGS)}


@pytest.mark.control("converges", power=True)
def test_a_stable_score_passes_and_a_drift_of_a_tenth_is_found(judge):
    drifting = training(drift=0.22)
    judge(training(drift=0), drifting)
    assert drifting["converges"].measures["possible_drift"] < 0.2
    assert claims.load()["converges"].verdict(drifting["converges"]) == "not reproduced"
