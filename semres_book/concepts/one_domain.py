"""Train many networks on each image set, and give each the tests of similarity and of rules."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from tqdm import tqdm

from semres.checkpoints import Checkpoints
from semres.concepts.generalizing import analogy_scores, similarity_score
from semres.concepts.orders import Masks
from semres.errors import InputError
from semres.inputs.datasets import DATA_SETS, require
from semres_book.concepts.generalization import GeneralizationTests
from semres_book.concepts.sets import ImageSet, folders, load_all
from semres_book.experiment import (
    Experiment,
    Outcome,
    Parameters,
    Plan,
    require_distinct,
)

if TYPE_CHECKING:
    import torch

    from semres_book.concepts.networks import Trained

_CHECKS = 16  # times in a steady network's training at which it is tested


def plan(parameters: Parameters) -> Plan:
    """What a run needs."""
    work = (
        f"for each of {len(parameters.sets)} sets, {parameters.networks} networks trained for "
        f"{parameters.epochs} epochs and {parameters.steady_networks} for {parameters.steady_epochs}"
    )
    return Plan(["peterson"], [], work, folders(parameters))


def run(
    checkpoints: Checkpoints, parameters: Parameters, loss: Callable[..., torch.Tensor]
) -> Outcome:
    """Networks that differ in selectivity, then networks that train on at a constant rate."""
    require_distinct(sets=parameters.sets)
    if len(parameters.selectivity) != 2:
        raise InputError("selectivity must be the lowest and the highest weight, such as -4,2.")
    require("peterson")
    from semres.models.devices import choose_device

    device, sets = choose_device(parameters.device), load_all(parameters)
    data = {images.name: images.fingerprint for images in sets}
    data["peterson"] = DATA_SETS["peterson"].fingerprint()
    trainer, tables = Trainer(loss, parameters, device, checkpoints), {}
    for name, rows_of, count in (
        ("networks", trainer.selective_row, parameters.networks),
        ("steady", trainer.steady_rows, parameters.steady_networks),
    ):
        networks = tqdm([*product(sets, range(count))], name, leave=False, disable=None)
        tables[name] = pd.concat(
            checkpoints.table([name, images.name, number, data], partial(rows_of, images, number))
            for images, number in networks
        )
    return Outcome(tables, data, device=device.type)


EXPERIMENT = Experiment(plan, run, stackable=("sets",))


class Trainer:
    """Trains networks by the notebook's loss, and tests them.

    A reader may change that loss, so the weights stay in the run's own checkpoints.
    """

    def __init__(
        self,
        loss: Callable[..., torch.Tensor],
        parameters: Parameters,
        device: torch.device,
        checkpoints: Checkpoints,
    ) -> None:
        self.loss, self.parameters = loss, parameters
        self.device, self.checkpoints = device, checkpoints
        self.tests = GeneralizationTests(
            similarity_score, analogy_scores, parameters.pictures, parameters.objects
        )

    def selective_row(self, images: ImageSet, number: int) -> pd.DataFrame:
        """One network, at its own place in the range of selectivity."""
        lowest, highest = self.parameters.selectivity
        weight = float(np.linspace(lowest, highest, self.parameters.networks)[number])
        (trained,) = self._train(images, number, weight, [self.parameters.epochs], annealed=True)
        facts = {"set": images.name, "network": number, "selectivity": weight}
        lengths = typical_lengths(trained.masks(("Eq. 3", "Eq. 2")))
        return pd.DataFrame([facts | lengths | self._scores(trained)])

    def steady_rows(self, images: ImageSet, number: int) -> pd.DataFrame:
        """One network with a weight of 0, tested again and again while it trains at a constant rate."""
        evenly = np.linspace(0, self.parameters.steady_epochs, _CHECKS + 1)
        epochs = np.unique(evenly.round()).astype(int).tolist()
        place = self.parameters.networks + number
        return pd.DataFrame(
            {"set": images.name, "network": number, "epoch": trained.epoch}
            | trained.accuracies()
            | self._scores(trained)
            for trained in self._train(images, place, 0.0, epochs, annealed=False)
        )

    def _train(
        self, images: ImageSet, place: int, weight: float, epochs: list[int], annealed: bool
    ) -> Iterator[Trained]:
        """The network after each of `epochs`. No two share a start, even in different sets."""
        from semres_book.concepts.networks import Recipe, snapshots

        given = self.parameters
        entropy = [given.seed, place, *images.name.encode()]
        seed = int(np.random.SeedSequence(entropy).generate_state(1)[0])
        recipe = Recipe(given.network, given.size, max(epochs), given.batch, epochs, annealed)
        loss = partial(self.loss, weight=weight)
        return snapshots(images, seed, recipe, loss, self.device, self.checkpoints)

    def _scores(self, trained: Trained) -> dict[str, float]:
        return self.tests.scores(trained.stages, self.parameters.size, self.device)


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
