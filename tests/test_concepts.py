import math
import sys
from collections import Counter
from fractions import Fraction
from itertools import product, takewhile
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.stats import entropy, ttest_rel
from statsmodels.datasets import nile

from semres import InputError, concepts
from semres.concepts import description
from semres.concepts.attributes import ranking
from semres.concepts.description import fit_layer, mask_curves
from semres.concepts.lengths import copy_groups, draw_splits, is_longer, lengths_over_splits
from semres.concepts.orders import (
    Activations,
    compare_orders,
    few_of_each,
    held_out,
    over_thresholds,
)
from semres.concepts.pixels import duplicate_groups

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "benchmarks"))
from baselines import masked_accuracy  # noqa: E402

RNG = np.random.default_rng(0)
FEATURES, LABELS = RNG.random((12, 5)), np.array(list("cabcabcabcab"))


def test_both_roa_equations_match_their_definitions_under_any_prior():
    prior = np.array([0.5, 0.2, 0.3])
    given_c = np.array([FEATURES[c == LABELS].sum(0) / FEATURES[c == LABELS].sum() for c in "abc"])
    for c, z in np.ndindex(3, 5):
        others = sum(prior[k] * given_c[k, z] for k in range(3) if k != c)
        posterior = prior[c] * given_c[c, z] / (prior @ given_c[:, z])
        for equation, below in ((2, others), (3, 1 - posterior)):
            found = concepts.roa(FEATURES, LABELS, equation=equation, prior=10 * prior)
            assert found[c, z] == pytest.approx(np.log(given_c[c, z] / below))


def test_feature_maps_are_pooled_by_their_peak_unless_asked():
    maps = RNG.random((12, 5, 3, 4))
    assert concepts.roa(maps, LABELS) == pytest.approx(concepts.roa(maps.max((2, 3)), LABELS))
    mean = concepts.roa(maps, LABELS, pooling="mean")
    assert mean == pytest.approx(concepts.roa(maps.mean((2, 3)), LABELS))


@pytest.mark.parametrize("equation", [2, 3])
def test_dead_attributes_rank_last_and_exclusive_ones_first_with_one_image_a_concept(equation):
    features = [[0, 1, 1, 2], [0, 1, 0, 0]]
    found = concepts.roa(features, [0, 1], equation=equation)
    assert np.isfinite(found).all() and list(found[:, 0]) == [-700, -700] and found[0, 2] == 700
    assert list(ranking(concepts.attribute_likelihood(features, [0, 1]), equation)[0]) == [
        3,
        2,
        1,
        0,
    ]


def test_a_rare_attribute_keeps_its_precision():
    found = concepts.roa([[1, 1], [1e-30, 1]], [0, 1], equation=2)
    assert found[0, 0] == pytest.approx(np.log(1e30))


@given(st.integers(0, 10_000), st.booleans())
def test_accuracy_curves_equal_one_masked_layer_for_each_k(seed, ties):
    rng = np.random.default_rng(seed)
    x, weight, bias = rng.random((20, 9)), rng.normal(size=(4, 9)), rng.normal(size=4)
    if ties:
        x, weight, bias = x.round(), weight.round(), bias.round()
    labels, order = rng.permutation(20) % 4, rng.random((4, 9)).argsort()
    for false_alarms in (False, True):
        found = concepts.accuracy_curves(x, labels, weight, bias, order, false_alarms=false_alarms)
        for c in range(4):
            tried = x[(labels == c) != false_alarms]
            assert list(found[c]) == list(masked_accuracy(tried, weight, bias, order[c], c))


def subjective_complexity_by_hand(right, images, cut_off, ignored):
    """In exact fractions, from how many of each concept's images are right at each K."""
    total, kept = Fraction(0), 0
    for counts in right.tolist():
        shortfalls = [Fraction(counts[-1] - count, images) for count in counts]
        before_cut = list(takewhile(lambda shortfall: -shortfall <= cut_off, shortfalls))
        total += sum(shortfall for shortfall in before_cut if shortfall >= ignored)
        kept += before_cut == shortfalls
    return math.log(total / kept) if total and kept else np.nan


@pytest.mark.parametrize("images, count", [(50, 5), (20, 3), (20, 1)])
def test_subjective_complexity_equals_exact_fractions_on_the_authors_grid(images, count):
    right = np.random.default_rng(count).integers(0, images + 1, (count, 7))
    expected = [
        subjective_complexity_by_hand(right, images, Fraction(cut, 200), Fraction(ignored, 200))
        for cut, ignored in product(range(120, 40, -1), range(4, 40))
    ]
    found = concepts.subjective_complexity(right / images)
    assert found.shape == (80, 36) and len(np.unique(found)) > 1
    assert found.ravel() == pytest.approx(expected, nan_ok=True)


