"""Description length against visual complexity (Figure 4 of the second paper)."""

from functools import cache, partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from semres.concepts.splits import held_out
from semres.concepts.study import Study, study
from semres.experiments.outcome import Checkpoints, Outcome, Plan, Values, marked, unmarked
from semres.experiments.visual import families
from semres.experiments.visual.sets import ImageSet, folders, load_all
from semres.inputs.images import Drawings

_FAMILY_CLASSES = 8


def plan(values: Values) -> Plan:
    """What a run with the notebook's parameter `values` needs."""
    work = (
        f"{len(values['sets']) * len(values['seeds'])} networks trained for {values['epochs']} epochs; "
        f"{len(values['sets'])} sets and {2 * values['graded']} generated ones through the backbone"
    )
    return Plan([], [values["backbone"]], work, folders(values))


def run(kept: Checkpoints, values: Values) -> Outcome:
    """Study each set with its own networks and with the frozen backbone, then the graded families."""
    from semres.models.devices import choose_device
    from semres.models.feature_maps import LastMap
    from semres.models.pretrained import revision

    device, sets = choose_device(values["device"]), load_all(values)
    backbone = cache(partial(LastMap, values["backbone"]))
    work: list[tuple[list[Any], Any]] = []
    for one in sets:
        work.append(
            (
                [one.name, one.fingerprint],
                partial(frozen, one, values["seeds"], backbone, values, device),
            )
        )
        work += [
            ([one.name, one.fingerprint, seed], partial(scratch, one, seed, values, device))
            for seed in values["seeds"]
        ]
    for family, level in product(families.RANGES, range(values["graded"])):
        work.append(([family, level], partial(graded, family, level, backbone, values, device)))
    tables = unmarked(
        kept.table(key, compute) for key, compute in tqdm(work, "studies", leave=False)
    )
    data = {one.name: one.fingerprint for one in sets}
    return Outcome(tables, data, {values["backbone"]: revision(values["backbone"])}, device.type)


def scratch(images: ImageSet, seed: int, values: Values, device: Any) -> pd.DataFrame:
    """One network, trained on the set."""
    from semres.experiments.visual.scratch import snapshots

    (trained,) = snapshots(images, seed, values, device, only_last=True)
    return _rows(trained.study(seed=seed), images, values, network="from scratch", seed=seed)


def frozen(
    images: ImageSet, seeds: list[int], backbone: Any, values: Values, device: Any
) -> pd.DataFrame:
    """The pretrained backbone, with a final layer fitted for each split."""
    from semres.models.feature_maps import activations
    from semres.models.vision import Squares

    seen = activations(backbone(), Squares(images.images, values["backbone_size"]), device)
    parts = [
        _rows(
            study(seen, images.label, held_out(images.label, images.groups, seed), seed=seed),
            images,
            values,
            network="frozen",
            seed=seed,
        )
        for seed in seeds
    ]
    groups = len(set(zip(images.label, images.groups, strict=True)))
    facts = {"set": images.name, "complexity": np.mean(images.complexity(values["backbone_size"]))}
    sizes = {"classes": len(images.concepts), "images": len(images.label), "groups": groups}
    return pd.concat([*parts, marked(sets=pd.DataFrame([facts | sizes]))])


def graded(family: str, level: int, backbone: Any, values: Values, device: Any) -> pd.DataFrame:
    """One generated set on the frozen backbone, as a single independent point."""
    from semres.models.feature_maps import activations
    from semres.models.vision import Squares

    amount, each = families.amounts(family, values["graded"])[level], values["graded_images"]
    drawn = Drawings(
        families.draw,
        [(family, amount, level, *one) for one in product(range(_FAMILY_CLASSES), range(each))],
    )
    label = np.repeat(np.arange(_FAMILY_CLASSES), each)
    images = ImageSet(family, list(drawn), label, [], "")
    seen = activations(backbone(), Squares(images.images, values["backbone_size"]), device)
    result = study(
        seen, label, held_out(label, np.arange(len(label)), level), orders=("Eq. 3", "Eq. 2")
    )
    complexity = np.mean(images.complexity(values["backbone_size"]))
    return marked(
        graded=result.lengths().assign(
            family=family, level=level, amount=amount, complexity=complexity
        )
    )


def _rows(result: Study, images: ImageSet, values: Values, **facts: Any) -> pd.DataFrame:
    facts |= {"set": images.name, "attributes": result.likelihood.shape[1]}
    return marked(lengths=result.lengths().assign(**facts), curves=result.curves().assign(**facts))
