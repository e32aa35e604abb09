"""Training with L = (1 - α)·L_id + α·L_sim, of as much of a ResNet as is asked for."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from semres.checks import Floats, Integers
from semres.errors import InputError
from semres.files import atomically, read_or_discard
from semres.models.devices import load_checkpoint, loss_scaler, mixed_precision, place
from semres.models.vision import batches, outputs, resnet_stages
from semres_book.birds.photographs import Photographs
from semres_book.birds.scoring import EpochScores, Scorer

HEAD = 256, 128  # widths of the two layers on top of frozen features
FORMAT = 1  # of a checkpoint
_PATIENCE = 2  # epochs; the paper does not say

MakeTail = Callable[
    [], tuple[nn.Module, int]
]  # a fresh copy of the part that trains, and its width


@dataclass(frozen=True)
class Recipe:
    """One step of the optimiser takes `accumulate` batches."""

    epochs: int
    batch: int
    accumulate: int
    optimiser: str
    learning_rate: float


def divide(model: str, trains: str) -> tuple[nn.Module, MakeTail]:
    """The frozen trunk, whose output is cached, and a maker of the trained tail and its width."""
    stages = resnet_stages(model)
    width = [m for m in stages[-1].modules() if isinstance(m, nn.BatchNorm2d)][-1].num_features
    layers = [*stages, nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten())]
    cut = {"head": len(layers), "stage": len(layers) - 2, "all": 0}[trains]

    def tail() -> tuple[nn.Module, int]:
        if trains == "head":
            return nn.Sequential(nn.Linear(width, HEAD[0]), nn.ReLU(), nn.Linear(*HEAD)), HEAD[1]
        return deepcopy(nn.Sequential(*layers[cut:])), width

    return nn.Sequential(*layers[:cut]), tail


def similarity_loss(features: torch.Tensor, truth: torch.Tensor) -> torch.Tensor:
    """The mean squared gap between feature and tree distances, each over its batch maximum."""
    distance = torch.cdist(features, features)
    return (
        (distance / distance.max().clamp_min(1e-8) - truth / truth.max().clamp_min(1e-8))
        .square()
        .mean()
    )


class Trainer:
    """One run: a tail, a classifier and their optimiser, on the trunk's cached output."""

    def __init__(
        self,
        make_tail: MakeTail,
        cached: torch.Tensor,
        photographs: Photographs,
        alpha: float,
        seed: int,
        recipe: Recipe,
        device: torch.device,
    ) -> None:
        self.cached = cached
        self.alpha = alpha
        self.seed = seed
        self.recipe = recipe
        self.device = device
        self.split = photographs.split(seed)
        self.truth = torch.tensor(photographs.distance, dtype=torch.float32, device=device)
        self.species = torch.tensor(photographs.species, device=device)
        known = self.species[self.split.train].unique()
        self.classes = torch.searchsorted(known, self.species)  # no output for a held-out species
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            tail, width = make_tail()
            self.tail = nn.Sequential(_AsFloat(), tail)
            self.network = place(nn.Sequential(self.tail, nn.Linear(width, len(known))), device)
        shared: dict[str, Any] = {
            "lr": recipe.learning_rate,
            "weight_decay": 1e-4,
            "fused": device.type != "mps",
        }
        self.optimiser = (
            torch.optim.SGD(self.network.parameters(), momentum=0.9, **shared)
            if recipe.optimiser == "sgd"
            else torch.optim.AdamW(self.network.parameters(), **shared)
        )
        self.schedule = torch.optim.lr_scheduler.ReduceLROnPlateau(
            self.optimiser, factor=0.1, patience=_PATIENCE
        )
        self.scaler = loss_scaler(device)

    def fit(self, score: Scorer, saved: Path | None) -> list[EpochScores]:
        """Call `score` before training and after each epoch. A run resumes from the file `saved`."""
        parts = self.network, self.optimiser, self.schedule, self.scaler
        if state := read_or_discard(saved, load_checkpoint):
            for part, stored in zip(parts, state["parts"], strict=True):
                part.load_state_dict(stored)
            scores = state["scores"]
        else:
            scores = [score(0, self.features)]
        for epoch in range(len(scores), self.recipe.epochs + 1):
            self._epoch(epoch)
            scores.append(score(epoch, self.features))
            if saved:
                with atomically(saved) as partial:
                    states = [part.state_dict() for part in parts]
                    torch.save({"format": FORMAT, "parts": states, "scores": scores}, partial)
        return scores

    def features(self, images: Integers) -> Floats:
        """What the classifier reads, for these images."""
        features = outputs(self.tail, self.cached, self.device, images)
        if not np.isfinite(features).all():
            raise InputError("Training diverged. Lower learning_rate.")
        return features

    def _epoch(self, epoch: int) -> None:
        order = np.random.default_rng([self.seed, epoch]).permutation(self.split.train)
        groups = self._batches(order)
        self.network.train()
        for step, (images, batch) in enumerate(
            zip(groups, batches(self.cached, groups, self.device), strict=True), 1
        ):
            with mixed_precision(self.device):
                features = self.tail(batch)
            self.scaler.scale(
                self._loss(features.float(), images) / self.recipe.accumulate
            ).backward()
            if step % self.recipe.accumulate == 0 or step == len(groups):
                self.scaler.step(self.optimiser)
                self.scaler.update()
                self.optimiser.zero_grad()
        mixed = np.random.default_rng(self.seed).permutation(self.split.validation)
        features = torch.tensor(self.features(mixed), device=self.device)
        with torch.no_grad():
            losses = [
                self._loss(features[g], mixed[g]) for g in self._batches(np.arange(len(mixed)))
            ]
        self.schedule.step(torch.stack(losses).mean().item())

    def _batches(self, images: Integers) -> list[Integers]:
        """Near-equal batches, so that none is left with a single image."""
        return np.array_split(images, max(1, len(images) // self.recipe.batch))

    def _loss(self, features: torch.Tensor, images: Integers) -> torch.Tensor:
        species = self.species[images]
        identify = nn.functional.cross_entropy(self.network[1](features), self.classes[images])
        align = similarity_loss(features, self.truth[species][:, species])
        return (1 - self.alpha) * identify + self.alpha * align


class _AsFloat(nn.Module):
    """The cache holds bytes or half-precision numbers."""

    def forward(self, cached: torch.Tensor) -> torch.Tensor:
        return cached.float()
