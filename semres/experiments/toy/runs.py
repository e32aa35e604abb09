"""Toy runs with their exact scores at every epoch."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from numbers import Real

import numpy as np
import pandas as pd

from semres.checks import Floats, as_count, as_counts
from semres.errors import InputError, unknown
from semres.experiments.toy.recipe import (
    LOSSES,
    OBJECTIVES,
    STIMULI,
    Recipe,
    Weights,
    true_distance,
)
from semres.labels import repeated
from semres.scoring.rows import TIE_TOLERANCE, rank, score_rows

_EPOCHS_AT_ONCE = 10


@dataclass(frozen=True)
class Runs:
    """`scores` has a row for each loss, seed and epoch; `weights[loss]` is (seed, epoch, ...)."""

    scores: pd.DataFrame
    weights: dict[str, Weights]

    def similarity(self, loss: str, epoch: int) -> Floats:
        """The learned similarity matrix of each seed."""
        return learned_similarity(self.weights[loss][:, epoch])


def learned_similarity(weights: Weights) -> Floats:
    """g(x_i, x_j) = ReLU(w_i · w_j), over any leading axes."""
    exact = weights.astype(np.float64)
    gram = exact @ np.ascontiguousarray(exact.swapaxes(-1, -2))
    return np.maximum(gram, 0, out=gram)


def train(
    losses: Sequence[str] = LOSSES,
    seeds: int | Sequence[int] = 10,
    epochs: int = 500,
    *,
    latent: int = Recipe.latent,
    learning_rate: float = Recipe.learning_rate,
    objective: str = Recipe.objective,
    device: str = "cpu",
) -> pd.DataFrame:
    """Train the toy network, and score it exactly at every epoch. Defaults follow A.8.1.

    Parameters
    ----------
    losses
        Any of "reconstruction", "circle" and "segment". Reconstruction is scored on the circle.
    seeds
        A count, for seeds 0, 1, ..., or the seeds themselves.
    epochs
        Epochs of 2,000 samples, in batches of 128.
    latent
        Width of the hidden layer.
    learning_rate
        Adam's rate. The paper's released code uses 7e-3.
    objective
        For the similarity task: "linear" is the text's -D/2, "log" the released code's -log D.
    device
        "cpu", "cuda", "mps" or "auto". On one CPU, a seed always gives the same result.

    Returns
    -------
    pandas.DataFrame
        A row for each run and epoch, with the columns loss, seed, epoch (0 is the untrained
        network), p_s and p_i. The scores are for two items.

    Raises
    ------
    InputError
        If a loss, objective or device is unknown, a number is out of range, a loss or seed is
        given twice, the device is absent, or training diverges.

    Examples
    --------
    >>> train(["circle"], seeds=1, epochs=2)[["loss", "seed", "epoch"]].to_numpy().tolist()
    [['circle', 0, 0], ['circle', 0, 1], ['circle', 0, 2]]

    Reconstruction teaches the network to identify, and not to generalize:

    >>> scores = train(["reconstruction"], seeds=1, epochs=20, learning_rate=0.05)
    >>> scores[["p_s", "p_i"]].iloc[[0, -1]].round(1).to_numpy().tolist()
    [[0.5, 0.6], [0.5, 0.9]]
    """
    return run(losses, seeds, epochs, Recipe(latent, learning_rate, objective), device).scores


def run(
    losses: Sequence[str], seeds: int | Sequence[int], epochs: int, recipe: Recipe, device: str
) -> Runs:
    """As `train`, keeping the weights too."""
    losses = [losses] if isinstance(losses, str) else list(losses)
    seed_list, epochs = _validated(losses, seeds, epochs, recipe)
    return scored(training(losses, seed_list, epochs, recipe, device), losses, seed_list)


def training(
    losses: Sequence[str], seeds: Sequence[int], epochs: int, recipe: Recipe, device: str
) -> Iterator[Weights]:
    """Yield the weights of a few epochs at a time, as (epoch, loss, seed, stimulus, latent)."""
    from semres.experiments.toy.network import fit, lean_torch
    from semres.models.devices import choose_device

    each_epoch = fit(losses, seeds, epochs, recipe, choose_device(device))
    with lean_torch():
        while stretch := list(islice(each_epoch, _EPOCHS_AT_ONCE)):
            weights = np.stack(stretch)
            if not np.isfinite(weights).all():
                raise InputError(
                    f"Training diverged. Lower learning_rate from {recipe.learning_rate}."
                )
            yield weights


def scored(stretches: Iterable[Weights], losses: Sequence[str], seeds: Sequence[int]) -> Runs:
    """Score the weights that `training` yields, on a second core while it trains the next."""
    distance = np.stack([true_distance(loss) for loss in losses for _ in seeds])
    ranking = rank(distance.reshape(-1, STIMULI), TIE_TOLERANCE * distance.max())
    uniform = np.full(STIMULI, 1 / STIMULI)

    def score(weights: Weights) -> Floats:
        g = learned_similarity(weights)
        to_itself = g.diagonal(axis1=-2, axis2=-1)
        scores = score_rows(g.reshape(-1, STIMULI), ranking, uniform, to_itself, 2)
        return scores.reshape(2, *to_itself.shape).mean(axis=-1)

    history, jobs = [], []
    with ThreadPoolExecutor(1) as second_core:
        for weights in stretches:
            history.append(weights)
            for first in range(0, len(weights), _EPOCHS_AT_ONCE):
                jobs.append(second_core.submit(score, weights[first : first + _EPOCHS_AT_ONCE]))
    p_s, p_i = np.moveaxis(np.concatenate([job.result() for job in jobs], axis=1), 1, -1)
    index = pd.MultiIndex.from_product(
        [losses, seeds, range(p_s.shape[-1])], names=["loss", "seed", "epoch"]
    )
    table = pd.DataFrame({"p_s": p_s.ravel(), "p_i": p_i.ravel()}, index).reset_index()
    return Runs(table, dict(zip(losses, np.moveaxis(np.concatenate(history), 0, 2), strict=True)))


def _validated(
    losses: list[str], seeds: int | Sequence[int], epochs: int, recipe: Recipe
) -> tuple[list[int], int]:
    for loss in losses or [""]:
        if loss not in LOSSES:
            raise unknown("loss", loss, LOSSES)
    if recipe.objective not in OBJECTIVES:
        raise unknown("objective", recipe.objective, OBJECTIVES)
    if not (isinstance(recipe.learning_rate, Real) and 0 < recipe.learning_rate < np.inf):
        raise InputError(f"learning_rate must be a positive number, not {recipe.learning_rate!r}.")
    for name, value, least in (("latent", recipe.latent, 1), ("epochs", epochs, 0)):
        if not isinstance(value, int | np.integer) or value < least:
            raise InputError(f"{name} must be a whole number from {least} up, not {value!r}.")
    if np.ndim(seeds):
        seed_list = as_counts(seeds, "A seed", least=0, most=2**32).tolist()
    else:
        seed_list = list(range(as_count(seeds, "seeds")))
    if twice := repeated([*losses, *map(str, seed_list)]):
        raise InputError(f"The loss or seed {twice[0]} is given twice.")
    return seed_list, int(epochs)
