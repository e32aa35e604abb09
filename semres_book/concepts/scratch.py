"""A ResNet trained from scratch on one image set, and cached for the chapters that read it."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn
from torchvision.models.resnet import BasicBlock
from tqdm import trange

from semres.checks import Integers
from semres.concepts.orders import ORDERS, Masks, compare_orders
from semres.concepts.splits import held_out
from semres.files import atomically, digest, fingerprint, read_or_discard
from semres.models.devices import load_checkpoint, loss_scaler, mixed_precision, place
from semres.models.feature_maps import activations
from semres.models.vision import Squares, Standardise, batches, in_memory, resnet_stages
from semres.paths import cache_home
from semres_book.concepts.parameters import NetworkParameters
from semres_book.concepts.progress import Timer
from semres_book.concepts.sets import ImageSet

FORMAT = 2  # of a cached network; a file of another format is never found
_WIDTHS, _STRIDES = (16, 32, 64, 128), (2, 2, 1)
_RATE, _DECAY = 3e-3, 0.05
Weights = dict[str, torch.Tensor]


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
    selectivity
        The weight of a reward for attributes that prefer one concept. Below 0 it is a penalty,
        which spreads each concept over more attributes.
    """

    network: str
    size: int
    epochs: int
    batch: int
    snapshots: list[int]
    annealed: bool = True
    selectivity: float = 0.0

    @classmethod
    def of(cls, parameters: NetworkParameters) -> "Recipe":
        """Plain training, kept before it starts, after 1, 2, 4, … epochs, and at the end."""
        epochs = parameters.epochs
        kept = sorted({0, epochs, *(2**power for power in range(epochs.bit_length()))})
        return cls(parameters.network, parameters.size, epochs, parameters.batch, kept)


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

    def masks(self, orders: tuple[str, ...] = ORDERS, seed: int = 0) -> Masks:
        """Every mask of its own concepts, through its own final layer."""
        weight, bias = (part.detach().cpu().numpy() for part in self.classifier.parameters())
        seen = activations(self.stages, self.pixels, self.device)
        return compare_orders(seen, self.images.label, self.test, (weight, bias), orders, seed)

    def accuracies(self) -> dict[str, float]:
        """On the training images and on the held-out ones."""
        features = activations(self.stages, self.pixels, self.device).mean
        chosen = self.classifier(torch.from_numpy(features).to(self.device)).argmax(dim=1)
        right = chosen.cpu().numpy() == self.images.label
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


def snapshots(
    images: ImageSet, seed: int, recipe: Recipe, device: torch.device, only_last: bool = False
) -> Iterator[Trained]:
    """The network at each of the recipe's snapshots. It is trained unless it is in the cache."""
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
    network = place(network, device)
    code = [FORMAT, str(torch.__version__), fingerprint(Path(__file__))]
    key = [code, images.fingerprint, test.tolist(), seed, asdict(recipe), device.type]
    path = cache_home() / "networks" / f"{digest(key, 24)}.pt"
    weights = _train(network, pixels, images.label, np.flatnonzero(~test), seed, recipe, path)
    for epoch in [max(weights)] if only_last else weights:
        network.load_state_dict(weights[epoch])
        yield Trained(epoch, stages, classifier, images, pixels, test, device)


def selectivity(attributes: torch.Tensor, label: torch.Tensor) -> torch.Tensor:
    """From 0, if every attribute answers all concepts alike, to 1, if each answers only one."""
    member = (label.unique()[:, None] == label).float()
    means = member @ attributes.float() / member.sum(dim=1, keepdim=True)
    favourite = means.amax(dim=0)
    others = (means.sum(dim=0) - favourite) / max(len(means) - 1, 1)
    return ((favourite - others) / (favourite + others + 1e-7)).mean()


def _train(
    network: nn.Sequential,
    pixels: torch.Tensor | Squares,
    label: Integers,
    rows: Integers,
    seed: int,
    recipe: Recipe,
    path: Path,
) -> dict[int, Weights]:
    """The snapshots, by epoch. `path` holds them at the end, and the progress until then."""
    saved = read_or_discard(path, load_checkpoint) or {}
    if saved and "epoch" not in saved:
        return saved["snapshots"]
    device, steps = next(network.parameters()).device, max(1, len(rows) // recipe.batch)
    optimiser = torch.optim.AdamW(network.parameters(), _RATE, weight_decay=_DECAY)
    lowest_rate = 0 if recipe.annealed else _RATE
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(
        optimiser, recipe.epochs * steps, lowest_rate
    )
    rng, scaler, timer = np.random.default_rng(seed), loss_scaler(device), Timer()
    targets = torch.tensor(label, device=device)
    stateful: dict[str, Any] = {
        "network": network,
        "optimiser": optimiser,
        "schedule": schedule,
        "scaler": scaler,
    }
    weights = {0: deepcopy(network.state_dict())} if 0 in recipe.snapshots else {}
    if saved:
        weights, rng.bit_generator.state = saved["snapshots"], saved["rng"]
        for name, part in stateful.items():
            part.load_state_dict(saved[name])

    network.train()
    first = saved.get("epoch", 0) + 1
    for epoch in trange(first, recipe.epochs + 1, desc="epochs", leave=False, delay=60):
        groups = np.array_split(rng.permutation(rows), steps)
        for group, batch in zip(groups, batches(pixels, groups, device), strict=True):
            with mixed_precision(device):
                attributes = network[:-1](place(_augmented(batch, rng), device))
                loss = nn.functional.cross_entropy(network[-1](attributes), targets[group])
            if recipe.selectivity:
                loss = loss - recipe.selectivity * selectivity(attributes, targets[group])
            optimiser.zero_grad()
            scaler.scale(loss).backward()
            scaler.step(optimiser)
            scaler.update()
            schedule.step()
        if epoch in recipe.snapshots:
            weights[epoch] = deepcopy(network.state_dict())
        if timer.is_due():
            progress = {"epoch": epoch, "snapshots": weights, "rng": rng.bit_generator.state}
            _save(path, progress | {name: part.state_dict() for name, part in stateful.items()})
    _save(path, {"snapshots": weights})
    return weights


def _save(path: Path, content: dict[str, Any]) -> None:
    with atomically(path) as partial:
        torch.save(content, partial)


def _augmented(batch: torch.Tensor, rng: np.random.Generator) -> torch.Tensor:
    """B.1's random crops and horizontal flips."""
    size = batch.shape[-1]
    margin = size // 12
    padded = nn.functional.pad(batch.float(), [margin] * 4, mode="replicate")
    corners = rng.integers(0, 2 * margin + 1, (len(batch), 2))
    crops = [
        one[:, y : y + size, x : x + size] for one, (y, x) in zip(padded, corners, strict=True)
    ]
    return torch.stack([crop.flip(-1) if rng.random() < 0.5 else crop for crop in crops])
