import numpy as np
import pytest
from statsmodels.stats.power import TTestPower

from semres.concepts.orders import Activations
from semres_book.concepts.new_concepts import evidence, experiment
from semres_book.concepts.sets import ImageSet
from semres_book.publishing import claims
from settings import parameters

SETTINGS = parameters("new_concepts", draws=20)
FAMILY, LABEL, WIDTH = np.repeat(list("abcdefghij"), 4), np.repeat(np.arange(40), 45), 96
BIRDS = ImageSet("birds", [], LABEL, [f"bird {n}" for n in range(40)], "", np.arange(len(LABEL)))


def world(rng, **means):
    """Each network's photographs scatter around its means for the species."""
    seen = {}
    for network, mean in means.items():
        x = np.maximum(0, 3 + mean[LABEL] + rng.normal(size=(len(LABEL), WIDTH)))
        seen[network] = Activations(x, x)
    return evidence.evidence(experiment.score(seen, BIRDS, FAMILY, ["cat"], SETTINGS), SETTINGS)


@pytest.mark.control("unseen-concepts", power=True)
def test_top_attributes_count_only_if_training_made_them(judge):
    rng, own = np.random.default_rng(0), np.eye(40, WIDTH)
    learnt = world(rng, pretrained=1.5 * own, untrained=own)
    judge(learnt, world(rng, pretrained=1.5 * own, untrained=1.5 * own))
    nothing = world(rng, pretrained=0 * own, untrained=0 * own)["unseen-concepts"]
    assert claims.load()["unseen-concepts"].verdict(nothing) == "not reproduced"


@pytest.mark.control("hierarchy", power=True)
def test_species_that_cross_two_traits_go_by_rule_and_merely_closer_ones_do_not(judge):
    rng = np.random.default_rng(0)
    families = rng.normal(0, 0.7, (10, WIDTH)).repeat(4, axis=0)
    traits = rng.normal(0, 0.2, (10, 2, WIDTH))
    crossed = (np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]]) @ traits).reshape(40, WIDTH)
    apart = rng.normal(0, 0.28, (40, WIDTH))
    partly_crossed = families + 0.6 * crossed + 0.8 * apart
    judge(*(world(rng, pretrained=m, untrained=m) for m in (partly_crossed, families + apart)))


def test_the_stated_powers_hold():
    assert TTestPower().power(1, 10, 0.05) == pytest.approx(0.8, abs=0.03)
    assert TTestPower().power(1 / 3, 70, 0.05) == pytest.approx(0.8, abs=0.03)
