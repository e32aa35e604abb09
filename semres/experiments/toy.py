"""The toy network of §4 and A.8.1: f(x) = ReLU(WᵀWx) on one-hot stimuli.

`fit` trains whatever network and losses it is given. `train` gives it the paper's, and the book's
chapter gives it those of its notebook.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from numbers import Real

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from semres.checks import Floats, Integers, as_count, as_counts
from semres.errors import InputError, unknown
from semres.labels import repeated
from semres.models.devices import choose_device
from semres.scoring.rows import TIE_TOLERANCE, rank, score_rows
from semres.scoring.spaces import grid_distance

LOSSES = ("reconstruction", "circle", "segment")
STIMULI = 50
SAMPLES = 2000  # in one epoch
BATCH = 128
_GUARD = 1e-10  # added to each similarity, so that 0/0 is 1/2

Loss = Callable[[Tensor, Tensor], Tensor]  # gives a number for each sample


@dataclass(frozen=True)
class Recipe:
    """What to train, and how. The first axis of every tensor holds a stack of runs.

    Attributes
    ----------
    network
        From weights (run, stimulus, latent) to similarities (run, probe, item).
    reconstruction_loss
        From the network's outputs and its one-hot inputs to a loss for each input.
    similarity_loss
        From probes' similarities to the nearer and to the farther item to a loss for each probe.
    latent, learning_rate
        The width of the hidden layer, and Adam's rate.
    """

    network: Callable[[Tensor], Tensor]
    reconstruction_loss: Loss
    similarity_loss: Loss
    latent: int
    learning_rate: float


def train(
    losses: Sequence[str] = LOSSES,
    seeds: int | Sequence[int] = 10,
    epochs: int = 500,
    *,
    latent: int = 10,
    learning_rate: float = 7e-4,
    objective: str = "linear",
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
    if objective not in _OBJECTIVES:
        raise unknown("objective", objective, _OBJECTIVES)
    recipe = Recipe(_network, _squared_error, _OBJECTIVES[objective], latent, learning_rate)
    losses = [losses] if isinstance(losses, str) else list(losses)
    seed_list, epochs = _validated(losses, seeds, epochs, recipe)
    return score_epochs(fit(recipe, losses, seed_list, epochs, device), losses, seed_list)


def _network(weights: Tensor) -> Tensor:
    return torch.relu(weights @ weights.mT)


def _squared_error(output: Tensor, one_hot: Tensor) -> Tensor:
    return (output - one_hot).square().sum(dim=-1)


def _chance(near: Tensor, far: Tensor) -> Tensor:
    near, far = near + _GUARD, far + _GUARD
    return near / (near + far)


_OBJECTIVES: dict[str, Loss] = {
    "linear": lambda near, far: -_chance(near, far) / 2,
    "log": lambda near, far: -_chance(near, far).log(),
}


def true_distance(loss: str) -> Floats:
    """The space that a run is trained and scored on; reconstruction is scored on the circle."""
    return grid_distance(STIMULI, periodic=loss != "segment")


@torch.inference_mode(False)  # gradients are needed, even if the caller has turned them off
def fit(
    recipe: Recipe, losses: Sequence[str], seeds: Sequence[int], epochs: int, device: str
) -> Iterator[Floats]:
    """Yield the similarities, (loss, seed, probe, item), at the start and after each epoch.

    All runs train as one batch. A run's random numbers depend on its seed alone.
    """
    streams = [np.random.default_rng(seed) for seed in seeds]
    start = np.stack([rng.uniform(0, 2, (STIMULI, recipe.latent)) for rng in streams])
    weights = torch.tensor(
        np.tile(start, (len(losses), 1, 1)),
        dtype=torch.float32,
        device=choose_device(device),
        requires_grad=True,
    )
    adam = torch.optim.Adam([weights], recipe.learning_rate, fused=weights.device.type != "mps")
    stacked = sorted(losses, key=LOSSES.index)  # the order in `weights`: reconstruction is first

    def similarities() -> Floats:
        by_loss = _scorable(recipe, weights).reshape(len(losses), len(seeds), STIMULI, STIMULI)
        return by_loss[[stacked.index(loss) for loss in losses]]

    with _one_thread():
        yield similarities()
        for _ in range(epochs):
            triplets = np.stack([draw_triplets(rng) for rng in streams], axis=1)
            for probes, cells in _batches(stacked, triplets, weights.device):
                weights.grad = None
                _batch_loss(recipe, recipe.network(weights), probes, cells).backward()
                adam.step()
            yield similarities()


def draw_triplets(rng: np.random.Generator) -> Integers:
    """One epoch of (probe, item, item), all different, as a (3, SAMPLES) array."""
    pairs = (STIMULI - 1) * (STIMULI - 2)
    probe, rest = np.divmod(rng.integers(STIMULI * pairs, size=SAMPLES, dtype=np.int32), pairs)
    first, second = np.divmod(rest, STIMULI - 2)
    second += second >= first
    return np.stack([probe, first + (first >= probe), second + (second >= probe)]).astype(np.int64)


def score_epochs(
    similarities: Iterable[Floats], losses: Sequence[str], seeds: Sequence[int]
) -> pd.DataFrame:
    """The exact scores of what `fit` yields, with a row for each loss, seed and epoch."""
    distance = np.stack([true_distance(loss) for loss in losses for _ in seeds])
    ranking = rank(distance.reshape(-1, STIMULI), TIE_TOLERANCE * distance.max())
    uniform = np.full(STIMULI, 1 / STIMULI)

    def score(g: Floats) -> Floats:
        to_itself = g.diagonal(axis1=-2, axis2=-1)
        by_probe = score_rows(g.reshape(-1, STIMULI), ranking, uniform, to_itself, 2)
        return by_probe.reshape(2, *to_itself.shape).mean(axis=-1)

    p_s, p_i = np.stack([score(g) for g in similarities], axis=-1)
    index = pd.MultiIndex.from_product(
        [losses, seeds, range(p_s.shape[-1])], names=["loss", "seed", "epoch"]
    )
    return pd.DataFrame({"p_s": p_s.ravel(), "p_i": p_i.ravel()}, index).reset_index()


def _batches(
    losses: Sequence[str], triplets: Integers, device: torch.device
) -> Iterator[tuple[Tensor, Tensor]]:
    """An epoch's batches: the samples of the reconstruction runs, and those of the others.

    The first are probes, as (run, sample). The second are the places of the nearer and of the
    farther item in a flattened matrix of similarities, as (run, 2, sample).
    """
    probes = triplets[0] if "reconstruction" in losses else triplets[0, :0]
    pairs = (triplets[1:] + triplets[0] * STIMULI).swapaxes(0, 1)
    cells = [pairs[:0]]
    for loss in losses:
        if loss != "reconstruction":
            distance = true_distance(loss).take(pairs)
            cells.append(np.where(distance[:, :1] > distance[:, 1:], pairs[:, ::-1], pairs))
    return zip(
        torch.as_tensor(probes, device=device).split(BATCH, dim=-1),
        torch.as_tensor(np.concatenate(cells), device=device).split(BATCH, dim=-1),
        strict=True,
    )


def _batch_loss(recipe: Recipe, g: Tensor, probes: Tensor, cells: Tensor) -> Tensor:
    """The sum of the runs' mean losses. Runs share no weights, so each gets its own gradient."""
    outputs, similarities = g.split([len(probes), len(cells)])
    one_hot = torch.eye(STIMULI, device=g.device).expand_as(outputs)
    near, far = similarities.flatten(1).gather(1, cells.flatten(1)).chunk(2, dim=1)
    errors = _per_sample(recipe.reconstruction_loss, outputs, one_hot).gather(1, probes)
    return (errors.sum() + _per_sample(recipe.similarity_loss, near, far).sum()) / cells.shape[-1]


