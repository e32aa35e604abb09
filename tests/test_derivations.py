import subprocess
import sys

import mpmath
import numpy as np
import pytest
import sympy as sp

from semres import InputError, theory
from semres.theory.symbolic import n_items, paper, rules, two_items
from semres.theory.symbolic.compare import agree
from semres.theory.symbolic.rules import b, j, k, mean_b, n, noise, q, var_b

STEP, NOISY, LINEAR = rules.step_kernel(), rules.step_kernel(noise), rules.linear_kernel()
EDGES = [0, 1e-12, 1e-5, 0.3, 1 - 1e-9, 1]


@pytest.fixture(scope="module")
def derived():
    inside = n_items.count_inside("L", n_items.some_inside(STEP).value)
    integrand = n_items.as_integral(inside)
    return {
        "EQ_3": two_items.over_probes("", two_items.generalization(STEP)),
        "EQ_4": two_items.over_probes("", two_items.identification(STEP)),
        "EQ_5": two_items.over_probes("", two_items.generalization(NOISY)),
        "EQ_6": two_items.over_probes("", two_items.identification(NOISY)),
        "EQ_7": n_items.generalization(STEP),
        "EQ_8": n_items.identification(STEP),
        "EQ_9_S": two_items.generalization(LINEAR),
        "EQ_9_I": two_items.identification(LINEAR),
        "LEMMA_2_LEFT": inside,
        "LEMMA_2_RIGHT": n_items.solve_recurrence(integrand, n_items.recurrence(integrand)),
        "LARGE_N": n_items.many_items(n_items.identification(STEP)),
    }


WRONG = [
    ("EQ_3", paper.EQ_3 + var_b),
    ("EQ_4", 1 - mean_b),
    ("EQ_5", paper.EQ_5.subs(noise, noise**2)),
    ("EQ_6", paper.EQ_6.subs(noise, 0)),
    ("EQ_7", 1 / n + sp.Sum(((1 - b) ** (n - k) - (1 - b) ** n) / k, (k, 1, n))),
    ("EQ_7", 1 / n + sp.Sum(((1 - b) ** (n - k) - (1 - b) ** n) / k, (k, 2, n - 1))),
    ("EQ_7", paper.EQ_7 + (n - 1) * (n - 2) * (n - 3) * (n - 4) * b),  # right for n up to 4
    ("EQ_8", (1 - (1 - b) ** (n - 1)) / (n * b)),
    ("EQ_9_S", paper.EQ_9_S.subs(sp.log(2), sp.Rational(693147, 10**6))),
    ("EQ_9_I", 1 - b / 2),
    ("LEMMA_2_LEFT", sp.Sum(sp.binomial(n, j) * b**j * (1 - b) ** (n - j) / j**2, (j, 1, n))),
    ("LEMMA_2_RIGHT", sp.Sum((1 - b) ** (n - j) / j, (j, 1, n))),
    ("LARGE_N", 1 / (2 * b)),
]


@pytest.mark.parametrize("name, wrong", WRONG)
def test_each_comparison_accepts_the_paper_and_rejects_a_wrong_formula(derived, name, wrong):
    agree(derived[name], getattr(paper, name), name)
    with pytest.raises(ArithmeticError, match="does not hold"):
        agree(derived[name], wrong, name)


def test_a_wrong_kernel_does_not_derive_the_theorem():
    with pytest.raises(ArithmeticError):
        agree(two_items.over_probes("", two_items.generalization(LINEAR)), paper.EQ_3, "")


@pytest.mark.parametrize(
    "summand", [q ** (n - j) / j, (q ** (n - j) - q**n) / j**2, (1 - q**j) / j]
)
def test_the_induction_rejects_a_wrong_sum(summand):
    integrand = n_items.as_integral(n_items.count_inside("L", n_items.some_inside(STEP).value))
    with pytest.raises(ArithmeticError):
        n_items.prove_by_induction(
            sp.Sum(summand, (j, 1, n)), integrand, n_items.recurrence(integrand)
        )


def test_no_derivation_reads_the_papers_formulas():
    code = "import sys; from semres.theory.symbolic import two_items, n_items; print(*sys.modules)"
    assert "symbolic.paper" not in subprocess.check_output([sys.executable, "-c", code], text=True)


@pytest.mark.parametrize("mass", EDGES)
@pytest.mark.parametrize("floor", [0, 1e-9, 0.3, 1])
def test_two_item_functions_equal_the_derived_formulas(derived, mass, floor):
    at = {b: mass, mean_b: mass, var_b: 0, noise: floor}
    found = [*vars(theory.step(mass, noise=floor)).values(), *vars(theory.linear(mass)).values()]
    expected = [
        float(derived[name].value.subs(at)) for name in ("EQ_5", "EQ_6", "EQ_9_S", "EQ_9_I")
    ]
    assert found == pytest.approx(expected, abs=1e-14)


@pytest.mark.parametrize("mass", EDGES)
@pytest.mark.parametrize("count", [1, 2, 7, 10_000])
def test_step_equals_the_derived_formulas_in_high_precision(derived, mass, count):
    with mpmath.workdps(80):
        near = min(
            max(mpmath.mpf(mass), mpmath.mpf(1e-40)), 1 - mpmath.mpf(1e-40)
        )  # the formulas have 0/0
        formulas = sp.lambdify([b, q, n], [derived["EQ_7"].value, derived["EQ_8"].value], "mpmath")
        expected = [float(value) for value in formulas(near, 1 - near, count)]
    assert list(vars(theory.step(mass, count)).values()) == pytest.approx(
        expected, rel=1e-10, abs=0
    )


def test_step_broadcasts_over_all_its_arguments():
    grid = theory.step([[0.1], [0.6]], n=[2, 5, 9], noise=[[0], [0.2]])
    assert grid.p_s.shape == (2, 3)
    assert grid.p_i[1, 2] == pytest.approx(theory.step(0.6, 9, 0.2).p_i)


@pytest.mark.parametrize(
    "arguments",
    [(1.2,), (-0.1,), (np.nan,), ("x",), (0.5, 0), (0.5, 2.5), (0.5, 2, 2), ([0, 1], [2, 3, 4])],
)
def test_step_refuses_values_out_of_range(arguments):
    with pytest.raises(InputError):
        theory.step(*arguments)
