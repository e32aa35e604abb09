"""Made-up images and networks, sent through the analyses of the chapters on the second paper."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from PIL import Image
from statsmodels.stats.power import TTestPower

from semres.concepts.generalizing import cosines
from semres.concepts.orders import Activations, compare_orders
from semres.theory.symbolic import attributes
from semres_book.concepts import (
    description_length,
    description_length_evidence,
    new_concepts,
    objects,
    one_domain,
    one_domain_evidence,
    rules_and_similarity,
    rules_and_similarity_evidence,
    visual_complexity,
)
from semres_book.concepts.analysis import STANDS_FOR
from semres_book.concepts.description_length_evidence import Summary
from semres_book.concepts.generalization import DOMAINS, KINDS, generalization_scores
from semres_book.concepts.rules_and_similarity_evidence import PRINTED, on_printed
from semres_book.concepts.sets import ImageSet
from semres_book.experiment import unpack_tables
from semres_book.publishing import claims
from settings import method, parameters

LABEL, WIDTH = np.arange(180) % 3, 64
TEST = np.arange(180) >= 120
OWN = LABEL[:, None] == np.arange(WIDTH)  # one attribute for each concept
_MEANINGS = np.random.default_rng(0).normal(size=(40, 12))
_JUDGED = dict.fromkeys(KINDS, cosines(_MEANINGS, _MEANINGS))
_PARTS = pd.get_dummies(pd.DataFrame(objects.HOME)).to_numpy(float)
_TESTS = method("rules_and_similarity")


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
    features = {kind: _MEANINGS + rng.normal(0, blur, _MEANINGS.shape) for kind in KINDS}
    for domain in DOMAINS:
        code = _PARTS.repeat(20, axis=0)
        features[domain] = code + rng.normal(0, holism, code.shape)
    return generalization_scores(features, _JUDGED, _TESTS.similarity_test, _TESTS.rule_test)


def on_equations():
    likelihood = sp.Matrix([[10, 60, 30], [1, 10, 89], [1, 50, 49]]) / 100
    return visual_complexity.on_equations(
        attributes.reversals(likelihood, sp.Matrix([2, 0, 8]) / 10)
    )


@pytest.mark.control("posterior")
@pytest.mark.parametrize(
    "name, wrong",
    [
        ("EQ_2", sp.log(attributes.own / (attributes.rivals + attributes.own))),
        ("EQ_4_LINE_2", attributes.own / (attributes.own + attributes.rivals)),
    ],
)
def test_the_posterior_is_derived_only_from_the_right_equations(judge, monkeypatch, name, wrong):
    right = on_equations()
    monkeypatch.setattr(attributes, name, wrong)
    judge(right, on_equations())


@pytest.mark.control("proportional", "proportional-posterior")
def test_true_multiples_are_proportional_and_the_printed_forms_are_not(judge, monkeypatch):
    printed = on_equations()
    monkeypatch.setattr(attributes, "eq_3", lambda: attributes.EQ_2 + sp.log(2))
    monkeypatch.setattr(attributes, "eq_4_line_3", lambda: 3 * attributes.EQ_4_LINE_2)
    judge(on_equations(), printed)


@pytest.mark.control("complexity-order")
def test_the_order_of_the_sets_is_found_and_two_groups_are_not_enough(judge):
    settings, complexity = parameters("visual_complexity"), method("visual_complexity").complexity

    def world(greys):
        rng, tables = np.random.default_rng(0), []
        for name, count in zip(STANDS_FOR, greys, strict=True):
            pixels = [rng.integers(0, count, (112, 112, 3), np.uint8) for _ in "ab"]
            images = ImageSet(name, [*map(Image.fromarray, pixels)], np.arange(2), ["a", "b"], "")
            tables.append(visual_complexity.measure_concepts(images, settings.sizes, complexity))
        return visual_complexity.on_order(pd.concat(tables), settings)

    judge(world([2, 4, 8, 16, 32, 64]), world([8, 4, 2, 64, 32, 16]))


def on_lengths(features):
    """`features(rng, set)` gives a network's activations."""
    names, orders = ["lego", "rendered", "miniplaces", "imagenette"], method("description_length")
    rng, parts = np.random.default_rng(0), []
    for name in names:
        for network in ("frozen", "from scratch"):
            masks = description_length.try_orders(
                features(rng, name), LABEL, TEST, orders.attribute_orders, seed=len(parts)
            )
            parts.append(description_length.mask_rows(masks, name, network, 0))
    sets = pd.DataFrame({"set": names, "complexity": range(len(names))})
    summary = Summary.of(unpack_tables(parts) | {"sets": sets})
    return description_length_evidence.evidence(summary, parameters("description_length"))


