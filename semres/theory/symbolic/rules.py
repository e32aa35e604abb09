"""What every derivation starts from: the decision rule, the kernels, and the symbols."""

from dataclasses import dataclass

import sympy as sp

b = sp.Symbol("b", positive=True)
q = sp.Symbol("q", positive=True)  # 1 - b, as one symbol so that SymPy knows it is positive
noise = sp.Symbol("Delta", positive=True)
u, u1, u2 = sp.symbols("u u_1 u_2", positive=True)
n, j = sp.symbols("n j", positive=True, integer=True)
k = sp.Symbol("k", nonnegative=True, integer=True)
mean_b = sp.Symbol(r"\langle b \rangle", positive=True)
var_b = sp.Symbol(r"\operatorname{Var}(b)", nonnegative=True)


@dataclass(frozen=True)
class Step:
    """One line of a derivation: a name, the expression that was set up, and what it came to."""

    name: str
    setup: sp.Expr | None
    value: sp.Expr

    def _repr_latex_(self) -> str:
        sides = [
            sp.latex(side, ln_notation=True)
            for side in (self.setup, self.value)
            if side is not None
        ]
        return rf"$\displaystyle {self.name} = {' = '.join(sides)}$"


@dataclass(frozen=True)
class Kernel:
    """Similarity as a function of u, the mass of the ball that reaches an item."""

    inside: sp.Expr
    outside: sp.Expr

    def near(self, at: sp.Expr) -> sp.Expr:
        """The similarity of an item within the resolution."""
        return self.inside.subs(u, at)

    def far(self, at: sp.Expr) -> sp.Expr:
        """The similarity of an item beyond it."""
        return self.outside.subs(u, at)

    def _repr_latex_(self) -> str:
        return Step(
            "g(u)", None, sp.Piecewise((self.inside, u <= b), (self.outside, True))
        )._repr_latex_()


def step_kernel(floor: sp.Expr | int = 0) -> Kernel:
    """Definition 1."""
    return Kernel(sp.Integer(1), sp.sympify(floor))


def linear_kernel() -> Kernel:
    """max(0, 1 - r/ε) on the circle of length 1, where a ball of radius r has mass 2r."""
    r, resolution, position = sp.symbols("r epsilon x", positive=True)
    mass = sp.integrate(1, (position, -r, r))
    (radius,) = sp.solve(mass - u, r)
    decay = (1 - r / resolution).subs({r: radius, resolution: radius.subs(u, b)})
    return Kernel(decay, sp.Integer(0))


def luce(mine: sp.Expr, others: sp.Expr, options: sp.Expr | int = 2) -> sp.Expr:
    """Eq. 1: `mine` over the sum of all similarities; a guess among `options` if that is 0."""
    total = sp.sympify(mine + others)
    return 1 / sp.sympify(options) if total == 0 else mine / total


def evaluate(name: str, setup: sp.Expr) -> Step:
    """Carry out the integrals and sums in `setup`."""
    value = sp.simplify(setup.doit())
    if value.has(sp.Integral):
        raise ArithmeticError(f"SymPy could not evaluate {setup}")
    return Step(name, setup, value)


def require_zero(difference: sp.Expr, what: str) -> None:
    """Stop a derivation whose step does not hold."""
    rest = sp.simplify(sp.expand(sp.expand_func(sp.combsimp(difference))))
    if rest != 0:
        raise ArithmeticError(f"{what} does not hold: the two sides differ by {rest}")
