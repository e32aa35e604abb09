"""Give both tests to the networks of every set, and to the frozen backbone."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from tqdm import tqdm

from semres.checkpoints import Checkpoints
from semres.concepts.attributes import attribute_likelihood, ranking, roa_of
from semres.concepts.orders import Masks
from semres.inputs.datasets import DATA_SETS, require
from semres_book.concepts import birds, objects
from semres_book.concepts.probes import Probes, noise_ceiling
from semres_book.concepts.rules_and_similarity import hierarchy
from semres_book.concepts.rules_and_similarity.parameters import Parameters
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

DATA = ("peterson", *birds.DATA)
SHOWN = objects.scenes(objects.UNSEEN, 1, 3)  # the images under the heatmaps
_MAP_SIZE = 224  # pixels, which give a ResNet's 7 × 7 map


def plan(parameters: Parameters) -> Plan:
    """What a run needs."""
    work = (
        f"{len(parameters.sets) * len(parameters.seeds)} networks, trained for {parameters.epochs} "
        f"epochs unless description_length has cached them; {parameters.draws} draws of the birds"
    )
    return Plan(DATA, [parameters.backbone], work, folders(parameters))


def run(checkpoints: Checkpoints, parameters: Parameters) -> Outcome:
    """Test every network over its training, and then the frozen backbone."""
    require_distinct(sets=parameters.sets, seeds=parameters.seeds)
    require(*DATA)
    from semres.models.devices import choose_device
    from semres.models.feature_maps import LastMap
    from semres.models.pretrained import revision

    device, sets = choose_device(parameters.device), load_all(parameters)
    data = {images.name: images.fingerprint for images in sets}
    data |= {name: DATA_SETS[name].fingerprint() for name in DATA}
    probes = cache(lambda size: Probes(size, parameters.pictures, parameters.objects))
    scores = [
        checkpoints.table(
            [images.name, seed, data],
            partial(over_training, images, seed, probes, parameters, device),
        )
        for images, seed in tqdm([*product(sets, parameters.seeds)], "networks", leave=False)
    ]
    backbone = LastMap(parameters.backbone)
    tables = {
        "scores": pd.concat(scores),
        "frozen": pd.DataFrame([probes(parameters.backbone_size).scores(backbone, device)]),
        "ceiling": noise_ceiling(parameters.pictures),
        "hierarchy": checkpoints.table(
            ["hierarchy", data], partial(lengths_by_level, backbone, parameters, device)
        ),
        **unpack_tables([unseen_concepts(backbone, parameters.objects, device)]),
    }
    return Outcome(tables, data, {parameters.backbone: revision(parameters.backbone)}, device.type)


def over_training(
    images: ImageSet,
    seed: int,
    probes: Callable[[int], Probes],
    parameters: Parameters,
    device: torch.device,
) -> pd.DataFrame:
    """Both tests, and the description length, at each stored epoch of one network."""
    from semres_book.concepts.scratch import Recipe, snapshots

    rows = [
        {"set": images.name, "seed": seed, "epoch": trained.epoch}
        | typical_lengths(trained.masks(("Eq. 3",)))
        | probes(parameters.size).scores(trained.stages, device)
        for trained in snapshots(images, seed, Recipe.of(parameters), device)
    ]
    complexity = np.mean(images.complexity(parameters.backbone_size))
    return pd.DataFrame(rows).assign(complexity=complexity)


def typical_lengths(masks: Masks) -> dict[str, float]:
    """A network's accuracy and mean log length: `log_length` is balanced, as stored runs have it."""
    lengths = masks.lengths()
    return {
        "classes": len(lengths),
        "accuracy": masks.accuracy,
        "log_length": np.log(lengths.balanced_tolerance).mean(),
        "log_calibrated": np.log(lengths.calibrated_tolerance).mean(),
    }


def lengths_by_level(
    backbone: torch.nn.Module, parameters: Parameters, device: torch.device
) -> pd.DataFrame:
    """Description lengths of families and of species, for random choices of the birds."""
    from semres.models.feature_maps import activations
    from semres.models.vision import Squares

    photographs, family = birds.load(parameters.birds)
    seen = activations(backbone, Squares(photographs.images, parameters.backbone_size), device)
    return pd.concat(
        hierarchy.one_draw(seen, photographs, family, draw) for draw in range(parameters.draws)
    )


def unseen_concepts(backbone: torch.nn.Module, each: int, device: torch.device) -> pd.DataFrame:
    """The RoA of each rendered concept's top attribute, on fresh images; and that attribute's map."""
    from semres.models.feature_maps import activations
    from semres.models.vision import Squares, outputs

    label, names = np.repeat(np.arange(len(objects.UNSEEN)), each), [*map(" ".join, objects.UNSEEN)]
    chosen_on, tested_on = (
        attribute_likelihood(
            activations(
                backbone, Squares(objects.scenes(objects.UNSEEN, each, stream), _MAP_SIZE), device
            ).peak,
            label,
        )
        for stream in (1, 2)
    )
    top = ranking(chosen_on)[:, 0]
    matrix = pd.DataFrame(roa_of(tested_on)[:, top], names, names).stack()
    maps = outputs(backbone, Squares(SHOWN, _MAP_SIZE), device)[np.arange(len(top)), top]
    concept, row, column = np.indices(maps.shape).reshape(3, -1)
    return pack_tables(
        matrix=matrix.rename_axis(["concept", "top_of"]).rename("roa").reset_index(),
        maps=pd.DataFrame(
            {
                "image": concept,
                "attribute": top[concept],
                "row": row,
                "column": column,
                "activation": maps.ravel(),
            }
        ),
    )


EXPERIMENT = Experiment(plan, run, stackable=("sets", "seeds"))
