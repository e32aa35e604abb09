"""Similarity against distance, and the kernels that fit it."""

import pandas as pd

import semres


def profiles(confusions: pd.DataFrame) -> pd.DataFrame:
    """Each recording's mean chance of an item at each distance, as a share of that at distance 0."""
    recording = ["group", "animal", "recording", "similarity"]
    by_item = confusions.groupby([*recording, "distance", "own"], sort=False).probability.mean()
    table = by_item.groupby([*recording, "distance"]).mean().reset_index()
    at_zero = table.groupby(recording).probability.transform("first")
    return table.assign(relative_chance=table.probability / at_zero).drop(columns="probability")


def fits(confusions: pd.DataFrame) -> pd.DataFrame:
    """Each animal's kernels, the best first. Blocks are its recordings or, if it has one, its folds."""
    rows = []
    for (animal, similarity), options in confusions.groupby(["animal", "similarity"], sort=False):
        block = options.recording if options.recording.nunique() > 1 else options.fold
        trials = (
            options.assign(block=block)
            .groupby(["block", "own", "option"], as_index=False)[["distance", "probability"]]
            .mean()
        )
        trials["trial"] = trials.groupby(["block", "own"]).ngroup()
        fitted = semres.fit_choices(
            trials[["trial", "block", "distance", "probability"]], position_bias=False
        )
        rows += [
            {
                "animal": animal,
                "similarity": similarity,
                "kernel": fit.kernel,
                "held_out_loss": fit.held_out_loss,
                **_with_ends("resolution", fit.resolution, *fit.resolution_interval),
                **_with_ends("noise", fit.noise, *fit.noise_interval),
                **_with_ends("behind_best", fit.behind, *fit.behind_interval),
            }
            for fit in [*fitted.fits, *fitted.rivals]
        ]
    return pd.DataFrame(rows)


def _with_ends(name: str, value: float, low: float, high: float) -> dict[str, float]:
    return {name: value, f"{name}_low": low, f"{name}_high": high}
