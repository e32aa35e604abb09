"""The evidence on a theorem: a derivation that reaches it, and a simulation that agrees."""

from collections.abc import Sequence

import pandas as pd
import sympy as sp

from semres.theory.symbolic.compare import same
from semres.theory.symbolic.rules import Step
from semres_book.findings import Evidence
from semres_book.theorems.simulated_checks import agreement


def derivation(
    source: str, pairs: Sequence[tuple[Step, sp.Expr]], simulated: pd.DataFrame, trials: int
) -> Evidence:
    """`pairs` holds each derived result with the formula that `source` prints for it."""
    reached = same(*pairs)
    check = agreement(simulated)
    return Evidence.of(
        f"SymPy {'reaches' if reached else 'does not reach'} {source}. {check}",
        f"symbolic; {trials:,} simulated trials a point",
        [],
        {"same": reached, "simulated": check.passed},
    )
