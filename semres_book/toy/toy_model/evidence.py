"""The evidence on §4's claims. Each run is first reduced to one row of numbers for each seed."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from semres import theory
from semres.experiments.toy.recipe import true_distance
from semres.experiments.toy.runs import Runs
from semres.scoring.intervals import mean_interval
from semres_book.findings import Evidence, Measures, leaving_one_out
from semres_book.toy.toy_model import analysis
from semres_book.toy.toy_model.experiment import TEXT

# The claims about Figure 4: the columns of `by_seed` that each is judged on, and how it reports them.
_FIGURE_4 = {
    "toy-reconstruction": (["p_i", "p_s"], "$p_I$ changes by {p_i}, and $p_S$ by {p_s}"),
    "toy-resolution": (
        ["far_zeros", "near_zeros", "lead"],
        "the share of similarities that end at exactly 0 is {far_zeros:.2f} for distant pairs, and "
        "{near_zeros:.2f} for neighbours",
    ),
    "toy-circle": (
        ["fall", "rise"],
        "after its peak $p_S$ falls by {fall}, and $p_I$ rises by {rise}",
    ),
    "toy-curve": (
        ["gap", "from_step", "lead"],
        "the runs end {gap} from Proposition 1's curve, and {from_step} from Theorem 1's",
    ),
    "toy-segment": (["effect"], "the circle's best $p_S$ is higher by {effect}"),
}
_CHANCE = 0.5
_DISTANT = 0.375  # the farthest quarter of the circle, as seen from a probe


def evidence(recipes: Mapping[str, Runs], widths: Mapping[int, Runs]) -> dict[str, Evidence]:
    """`recipes` holds the text's runs and any others; `widths` the text's recipe at each width."""
    scores = recipes[TEXT].scores
    scale = f"{scores.seed.nunique()} seeds of {scores.epoch.max()} epochs"
    tables = {name: by_seed(runs) for name, runs in recipes.items()}
    figure_4 = {
        key: _under_each_recipe(tables, columns, sentence, scale)
        for key, (columns, sentence) in _FIGURE_4.items()
    }
    ends = pd.concat(analysis.predictions(runs).assign(width=w) for w, runs in widths.items())
    others = {name: analysis.predictions(runs) for name, runs in recipes.items() if name != TEXT}
    return figure_4 | {
        "toy-prediction": _prediction(ends, others, scale),
        "toy-width": _width(ends, scale),
    }


def as_claim_arguments(runs: Runs, widths: Mapping[int, Runs]) -> dict[str, dict[str, object]]:
    """The evidence as keywords of `Chapter.claim`, which the first release's notebook asks for."""
    return {
        key: {"found": claim.found}
        | {name: math.nan if value is None else value for name, value in claim.measures.items()}
        for key, claim in evidence({TEXT: runs}, widths).items()
    }


def by_seed(runs: Runs) -> pd.DataFrame:
    """A row for each seed, with every number that a claim about Figure 4 is judged on."""
    scores = runs.scores.set_index(["loss", "epoch", "seed"]).sort_index()
    last = runs.scores.epoch.max()
    learned = scores.loc["reconstruction", last] - scores.loc["reconstruction", 0]
    peak_epoch = scores.loc["circle"].p_s.groupby("epoch").mean().idxmax()
    peak, end = scores.loc["circle", peak_epoch], scores.loc["circle", last]
    best = scores.p_s.groupby(["loss", "seed"]).max()
    zero = runs.similarity("circle", -1) == 0
    distance = true_distance("circle")
    return pd.DataFrame(
        {
            "p_s": learned.p_s,
            "p_i": learned.p_i,
            "far_zeros": zero[:, distance >= _DISTANT].mean(axis=1),
            "near_zeros": zero[:, np.isclose(distance, distance[0, 1])].mean(axis=1),
            "lead": end.p_s - _CHANCE,
            "fall": peak.p_s - end.p_s,
            "rise": end.p_i - peak.p_i,
            "gap": analysis.distance_to_curve(end, theory.linear),
            "from_step": analysis.distance_to_curve(end, theory.step),
            "effect": best["circle"] - best["segment"],
        }
    ).reset_index()


def _under_each_recipe(
    tables: Mapping[str, pd.DataFrame], columns: Sequence[str], sentence: str, scale: str
) -> Evidence:
    """Judged on the text's settings. The verdict must hold under the others' too."""

    def means(rows: pd.DataFrame) -> Measures:
        return {column: mean_interval(rows[column]) for column in columns}

    measures = {f"with the settings of {name}": means(table) for name, table in tables.items()}
    found = [f"{name.capitalize()}, {sentence.format(**m)}." for name, m in measures.items()]
    variants = measures | leaving_one_out(tables[TEXT], "seed", means)
    return Evidence.of(" ".join(found), scale, [], means(tables[TEXT]), variants)


def _prediction(ends: pd.DataFrame, others: Mapping[str, pd.DataFrame], scale: str) -> Evidence:
    """The paper says that the prediction holds at every width, so the worst one is judged."""

    def errors(rows: pd.DataFrame) -> pd.Series:
        return rows.measured - rows.predicted

    def worst(rows: pd.DataFrame) -> Measures:
        each = [mean_interval(errors(runs)) for _, runs in rows.groupby("width")]
        return {
            "error": max(each, key=lambda error: abs(error.value)),
            "lead": rows.groupby("width").measured.mean().max() - _CHANCE,
        }

    listed = [f"{mean_interval(errors(rows))} at width {w}" for w, rows in ends.groupby("width")]
    variants = leaving_one_out(ends, "width", worst) | leaving_one_out(ends, "seed", worst)
    for name, rows in others.items():
        error = mean_interval(errors(rows))
        listed.append(f"{error} with the settings of {name}")
        variants[f"with the settings of {name}"] = {"error": error}
    found = f"The final $p_I$ minus the predicted one is {', '.join(listed)}."
    return Evidence.of(found, scale, [], worst(ends), variants)


def _width(ends: pd.DataFrame, scale: str) -> Evidence:
    """Every step up in width must gain, so the smallest gain is judged."""

    def gains(rows: pd.DataFrame) -> dict[str, pd.Series]:
        p_i = rows.pivot(index="seed", columns="width", values="measured")
        return {f"{a} to {b}": p_i[b] - p_i[a] for a, b in pairwise(p_i.columns)}

    def smallest(rows: pd.DataFrame) -> Measures:
        return {"effect": mean_interval(min(gains(rows).values(), key=np.mean, default=[]))}

    listed = [f"{mean_interval(gain)} from width {step}" for step, gain in gains(ends).items()]
    found = (
        f"Under reconstruction, the final $p_I$ gains {', and '.join(listed)}. The similarity "
        "losses are left out: the claim is about the highest $p_I$, which they do not aim at."
    )
    if not listed:
        found = "Only one width was trained."
    variants = leaving_one_out(ends, "seed", smallest)
    if len(listed) > 1:
        variants |= leaving_one_out(ends, "width", smallest)
    return Evidence.of(found, scale, [], smallest(ends), variants)
