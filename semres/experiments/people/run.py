"""The run that the `people` chapter records. It keeps aggregates only."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import product
from typing import Any

import pandas as pd
from tqdm import tqdm

from semres.experiments.outcome import Checkpoints, Outcome, Plan
from semres.experiments.people import judgments, memory
from semres.inputs.datasets import DATA_SETS, require

DATA = ("working-memory", "ekman", "peterson")


def plan(values: Mapping[str, Any]) -> Plan:
    """What a run with the notebook's parameter `values` needs."""
    work = (
        f"{2 * values['images']} pictures through each of {len(values['models'])} encoders, every "
        f"layer measured; {values['shuffles']} shuffles of the memory trials"
    )
    return Plan(DATA, values["models"], work)


def run(
    checkpoints: Checkpoints,
    models: Sequence[str],
    images: int,
    shuffles: int,
    seed: int,
    device: str,
) -> Outcome:
    """Score the memory trials, Ekman's matrix and each encoder."""
    require(*DATA)
    from semres.models.devices import choose_device
    from semres.models.pretrained import revision

    device = choose_device(device).type
    data = {name: DATA_SETS[name].fingerprint() for name in DATA}
    trials, colours, pictures = (DATA_SETS[name].paths[0] for name in DATA)
    tables = {
        "memory": memory.accuracy(memory.read_trials(trials), shuffles, seed),
        "ekman": judgments.ekman(colours, seed),
    }
    layers = [judgments.other_raters(pictures.parent, images, seed)]
    for kind, model in tqdm([*product(("animals", "fruits"), models)], "encoders", leave=False):
        work = partial(judgments.encoder, pictures.parent, kind, model, images, device, seed)
        layers.append(checkpoints.table([kind, model, data["peterson"]], work))
    tables["layers"] = pd.concat(layers, ignore_index=True)
    return Outcome(tables, data, {model: revision(model) for model in models}, device)
