"""The run that the `birds` chapter records. It keeps scores and species-level means only."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import squareform
from scipy.stats import spearmanr
from tqdm import tqdm

from semres.checks import Floats, Integers
from semres.errors import InputError
from semres.experiments.birds import photographs as photos
from semres.experiments.outcome import Checkpoints, Outcome, Plan, Values
from semres.inputs.datasets import DATA_SETS, require
from semres.scoring.triplets import Triplets

MASSES = np.array([0.005, 0.01, 0.02, 0.035, 0.05, 0.075, *np.arange(2, 20) / 20])
THRESHOLDS = np.geomspace(0.01, 1000, 121)
_TABLES = {
    "peaks": ["split", "epoch", "p_s", "p_i", "agreement"],
    "masses": ["split", "b", "p_s", "p_i"],
    "thresholds": ["split", "threshold", "p_s", "p_i"],
    "pairs": ["first", "second", "distance"],
}
_DEFAULTS = {"images": "birds", "tree": "bird-tree"}


@dataclass(frozen=True)
class Arm:
    """A set of runs that share one frozen trunk."""

    trains: str
    alphas: list[float]
    seeds: list[int]
    size: int
    epochs: int


def arms(values: Values) -> list[Arm]:
    """The main runs and, unless `second` is "none", a check that trains another part."""
    if values["second"] == values["trains"]:
        raise InputError("`second` must differ from `trains`. Set it to none for one set of runs.")
    main = Arm(*(values[key] for key in ("trains", "alphas", "seeds", "size", "epochs")))
    if values["second"] == "none":
        return [main]
    # Chosen by value, so that the points of a sweep add up to the same runs.
    alphas = [alpha for alpha in main.alphas if alpha in (0, 1)]
    seeds = [seed for seed in main.seeds if seed in values["second_seeds"]]
    second = Arm(values["second"], alphas, seeds, values["second_size"], values["second_epochs"])
    return [main, second] if alphas and seeds else [main]


def plan(values: Values) -> Plan:
    """What a run with the notebook's parameter `values` needs."""
    work = "; ".join(
        f"one pass over the photographs at {arm.size} px, then {len(arm.alphas) * len(arm.seeds)} "
        f"runs of {arm.epochs} epochs that train: {arm.trains}"
        for arm in arms(values)
    )
    return Plan(
        [name for key, name in _DEFAULTS.items() if not values[key]], [values["model"]], work
    )


def load(values: Values) -> photos.Photographs:
    """The user's folders and tree, or else the book's."""
    require(*plan(values).data)
    folder, tree = (
        Path(values[key] or DATA_SETS[name].paths[0]) for key, name in _DEFAULTS.items()
    )
    return photos.load(folder, tree, values["mapping"], values["species"], values["photographs"])


def run(kept: Checkpoints, values: Values) -> Outcome:
    """Train every run of every arm, and score it after each epoch."""
    from semres.models.devices import choose_device
    from semres.models.pretrained import revision

    device, photographs = choose_device(values["device"]), load(values)
    runs = []
    for arm in arms(values):
        prepared = cache(partial(prepare, kept, values["model"], arm, photographs, device))
        for alpha, seed in tqdm([*product(arm.alphas, arm.seeds)], arm.trains, leave=False):
            key = [arm.trains, alpha, seed, photographs.fingerprints, photographs.names]
            saved = kept.path(key, ".pt")
            work = partial(train, prepared, photographs, values, arm, alpha, seed, device, saved)
            rows = kept.table(key, work).assign(trains=arm.trains, alpha=alpha, seed=seed)
            runs.append(rows if seed == arm.seeds[0] else rows[rows.table != "pairs"])
            if saved:
                saved.unlink(missing_ok=True)
    whole = pd.concat(runs, ignore_index=True)
    tables = {
        name: whole.loc[whole.table == name, ["trains", "alpha", "seed", *columns]]
        for name, columns in _TABLES.items()
    }
    counts = dict(zip(photographs.names, np.bincount(photographs.species), strict=True))
    listed = photographs.matches
    tables["species"] = listed.assign(images=[counts.get(name, 0) for name in listed.folder])
    models = {values["model"]: revision(values["model"])}
    return Outcome(tables, photographs.fingerprints, models, device.type)


