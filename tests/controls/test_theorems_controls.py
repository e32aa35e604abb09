"""For a theorem, the true world has the paper's formula, and the false one a subtle misprint."""

from functools import cache

import numpy as np
import pytest
import sympy as sp

from semres import theory
from semres.scoring import kernels, spaces
from semres.theory.symbolic import n_items, paper, rules, two_items
from semres.theory.symbolic.rules import b, k, mean_b, n, noise, var_b
from semres_book.theorems import dimensions, evidence
from semres_book.theorems.simulated_checks import compare, linear_decay
from settings import method, parameters

TRIALS = 20_000
STEP, NOISY, LINEAR = rules.step_kernel(), rules.step_kernel(noise), rules.linear_kernel()


@cache
def derived(kernel):
    return two_items.generalization(kernel), two_items.identification(kernel)


@cache
def derived_for_any_n():
    return n_items.generalization(STEP), n_items.identification(STEP)


def simulated(space, kernel=kernels.step, predict=theory.step, **grid):
    return compare([space], kernel, predict, [0.2, 0.6], TRIALS, 0, **grid)


def first(kernel=STEP, predict=theory.step):
    scores = [two_items.over_probes("", score) for score in derived(kernel)]
    return evidence.theorem_1(*scores, simulated(spaces.GAUSSIAN, predict=predict), TRIALS)


def second():
    scores = [two_items.over_probes("", score) for score in derived(NOISY)]
    return evidence.theorem_2(*scores, simulated(spaces.SEGMENT, noise=[0.3]), TRIALS)


def third(masses=(0.02, 0.1)):
    return evidence.theorem_3(
        *derived_for_any_n(), simulated(spaces.SEGMENT, n=[4]), TRIALS, masses
    )


def linear():
    table = simulated(spaces.CIRCLE, kernels.linear, linear_decay)
    return evidence.proposition_1(*derived(LINEAR), table, TRIALS)


@pytest.fixture
def misprinted(monkeypatch):
    """A chapter's evidence, had the paper printed another formula under this name."""

    def found(chapter, name, formula):
        with monkeypatch.context() as patch:
            patch.setattr(paper, name, formula)
            return chapter()

    return found


@pytest.mark.control("theorem-1")
@pytest.mark.parametrize("name, wrong", [("EQ_3", paper.EQ_3 + var_b), ("EQ_4", 1 - mean_b**2 / 2)])
def test_theorem_1_fails_on_a_misprint(judge, misprinted, name, wrong):
    judge(first(), misprinted(first, name, wrong))


@pytest.mark.control("theorem-1")
def test_theorem_1_fails_if_only_the_simulation_disagrees(judge):
    judge(first(), first(predict=lambda mass, count, floor: theory.step(mass.mean())))


@pytest.mark.control("best-resolution")
def test_a_fading_kernel_does_not_peak_at_one_half(judge):
    judge(first(), first(LINEAR))


@pytest.mark.control("theorem-2")
@pytest.mark.parametrize(
    "name, wrong", [("EQ_5", paper.EQ_5.subs(var_b, 0)), ("EQ_6", (2 - mean_b) / (2 + 2 * noise))]
)
def test_theorem_2_fails_on_a_misprint_that_is_right_in_a_special_case(
    judge, misprinted, name, wrong
):
    judge(second(), misprinted(second, name, wrong))


@pytest.mark.control("theorem-3")
@pytest.mark.parametrize(
    "name, wrong",
    [
        ("EQ_7", 1 / n + sp.Sum(((1 - b) ** (n - k) - (1 - b) ** n) / k, (k, 1, n))),
        ("EQ_8", (1 - (1 - b) ** (n - 1)) / (n * b)),
    ],
)
def test_theorem_3_fails_on_an_index_that_is_off_by_one(judge, misprinted, name, wrong):
    judge(third(), misprinted(third, name, wrong))


@pytest.mark.control("one-over-n")
def test_the_limit_fails_on_a_misprint_that_is_nearly_right_for_narrow_kernels(judge, misprinted):
    judge(third(), misprinted(third, "LARGE_N", (1 - b) / b))


@pytest.mark.control("more-items")
def test_wide_kernels_only_lose_from_more_items(judge):
    judge(third(), third(masses=(0.5, 0.7)))


@pytest.mark.control("proposition-1")
@pytest.mark.parametrize("name", ["EQ_9_S", "EQ_9_I"])
def test_proposition_1_fails_on_a_rounded_constant(judge, misprinted, name):
    rounded = getattr(paper, name).subs(sp.log(2), sp.Rational(693, 1000))
    judge(linear(), misprinted(linear, name, rounded))


def cut_off(share_left):
    """Beyond the resolution, one kernel keeps this share of its similarity."""
    shown = {
        evidence.UNLIMITED: lambda d: kernels.exponential(d, 0.06),
        "step kernel": lambda d: kernels.step(d, 0.2, 0.05),
        "cut off": lambda d: kernels.exponential(d, 0.06) * np.where(d <= 0.2, 1, share_left),
    }
    return evidence.decision(shown, parameters("introduction"))


@pytest.mark.control("decision")
def test_a_kernel_that_only_looks_cut_off_still_chooses_well(judge):
    judge(cut_off(0), cut_off(1e-6))


@cache
def on_tori(kernel):
    curves = dimensions.curves(3, kernel)
    return dimensions.evidence(curves, dimensions.at_one_resolution(3, 0.31, kernel))


def shepard(distance, resolution, _):
    """Unlimited precision: however far two items are, the nearer is the more similar."""
    return np.exp(-distance / np.maximum(resolution, 0.2))


@pytest.mark.control("dimensions-curve")
def test_the_step_kernels_one_curve_is_not_taken_for_a_shift(judge):
    judge(on_tori(method("dimensions").kernel), on_tori(kernels.step))


@pytest.mark.control("dimensions-generalization", "dimensions-fixed")
def test_without_a_resolution_more_dimensions_raise_generalization(judge):
    judge(on_tori(method("dimensions").kernel), on_tori(shepard))
