"""Does keeping a concept's top K attributes act as a resolution?"""

from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from semres.checks import Floats
from semres.concepts.attributes import attribute_likelihood, members, ranking
from semres.concepts.generalizing import cosines
from semres.experiments.birds import photographs
from semres.experiments.outcome import Checkpoints, Outcome, Plan, Values
from semres.experiments.visual import continua
from semres.inputs.datasets import DATA_SETS, require
from semres.inputs.images import Drawings
from semres.scoring.exact import score
from semres.scoring.intervals import Estimate, mean_interval
from semres.scoring.spaces import grid_distance

DATA = ("birds", "bird-tree")
CIRCLES = {"orientation": continua.grating, "hue": continua.any_disc}


def plan(values: Values) -> Plan:
    """What a run with the notebook's parameter `values` needs."""
    work = f"{len(values['seeds'])} draws of {values['images']} images for each of {2 * values['levels']} levels, and for each bird"
    return Plan(DATA, [values["backbone"]], work)


def run(kept: Checkpoints, values: Values) -> Outcome:
    """Trace both scores over K, in three spaces and for each seed."""
    require(*DATA)
    from semres.models.devices import choose_device
    from semres.models.feature_maps import LastMap
    from semres.models.pretrained import revision

    device, backbone = choose_device(values["device"]), LastMap(values["backbone"])
    folder, tree = (DATA_SETS[name].paths[0] for name in DATA)
    birds = photographs.load(folder, tree, most_species=values["species"])
    tables = [
        kept.table(
            [space, seed, birds.fingerprints],
            partial(trace, space, seed, birds, backbone, values, device),
        )
        for space, seed in tqdm(
            [*product([*CIRCLES, "birds"], values["seeds"])], "spaces", leave=False
        )
    ]
    models = {values["backbone"]: revision(values["backbone"])}
    return Outcome({"scores": pd.concat(tables)}, birds.fingerprints, models, device.type)


def trace(
    space: str, seed: int, birds: Any, backbone: Any, values: Values, device: Any
) -> pd.DataFrame:
    """One draw of images, and its scores."""
    from semres.models.feature_maps import activations
    from semres.models.vision import Squares

    rng, levels, each = np.random.default_rng(seed), values["levels"], values["images"]
    if space in CIRCLES:
        specs = [
            (level / levels, (seed, level, copy))
            for level, copy in product(range(levels), range(each))
        ]
        images, rows = Drawings(CIRCLES[space], specs), np.arange(len(specs))
        label, truth = rows // each, grid_distance(levels, periodic=True)
    else:
        rows = np.concatenate(
            [rng.permutation(own)[:each] for own in members(birds.species, len(birds.species))[1]]
        )
        images, label, truth = birds.files, birds.species[rows], birds.distance
    seen = activations(backbone, Squares(images, values["backbone_size"]), device, rows)
    return masked_scores(attribute_likelihood(seen.peak, label), truth, rng).assign(
        space=space, seed=seed
    )


def masked_scores(likelihood: Floats, truth: Floats, rng: np.random.Generator) -> pd.DataFrame:
    """Two-item scores when similarity is the cosine of centroids that keep only their top K attributes."""
    width = likelihood.shape[1]
    orders = {
        "Eq. 2": ranking(likelihood, 2),
        "Eq. 3": ranking(likelihood, 3),
        "random": rng.random(likelihood.shape).argsort(),
    }
    rows = []
    for (order, ranks), k in product(
        orders.items(), sorted({*2 ** np.arange(width.bit_length()), width})
    ):
        masked = np.where(ranks.argsort() < k, likelihood, 0)
        similarity = cosines(masked, masked)
        result = score(similarity, truth)
        rows.append(
            {
                "order": order,
                "k": k,
                "p_s": result.p_s,
                "p_i": result.p_i,
                "mean_similarity": similarity.mean(),
            }
        )
    return pd.DataFrame(rows)


def margins(scores: pd.DataFrame, order: str) -> dict[str, Estimate]:
    """The three margins of the hypothesis, for one space and one form of RoA."""

    def by_seed(own: str, task: str) -> pd.DataFrame:
        return scores[scores.order == own].pivot_table(task, "seed", "k")

    def peak(table: pd.DataFrame) -> pd.Series:
        chosen = {seed: (table.sum() - row).idxmax() for seed, row in table.iterrows()}
        return pd.Series({seed: table.loc[seed, k] for seed, k in chosen.items()})

    p_s, p_i = by_seed(order, "p_s"), by_seed(order, "p_i")
    return {
        "peak over the ends": mean_interval(peak(p_s) - p_s.iloc[:, [0, -1]].max(axis=1)),
        "peak over random masks": mean_interval(peak(p_s) - peak(by_seed("random", "p_s"))),
        "fall of p_I": mean_interval(p_i.iloc[:, 0] - p_i.iloc[:, -1]),
    }
