"""Each guard of `measure` on a planted case where it must speak, and on one where it must not."""

import numpy as np
import pytest
from scipy.optimize import minimize

import semres
from oracles import circle_steps, segment_steps
from semres import InputError, measure
from semres.scoring.fits import Profile, fit

HUE = np.arange(12) * 30.0
ON_CIRCLE = {"coordinates": HUE, "period": 360, "n": 2}


def tuned(hue, sharpness):
    return np.exp(sharpness * np.cos(np.radians(hue[:, None] - np.arange(0, 360, 10))))


def warns(result, words):
    return any(words in warning for warning in result.warnings)


def fit_numbers(result):
    fits = result.representations[0].fits
    return np.array([[f.resolution, f.noise, f.height, f.r_squared, f.too_coarse] for f in fits])


def test_copies_change_no_fit_and_coarse_items_are_called_so():
    code = tuned(HUE, 8)
    once = measure(embeddings=code, **ON_CIRCLE)
    label = np.repeat(np.arange(12), 3)
    as_samples = measure(embeddings=code[label], labels=label, **ON_CIRCLE)
    as_items = measure(embeddings=code[label], coordinates=HUE[label], period=360, n=2)
    assert fit_numbers(as_samples) == pytest.approx(fit_numbers(once), rel=1e-4, abs=1e-6)
    assert fit_numbers(as_items) == pytest.approx(fit_numbers(once), rel=1e-4, abs=1e-6)
    for fitted in once.representations[0].fits:
        assert fitted.too_coarse and fitted.height <= 1 + 1e-9
        assert np.ptp(fitted.resolution_interval) >= 30 - 1e-9
    assert warns(once, "too coarse") and "too coarse to fix its resolution" in flat(once)

    hue = np.arange(0, 360, 7.5)
    fine = measure(embeddings=tuned(hue, 8), coordinates=hue, period=360, n=2)
    assert fine.representations[0].fits and not warns(fine, "too coarse")


def flat(result):
    return " ".join(result.details().split())


def test_a_fit_of_limited_height_equals_a_general_optimiser():
    d = np.arange(1.0, 9)
    g = 0.1 + 3 * np.exp(-d / 0.7)
    fitted = fit(Profile(np.full(8, 1 / 8), d, g, g**2), "exponential", most_height=1)
    best = minimize(
        lambda x: ((x[1] + (1 - x[1]) * np.exp(-d / x[0]) - g) ** 2).sum(),
        [1, 0.1],
        bounds=[(0.1, 8), (0, 1)],
    )
    assert (fitted.resolution, fitted.noise, fitted.height) == pytest.approx((*best.x, 1), abs=1e-3)
    assert fitted.r_squared == pytest.approx(1 - best.fun / 8 / g.var())


MONTH, TEMPLATE = np.tile(np.arange(12), 4), np.repeat([*"abcd"], 12)


def sentences(template_size):
    """A code for twelve months, plus a vector for each of four templates."""
    rng = np.random.default_rng(0)
    templates = template_size * rng.normal(size=(4, 36)).repeat(12, axis=0)
    return tuned(HUE, 1)[MONTH] + templates + rng.normal(0, 0.1, (48, 36))


def test_templates_give_no_finding_until_groups_takes_them_out():
    drowned = measure(embeddings=sentences(6), labels=MONTH, **ON_CIRCLE)
    (model,) = drowned.representations
    assert model.structure_p < 0.01 and not model.structured and not model.fits and not model.best
    assert "No structure found" in flat(drowned) and warns(drowned, "--groups")

    order = np.random.default_rng(0).permutation(48)
    grouped = measure(
        embeddings=sentences(6)[order], labels=MONTH[order], groups=TEMPLATE[order], **ON_CIRCLE
    )
    plain = measure(embeddings=sentences(0), labels=MONTH, **ON_CIRCLE)
    assert grouped.p_s == pytest.approx(plain.p_s, abs=2e-3)
    assert grouped.representations[0].fits[0].r_squared > 0.9
    assert not warns(grouped, "--groups") and not warns(plain, "--groups")


