"""The run that the `hidden_states` chapter records: stimuli through each model's layers."""

from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from tqdm import tqdm

from semres.checkpoints import Checkpoints
from semres_book.experiment import Experiment, Outcome, Plan, require_distinct, unpack_tables
from semres_book.language.hidden_states.parameters import Parameters
from semres_book.language.hidden_states.stimuli import pictures, sentences


def plan(parameters: Parameters) -> Plan:
    """What a run needs."""
    images = parameters.hues + parameters.grid**2
    work = f"{parameters.years} years or {images} images through each model, trained and untrained"
    return Plan([], [*parameters.language, *parameters.vision], work)


def run(checkpoints: Checkpoints, parameters: Parameters) -> Outcome:
    """Measure every layer of every model."""
    require_distinct(language=parameters.language, vision=parameters.vision)
    from semres.models.devices import choose_device
    from semres.models.pretrained import revision

    models = [*product(parameters.language, [True]), *product(parameters.vision, [False])]
    parts = [
        checkpoints.table([name, reads_text], partial(one_model, name, reads_text, parameters))
        for name, reads_text in tqdm(models, "models", leave=False)
    ]
    return Outcome(
        unpack_tables(parts),
        models={name: revision(name) for name, _ in models},
        device=choose_device(parameters.device).type,
    )


def one_model(name: str, reads_text: bool, parameters: Parameters) -> pd.DataFrame:
    """A model's layers, and those of the same architecture with fresh weights."""
    import torch

    from semres.models.encoders import OUTPUT, embed
    from semres.models.pretrained import forget, load_encoder
    from semres.models.vision import Standardise
    from semres_book.language.hidden_states.layers import measure_layers

    encoder = load_encoder(name, reads_text, parameters.device)
    if reads_text:
        spaces = [sentences(parameters.years, parameters.seed)]
    else:
        spaces = pictures(parameters.hues, parameters.grid)
        # Every model sees the same pixels: its own processor would crop or tile them.
        scale = Standardise(*encoder.pixel_scale)
        encoder.prepare = lambda image: scale(torch.from_numpy(np.array(image)).permute(2, 0, 1))
    layers = [stage for stage in encoder.stages if stage != OUTPUT]
    parts = []
    for weights in ("trained", "untrained"):
        if weights == "untrained":
            forget(encoder, parameters.seed)
        for stimuli in spaces:
            states = embed(encoder, stimuli.inputs, layers, "mean")
            rows = measure_layers(states, stimuli, parameters.seed)
            parts.append(rows.assign(model=name, weights=weights, space=stimuli.space))
    return pd.concat(parts)


EXPERIMENT = Experiment(plan, run)
