"""The run that the `birds` chapter records: a network trained for each α and seed."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from tqdm import tqdm

from semres.checkpoints import Checkpoints
from semres.checks import Floats, Integers
from semres.errors import InputError
from semres.inputs.datasets import DATA_SETS, require
from semres.models.devices import choose_device, loss_scaler, mixed_precision, move_to_device
from semres.models.hub import revision
from semres.models.vision import Squares, batches, outputs, resnet_stages
from semres_book.birds.photographs import Photographs, load
from semres_book.birds.scoring import EpochScores, Scorer, as_rows, as_tables
from semres_book.experiment import Experiment, Outcome, Parameters, Plan, require_distinct
from semres_book.training import run_epochs

HEAD = 256, 128  # widths of the two layers on top of frozen features
_PATIENCE = 2  # epochs; the paper does not say

# A batch's features, logits and species, the tree's distances between species, and α.
Loss = Callable[[Tensor, Tensor, Tensor, Tensor, float], Tensor]
# Gives a fresh copy of the part that trains, and its width.
MakeTail = Callable[[], tuple[nn.Module, int]]


@dataclass(frozen=True)
class Arm:
    """A set of runs that train the same part of the network, and share the frozen rest."""

    trains: str
    alphas: list[float]
    seeds: list[int]
    size: int
    epochs: int


def arms(parameters: Parameters) -> list[Arm]:
    """The main runs and, unless `second` is "none", a check that trains another part."""
    if parameters.second == parameters.trains:
        raise InputError("`second` must differ from `trains`. Set it to none for one set of runs.")
    main = Arm(
        parameters.trains, parameters.alphas, parameters.seeds, parameters.size, parameters.epochs
    )
    # Chosen by value, so that the points of a sweep add up to the same runs.
    alphas = [alpha for alpha in main.alphas if alpha in (0, 1)]
    seeds = [seed for seed in main.seeds if seed in parameters.second_seeds]
    if parameters.second == "none" or not alphas or not seeds:
        return [main]
    second = Arm(parameters.second, alphas, seeds, parameters.second_size, parameters.second_epochs)
    return [main, second]


def plan(parameters: Parameters) -> Plan:
    """What a run needs."""
    work = "; ".join(
        f"one pass over the photographs at {arm.size} px, then {len(arm.alphas) * len(arm.seeds)} "
        f"runs of {arm.epochs} epochs that train: {arm.trains}"
        for arm in arms(parameters)
    )
    users_paths = {"birds": parameters.images, "bird-tree": parameters.tree}
    data = [name for name, path in users_paths.items() if not path]
    return Plan(data, [parameters.model], work, [Path(p) for p in users_paths.values() if p])


def photographs_of(parameters: Parameters) -> Photographs:
    """The user's folders and tree, or else the book's."""
    require(*plan(parameters).data)
    return load(
        Path(parameters.images or DATA_SETS["birds"].paths[0]),
        Path(parameters.tree or DATA_SETS["bird-tree"].paths[0]),
        parameters.mapping,
        parameters.species,
        parameters.photographs,
    )


def run(checkpoints: Checkpoints, parameters: Parameters, loss: Loss) -> Outcome:
    """Train every run of every arm, and score it after each epoch."""
    require_distinct(alphas=parameters.alphas, seeds=parameters.seeds)
    device = choose_device(parameters.device)
    photographs = photographs_of(parameters)
    data = [photographs.fingerprints, photographs.names]

    @cache  # put off until a run needs it: a resumed arm may be finished already
    def prepared(trains: str, size: int) -> tuple[MakeTail, Tensor]:
        return prepare(checkpoints, parameters.model, trains, size, photographs, device)

    def train(arm: Arm, alpha: float, seed: int, saved: Path | None) -> pd.DataFrame:
        make_tail, cached = prepared(arm.trains, arm.size)
        trainer = Trainer(make_tail, cached, photographs, loss, alpha, seed, parameters, device)
        return trainer.fit(arm.epochs, saved)

    runs = []
    for arm in arms(parameters):
        each = [*product(arm.alphas, arm.seeds)]
        for alpha, seed in tqdm(each, arm.trains, leave=False, disable=None):
            key = [arm.trains, alpha, seed, *data]
            saved = checkpoints.path(key, ".pt")
            rows = checkpoints.table(key, partial(train, arm, alpha, seed, saved))
            if seed != arm.seeds[0]:
                rows = rows[rows.table != "pairs"]  # Figure 9 shows one seed
            runs.append(rows.assign(trains=arm.trains, alpha=alpha, seed=seed))
            if saved:
                saved.unlink(missing_ok=True)
        prepared.cache_clear()
    models = {parameters.model: revision(parameters.model)}
    return Outcome(as_tables(runs, photographs), photographs.fingerprints, models, device.type)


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


def prepare(
    checkpoints: Checkpoints,
    model: str,
    trains: str,
    size: int,
    photographs: Photographs,
    device: torch.device,
) -> tuple[MakeTail, Tensor]:
    """A maker of the part that trains, and the frozen part's output for every photograph."""
    trunk, make_tail = divide(model, trains)
    compact = Tensor.byte if trains == "all" else Tensor.half
    images = Squares(photographs.files, size)
    cached = checkpoints.array(
        [trains, photographs.fingerprints, photographs.names],
        lambda: outputs(move_to_device(trunk, device), images, device, finish=compact),
    )
    return make_tail, torch.from_numpy(cached)