def test_groups_that_hold_the_items_unequally_are_fitted_together_with_them():
    """One day has mostly reds and the other mostly greens, so each day's mean is partly signal."""
    counts = np.where(HUE < 180, [[5], [1]], [[1], [5]])
    label = np.tile(np.arange(12), 2).repeat(counts.ravel())
    day = np.repeat([0, 1], counts.sum(axis=1))
    rng = np.random.default_rng(0)
    code = rng.normal(tuned(HUE, 1)[label], 0.2)
    drifted = code + rng.normal(0, 5, (2, 36))[day]
    design = np.column_stack([np.eye(12)[label], day])
    by_lstsq = drifted - np.outer(day, np.linalg.lstsq(design, drifted, rcond=None)[0][-1])
    less_means = drifted - np.array([drifted[day == d].mean(axis=0) for d in (0, 1)])[day]

    grouped = measure(embeddings=drifted, labels=label, groups=day, **ON_CIRCLE)
    others = {"true": code, "least squares": by_lstsq, "less means": less_means}
    true, exact, spoiled = measure(embeddings=others, labels=label, **ON_CIRCLE).table().p_s
    assert grouped.p_s == pytest.approx(exact, abs=5e-4) and abs(exact - true) < 3e-3
    assert spoiled < true - 0.015


def test_the_error_of_fitted_offsets_is_not_taken_for_structure():
    """One day has the low items and one the high. Plain least squares finds structure in their noise."""
    label = (np.arange(40) + 20 * np.arange(2)[:, None]).ravel()
    day = np.arange(2).repeat(40)
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(80, 2000)) + rng.normal(0, 5, (2, 2000))[day]
    design = np.column_stack([np.eye(60)[label], np.eye(2)[day]])
    by_lstsq = noise - np.linalg.lstsq(design, noise, rcond=None)[0][60 + day]
    rows = {"labels": label, "coordinates": label / 2, "n": 2}
    assert measure(embeddings=by_lstsq, **rows).representations[0].structured
    grouped = measure(embeddings=noise, groups=day, **rows)
    assert not grouped.representations[0].structured and grouped.p_s[0] < 0.53


def test_groups_may_lack_items_if_they_share_enough_others():
    kept = ~(((TEMPLATE == "a") & (MONTH < 6)) | ((TEMPLATE == "b") & (MONTH >= 6)))
    rows = {"labels": MONTH[kept], **ON_CIRCLE}
    grouped = measure(embeddings=sentences(6)[kept], groups=TEMPLATE[kept], **rows)
    assert grouped.p_s == pytest.approx(
        measure(embeddings=sentences(0)[kept], **rows).p_s, abs=3e-3
    )


@pytest.mark.parametrize(
    "arguments, words",
    [
        ({"embeddings": sentences(1), "groups": TEMPLATE[3:]}, "45 groups for the 48 rows"),
        ({"embeddings": sentences(1), "groups": MONTH}, "only one item"),
        ({"embeddings": sentences(1), "groups": MONTH < 6}, "share no item"),
        ({"embeddings": sentences(1), "groups": (MONTH < 6) | (np.arange(48) == 6)}, "too few"),
        ({"similarity": np.eye(48), "groups": TEMPLATE}, "groups goes only with embeddings"),
    ],
)
def test_groups_that_cannot_work_are_refused(arguments, words):
    with pytest.raises(InputError, match=words):
        measure(**arguments, labels=MONTH, **ON_CIRCLE)


