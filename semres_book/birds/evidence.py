"""The numbers on each claim about the birds.

A claim is judged on all arms together. Its variants drop one seed or one arm, or change the measure.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

import pandas as pd

from semres.scoring.intervals import Estimate, mean_interval
from semres_book.birds import analysis
from semres_book.birds.parameters import Parameters
from semres_book.findings import Evidence, Measures, leaving_one_out

PARTS = {"head": "the head", "stage": "the last stage", "all": "the whole network"}
AUTHORS_WEIGHTS = "resnet50.tv_in1k"
ENLARGEMENT = 1.1  # of the features, in the null for the band
_ACTIVE = 20, 80  # the thresholds between which the paper's scores respond to α
_SATURATED = (
    0.01  # a lead over chance; so near to 1/2, seeds agree too well for an interval to tell
)

Tables = Mapping[str, pd.DataFrame]


def evidence(tables: Tables, parameters: Parameters) -> dict[str, Evidence]:
    """The evidence on every claim of the chapter, from a run's tables."""
    at_chance = _arms_at_chance(tables["masses"])
    peaks, masses, thresholds = (
        tables[name][~tables[name].trains.isin(at_chance)]
        for name in ("peaks", "masses", "thresholds")
    )
    final = analysis.final(peaks)
    seen, held_out = (final[final.split == split] for split in ("seen", "held out"))
    seen_masses, held_out_masses = (masses[masses.split == split] for split in ("seen", "held out"))
    claims = {
        "birds-generalizes": _trend("the best $p_S$", "p_s", seen, seen_masses),
        "birds-tradeoff": _trend("the best $p_I$", "p_i", seen, seen_masses),
        "birds-tree": _trend("the rank correlation with the tree", "agreement", seen),
        "birds-unseen": _trend("their best $p_S$", "p_s", held_out, held_out_masses),
        "birds-training": _training(peaks),
        "birds-band": _band(thresholds[thresholds.split == "seen"], seen_masses, held_out_masses),
        **_sizes(thresholds[thresholds.split == "seen"], seen),
    }
    note = _left_out(at_chance, "not shown to be above chance")
    size, substitutes = scale(tables, parameters), stand_ins(parameters)
    return {
        key: replace(claim, found=claim.found + note, scale=size, stand_ins=substitutes)
        for key, claim in claims.items()
    }


def scale(tables: Tables, parameters: Parameters) -> str:
    """How much was run, in each arm."""
    counts = tables["species"].images
    parts = [f"{(counts > 0).sum()} species, {counts.sum():,} photographs"]
    for trains, runs in tables["peaks"].groupby("trains", sort=False):
        size = parameters.size if trains == parameters.trains else parameters.second_size
        parts.append(
            f"{PARTS[str(trains)]} at {size} px, with {runs.epoch.max():.0f} epochs, "
            f"{runs.alpha.nunique()} values of α and {runs.seed.nunique()} seeds"
        )
    return "; ".join(parts)


def stand_ins(parameters: Parameters) -> list[str]:
    """What takes the place of the paper's tree, network and training."""
    names = ["the user's tree" if parameters.tree else "another dated tree for TimeTree's"]
    if parameters.trains != "all" or parameters.size != 224:
        names.append(
            f"training {PARTS[parameters.trains]} at {parameters.size} px for full fine-tuning"
        )
    if "resnet50" not in parameters.model:
        names.append("another network for ResNet-50")
    elif AUTHORS_WEIGHTS not in parameters.model:
        names.append("other ImageNet weights for the authors'")
    if parameters.optimiser != "sgd":
        names.append("AdamW for SGD")
    return names


def _arms_at_chance(masses: pd.DataFrame) -> list[str]:
    """Arms whose p_I, averaged over α and ball mass, has no interval over seeds above 1/2."""
    return [
        str(trains)
        for trains, rows in masses[masses.split == "seen"].groupby("trains")
        if not mean_interval(rows.groupby("seed").p_i.mean()).low > 0.5
    ]


def _left_out(arms: Iterable[str], reason: str) -> str:
    names = " and ".join(PARTS[trains] for trains in sorted(arms))
    return f" Left out: {names}, {reason}." if names else ""


def _dropping_one(
    table: pd.DataFrame, measure: Callable[[pd.DataFrame], Measures]
) -> dict[str, Measures]:
    """Variants without one seed, and without one arm."""
    named = table.assign(training=table.trains.map(PARTS))
    return leaving_one_out(table, "seed", measure) | leaving_one_out(named, "training", measure)


def _gains(curves: pd.DataFrame, axis: str) -> pd.DataFrame:
    """`analysis.gains` for each arm."""
    arms = [
        analysis.gains(rows, axis).assign(trains=name) for name, rows in curves.groupby("trains")
    ]
    return pd.concat(arms) if arms else curves


def _pooled(changes: pd.DataFrame) -> Estimate:
    """Arms with one seed share a split, so they are averaged to one value for that seed."""
    return mean_interval(changes.groupby("seed").change.mean())


def _change(opening: str, changes: pd.DataFrame, others: Mapping[str, pd.DataFrame]) -> Evidence:
    """Evidence from a `change` for each arm and seed. `others` hold it under other measures."""
    by_arm = [
        f"{mean_interval(rows.change)} for {PARTS[str(trains)]}"
        for trains, rows in changes.groupby("trains")
    ]
    found = f"{opening} by {' and '.join(by_arm)}." if by_arm else "It lacks the runs to compare."
    if len(by_arm) > 1:
        found += f" Together they give {_pooled(changes)}."
    variants = _dropping_one(changes, lambda rows: {"change": _pooled(rows)})
    variants |= {name: {"change": _pooled(rows)} for name, rows in others.items()}
    measures: Measures = {"change": _pooled(changes), "comparable": changes.seed.nunique() > 1}
    return Evidence.of(found, "", [], measures, variants)