def both(x):
    return Activations(x, x)


def own_attribute(rng, name):
    """One attribute tells each concept, and the others only distract a final layer."""
    return both(OWN + 2.5 * rng.random(OWN.shape) * ~OWN.any(axis=0))


@pytest.mark.control("roa-describes")
def test_roa_wins_only_if_it_ranks_what_the_layer_reads(judge):
    def unrelated_peaks(rng, name):
        x = own_attribute(rng, name).mean
        return Activations(x, x[:, rng.permutation(WIDTH)])

    judge(on_lengths(own_attribute), on_lengths(unrelated_peaks))


@pytest.mark.control("few-attributes", "above-full")
def test_a_few_attributes_are_not_enough_just_because_their_mask_claims_everything(judge):
    def spread(rng, name):
        return both(1 + 4 * one_of(rng, WIDTH // 3, blank=0.1))

    leaking = on_lengths(spread)
    assert leaking["above-full"].measures["above"] > leaking["above-full"].measures["networks"] / 2
    judge(on_lengths(own_attribute), leaking)


@pytest.mark.control("early-gains")
def test_early_gains_are_found_in_the_sets_that_have_them(judge):
    def needing_four(names):
        return on_lengths(lambda rng, name: both(one_of(rng, 4 if name in names else 1).round()))

    judge(needing_four({"lego", "imagenette"}), needing_four({"lego", "rendered"}))


def on_sets(sets, seeds, at_chance=()):
    """`sets` gives each set's complexity, blur and holism."""
    rng = np.random.default_rng(0)
    learnt = {
        weak: rules_and_similarity.typical_lengths(masks_of(one_of(rng, 2, blank=weak)))
        for weak in (False, True)
    }
    scores = pd.DataFrame(
        {"set": name, "seed": seed, "epoch": 1, "complexity": complexity}
        | learnt[name in at_chance]
        | generalization(rng, *faults)
        for name, (complexity, *faults) in sets.items()
        for seed in range(seeds)
    )
    return rules_and_similarity_evidence.evidence(scores, parameters("rules_and_similarity"))


@pytest.mark.control("winners", "rules-winner", "lego-ahead")
def test_a_lead_is_found_despite_a_network_at_chance_and_a_tie_is_no_lead(judge):
    ordered = {
        "lego": (1, 0.8, 2),
        "geo2d": (2, 0, 0),
        "rendered": (3, 4, 0.1),
        "imagenette": (4, 0.05, 2),
    }
    tied = {name: (complexity, 1, 1) for name, (complexity, *_) in ordered.items()}
    judge(on_sets(ordered, 5, at_chance=["geo2d"]), on_sets(tied, 5))


@pytest.mark.control("visual-unrelated", "rules-unrelated", "similarity-u", "rules-u")
def test_opposite_us_are_told_from_trends(judge):
    def sets(middle):
        places = np.linspace(0, 1, 32)
        return {f"set {x}": (x, 0.3 + middle(x), 1 - 0.8 * middle(x)) for x in places}

    judge(on_sets(sets(lambda x: 1 - abs(2 * x - 1)), 1), on_sets(sets(lambda x: x), 1))


def points(r_rules, r_similarity, count):
    x, noise = np.linalg.qr(np.vander(np.arange(count), 3, increasing=True))[0].T[1:]
    scores = {"rules": r_rules, "similarity": r_similarity}
    return pd.DataFrame(
        {"length": x} | {k: r * x + np.sqrt(1 - r * r) * noise for k, r in scores.items()}
    )


@pytest.mark.control("printed-correlations", "printed-significance")
def test_printed_values_are_confirmed_only_by_points_that_give_them(judge):
    judge(on_printed(points(0.68, -0.48, 20)), on_printed(points(0.3, -0.1, 20)))


def test_four_points_do_not_refute_a_test_that_may_have_counted_seeds():
    found = on_printed(PRINTED)["printed-significance"]
    assert "counts 5 times" in claims.load()["printed-significance"].doubt(found)


@cache
def lengths(attributes):
    return one_domain.typical_lengths(
        masks_of(one_of(np.random.default_rng(attributes), attributes, 0.05))
    )


def networks(within):
    """The second domain is longer, worse at similarity and better at rules; `within` adds that trend inside each."""
    rng, rows = np.random.default_rng(0), []
    for domain, number in np.ndindex(2, 30):
        attributes = 1 + number % 6 + 6 * domain
        shift = 0.5 * domain + within * (number % 6) / 12 + rng.normal(0, 0.15)
        scores = generalization(rng, 0.8 + shift / 2, 1 - shift / 2)
        rows.append({"set": "ab"[domain], "network": number} | lengths(attributes) | scores)
    return one_domain_evidence.on_length(pd.DataFrame(rows))


@pytest.mark.control("similarity-falls", "rules-rise", power=True)
def test_a_trend_within_domains_is_found_and_a_gap_between_them_is_not(judge):
    judge(networks(within=1), networks(within=0))


def test_the_stated_power_for_a_correlation_holds():
    rng, found = np.random.default_rng(0), 0
    for _ in range(200):
        x, noise, accuracy = rng.normal(size=(3, 60))
        table = pd.DataFrame({"set": ["a", "b"] * 30, "log_length": x, "accuracy": accuracy})
        found += one_domain_evidence.relation(table.assign(y=0.48 * x + 0.877 * noise), "y").low > 0
    assert (
        found / 200 == pytest.approx(one_domain_evidence.power(0.48, 60, held=3), abs=0.03)
        and found > 180
    )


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
    return {
        "converges": one_domain_evidence.on_convergence(
            pd.DataFrame(rows), parameters("one_domain")
        )
    }


@pytest.mark.control("converges", power=True)
def test_a_stable_score_passes_and_a_drift_of_a_tenth_is_found(judge):
    drifting = training(drift=0.22)
    judge(training(drift=0), drifting)
    assert drifting["converges"].measures["possible_drift"] < 0.2
    assert claims.load()["converges"].verdict(drifting["converges"]) == "not reproduced"


@pytest.mark.control("unseen-concepts", power=True)
def test_top_attributes_count_only_if_training_made_them(judge):
    rng, cells = np.random.default_rng(0), method("new_concepts")
    species, own = np.repeat(np.arange(40), 45), np.eye(40, 96)

    def world(**gains):
        """In each network, a species raises its own attribute by the network's gain."""
        peaks = {
            network: np.maximum(0, 3 + gain * own[species] + rng.normal(size=own[species].shape))
            for network, gain in gains.items()
        }
        test = np.arange(len(species)) % 3 == 0
        scores = new_concepts.score_top_attributes(
            peaks, species, test, cells.rank_attributes, cells.roc_area
        )
        named = scores.assign(
            species=scores.concept, family=scores.concept // 4, named_in_imagenet=False
        )
        return {"unseen-concepts": new_concepts.evidence(named, parameters("new_concepts"))}

    judge(world(pretrained=1.5, untrained=1), world(pretrained=1.5, untrained=1.5))
    nothing = world(pretrained=0, untrained=0)["unseen-concepts"]
    assert claims.load()["unseen-concepts"].verdict(nothing) == "not reproduced"


def test_the_stated_power_for_top_attributes_holds():
    assert TTestPower().power(1 / 3, 70, 0.05) == pytest.approx(0.8, abs=0.03)
