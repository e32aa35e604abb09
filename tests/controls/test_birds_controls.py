"""Planted features of a made-up aviary, through the chapter's scorer, tables and evidence."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from semres_book.birds.evidence import Network, best_band, conflict, enlarged, evidence, gains
from semres_book.birds.photographs import Photographs
from semres_book.birds.scoring import Scorer, as_rows, as_tables
from semres_book.publishing import claims
from settings import parameters

SPECIES = 64
SEEDS, ALPHAS = range(3), (0, 0.5, 0.9)  # the `cpu` profile's, and fewer than are recorded
LABEL = np.repeat(np.arange(SPECIES), 10)
# A balanced tree. A species has a coordinate of ±1 for each of the six forks above it.
FORKS = 2 * (np.arange(SPECIES)[:, None] >> np.arange(5, -1, -1) & 1) - 1
TREE = 6 - (FORKS[:, None] == FORKS).cumprod(axis=2).sum(axis=2).astype(float)
NAMES = [f"species {number}" for number in range(SPECIES)]
AVIARY = Photographs([], LABEL, NAMES, TREE, pd.DataFrame({"folder": NAMES}), {})


def features(seed, kinship, identity, scale=1.0, memorised=False):
    """`kinship` of each species' oldest forks and `identity` of an arbitrary code, with noise.

    A network that has `memorised` the tree knows the forks only of the species that it trained on.
    """
    rng = np.random.default_rng(seed)
    forks = FORKS * 0.5 ** np.arange(6)
    if memorised:
        unseen = np.unique(LABEL[AVIARY.split(seed).held_out])
        forks[unseen] = forks[rng.integers(SPECIES, size=len(unseen))]
    centres = np.hstack([kinship * forks, identity * rng.normal(size=(SPECIES, 12))])
    return 5 * scale * (centres[LABEL] + rng.normal(size=centres[LABEL].shape))


def tables_of(untrained, trained):
    """Each α takes a network from `untrained` to `trained[α]`, as arguments of `features`."""
    runs = []
    for seed in SEEDS:
        score = Scorer(AVIARY, AVIARY.split(seed), last_epoch=1)
        before = score(0, features(seed, **untrained).__getitem__)
        for alpha, network in zip(ALPHAS, trained, strict=True):
            after = score(1, features(seed, **network).__getitem__)
            runs.append(as_rows([before, after]).assign(trains="all", alpha=alpha, seed=seed))
    return as_tables(runs, AVIARY)


def judged(tables, trains="all"):
    tables = {name: table.assign(trains=trains) for name, table in tables.items()}
    return evidence(Network(tables, parameters("birds", trains=trains)))


def verdict(found, key):
    return claims.load()[key].verdict(found[key])


BASELINE = {"kinship": 1, "identity": 1.6}


@pytest.fixture(scope="module")
def tradeoff():
    """A moderate α improves the features; α = 0.9 follows the tree and blurs the species."""
    trained = [BASELINE, {"kinship": 3.5, "identity": 2.2}, {"kinship": 2.7, "identity": 0.7}]
    return judged(tables_of({"kinship": 2, "identity": 0.6}, trained))


@pytest.fixture(scope="module")
def rescaled():
    """Training and α change nothing but the scale of the features."""
    trained = [BASELINE | {"scale": scale} for scale in (1, 1.1, 0.82)]
    return tables_of(BASELINE | {"scale": 0.5}, trained)


@pytest.fixture(scope="module")
def only_scale(rescaled):
    return judged(rescaled)


@pytest.mark.control(
    "birds-generalizes", "birds-tradeoff", "birds-tree", "birds-training", power=True
)
def test_a_planted_tradeoff_is_found_and_a_change_of_scale_is_not(judge, tradeoff, only_scale):
    judge(tradeoff, only_scale)


@pytest.mark.control("birds-tradeoff")
def test_identification_that_training_lowers_alike_at_every_alpha_is_no_tradeoff(judge, tradeoff):
    judge(tradeoff, judged(tables_of(BASELINE, [BASELINE | {"identity": 0.7}] * len(ALPHAS))))


@pytest.mark.control("birds-generalizes", "birds-tree")
def test_an_alpha_that_only_slows_a_harmful_training_is_no_gain(judge, tradeoff):
    slowed = [BASELINE | {"kinship": 1 + 2 * alpha} for alpha in ALPHAS]
    found = judged(tables_of(BASELINE | {"kinship": 3}, slowed))
    assert found["birds-generalizes"].measures["change_low"] > 0
    judge(tradeoff, found)


@pytest.mark.control("birds-conflict", power=True)
@pytest.mark.parametrize("tree_adds", [{}, {"kinship": 2.7}])
def test_names_that_are_only_learnt_more_slowly_are_no_conflict(judge, tree_adds):
    def compared(with_tree, names_alone):
        settings = parameters("birds", trains="all")
        network = Network(tables_of(BASELINE, [BASELINE, BASELINE, with_tree]), settings)
        slow = tables_of(BASELINE, [names_alone] * len(ALPHAS))["peaks"].query("alpha == 0")
        assert evidence(network)["birds-tradeoff"].measures["change_high"] < 0
        return conflict(network, Network({"peaks": slow}, settings.replace(learning_rate=1e-4)))

    blurred = {"kinship": 1, "identity": 0.7}
    delayed = compared(blurred | tree_adds, blurred)
    judge(compared(blurred | {"kinship": 2.7}, BASELINE), delayed)
    assert verdict(delayed, "birds-conflict") == "not reproduced"


def test_the_whole_network_can_refute_a_trend_and_the_head_cannot(rescaled, only_scale):
    of_head = judged(rescaled, "head")
    for key in ("generalizes", "tradeoff", "tree", "unseen", "training"):
        assert verdict(only_scale, f"birds-{key}") == "not reproduced"
        assert verdict(of_head, f"birds-{key}") == "inconclusive"


@pytest.mark.control("birds-unseen", power=True)
def test_memorising_the_tree_does_not_pass_for_generalizing(judge, tradeoff):
    trained = [BASELINE | {"kinship": 1 + 2 * alpha, "memorised": True} for alpha in ALPHAS]
    memorised = judged(tables_of(BASELINE, trained))
    assert memorised["birds-generalizes"].measures["change_low"] > 0
    judge(tradeoff, memorised)


@pytest.mark.control("birds-band", power=True)
def test_features_scaled_by_1_1_make_no_band(judge, rescaled, only_scale):
    at_equal_threshold = gains(rescaled["thresholds"].query("split == 'seen'"), "threshold")
    p_s, p_i, _ = best_band(at_equal_threshold, "threshold")
    assert min(p_s.value, p_i.low) > 0  # the paper's comparison is fooled
    weak, better = {"kinship": 1, "identity": 0.8}, {"kinship": 3.5, "identity": 2.2}
    band = judged(tables_of(weak, [weak, better, better]))
    judge(band, only_scale)


def test_the_chapters_null_is_what_enlarged_features_really_score(rescaled):
    real = rescaled["thresholds"].query("alpha == 0.5 and split == 'seen'")
    null = enlarged(rescaled["thresholds"], 1.1).loc[real.index]
    assert null.p_i.tolist() == pytest.approx(real.p_i.tolist(), abs=0.01)


@pytest.mark.control("birds-sizes", "birds-loss-size", power=True)
def test_the_papers_sizes_are_found_where_planted_and_not_from_scale(judge, tradeoff, only_scale):
    assert 10 < only_scale["birds-loss-size"].measures["median_loss"] < 20  # from shrinking alone
    judge(tradeoff, only_scale)


def test_the_papers_sizes_fail_for_want_of_an_effect_and_not_for_smaller_features():
    def verdicts(at_high_alpha, scale):
        trained = [one | {"scale": scale} for one in (BASELINE, BASELINE, at_high_alpha)]
        tables = tables_of(BASELINE, trained)
        found = judged({k: table.replace({"alpha": {0.9: 1}}) for k, table in tables.items()})
        by_the_rules = {key: replace(one, variants={}) for key, one in found.items()}
        return {verdict(by_the_rules, key) for key in ("birds-sizes", "birds-loss-size")}

    assert verdicts(BASELINE, 0.7) == {"not reproduced"}
    assert verdicts({"kinship": 2.7, "identity": 0.7}, 0.6) == {"inconclusive"}
