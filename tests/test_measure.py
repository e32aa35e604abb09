import json
from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import semres
from oracles import brute_force, circle_steps, segment_steps
from semres import InputError, measure

HUE = np.arange(48) / 48
RING = np.column_stack([np.cos(2 * np.pi * HUE), np.sin(2 * np.pi * HUE)])
ON_CIRCLE = {"coordinates": HUE, "period": 1}


def measured(**arguments):
    """The one representation in the result of `measure`."""
    return measure(**arguments).representations[0]


def pair(result):
    """(p_S, p_I) at the first n."""
    return result.p_s[0], result.p_i[0]


def cloud(items=30, seed=0):
    """Random points in a square, and noisy embeddings of them."""
    rng = np.random.default_rng(seed)
    points = rng.random((items, 2))
    return points, np.tanh(points @ rng.normal(size=(2, 6))) + 0.05 * rng.normal(size=(items, 6))


def cosine(x):
    return 1 - cdist(x, x, "cosine")


@pytest.mark.parametrize(
    "options, similarity",
    [
        ({}, lambda x: cosine(x - x.mean(0)).clip(0)),
        ({"kernel": "raw-cosine"}, lambda x: cosine(x).clip(0)),
        ({"kernel": "dot"}, lambda x: (x @ x.T).clip(0)),
        (
            {"kernel": "softmax", "temperature": 0.01},
            lambda x: np.exp(cosine(x - x.mean(0)) / 0.01),
        ),
        ({"kernel": "threshold", "threshold": 0.5}, lambda x: cdist(x, x) <= 0.5),
    ],
)
def test_each_kernel_equals_brute_force(options, similarity):
    points, x = cloud(16)
    result = measure(embeddings=x, coordinates=points, n=3, **options)
    assert pair(result) == pytest.approx(
        brute_force(similarity(x), cdist(points, points), 3), abs=1e-8
    )


def test_a_constant_coordinate_ruins_the_raw_cosine_but_not_the_centred():
    shifted = measured(embeddings=np.column_stack([RING, np.full(48, 3)]), n=2, **ON_CIRCLE)
    assert pair(shifted) == pytest.approx(
        pair(measured(embeddings=RING, n=2, **ON_CIRCLE)), abs=1e-9
    )
    assert shifted.p_s[0] > 0.78 and shifted.raw_cosine.p_s[0] < 0.54


def test_shifting_or_scaling_an_embedding_changes_nothing_at_equal_ball_mass():
    result = measure(embeddings={"plain": RING, "moved": 1e3 * RING + [5e3, -7]}, **ON_CIRCLE)
    plain, moved = result.representations
    for field in ("b", "p_s", "p_i"):
        assert getattr(moved.sweep, field) == pytest.approx(getattr(plain.sweep, field), abs=1e-9)
    assert plain.sweep.p_s == pytest.approx(
        semres.theory.step(plain.sweep.b[:, None], [2, 4, 8]).p_s
    )
    assert plain.best["b"][0] == pytest.approx(0.5, abs=0.03)
    assert "equal ball mass" in result.details()


def test_the_sweep_equals_brute_force_at_each_threshold():
    points, x = cloud(9)
    g = np.exp(-cdist(x, x))
    sweep = measured(similarity=g, coordinates=points, n=3).sweep
    for level, b, p_s, p_i in zip(
        sweep.threshold, sweep.b, sweep.p_s[:, 0], sweep.p_i[:, 0], strict=True
    ):
        assert (b, p_s, p_i) == pytest.approx(
            ((g >= level).mean(), *brute_force(g >= level, cdist(points, points), 3))
        )


def test_the_theory_curve_includes_the_variance_of_ball_mass():
    d = segment_steps(21)
    curve = measure(similarity=np.exp(-d), distance=d, n=2).theory
    balls = [(d <= radius).mean(axis=1) for radius in range(21)]
    expected = {round(b.mean(), 9): 0.5 + b.mean() - b.mean() ** 2 - b.var() for b in balls}
    assert curve.p_s[:, 0] == pytest.approx([expected[round(b, 9)] for b in curve.b])


