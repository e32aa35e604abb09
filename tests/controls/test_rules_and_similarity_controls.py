import numpy as np
import pandas as pd
import pytest
from planted_networks import generalization, masks_of, one_of

from semres_book.concepts.analysis import PRINTED
from semres_book.concepts.rules_and_similarity import evidence
from semres_book.concepts.rules_and_similarity.experiment import typical_lengths
from semres_book.publishing import claims
from settings import parameters


def world(sets, seeds, at_chance=()):
    """`sets` gives each set's complexity, blur and holism."""
    rng = np.random.default_rng(0)
    learnt = {weak: typical_lengths(masks_of(one_of(rng, 2, blank=weak))) for weak in (False, True)}
    rows = [
        {"set": name, "seed": seed, "epoch": 1, "complexity": complexity}
        | learnt[name in at_chance]
        | generalization(rng, *faults)
        for name, (complexity, *faults) in sets.items()
        for seed in range(seeds)
    ]
    return evidence.evidence(pd.DataFrame(rows), parameters("rules_and_similarity"))


@pytest.mark.control("winners", "rules-winner", "lego-ahead")
def test_a_lead_is_found_despite_a_network_at_chance_and_a_tie_is_no_lead(judge):
    ordered = {
        "lego": (1, 0.8, 2),
        "geo2d": (2, 0, 0),
        "rendered": (3, 4, 0.1),
        "imagenette": (4, 0.05, 2),
    }
    tied = {name: (complexity, 1, 1) for name, (complexity, *_) in ordered.items()}
    judge(world(ordered, 5, at_chance=["geo2d"]), world(tied, 5))


@pytest.mark.control("visual-unrelated", "rules-unrelated", "similarity-u", "rules-u")
def test_opposite_us_are_told_from_trends(judge):
    def sets(middle):
        places = np.linspace(0, 1, 32)
        return {f"set {x}": (x, 0.3 + middle(x), 1 - 0.8 * middle(x)) for x in places}

    judge(world(sets(lambda x: 1 - abs(2 * x - 1)), 1), world(sets(lambda x: x), 1))


def points(r_rules, r_similarity, count):
    x, noise = np.linalg.qr(np.vander(np.arange(count), 3, increasing=True))[0].T[1:]
    scores = {"rules": r_rules, "similarity": r_similarity}
    return pd.DataFrame(
        {"length": x} | {k: r * x + np.sqrt(1 - r * r) * noise for k, r in scores.items()}
    )


@pytest.mark.control("printed-correlations", "printed-significance")
def test_printed_values_are_confirmed_only_by_points_that_give_them(judge):
    judge(evidence.on_printed(points(0.68, -0.48, 20)), evidence.on_printed(points(0.3, -0.1, 20)))


def test_four_points_do_not_refute_a_test_that_may_have_counted_seeds():
    found = evidence.on_printed(PRINTED)["printed-significance"]
    assert "counts 5 times" in claims.load()["printed-significance"].doubt(found)
