"""Give both tests to the networks of every set, and to the frozen backbone."""

from __future__ import annotations

from functools import partial
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from tqdm import tqdm

from semres.checkpoints import Checkpoints
from semres.checks import Floats
from semres.concepts.attributes import attribute_likelihood, ranking, roa_of
from semres.concepts.orders import Masks
from semres.inputs.datasets import DATA_SETS, require
from semres_book.concepts import objects
from semres_book.concepts.generalization import (
    GeneralizationTests,
    RuleTest,
    SimilarityTest,
    noise_ceiling,
)
from semres_book.concepts.sets import ImageSet, folders, load_all
from semres_book.experiment import Experiment, Outcome, Parameters, Plan, require_distinct

if TYPE_CHECKING:
    import torch

SHOWN = objects.scenes(objects.UNSEEN, 1, 3)  # the images under the heatmaps
_MAP_SIZE = 224  # pixels, which give a ResNet's 7 × 7 map


def plan(parameters: Parameters) -> Plan:
    """What a run needs."""
    work = (
        f"{len(parameters.sets) * len(parameters.seeds)} networks, trained for {parameters.epochs} "
        "epochs unless description_length has cached them"
    )
    return Plan(["peterson"], [parameters.backbone], work, folders(parameters))


def run(
    checkpoints: Checkpoints,
    parameters: Parameters,
    similarity_test: SimilarityTest,
    rule_test: RuleTest,
) -> Outcome:
    """Test every network over its training, and then the frozen backbone."""
    require_distinct(sets=parameters.sets, seeds=parameters.seeds)
    require("peterson")
    from semres.models.devices import choose_device
    from semres.models.hub import revision
    from semres_book.concepts.networks import LastMap

    device, sets = choose_device(parameters.device), load_all(parameters)
    data = {images.name: images.fingerprint for images in sets}
    data["peterson"] = DATA_SETS["peterson"].fingerprint()
    tests = GeneralizationTests(similarity_test, rule_test, parameters.pictures, parameters.objects)
    networks = [*product(sets, parameters.seeds)]
    scores = [
        checkpoints.table(
            [images.name, seed, data],
            partial(scores_over_training, images, seed, tests, parameters, device),
        )
        for images, seed in tqdm(networks, "networks", leave=False, disable=None)
    ]
    backbone = LastMap(parameters.backbone)
    tables = {
        "scores": pd.concat(scores),
        "frozen": pd.DataFrame([tests.scores(backbone, parameters.backbone_size, device)]),
        "ceiling": noise_ceiling(parameters.pictures),
        **unseen_concepts(backbone, parameters.objects, device),
    }
    return Outcome(tables, data, {parameters.backbone: revision(parameters.backbone)}, device.type)


EXPERIMENT = Experiment(plan, run, stackable=("sets", "seeds"))


def scores_over_training(
    images: ImageSet,
    seed: int,
    tests: GeneralizationTests,
    parameters: Parameters,
    device: torch.device,
) -> pd.DataFrame:
    """Both tests, and the description length, at each stored epoch of one network."""
    from semres_book.concepts.networks import cached_snapshots

    rows = [
        {"set": images.name, "seed": seed, "epoch": trained.epoch}
        | typical_lengths(trained.masks(("Eq. 3",)))
        | tests.scores(trained.stages, parameters.size, device)
        for trained in cached_snapshots(images, seed, parameters, device)
    ]
    return pd.DataFrame(rows).assign(complexity=images.complexity(parameters.backbone_size))


def typical_lengths(masks: Masks) -> dict[str, float]:
    """A network's accuracy and mean log length, by balanced accuracy and by calibrated."""
    lengths = masks.lengths()
    return {
        "classes": len(lengths),
        "accuracy": masks.accuracy,
        "log_length": np.log(lengths.balanced_tolerance).mean(),
        "log_calibrated": np.log(lengths.calibrated_tolerance).mean(),
    }


def unseen_concepts(
    backbone: torch.nn.Module, each: int, device: torch.device
) -> dict[str, pd.DataFrame]:
    """The RoA of each rendered concept's top attribute, on fresh images; and that attribute's map."""
    from semres.models.vision import Squares, outputs
    from semres_book.concepts.networks import activations

    names = [" ".join(kind) for kind in objects.UNSEEN]
    label = np.repeat(np.arange(len(names)), each)

    def likelihood(stream: int) -> Floats:
        images = Squares(objects.scenes(objects.UNSEEN, each, stream), _MAP_SIZE)
        return attribute_likelihood(activations(backbone, images, device).peak, label)

    top = ranking(likelihood(stream=1))[:, 0]
    matrix = pd.DataFrame(roa_of(likelihood(stream=2))[:, top], names, names).stack()
    maps = outputs(backbone, Squares(SHOWN, _MAP_SIZE), device)[np.arange(len(top)), top]
    concept, row, column = np.indices(maps.shape).reshape(3, -1)
    places = {"image": concept, "attribute": top[concept], "row": row, "column": column}
    return {
        "matrix": matrix.rename_axis(["concept", "top_of"]).rename("roa").reset_index(),
        "maps": pd.DataFrame(places | {"activation": maps.ravel()}),
    }
