"""What the toy runs show: their paths, their kernels, and how near they come to the theory."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from semres import theory
from semres.checks import Floats
from semres.experiments.toy.network import true_distance
from semres.experiments.toy.runs import Runs
from semres.scoring.exact import score
from semres.scoring.intervals import Estimate, mean_interval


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


def noise_prediction(runs: Runs) -> dict[str, float]:
    """Theorem 2's p_I for the reconstruction runs, from the Δ of their final weights.

    Only the probe itself is within the resolution, so b is one over the number of stimuli.
    """
    similarity = runs.similarity("reconstruction", -1)
    noise = noise_level(similarity)
    predicted = theory.step(1 / similarity.shape[-1], noise=noise.clip(0, 1)).p_i
    measured = final(runs, "reconstruction").p_i.mean()
    return {"Δ": noise.mean(), "predicted p_I": predicted.mean(), "measured p_I": measured}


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


def evidence(runs: Runs, widths: dict[int, Runs]) -> dict[str, dict[str, Any]]:
    """What was `found` on each of the chapter's four claims, and the numbers for its criterion."""
    paths = mean_paths(runs)
    circle = paths[paths.loss == "circle"].set_index("epoch")
    by_seed = runs.scores.set_index(["loss", "epoch", "seed"]).sort_index()
    start, peak, end = 0, circle.p_s.idxmax(), circle.index.max()

    def change(loss: str, task: str, first: int, last: int) -> Estimate:
        return mean_interval(by_seed.loc[loss, last][task] - by_seed.loc[loss, first][task])

    noise = noise_prediction(runs)
    miss = noise["measured p_I"] - noise["predicted p_I"]
    learned = {task: change("reconstruction", task, start, end) for task in ("p_s", "p_i")}
    fall, rise = change("circle", "p_s", end, peak), change("circle", "p_i", peak, end)
    gap = mean_interval(distance_to_curve(final(runs, "circle")))
    from_step = mean_interval(distance_to_curve(final(runs, "circle"), theory.step))
    best = by_seed.p_s.groupby(["loss", "seed"]).max()
    penalty = mean_interval(best["circle"] - best["segment"])
    narrow, wide = (
        final(widths[w], "reconstruction").p_i.to_numpy() for w in (min(widths), max(widths))
    )
    gain = mean_interval(wide - narrow)
    return {
        "toy-reconstruction": learned
        | {
            "found": f"It changes $p_I$ by {learned['p_i']} and $p_S$ by {learned['p_s']}, and ends "
            f"{miss:+.3f} from Theorem 2's prediction."
        },
        "toy-circle": {"fall": fall, "rise": rise, "gap": gap, "from_step": from_step}
        | {
            "found": f"After epoch {peak} the circle runs lose {fall} of $p_S$ and gain {rise} of $p_I$. "
            f"They end {gap} from Proposition 1's curve, and {from_step} from Theorem 1's."
        },
        "toy-segment": {
            "effect": penalty,
            "found": f"The circle's best $p_S$ is higher by {penalty}.",
        },
        "toy-width": {
            "effect": gain,
            "found": f"From width {min(widths)} to {max(widths)}, reconstruction gains {gain} of $p_I$.",
        },
    }
