"""The networks whose attributes are read: a frozen backbone, and ResNets trained from scratch."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn
from torchvision.models.resnet import BasicBlock

from semres.checkpoints import Checkpoints
from semres.checks import Floats, Integers
from semres.concepts.description import Layer, fit_layer
from semres.concepts.orders import Activations, Masks, compare_orders, held_out
from semres.errors import InputError
from semres.files import atomically, fingerprint, read_or_discard
from semres.models.devices import loss_scaler, mixed_precision, move_to_device
from semres.models.vision import (
    Squares,
    Standardise,
    batches,
    in_memory,
    load_timm,
    outputs,
    resnet_stages,
)
from semres.paths import cache_home
from semres_book import training
from semres_book.concepts.sets import ImageSet
from semres_book.experiment import Parameters

_WIDTHS, _STRIDES = (16, 32, 64, 128), (2, 2, 1)
_RATE, _DECAY = 3e-3, 0.05
Weights = dict[str, torch.Tensor]
Loss = Callable[[torch.Tensor, torch.Tensor, torch.Tensor], torch.Tensor]  # as `_cross_entropy`


class LastMap(nn.Module):
    """Any timm network, from bytes to (images, attributes, height, width), rectified."""

    def __init__(self, name: str, pretrained: bool = True) -> None:
        super().__init__()
        self.name = name
        self.scaling, self.network = load_timm(name, pretrained)

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        try:
            x = self.network.forward_features(self.scaling(pixels))
        except AssertionError as error:  # how timm refuses a size
            raise InputError(
                f"{self.name} cannot read this size: {error} Set the size to its own."
            ) from None
        if x.ndim == 3:  # tokens, as a column
            x = x[:, getattr(self.network, "num_prefix_tokens", 0) :].mT[..., None]
        elif getattr(self.network, "output_fmt", "") == "NHWC":
            x = x.permute(0, 3, 1, 2)
        return x.relu()


def activations(
    network: nn.Module, images: Any, device: torch.device, rows: Any = None
) -> Activations:
    """The mean and the peak of each attribute's map."""

    def pool(maps: torch.Tensor) -> torch.Tensor:
        return torch.stack([maps.float().mean(dim=(2, 3)), maps.float().amax(dim=(2, 3))], dim=1)

    both = outputs(move_to_device(network, device), images, device, rows, pool)
    return Activations(both[:, 0], both[:, 1])


def resumable_layer(features: NDArray[np.floating], label: Integers, path: Path | None) -> Layer:
    """`fit_layer`, with its progress kept at `path`. A damaged file starts it afresh."""
    if path is None:
        return fit_layer(features, label)
    start, timer = read_or_discard(path, np.load), training.Timer()

    def save(position: Floats) -> None:
        if timer.is_due():
            with atomically(path) as partial, partial.open("wb") as stream:
                np.save(stream, position)

    return fit_layer(features, label, start, save)


@dataclass(frozen=True)
class Recipe:
    """How a network is trained.

    Attributes
    ----------
    network, size, epochs, batch
        The architecture, the side of its images, and the amount of training.
    snapshots
        The epochs after which its weights are kept; 0 is before training.
    annealed
        Whether the learning rate falls to 0 along a cosine, or stays constant.
    """

    network: str
    size: int
    epochs: int
    batch: int
    snapshots: list[int]
    annealed: bool = True


@dataclass(frozen=True)
class Trained:
    """A network after `epoch` epochs, with the set that it learnt and the images held out from it."""

    epoch: int
    stages: nn.Module
    classifier: nn.Linear
    images: ImageSet
    pixels: torch.Tensor | Squares
    test: NDArray[np.bool_]
    device: torch.device

    def activations(self) -> Activations:
        """Its attributes, for every image of its set."""
        return activations(self.stages, self.pixels, self.device)

    def final_layer(self) -> Layer:
        """The classifier's weight and bias."""
        weight, bias = (part.detach().cpu().numpy() for part in self.classifier.parameters())
        return weight, bias

    def masks(self, orders: tuple[str, ...]) -> Masks:
        """Every mask of its own concepts, through its own final layer."""
        label = self.images.label
        return compare_orders(self.activations(), label, self.test, self.final_layer(), orders)

    def accuracies(self) -> dict[str, float]:
        """On the training images and on the held-out ones."""
        features = torch.from_numpy(self.activations().mean).to(self.device)
        right = self.classifier(features).argmax(dim=1).cpu().numpy() == self.images.label
        return {"training_accuracy": right[~self.test].mean(), "accuracy": right[self.test].mean()}


