"""The evidence on Theorem 2."""

import pandas as pd

from semres.theory.symbolic import paper
from semres.theory.symbolic.rules import Step
from semres_book.findings import Evidence
from semres_book.theorems.evidence import derivation


def evidence(p_s: Step, p_i: Step, simulated: pd.DataFrame, trials: int) -> dict[str, Evidence]:
    """From the derived scores, averaged over probes, and the table of the simulation."""
    pairs = [(p_s, paper.EQ_5), (p_i, paper.EQ_6)]
    return {"theorem-2": derivation("Eqs. 5 and 6", pairs, simulated, trials)}
