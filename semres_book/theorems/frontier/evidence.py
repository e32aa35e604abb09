"""The evidence on the abstract's front: do models lie on the step's curve, and does one front bind?"""

import pandas as pd

from semres_book.findings import Evidence, Measures, leaving_one_out
from semres_book.theorems.frontier.experiment import FRONTIER, best_generalization, excess


def evidence(curves: pd.DataFrame) -> dict[str, Evidence]:
    """From the frontier and the curves that are set against it, for each n and floor."""
    panels = best_generalization(curves)
    panels["gain"] = panels[FRONTIER] - panels["step"]
    panels["excess"] = [
        excess(panel[panel.kernel != FRONTIER], panel[panel.kernel == FRONTIER])
        for _, panel in curves.groupby(["noise", "n"])
    ]
    scale = f"{panels.noise.nunique()} noise floors and {panels.n.nunique()} numbers of items"

    def judged(found: str, column: str) -> Evidence:
        def largest(rows: pd.DataFrame) -> Measures:
            return {column: rows[column].max()}

        variants = leaving_one_out(panels, "noise", largest) | leaving_one_out(panels, "n", largest)
        return Evidence.of(found, scale, [], largest(panels), variants)

    nearest = panels.excess.max()
    reach = "passes it by" if nearest > 0 else "stays inside it by"
    return {
        "any-model": judged(
            "At equal noise, the best kernel passes the step's best $p_S$ by "
            f"{panels.gain.min():.3f} to {panels.gain.max():.3f}.",
            "gain",
        ),
        "one-front": judged(
            "Three families of kernels and the toy network were set against the computed frontier. "
            f"Over all weightings of the two tasks, the best of them {reach} {abs(nearest):.0e}.",
            "excess",
        ),
    }
