"""The run that the `bridge` chapter records: orientations, hues and birds through a frozen network."""

from __future__ import annotations

from functools import partial
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from tqdm import tqdm

from semres.checkpoints import Checkpoints
from semres.concepts.attributes import attribute_likelihood
from semres.inputs.datasets import DATA_SETS, require
from semres.inputs.images import Drawings, ImageFiles
from semres.scoring.spaces import grid_distance
from semres_book.concepts import continua
from semres_book.concepts.bridge.masks import masked_scores
from semres_book.concepts.bridge.parameters import Parameters
from semres_book.experiment import Experiment, Outcome, Plan, require_distinct

if TYPE_CHECKING:
    import torch

    from semres.models.feature_maps import LastMap
    from semres_book.birds.photographs import Photographs

DATA = ("birds", "bird-tree")
CIRCLES = {"orientation": continua.grating, "hue": continua.any_disc}


def plan(parameters: Parameters) -> Plan:
    """What a run needs."""
    work = (
        f"{len(parameters.seeds)} draws of {parameters.images} images for each of "
        f"{len(CIRCLES) * parameters.levels} levels, and for each bird"
    )
    return Plan(DATA, [parameters.backbone], work)


def run(checkpoints: Checkpoints, parameters: Parameters) -> Outcome:
    """Trace both scores over K, in three spaces and for each seed."""
    require_distinct(seeds=parameters.seeds)
    require(*DATA)
    from semres.models.devices import choose_device
    from semres.models.feature_maps import LastMap
    from semres.models.pretrained import revision
    from semres_book.birds import photographs

    device = choose_device(parameters.device)
    backbone = LastMap(parameters.backbone)
    folder, tree = (DATA_SETS[name].paths[0] for name in DATA)
    birds = photographs.load(folder, tree, most_species=parameters.species)
    tables = []
    for space, seed in tqdm(
        [*product([*CIRCLES, "birds"], parameters.seeds)], "spaces", leave=False
    ):
        work = partial(trace, space, seed, birds, backbone, parameters, device)
        tables.append(checkpoints.table([space, seed, birds.fingerprints], work))
    models = {parameters.backbone: revision(parameters.backbone)}
    return Outcome({"scores": pd.concat(tables)}, birds.fingerprints, models, device.type)


def trace(
    space: str,
    seed: int,
    birds: Photographs,
    backbone: LastMap,
    parameters: Parameters,
    device: torch.device,
) -> pd.DataFrame:
    """One draw of images from one space, and its scores at every K."""
    from semres.models.feature_maps import activations
    from semres.models.vision import Squares

    rng = np.random.default_rng(seed)
    levels, per_concept = parameters.levels, parameters.images
    images: Drawings | ImageFiles
    if space in CIRCLES:
        arguments = [
            (level / levels, (seed, level, copy))
            for level, copy in product(range(levels), range(per_concept))
        ]
        images = Drawings(CIRCLES[space], arguments)
        rows = np.arange(len(arguments))
        label = rows // per_concept
        truth = grid_distance(levels, periodic=True)
    else:
        images = birds.files
        by_species = [np.flatnonzero(birds.species == kind) for kind in range(len(birds.names))]
        rows = np.concatenate([rng.permutation(photos)[:per_concept] for photos in by_species])
        label = birds.species[rows]
        truth = birds.distance
    peaks = activations(backbone, Squares(images, parameters.backbone_size), device, rows).peak
    scores = masked_scores(attribute_likelihood(peaks, label), truth, rng)
    return scores.assign(space=space, seed=seed)


EXPERIMENT = Experiment(plan, run, stackable=("seeds",))
