"""Comparison of a derived result with a stated one."""

import sympy as sp

from semres.theory.symbolic.rules import Step, b, j, n, q, require_zero


def agree(derived: Step, stated: sp.Expr, source: str) -> Step:
    """Return the stated formula for display, or raise ArithmeticError if the two differ.

    Sums with a symbolic upper limit are compared term by term, so agreement holds for every n.
    """
    summand, rest = _split((derived.value - stated).subs(b, 1 - q))
    require_zero(summand, f"Agreement of each term with {source}")
    require_zero(rest, f"Agreement with {source}")
    return Step(rf"\checkmark\ \text{{{source}:}}\quad {derived.name}", None, stated)


def same(*pairs: tuple[Step, sp.Expr]) -> bool:
    """Whether every derived result agrees with its stated one."""
    try:
        for derived, stated in pairs:
            agree(derived, stated, "the paper")
    except ArithmeticError:
        return False
    return True


def _split(expression: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    """(f, c) such that the expression is c plus the sum of f over j = 1, ..., n."""
    summand, rest = sp.Integer(0), sp.Integer(0)
    for term in sp.Add.make_args(expression):
        factor, total = term.as_independent(sp.Sum, as_Add=False)
        if not isinstance(total, sp.Sum):
            rest += term
            continue
        index, start, stop = total.limits[0]
        each = factor * total.function.subs(index, j)
        summand += each
        # Move both limits to 1 and n; SymPy's reversed sums supply the signs.
        rest += sp.Sum(each, (j, start, 0)).doit() + sp.Sum(each, (j, n + 1, stop)).doit()
    return summand, rest
