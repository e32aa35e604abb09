import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

import semres
from oracles import brute_force, brute_force_held_out, circle_steps, segment_steps
from semres.scoring.pairwise import Cloud
from semres.scoring.rows import rank, score_cuts
from semres.theory.quadrature import reciprocal_rule


def pair(result):
    return result.p_s, result.p_i


def close(expected):
    return pytest.approx(expected, abs=1e-8)


def awkward_case(seed, items, span):
    """Asymmetric, with tied distances, zero similarities and zero weights."""
    rng = np.random.default_rng(seed)
    g = 10.0 ** rng.uniform(-span, span, (items, items)) * (rng.random((items, items)) > 0.3)
    d = rng.integers(0, 4, (items, items)) * (1 - np.eye(items))
    weights = rng.random(items) * (rng.random(items) > 0.2)
    weights[:3] += 0.01
    return g, d, weights


@settings(max_examples=150)
@given(
    st.integers(0, 10**6), st.integers(1, 6), st.integers(1, 4), st.sampled_from([0, 1, 20, 305])
)
def test_score_equals_brute_force(seed, items, n, span):
    g, d, weights = awkward_case(seed, items, span)
    expected = brute_force(g, d, n, weights)
    assert pair(semres.score(g, d, n, weights)) == close(expected)
    together = semres.score(g, d, [n, 40, 3], weights)  # takes the integral even for n = 2
    assert (together.p_s[0], together.p_i[0]) == close(expected)


@given(st.integers(0, 10**6), st.integers(3, 7))
def test_distinct_points_equal_brute_force(seed, items):
    g, d, weights = awkward_case(seed, items, 1)
    expected = brute_force(g, d, 2, weights, distinct=True)
    assert pair(semres.score(g, d, 2, weights, distinct=True)) == close(expected)


@settings(max_examples=100)
@given(st.integers(0, 10**6), st.integers(3, 6), st.integers(1, 4), st.sampled_from([2, 3, 1000]))
def test_the_best_match_equals_brute_force(seed, items, n, levels):
    _, d, weights = awkward_case(seed, items, 0)
    rng = np.random.default_rng(seed)
    g = rng.integers(levels, size=d.shape)  # few levels give many ties
    expected = brute_force(g, d, n, weights, rule="best")
    assert pair(semres.score(g, d, n, weights, rule="best")) == close(expected)
    expected = brute_force(g, d, 2, weights, distinct=True, rule="best")
    assert pair(semres.score(g, d, 2, weights, distinct=True, rule="best")) == close(expected)

    own = np.append(0, rng.integers(items, size=3))
    g, n = rng.integers(levels, size=(4, items)), min(n, 3)
    expected = brute_force_held_out(g, d[own], n, own, weights, rule="best")
    assert pair(semres.score(g, d[own], n, weights, own=own, rule="best")) == close(expected)


def test_the_best_match_of_many_items_is_theorem_3_or_the_limit_of_luces_rule():
    n, d = np.array([2, 7, 32, 33, 500, 10_000, 1_000_000]), circle_steps(301)
    best = semres.score(np.where(d <= 2, 1, 0.9), d, n, rule="best")  # the floor plays no part
    assert np.array(pair(best)) == close(np.array(pair(semres.score(d <= 2, d, n))))
    assert best.p_i == close(semres.theory.step(5 / 301, n).p_i)

    _, d, weights = awkward_case(0, 40, 0)
    level = np.random.default_rng(0).integers(12, size=d.shape)
    sharp = semres.score(1e20**level, d, n, weights)
    assert np.array(pair(semres.score(level, d, n, weights, rule="best"))) == close(
        np.array(pair(sharp))
    )


def test_an_unknown_rule_is_refused():
    with pytest.raises(semres.InputError, match="best"):
        semres.score(np.eye(3), segment_steps(3), rule="argmax")


def test_many_items_in_several_blocks_equal_brute_force():
    g, d, weights = awkward_case(0, 210, 2)
    assert pair(semres.score(g, d, 2, weights)) == close(brute_force(g, d, 2, weights))


@pytest.mark.parametrize(
    "g, d, n, expected",
    [
        (np.maximum(0, 1 - circle_steps(50) / 15), circle_steps(50), 2, (0.802167279, 0.816054883)),
        (
            np.maximum(0, 1 - circle_steps(50) / 15),
            circle_steps(50),
            20,
            (0.162983679, 0.157104314),
        ),
        (np.exp(-segment_steps(50) / 5) + 0.05, segment_steps(50), 5, (0.481681650, 0.566662233)),
    ],
)
def test_reference_values(g, d, n, expected):
    assert pair(semres.score(g, d, n)) == close(expected)


