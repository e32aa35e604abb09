"""The lengths averaged over concepts and seeds, and the evidence on the second paper's §3.1."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from semres.concepts.orders import ORDERS
from semres.labels import as_markdown
from semres.scoring.intervals import Estimate, mean_interval
from semres_book.concepts import analysis
from semres_book.concepts.analysis import Finding
from semres_book.experiment import Parameters
from semres_book.findings import Evidence, Measures, leaving_one_out

MAIN = "Eq. 3"
LENGTH = "calibrated_tolerance"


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
    """

    models: pd.DataFrame
    sets: pd.DataFrame
    curves: pd.DataFrame

    @classmethod
    def of(cls, tables: dict[str, pd.DataFrame]) -> "Summary":
        """From the tables of a run."""
        models = analysis.per_model(tables["lengths"], ["network", "set", "attributes", "seed"])
        models = models.merge(tables["sets"][["set", "complexity"]])
        sets = analysis.per_set(models, ["network", "set", "order"])
        models = models.merge(sets[["network", "set", "order", "usable"]])
        return cls(models, sets, tables["curves"])

    @property
    def orders(self) -> list[str]:
        """The names that the method gave its orders. The first is the main one."""
        return list(self.models.order.unique())

    def models_in_main_order(self) -> pd.DataFrame:
        """The rows of `models` for the first order."""
        return self.models[self.models.order == self.orders[0]]

    def typical_lengths(self) -> pd.DataFrame:
        """Geometric means: calibrated in every order, and by the other measures in the first."""
        by_order = {name: self.sets[self.sets.order == name].reset_index() for name in self.orders}
        main = by_order[self.orders[0]]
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


def evidence(summary: Summary, parameters: Parameters) -> dict[str, Evidence]:
    """Both networks of every set count, unless they are near chance. It needs the book's orders."""
    if not set(ORDERS) <= set(summary.orders):
        return {}
    usable = summary.sets[summary.sets.usable]
    curves = summary.curves[summary.curves.order == MAIN].merge(usable[["network", "set", "order"]])
    findings = {
        "roa-describes": _roa_describes(usable),
        "few-attributes": _few_attributes(usable, curves),
        "above-full": _above_full(curves),
        "early-gains": _early_gains(curves),
    }
    weak = summary.sets[~summary.sets.usable & (summary.sets.order == MAIN)]
    names = ", ".join(as_markdown(f"{row.set} ({row.network})") for row in weak.itertuples())
    left_out = f" Left out as near chance: {names}." if names else ""
    return {
        key: Evidence.of(
            found + left_out, scale(parameters), stand_ins(parameters), measures, variants
        )
        for key, (found, measures, variants) in findings.items()
    }


def introduction(parameters: Parameters) -> str:
    """The scale and the stand-ins, in a line of prose."""
    return (
        f"**Scale:** {scale(parameters)}. The paper has whole data sets and ResNets of full size. "
        f"**Stand-ins:** {'; '.join(stand_ins(parameters)) or 'none'}."
    )


def scale(parameters: Parameters) -> str:
    """How much was run."""
    return f"{len(parameters.sets)} sets, {parameters.images} images a class, {len(parameters.seeds)} seeds"


def stand_ins(parameters: Parameters) -> list[str]:
    """What took the place of the paper's sets and networks."""
    small = ["a small ResNet"] if parameters.network == "small" else []
    return analysis.stand_ins(parameters.sets) + small


def _saving(
    sets: pd.DataFrame, rival: str = "random", order: str = MAIN, column: str = LENGTH
) -> Estimate:
    """Log length in a rival order minus that in RoA's. A set's networks give one point together."""
    rivals, own = (
        sets[sets.order == name].groupby("set")[column].mean() for name in (rival, order)
    )
    return mean_interval(rivals - own)


def _as_ratio(saving: Estimate) -> str:
    return format(Estimate(*np.exp([saving.value, saving.low, saving.high])), ".1f")


def _roa_describes(usable: pd.DataFrame) -> Finding:
    by_network = {network: _saving(rows) for network, rows in usable.groupby("network")}
    variants = leaving_one_out(usable, "set", lambda rows: {"shorter": _saving(rows)})
    variants |= {
        f"for the networks {name} alone": {"shorter": one} for name, one in by_network.items()
    }
    variants["under Eq. 2"] = {"shorter": _saving(usable, order="Eq. 2")}
    variants["by area"] = {"shorter": _saving(usable, column="calibrated_area")}
    each = "; ".join(f"{name}, {_as_ratio(saving)}" for name, saving in by_network.items())
    found = (
        f"A random order needs {_as_ratio(_saving(usable))} times as many attributes as RoA's ({each}). "
        f"The order of plain activation needs {_as_ratio(_saving(usable, 'activation'))} times as many."
    )
    return found, {"shorter": _saving(usable)}, variants


