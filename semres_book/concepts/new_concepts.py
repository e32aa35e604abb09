"""Does a bird's top attribute pick it out in fresh photographs? The run, and its evidence (§3.2)."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from semres.checkpoints import Checkpoints
from semres.checks import Integers
from semres.concepts.orders import held_out
from semres.errors import InputError, listing
from semres.inputs.datasets import DATA_SETS, require
from semres.inputs.species import read_columns
from semres.scoring.intervals import mean_interval
from semres_book.concepts import sets
from semres_book.experiment import Experiment, Outcome, Parameters, Plan
from semres_book.findings import Evidence, Measures, leaving_one_out

DATA = ("birds", "bird-families")
NETWORKS = {"pretrained": True, "untrained": False}
STAND_INS = ["birds on a frozen backbone"]
Peaks = NDArray[np.floating]  # each attribute's highest activation, as (images, attributes)
Ranking = Callable[[Peaks, Integers, int], Integers]  # from peaks, labels and RoA's equation
Area = Callable[[Peaks, NDArray[np.bool_]], float]  # from responses, and which are the concept's


def plan(parameters: Parameters) -> Plan:
    """What a run needs."""
    work = f"up to {parameters.birds} photographs of each species, through two networks"
    return Plan(DATA, [parameters.backbone], work)


def run(
    checkpoints: Checkpoints, parameters: Parameters, rank_attributes: Ranking, roc_area: Area
) -> Outcome:
    """Show the birds to a pretrained network, and to the same network untrained."""
    require(*DATA)
    import torch
    from timm.data import ImageNetInfo

    from semres.models.devices import choose_device
    from semres.models.hub import revision
    from semres.models.vision import Squares
    from semres_book.concepts.networks import LastMap, activations

    device = choose_device(parameters.device)
    photographs, family = load_birds(parameters.birds)
    images = Squares(photographs.images, parameters.backbone_size)

    def peaks_of(pretrained: bool) -> Peaks:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(parameters.seed)
            network = LastMap(parameters.backbone, pretrained)
        return activations(network, images, device).peak

    peaks = {
        name: checkpoints.array([name, photographs.fingerprint], partial(peaks_of, pretrained))
        for name, pretrained in NETWORKS.items()
    }
    test = held_out(photographs.label, photographs.groups, parameters.seed)
    scores = score_top_attributes(peaks, photographs.label, test, rank_attributes, roc_area)
    taught = list(ImageNetInfo().label_descriptions(detailed=False))
    names = np.array(photographs.concepts)[scores.concept]
    species = scores.assign(
        species=names,
        family=family[scores.concept],
        named_in_imagenet=[is_named(name, taught) for name in names],
    )
    models = {parameters.backbone: revision(parameters.backbone)}
    return Outcome({"species": species}, {"birds": photographs.fingerprint}, models, device.type)


EXPERIMENT = Experiment(plan, run)


def load_birds(images: int) -> tuple[sets.ImageSet, NDArray[np.str_]]:
    """At most `images` photographs of each species, and each species' family."""
    birds = sets.load("birds", DATA_SETS["birds"].paths[0], 0, images)
    family_of = read_columns(DATA_SETS["bird-families"].paths[0], "folder", ["family"])
    if unknown := [name for name in birds.concepts if name not in family_of]:
        raise InputError(f"species.csv gives no family for {listing(unknown)}. Add them.")
    return birds, np.array([family_of[name] for name in birds.concepts])


def score_top_attributes(
    peaks: Mapping[str, Peaks],
    label: Integers,
    test: NDArray[np.bool_],
    rank_attributes: Ranking,
    roc_area: Area,
) -> pd.DataFrame:
    """A row for each network, form of RoA and concept. The `test` images have no part in ranking."""
    rows = []
    for network, equation in product(peaks, (3, 2)):
        known, fresh = peaks[network][~test], peaks[network][test]
        for concept, order in enumerate(rank_attributes(known, label[~test], equation)):
            belongs = label[test] == concept
            rows.append(
                {
                    "order": f"Eq. {equation}",
                    "concept": concept,
                    "attribute": order[0],
                    "top_one": roc_area(fresh[:, order[0]], belongs),
                    "top_five": roc_area(fresh[:, order[:5]].sum(axis=1), belongs),
                    "network": network,
                }
            )
    return pd.DataFrame(rows)


def is_named(species: str, classes: list[str]) -> bool:
    """Whether a class's name is, as whole words, part of the species' name.

    >>> [is_named(name, ["jay", "hen"]) for name in ("073.Blue_Jay", "Henslow_Sparrow")]
    [True, False]
    """

    def words(text: str) -> str:
        return f" {' '.join(re.findall('[a-z]+', text.lower()))} "

    return any(words(name) in words(species) for names in classes for name in names.split(","))


def areas(species: pd.DataFrame, order: str = "Eq. 3", score: str = "top_one") -> pd.DataFrame:
    """A row for each species, with the area under the ROC curve in a column for each network."""
    rows = species[species.order == order]
    index = ["species", "family", "named_in_imagenet"]
    return rows.pivot_table(score, index, "network").reset_index().rename_axis(columns=None)


def evidence(species: pd.DataFrame, parameters: Parameters) -> Evidence:
    """On the species that ImageNet does not name."""

    def measures(table: pd.DataFrame) -> Measures:
        advantage = table.pretrained - table.untrained
        return {"area": mean_interval(table.pretrained), "advantage": mean_interval(advantage)}

    every, new = areas(species), species[~species.named_in_imagenet]
    main = every[~every.named_in_imagenet]
    variants = leaving_one_out(main, "family", measures)
    variants["with all species"] = measures(every)
    if len(main):
        variants["under Eq. 2"] = measures(areas(new, order="Eq. 2"))
        variants["with the top five attributes"] = measures(areas(new, score="top_five"))
    return Evidence.of(
        f"A fresh photograph of the species excites its top attribute more than another bird does with "
        f"probability {mean_interval(main.pretrained):.2f}; chance is 0.5, and an untrained network gives "
        f"{mean_interval(main.untrained):.2f}. {len(every) - len(main)} species that ImageNet names are left out.",
        f"{len(main)} species, up to {parameters.birds} photographs each",
        STAND_INS,
        measures(main),
        variants,
    )


def introduction(species: pd.DataFrame, parameters: Parameters) -> str:
    """The scale and the stand-ins, in a line of prose."""
    return (
        f"**Scale:** {species.species.nunique()} species, with up to {parameters.birds} "
        f"photographs each. **Stand-ins:** {STAND_INS[0]}, for the paper's everyday concepts."
    )
