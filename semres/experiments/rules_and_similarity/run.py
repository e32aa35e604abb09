"""The run that the `rules_and_similarity` chapter records."""

from functools import cache, partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from semres.concepts.attributes import attribute_likelihood, ranking, roa_of
from semres.experiments.outcome import Checkpoints, Outcome, Plan, Values, marked, unmarked
from semres.experiments.rules_and_similarity import hierarchy
from semres.experiments.rules_and_similarity.probes import Probes, noise_ceiling
from semres.experiments.visual import objects
from semres.experiments.visual.sets import ImageSet, folders, load_all
from semres.inputs.datasets import DATA_SETS, require

DATA = ("peterson", "birds", "bird-families")
SHOWN = objects.scenes(objects.UNSEEN, 1, 3)  # the images under the heatmaps
_MAP_SIZE = 224  # pixels, which give a ResNet's 7 × 7 map


def plan(values: Values) -> Plan:
    """What a run with the notebook's parameter `values` needs."""
    work = (
        f"{len(values['sets']) * len(values['seeds'])} networks, trained for {values['epochs']} epochs "
        f"unless description_length has cached them; {values['draws']} draws of the birds"
    )
    return Plan(DATA, [values["backbone"]], work, folders(values))


def run(kept: Checkpoints, values: Values) -> Outcome:
    """Test every network over its training, and then the frozen backbone."""
    require(*DATA)
    from semres.models.devices import choose_device
    from semres.models.feature_maps import LastMap
    from semres.models.pretrained import revision

    device, sets = choose_device(values["device"]), load_all(values)
    data = {one.name: one.fingerprint for one in sets} | {
        name: DATA_SETS[name].fingerprint() for name in DATA
    }
    probes = cache(lambda size: Probes(size, values["pictures"], values["objects"]))
    parts = [
        kept.table(
            [one.name, seed, data], partial(over_training, one, seed, probes, values, device)
        )
        for one, seed in tqdm([*product(sets, values["seeds"])], "networks", leave=False)
    ]
    backbone, size = LastMap(values["backbone"]), values["backbone_size"]
    levels = partial(hierarchy.run, backbone, size, values["birds"], values["draws"], device)
    tables = {
        "scores": pd.concat(parts),
        "frozen": pd.DataFrame([probes(size).scores(backbone, device)]),
        "ceiling": noise_ceiling(values["pictures"]),
        "hierarchy": kept.table(["hierarchy", data], levels),
        **unmarked([unseen_concepts(backbone, values["objects"], device)]),
    }
    return Outcome(tables, data, {values["backbone"]: revision(values["backbone"])}, device.type)


def over_training(
    images: ImageSet, seed: int, probes: Any, values: Values, device: Any
) -> pd.DataFrame:
    """Both tests, and the description length, at each stored epoch of one network."""
    from semres.experiments.visual.scratch import snapshots

    rows = []
    for trained in snapshots(images, seed, values, device):
        own = trained.study(("Eq. 3",))
        facts = {
            "set": images.name,
            "seed": seed,
            "epoch": trained.epoch,
            "classes": len(images.concepts),
        }
        length = {
            "accuracy": own.accuracy,
            "log_length": np.log(own.lengths().balanced_tolerance).mean(),
        }
        rows.append(facts | length | probes(values["size"]).scores(trained.stages, device))
    return pd.DataFrame(rows).assign(complexity=np.mean(images.complexity(values["backbone_size"])))


def unseen_concepts(backbone: Any, each: int, device: Any) -> pd.DataFrame:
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
    return marked(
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