def _few_attributes(usable: pd.DataFrame, curves: pd.DataFrame) -> Finding:
    def shares(sets: pd.DataFrame, order: str = MAIN, column: str = LENGTH) -> pd.Series:
        rows = sets[sets.order == order]
        return np.exp(rows[column]) / rows.attributes

    by_paper = shares(usable, column="paper_tolerance")
    variants = leaving_one_out(usable, "set", lambda rows: {"largest_share": shares(rows).max()})
    variants["under Eq. 2"] = {"largest_share": shares(usable, "Eq. 2").max()}
    variants["by the paper's accuracy"] = {"largest_share": by_paper.max()}
    plateaus = pd.Series(
        [_plateau(rows) for _, rows in curves.groupby(["network", "set"])], dtype=float
    )
    variants["if the mean curve must level off"] = {"largest_share": plateaus.max()}
    main = shares(usable)
    found = (
        f"The {len(main)} networks typically need {main.min():.1%} to {main.max():.1%} of their "
        f"attributes. By the paper's accuracy they need at most {by_paper.max():.0%}. The mean curve over "
        f"concepts levels off within 20% for {(plateaus < 0.2).sum()} of them; the slowest takes {plateaus.max():.0%}."
    )
    return found, {"largest_share": main.max()}, variants


def _plateau(curves: pd.DataFrame) -> float:
    """The share of attributes at which a network's mean calibrated curve comes within 0.05 of its end."""
    curve = curves.groupby("k").calibrated.mean()
    return float(curve.index[curve >= curve.iloc[-1] - 0.05].min() / curve.index.max())


def _above_full(curves: pd.DataFrame) -> Finding:
    def count(rows: pd.DataFrame, measure: str = "hits") -> Measures:
        networks = rows.groupby(["network", "set"])
        above = sum(_few_beat_all(own, measure) for _, own in networks)
        return {"above": above, "networks": networks.ngroups}

    by_paper, calibrated = count(curves), count(curves, "calibrated")
    each = "; ".join(
        "{}, {above} of {networks}".format(network, **count(rows))
        for network, rows in curves.groupby("network")
    )
    found = (
        f"By the paper's own accuracy that holds for {by_paper['above']} of {by_paper['networks']} "
        f"networks ({each}). With false alarms counted and the threshold refitted, it holds for {calibrated['above']}."
    )
    variants = leaving_one_out(curves, "set", count) | {"by calibrated accuracy": calibrated}
    return found, by_paper, variants


def _few_beat_all(curves: pd.DataFrame, measure: str) -> bool:
    """Whether a network's mean accuracy is higher with under 5% of its attributes than with all."""
    curve = curves.groupby("k")[measure].mean()
    return bool(curve[curve.index < 0.05 * curve.index.max()].max() > curve.iloc[-1] + 1e-9)


def _early_gains(curves: pd.DataFrame) -> Finding:
    def gain(rows: pd.DataFrame, name: str, k: int, measure: str) -> float:
        curve = rows[rows.set.map(analysis.papers_name) == name].groupby("k")[measure].mean()
        return float(np.interp(k, curve.index, curve) - curve.iloc[0]) if len(curve) else np.nan

    def gains(rows: pd.DataFrame, measure: str = "hits") -> dict[str, float]:
        # A curve is a mean over one kind of network, since their values of K differ.
        by_network = [own for _, own in rows.groupby("network")]

        def mean_gain(name: str, k: int) -> float:
            return pd.Series(
                [gain(own, name, k, measure) for own in by_network], dtype=float
            ).mean()

        return {
            "ends": np.min([mean_gain(name, 4) for name in ("LEGO", "ImageNet")]),
            "middle": np.max([mean_gain(name, 10) for name in ("ACRE", "Places365")]),
        }

    main = gains(curves)
    variants = leaving_one_out(curves, "seed", gains)
    variants |= {
        f"for the networks {name} alone": gains(rows) for name, rows in curves.groupby("network")
    }
    variants["by calibrated accuracy"] = gains(curves, "calibrated")
    found = (
        f"The smaller gain of the first pair is {main['ends']:+.2f}, and the larger of the second "
        f"{main['middle']:+.2f}."
    )
    if np.isnan([*main.values()]).any():
        found = "This needs usable networks for all four sets."
    return found, main, variants