def test_a_truth_of_categories_has_structure_but_no_resolution():
    same = np.equal.outer(*[np.arange(12) // 4] * 2)
    result = measure(similarity=0.2 + same + np.eye(12), distance=1.0 - same, n=2)
    assert result.representations[0].structured and not result.representations[0].fits
    assert "no resolution to fit" in flat(result)


def test_one_dominant_direction_is_noted_only_where_there_is_one():
    spike = 100 * np.random.default_rng(0).normal(size=(12, 1))
    spiked = np.hstack([tuned(HUE, 1), spike])
    result = measure(embeddings={"spiked": spiked, "plain": tuned(HUE, 1)}, **ON_CIRCLE)
    variances = np.linalg.svd(spiked - spiked.mean(axis=0), compute_uv=False) ** 2
    assert result.representations[0].direction_share == pytest.approx(variances[0] / sum(variances))
    assert warns(result, "90% of the variance in 'spiked', and")


def test_token_count_is_noted_only_where_it_explains_the_similarity(monkeypatch):
    import torch

    from semres.models import encoders, pretrained

    def forward(batch):
        values = np.array(batch, dtype=float)
        tokens = 1 + values * 7 % 3  # although every text has two characters
        layers = {
            "counts": np.column_stack([tokens**2, values / 20]),
            "reads": tuned(9 * values, 2),
        }
        return layers, torch.tensor(np.arange(3) < tokens[:, None])

    encoder = encoders.Encoder(forward, stages=["counts", "reads"])
    monkeypatch.setattr(pretrained, "load_encoder", lambda *_: encoder)
    texts = [f"{value:02}" for value in range(20)]
    result = measure(texts=texts, model="m", layers="all", coordinates=np.arange(20), n=2)
    assert warns(result, "length of the text explains most of the similarity in 'm counts', so")
    assert result.representations[1].length_share < 0.1


def test_a_reversed_truth_is_noted_and_noise_or_an_identity_is_not():
    d = segment_steps(12)
    noise = np.random.default_rng(0).random((12, 12)) + np.eye(12)
    models = {"rising": d / 12 + np.eye(12), "noise": noise, "identity": 0.1 + np.eye(12)}
    result = measure(similarity=models, distance=d, n=2)
    assert [model.reversed for model in result.representations] == [True, False, False]
    assert warns(result, "looks reversed") and result.warnings[0] in result.notes


def test_noise_flatters_averaged_trials_but_not_the_single_trials_that_the_note_asks_for():
    rng = np.random.default_rng(0)
    label = np.repeat(np.arange(12), 4)
    trials = {name: rng.normal(tuned(HUE, 1)[label], sd) for name, sd in (("a", 0.1), ("b", 3))}
    means = {name: rates.reshape(12, 4, -1).mean(axis=1) for name, rates in trials.items()}
    averaged = measure(embeddings=means, **ON_CIRCLE)
    single = measure(embeddings=trials, labels=label, **ON_CIRCLE)
    assert averaged.compare("b", "a").low[1] > 0 > single.compare("b", "a").high[1]
    assert "averages of trials" in flat(averaged) and "averages of trials" not in flat(single)
    assert "p_I names no winner" in flat(averaged) and "At picking out" not in flat(averaged)
    assert "probe's item with n = 2, 'a'" in flat(single)


@pytest.mark.parametrize("role", ["embeddings", "similarity"])
def test_exact_copies_are_the_probe_itself_and_give_no_winner(role):
    label = np.tile(np.arange(12), 2)
    noise = np.random.default_rng(0).normal(size=(12, 36))
    models = {"good": tuned(HUE, 1)[label], "noise": noise[label]}
    if role == "similarity":
        models = {name: np.exp(np.corrcoef(code) * 5) for name, code in models.items()}
    result = measure(**{role: models}, labels=label, **ON_CIRCLE)
    assert result.compare("noise", "good").low[1] > 0 and "p_I names no winner" in flat(result)


@pytest.mark.parametrize("case", ["uneven space", "a rival beats the probe", "repeats"])
def test_the_distance_to_the_bound_needs_no_homogeneity(case):
    x = np.random.default_rng(0).random(12) ** 2
    label = np.arange(12) // 2 if case == "repeats" else np.arange(12)
    g = 0.05 + np.exp(-np.abs(x[:, None] - x) / 0.2)
    if case == "a rival beats the probe":
        g[0, 0] = 0.1
    result = measure(similarity=g, labels=label, coordinates=x[label], n=[3, 2])
    model = result.representations[0]
    ratio = model.bound["least_ratio"]
    assert ratio == pytest.approx((g.min(axis=1) / g.max(axis=1)).min())
    slack = [
        semres.theory.bound(ratio, weight) - weight * model.p_s[1] - (1 - weight) * model.p_i[1]
        for weight in np.linspace(0, 1, 21)
    ]
    assert model.bound["distance"] == pytest.approx(min(slack), abs=2e-3) and min(slack) > 0
    assert model.frontier is None


def test_the_bound_says_why_it_is_not_given():
    d = circle_steps(5)
    for similarity, n, words in ((np.eye(5), 2, "similarity is 0"), (1 / (1 + d), 3, "n = 2")):
        result = measure(similarity=similarity, coordinates=range(5), n=n)
        assert result.representations[0].bound is None and words in flat(result)
