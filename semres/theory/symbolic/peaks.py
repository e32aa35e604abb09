"""Where generalization peaks, its limit for many items, and what noise allows."""

import mpmath
import sympy as sp

from semres.theory.symbolic.n_items import s
from semres.theory.symbolic.rules import Step, b, j, luce, n, noise, q, require_zero, u, u1, u2

x, depth = sp.symbols("x L", positive=True)


def _binomial(count: sp.Expr, inside: sp.Expr) -> sp.Expr:
    return sp.binomial(count, inside) * b**inside * (1 - b) ** (count - inside)


def slope_identity() -> tuple[Step, Step]:
    """Both sides of (1 - b)·dp_S/db = n·(p_I - p_S), for the term in c_j, over its weight in p_S."""
    in_s, in_i = _binomial(n, j), _binomial(n - 1, j - 1)
    left = sp.expand(sp.simplify((1 - b) * in_s.diff(b) / in_s))
    right = sp.expand(n * (sp.simplify(sp.combsimp(in_i / in_s)) - 1))
    require_zero(left - right, "The slope identity")
    return Step(r"(1-b)\,P_j'/P_j", None, left), Step(r"n\,(Q_j - P_j)/P_j", None, right)


def many_items(integrand: Step, p_i: Step) -> tuple[Step, Step]:
    """The limits of Theorem 3's scores at b = x/n, from J_n and p_I as that chapter derived them."""

    def limit(expression: sp.Expr) -> sp.Expr:
        scaled = sp.expand(
            expression.subs(q, 1 - b).subs(b, x / n), power_base=False, multinomial=False
        )
        return sp.factor(sum(sp.limit(term, n, sp.oo) for term in sp.Add.make_args(scaled)))

    return (
        Step(r"p_S^\infty", None, sp.Integral(limit(integrand.value), (s, 0, 1))),
        Step(r"p_I^\infty", None, limit(p_i.value)),
    )


def limiting_peak(p_s: Step, p_i: Step) -> tuple[Step, Step]:
    """The x at which the limiting p_S peaks, and its value there."""
    integrand = p_s.value.function
    gain = sp.integrate(sp.simplify(integrand.diff(x) + integrand), (s, 0, 1))
    require_zero(gain - p_i.value, "dp_S/dx = p_I - p_S in the limit")
    gap = sp.lambdify(x, p_s.value - p_i.value, "mpmath")
    best = sp.Float(mpmath.findroot(gap, 1), 7)
    return Step(r"\lim n\,b^*", None, best), Step(r"\lim p_S^*", None, p_i.value.subs(x, best))


def noise_bound() -> tuple[Step, Step]:
    """The most that Luce's rule can give an item, and the proof that it can give no more."""
    mine, shortfall, excess, rivals = sp.symbols("g a e r", positive=True)
    bound = luce(sp.Integer(1), rivals * noise)
    margin = sp.factor(bound - luce(mine, rivals * noise + excess))
    top, bottom = sp.fraction(margin)
    margin = sp.expand(top.subs(mine, 1 - shortfall)) / bottom
    if not margin.is_positive:
        raise ArithmeticError(f"The bound's margin {margin} is not plainly positive")
    return Step(r"\text{bound}", None, bound.subs(rivals, n - 1)), Step(
        r"\text{bound} - D", None, margin
    )


def vanishing_errors() -> tuple[Step, Step]:
    """Upper bounds on 1 - p_S and 1 - p_I for the kernel exp(-L·u), whose floor is Δ = exp(-L).

    A wrong item's chance is below its similarity over the right item's.
    """
    ratio = sp.exp(-depth * u2) / sp.exp(-depth * u1)
    setups = (
        n * (n - 1) * sp.Integral(ratio, (u2, u1, sp.oo), (u1, 0, 1)),
        (n - 1) * sp.Integral(sp.exp(-depth * u), (u, 0, sp.oo)),
    )
    first, second = (
        Step(name, setup, sp.factor(setup.doit()))
        for name, setup in zip(("E_S", "E_I"), setups, strict=True)
    )
    return first, second
