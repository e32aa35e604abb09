"""The evidence on the paper's theory: derivations that reach it, and simulations that agree."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import sympy as sp

from semres import theory
from semres.checks import Floats
from semres.scoring.simulation import luce
from semres.theory.symbolic import n_items, paper
from semres.theory.symbolic.compare import same
from semres.theory.symbolic.rules import Step, b, mean_b, q, var_b
from semres_book.experiment import Parameters
from semres_book.findings import Evidence, leaving_one_out
from semres_book.theorems.simulated_checks import agreement

ITEMS = (0.35, 0.65)  # the positions of Figure 1's items on the line
UNLIMITED = "unlimited resolution"
ON_A_FLOOR = "above a noise floor"
_FAR = 20  # decay lengths past the resolution
MOST_ITEMS = 1000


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


def decision(
    kernels: Mapping[str, Callable[[Floats], Floats]], parameters: Parameters
) -> dict[str, Evidence]:
    """§2's probe that is far from both items: the kernel `UNLIMITED` against all the others."""

    def chances(decay_lengths: float) -> dict[str, float]:
        nearer = parameters.resolution + decay_lengths * parameters.decay_length
        distance = np.array([nearer, nearer + ITEMS[1] - ITEMS[0]])
        return {name: float(luce(kernel(distance))[0]) for name, kernel in kernels.items()}

    def measures(decay_lengths: float) -> dict[str, float]:
        leads = {name: abs(chance - 0.5) for name, chance in chances(decay_lengths).items()}
        return {"unlimited": leads[UNLIMITED], "limited": max(leads[name] for name in limited)}

    limited = [name for name in kernels if name != UNLIMITED]
    listed = "; ".join(f"{chance:.3f} ({name})" for name, chance in chances(_FAR).items())
    found = f"The chance of choosing the nearer item is {listed}."
    if parameters.noise == 0:
        limited.remove(ON_A_FLOOR)
        found += " A floor of 0 limits nothing, so that kernel is left out."
    variants = {
        "with the probe half as far out": measures(_FAR / 2),
        "with the probe twice as far out": measures(_FAR * 2),
    }
    scale = f"exact, {_FAR} decay lengths past the resolution"
    return {"decision": Evidence.of(found, scale, [], measures(_FAR), variants)}


def theorem_1(p_s: Step, p_i: Step, simulated: pd.DataFrame, trials: int) -> dict[str, Evidence]:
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


def theorem_2(p_s: Step, p_i: Step, simulated: pd.DataFrame, trials: int) -> dict[str, Evidence]:
    """From the derived scores, averaged over probes, and the table of the simulation."""
    pairs = [(p_s, paper.EQ_5), (p_i, paper.EQ_6)]
    return {"theorem-2": derivation("Eqs. 5 and 6", pairs, simulated, trials)}


def theorem_3(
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


def proposition_1(
    p_s: Step, p_i: Step, simulated: pd.DataFrame, trials: int
) -> dict[str, Evidence]:
    """From the derived scores, and the table of the simulation in all spaces."""
    pairs = [(p_s, paper.EQ_9_S), (p_i, paper.EQ_9_I)]
    circle = derivation("Eq. 9", pairs, simulated[simulated.space == "circle"], trials)
    found = f"{circle.found} The other spaces are left out: the proposition is about the circle."
    return {"proposition-1": replace(circle, found=found)}
