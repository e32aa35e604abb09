"""The recorded lengths, averaged over concepts and seeds, and the tables that the chapter shows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from semres.concepts.orders import ORDERS
from semres.concepts.u_shape import TwoLines
from semres_book.concepts import analysis
from semres_book.concepts.analysis import MAIN

LENGTH = "calibrated_tolerance"
# Ways to test for a U: the order, the length, and whether accuracy is held fixed.
MAIN_U_TEST = "with accuracy held fixed"
OTHER_U_TESTS = {
    "with accuracy left free": (MAIN, LENGTH, False),
    "under Eq. 2": ("Eq. 2", LENGTH, True),
    "by area": (MAIN, "calibrated_area", True),
}


@dataclass(frozen=True)
class Summary:
    """Lengths are mean logarithms over the concepts, in a row for each order.

    Attributes
    ----------
    models
        For each network, set and seed.
    sets
        For each network and set, with whether it is `usable`.
    curves
        Accuracy against K, as recorded.
    graded
        For each generated set.
    """

    models: pd.DataFrame
    sets: pd.DataFrame
    curves: pd.DataFrame
    graded: pd.DataFrame

    @classmethod
    def of(cls, tables: dict[str, pd.DataFrame]) -> "Summary":
        """From the tables of a run."""
        models = analysis.per_model(tables["lengths"], ["network", "set", "attributes", "seed"])
        models = models.merge(tables["sets"][["set", "complexity"]])
        sets = analysis.per_set(models, ["network", "set", "order"])
        return cls(
            models.merge(sets[["network", "set", "order", "usable"]]),
            sets,
            analysis.with_columns(tables["curves"], ["calibrated"]),
            analysis.per_model(tables["graded"], ["family", "level", "complexity"]),
        )

    @property
    def measure(self) -> str:
        """The accuracy to draw: "calibrated" or, for a run of an earlier release, "balanced"."""
        return "calibrated" if self.models[LENGTH].notna().any() else "balanced"

    def models_in_main_order(self) -> pd.DataFrame:
        """The rows of `models` for Eq. 3."""
        return self.models[self.models.order == MAIN]

    def u_tests(self) -> dict[str, dict[str, TwoLines]]:
        """The two-lines test of each family, in each way."""
        ways = {MAIN_U_TEST: (MAIN, LENGTH, True)} | OTHER_U_TESTS
        return {
            name: analysis.u_tests(self.graded[self.graded.order == order], column, hold_accuracy)
            for name, (order, column, hold_accuracy) in ways.items()
        }

    def typical_lengths(self) -> pd.DataFrame:
        """Geometric means: calibrated in every order, and by the other measures in Eq. 3's."""
        by_order = {order: self.sets[self.sets.order == order].reset_index() for order in ORDERS}
        main = by_order[MAIN]
        table = pd.DataFrame(
            {
                "network": main.network,
                "set": main.set.where(main.usable, main.set + " (not usable)"),
                "accuracy": main.accuracy.map("{:.2f}".format),
                **{order: np.exp(rows[LENGTH]) for order, rows in by_order.items()},
                "the paper's": np.exp(main.paper_tolerance),
                "balanced": np.exp(main.balanced_tolerance),
            }
        )
        return table.sort_values("network", kind="stable")


def u_table(tests: dict[str, dict[str, TwoLines]]) -> pd.DataFrame:
    """A row for each way and family."""
    return pd.DataFrame(
        {
            "test": name,
            "family": family,
            "break, bits": f"{test.breakpoint:.1f}",
            "first slope": f"{test.slopes[0]:+.2f} (p = {test.p[0]:.2g})",
            "second slope": f"{test.slopes[1]:+.2f} (p = {test.p[1]:.2g})",
        }
        for name, families in tests.items()
        for family, test in families.items()
    )
