"""The similarity function inside pretrained models, layer by layer, against untrained weights."""

from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform
from scipy.stats import spearmanr
from tqdm import tqdm

from semres.diagnostics.api import measure
from semres.diagnostics.result import Representation
from semres.experiments.outcome import Checkpoints, Outcome, Plan, Values, marked, unmarked
from semres.experiments.visual import continua
from semres.scoring.pairwise import from_embeddings

YEARS = 1200, 2000  # the range of llm_years' probes
SENTENCE = "Alice was born in {}"


def plan(values: Values) -> Plan:
    """What a run with the notebook's parameter `values` needs."""
    images = values["hues"] + values["grid"] ** 2
    work = f"{values['years']} years or {images} images through each model, trained and untrained"
    return Plan([], [*values["language"], *values["vision"]], work)


def run(kept: Checkpoints, values: Values) -> Outcome:
    """Measure every layer of every model."""
    from semres.models.devices import choose_device
    from semres.models.pretrained import revision

    models = [*product(values["language"], [True]), *product(values["vision"], [False])]
    parts = [
        kept.table([name, texts], partial(one_model, name, texts, values))
        for name, texts in tqdm(models, "models", leave=False)
    ]
    return Outcome(
        unmarked(parts),
        models={name: revision(name) for name, _ in models},
        device=choose_device(values["device"]).type,
    )


def stimuli(texts: bool, values: Values) -> dict[str, tuple[list[Any], dict[str, Any]]]:
    """For each space, the inputs and the truth as `measure` takes it."""
    if texts:
        years = np.sort(
            np.random.default_rng(values["seed"]).choice(np.arange(*YEARS), values["years"], False)
        )
        return {"year": ([SENTENCE.format(year) for year in years], {"coordinates": years})}
    hues = np.arange(values["hues"]) / values["hues"]
    places = np.array([*product(np.linspace(0.1, 0.9, values["grid"]), repeat=2)])
    return {
        "hue": ([continua.disc(hue) for hue in hues], {"coordinates": hues, "period": 1}),
        "position": ([continua.disc(0, x, y, 0.08) for x, y in places], {"coordinates": places}),
    }


def one_model(name: str, texts: bool, values: Values) -> pd.DataFrame:
    """A model's layers, and those of the same architecture with fresh weights."""
    import torch

    from semres.models.encoders import OUTPUT, embed
    from semres.models.pretrained import forget, load_encoder
    from semres.models.vision import Standardise

    encoder, parts = load_encoder(name, texts, values["device"]), []
    if not texts:
        # Every model sees the same pixels: its own processor would crop or tile them.
        scale = Standardise(*encoder.pixel_scale)
        encoder.prepare = lambda image: scale(torch.from_numpy(np.array(image)).permute(2, 0, 1))
    layers = [stage for stage in encoder.stages if stage != OUTPUT]
    for weights in ("trained", "untrained"):
        if weights == "untrained":
            forget(encoder, values["seed"])
        for space, (inputs, truth) in stimuli(texts, values).items():
            states = embed(encoder, inputs, layers, "mean")
            facts = {"model": name, "weights": weights, "space": space}
            parts.append(_measured(states, truth, space, values["seed"]).assign(**facts))
    return pd.concat(parts)


def _measured(states: dict[str, Any], truth: dict[str, Any], space: str, seed: int) -> pd.DataFrame:
    depth = dict(zip(states, np.linspace(0, 1, len(states)), strict=True))
    # An early layer can be blind to position, and vary only by rounding.
    varied = {k: x for k, x in states.items() if x.std(axis=0).max() > 1e-5 * np.abs(x).max()}
    result = measure(embeddings=varied, n=2, seed=seed, **truth)
    table = result.table().drop(columns="n").rename(columns={"name": "layer"})
    table = table.filter(regex="^(layer|p_[si](_low|_high|_null)?)$").assign(
        depth=table.layer.map(depth)
    )
    table = table.join(pd.DataFrame(map(_fit, result.representations)))
    if space == "year":
        table = table.join(pd.DataFrame(_digits(x, truth["coordinates"]) for x in varied.values()))
    profiles = [
        pd.DataFrame({key: one.profile[key] for key in ("distance", "similarity")}).assign(
            layer=one.name
        )
        for one in result.representations
    ]
    return marked(layers=table, profiles=pd.concat(profiles))


def _fit(one: Representation) -> dict[str, Any]:
    fit = next((fit for fit in one.fits if fit.kernel == "exponential"), None)
    found = (
        (fit.resolution, *fit.resolution_interval, fit.noise, fit.r_squared)
        if fit
        else [np.nan] * 5
    )
    names = ("resolution", "resolution_low", "resolution_high", "noise", "r_squared")
    return dict(zip(names, found, strict=True)) | {"structure_p": one.structure_p}


def _digits(states: Any, years: Any) -> dict[str, float]:
    """Rank correlations of similarity with nearness in time, and with the number of shared digits."""
    similarity = squareform(
        from_embeddings(states, "cosine").rows(np.arange(len(years))), checks=False
    )
    digits = np.array([[*str(year)] for year in years], dtype=int)
    return {
        "follows_time": spearmanr(similarity, -pdist(years[:, None])).statistic,
        "follows_digits": spearmanr(similarity, -pdist(digits, "hamming")).statistic,
    }
