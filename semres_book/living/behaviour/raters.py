"""Rated similarities through `semres.measure`, and whether they go on falling."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import semres
from semres.checks import Floats
from semres.scoring.intervals import jackknife_error, t_interval

_OCTAVE = 12  # semitones


def analyse(
    stimulus: str, values: Floats, matrices: dict[str, Floats], seed: int
) -> dict[str, pd.DataFrame]:
    """The chapter's tables for one kind of stimulus."""
    result = semres.measure(similarity=matrices, coordinates=values, n=2, seed=seed)
    scores = result.table()[["name", "p_s", "p_s_low", "p_s_high", "p_i", "p_i_low", "p_i_high"]]
    fits = [next(iter(measured.fits), None) for measured in result.representations]
    scores = scores.rename(columns={"name": "rater"}).assign(
        p_s_at_half=[one.sweep.at(np.array([0.5])).p_s[0, 0] for one in result.representations],
        **{
            field: [getattr(fit, field, None) for fit in fits]
            for field in ("kernel", "resolution", "noise", "r_squared")
        },
    )
    distance = np.abs(values[:, None] - values).round(6)
    pairs = pd.DataFrame({rater: matrix.ravel() for rater, matrix in matrices.items()})
    means = pairs.groupby(distance.ravel()).mean().reset_index(names="distance")
    tables = {
        "ratings": scores,
        "profiles": means.melt("distance", var_name="rater", value_name="similarity"),
    }
    if stimulus == "pitch":
        tables["slopes"] = pd.DataFrame(
            {"rater": rater, "pairs": name, **_slope_kept(matrix, distance, counted)}
            for name, counted in (("all", distance > 0), ("no octaves", distance % _OCTAVE > 0))
            for rater, matrix in matrices.items()
        )
    return {key: table.assign(stimulus=stimulus) for key, table in tables.items()}


def _slope_kept(
    similarity: Floats, distance: Floats, counted: NDArray[np.bool_]
) -> dict[str, float]:
    """Similarity's slope over the farther half of the distances, as a share of the nearer half's.

    Only the `counted` pairs are used. The interval leaves out each stimulus in turn.
    """
    is_far = distance > distance.max() / 2
    halves = counted & ~is_far, counted & is_far

    def kept(used: NDArray[np.bool_]) -> float:
        pairs = [half & np.outer(used, used) for half in halves]
        near, far = (np.polyfit(distance[half], similarity[half], 1)[0] for half in pairs)
        return float(far / near)

    count = len(distance)
    error = jackknife_error([kept(used) for used in ~np.eye(count, dtype=bool)])
    return vars(t_interval(kept(np.ones(count, dtype=bool)), float(error), count))
