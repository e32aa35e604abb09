"""Measure the entropy of every concept."""

from functools import partial

import pandas as pd
from tqdm import tqdm

from semres.checkpoints import Checkpoints
from semres_book.concepts.sets import ImageSet, folders, load_all
from semres_book.concepts.visual_complexity.parameters import Parameters
from semres_book.experiment import Experiment, Outcome, Plan, require_distinct


def plan(parameters: Parameters) -> Plan:
    """What a run needs."""
    work = f"the entropy of up to {parameters.images} images a class in {len(parameters.sets)} sets"
    return Plan([], [], work, folders(parameters))


def entropies(images: ImageSet, sizes: list[int]) -> pd.DataFrame:
    """A row for each concept and size."""
    return pd.concat(
        pd.DataFrame({"set": images.name, "concept": images.concepts, "size": size}).assign(
            pairs=images.complexity(size), histogram=images.complexity(size, neighbours=False)
        )
        for size in sizes
    )


def run(checkpoints: Checkpoints, parameters: Parameters) -> Outcome:
    """Measure every set at every size."""
    require_distinct(sets=parameters.sets)
    sets = load_all(parameters)
    tables = [
        checkpoints.table(
            [images.name, images.fingerprint], partial(entropies, images, parameters.sizes)
        )
        for images in tqdm(sets, "sets", leave=False)
    ]
    data = {images.name: images.fingerprint for images in sets}
    return Outcome({"entropy": pd.concat(tables)}, data)


EXPERIMENT = Experiment(plan, run, stackable=("sets",))