def _per_sample(loss: Loss, first: Tensor, second: Tensor) -> Tensor:
    """Call a loss. One that averaged would mix the runs."""
    values = loss(first, second)
    if values.shape != first.shape[:2]:
        raise InputError(
            f"A loss must give a number for each run and sample, of shape {tuple(first.shape[:2])}, "
            f"and not {tuple(values.shape)}. Leave the mean over samples to the training."
        )
    return values


def _scorable(recipe: Recipe, weights: Tensor) -> Floats:
    """The network's output in double precision, if Luce's rule can score it."""
    g = recipe.network(weights.detach().cpu().double()).numpy()
    if not np.isfinite(g).all():
        raise InputError(f"Training diverged. Lower learning_rate from {recipe.learning_rate}.")
    if g.min() < 0:
        raise InputError(
            "The network gave a negative similarity, which Luce's rule cannot score. End it with "
            "a function that is never negative, such as relu or softplus."
        )
    return g


@contextmanager
def _one_thread() -> Iterator[None]:
    """The operations are too small to gain from more."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def _validated(
    losses: list[str], seeds: int | Sequence[int], epochs: int, recipe: Recipe
) -> tuple[list[int], int]:
    for loss in losses or [""]:
        if loss not in LOSSES:
            raise unknown("loss", loss, LOSSES)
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
