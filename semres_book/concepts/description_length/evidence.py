"""The evidence on the claims of §3.1 of the second paper."""

import numpy as np
import pandas as pd

from semres.concepts.orders import is_usable
from semres.labels import as_markdown
from semres.scoring.intervals import UNKNOWN, Estimate, mean_interval
from semres_book.concepts import analysis
from semres_book.concepts.analysis import MAIN
from semres_book.concepts.description_length.parameters import Parameters
from semres_book.concepts.description_length.summary import LENGTH, MAIN_U_TEST, Summary
from semres_book.findings import Evidence, Measures, leaving_one_out

Finding = tuple[str, Measures, dict[str, Measures]]  # in words, in numbers, and its variants
U_LEVEL = 0.025  # two families are tested


def evidence(summary: Summary, parameters: Parameters) -> dict[str, Evidence]:
    """Both networks of every set count, unless they are near chance."""
    usable = summary.sets[summary.sets.usable]
    curves = summary.curves.merge(usable[["network", "set", "order"]])
    findings = {
        "roa-describes": _roa_describes(usable),
        "few-attributes": _few_attributes(usable, curves[curves.order == MAIN]),
        "above-full": _above_full(curves),
        "early-gains": _early_gains(curves[curves.order == MAIN]),
    }
    if summary.measure != "calibrated":
        findings = {
            key: ("This run has no calibrated lengths.", dict.fromkeys(measures, UNKNOWN), {})
            for key, (_, measures, _) in findings.items()
        }
    weak = summary.sets[~summary.sets.usable & (summary.sets.order == MAIN)]
    names = ", ".join(as_markdown(f"{row.set} ({row.network})") for row in weak.itertuples())
    left_out = f" Left out as near chance: {names}." if names else ""
    return {
        key: Evidence.of(
            found + left_out, scale(parameters), stand_ins(parameters), measures, variants
        )
        for key, (found, measures, variants) in findings.items()
    } | {"inverted-u": inverted_u(summary, parameters)}


def introduction(summary: Summary, parameters: Parameters) -> str:
    """The scale and the stand-ins, as the chapter opens with them."""
    text = (
        f"**Scale:** {scale(parameters)}. The paper has whole data sets and ResNets of full size. "
        f"**Stand-ins:** {'; '.join(stand_ins(parameters)) or 'none'}."
    )
    if summary.measure != "calibrated":
        text += (
            " **This run has no calibrated lengths.** Its figures show balanced ones, and it can "
            "decide no verdict. Run it again to get them."
        )
    return text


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


def _times(saving: Estimate) -> str:
    return format(Estimate(*np.exp([saving.value, saving.low, saving.high])), ".1f")


def _roa_describes(usable: pd.DataFrame) -> Finding:
    by_network = {network: _saving(rows) for network, rows in usable.groupby("network")}
    variants = leaving_one_out(usable, "set", lambda rows: {"shorter": _saving(rows)})
    variants |= {
        f"for the networks {name} alone": {"shorter": one} for name, one in by_network.items()
    }
    variants["under Eq. 2"] = {"shorter": _saving(usable, order="Eq. 2")}
    variants["by area"] = {"shorter": _saving(usable, column="calibrated_area")}
    each = "; ".join(f"{name}, {_times(saving)}" for name, saving in by_network.items())
    found = (
        f"A random order needs {_times(_saving(usable))} times as many attributes as RoA's ({each}). "
        f"The order of plain activation needs {_times(_saving(usable, 'activation'))} times as many."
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
        above = sum(analysis.above_full(own)[measure] for _, own in rows.groupby("network"))
        return {"above": above, "networks": rows.groupby(["network", "set"]).ngroups}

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


def inverted_u(summary: Summary, parameters: Parameters) -> Evidence:
    """The two-lines test in each family of generated sets."""
    ways = summary.u_tests()
    tests = ways.pop(MAIN_U_TEST)
    variants: dict[str, Measures] = {
        name: analysis.count_shapes(others, U_LEVEL) for name, others in ways.items()
    }
    graded = summary.graded[summary.graded.order == MAIN]
    for family, test in tests.items():
        if test.is_u:  # dropping a point can only spoil a verdict in a family that gives one
            rows = graded[graded.family == family]
            for level in rows.level:
                fewer = analysis.u_tests(rows[rows.level != level], LENGTH, hold_accuracy=True)
                name = f"without set {level:g} of {family}"
                variants[name] = analysis.count_shapes(tests | fewer, U_LEVEL)
    found = " ".join(
        f"In {family} the slopes are {test.slopes[0]:+.2f} and {test.slopes[1]:+.2f}, with "
        f"$p$ = {test.p[0]:.2g} and {test.p[1]:.2g}."
        for family, test in tests.items()
    )
    if weak := int((~is_usable(graded.accuracy, graded.classes)).sum()):
        found += f" {weak} sets are left out as near chance."
    return Evidence.of(
        found if tests else "No family has enough usable sets for the test.",
        f"two families of {parameters.graded} sets",
        ["generated sets on a frozen backbone"],
        analysis.count_shapes(tests, U_LEVEL),
        variants,
    )