def test_noise_obeys_equation_4_yet_has_no_structure_and_gets_no_resolution():
    result = measure(embeddings=np.random.default_rng(0).normal(size=(48, 8)), n=2, **ON_CIRCLE)
    model = result.representations[0]
    assert model.sweep.p_i[:, 0] == pytest.approx(1 - model.sweep.b / 2)
    assert not model.structured and model.fits == [] and model.best is None
    text = " ".join(result.details().split())
    assert (
        "No structure found" in text
        and "Eq. 4 is no evidence" in text
        and "resolution ε" not in text
    )


def test_an_identity_scores_above_one_over_n_but_exactly_at_its_null():
    result = measure(similarity=np.eye(14), distance=segment_steps(14), n=8)
    model = result.representations[0]
    assert model.p_s[0] == pytest.approx(0.46, abs=0.005) and not model.structured
    assert pair(model.null) == pytest.approx(pair(model))
    assert model.p_i == pytest.approx(result.ceiling.p_i) and model.p_i[0] < 0.8


def test_the_null_is_the_mean_over_all_relabellings():
    d = segment_steps(5)
    g = np.exp(-d)
    exact = np.mean([brute_force(g[np.ix_(o, o)], d, 2)[0] for o in permutations(range(5))])
    assert measured(similarity=g, distance=d, n=2).null.p_s[0] == pytest.approx(exact, abs=0.008)


def test_the_ceiling_is_the_score_of_an_infinitely_sharp_kernel():
    d = circle_steps(9)
    ceiling = measure(similarity=np.eye(9), distance=d, n=4).ceiling
    assert pair(ceiling) == pytest.approx(brute_force(np.exp(-40 * d), d, 4))


@pytest.mark.parametrize(
    "kernel, shape",
    [
        ("step", lambda d: d <= 0.15),
        ("linear", lambda d: (1 - d / 0.15).clip(0)),
        ("exponential", lambda d: np.exp(-d / 0.15)),
    ],
)
@pytest.mark.parametrize("jitter", [0, 0.2])
def test_a_planted_kernel_resolution_and_noise_are_recovered(kernel, shape, jitter):
    rng = np.random.default_rng(0)
    x = rng.random((150, 1))
    d = cdist(x, x)
    g = 7 * (0.1 + 0.9 * shape(d)) * (1 + jitter * rng.uniform(-1, 1, d.shape))
    best = measured(similarity=g, coordinates=x, n=2).fits[0]
    assert best.kernel == kernel
    assert (best.resolution, best.noise, best.height) == pytest.approx((0.15, 0.1, 7), rel=0.03)
    balls = (d <= best.resolution).mean(axis=1)
    assert (best.mean_b, best.var_b) == pytest.approx((balls.mean(), balls.var()), rel=0.01)


def test_intervals_cover_the_mean_over_fresh_items_and_are_not_wasteful(without_null):
    fresh_sets = []
    for seed in range(60):
        x = np.random.default_rng(seed).random((25, 1))
        fresh_sets.append(
            measured(similarity=np.exp(-cdist(x, x) / 0.1) + 0.02, coordinates=x, n=2)
        )
    for task in ("p_s", "p_i"):
        values = np.array([getattr(model, task)[0] for model in fresh_sets])
        low, high = np.array([getattr(model.interval, task)[:, 0] for model in fresh_sets]).T
        assert ((low <= values.mean()) & (values.mean() <= high)).mean() >= 0.85
        assert (low + high) / 2 == pytest.approx(values)  # a bootstrap's interval would be shifted
        assert np.median(high - low) < 2 * 3.92 * values.std()


def test_capacity_is_the_last_n_at_the_level():
    d = circle_steps(200)
    model = measured(similarity=d <= 1, distance=d, n=2, level=0.6)
    p_i = semres.theory.step(3 / 200, [model.capacity, model.capacity + 1]).p_i
    assert p_i[0] >= 0.6 > p_i[1]


