"""The evidence on Theorem 1, and on where generalization peaks."""

import pandas as pd
import sympy as sp

from semres.theory.symbolic import paper
from semres.theory.symbolic.rules import Step, mean_b, var_b
from semres_book.findings import Evidence
from semres_book.theorems.evidence import derivation


def evidence(p_s: Step, p_i: Step, simulated: pd.DataFrame, trials: int) -> dict[str, Evidence]:
    """From the derived scores, averaged over probes, and the table of the simulation."""
    pairs = [(p_s, paper.EQ_3), (p_i, paper.EQ_4)]
    homogeneous = p_s.value.subs(var_b, 0)
    candidates = [0, 1, *sp.solve(homogeneous.diff(mean_b), mean_b)]
    best = max(candidates, key=lambda mass: homogeneous.subs(mean_b, mass))
    return {
        "theorem-1": derivation("Eqs. 3 and 4", pairs, simulated, trials),
        "best-resolution": Evidence.of(
            f"The derived $p_S$ is highest at $b = {sp.latex(best)}$.",
            "symbolic",
            [],
            {"best": best},
        ),
    }
