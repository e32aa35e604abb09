import mpmath
import numpy as np
import pytest
import sympy as sp

from oracles import brute_force, circle_steps
from semres import InputError, theory
from semres.scoring import homogeneous, kernels
from semres.theory.symbolic import any_kernel, n_items, paper, peaks, rules, two_items
from semres.theory.symbolic.compare import agree
from semres.theory.symbolic.rules import b, n, noise, q
from semres_book.theorems.any_kernel import scores_at_peaks


def test_the_noisy_step_formula_equals_the_function_and_brute_force():
    derived = any_kernel.step_scores(rules.step_kernel(noise))
    d, at = circle_steps(8), {b: 3 / 8, q: 5 / 8, noise: 0.2}
    values = [float(score.value.subs(n, 4).doit().subs(at)) for score in derived]
    assert values == pytest.approx(list(vars(theory.step(3 / 8, 4, 0.2)).values()), abs=1e-14)
    assert values == pytest.approx(brute_force(np.where(d <= 1, 1, 0.2), d, 4))
    two = two_items.over_probes("", any_kernel.for_count(derived[0], 2))
    agree(two, paper.EQ_5, "")
    with pytest.raises(ArithmeticError):
        agree(two, paper.EQ_3, "")


def test_the_best_match_of_a_noisy_step_is_theorem_3_and_equals_brute_force():
    derived = any_kernel.best_match_scores(rules.step_kernel(noise))
    agree(derived[0], any_kernel.step_scores(rules.step_kernel())[0].value, "")
    agree(derived[1], paper.EQ_8, "")
    d, at = circle_steps(8), {b: 3 / 8, q: 5 / 8}
    values = [float(score.value.subs(n, 4).doit().subs(at)) for score in derived]
    assert values == pytest.approx(brute_force(np.where(d <= 1, 1, 0.2), d, 4, rule="best"))
    with pytest.raises(ArithmeticError):
        any_kernel.best_match_scores(rules.step_kernel(1))


@pytest.mark.parametrize("count", [1, 2, 5, 10_000])
@pytest.mark.parametrize("mass", [0, 1e-12, 0.3, 1])
def test_linear_equals_the_derived_integrals(count, mass):
    phi, t = any_kernel.phi, any_kernel.t
    expected = []
    for score in any_kernel.linear_scores(rules.linear_kernel()):
        (integral,) = score.value.atoms(sp.Integral)
        with mpmath.workdps(30):
            at = mpmath.mpf(mass), 1 - mpmath.mpf(mass), count
            f = sp.lambdify([phi, t, b, q, n], integral.function, "mpmath")
            area = mpmath.quad(
                lambda x, f=f, at=at: f(-mpmath.expm1(-x) / x, x, *at),
                [0, 1e-4, 1e-3, 1e-2, 0.1, 1, 10, 80],
            )
            expected.append(
                float(area + sp.lambdify([b, q, n], score.value - integral, "mpmath")(*at))
            )
    assert list(vars(theory.linear(mass, count)).values()) == pytest.approx(expected, rel=1e-9)


def test_the_exponential_formulas_equal_the_computed_scores():
    at = {noise: 0.05, any_kernel.decay: 0.2}
    computed = homogeneous.of_kernel(kernels.exponential, 0.1, 2, 0.05)
    assert computed.p_i == pytest.approx(
        float(any_kernel.exponential_identification().value.subs(at)), abs=1e-6
    )
    farther, at = any_kernel.exponential_beyond(), at | {rules.u: 0.3, any_kernel.t: 2}
    assert float(farther.value.subs(at)) == pytest.approx(float(farther.setup.subs(at).evalf()))


@pytest.mark.parametrize("count, floor", [(2, 0), (3, 0.3), (50, 0), (50, 0.01), (2000, 0.5)])
def test_the_best_resolution_is_the_peak_and_the_scores_meet_there(count, floor):
    best, grid = theory.best_resolution(count, floor), np.geomspace(1e-5, 1, 1500)
    assert best.p_s >= theory.step(grid, count, floor).p_s.max() - 1e-13
    assert best.p_s == pytest.approx(best.p_i, rel=1e-9)
    assert best.p_s <= 1 / (1 + (count - 1) * floor)


@pytest.mark.parametrize("arguments", [(1,), (2, 1), ([2, 3],), (2, -0.1)])
def test_a_peak_that_does_not_exist_is_refused(arguments):
    with pytest.raises(InputError):
        theory.best_resolution(*arguments)


def test_the_derived_limits_match_the_reference_values_and_a_large_n():
    g = rules.step_kernel()
    integrand = n_items.as_integral(n_items.count_inside("", n_items.some_inside(g).value))
    x, p_s = (
        float(s.value)
        for s in peaks.limiting_peak(*peaks.many_items(integrand, n_items.identification(g)))
    )
    assert (x, p_s) == pytest.approx((1.50286, 0.51735), abs=1e-5)
    best = theory.best_resolution(100_000)
    assert (100_000 * best.b, best.p_s) == pytest.approx((x, p_s), abs=1e-4)


def test_the_scores_meet_at_the_peak_only_where_the_proof_applies():
    table = scores_at_peaks(0.05)
    assert ((table.p_S - table.p_I).abs() < 1e-4).tolist() == [True, True, False, False, False]
    assert tuple(table.loc[2, ["p_S", "p_I"]]) == pytest.approx((0.741, 0.762), abs=1e-3)


def test_the_term_of_a_tied_group_equals_the_integral_that_it_stands_for():
    group = any_kernel.tied_group()
    assert sp.expand(group.setup.subs(n, 4).doit() - sp.cancel(group.value.subs(n, 4))) == 0