def test_the_planted_confusion_comes_first_and_accuracy_counts_its_cost():
    d = segment_steps(300)
    g = 1 / (1 + d)
    g[250, 3] = 3
    labels = [f"item {i}" for i in range(300)]
    model = measured(similarity=pd.DataFrame(g, labels, labels), distance=d, n=2)
    assert model.confusions[0] == {"probe": "item 250", "rival": "item 3", "chance": 0.75}
    assert model.nearest_accuracy == pytest.approx(299 / 300)


def test_repeated_labels_equal_brute_force_with_a_different_sample_as_probe():
    label = np.array([2, 0, 1, 0, 2, 1, 0, 3])
    g, place = np.random.default_rng(1).random((8, 8)) + 5 * np.eye(8), np.array([0, 1, 3, 7])
    scores = []
    for probe in np.flatnonzero(label < 3):
        others = [s for s in range(8) if s != probe]
        nu = {s: 1 / 4 / sum(label[o] == label[s] for o in others) for s in others}
        d = np.abs(place[label] - place[label[probe]])
        p_s = p_i = 0
        for a, b in product(others, others):
            chance = nu[a] * nu[b] * g[probe, a] / (g[probe, a] + g[probe, b])
            p_s += chance * (1 + np.sign(d[b] - d[a]))
            p_i += chance * 4 * (label[a] == label[probe])
        scores.append(np.array([p_s, p_i]) / 3 / (label == label[probe]).sum())
    result = measure(similarity=g, labels=label, coordinates=pd.Series(place), n=[2, 3])
    assert pair(result) == pytest.approx(np.sum(scores, axis=0), abs=1e-8)
    assert "never probes: '3'" in result.notes[0]


def test_separate_classes_are_identified_without_being_given_a_resolution():
    rng = np.random.default_rng(0)
    label = np.repeat(np.arange(12), 30)
    x = rng.normal(size=(12, 200))[label] + 0.3 * rng.normal(size=(360, 200))
    model = measured(embeddings=x, labels=label, coordinates=np.arange(12), n=2)
    assert model.p_i[0] > 0.9 and model.null.p_i[0] == pytest.approx(0.5, abs=0.02)
    assert not model.structured and model.nearest_accuracy == pytest.approx(1)


def test_sampled_probes_state_an_error_of_the_right_size(without_null):
    points, x = cloud(120)
    exact = measured(embeddings=x, coordinates=points, n=2)
    sampled = [
        measured(embeddings=x, coordinates=points, n=2, probes=30, seed=s) for s in range(12)
    ]
    gaps = np.array([(model.p_s - exact.p_s) / model.sampling_error.p_s for model in sampled])
    assert 0.5 < np.sqrt((gaps**2).mean()) < 1.8 and exact.sampling_error.p_s[0] == 0


def test_half_precision_embeddings_do_not_overflow():
    points, x = cloud(12)
    half = (x * 1000).astype(np.float16)
    expected = measure(embeddings=half.astype(float), coordinates=points).p_s
    assert measure(embeddings=half, coordinates=points).p_s == pytest.approx(expected)


def test_one_axis_of_two_can_wrap():
    points, x = cloud(12)
    gap = np.abs(points[:, None] - points)
    d = np.hypot(np.minimum(gap[..., 0], 1 - gap[..., 0]), gap[..., 1])
    assert measure(embeddings=x, coordinates=points, period=[1, 0]).p_s == pytest.approx(
        measure(embeddings=x, distance=d).p_s
    )


def test_labels_decide_the_match_and_the_order_of_rows_changes_nothing():
    points, x = cloud(10)
    labels = list("abcdefghij")
    model, truth = pd.DataFrame(x, labels), pd.DataFrame(points, labels)
    shuffled = measure(embeddings=model.sample(frac=1, random_state=0), coordinates=truth[::-1])
    assert shuffled.to_json() == measure(embeddings=model, coordinates=truth).to_json()
    assert shuffled.p_s == pytest.approx(measure(embeddings=x, coordinates=points).p_s)
    fewer = measure(embeddings=model[1:], coordinates=truth[:-1], shared_only=True)
    assert fewer.items == 8 and "'a'" in fewer.notes[0] and "'j'" in fewer.notes[0]
    assert "by position" in measure(embeddings=model, coordinates=points).notes[-1]


