import math

import mpmath
import numpy as np
import pandas as pd
import pytest
import sympy as sp

import semres
from oracles import brute_force, circle_steps
from semres import InputError, theory
from semres.experiments import beyond, dimensions
from semres.experiments.simulated_checks import agreement
from semres.scoring import homogeneous, kernels
from semres.theory.frontier import best_kernel, frontier, scores_and_slopes
from semres.theory.symbolic import any_kernel, n_items, paper, peaks, rules, two_items
from semres.theory.symbolic.compare import agree
from semres.theory.symbolic.rules import b, n, noise, q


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
    table = beyond.peaks(0.05)
    assert ((table.p_S - table.p_I).abs() < 1e-4).tolist() == [True, True, False, False, False]
    assert tuple(table.loc[2, ["p_S", "p_I"]]) == pytest.approx((0.741, 0.762), abs=1e-3)


def test_the_frontiers_objective_equals_score_and_its_gradient_is_right():
    rng = np.random.default_rng(0)
    log_g, mass = np.log(0.01) * np.sort(rng.random(7)), rng.dirichlet(np.ones(7))
    scores, slopes = scores_and_slopes(log_g, mass, 5, 0.01)
    exact = homogeneous.of_shells(np.exp(log_g)[None], mass, 5)
    assert scores == pytest.approx([exact.p_s[0], exact.p_i[0]], abs=1e-8)
    steps = [scores_and_slopes(log_g + 1e-6 * e, mass, 5, 0.01)[0] - scores for e in np.eye(7)]
    assert slopes == pytest.approx(np.transpose(steps) / 1e-6, abs=1e-6)


def test_the_frontier_matches_the_reference_values_and_its_ends():
    assert [best_kernel(2, floor).p_s for floor in (0.1, 0.01)] == pytest.approx(
        [0.717, 0.807], abs=1e-3
    )
    assert frontier(4, 0.1)[0].p_i == pytest.approx(1 / 1.3, abs=1e-6)


@pytest.mark.parametrize("count", [2, 8])
def test_no_kernel_passes_the_frontier_but_one_with_a_lower_floor_does(count):
    table, rng, d = beyond.families([count], [0.05]), np.random.default_rng(0), circle_steps(41)
    limit = table[table.kernel == "frontier"]
    profiles = 0.05 ** np.sort(rng.random((40, 21)) ** rng.lognormal(0, 1, (40, 1)))
    profiles[:, 0] = 1
    random = pd.DataFrame(vars(semres.score(g[d.astype(int)], d, count)) for g in profiles)
    assert beyond.excess(pd.concat([table[table.kernel != "frontier"], random]), limit) < 3e-4
    assert beyond.excess(beyond.families([count], [0.02]), limit) > 0.01


@pytest.mark.parametrize("count", range(1, 9))
def test_torus_balls_have_the_known_volumes(count):
    radius = 0.3 * count**0.9
    irwin_hall = sum(
        (-1) ** k * math.comb(count, k) * max(2 * radius - k, 0) ** count for k in range(count + 1)
    )
    assert homogeneous.torus(count, 1).ball_mass(radius)[0] == pytest.approx(
        irwin_hall / math.factorial(count), abs=2e-5
    )
    sphere = np.pi ** (count / 2) / math.gamma(count / 2 + 1) * 0.49**count
    assert homogeneous.torus(count, 2).ball_mass(0.49)[0] == pytest.approx(sphere, abs=2e-5)


@pytest.mark.parametrize("power", [1, 2])
def test_one_dimension_is_proposition_1(power):
    table = dimensions.scores(1, power, [0.001, 0.1, 0.31, 0.5])
    exact = theory.linear(2 * table.resolution)
    assert np.abs([table.p_s - exact.p_s, table.p_i - exact.p_i]).max() < 1e-5


@pytest.mark.parametrize("count, power", [(2, 1), (3, 2), (8, 1), (8, 2)])
def test_tori_are_within_a_thousandth_of_quasi_random_integration(count, power):
    from scipy.stats.qmc import Sobol

    gaps = Sobol(2 * count, seed=0).random_base2(19).reshape(-1, 2, count) / 2
    radius = homogeneous.torus(count, power).resolution(0.6)
    near, far = np.maximum(1e-300, 1 - np.sort(np.linalg.norm(gaps, power, axis=2)) / radius).T
    expected = (near / (near + far)).mean(), (1 / (1 + np.array([near, far]))).mean()
    assert tuple(dimensions.scores(count, power, [radius]).loc[0, ["p_s", "p_i"]]) == pytest.approx(
        expected, abs=1e-3
    )


def test_simulated_tori_agree():
    assert agreement(dimensions.simulated(3, 20_000, 0)).verdict == "agrees with"
