"""The recorded tables, averaged for the chapter's figures and tables."""

import pandas as pd

from semres import theory
from semres.scoring.intervals import Estimate, mean_interval
from semres_book.living.brains.evidence import RECORDING, SCORES, best_widths, by_animal, costs


def by_group(table: pd.DataFrame, by: list[str], values: list[str] = SCORES) -> pd.DataFrame:
    """Each group's mean of the `values` for each cell of `by`, with intervals over its recordings."""
    recordings = table.groupby([*RECORDING, *by], as_index=False, sort=False)[values].mean()
    keys = ["similarity", "group", *by]
    rows = []
    for cell, members in recordings.groupby(keys, sort=False):
        row = dict(zip(keys, cell, strict=True))
        for name in values:
            mean = mean_interval(members[name])
            row |= {name: mean.value, f"{name}_low": mean.low, f"{name}_high": mean.high}
        rows.append(row)
    return pd.DataFrame(rows)


def likelihood(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of the likelihood, without those of the cosine."""
    return table[table.similarity == "likelihood"]


def introduction(scores: pd.DataFrame) -> str:
    """The scale, as the chapter opens with it."""
    parts = []
    for group, rows in scores.groupby("group", sort=False):
        count, fewest, most = rows.recording.nunique(), rows.cells.min(), rows.cells.max()
        size = (
            f"{count} recordings of {fewest} to {most}" if count > 1 else f"1 recording of {most}"
        )
        parts.append(f"{group}: {size} cells")
    return f"**Scale.** {'; '.join(parts).replace('head', 'Head')}."


def scores(table: pd.DataFrame) -> pd.DataFrame:
    """Each group's scores for two items, and the same with shuffled labels."""
    means = by_group(table[table.n == 2], ["labels"])
    true, shuffled = (
        means[means.labels == labels].reset_index() for labels in ("true", "shuffled")
    )
    return pd.DataFrame(
        {
            "population": true.group,
            "similarity": true.similarity,
            "p_s": _written(true, "p_s", ".2f"),
            "p_i": _written(true, "p_i", ".2f"),
            "p_s_shuffled": shuffled.p_s,
            "p_i_shuffled": shuffled.p_i,
        }
    )


def against_theorem_3(table: pd.DataFrame) -> pd.DataFrame:
    """Each group's p_I for each n, beside that of the step kernel that matches it at n = 2."""
    means = by_group(likelihood(table[table.labels == "true"]), ["n"], ["p_i"])
    ball_mass = (2 * (1 - means.groupby("group").p_i.transform("first"))).clip(0, 1)
    return means.assign(p_i_of_theorem_3=theory.step(ball_mass, means.n).p_i)


def kernels(fits: pd.DataFrame) -> pd.DataFrame:
    """Each animal's best kernel with a floor, and how far the best one without a floor is behind."""
    keys = ["similarity", "animal"]
    best = fits.groupby(keys, sort=False).head(1).set_index(keys)
    linear = fits[fits.kernel == "linear"].set_index(keys)
    floorless = fits[fits.noise == 0].sort_values("behind_best").groupby(keys).head(1)
    columns = {
        "best kernel": best.kernel,
        "ε": _written(best, "resolution", ".0f"),
        "Δ": _written(best, "noise", ".3f"),
        "line reaches the floor": linear.resolution.round().astype(int),
        "loss without a floor": _written(floorless.set_index(keys), "behind_best", "+.3f"),
    }
    return (
        pd.DataFrame(columns)
        .loc[best.index]
        .sort_index(level=0, ascending=False, sort_remaining=False)
        .reset_index()
    )


def near_and_far(zones: pd.DataFrame) -> pd.DataFrame:
    """Each animal's chance of choosing the nearer item."""
    wide = by_animal(zones).pivot_table(["near", "far"], "animal", "similarity", sort=False)
    columns = {
        f"{zone}, {similarity}": wide[zone, similarity]
        for similarity in ("likelihood", "cosine")
        for zone in ("near", "far")
    }
    return pd.DataFrame(columns).reset_index()


def widths(table: pd.DataFrame) -> pd.DataFrame:
    """Each animal's best widths, as multiples of the real one."""
    best = likelihood(best_widths(table)).sort_values("held", kind="stable")
    names = {
        "best_for_p_s": "best for p_s",
        "best_for_p_i": "best for p_i",
        "share": "share of the best lead",
    }
    return best[["held", "animal", *names]].rename(columns=names)


def uneven_balls(balls: pd.DataFrame) -> pd.DataFrame:
    """Each animal's Var(b), and the share of its lead in p_S that is lost to it."""
    names = {"var_b": "Var(b)", "var_b_of_ends": "from the ends", "lost": "share lost"}
    table = costs(balls).sort_values("similarity", ascending=False, kind="stable")
    return table[["similarity", "animal", *names, "predicted"]].rename(columns=names)


def _written(table: pd.DataFrame, column: str, form: str) -> pd.Series:
    """A column and the ends of its interval, as text."""
    ends = table[[column, f"{column}_low", f"{column}_high"]]
    return ends.apply(lambda row: format(Estimate(*row), form), axis=1)
