"""Eqs. 1 to 4 of the second paper, for one attribute and, where a sum is needed, a few of each."""

from dataclasses import dataclass

import sympy as sp

from semres.theory.symbolic.rules import Step, require_zero

prior = sp.Symbol("P(c)", positive=True)
own = sp.Symbol(r"P(z \mid c)", positive=True)
rivals = sp.Symbol("S", positive=True)  # the sum over other concepts of P(ĉ)·P(z|ĉ)
odds = sp.Symbol(r"e^{\operatorname{RoA}_2}", positive=True)
EQ_2 = sp.log(own / rivals)
EQ_4_LINE_2 = prior * own / (prior * own + rivals)


def marginal(concepts: int = 3, attributes: int = 3) -> Step:
    """Eq. 1 and Eq. 4's second line, from the joint P(c)·P(z|c)·P(X|z) of a chain c → z → X."""
    p = sp.symbols(f"p:{concepts}", positive=True)
    given_c = sp.Matrix(
        concepts, attributes, sp.symbols(f"l:{concepts}:{attributes}", positive=True)
    )
    x_given = sp.symbols(f"x:{attributes}", positive=True)
    joint = sp.Matrix(concepts, attributes, lambda c, z: p[c] * given_c[c, z] * x_given[z])
    stated = 0
    for z in range(attributes):
        others = sum(p[c] * given_c[c, z] for c in range(1, concepts))
        c_given_z = EQ_4_LINE_2.subs({prior: p[0], own: given_c[0, z], rivals: others})
        stated += sp.cancel(c_given_z * sum(joint[:, z])) / sum(joint)
    require_zero(sp.together(sum(joint[0, :]) / sum(joint) - stated), "Eq. 1")
    return Step(
        r"\checkmark\ P(c \mid X) = \sum_z P(c \mid z) \, P(z \mid X), \quad P(c \mid z)",
        None,
        EQ_4_LINE_2,
    )


def with_roa() -> Step:
    """P(c|z) in terms of Eq. 2: the logistic function of RoA + log P(c)."""
    (solved,) = sp.solve(sp.exp(EQ_2) - odds, own)
    return Step(r"P(c \mid z)", None, sp.cancel(EQ_4_LINE_2.subs(own, solved)))


def follows_from_the_joint(concepts: int = 3) -> bool:
    """Whether Eq. 1 holds, and Bayes's rule makes P(c|z) the logistic function of Eq. 2 + log P(c)."""
    p = sp.symbols(f"p:{concepts}", positive=True)
    given_c = sp.symbols(f"l:{concepts}", positive=True)
    joint = [p[c] * given_c[c] for c in range(concepts)]
    symbols = {prior: p[0], own: given_c[0], rivals: sum(joint[1:])}
    logistic = 1 / (1 + sp.exp(-EQ_2) / prior)
    for stated in (logistic, EQ_4_LINE_2):
        if sp.cancel(joint[0] / sum(joint) - stated.subs(symbols)) != 0:
            return False
    try:
        marginal(concepts)
    except ArithmeticError:
        return False
    return True


def eq_3() -> sp.Expr:
    """The right side of Eq. 3, which the paper calls proportional to Eq. 2."""
    return sp.log(own / (1 - EQ_4_LINE_2))


def eq_4_line_3() -> sp.Expr:
    """One attribute's term in Eq. 4's third line, which the paper calls proportional to the second's."""
    return prior * sp.exp(EQ_2)


def constant_ratios() -> dict[str, bool]:
    """Whether each pair said to be proportional has one ratio for all attributes. RoA is a logarithm."""
    ratios = {"Eq. 3": sp.exp(eq_3()) / sp.exp(EQ_2), "Eq. 4": eq_4_line_3() / EQ_4_LINE_2}
    return {name: not sp.cancel(ratio).free_symbols for name, ratio in ratios.items()}


def third_line() -> Step:
    """What Eq. 4's third line leaves out of P(c|z)."""
    return Step(
        r"\frac{P(c \mid z)}{P(c) \, e^{\operatorname{RoA}_2}}",
        None,
        sp.cancel(with_roa().value / (prior * odds)),
    )


def second_form() -> Step:
    """Eq. 3's right side minus Eq. 2. It is log P(z), which differs between attributes."""
    gap = sp.log(sp.cancel(sp.exp(eq_3()) / sp.exp(EQ_2)))
    return Step(r"\operatorname{RoA}_3 - \operatorname{RoA}_2", None, gap)


@dataclass(frozen=True)
class Reversal:
    """Two quantities said to be proportional, each for the same two things."""

    exact: tuple[sp.Expr, ...]
    other: tuple[sp.Expr, ...]

    @property
    def reversed(self) -> bool:
        """Whether they order the two things in opposite ways."""
        return bool((self.exact[0] - self.exact[1]) * (self.other[0] - self.other[1]) < 0)


def reversals(likelihood: sp.Matrix, evidence: sp.Matrix) -> dict[str, Reversal]:
    """Under equal priors: the first concept's first two attributes, and the first two concepts."""
    share = sp.Rational(1, likelihood.rows)

    def at(expression: sp.Expr, c: int, z: int) -> sp.Expr:
        others = share * (sum(likelihood[:, z]) - likelihood[c, z])
        return expression.subs({prior: share, own: likelihood[c, z], rivals: others})

    def summed(expression: sp.Expr) -> tuple[sp.Expr, ...]:
        return tuple(
            sum(at(expression, c, z) * evidence[z] for z in range(likelihood.cols)) for c in (0, 1)
        )

    first, second = (tuple(at(sp.exp(roa), 0, z) for z in (0, 1)) for roa in (EQ_2, eq_3()))
    return {
        "Eq. 3": Reversal(first, second),
        "Eq. 4": Reversal(summed(EQ_4_LINE_2), summed(eq_4_line_3())),
    }
