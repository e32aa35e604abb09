"""The tables that the chapter shows. `final` has a row for each network at the end of training."""

import numpy as np
import pandas as pd

from semres_book.concepts import analysis
from semres_book.concepts.rules_and_similarity import evidence
from semres_book.concepts.rules_and_similarity.parameters import Parameters

_TESTS = [*evidence.SIMILARITY, *evidence.RULES]


def length(final: pd.DataFrame) -> str:
    """The column of log lengths: calibrated or, for a run of an earlier release, balanced."""
    return "log_calibrated" if final.log_calibrated.notna().any() else "log_length"


def introduction(final: pd.DataFrame, parameters: Parameters) -> str:
    """The scale and the stand-ins, as the chapter opens with them."""
    text = f"**Scale:** {evidence.scale(parameters)}. **Stand-ins:** {'; '.join(evidence.stand_ins(parameters))}."
    if length(final) != "log_calibrated":
        text += " **This run has no calibrated lengths**, so balanced ones are shown."
    return text


def by_set(final: pd.DataFrame, frozen: pd.DataFrame) -> pd.DataFrame:
    """Means over the seeds, and the frozen backbone."""
    sets = final.groupby("set", sort=False, as_index=False).mean()
    sets["set"] = sets.set.where(sets.usable == 1, sets.set + " (not usable)")
    table = pd.concat(
        [sets.assign(length=np.exp(sets[length(final)])), frozen.assign(set="frozen backbone")]
    )
    return table[["set", "accuracy", "length", *_TESTS]]


def correlations(final: pd.DataFrame) -> pd.DataFrame:
    """Each test against length and against complexity, over the usable sets."""
    sets = final[final.usable].groupby("set").mean()
    against = {"r with log length": length(final), "r with complexity": "complexity"}
    return pd.DataFrame(
        {"test": test}
        | {
            name: f"{analysis.partial_correlation(sets[x], sets[test]):+.2f}"
            for name, x in against.items()
        }
        for test in _TESTS
    )


def lengths_by_level(hierarchy: pd.DataFrame) -> pd.DataFrame:
    """Accuracy, and the geometric mean of the calibrated length under each form of RoA."""
    levels = analysis.per_model(hierarchy, ["level", "draw"])
    return pd.DataFrame(
        {"concepts": level, "accuracy": rows.accuracy.mean()}
        | {
            f"length, {order}": np.exp(logs.mean())
            for order, logs in rows.groupby("order", sort=False).calibrated_tolerance
        }
        for level, rows in levels.groupby("level", sort=False)
    )
