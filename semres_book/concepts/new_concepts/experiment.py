"""Show the birds to a pretrained network, and to the same network untrained."""

import re
from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from semres.checkpoints import Checkpoints
from semres.concepts.orders import Activations
from semres.concepts.splits import held_out
from semres.inputs.datasets import require
from semres_book.concepts import birds
from semres_book.concepts.new_concepts.hierarchy import errors_by_level
from semres_book.concepts.new_concepts.parameters import Parameters
from semres_book.concepts.new_concepts.top_attributes import top_attribute_scores
from semres_book.concepts.sets import ImageSet
from semres_book.experiment import Experiment, Outcome, Plan

NETWORKS = {"pretrained": True, "untrained": False}


def plan(parameters: Parameters) -> Plan:
    """What a run needs."""
    work = f"up to {parameters.birds} photographs of each species, through two networks"
    return Plan(birds.DATA, [parameters.backbone], work)


def run(checkpoints: Checkpoints, parameters: Parameters) -> Outcome:
    """Take both networks' attributes, and score them."""
    require(*birds.DATA)
    import torch
    from timm.data import ImageNetInfo

    from semres.models.devices import choose_device
    from semres.models.feature_maps import LastMap, activations
    from semres.models.pretrained import revision
    from semres.models.vision import Squares

    device = choose_device(parameters.device)
    photographs, family = birds.load(parameters.birds)

    def attributes(pretrained: bool) -> NDArray[np.floating]:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(parameters.seed)
            network = LastMap(parameters.backbone, pretrained)
        both = activations(network, Squares(photographs.images, parameters.backbone_size), device)
        return np.array([both.mean, both.peak])

    seen = {
        name: Activations(
            *checkpoints.array([name, photographs.fingerprint], partial(attributes, pretrained))
        )
        for name, pretrained in NETWORKS.items()
    }
    taught = list(ImageNetInfo().label_descriptions(detailed=False))
    tables = score(seen, photographs, family, taught, parameters)
    models = {parameters.backbone: revision(parameters.backbone)}
    return Outcome(tables, {"birds": photographs.fingerprint}, models, device.type)


def score(
    seen: Mapping[str, Activations],
    photographs: ImageSet,
    family: NDArray[np.str_],
    taught: list[str],
    parameters: Parameters,
) -> dict[str, pd.DataFrame]:
    """The tables `species` and `hierarchy`. `taught` lists the classes of the pretraining."""
    label, seed = photographs.label, parameters.seed
    test = held_out(label, photographs.groups, seed)
    species = pd.concat(
        top_attribute_scores(attributes.peak, label, test).assign(network=network)
        for network, attributes in seen.items()
    )
    names = np.array(photographs.concepts)
    species = species.assign(
        species=names[species.concept],
        family=family[species.concept],
        named_in_imagenet=[is_named(name, taught) for name in names[species.concept]],
    )
    pretrained = seen["pretrained"]
    hierarchy = pd.concat(
        errors_by_level(features, label, family, parameters.draws, seed).assign(pooling=pooling)
        for pooling, features in (("mean", pretrained.mean), ("peak", pretrained.peak))
    )
    return {"species": species, "hierarchy": hierarchy}


def is_named(species: str, classes: list[str]) -> bool:
    """Whether a class's name is, as whole words, part of the species' name.

    >>> [is_named(name, ["jay", "hen"]) for name in ("073.Blue_Jay", "Henslow_Sparrow")]
    [True, False]
    """

    def words(text: str) -> str:
        return f" {' '.join(re.findall('[a-z]+', text.lower()))} "

    return any(words(name) in words(species) for names in classes for name in names.split(","))


EXPERIMENT = Experiment(plan, run)
