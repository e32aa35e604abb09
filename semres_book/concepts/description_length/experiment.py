"""Try every mask of every concept: in each image set, and in two families of generated sets."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from tqdm import tqdm

from semres.checkpoints import Checkpoints
from semres.concepts.orders import Activations, Masks, compare_orders
from semres.concepts.splits import held_out
from semres.inputs.images import Drawings
from semres_book.concepts.description_length import families
from semres_book.concepts.description_length.parameters import Parameters
from semres_book.concepts.progress import resumable_layer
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

Backbone = Callable[[ImageSet], Activations]
FAMILY_CLASSES = 8
# Lower seeds drew the sets on which the test was designed, so the test uses none of them.
FIRST_SEED = 1000


def plan(parameters: Parameters) -> Plan:
    """What a run needs."""
    sets, generated = len(parameters.sets), len(families.RANGES) * parameters.graded
    work = (
        f"{sets * len(parameters.seeds)} networks trained for {parameters.epochs} epochs; "
        f"{sets} sets and {generated} generated ones through the backbone"
    )
    return Plan([], [parameters.backbone], work, folders(parameters))


def run(checkpoints: Checkpoints, parameters: Parameters) -> Outcome:
    """Each set with the frozen backbone and with its own networks, then the graded families."""
    require_distinct(sets=parameters.sets, seeds=parameters.seeds)
    from semres.models.devices import choose_device
    from semres.models.pretrained import revision

    device, sets = choose_device(parameters.device), load_all(parameters)
    backbone = frozen_backbone(parameters, device)
    work: list[tuple[list[object], Callable[[], pd.DataFrame]]] = []
    for images in sets:
        key: list[object] = [images.name, images.fingerprint]
        work.append((key, partial(frozen, images, backbone, parameters, checkpoints)))
        for seed in parameters.seeds:
            work.append(([*key, seed], partial(from_scratch, images, seed, parameters, device)))
    for family, level in product(families.RANGES, range(parameters.graded)):
        work.append(([family, level], partial(graded, family, level, backbone, parameters)))
    tables = unpack_tables(checkpoints.table(*part) for part in tqdm(work, "sets", leave=False))
    data = {images.name: images.fingerprint for images in sets}
    return Outcome(tables, data, {parameters.backbone: revision(parameters.backbone)}, device.type)


def frozen_backbone(parameters: Parameters, device: torch.device) -> Backbone:
    """From a set to its attributes. The network is loaded when it is first needed."""
    from semres.models.feature_maps import LastMap, activations
    from semres.models.vision import Squares

    network = cache(partial(LastMap, parameters.backbone))
    size = parameters.backbone_size
    return lambda images: activations(network(), Squares(images.images, size), device)


def from_scratch(
    images: ImageSet, seed: int, parameters: Parameters, device: torch.device
) -> pd.DataFrame:
    """One network, trained on the set."""
    from semres_book.concepts.scratch import Recipe, snapshots

    (trained,) = snapshots(images, seed, Recipe.of(parameters), device, only_last=True)
    return mask_rows(trained.masks(seed=seed), images.name, "from scratch", seed)


def frozen(
    images: ImageSet, backbone: Backbone, parameters: Parameters, checkpoints: Checkpoints
) -> pd.DataFrame:
    """The pretrained backbone, with a final layer fitted for each split; and the set's sizes."""
    seen, label, parts = backbone(images), images.label, []
    for seed in parameters.seeds:
        test = held_out(label, images.groups, seed)
        progress = checkpoints.path(["layer", images.fingerprint, seed], ".npy")
        layer = resumable_layer(seen.mean[~test], label[~test], progress)
        masks = compare_orders(seen, label, test, layer, seed=seed)
        parts.append(mask_rows(masks, images.name, "frozen", seed))
    facts = {
        "set": images.name,
        "complexity": np.mean(images.complexity(parameters.backbone_size)),
        "classes": len(images.concepts),
        "images": len(label),
        "groups": len(set(zip(label, images.groups, strict=True))),
    }
    return pd.concat([*parts, pack_tables(sets=pd.DataFrame([facts]))])


def graded(family: str, level: int, backbone: Backbone, parameters: Parameters) -> pd.DataFrame:
    """One generated set on the frozen backbone, as a single independent point."""
    amount, seed = families.amounts(family, parameters.graded)[level], FIRST_SEED + level
    copies = list(product(range(FAMILY_CLASSES), range(parameters.graded_images)))
    drawn = Drawings(families.draw, [(family, amount, seed, *copy) for copy in copies])
    images = ImageSet(family, list(drawn), np.array([concept for concept, _ in copies]), [], "")
    complexity = np.mean(images.complexity(parameters.backbone_size))
    rows = graded_rows(backbone(images), images.label, seed)
    return pack_tables(
        graded=rows.assign(family=family, level=level, amount=amount, complexity=complexity)
    )


def graded_rows(seen: Activations, label: np.ndarray, seed: int) -> pd.DataFrame:
    """The lengths of one generated set, under both forms of RoA."""
    test = held_out(label, np.arange(len(label)), seed)
    return compare_orders(seen, label, test, orders=("Eq. 3", "Eq. 2")).lengths()


def mask_rows(masks: Masks, name: str, network: str, seed: int) -> pd.DataFrame:
    """The rows of one network in the tables `lengths` and `curves`."""
    facts = {"network": network, "seed": seed, "set": name, "attributes": masks.likelihood.shape[1]}
    return pack_tables(
        lengths=masks.lengths().assign(**facts), curves=masks.curves().assign(**facts)
    )


EXPERIMENT = Experiment(plan, run, stackable=("sets", "seeds"))
