"""Scores of the noise-free step kernel for symbolic n: Lemma 2, Theorem 3 and the 1/n limit."""

import sympy as sp

from semres.theory.symbolic.rules import Kernel, Step, b, j, k, luce, n, q, require_zero, u1

s = sp.Symbol("s", positive=True)
_rest = sp.Symbol("v", positive=True)


def none_inside(g: Kernel) -> Step:
    """The share of p_S from draws whose nearest item is beyond the resolution."""
    choice = luce(g.far(u1), (n - 1) * g.far(u1), n)
    setup = sp.Integral(n * choice * (1 - u1) ** (n - 1), (u1, b, 1))
    value = sp.integrate(setup.function.subs(u1, 1 - _rest), (_rest, 0, q))
    return Step(r"S_{\text{none}}", setup, value)


def _rivals(g: Kernel) -> sp.Expr:
    """Luce's rule for an item inside, with k rivals inside and the other n - 1 - k outside."""
    return luce(g.near(u1), k * g.near(u1) + (n - 1 - k) * g.far(u1), n)


def some_inside(g: Kernel) -> Step:
    """The share of p_S from draws with the nearest item and k others within the resolution."""
    factor = n * sp.binomial(n - 1, k) * q ** (n - 1 - k) * _rivals(g)
    setup = factor * sp.Integral((b - u1) ** k, (u1, 0, b))
    return Step("S_k", setup, factor * sp.integrate(_rest**k, (_rest, 0, b)))


def count_inside(name: str, term: sp.Expr) -> Step:
    """Sum a term over k = 0, ..., n - 1, rewritten in j = k + 1, the number of items inside."""
    weight = sp.binomial(n, j) * b**j * q ** (n - j)
    ratio = sp.simplify(sp.combsimp(sp.expand_func(term.subs(k, j - 1) / weight)))
    return Step(name, None, sp.Sum(weight * ratio, (j, 1, n)))


def binomial_sum(total: sp.Sum) -> sp.Expr:
    """Evaluate a sum over j = 1, ..., n by the binomial theorem."""
    from_zero = sp.summation(total.function, (j, 0, n))
    # SymPy attaches the condition under which the infinite series would converge. A finite sum
    # is a polynomial, so the closed form holds everywhere.
    closed = sp.piecewise_fold(from_zero)
    closed = closed.args[0].expr if isinstance(closed, sp.Piecewise) else closed
    return sp.simplify(closed) - total.function.subs(j, 0)


def as_integral(inside: Step) -> Step:
    """Remove the 1/j of Lemma 2's left side with 1/j = ∫ s^(j-1) ds; return the integrand J_n."""
    summand = inside.value.function * j * s ** (j - 1)
    require_zero(sp.integrate(summand, (s, 0, 1)) - inside.value.function, "1/j = ∫ s^(j-1) ds")
    setup = sp.Sum(summand, (j, 1, n))
    return Step("J_n", setup, sp.together(binomial_sum(setup)))


def recurrence(integrand: Step) -> Step:
    """L_{n+1} - q·L_n, where L_n is the integral of J_n over s from 0 to 1."""
    base = sp.Symbol("w", positive=True)
    difference = integrand.value.subs(n, n + 1) - q * integrand.value
    in_base = sp.simplify(difference.subs(s, (base - q) / b))  # w = q + bs runs from q to 1
    setup = sp.Integral(in_base.subs(base, q + b * s), (s, 0, 1))
    return Step("L_{n+1} - q L_n", setup, sp.together(sp.integrate(in_base / b, (base, q, 1))))


def solve_recurrence(integrand: Step, increment: Step) -> Step:
    """Unroll L_{n+1} = q·L_n + increment, and prove the result by induction."""
    summand = q ** (n - j) * increment.value.subs(n, j - 1)
    solution = sp.Sum(sp.together(sp.expand(summand * j)) / j, (j, 1, n))
    prove_by_induction(solution, integrand, increment)
    return Step("L_n", None, solution)


def prove_by_induction(candidate: sp.Sum, integrand: Step, increment: Step) -> None:
    """Check that a sum over 1, ..., n starts as L_n does and obeys its recurrence."""
    first = sp.integrate(sp.simplify(integrand.value.subs(n, 1)), (s, 0, 1))
    require_zero((candidate.subs(n, 1).doit() - first).subs(b, 1 - q), "The case n = 1")
    index, summand = candidate.variables[0], candidate.function
    require_zero(summand.subs(n, n + 1) - q * summand, "Cancellation of the first n terms")
    require_zero(summand.subs(n, n + 1).subs(index, n + 1) - increment.value, "The induction step")


def rivals_inside(g: Kernel) -> Step:
    """The share of p_I from draws with k of the n - 1 rivals within the resolution."""
    return Step("I_k", None, sp.binomial(n - 1, k) * b**k * q ** (n - 1 - k) * _rivals(g))


def sum_identification(counted: Step) -> Step:
    """Evaluate the sum for p_I."""
    value = sp.together(sp.simplify(binomial_sum(counted.value).subs(b, 1 - q)))
    return Step("p_I", counted.value, sp.simplify(value * (1 - q)) / b)


def generalization(g: Kernel) -> Step:
    """p_S for one probe: the steps above, in order."""
    integrand = as_integral(count_inside("L_n", some_inside(g).value))
    solution = solve_recurrence(integrand, recurrence(integrand))
    return Step("p_S", None, none_inside(g).value + solution.value)


def identification(g: Kernel) -> Step:
    """p_I for one probe: the steps above, in order."""
    return sum_identification(count_inside("p_I", rivals_inside(g).value))


def many_items(p_i: Step) -> Step:
    """The limit of n·p_I. Writing q = 1/(1 + y) with y > 0 tells SymPy that q < 1."""
    y = sp.Symbol("y", positive=True)
    limit = sp.limit((n * p_i.value).subs(q, 1 / (1 + y)), n, sp.oo)
    return Step(r"\lim_{n\to\infty} n\,p_I", None, sp.simplify(limit.subs(y, 1 / q - 1)))