class Trainer:
    """One run: a tail, a classifier and their optimiser, on the trunk's cached output."""

    def __init__(
        self,
        make_tail: MakeTail,
        cached: Tensor,
        photographs: Photographs,
        loss: Loss,
        alpha: float,
        seed: int,
        parameters: Parameters,
        device: torch.device,
    ) -> None:
        self.cached = cached
        self.photographs = photographs
        self.loss = loss
        self.alpha = alpha
        self.seed = seed
        self.parameters = parameters
        self.device = device
        self.split = photographs.split(seed)
        # The loss knows only the training species, and numbers them from 0.
        known = np.unique(photographs.species[self.split.train])
        self.species = torch.tensor(np.searchsorted(known, photographs.species), device=device)
        kinship = photographs.distance[np.ix_(known, known)]
        self.kinship = torch.tensor(kinship, dtype=torch.float32, device=device)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            tail, width = make_tail()
            self.tail = nn.Sequential(_AsFloat(), tail)
            self.network = move_to_device(
                nn.Sequential(self.tail, nn.Linear(width, len(known))), device
            )
        shared: dict[str, Any] = {
            "lr": parameters.learning_rate,
            "weight_decay": 1e-4,
            "fused": device.type != "mps",
        }
        self.optimiser = (
            torch.optim.SGD(self.network.parameters(), momentum=0.9, **shared)
            if parameters.optimiser == "sgd"
            else torch.optim.AdamW(self.network.parameters(), **shared)
        )
        self.schedule = torch.optim.lr_scheduler.ReduceLROnPlateau(
            self.optimiser, factor=0.1, patience=_PATIENCE
        )
        self.scaler = loss_scaler(device)

    def fit(self, epochs: int, saved: Path | None = None) -> pd.DataFrame:
        """The scores before training and after each epoch. A run resumes from the file `saved`."""
        score = Scorer(self.photographs, self.split, epochs)

        def train_and_score(epoch: int) -> EpochScores:
            if epoch:
                self._epoch(epoch)
            return score(epoch, self.features)

        parts = self.network, self.optimiser, self.schedule, self.scaler
        return as_rows(run_epochs(train_and_score, range(epochs + 1), parts, saved))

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
                self._loss(features.float(), images) / self.parameters.accumulate
            ).backward()
            if step % self.parameters.accumulate == 0 or step == len(groups):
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
        return np.array_split(images, max(1, len(images) // self.parameters.batch))

    def _loss(self, features: Tensor, images: Integers) -> Tensor:
        logits = self.network[1](features)
        return self.loss(features, logits, self.species[images], self.kinship, self.alpha)


class _AsFloat(nn.Module):
    """The cache holds bytes or half-precision numbers."""

    def forward(self, cached: Tensor) -> Tensor:
        return cached.float()


EXPERIMENT = Experiment(plan, run, stackable=("alphas", "seeds"))