def _trend(
    name: str, column: str, final: pd.DataFrame, masses: pd.DataFrame | None = None
) -> Evidence:
    """How a column of the trained networks' scores changes with α."""
    changes = analysis.slopes(final, column)
    ends = final[final.alpha.isin([final.alpha.min(), final.alpha.max()])]
    others = {"on the two ends of α alone": analysis.slopes(ends, column)}
    if masses is not None:
        others["on the mean over ball masses"] = analysis.slopes(masses, column)
    result = _change(f"From α = 0 to 1, {name} changes", changes, others)
    note = _left_out({*final.trains} - {*changes.trains}, "with only one α")
    return replace(result, found=result.found + note)


def _training(peaks: pd.DataFrame) -> Evidence:
    """What training at α = 0 does to the best p_S."""

    def changes(split: str) -> pd.DataFrame:
        runs = peaks[(peaks.alpha == 0) & (peaks.split == split)].sort_values("epoch")
        p_s = runs.groupby(["trains", "seed"]).p_s
        return (p_s.last() - p_s.first()).rename("change").reset_index()

    opening = "From the start of training to its end, the best $p_S$ changes"
    return _change(opening, changes("seen"), {"on held-out species": changes("held out")})


def _band(thresholds: pd.DataFrame, masses: pd.DataFrame, held_out: pd.DataFrame) -> Evidence:
    """Whether a moderate α improves both scores at equal ball mass, which no scale can change."""

    def measures(changes: pd.DataFrame) -> Measures:
        p_s, p_i, _ = analysis.best_band(changes, "b")
        return {"p_s_at_mass": p_s, "p_i_at_mass": p_i}

    changes = _gains(masses, "b").query(f"alpha < {analysis.MODERATE}")
    p_s, p_i, cell = analysis.best_band(changes, "b")
    if not cell:
        found = f"That takes two seeds, α = 0, and another α below {analysis.MODERATE}."
        return Evidence.of(found, "", [], {"comparable": False})
    raw, null = (
        analysis.best_band(_gains(curves, "threshold"), "threshold")
        for curves in (thresholds, analysis.enlarged(thresholds, ENLARGEMENT))
    )
    on_held_out = measures(_gains(held_out, "b"))
    found = (
        f"At equal ε, as in the paper, $p_S$ gains {raw[0]:.1f} per cent and $p_I$ {raw[1]:.1f}. "
        f"Features of α = 0 that are only made {ENLARGEMENT} times as large gain {null[0]:.1f} "
        f"and {null[1]:.1f}. At equal ball mass, which removes that scale, the gains are {p_s:.1f} "
        f"and {p_i:.2f}; on held-out species $p_I$ gains {on_held_out['p_i_at_mass']:.2f}."
    ) + _left_out({*masses.trains} - {*changes.trains}, "with no moderate α")
    variants = _dropping_one(changes, measures) | {"on held-out species": on_held_out}
    return Evidence.of(found, "", [], {**measures(changes), "comparable": True}, variants)


def _sizes(thresholds: pd.DataFrame, final: pd.DataFrame) -> dict[str, Evidence]:
    """The paper's percentages, for the arms whose features have its scale."""

    def measures(changes: pd.DataFrame, axis: str = "threshold") -> Measures:
        gain, loss = analysis.sizes(changes, axis)
        return {"largest_gain": gain, "median_loss": loss}

    peak = {
        str(trains): rows.groupby("threshold").p_s.mean().idxmax()
        for trains, rows in thresholds[thresholds.alpha == 0].groupby("trains")
    }
    comparable = [trains for trains in peak if _ACTIVE[0] < peak[trains] < _ACTIVE[1]]
    window = thresholds.trains.isin(comparable) & thresholds.threshold.between(*analysis.WINDOW)
    # A ball that holds every pair scores 1/2 at any α, which says nothing about the sizes.
    lead = thresholds[window].groupby("trains").p_i.mean() - 0.5
    saturated = list(lead.index[lead < _SATURATED])
    changes = _gains(thresholds[window & ~thresholds.trains.isin(saturated)], "threshold")
    changes = changes[changes.alpha >= analysis.MODERATE]
    at_best = _gains(final[final.trains.isin(comparable)], "epoch")

    def by_arm(name: str, table: pd.DataFrame, axis: str) -> str:
        return " and ".join(
            f"{measures(rows, axis)[name]:.1f}% for {PARTS[str(trains)]}"
            for trains, rows in table.groupby("trains")
        )

    def found(name: str, words: str) -> str:
        if changes.empty:
            return "It needs α = 0, a high α, and the paper's scale of features."
        return (
            f"In that range {words} is {by_arm(name, changes, 'threshold')}. With each run at its "
            f"best threshold, where scale plays no part, it is {by_arm(name, at_best, 'epoch')}."
        )

    notes = "".join(
        _left_out([trains], f"whose $p_S$ at α = 0 peaks on another scale, at ε = {place:.3g}")
        for trains, place in peak.items()
        if trains not in comparable
    ) + _left_out(
        saturated, f"in that range only, where its $p_I$ is within {_SATURATED} of chance"
    )
    numbers = {**measures(changes), "comparable": not changes.empty}
    variants = _dropping_one(changes, measures)
    for trains, rows in at_best.groupby("trains"):
        variants[f"at the best thresholds of {PARTS[str(trains)]}"] = measures(rows, "epoch")
    sentences = {
        "birds-sizes": found("largest_gain", "the largest gain in $p_S$"),
        "birds-loss-size": found("median_loss", "the median loss of $p_I$"),
    }
    return {
        key: Evidence.of(text + notes, "", [], numbers, variants) for key, text in sentences.items()
    }