def test_an_asymmetric_matrix_and_its_diagonal_are_scored_as_given():
    d = segment_steps(7)
    g = np.random.default_rng(0).random((7, 7))
    before = g.copy()
    assert pair(measure(similarity=g, distance=d, n=2)) == pytest.approx(brute_force(g, d, 2))
    assert (g == before).all()


def test_the_frontier_is_drawn_only_where_its_assumptions_hold():
    g = np.exp(-circle_steps(48) / 4) + 0.05
    model = measured(similarity=g, n=2, **ON_CIRCLE)
    assert model.p_i[0] < np.interp(
        model.p_s[0], model.frontier.p_s[:, 0], model.frontier.p_i[:, 0], right=0
    )
    assert "not homogeneous" in measured(similarity=g, coordinates=HUE, n=2).frontier_note
    assert measured(embeddings=RING, n=2, **ON_CIRCLE).frontier is None


def test_json_is_strict_and_versioned_even_for_three_items():
    result = measure(similarity=np.eye(3), coordinates=[0, 1, 3])
    data = json.loads(result.to_json(), parse_constant=pytest.fail)
    assert (
        data["format"] == 1 and data["n"] == [2, 4, 8] and data["p_s"] == list(result.table().p_s)
    )
    assert data["representations"][0]["interval"]["p_s"][0][0] is None


D = segment_steps(4)
G, X = np.exp(-D), RING[:4]


def named(values, labels):
    return pd.DataFrame(values, list(labels))


@pytest.mark.parametrize(
    "arguments, words",
    [
        ({"similarity": D, "distance": D}, "looks like a distance"),
        ({"similarity": G, "distance": G}, "looks like a similarity"),
        ({"similarity": G, "distance": D + 1}, "diagonal in row 1"),
        ({"similarity": G - 0.1, "distance": D}, "row 1, column 4.*clip"),
        ({"similarity": np.where(D == 2, np.nan, G), "distance": D}, "NaN.*row 1, column 3"),
        ({"similarity": np.tril(G), "distance": D}, "one triangle all 0"),
        ({"similarity": G, "distance": D, "self_similarity": 2}, "its own diagonal"),
        ({"similarity": G, "distance": segment_steps(5)}, "4 items but distance has 5"),
        ({"similarity": G, "distance": 0 * D}, "distances are 0"),
        ({"similarity": G * 1e200, "distance": D}, "Divide"),
        ({"similarity": G, "distance": D, "probes": [20, 30]}, "one number"),
        ({"similarity": G}, "exactly one of distance"),
        ({"similarity": G, "embeddings": X, "distance": D}, "similarity and embeddings"),
        ({"similarity": G, "distance": D, "period": 1}, "only with coordinates"),
        ({"similarity": G, "distance": D, "n": 1}, "from 2"),
        ({"embeddings": X * [[1], [0], [1], [1]], "distance": D}, "zero vector for item '1'"),
        ({"embeddings": np.ones((4, 2)), "distance": D}, "after centring"),
        ({"embeddings": X, "distance": D, "kernel": "softmax"}, "give temperature"),
        ({"embeddings": X, "distance": D, "kernel": "cos"}, "Choose from"),
        ({"embeddings": X, "distance": D, "labels": [*"abc"]}, "3 labels for the 4 rows"),
        ({"embeddings": X, "tree": "(a:1,b:1,c:1,d:1);"}, "no labels"),
        (
            {"embeddings": named(X, "abcx"), "coordinates": named(X, "abcd")},
            "embeddings: 'd'.*coordinates: 'x'",
        ),
        (
            {"embeddings": named(X, "abcc"), "coordinates": named(X[:3], "abc")},
            "Duplicate labels in embeddings: 'c'",
        ),
        (
            {"embeddings": named(X, "abab"), "coordinates": named(X, "aabb")},
            "Duplicate labels in coordinates",
        ),
        ({"embeddings": np.ones((100_001, 2)), "coordinates": [1]}, "limit of 100,000"),
    ],
)
def test_bad_input_is_refused_with_its_place_and_remedy(arguments, words):
    with pytest.raises(InputError, match=words):
        measure(**arguments)