def small_resnet() -> nn.Sequential:
    """Three residual blocks that shrink an image eightfold, so 56 px give a 7 × 7 map."""
    layers = [
        Standardise(),
        nn.Conv2d(3, _WIDTHS[0], 5, 2, 2, bias=False),
        nn.BatchNorm2d(_WIDTHS[0]),
        nn.ReLU(),
    ]
    for before, after, stride in zip(_WIDTHS, _WIDTHS[1:], _STRIDES, strict=False):
        shortcut = nn.Sequential(
            nn.Conv2d(before, after, 1, stride, bias=False), nn.BatchNorm2d(after)
        )
        layers.append(BasicBlock(before, after, stride, shortcut))
    return nn.Sequential(*layers)


def cached_snapshots(
    images: ImageSet, seed: int, parameters: Parameters, device: torch.device
) -> Iterator[Trained]:
    """A plainly trained network before it starts, after 1, 2, 4, … epochs, and at the end.

    It is kept in the user's cache, which chapters and runs share. That is safe because nothing
    from a `method` cell has a part in its training.
    """
    epochs = parameters.epochs
    kept = sorted({0, epochs, *(2**power for power in range(epochs.bit_length()))})
    recipe = Recipe(parameters.network, parameters.size, epochs, parameters.batch, kept)
    cache = Checkpoints(cache_home() / "networks")
    return snapshots(images, seed, recipe, _cross_entropy, device, cache)


def snapshots(
    images: ImageSet,
    seed: int,
    recipe: Recipe,
    loss: Loss,
    device: torch.device,
    checkpoints: Checkpoints,
) -> Iterator[Trained]:
    """The network at each of the recipe's snapshots.

    `checkpoints` keeps the training. The loss is not in its key, so each loss needs its own.
    """
    test = held_out(images.label, images.groups, seed)
    pixels = in_memory(images.images, recipe.size)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        stages = (
            small_resnet() if recipe.network == "small" else resnet_stages(recipe.network, False)
        )
        width = [m for m in stages.modules() if isinstance(m, nn.BatchNorm2d)][-1].num_features
        classifier = nn.Linear(width, len(images.concepts))
    network = nn.Sequential(stages, nn.AdaptiveAvgPool2d(1), nn.Flatten(), classifier)
    network = move_to_device(network, device)

    code = [
        str(torch.__version__),
        fingerprint(Path(__file__)),
        fingerprint(Path(training.__file__)),
    ]
    key = [code, images.fingerprint, test.tolist(), seed, asdict(recipe), device.type]
    saved, rows = checkpoints.path(key, ".pt"), np.flatnonzero(~test)
    by_epoch = _train(network, pixels, images.label, rows, seed, recipe, loss, saved)
    for epoch, weights in enumerate(by_epoch):
        if weights is not None:
            network.load_state_dict(weights)
            yield Trained(epoch, stages, classifier, images, pixels, test, device)


def _cross_entropy(
    logits: torch.Tensor, attributes: torch.Tensor, label: torch.Tensor
) -> torch.Tensor:
    return nn.functional.cross_entropy(logits, label)


def _train(
    network: nn.Sequential,
    pixels: torch.Tensor | Squares,
    label: Integers,
    rows: Integers,
    seed: int,
    recipe: Recipe,
    loss: Loss,
    saved: Path | None,
) -> list[Weights | None]:
    """Train on the images `rows`. For each epoch from 0, its weights if it is a snapshot."""
    device, steps = next(network.parameters()).device, max(1, len(rows) // recipe.batch)
    optimiser = torch.optim.AdamW(network.parameters(), _RATE, weight_decay=_DECAY)
    lowest_rate = 0 if recipe.annealed else _RATE
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(
        optimiser, recipe.epochs * steps, lowest_rate
    )
    rng, scaler = np.random.default_rng(seed), loss_scaler(device)
    targets = torch.tensor(label, device=device)

    def run_epoch(epoch: int) -> Weights | None:
        groups = np.array_split(rng.permutation(rows), steps) if epoch else []
        for group, batch in zip(groups, batches(pixels, groups, device), strict=True):
            with mixed_precision(device):
                attributes = network[:-1](move_to_device(_augment(batch, rng), device))
                logits = network[-1](attributes)
            optimiser.zero_grad()
            scaler.scale(loss(logits.float(), attributes.float(), targets[group])).backward()
            scaler.step(optimiser)
            scaler.update()
            schedule.step()
        return deepcopy(network.state_dict()) if epoch in recipe.snapshots else None

    network.train()
    parts = [network, optimiser, schedule, scaler]
    return training.run_epochs(run_epoch, range(recipe.epochs + 1), parts, saved, rng)


def _augment(batch: torch.Tensor, rng: np.random.Generator) -> torch.Tensor:
    """B.1's random crops and horizontal flips."""
    size = batch.shape[-1]
    margin = size // 12
    padded = nn.functional.pad(batch.float(), [margin] * 4, mode="replicate")
    corners = rng.integers(0, 2 * margin + 1, (len(batch), 2))
    crops = [
        one[:, y : y + size, x : x + size] for one, (y, x) in zip(padded, corners, strict=True)
    ]
    return torch.stack([crop.flip(-1) if rng.random() < 0.5 else crop for crop in crops])
