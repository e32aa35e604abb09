"""Measure the complexity of every concept; and the evidence on the second paper's §2."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import permutation_test, rankdata
from tqdm import tqdm

from semres.checkpoints import Checkpoints
from semres.theory.symbolic import attributes
from semres_book.concepts import analysis
from semres_book.concepts.sets import PAPERS_SETS, ImageSet, folders, load_all
from semres_book.experiment import Experiment, Outcome, Parameters, Plan, require_distinct
from semres_book.findings import Evidence, Measures, leaving_one_out

# From the images of one concept to the value of each measure.
Complexity = Callable[[Sequence[NDArray[np.uint8]]], Mapping[str, float]]
_SYMBOLIC = "symbolic, for three concepts and three attributes"


def plan(parameters: Parameters) -> Plan:
    """What a run needs."""
    work = f"the entropy of up to {parameters.images} images a class in {len(parameters.sets)} sets"
    return Plan([], [], work, folders(parameters))


def run(checkpoints: Checkpoints, parameters: Parameters, complexity: Complexity) -> Outcome:
    """Measure every set at every size."""
    require_distinct(sets=parameters.sets)
    sets = load_all(parameters)
    tables = [
        checkpoints.table(
            [images.name, images.fingerprint],
            partial(measure_concepts, images, parameters.sizes, complexity),
        )
        for images in tqdm(sets, "sets", leave=False, disable=None)
    ]
    data = {images.name: images.fingerprint for images in sets}
    return Outcome({"entropy": pd.concat(tables)}, data)


def measure_concepts(images: ImageSet, sizes: list[int], complexity: Complexity) -> pd.DataFrame:
    """A row for each size and concept, and a column for each measure."""
    return pd.DataFrame(
        {"set": images.name, "concept": concept, "size": size, **complexity(pixels)}
        for size in sizes
        for concept, pixels in zip(images.concepts, images.by_concept(size), strict=True)
    )


EXPERIMENT = Experiment(plan, run, stackable=("sets",))


def measure_names(entropy: pd.DataFrame) -> list[str]:
    """The columns that the method gave. The first is the main one."""
    return list(entropy.columns.drop(["set", "concept", "size"]))


def by_size(entropy: pd.DataFrame) -> pd.DataFrame:
    """Each set's mean by the main measure, with a column for each size."""
    means = entropy.pivot_table(measure_names(entropy)[0], "set", "size", sort=False)
    return means.add_suffix(" px").reset_index().rename_axis(columns=None)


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
    """Nothing, without the book's two measures and three sets that are, or stand for, the paper's."""
    if measure_names(entropy) != ["pairs", "histogram"]:
        return {}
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
