"""A ResNet trained from scratch on one image set. Two chapters read the same cached networks."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn
from torchvision.models.resnet import BasicBlock
from tqdm import trange

from semres.concepts.splits import held_out
from semres.concepts.study import ORDERS, Study, study
from semres.experiments.outcome import Values
from semres.experiments.visual.sets import ImageSet
from semres.files import atomically, digest, fingerprint
from semres.models.devices import loss_scaler, mixed_precision, place
from semres.models.feature_maps import activations
from semres.models.vision import Standardise, batches, in_memory, resnet_stages
from semres.paths import cache_home

FORMAT = 1  # of a cached network
_WIDTHS, _STRIDES = (16, 32, 64, 128), (2, 2, 1)
_RATE, _DECAY = 3e-3, 0.05


@dataclass(frozen=True)
class Trained:
    """A network after `epoch` epochs, with the set that it learnt and the images held out from it."""

    epoch: int
    stages: nn.Module
    classifier: nn.Linear
    images: ImageSet
    pixels: Any
    test: NDArray[np.bool_]
    device: torch.device

    def study(self, orders: tuple[str, ...] = ORDERS, seed: int = 0) -> Study:
        """The analysis of its own set, through its own final layer."""
        weight, bias = (part.detach().cpu().numpy() for part in self.classifier.parameters())
        return study(
            activations(self.stages, self.pixels, self.device),
            self.images.label,
            self.test,
            (weight, bias),
            orders,
            seed,
        )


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
    images: ImageSet, seed: int, values: Values, device: torch.device, only_last: bool = False
) -> Iterator[Trained]:
    """The network before training, after 1, 2, 4, … epochs, and at the end."""
    test, pixels = (
        held_out(images.label, images.groups, seed),
        in_memory(images.images, values["size"]),
    )
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        stages = (
            small_resnet()
            if values["network"] == "small"
            else resnet_stages(values["network"], False)
        )
        width = [m for m in stages.modules() if isinstance(m, nn.BatchNorm2d)][-1].num_features
        classifier = nn.Linear(width, len(images.concepts))
    network = place(
        nn.Sequential(stages, nn.AdaptiveAvgPool2d(1), nn.Flatten(), classifier), device
    )
    settings = [values[key] for key in ("network", "size", "epochs", "batch")]
    key = [
        FORMAT,
        images.fingerprint,
        test.tolist(),
        seed,
        settings,
        device.type,
        str(torch.__version__),
        fingerprint(Path(__file__)),
    ]
    path = cache_home() / "networks" / f"{digest(key, 24)}.pt"
    if not path.exists():
        states = _train(network, pixels, images.label, np.flatnonzero(~test), seed, values, device)
        with atomically(path) as partial:
            torch.save(states, partial)
    states = torch.load(path, map_location="cpu", weights_only=True)
    for epoch in [max(states)] if only_last else states:
        network.load_state_dict(states[epoch])
        yield Trained(epoch, stages, classifier, images, pixels, test, device)


def _train(
    network: nn.Module,
    pixels: Any,
    label: Any,
    rows: Any,
    seed: int,
    values: Values,
    device: torch.device,
) -> dict[int, Any]:
    epochs, steps = values["epochs"], max(1, len(rows) // values["batch"])
    optimiser = torch.optim.AdamW(network.parameters(), _RATE, weight_decay=_DECAY)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, epochs * steps)
    rng, scaler, targets = (
        np.random.default_rng(seed),
        loss_scaler(device),
        torch.tensor(label, device=device),
    )
    states = {0: deepcopy(network.state_dict())}
    network.train()
    for epoch in trange(1, epochs + 1, desc="epochs", leave=False, delay=60):
        groups = np.array_split(rng.permutation(rows), steps)
        for group, batch in zip(groups, batches(pixels, groups, device), strict=True):
            with mixed_precision(device):
                loss = nn.functional.cross_entropy(
                    network(place(_augmented(batch, rng), device)), targets[group]
                )
            optimiser.zero_grad()
            scaler.scale(loss).backward()
            scaler.step(optimiser)
            scaler.update()
            schedule.step()
        if epoch == epochs or epoch.bit_count() == 1:
            states[epoch] = deepcopy(network.state_dict())
    return states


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
