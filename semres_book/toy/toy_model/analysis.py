"""What the toy runs show: their paths, their kernels, and how near they come to the theory."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from semres import theory
from semres.checks import Floats
from semres.experiments.toy.recipe import true_distance
from semres.experiments.toy.runs import Runs
from semres.scoring.exact import score
from semres.scoring.intervals import mean_interval


def mean_paths(runs: Runs) -> pd.DataFrame:
    """Scores averaged over seeds, for each loss and epoch."""
    return runs.scores.groupby(["loss", "epoch"], sort=False)[["p_s", "p_i"]].mean().reset_index()


def final(runs: Runs, loss: str) -> pd.DataFrame:
    """Each seed's scores after the last epoch."""
    scores = runs.scores
    return scores[(scores.loss == loss) & (scores.epoch == scores.epoch.max())]


def circular_kernel(similarity: Floats) -> pd.DataFrame:
    """A.8.1's average kernel: rows rolled to a common centre, relative to self-similarity."""
    items = similarity.shape[-1]
    offsets = np.arange(-(items // 2), items // 2 + 1)
    rows = np.arange(items)[:, None]
    mean = similarity[..., rows, (rows + offsets) % items].reshape(-1, len(offsets)).mean(axis=0)
    return pd.DataFrame({"offset": offsets / items, "similarity": mean / mean[items // 2]})


def learned_kernels(runs: Runs, epochs: Sequence[int]) -> pd.DataFrame:
    """The average kernels of the two losses that live on the circle."""
    return pd.concat(
        circular_kernel(runs.similarity(loss, epoch)).assign(loss=loss, epoch=epoch)
        for loss in ("reconstruction", "circle")
        for epoch in epochs
    )


def first_seed(runs: Runs, epochs: Sequence[int]) -> dict[str, dict[str, Floats]]:
    """For each space: its distances, and the first seed's similarities at some epochs."""
    return {
        loss: {"distance": true_distance(loss)}
        | {f"epoch {e}": runs.similarity(loss, e)[0] for e in epochs}
        for loss in ("circle", "segment")
    }


def noise_level(similarity: Floats) -> Floats:
    """Δ of each matrix: its mean off the diagonal over its mean on it."""
    own = np.eye(similarity.shape[-1], dtype=bool)
    return similarity[..., ~own].mean(axis=-1) / similarity[..., own].mean(axis=-1)


def distance_to_curve(
    points: pd.DataFrame, formula: Callable[[Floats], theory.Scores] = theory.linear
) -> Floats:
    """Euclidean distance on the plane from each row's (p_s, p_i) to a curve of the theory."""
    curve = formula(np.linspace(0, 1, 10_001))
    return KDTree(np.column_stack([curve.p_s, curve.p_i])).query(points[["p_s", "p_i"]])[0]


def summary(runs: Runs) -> pd.DataFrame:
    """For each loss: the peak of the mean p_S, and the final scores with intervals over seeds."""
    paths, rows = mean_paths(runs), []
    for loss in runs.weights:
        path, end = paths[paths.loss == loss], final(runs, loss)
        peak = path.loc[path.p_s.idxmax()]
        rows.append(
            {
                "loss": loss,
                "peak p_S": peak.p_s,
                "at epoch": peak.epoch,
                "final p_S": mean_interval(end.p_s),
                "final p_I": mean_interval(end.p_i),
                "distance to Proposition 1": mean_interval(distance_to_curve(end)),
            }
        )
    return pd.DataFrame(rows)


def predictions(runs: Runs) -> pd.DataFrame:
    """For each reconstruction run: the Δ of its final weights, Theorem 2's p_I, and the true one.

    Only the probe itself is within the resolution, so b is one over the number of stimuli.
    """
    similarity = runs.similarity("reconstruction", -1)
    noise = noise_level(similarity)
    predicted = theory.step(1 / similarity.shape[-1], noise=noise.clip(0, 1)).p_i
    end = final(runs, "reconstruction")
    return pd.DataFrame(
        {"seed": end.seed, "noise": noise, "predicted": predicted, "measured": end.p_i}
    )


def noise_prediction(runs: Runs) -> dict[str, float]:
    """The means of `predictions` over seeds, named for a table."""
    mean = predictions(runs).mean()
    return {"Δ": mean.noise, "predicted p_I": mean.predicted, "measured p_I": mean.measured}


def conventions(runs: Runs) -> pd.DataFrame:
    """The end of the circle runs, with triplets drawn with replacement and without."""
    rows = []
    for name, distinct in (("with replacement", False), ("different points", True)):
        ends = pd.DataFrame(
            vars(score(g, true_distance("circle"), distinct=distinct))
            for g in runs.similarity("circle", -1)
        )
        gap = distance_to_curve(ends).mean()
        rows.append(
            {"triplets": name, "p_S": ends.p_s.mean(), "p_I": ends.p_i.mean(), "distance": gap}
        )
    return pd.DataFrame(rows)
