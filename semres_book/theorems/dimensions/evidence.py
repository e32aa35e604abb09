"""The evidence on A.7's claims, from the fewest dimensions to the most."""

from collections.abc import Callable

import pandas as pd

from semres_book.findings import Evidence, Measures, leaving_one_out
from semres_book.theorems.dimensions.experiment import peaks


def evidence(curves: pd.DataFrame, fixed: pd.DataFrame) -> dict[str, Evidence]:
    """From the whole curve of each torus, and from its scores at one resolution."""
    best = peaks(curves)
    scale = f"1 to {best.dimensions.max()} dimensions, under $\\ell_1$ and $\\ell_2$"

    def judged(found: str, table: pd.DataFrame, measure: Callable[..., Measures]) -> Evidence:
        variants = leaving_one_out(table, "power", measure)
        if table.dimensions.nunique() > 2:
            variants |= leaving_one_out(table, "dimensions", measure)
        return Evidence.of(
            f"{found}, under the two distances.", scale, [], measure(table), variants
        )

    return {
        "dimensions-curve": judged(
            f"At the peak of the curve, $p_I$ changes by {_listed(best, 'p_i')}", best, _shift
        ),
        "dimensions-generalization": judged(
            f"The best $p_S$ changes by {_listed(best, 'p_s')}", best, _steadiness
        ),
        "dimensions-fixed": judged(
            f"$p_S$ changes by {_listed(fixed, 'p_s')}, and $p_I$ by {_listed(fixed, 'p_i')}",
            fixed,
            _opposite_changes,
        ),
    }


def _by_dimensions(table: pd.DataFrame, task: str) -> pd.DataFrame:
    """A row for each number of dimensions, and a column for each distance."""
    return table.pivot(index="dimensions", columns="power", values=task)


def _change(table: pd.DataFrame, task: str) -> pd.Series:
    scores = _by_dimensions(table, task)
    return scores.iloc[-1] - scores.iloc[0]


def _listed(table: pd.DataFrame, task: str) -> str:
    return " and ".join(f"{change:+.3f}" for change in _change(table, task))


def _shift(best: pd.DataFrame) -> Measures:
    return {"p_i": _change(best, "p_i").min()}


def _steadiness(best: pd.DataFrame) -> Measures:
    scores = _by_dimensions(best, "p_s")
    return {"spread": (scores.max() - scores.min()).max()}


def _opposite_changes(fixed: pd.DataFrame) -> Measures:
    return {"p_s": _change(fixed, "p_s").max(), "p_i": _change(fixed, "p_i").min()}
