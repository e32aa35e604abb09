import numpy as np
import pandas as pd
import pytest
from planted_networks import LABEL, TEST, WIDTH, one_of

from semres.concepts.orders import Activations, compare_orders
from semres_book.concepts import analysis
from semres_book.concepts.description_length import evidence, experiment
from semres_book.concepts.description_length.summary import LENGTH, Summary
from semres_book.experiment import unpack_tables
from settings import parameters

SETTINGS = parameters("description_length")
SETS = ["lego", "rendered", "miniplaces", "imagenette"]
OWN = LABEL[:, None] == np.arange(WIDTH)  # one attribute for each concept


def world(features, graded=((0, 1, 0),), names=SETS):
    """`features(rng, set)` gives a network's activations. `graded` lists (complexity, attributes, blank)."""
    rng, parts, generated = np.random.default_rng(0), [], []
    for name in names:
        for network in ("frozen", "from scratch"):
            masks = compare_orders(features(rng, name), LABEL, TEST, seed=len(parts))
            parts.append(experiment.mask_rows(masks, name, network, 0))
    for level, (complexity, *code) in enumerate(graded):
        rows = experiment.graded_rows(both(one_of(rng, *code)), LABEL, level)
        generated.append(rows.assign(family="parts", level=level, complexity=complexity))
    sets = pd.DataFrame({"set": SETS, "complexity": range(len(SETS))})
    return Summary.of(unpack_tables(parts) | {"sets": sets, "graded": pd.concat(generated)})


def found(features):
    return evidence.evidence(world(features), SETTINGS)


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

    judge(found(own_attribute), found(unrelated_peaks))


@pytest.mark.control("few-attributes", "above-full")
def test_a_few_attributes_are_not_enough_just_because_their_mask_claims_everything(judge):
    def spread(rng, name):
        return both(1 + 4 * one_of(rng, WIDTH // 3, blank=0.1))

    leaking = found(spread)
    assert leaking["above-full"].measures["above"] > leaking["above-full"].measures["networks"] / 2
    judge(found(own_attribute), leaking)


@pytest.mark.control("early-gains")
def test_early_gains_are_found_in_the_sets_that_have_them(judge):
    def needing_four(names):
        return found(lambda rng, name: both(one_of(rng, 4 if name in names else 1).round()))

    judge(needing_four({"lego", "imagenette"}), needing_four({"lego", "rendered"}))


@pytest.mark.control("inverted-u", power=True)
def test_a_u_is_found_and_one_that_falling_accuracy_makes_is_not(judge):
    rng, places = np.random.default_rng(0), np.linspace(0, 1, 100)
    lengths = np.exp(1.8 - 2 * np.abs(places - 0.5) + rng.normal(0, 0.4, 100)).round().clip(1, 20)
    peaked = [(x, int(k), 0) for x, k in zip(places, lengths, strict=True)]
    harder = [
        (x, int(min(2 + 36 * x, 20)), max(0, 1.3 * (x - 0.5) + rng.normal(0, 0.1)))
        for x in places[::2]
    ]
    peaked, harder = (world(own_attribute, graded, SETS[:1]) for graded in (peaked, harder))
    judge(*({"inverted-u": evidence.inverted_u(one, SETTINGS)} for one in (peaked, harder)))


def test_the_stated_power_for_a_u_holds():
    rng, x, peaked = np.random.default_rng(0), np.linspace(0, 1, 100), 0
    for _ in range(20):
        sets = pd.DataFrame(
            {"family": "a", "complexity": x, "classes": 8, "accuracy": rng.uniform(0.8, 1, 100)}
        )
        sets[LENGTH] = -2 * np.abs(x - 0.5) + rng.normal(0, 0.4, 100)
        peaked += analysis.count_shapes(analysis.u_tests(sets, LENGTH, True), evidence.U_LEVEL)[
            "peaked"
        ]
    assert peaked >= 19
