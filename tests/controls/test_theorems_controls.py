"""The true world has the paper's formula, and the false one a subtle misprint of it."""

from functools import cache

import pytest
import sympy as sp

from semres import theory
from semres.scoring import kernels, spaces
from semres.theory.symbolic import n_items, paper, rules, two_items
from semres.theory.symbolic.rules import b, k, mean_b, n, noise, var_b
from semres_book.theorems.proposition_1 import evidence as proposition_1
from semres_book.theorems.simulated_checks import compare, linear_decay
from semres_book.theorems.theorem_1 import evidence as theorem_1
from semres_book.theorems.theorem_2 import evidence as theorem_2
from semres_book.theorems.theorem_3 import evidence as theorem_3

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
    return theorem_1.evidence(*scores, simulated(spaces.GAUSSIAN, predict=predict), TRIALS)


def second():
    scores = [two_items.over_probes("", score) for score in derived(NOISY)]
    return theorem_2.evidence(*scores, simulated(spaces.SEGMENT, noise=[0.3]), TRIALS)


def third(masses=(0.02, 0.1)):
    return theorem_3.evidence(
        *derived_for_any_n(), simulated(spaces.SEGMENT, n=[4]), TRIALS, masses
    )


def linear():
    table = simulated(spaces.CIRCLE, kernels.linear, linear_decay)
    return proposition_1.evidence(*derived(LINEAR), table, TRIALS)


@pytest.fixture
def misprinted(monkeypatch):
    """A chapter's evidence, had the paper printed another formula under this name."""

    def evidence(chapter, name, formula):
        with monkeypatch.context() as patch:
            patch.setattr(paper, name, formula)
            return chapter()

    return evidence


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