def test_subjective_complexity_does_not_exist_without_a_shortfall_or_a_concept():
    for curve in ([0.9, 0.9, 0.9], [0, 1, 0.25]):
        assert np.isnan(concepts.subjective_complexity(curve)).all()
    assert over_thresholds(np.ones((4, 3))) == pytest.approx([np.log(0.02 / 4)])


def test_a_sample_keeps_each_image_on_its_side_and_takes_what_a_small_concept_has():
    label, test = np.repeat([0, 1], [30, 3]), np.arange(33) % 3 == 1
    rows = few_of_each(label, test, 6)
    assert Counter(zip(label[rows], test[rows], strict=True)) == {
        (0, False): 4,
        (0, True): 2,
        (1, False): 2,
        (1, True): 1,
    }


def test_the_papers_accuracy_leaks_and_the_balanced_one_does_not():
    rng, label = np.random.default_rng(1), np.arange(800) % 4
    x = 1 + rng.random((800, 40)) + 0.25 * (np.arange(40) % 4 == label[:, None])
    layer = (1.0 * (np.arange(40) % 4 == np.arange(4)[:, None]), np.zeros(4))
    result = compare_orders(Activations(x, x), label, np.arange(800) >= 400, layer)
    assert (result.hits["Eq. 3"][:, 0] == 1).all() and (result.balanced("Eq. 3")[:, 0] == 0.5).all()
    lengths = result.lengths().query("order == 'Eq. 3'")
    assert (lengths.paper_tolerance == 1).all() and (lengths.false_alarms == 1).all()
    assert (lengths.balanced_tolerance > 10).all()


