"""The run that the `people` chapter records. It keeps aggregates only."""

from collections.abc import Sequence
from functools import partial
from itertools import product

import pandas as pd
from tqdm import tqdm

from semres.checkpoints import Checkpoints
from semres.inputs.datasets import DATA_SETS, require
from semres_book.experiment import Experiment, Outcome, Plan, require_distinct
from semres_book.living.people import memory
from semres_book.living.people.parameters import Parameters

DATA = ("working-memory", "ekman", "peterson")


def plan(parameters: Parameters) -> Plan:
    """What a run needs."""
    work = (
        f"{2 * parameters.images} pictures through each of {len(parameters.models)} encoders, every "
        f"layer measured; {parameters.shuffles} shuffles of the memory trials"
    )
    return Plan(DATA, parameters.models, work)


def run(checkpoints: Checkpoints, parameters: Parameters) -> Outcome:
    """Score the memory trials, Ekman's matrix and each encoder."""
    require_distinct(models=parameters.models)
    require(*DATA)
    from semres.models.devices import choose_device
    from semres.models.pretrained import revision
    from semres_book.living.people import judgments

    models, images, seed = parameters.models, parameters.images, parameters.seed
    device = choose_device(parameters.device).type
    data = {name: DATA_SETS[name].fingerprint() for name in DATA}
    trials, colours, pictures = (DATA_SETS[name].paths[0] for name in DATA)
    tables = {
        "memory": memory.accuracy(memory.read_trials(trials), parameters.shuffles, seed),
        "ekman": judgments.ekman(colours, seed),
    }
    layers = [judgments.other_raters(pictures.parent, images, seed)]
    for kind, model in tqdm([*product(("animals", "fruits"), models)], "encoders", leave=False):
        work = partial(judgments.encoder, pictures.parent, kind, model, images, device, seed)
        layers.append(checkpoints.table([kind, model, data["peterson"]], work))
    tables["layers"] = pd.concat(layers, ignore_index=True)
    return Outcome(tables, data, {model: revision(model) for model in models}, device)


def run_with(
    checkpoints: Checkpoints,
    models: Sequence[str],
    images: int,
    shuffles: int,
    seed: int,
    device: str,
) -> Outcome:
    """`run`, with the parameters one by one, as the notebook of release 0.1.0 passes them."""
    return run(checkpoints, Parameters(list(models), images, shuffles, seed, device))


EXPERIMENT = Experiment(plan, run, stackable=("models",))
