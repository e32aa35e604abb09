"""The entropy of each concept in each image set (Figure 3 of the second paper)."""

from functools import partial

import pandas as pd
from tqdm import tqdm

from semres.experiments.outcome import Checkpoints, Outcome, Plan, Values
from semres.experiments.visual.sets import ImageSet, folders, load_all


def plan(values: Values) -> Plan:
    """What a run with the notebook's parameter `values` needs."""
    work = f"the entropy of up to {values['images']} images a class in {len(values['sets'])} sets"
    return Plan([], [], work, folders(values))


def entropies(images: ImageSet, sizes: list[int]) -> pd.DataFrame:
    """A row for each concept and size."""
    return pd.concat(
        pd.DataFrame({"set": images.name, "concept": images.concepts, "size": size}).assign(
            pairs=images.complexity(size), histogram=images.complexity(size, neighbours=False)
        )
        for size in sizes
    )


def run(kept: Checkpoints, values: Values) -> Outcome:
    """Measure every set at every size."""
    sets = load_all(values)
    tables = [
        kept.table([one.name, one.fingerprint], partial(entropies, one, values["sizes"]))
        for one in tqdm(sets, "sets", leave=False)
    ]
    return Outcome({"entropy": pd.concat(tables)}, {one.name: one.fingerprint for one in sets})
