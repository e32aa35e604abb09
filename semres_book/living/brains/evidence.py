"""The evidence on the book's own claims about neurons.

A claim's measures come from the likelihood. The cosine is one of its variants.
"""

from collections.abc import Callable

import pandas as pd

from semres.scoring.intervals import Estimate, mean_interval
from semres_book.findings import Evidence, Measures, leaving_one_out

SCORES = ["p_s", "p_i"]
RECORDING = ["similarity", "group", "animal", "recording"]
TWINS = "simulated cells that are fitted to the real ones"


def evidence(tables: dict[str, pd.DataFrame]) -> dict[str, Evidence]:
    """From the recorded tables."""
    return {
        "brain-floor": floor(tables["zones"]),
        "brain-spikes": more_spikes(tables["cells"], tables["windows"]),
        "brain-contrast": contrast(tables["contrasts"]),
        "brain-width": width(tables["widths"]),
        "brain-variance": variance(tables["balls"]),
    }


def by_animal(table: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """The mean over each animal's recordings, for each similarity and each value of `columns`."""
    keys = ["similarity", "group", "animal", *columns]
    return table.groupby(keys, as_index=False, sort=False).mean(numeric_only=True)


def floor(zones: pd.DataFrame) -> Evidence:
    """Whether choices between far items fall to chance."""

    def measures(animals: pd.DataFrame) -> dict[str, Estimate]:
        kept = (animals.far - 0.5) / (animals.near - 0.5)
        return {zone: mean_interval(animals[zone]) for zone in ("near", "far")} | {
            "kept": mean_interval(kept)
        }

    main, variants = _judged(by_animal(zones), "animal", measures)
    return Evidence.of(
        f"The nearer of two items is chosen with probability {main['near']:.2f} if both are near, "
        f"and {main['far']:.2f} if both are far. An animal keeps {main['kept']:.2f} of its lead over chance.",
        _scale(zones),
        [],
        main,
        variants,
    )


def more_spikes(cells: pd.DataFrame, windows: pd.DataFrame) -> Evidence:
    """Whether twice the cells, and twice the time, raise both scores."""
    doubled = {
        "cells": gains(cells[cells.share_of_cells >= 0.5], "share_of_cells"),
        "window": gains(windows[windows.window_ms >= 200], "window_ms"),
    }
    table = pd.concat(rows.assign(doubled=name) for name, rows in doubled.items())
    animals = by_animal(table, "doubled")
    main, variants = _judged(animals, "animal", lambda rows: _each_gain(rows, "doubled"))
    return Evidence.of(
        f"Twice the cells add {main['cells p_s']} to $p_S$ and {main['cells p_i']} to $p_I$. "
        f"Twice the window adds {main['window p_s']} and {main['window p_i']}.",
        _scale(cells),
        [],
        main,
        variants,
    )


def contrast(contrasts: pd.DataFrame) -> Evidence:
    """Whether the higher contrast raises both scores, in each monkey."""
    table = gains(contrasts, "contrast")
    main, variants = _judged(table, "recording", lambda rows: _each_gain(rows, "animal"))
    found = (
        f"Over the recordings of {name}, the higher contrast adds {main[f'{name} p_s']} to $p_S$ and {main[f'{name} p_i']} to $p_I$."
        for name in table.animal.unique()
    )
    return Evidence.of(" ".join(found), _scale(contrasts), [], main, variants)


def gains(table: pd.DataFrame, level: str) -> pd.DataFrame:
    """Each recording's scores at its highest level, minus those at its lowest."""
    means = table.groupby([*RECORDING, level])[SCORES].mean().groupby(RECORDING)
    return (means.last() - means.first()).reset_index()


def _each_gain(table: pd.DataFrame, by: str) -> Measures:
    """The mean gains for each value of `by`, and the lowest of their intervals' ends."""
    each = {
        f"{name} {score}": mean_interval(rows[score])
        for name, rows in table.groupby(by)
        for score in SCORES
    }
    ends = pd.DataFrame(map(vars, each.values())).min(skipna=False)
    return each | {"least": Estimate(**ends)}


def best_widths(widths: pd.DataFrame) -> pd.DataFrame:
    """For each animal, the best factors on the width, and the real width's share of the best lead."""
    keys = ["similarity", "held", "group", "animal"]
    rows = []
    for labels, curve in by_animal(widths, "held", "width_factor").groupby(keys, sort=False):
        lead = curve.set_index("width_factor")[SCORES] - 0.5
        best = {f"best_for_{score}": lead[score].idxmax() for score in SCORES}
        share = lead.p_s[1.0] / lead.p_s.max()
        rows.append(dict(zip(keys, labels, strict=True)) | best | {"share": share})
    return pd.DataFrame(rows)


def width(widths: pd.DataFrame) -> Evidence:
    """Whether the real width generalizes nearly as well as the best one, for as many spikes."""

    def measures(animals: pd.DataFrame) -> Measures:
        return {"share": mean_interval(animals.share)}

    every = best_widths(widths)
    animals = every.query("held == 'mean rate'")
    main, variants = _judged(animals, "animal", measures)
    variants["with the peak rate held"] = measures(
        every.query("held == 'peak rate' and similarity == 'likelihood'")
    )
    best = animals.query("similarity == 'likelihood'").best_for_p_s
    return Evidence.of(
        f"The real width gives {main['share']:.2f} of the best width's lead over chance in $p_S$. "
        f"The best is from {best.min():.1f} to {best.max():.1f} times the real one.",
        _scale(widths),
        [TWINS],
        main,
        variants,
    )


def costs(balls: pd.DataFrame) -> pd.DataFrame:
    """The share of its lead in p_S that each animal loses to uneven balls, and Theorem 1's share."""
    animals = by_animal(balls)
    return animals.assign(
        lost=1 - (animals.p_s_uneven - 0.5) / (animals.p_s_even - 0.5),
        predicted=animals.var_b / (animals.mean_b * (1 - animals.mean_b)),
    )


def variance(balls: pd.DataFrame) -> Evidence:
    """Whether the track loses to uneven balls what Theorem 1 says."""

    def measures(rats: pd.DataFrame) -> Measures:
        shares = {
            "lost": rats.lost,
            "predicted": rats.predicted,
            "paid": rats.lost / rats.predicted,
        }
        return {name: mean_interval(values) for name, values in shares.items()}

    track = balls[balls.group == "track"]
    main, variants = _judged(costs(track), "animal", measures)
    return Evidence.of(
        f"Uneven balls lose {main['lost']:.2f} of the lead over chance in $p_S$, where Theorem 1 "
        f"has {main['predicted']:.2f}. The ratio is {main['paid']:.2f}.",
        f"{track.animal.nunique()} rats",
        [],
        main,
        variants,
    )


def _judged(
    table: pd.DataFrame, unit: str, measures: Callable[[pd.DataFrame], Measures]
) -> tuple[Measures, dict[str, Measures]]:
    """The measures under the likelihood, and their variants."""
    main, cosine = (table[table.similarity == name] for name in ("likelihood", "cosine"))
    variants = leaving_one_out(main, unit, measures) | {"under the cosine": measures(cosine)}
    return measures(main), variants


def _scale(table: pd.DataFrame) -> str:
    return f"{table.recording.nunique()} recordings from {table.animal.nunique()} animals"