def prepare(
    kept: Checkpoints, model: str, arm: Arm, photographs: photos.Photographs, device: Any
) -> tuple[Any, Any]:
    """(maker of tails, the frozen trunk's output for every photograph): computed once for an arm."""
    import torch

    from semres.experiments.birds.training import divide
    from semres.models.devices import place
    from semres.models.vision import Squares, outputs

    trunk, make_tail = divide(model, arm.trains)
    compact = torch.Tensor.byte if arm.trains == "all" else torch.Tensor.half
    images = Squares(photographs.files, arm.size)
    cached = kept.array(
        [arm.trains, photographs.fingerprints, photographs.names],
        lambda: outputs(place(trunk, device), images, device, finish=compact),
    )
    return make_tail, torch.from_numpy(cached)


def train(
    prepared: Callable[[], tuple[Any, Any]],
    photographs: photos.Photographs,
    values: Values,
    arm: Arm,
    alpha: float,
    seed: int,
    device: Any,
    saved: Path | None = None,
) -> pd.DataFrame:
    """One run's rows, each marked with the `table` that it belongs to."""
    from semres.experiments.birds.training import Recipe, Trainer

    settings = (values[key] for key in ("batch", "accumulate", "optimiser", "learning_rate"))
    trainer = Trainer(*prepared(), photographs, alpha, seed, Recipe(arm.epochs, *settings), device)
    scorer = Scorer(photographs, trainer.split, arm.epochs)
    return pd.concat(pd.DataFrame(part) for parts in trainer.fit(scorer, saved) for part in parts)


class Scorer:
    """Exact scores on the test images of seen species, and on the held-out species."""

    def __init__(self, photographs: photos.Photographs, split: photos.Split, last: int) -> None:
        self.species, self.truth, self.last = photographs.species, photographs.distance, last
        self.images = {"seen": split.seen, "held out": split.held_out}
        self.triplets = {k: Triplets(self.species[v], self.truth) for k, v in self.images.items()}

    def __call__(self, epoch: int, features: Callable[[Integers], Any]) -> list[dict[str, Any]]:
        """Columns as plain lists, which a checkpoint can hold."""
        parts = []
        for split, images in self.images.items():
            distance = _distances(features(images))
            steps = self.triplets[split].sweep(squareform(distance, checks=False))
            present, means = _by_species(distance, self.species[images])
            first, second = np.triu_indices(len(present), 1)
            tree = self.truth[present[first], present[second]]
            found: dict[str, dict[str, Any]] = {
                "peaks": {
                    "p_s": [steps.p_s.max()],
                    "p_i": [steps.p_i.max()],
                    "agreement": [spearmanr(means[first, second], tree.round(3)).statistic],
                }
            }
            if epoch == self.last:
                for table, axis, grid in (
                    ("masses", "b", MASSES),
                    ("thresholds", "threshold", THRESHOLDS),
                ):
                    at = steps.at(axis, grid)
                    found[table] = {axis: grid, "p_s": at.p_s.round(6), "p_i": at.p_i.round(6)}
                if split == "seen":
                    shares = (means[first, second] / (means.max() or 1)).round(2)
                    found["pairs"] = {"first": first, "second": second, "distance": shares}
            parts += [
                {key: np.asarray(column).tolist() for key, column in columns.items()}
                | {"table": table, "split": split, "epoch": epoch}
                for table, columns in found.items()
            ]
        return parts


def _distances(features: Any) -> Floats:
    x = features.astype(np.float64) - features.mean(axis=0)
    squares = np.einsum("ij,ij->i", x, x)
    return np.sqrt(np.maximum(squares[:, None] + squares - 2 * x @ x.T, 0))


def _by_species(distance: Floats, species: Integers) -> tuple[Integers, Floats]:
    present = np.unique(species)
    member = species[:, None] == present
    share = member / member.sum(axis=0)
    return present, share.T @ distance @ share
