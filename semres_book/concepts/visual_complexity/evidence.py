"""The evidence on the second paper's equations, and on its order of the image sets."""

import math

import numpy as np
import pandas as pd
from scipy.stats import permutation_test, rankdata

from semres.theory.symbolic import attributes
from semres_book.concepts import analysis
from semres_book.concepts.sets import PAPERS_SETS
from semres_book.concepts.visual_complexity.parameters import Parameters
from semres_book.findings import Evidence, Measures, leaving_one_out

_SYMBOLIC = "symbolic, for three concepts and three attributes"


def on_equations(cases: dict[str, attributes.Reversal]) -> dict[str, Evidence]:
    """From SymPy, and from an exact example of each pair that is said to be proportional."""
    holds = attributes.follows_from_the_joint()
    found = "finds $P(c \\mid z)$ logistic in RoA" if holds else "does not reach the equations"
    evidence = {
        "posterior": Evidence.of(
            f"From the joint distribution, SymPy {found}.", _SYMBOLIC, [], {"from_joint": holds}
        )
    }
    constant = attributes.constant_ratios()
    for key, name in (("proportional", "Eq. 3"), ("proportional-posterior", "Eq. 4")):
        case = cases[name]
        exact, other = (
            " and ".join(f"{float(value):.2f}" for value in pair)
            for pair in (case.exact, case.other)
        )
        evidence[key] = Evidence.of(
            f"In an exact example, {exact} become {other}.",
            "exact",
            [],
            {"constant": constant[name], "reversed": case.reversed},
        )
    return evidence


def scale(entropy: pd.DataFrame, parameters: Parameters) -> str:
    """How much was measured."""
    classes = len(entropy[["set", "concept"]].drop_duplicates())
    return f"{entropy.set.nunique()} sets, {classes} classes in all, {parameters.images} images a class"


def on_order(entropy: pd.DataFrame, parameters: Parameters) -> dict[str, Evidence]:
    """Nothing, unless at least three of the sets are the paper's or stand for them."""
    main = entropy[entropy["size"] == parameters.sizes[0]]
    bits = _in_papers_order(main, "pairs")
    if len(bits) < 3:
        return {}
    variants = leaving_one_out(main, "set", _order_test)
    variants["with the plain histogram"] = _order_test(main, "histogram")
    for size in parameters.sizes[1:]:
        variants[f"at {size} pixels"] = _order_test(entropy[entropy["size"] == size])
    test = _order_test(main)
    found = (
        f"By the names of the sets that ours stand for, the order is {', '.join(bits.sort_values().index)}. "
        f"Its rank correlation with the paper's is {test['r']:.2f}, with $p$ = {test['p']:.3f}."
    )
    stand_ins = analysis.stand_ins(parameters.sets)
    return {
        "complexity-order": Evidence.of(
            found, scale(entropy, parameters), stand_ins, test, variants
        )
    }


def _in_papers_order(entropy: pd.DataFrame, column: str) -> pd.Series:
    means = entropy.groupby(entropy.set.map(analysis.papers_name))[column].mean()
    return means.reindex(PAPERS_SETS).dropna()


def _order_test(entropy: pd.DataFrame, column: str = "pairs") -> Measures:
    ranks = rankdata(_in_papers_order(entropy, column))
    if len(ranks) < 2:
        return {"r": math.nan, "p": math.nan}
    places = np.arange(len(ranks))
    test = permutation_test(
        [ranks], lambda order: order @ places, permutation_type="pairings", alternative="greater"
    )
    return {"r": np.corrcoef(ranks, places)[0, 1], "p": test.pvalue}
