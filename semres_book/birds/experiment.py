"""The run that the `birds` chapter records: a network trained for each α and seed."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
from tqdm import tqdm

from semres.checkpoints import Checkpoints
from semres.errors import InputError
from semres.inputs.datasets import DATA_SETS, require
from semres_book.birds.parameters import Parameters
from semres_book.experiment import Experiment, Outcome, Plan, require_distinct

if TYPE_CHECKING:
    import torch

    from semres_book.birds.photographs import Photographs
    from semres_book.birds.training import MakeTail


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


def load(parameters: Parameters) -> Photographs:
    """The user's folders and tree, or else the book's."""
    from semres_book.birds import photographs

    require(*plan(parameters).data)
    return photographs.load(
        Path(parameters.images or DATA_SETS["birds"].paths[0]),
        Path(parameters.tree or DATA_SETS["bird-tree"].paths[0]),
        parameters.mapping,
        parameters.species,
        parameters.photographs,
    )


def run(checkpoints: Checkpoints, parameters: Parameters) -> Outcome:
    """Train every run of every arm, and score it after each epoch."""
    require_distinct(alphas=parameters.alphas, seeds=parameters.seeds)
    from semres.models.devices import choose_device
    from semres.models.pretrained import revision
    from semres_book.birds.scoring import as_tables

    device = choose_device(parameters.device)
    photographs = load(parameters)
    runs = []
    for arm in arms(parameters):
        # Put off until a run needs it: a resumed arm may be finished already.
        prepared = cache(partial(prepare, checkpoints, parameters.model, arm, photographs, device))
        train_arm = partial(train, prepared, photographs, parameters, arm)
        for alpha, seed in tqdm([*product(arm.alphas, arm.seeds)], arm.trains, leave=False):
            key = [arm.trains, alpha, seed, photographs.fingerprints, photographs.names]
            saved = checkpoints.path(key, ".pt")
            rows = checkpoints.table(key, partial(train_arm, alpha, seed, device, saved))
            if seed != arm.seeds[0]:
                rows = rows[rows.table != "pairs"]  # Figure 9 shows one seed
            runs.append(rows.assign(trains=arm.trains, alpha=alpha, seed=seed))
            if saved:
                saved.unlink(missing_ok=True)
    models = {parameters.model: revision(parameters.model)}
    return Outcome(as_tables(runs, photographs), photographs.fingerprints, models, device.type)


def prepare(
    checkpoints: Checkpoints, model: str, arm: Arm, photographs: Photographs, device: torch.device
) -> tuple[MakeTail, torch.Tensor]:
    """A maker of the part that trains, and the frozen part's output for every photograph."""
    import torch

    from semres.models.devices import place
    from semres.models.vision import Squares, outputs
    from semres_book.birds.training import divide

    trunk, make_tail = divide(model, arm.trains)
    compact = torch.Tensor.byte if arm.trains == "all" else torch.Tensor.half
    images = Squares(photographs.files, arm.size)
    cached = checkpoints.array(
        [arm.trains, photographs.fingerprints, photographs.names],
        lambda: outputs(place(trunk, device), images, device, finish=compact),
    )
    return make_tail, torch.from_numpy(cached)


def train(
    prepared: Callable[[], tuple[MakeTail, torch.Tensor]],
    photographs: Photographs,
    parameters: Parameters,
    arm: Arm,
    alpha: float,
    seed: int,
    device: torch.device,
    saved: Path | None = None,
) -> pd.DataFrame:
    """One run's scores. It resumes from the file `saved`."""
    from semres_book.birds.scoring import Scorer, as_rows
    from semres_book.birds.training import Recipe, Trainer

    recipe = Recipe(
        arm.epochs,
        parameters.batch,
        parameters.accumulate,
        parameters.optimiser,
        parameters.learning_rate,
    )
    trainer = Trainer(*prepared(), photographs, alpha, seed, recipe, device)
    return as_rows(trainer.fit(Scorer(photographs, trainer.split, arm.epochs), saved))


EXPERIMENT = Experiment(plan, run, stackable=("alphas", "seeds"))
