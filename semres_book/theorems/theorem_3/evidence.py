"""The evidence on Theorem 3, and on what §3 draws from it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import sympy as sp

from semres import theory
from semres.theory.symbolic import n_items, paper
from semres.theory.symbolic.compare import same
from semres.theory.symbolic.rules import Step, b, q
from semres_book.findings import Evidence, leaving_one_out
from semres_book.theorems.evidence import derivation

MOST_ITEMS = 1000


def evidence(
    p_s: Step, p_i: Step, simulated: pd.DataFrame, trials: int, masses: Sequence[float]
) -> dict[str, Evidence]:
    """From the derived scores, the table of the simulation, and the ball masses of Figure 3c."""
    pairs = [(p_s, paper.EQ_7), (p_i, paper.EQ_8)]
    limit = n_items.many_items(p_i)
    return {
        "theorem-3": derivation("Eqs. 7 and 8, for symbolic $n$", pairs, simulated, trials),
        "one-over-n": Evidence.of(
            f"The derived $n\\,p_I$ tends to ${sp.latex(limit.value.subs(q, 1 - b))}$.",
            "symbolic",
            [],
            {"same": same((limit, paper.LARGE_N))},
        ),
        "more-items": _more_items(masses),
    }


def _more_items(masses: Sequence[float]) -> Evidence:
    """For each ball mass, how often one more item raises p_S, and how often it lowers it."""
    sizes = np.arange(2, MOST_ITEMS + 1)
    changes = np.diff(theory.step(np.array(masses)[:, None], sizes).p_s)
    counts = pd.DataFrame(
        {"b": masses, "rises": (changes > 0).sum(axis=1), "falls": (changes < 0).sum(axis=1)}
    )

    def narrowest(rows: pd.DataFrame) -> dict[str, float]:
        return rows.loc[rows.b.idxmin(), ["rises", "falls"]].to_dict()

    listed = ", ".join(f"{row.rises} at $b$ = {row.b:g}" for row in counts.itertuples())
    return Evidence.of(
        f"The number of values of $n$ at which one more item raises $p_S$ is {listed}.",
        f"exact, up to {MOST_ITEMS:,} items",
        [],
        narrowest(counts),
        leaving_one_out(counts, "b", narrowest),
    )
