"""Train the networks, and give each the tests of similarity and of rules."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from tqdm import tqdm

from semres.checkpoints import Checkpoints
from semres.concepts.orders import Masks
from semres.errors import InputError
from semres.inputs.datasets import DATA_SETS, require
from semres_book.concepts.one_domain.parameters import Parameters
from semres_book.concepts.probes import Probes
from semres_book.concepts.sets import ImageSet, folders, load_all
from semres_book.experiment import (
    Experiment,
    Outcome,
    Plan,
    pack_tables,
    require_distinct,
    unpack_tables,
)

if TYPE_CHECKING:
    import torch

_CHECKS = 16  # times in a steady network's training at which it is tested


def plan(parameters: Parameters) -> Plan:
    """What a run needs."""
    work = (
        f"for each of {len(parameters.sets)} sets, {parameters.networks} networks trained for "
        f"{parameters.epochs} epochs and {parameters.steady_networks} for {parameters.steady_epochs}"
    )
    return Plan(["peterson"], [], work, folders(parameters))


def run(checkpoints: Checkpoints, parameters: Parameters) -> Outcome:
    """Networks that differ in selectivity, then networks that train on at a constant rate."""
    require_distinct(sets=parameters.sets)
    if len(parameters.selectivity) != 2:
        raise InputError("selectivity must be the lowest and the highest weight, such as -4,2.")
    require("peterson")
    from semres.models.devices import choose_device

    device, sets = choose_device(parameters.device), load_all(parameters)
    data = {images.name: images.fingerprint for images in sets}
    data["peterson"] = DATA_SETS["peterson"].fingerprint()
    probes = cache(partial(Probes, parameters.size, parameters.pictures, parameters.objects))
    arms = {selective: parameters.networks, steady: parameters.steady_networks}
    work = [
        ([arm.__name__, images.name, number, data], partial(arm, images, number))
        for arm, count in arms.items()
        for images, number in product(sets, range(count))
    ]
    parts = [
        checkpoints.table(key, partial(train, probes, parameters, device))
        for key, train in tqdm(work, "networks", leave=False)
    ]
    return Outcome(unpack_tables(parts), data, device=device.type)


def selective(
    images: ImageSet,
    number: int,
    probes: Callable[[], Probes],
    parameters: Parameters,
    device: torch.device,
) -> pd.DataFrame:
    """One network, at its own place in the range of selectivity."""
    from semres_book.concepts.scratch import Recipe, snapshots

    lowest, highest = parameters.selectivity
    weight = float(np.linspace(lowest, highest, parameters.networks)[number])
    sizes = parameters.network, parameters.size, parameters.epochs, parameters.batch
    recipe = Recipe(*sizes, snapshots=[parameters.epochs], selectivity=weight)
    (trained,) = snapshots(images, _seed(images, number, parameters), recipe, device)
    facts = {"set": images.name, "network": number, "selectivity": weight}
    row = facts | typical_lengths(trained.masks(("Eq. 3", "Eq. 2")))
    return pack_tables(networks=pd.DataFrame([row | probes().scores(trained.stages, device)]))


def steady(
    images: ImageSet,
    number: int,
    probes: Callable[[], Probes],
    parameters: Parameters,
    device: torch.device,
) -> pd.DataFrame:
    """One plain network, tested again and again while it trains at a constant rate."""
    from semres_book.concepts.scratch import Recipe, snapshots

    epochs = np.unique(np.linspace(0, parameters.steady_epochs, _CHECKS + 1).round()).astype(int)
    sizes = parameters.network, parameters.size, parameters.steady_epochs, parameters.batch
    recipe = Recipe(*sizes, snapshots=epochs.tolist(), annealed=False)
    seed = _seed(images, parameters.networks + number, parameters)
    rows = [
        {"set": images.name, "network": number, "epoch": trained.epoch}
        | trained.accuracies()
        | probes().scores(trained.stages, device)
        for trained in snapshots(images, seed, recipe, device)
    ]
    return pack_tables(steady=pd.DataFrame(rows))


def typical_lengths(masks: Masks) -> dict[str, float]:
    """A network's mean log length, by the main measure and by two others; and its accuracy."""
    lengths = masks.lengths().set_index("order")
    return {
        "classes": len(masks.likelihood),
        "accuracy": masks.accuracy,
        "log_length": np.log(lengths.calibrated_tolerance["Eq. 3"]).mean(),
        "log_length_eq_2": np.log(lengths.calibrated_tolerance["Eq. 2"]).mean(),
        "log_area": np.log1p(lengths.calibrated_area["Eq. 3"]).mean(),
    }


def _seed(images: ImageSet, number: int, parameters: Parameters) -> int:
    """No two networks share a start, even in different sets."""
    entropy = [parameters.seed, number, *images.name.encode()]
    return int(np.random.SeedSequence(entropy).generate_state(1)[0])


EXPERIMENT = Experiment(plan, run, stackable=("sets",))
