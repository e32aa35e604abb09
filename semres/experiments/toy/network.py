"""Training of many toy networks at once. A network is a (stimuli, latent) matrix of embeddings.

The networks are so small that autograd's bookkeeping would take most of the time. Both losses
depend on the weights only through the Gram matrix, so the gradients are written out here, and the
tests compare them with autograd's.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from numpy.typing import NDArray

from semres.checks import Floats
from semres.experiments.toy.recipe import LOSSES, STIMULI, Recipe, Weights, true_distance

SAMPLES = 2000  # in one epoch
BATCH = 128
GUARD = 1e-10  # added to each similarity, so that 0/0 is 1/2


def fit(
    losses: Sequence[str], seeds: Sequence[int], epochs: int, recipe: Recipe, device: torch.device
) -> Iterator[Weights]:
    """Yield the weights, (loss, seed, stimulus, latent), at the start and after each epoch.

    A run's random numbers depend on its seed alone, not on the runs that it is batched with.
    """
    streams = [np.random.default_rng(seed) for seed in seeds]
    start = np.stack([rng.uniform(0, 2, (STIMULI, recipe.latent)) for rng in streams])
    ordered = sorted(losses, key=LOSSES.index)  # reconstruction first, so the rest are one slice
    asked = [ordered.index(loss) for loss in losses]
    split = len(seeds) * ("reconstruction" in losses)
    distances = [true_distance(loss) for loss in ordered if loss != "reconstruction"]

    weights = torch.tensor(np.tile(start, (len(losses), 1, 1)), dtype=torch.float32, device=device)
    gram = weights.new_empty(len(weights), STIMULI, STIMULI)
    slope, identity = torch.empty_like(gram), torch.eye(STIMULI, device=device)
    moments = torch.zeros_like(weights), torch.zeros_like(weights)

    def snapshot() -> Weights:
        return weights.cpu().numpy().reshape(len(losses), *start.shape)[asked]

    yield snapshot()
    steps = 0
    for _ in range(epochs):
        triplets = np.stack([draw_triplets(rng) for rng in streams], axis=1)
        shares = torch.as_tensor(batch_shares(triplets[0]), device=device)
        if distances:
            cells = np.concatenate([triplet_cells(triplets, d) for d in distances])
            batches = torch.as_tensor(cells, device=device).split(BATCH, dim=2)
        for batch, share in enumerate(shares):
            torch.bmm(weights, weights.mT.contiguous(), out=gram).relu_()
            if split:
                reconstruction_slope(gram[:split], identity, share, slope[:split])
            if distances:
                similarity_slope(gram[split:], batches[batch], recipe.objective, slope[split:])
            steps += 1
            adam_step(
                weights, weight_gradient(slope, weights), moments, steps, recipe.learning_rate
            )
        yield snapshot()


def draw_triplets(rng: np.random.Generator) -> NDArray[np.int64]:
    """One epoch of (probe, item, item), all different, as a (3, SAMPLES) array."""
    pairs = (STIMULI - 1) * (STIMULI - 2)
    probe, rest = np.divmod(rng.integers(STIMULI * pairs, size=SAMPLES, dtype=np.int32), pairs)
    first, second = np.divmod(rest, STIMULI - 2)
    second += second >= first
    return np.stack([probe, first + (first >= probe), second + (second >= probe)]).astype(np.int64)


def triplet_cells(triplets: NDArray[np.int64], distance: Floats) -> NDArray[np.int64]:
    """Flat places in the Gram matrix of the nearer and the farther item: (seed, 2, sample)."""
    first, second = triplets[1:] + triplets[0] * STIMULI
    swap = (distance.take(first) > distance.take(second)) * (second - first)
    return np.stack([first + swap, second - swap], axis=1)


def batch_shares(stimuli: NDArray[np.int64]) -> NDArray[np.float32]:
    """The share of each batch that each stimulus takes: (batch, seed, stimulus, 1)."""
    batch, seeds = np.arange(SAMPLES) // BATCH, len(stimuli)
    place = (batch * seeds + np.arange(seeds)[:, None]) * STIMULI + stimuli
    counts = np.bincount(place.ravel(), minlength=(batch[-1] + 1) * seeds * STIMULI)
    counts = counts.reshape(-1, seeds, STIMULI, 1)
    return (counts / counts.sum(axis=2, keepdims=True)).astype(np.float32)


def reconstruction_slope(
    output: torch.Tensor, identity: torch.Tensor, share: torch.Tensor, out: torch.Tensor
) -> None:
    """The gradient in the Gram matrix of the batch mean of |e_i - f(e_i)|².

    ReLU's mask is implied: where it cuts, off the diagonal, the error is 0 too.
    """
    torch.sub(output, identity, out=out).mul_(2 * share)


def similarity_slope(
    output: torch.Tensor, cells: torch.Tensor, objective: str, out: torch.Tensor
) -> None:
    """The gradient in the Gram matrix of the batch mean of -D/2 (`linear`) or -log D (`log`)."""
    runs, _, size = cells.shape
    cells = cells.reshape(runs, -1)
    similarity = output.view(runs, -1).gather(1, cells).view(runs, 2, size)
    active = similarity.sign()
    near, far = similarity.add_(GUARD).unbind(1)
    total = near + far
    scale = (
        total * total * (2 * size) if objective == "linear" else total * near * size
    ).reciprocal_()
    slopes = torch.stack([-far, near], dim=1).mul_(active).mul_(scale[:, None])
    out.zero_().view(runs, -1).scatter_add_(1, cells, slopes.view(runs, -1))


def weight_gradient(slope: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    """The chain rule through the Gram matrix."""
    return torch.bmm(slope, weights).baddbmm_(slope.mT, weights)


def adam_step(
    weights: torch.Tensor,
    gradient: torch.Tensor,
    moments: tuple[torch.Tensor, torch.Tensor],
    step: int,
    rate: float,
) -> None:
    """`torch.optim.Adam` at its defaults, whose own overhead here exceeds the arithmetic."""
    mean, square = moments
    mean.lerp_(gradient, 0.1)
    square.mul_(0.999).addcmul_(gradient, gradient, value=0.001)
    correction = (1 - 0.999**step) ** 0.5
    spread = square.sqrt().add_(1e-8 * correction)
    weights.addcdiv_(mean, spread, value=-rate * correction / (1 - 0.9**step))


@contextmanager
def lean_torch() -> Iterator[None]:
    """One thread and no autograd: the operations are too small to gain from either."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.inference_mode():
            yield
    finally:
        torch.set_num_threads(threads)