def test_a_planted_description_length_is_recovered():
    """Each image shows one of its concept's k attributes, so it takes all k to find every image."""
    for k in (1, 3, 5):
        label, x = np.arange(300) % 3, np.zeros((300, 30))
        x[np.arange(300), 10 * label + np.arange(300) // 3 % k] = 1
        layer = (1.0 * (np.arange(30) // 10 == np.arange(3)[:, None]), np.zeros(3))
        lengths = compare_orders(Activations(x, x), label, np.arange(300) >= 150, layer).lengths()
        assert list(lengths.query("order == 'Eq. 2'").balanced_tolerance)[1:] == [k, k]


def test_the_fitted_layer_is_the_optimum_that_torch_finds():
    import torch

    label = np.arange(12) % 3
    weight, bias = fit_layer(FEATURES, label)
    scale = np.sqrt((FEATURES**2).mean())
    w, b = torch.tensor(weight * scale, requires_grad=True), torch.tensor(bias, requires_grad=True)
    logits = torch.tensor(FEATURES / scale) @ w.T + b
    loss = torch.nn.functional.cross_entropy(logits, torch.tensor(label), reduction="sum")
    (loss + (w.square().sum() + b.square().sum()) / 2).backward()
    assert w.grad.abs().max() < 1e-3 < w.abs().max()


def test_visual_complexity_is_the_entropy_of_listed_pairs():
    image = RNG.integers(0, 4, (7, 6, 3)).astype(np.uint8) * 80
    bits = []
    for plane in image.astype(int).transpose(2, 0, 1):
        pairs = Counter(
            (plane[r, c], (plane[r - 1 : r + 2, c - 1 : c + 2].sum() - plane[r, c]) // 8)
            for r in range(1, 6)
            for c in range(1, 5)
        )
        bits.append(entropy(list(pairs.values()), base=2))
    assert concepts.visual_complexity([image, 0 * image]) == pytest.approx(np.mean(bits) / 2)
    ramp = np.arange(256).reshape(16, 16)
    assert concepts.visual_complexity([ramp], neighbours=False) == pytest.approx(8)


@pytest.mark.parametrize("complexity", [concepts.visual_complexity, concepts.authors_complexity])
def test_an_images_complexity_does_not_depend_on_how_it_is_stored(complexity):
    pixels = RNG.integers(0, 256, (12, 12, 3), np.uint8)
    image = Image.fromarray(pixels)
    for same in (image, image.convert("RGBA"), torch.tensor(pixels)):
        assert complexity([same]) == complexity([pixels])
    for other in (image.quantize(), image.convert("1")):
        assert complexity([other]) == complexity([np.array(other.convert("RGB"))])
    assert complexity([pixels > 127]) == complexity([255 * (pixels > 127)])


def test_a_shortfall_at_the_threshold_counts_in_single_precision_too():
    length = concepts.subjective_complexity(np.float32([0.7, 0.9]), cut_off=0.5, ignored=0.2)
    assert length == pytest.approx(np.log(0.2), abs=1e-5)


def test_generalization_is_bayes_rule_and_the_roa_form_can_pick_another_concept():
    known, examples = np.array([[10, 60, 30], [0.1, 10, 89.9], [0.1, 50, 49.9]]), [[1, 0, 9]]
    given_c = known / 100
    expected = (given_c / given_c.sum(0)) @ [0.1, 0, 0.9]
    exact = concepts.generalization(examples, known, [0, 1, 2])
    assert exact == pytest.approx(expected) and exact.argmax() == 1
    assert concepts.generalization(examples, known, [0, 1, 2], form="roa").argmax() == 0


def test_an_attribute_that_no_concept_shows_leaves_the_prior():
    found = concepts.generalization([[0, 0, 1]], [[1, 0, 0], [0, 1, 0]], [0, 1], prior=[1, 3])
    assert found == pytest.approx([0.25, 0.75])


def test_two_lines_matches_simonsohns_code_on_the_nile():
    flow = nile.load_pandas().data
    result = concepts.two_lines(flow.year, flow.volume)
    assert result.breakpoint == pytest.approx(1907.08, abs=0.005)
    assert result.slopes == pytest.approx((-8.25249, 0.37884), abs=1e-5)
    assert result.z == pytest.approx((-3.56014, 0.34908), abs=1e-5) and not result.is_u


def test_two_lines_finds_both_kinds_of_u_and_none_in_a_curve_that_only_levels_off():
    rng, x = np.random.default_rng(2), np.linspace(0, 1, 60)
    for sign in (1, -1):
        result = concepts.two_lines(x, sign * (x - 0.4) ** 2 + rng.normal(0, 0.01, 60))
        assert result.is_u and np.sign(result.slopes[1]) == sign
    levelling = [np.minimum(x, 0.4) + rng.normal(0, 0.05, 60) for _ in range(40)]
    assert sum(concepts.two_lines(x, y).is_u for y in levelling) <= 3
    assert not concepts.two_lines(x, np.minimum(x, 0.4).round(1)).is_u


def test_near_duplicates_stay_on_one_side():
    originals = np.random.default_rng(3).integers(20, 230, (12, 8, 8, 3))
    images = np.concatenate([originals, originals + RNG.integers(-3, 4, originals.shape)])
    labels = np.arange(24) % 2
    groups = duplicate_groups(images.__getitem__, labels)
    for seed in range(5):
        test = held_out(labels, groups, seed)
        assert (test[:12] == test[12:]).all() and list(np.bincount(labels[test])) == [4, 4]


EYE, ORDER = np.eye(2), [[0, 1], [1, 0]]


@pytest.mark.parametrize(
    "function, arguments, words",
    [
        (concepts.roa, ([[1, -1], [1, 1]], [0, 1]), "Negative"),
        (concepts.roa, ([[1, np.nan], [1, 1]], [0, 1]), "NaN"),
        (concepts.roa, ([[0, 0], [1, 1]], ["dog", "cat"]), "active for the concept 'dog'"),
        (concepts.roa, (EYE, [0, 0]), "at least 2 concepts"),
        (concepts.roa, (EYE, [0, 1, 1]), "one label for each"),
        (concepts.roa, (EYE, [0, np.nan]), "label is missing"),
        (concepts.accuracy_curves, (EYE, [0, 0], EYE, [0, 0], ORDER), "every concept"),
        (concepts.accuracy_curves, (EYE, [0, 1], EYE, [0], ORDER), "their shapes"),
        (concepts.accuracy_curves, (EYE, [0, 1], EYE, [0, 0], [[0, 0], [1, 0]]), "argsort"),
        (concepts.visual_complexity, ([RNG.random((5, 5))],), "uint8"),
        (concepts.visual_complexity, ([np.zeros((3, 9, 9), int)],), "height, width, 3"),
        (concepts.authors_complexity, ([np.zeros((9, 9, 4), int)],), "alpha"),
        (concepts.authors_complexity, (np.zeros((9, 9, 3), int),), "one image"),
        (concepts.authors_complexity, ([np.zeros((9, 9), int)], 100.5), "whole number"),
        (concepts.visual_complexity, ([np.zeros((5, 5), int), np.zeros((6, 6), int)],), "one size"),
        (concepts.subjective_complexity, ([[20, 80]],), "curves"),
        (concepts.subjective_complexity, (np.ones((2, 2, 2)),), "concepts, d"),
        (concepts.two_lines, (range(6), [1, 2, 3, 3, 2, 1]), "8 points"),
        (concepts.harmonic_prior, ([0, 1], [0, 1]), "positive"),
        (concepts.similarity_score, (np.eye(3), np.tri(3)), "not symmetric"),
        (concepts.generalization, ([[0, 0]], EYE, [0, 1]), "No attribute is active"),
        (held_out, (["a", "b", "b"], np.arange(3), 0), "'a' has one image"),
    ],
)
def test_bad_input_is_refused_by_name(function, arguments, words):
    with pytest.raises(InputError, match=words):
        function(*arguments)


def planted(signal):
    """Eight concepts, each raising its own 16 of 128 attributes."""
    labels = np.repeat(list("hgfedcba"), 60)
    own = np.repeat(np.arange(8), 60)[:, None] == np.arange(128) // 16
    noise = np.random.default_rng(0).normal(0, 0.5, own.shape)
    return np.maximum(0, 1 + signal * own + noise), labels


def test_roa_gives_short_descriptions_where_it_is_exactly_right():
    table = concepts.describe(*planted(signal=1))
    roa, random = (table[table.order == order] for order in ("Eq. 3", "random"))
    assert roa.concept.tolist() == list("abcdefgh")
    assert roa.length.max() <= 16 and 4 * roa.length.mean() < random.length.mean()
    assert roa.balanced_length.mean() > random.balanced_length.mean()  # why it is calibrated


def test_no_order_wins_on_features_without_structure():
    table = concepts.describe(*planted(signal=0))
    logs = np.log(table.pivot_table("length", "concept", "order"))
    assert table.accuracy.mean() == pytest.approx(0.5, abs=0.05)
    for order in ("Eq. 3", "Eq. 2", "activation"):
        assert ttest_rel(logs[order], logs.random).pvalue > 0.05


def test_a_length_belongs_to_its_label_in_any_order_of_the_rows():
    rng = np.random.default_rng(0)
    labels = rng.permutation(np.repeat(["one", "four", "none"], 90))
    features = rng.random((270, 12)) / 10
    features[labels == "one", 0] = 1
    features[np.flatnonzero(labels == "four"), 1 + np.arange(90) % 4] = 1
    lengths = concepts.describe(features, labels).query("order == 'Eq. 3'").set_index("concept")
    assert (lengths.length["one"], lengths.length["four"]) == (1, 4)
    assert "one" in lengths.longer_than["four"] and not lengths.longer_than["one"]


@pytest.mark.parametrize("jitter, centre", [(0, 1), (0.3, 1), (0.2, -1)])  # the last is sparse
def test_copies_of_noise_are_no_better_than_chance(jitter, centre):
    rng = np.random.default_rng(0)
    thrice = rng.normal(centre, 1, (80, 100)).repeat(3, axis=0)
    features = np.maximum(0, rng.normal(thrice, jitter))
    shuffled = rng.permutation(240)
    table = concepts.describe(features[shuffled], np.arange(4).repeat(60)[shuffled])
    assert table.accuracy.mean() == pytest.approx(0.5, abs=0.06)
    assert not any(table.longer_than) and not table.is_recognised.any()


def test_luck_with_a_few_samples_of_noise_is_not_recognition():
    label, rng = np.arange(2).repeat(6), np.random.default_rng(0)
    found = [
        lengths_over_splits(Activations(x, x), label, np.arange(12), 0.05, 0, ("Eq. 3",))
        for x in rng.random((10, 12, 20))
    ]
    assert max(one.by_split("accuracy").mean() for one in found) > 0.625
    assert not any(one.is_recognised().any() for one in found)


def test_samples_that_are_alike_or_along_a_continuum_are_not_all_copies():
    alike = 100 + RNG.random((60, 50))
    assert len(set(copy_groups(alike, [np.arange(60)]))) == 60
    alike[0] *= 100  # beside it, the rest would all seem near
    assert len(set(copy_groups(alike, [np.arange(60)]))) == 60
    line = np.linspace(0, 1, 600)[:, None] * np.ones(50)
    assert np.bincount(copy_groups(line, [np.arange(600)])).max() < 120


def test_neighbouring_seeds_share_no_split():
    splits = [draw_splits(np.arange(60) % 2, np.arange(60), seed) for seed in (0, 1)]
    assert len(np.unique(np.vstack(splits), axis=0)) == 22


def lengths_of_a_sample(seed, strengths):
    """(concepts, splits), where each concept raises its own 8 attributes by its `strengths`."""
    label = np.arange(len(strengths)).repeat(60)
    own = label[:, None] == np.arange(8 * len(strengths)) // 8
    noise = np.random.default_rng(seed).normal(0, 0.5, own.shape)
    x = np.maximum(0, 1 + own * np.ravel(strengths) + noise)
    curves = [
        mask_curves(
            x,
            label,
            test,
            fit_layer(x[~test], label[~test]),
            ranking(concepts.attribute_likelihood(x[~test], label[~test])),
        )[2]
        for test in draw_splits(label, np.arange(len(label)), 0)
    ]
    return np.transpose([concepts.description_length(one) for one in curves])


def test_a_planted_difference_of_length_is_found_and_equal_lengths_are_not_ranked():
    spread_out, single = [0.6] * 8, [4] + [0] * 7
    equal = [lengths_of_a_sample(seed, [spread_out] * 3) for seed in range(10)]
    assert sum(np.ptp(np.median(one, axis=1)) > 0 for one in equal) >= 5  # the medians would rank
    assert sum(is_longer(one).any() for one in equal) <= 1
    unequal = [lengths_of_a_sample(seed, [single, spread_out, spread_out]) for seed in range(5)]
    found = np.array([is_longer(one) for one in unequal])
    assert found[:, 1:, 0].mean() >= 0.5 and not found[:, 0].any()


@pytest.mark.parametrize(
    "features, labels, words",
    [
        (-FEATURES, LABELS, "Negative"),
        (FEATURES, LABELS[:5], "one label for each"),
        (FEATURES, ["a"] * 12, "at least 2 concepts"),
        (FEATURES, ["a"] * 11 + ["b"], "'b' has one image"),
        (FEATURES[[0, 0, 1, 2]], list("aabb"), "'a' has one image, or only near-copies"),
    ],
)
def test_describe_names_what_is_wrong(features, labels, words):
    with pytest.raises(InputError, match=words):
        concepts.describe(features, labels)


def test_mask_curves_match_a_search_over_all_thresholds():
    rng = np.random.default_rng(1)
    x, label, test = rng.integers(0, 3, (60, 5)) / 2, np.arange(60) % 3, np.arange(60) >= 39
    weight, bias = rng.integers(-2, 3, (3, 5)) / 2, np.array([0.5, 0, -0.5])  # with many ties
    order = rng.random((3, 5)).argsort()
    hits, false_alarms, found = mask_curves(x, label, test, (weight, bias), order)
    for concept, k in np.ndindex(3, 5):
        kept = order[concept, : k + 1]
        logits = x[:, kept] @ weight[:, kept].T + bias
        margin, own = logits[:, concept] - np.delete(logits, concept, 1).max(1), label == concept
        picked = logits.argmax(axis=1) == concept
        assert hits[concept, k] == picked[test & own].mean()
        assert false_alarms[concept, k] == picked[test & ~own].mean()

        def balanced(cut, rows, margin=margin, own=own):
            return ((margin[rows & own] > cut).mean() + (margin[rows & ~own] <= cut).mean()) / 2

        levels = np.unique(margin[~test])
        cuts = (levels[1:] + levels[:-1]) / 2 if len(levels) > 1 else levels
        best = max(cuts, key=lambda cut: round(balanced(cut, ~test), 12))
        assert found[concept, k] == pytest.approx(balanced(best, test))


def test_a_layer_fitted_in_blocks_is_the_same(monkeypatch):
    x, label = RNG.random((50, 6)), np.arange(50) % 3
    whole, _ = fit_layer(x, label)
    monkeypatch.setattr(description, "BLOCK", 7)
    assert fit_layer(x, label)[0] == pytest.approx(whole, abs=1e-6)


def test_a_bend_that_a_third_variable_explains_is_no_u():
    rng, x = np.random.default_rng(0), np.linspace(0, 1, 80)
    accuracy = np.minimum(1, 1.5 - x) + rng.normal(0, 0.05, 80)
    y = x + 4 * accuracy + rng.normal(0, 0.02, 80)
    assert concepts.two_lines(x, y).is_u
    assert concepts.two_lines(x, y, control=accuracy).slopes == pytest.approx((1, 1), abs=0.15)


def test_a_floating_point_image_above_1_is_refused_as_bad_input():
    with pytest.raises(InputError, match="mode F needs values from 0 to 1"):
        concepts.visual_complexity([Image.new("F", (8, 8), 200.0)])
