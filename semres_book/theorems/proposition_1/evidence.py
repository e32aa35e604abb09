"""The evidence on Proposition 1."""

from dataclasses import replace

import pandas as pd

from semres.theory.symbolic import paper
from semres.theory.symbolic.rules import Step
from semres_book.findings import Evidence
from semres_book.theorems.evidence import derivation


def evidence(p_s: Step, p_i: Step, simulated: pd.DataFrame, trials: int) -> dict[str, Evidence]:
    """From the derived scores, and the table of the simulation in all spaces."""
    pairs = [(p_s, paper.EQ_9_S), (p_i, paper.EQ_9_I)]
    circle = derivation("Eq. 9", pairs, simulated[simulated.space == "circle"], trials)
    found = f"{circle.found} The other spaces are left out: the proposition is about the circle."
    return {"proposition-1": replace(circle, found=found)}