def test_reference_values_on_ekmans_colours(people_data):
    g = pd.read_csv(people_data / "ekman1954_similarity.csv", index_col=0)
    wavelength = g.index.to_numpy()
    result = semres.score(g, np.abs(wavelength[:, None] - wavelength), [2, 3])
    assert result.p_s == close([0.720347643, 0.629979794])
    assert result.p_i == close([0.825501967, 0.696703131])


@pytest.mark.parametrize("noise", [0, 1e-9, 0.2])
@pytest.mark.parametrize("n", [2, 7, 32, 33, 10_000])
def test_theorems_hold_exactly_on_a_finite_weighted_segment(n, noise):
    d, weights = segment_steps(30), np.arange(1, 31) / 465
    per_probe = semres.theory.step(np.minimum((d <= 4) @ weights, 1), n, noise)
    result = semres.score(np.where(d <= 4, 1, noise), d, n, weights)
    assert pair(result) == close((weights @ per_probe.p_s, weights @ per_probe.p_i))


@pytest.mark.parametrize("span", [0.5, 3, 150])
def test_the_integral_equals_brute_force_when_items_are_merged_and_dropped(span):
    rng = np.random.default_rng(0)
    d = rng.integers(1, 60, (24, 24)) * (1 - np.eye(24))  # some distances tie, and most do not
    g = 10.0 ** (-span * (d // 10 + (rng.random(d.shape) < 0.2)) / 3) * (d < 45)
    result = semres.score(g, d, [2, 3])
    for place, n in enumerate([2, 3]):
        assert (result.p_s[place], result.p_i[place]) == close(brute_force(g, d, n))


def test_every_cut_scores_as_its_own_matrix_of_zeros_and_ones():
    g, d, weights = awkward_case(1, 6, 1)
    weights, cuts = weights / weights.sum(), np.array([99, g[g > 0].min(), 1.0, -np.inf])
    scores, masses = score_cuts(g, rank(d, 0), weights, g.diagonal(), 4, cuts)
    for place, cut in enumerate(cuts):
        assert scores[:, place, :, 0] @ weights == close(brute_force(g >= cut, d, 4, weights))
        assert masses[place] == close((g >= cut) @ weights)


@pytest.mark.parametrize("tolerance", [0, 2.0**-51, 1e-6, 0.25])
def test_ranking_by_packed_keys_finds_the_ties_of_an_exact_sort(tolerance):
    rng = np.random.default_rng(0)
    d = rng.integers(0, 8, (9, 64)) / 4 + rng.integers(0, 12, (9, 64)) * 2.0**-52
    ranking, far_to_near = rank(d, tolerance), -np.sort(-d)
    assert (ranking.last[:, :-1] == (-np.diff(far_to_near) > tolerance)).all()
    for row, order, last, expected in zip(d, ranking.order, ranking.last, far_to_near, strict=True):
        groups = np.split(row[order], np.flatnonzero(last) + 1)
        assert (np.concatenate([-np.sort(-group) for group in groups]) == expected).all()


@pytest.mark.parametrize("most_held", [0, 100])
@pytest.mark.parametrize("outlier", [1, 1e8])
def test_shared_inner_products_give_the_cosines_of_any_subset(monkeypatch, most_held, outlier):
    monkeypatch.setattr("semres.scoring.pairwise._MOST_HELD", most_held)
    vectors = np.random.default_rng(0).normal(1, 1, (12, 5))
    vectors[0] *= outlier
    chosen, rows = np.arange(3, 12), np.array([4, 0])
    for kernel, origin in (("cosine", vectors[chosen].mean(axis=0)), ("raw-cosine", 0)):
        x = vectors[chosen] - origin
        found = Cloud(vectors).similarity(kernel, 0, chosen).rows(rows)
        assert found == pytest.approx((1 - cdist(x[rows], x, "cosine")).clip(0), abs=1e-13)


def test_the_quadrature_inverts_every_number_in_its_range():
    x = np.geomspace(1e-9, 50, 2000)[:, None]
    log_t, h = reciprocal_rule(1e-9, 50)
    assert np.abs((x * np.exp(log_t - x * np.exp(log_t))) @ h - 1).max() < 1e-9


def test_distances_that_differ_by_rounding_are_ties():
    g = np.array([[1, 0.9, 0.1], [0.5, 1, 0.2], [0.3, 0.6, 1]])
    exact = np.array([[0, 0.3, 0.3], [0.3, 0, 1], [0.3, 1, 0]])
    rounded = exact.copy()
    rounded[0, 1] = 0.1 + 0.2
    assert semres.score(g, rounded).p_s == close(brute_force(g, exact, 2)[0])
    assert semres.score(g, rounded, tie_tolerance=0).p_s == close(brute_force(g, rounded, 2)[0])


@pytest.mark.parametrize("outliers", [[1e7], [1e30], [-1e9, 1e8, 2e8]])
def test_far_outliers_leave_the_other_distances_and_their_ties_as_they_are(outliers):
    steps = np.append(np.arange(12), outliers)
    exact, rounded = (np.abs(x[:, None] - x) for x in (steps, steps * 0.1))
    g = np.exp(-exact / 3) * np.random.default_rng(0).random(exact.shape)
    assert pair(semres.score(g, rounded)) == close(brute_force(g, exact, 2))


@pytest.mark.parametrize("far", [10, 32, 64, 100])
@pytest.mark.parametrize("spread", [1, 1e6])
def test_ties_depend_neither_on_a_far_cluster_nor_on_the_order_of_the_items(far, spread):
    steps = np.append(np.arange(128 - far), 1e7 + spread * np.arange(far))
    exact, rounded = (np.abs(x[:, None] - x) for x in (steps, steps * 0.1))
    g = np.exp(-exact / 3) + 0.01
    expected = semres.score(g, exact, tie_tolerance=0).p_s
    for seed in range(6):
        cells = np.ix_(*[np.random.default_rng(seed).permutation(128)] * 2)
        assert semres.score(g[cells], rounded[cells]).p_s == close(expected)


def test_items_that_coincide_but_for_the_last_digit_are_tied():
    places = np.array([0.3, 0.1 + 0.2, 0.6, 0.2 + 0.4, 0.9, 0.3 + 0.6])
    g, d = np.random.default_rng(0).random((6, 6)), np.abs(places[:, None] - places)
    assert pair(semres.score(g, d)) == close(brute_force(g, d.round(9), 2))


@pytest.mark.parametrize("n", [2, 3])
@pytest.mark.parametrize("seed", range(4))
def test_likelihoods_near_the_least_float_score_as_brute_force_does(n, seed):
    rng = np.random.default_rng(seed)
    g = 5e-324 * rng.integers(0, 3 ** (seed + 1), (7, 7)) + np.diag(rng.integers(2, size=7))
    d, weights = rng.integers(1, 5, (7, 7)) * (1 - np.eye(7)), rng.random(7)
    assert pair(semres.score(g, d, n, weights)) == close(brute_force(g, d, n, weights))


def test_rounding_error_within_a_class_of_most_items_is_still_a_tie():
    rng = np.random.default_rng(0)
    kind = np.arange(20) < 14
    g, exact = rng.random((20, 20)), (kind[:, None] != kind).astype(float)
    rounded = exact + 1e-7 * rng.random((20, 20))
    assert pair(semres.score(g, rounded)) == close(brute_force(g, exact, 2))


def held_out_case(seed, span):
    """Seven probes of four items, of which the last has none."""
    g, d, weights = awkward_case(seed, 7, span)
    return g[:, :4], d[:, :4], np.array([0, 1, 2, 2, 0, 2, 2]), weights[:4]


@pytest.mark.parametrize("span", [0, 1, 305])
@pytest.mark.parametrize("n, distinct", [(2, False), (2, True), (3, False)])
def test_held_out_probes_equal_brute_force(n, distinct, span):
    g, d, own, weights = held_out_case(span, span)
    result = semres.score(g, d, n, weights, own=own, distinct=distinct)
    assert pair(result) == close(brute_force_held_out(g, d, n, own, weights, distinct))


def test_poisson_likelihoods_that_underflow_equal_brute_force():
    rng = np.random.default_rng(0)
    rates = 150 * np.exp(-(circle_steps(8) ** 2) / 3) + 1
    own = rng.integers(8, size=12)
    log_g = rng.poisson(rates[own]) @ np.log(rates).T - rates.sum(axis=1)
    g, d = np.exp(log_g - log_g.max(axis=1, keepdims=True)), circle_steps(8)[own]
    assert g.min() == 0 and g[g > 0].min() < 1e-200
    expected = brute_force_held_out(g, d, 3, own, np.ones(8))
    assert pair(semres.score(g, d, 3, own=own)) == close(expected)


def test_held_out_dataframes_are_aligned_by_probe_and_by_item():
    g, d, own, weights = held_out_case(3, 1)
    trials, items = list("tuvwxyz"), np.array([30, 0, 2, 1])
    result = semres.score(
        pd.DataFrame(g, trials, items),
        pd.DataFrame(d, trials, items).iloc[::-1, [2, 0, 3, 1]],
        3,
        pd.Series(weights, items)[::-1],
        own=pd.Series(items[own], trials).iloc[[3, 1, 0, 4, 2, 6, 5]],
    )
    assert pair(result) == close(brute_force_held_out(g, d, 3, own, weights))


def test_distances_between_items_can_be_looked_up_by_own():
    g, _, own, weights = held_out_case(3, 1)
    items = np.array([*"abcd"])
    between = pd.DataFrame(segment_steps(4), items, items)
    frame = pd.DataFrame(g, list("tuvwxyz"), items)
    result = semres.score(frame, between.loc[items[own]], 2, weights, own=items[own])
    assert pair(result) == close(brute_force_held_out(g, segment_steps(4)[own], 2, own, weights))


@pytest.mark.parametrize("labels", [list("abcde"), None])
def test_dataframes_are_aligned_by_label(labels):
    g, d, weights = awkward_case(3, 5, 1)
    shuffled = pd.DataFrame(d, labels, labels).iloc[[3, 1, 0, 4, 2], [4, 0, 1, 3, 2]]
    result = semres.score(
        pd.DataFrame(g, labels, labels), shuffled, 3, pd.Series(weights, labels)[::-1]
    )
    assert pair(result) == close(brute_force(g, d, 3, weights))


def test_tensors_and_read_only_arrays_are_accepted():
    import torch

    d = circle_steps(6)
    d.flags.writeable = False
    g = torch.tensor(d <= 1, dtype=torch.bfloat16, requires_grad=True)
    assert pair(semres.score(g, d)) == close((0.75, 0.75))


D = segment_steps(3)
G = np.exp(-D)


@pytest.mark.parametrize(
    "arguments, words",
    [
        ((np.where(D == 2, np.nan, G), D), "NaN.*row 1, column 3"),
        ((G - 0.2, D), "row 1, column 3.*Negative"),
        ((G, segment_steps(4)), "3 items but distance has 4"),
        ((G[:2], D), "square"),
        ((D, G), "looks like a similarity"),
        ((G, D, 0), "whole number"),
        ((G, D, 2.5), "whole number"),
        ((G, D, []), "whole number"),
        ((G, D, 2, [1, 1]), "one entry for each"),
        ((G, D, 2, [1, -1, 1]), "not negative"),
        ((G + 0j, D), "real numbers"),
        ((pd.DataFrame(G, [*"abc"], [*"abc"]), pd.DataFrame(D, [*"abx"], [*"abx"])), "'c'.*'x'"),
    ],
)
def test_bad_input_is_refused_by_cause(arguments, words):
    with pytest.raises(semres.InputError, match=words):
        semres.score(*arguments)


@pytest.mark.parametrize(
    "arguments, own, words",
    [
        ((G[:2], D), [0, 1], r"distance\[own\]"),
        ((G[:2], D[:2]), [0, 1, 2], "each of 2 rows"),
        ((G[:2], D[:2]), [-1, 3], "0 to 2: '-1'.*'3'"),
        ((G[:2], D[:2]), [0.5, np.nan], "0 to 2: '0.5'.*'nan'"),
        ((pd.DataFrame(G[:2], columns=[*"abc"]), D[:2]), [0, 1], "labels of the columns"),
        ((G[:2], D[:2], 2, [0, 0, 1]), [0, 1], "weight 0"),
        ((D[:2], G[:2]), [0, 1], "looks like a similarity"),
    ],
)
def test_bad_held_out_probes_are_refused_by_cause(arguments, own, words):
    with pytest.raises(semres.InputError, match=words):
        semres.score(*arguments, own=own)


def test_importing_and_scoring_load_no_heavy_library():
    code = (
        "import sys, semres; semres.score([[1, 0], [0, 1]], [[0, 1], [1, 0]]);"
        "print({'torch', 'sympy', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
