"""Made-up choosers and raters, sent through the analysis of the `behaviour` chapter."""

import numpy as np
import pandas as pd
import pytest

from semres.scoring import kernels
from semres.scoring.spaces import around
from semres_book.living import behaviour
from semres_book.living import behaviour_evidence as evidence
from semres_book.living.judgments import ChoiceTrials
from semres_book.publishing import claims
from settings import method, parameters

PARAMETERS = parameters("behaviour", folds=5, random_kernels=40)
METHOD = method("behaviour")


def world(appeal, count=8000):
    """The evidence on a chooser of one hue among four, who takes the one of most `appeal`."""
    rng = np.random.default_rng(0)
    options = rng.random((count, 24)).argsort(axis=1)[:, :4] * 15.0
    picked = appeal(options - options[:, :1], rng).argmax(axis=1)
    trials = pd.DataFrame(options, columns=[f"option {place}" for place in range(4)]).assign(
        probe=options[:, 0], choice=options[np.arange(count), picked], block=np.arange(count) % 5
    )
    choices = ChoiceTrials("hue", "degrees", 360, "day", trials)
    hue = behaviour.analyse_chooser(
        "hue",
        choices,
        METHOD.fit_kernels,
        METHOD.noisy_observer,
        METHOD.luce_with_lapses,
        PARAMETERS,
    )
    grey = {name: table.assign(chooser="grey") for name, table in hue.items()}
    grey["choosers"]["stimulus"] = "grey"
    return evidence.on_choices(behaviour.stack_tables([hue, grey]))


def luce(kernel, *values):
    return lambda gap, rng: kernel(around(gap, 360), *values) / rng.exponential(size=gap.shape)


def misperceiving(gap, rng):
    """Picks the nearest to a noisy probe, but guesses in a tenth of the trials."""
    nearness = -around(gap - rng.normal(0, 25, (len(gap), 1)), 360)
    return np.where(rng.random((len(gap), 1)) < 0.1, rng.random(gap.shape), nearness)


@pytest.fixture(scope="module")
def shepard():
    return world(luce(kernels.exponential, 28, 0.08), 40_000)


@pytest.fixture(scope="module")
def bell():
    return world(luce(kernels.gaussian, 35, 0.05))


@pytest.fixture(scope="module")
def observer():
    return world(misperceiving)


@pytest.mark.control("hue-floor", "grey-floor")
def test_neither_a_heavy_tail_nor_lapses_are_taken_for_a_floor(judge, shepard, observer):
    judge(shepard, world(luce(kernels.power_law, 10, 1.2)))
    judge(shepard, observer)


@pytest.mark.control("choices-luce")
def test_an_observer_who_picks_the_nearest_is_told_from_luces_rule(judge, shepard, observer):
    judge(shepard, observer)
    assert claims.load()["choices-luce"].verdict(observer["choices-luce"]) == "not reproduced"
    assert observer["choices-exponential"].measures["least"] > 0  # as that claim's caveat says


def lapsing_luce(gap, rng):
    """Luce's rule with a narrow bell and no floor, but a guess in a fifth of the trials."""
    appeal = luce(kernels.gaussian, 25, 0)(gap, rng)
    return np.where(rng.random((len(gap), 1)) < 0.2, rng.random(gap.shape), appeal)


@pytest.mark.control("choices-luce")
def test_luces_rule_does_not_lose_only_because_its_chooser_lapses(judge, observer):
    judge(world(lapsing_luce, 40_000), observer)


@pytest.mark.control("choices-exponential")
def test_a_bell_is_not_taken_for_an_exponential(judge, shepard, bell):
    judge(shepard, bell)


@pytest.mark.control("choices-near-bound")
def test_a_kernel_may_lie_near_the_bound_and_yet_no_nearer_than_random_ones(judge, shepard, bell):
    judge(bell, shepard)
    blurred = world(luce(kernels.linear, 180, 0.01))["choices-near-bound"]
    assert claims.load()["choices-near-bound"].verdict(blurred) == "not reproduced"


def test_one_chooser_must_lie_far_from_the_bound_under_both_families():
    def verdict(*far):
        """Each of `far` is a chooser and a family whose random kernels all lie nearer than it."""
        names, families = ["a", "b"], ["pieces", "sigmoid"]
        fits = pd.DataFrame({"chooser": names, "kernel": "linear", "inside_bound": 0.1})
        null = pd.DataFrame(
            {"chooser": name, "family": family, "inside_bound": 0 if (name, family) in far else 1}
            for name in names
            for family in families * 40
        ).assign(kernel="linear")
        found = evidence._near_bound({"fits": fits, "choosers": fits.assign(unit=""), "null": null})
        return claims.load()["choices-near-bound"].verdict(found)

    assert verdict(("a", "pieces"), ("a", "sigmoid")) == "not reproduced"
    assert verdict(("a", "pieces"), ("b", "sigmoid")) == "inconclusive"


@pytest.mark.control("ratings-floor")
def test_ratings_that_fall_ever_more_slowly_have_not_levelled_off(judge):
    tones = np.arange(25.0)
    distance = np.abs(tones[:, None] - tones)
    jitter = np.random.default_rng(0).uniform(0, 0.05, distance.shape)

    def rated(similarity):
        slopes = behaviour.analyse_ratings("pitch", tones, {"model": similarity + jitter}, 0)[
            "slopes"
        ]
        return {"ratings-floor": evidence.on_ratings(slopes)}

    judge(rated(kernels.linear(distance, 10, 0.2)), rated(kernels.exponential(distance, 15)))
