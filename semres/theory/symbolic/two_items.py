"""Two-item scores of any kernel with a resolution: Theorems 1 and 2 and Proposition 1."""

import sympy as sp

from semres.theory.symbolic.rules import Kernel, Step, b, evaluate, luce, mean_b, u, u1, u2, var_b


def both_outside(g: Kernel) -> Step:
    """The share of p_S from draws with neither item within the resolution. Item 1 is nearer."""
    choice = luce(g.far(u1), g.far(u2))
    return evaluate(r"S_{\text{none}}", 2 * sp.Integral(choice, (u2, u1, 1), (u1, b, 1)))


def one_inside(g: Kernel) -> Step:
    """The share of p_S from draws with only the nearer item within the resolution."""
    choice = luce(g.near(u1), g.far(u2))
    return evaluate(r"S_{\text{one}}", 2 * sp.Integral(choice, (u2, b, 1), (u1, 0, b)))


def both_inside(g: Kernel) -> Step:
    """The share of p_S from draws with both items within the resolution."""
    choice = luce(g.near(u1), g.near(u2))
    # Measured from the edge, v = 1 - u/b, all quantities are positive and no logarithm is complex.
    v1, v2 = sp.symbols("v_1 v_2", positive=True)
    from_edge = sp.simplify(choice.subs({u1: b * (1 - v1), u2: b * (1 - v2)}))
    inner = sp.simplify(sp.integrate(from_edge * b, (v2, 0, v1)))
    value = sp.simplify(2 * sp.integrate(inner * b, (v1, 0, 1)))
    return Step(r"S_{\text{both}}", 2 * sp.Integral(choice, (u2, u1, b), (u1, 0, b)), value)


def rival_inside(g: Kernel) -> Step:
    """The share of p_I from draws with the other item within the resolution."""
    return evaluate(r"I_{\text{in}}", sp.Integral(luce(g.near(0), g.near(u)), (u, 0, b)))


def rival_outside(g: Kernel) -> Step:
    """The share of p_I from draws with the other item beyond it."""
    return evaluate(r"I_{\text{out}}", sp.Integral(luce(g.near(0), g.far(u)), (u, b, 1)))


def total(name: str, *parts: Step) -> Step:
    """Add the cases, and collect powers of b."""
    added = sp.expand(sum(part.value for part in parts))
    return Step(name, None, sp.collect(added, b, sp.factor))


def generalization(g: Kernel) -> Step:
    """p_S for one probe, from its three cases."""
    return total("p_S", both_outside(g), one_inside(g), both_inside(g))


def identification(g: Kernel) -> Step:
    """p_I for one probe, from its two cases."""
    return total("p_I", rival_inside(g), rival_outside(g))


def over_probes(name: str, one_probe: Step) -> Step:
    """Average a polynomial in b of degree at most 2 over probes."""
    moments = [1, mean_b, mean_b**2 + var_b]
    terms = sp.Poly(one_probe.value, b).terms()
    return Step(name, None, sum(sp.factor(weight) * moments[power] for (power,), weight in terms))
