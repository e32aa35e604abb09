"""The similarity function inside pretrained models, layer by layer, against untrained weights."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from PIL.Image import Image
from scipy.spatial.distance import pdist, squareform
from scipy.stats import rankdata, spearmanr
from tqdm import tqdm

from semres import Representation, measure
from semres.checkpoints import Checkpoints
from semres.checks import Floats
from semres.scoring.pairwise import from_embeddings
from semres_book.experiment import (
    Experiment,
    Outcome,
    Parameters,
    Plan,
    pack_tables,
    require_distinct,
    unpack_tables,
)

if TYPE_CHECKING:
    from semres.models.encoders import Encoder

YEARS = 1200, 2000  # the range of llm_years' probes
_RELABELLINGS = 199  # of the digits, in the test for an order of years
_FIT_COLUMNS = ("resolution", "resolution_low", "resolution_high", "noise", "r_squared")

# What the notebook's `method` cell defines.
Sentence = Callable[[int], str]  # of a year
Disc = Callable[[float, float, float, float], Image]  # of a hue, x, y and a radius
Pool = Callable[[Floats], Floats]  # from (tokens, units) to (units,)


@dataclass(frozen=True)
class Stimuli:
    """The inputs of one space, with their coordinates. A space with a `period` is a circle."""

    space: str
    inputs: list[str] | list[Image]
    coordinates: NDArray[np.number]
    period: float | None = None


def sentences(sentence: Sentence, count: int, seed: int) -> Stimuli:
    """One sentence for each of `count` different random years."""
    years = np.sort(np.random.default_rng(seed).choice(np.arange(*YEARS), count, replace=False))
    return Stimuli("year", [sentence(year) for year in years.tolist()], years)


def pictures(disc: Disc, hues: int, grid: int) -> list[Stimuli]:
    """A disc in evenly spaced hues, and a small red disc at each place of a grid."""
    turns = np.arange(hues) / hues
    places = np.array([*product(np.linspace(0.1, 0.9, grid), repeat=2)])
    return [
        Stimuli("hue", [disc(turn, 0.5, 0.5, 0.25) for turn in turns], turns, period=1),
        Stimuli("position", [disc(0, x, y, 0.08) for x, y in places], places),
    ]


def plan(parameters: Parameters) -> Plan:
    """What a run needs."""
    images = parameters.hues + parameters.grid**2
    work = f"{parameters.years} years or {images} images through each model, trained and untrained"
    return Plan([], [*parameters.language, *parameters.vision], work)


def run(
    checkpoints: Checkpoints, parameters: Parameters, sentence: Sentence, disc: Disc, pool: Pool
) -> Outcome:
    """Measure every layer of every model."""
    require_distinct(language=parameters.language, vision=parameters.vision)
    from semres.models.devices import choose_device
    from semres.models.hub import revision

    texts = [sentences(sentence, parameters.years, parameters.seed)]
    images = pictures(disc, parameters.hues, parameters.grid)
    models = [*product(parameters.language, [texts]), *product(parameters.vision, [images])]
    parts = []
    for name, spaces in tqdm(models, "models", leave=False, disable=None):
        compute = partial(one_model, name, spaces, pool, parameters)
        parts.append(checkpoints.table([name, spaces[0].space], compute))
    return Outcome(
        unpack_tables(parts),
        models={name: revision(name) for name, _ in models},
        device=choose_device(parameters.device).type,
    )


def one_model(
    name: str, spaces: Sequence[Stimuli], pool: Pool, parameters: Parameters
) -> pd.DataFrame:
    """A model's layers, and those of the same architecture with fresh weights."""
    import torch

    from semres.models.pretrained import load_encoder, reset_to_untrained
    from semres.models.vision import Standardise

    reads_text = isinstance(spaces[0].inputs[0], str)
    encoder = load_encoder(name, reads_text, parameters.device)
    if not reads_text:
        # Every model sees the same pixels: its own processor would crop or tile them.
        scale = Standardise(*encoder.pixel_scale)
        encoder.prepare = lambda image: scale(torch.from_numpy(np.array(image)).permute(2, 0, 1))
    parts = []
    for weights in ("trained", "untrained"):
        if weights == "untrained":
            reset_to_untrained(encoder, parameters.seed)
        for stimuli in spaces:
            states = pooled_layers(encoder, stimuli.inputs, pool)
            rows = measure_layers(states, stimuli, parameters.seed)
            parts.append(rows.assign(model=name, weights=weights, space=stimuli.space))
    return pd.concat(parts)


def pooled_layers(encoder: "Encoder", inputs: Sequence[Any], pool: Pool) -> dict[str, Floats]:
    """Each layer's (inputs, units) activations. `pool` sees one input at a time, with no padding."""
    from semres.models.encoders import OUTPUT, as_places, embed

    mask = None  # of the real tokens, in the batch that is being pooled

    def forward(batch: Any) -> Any:
        nonlocal mask
        activations, mask = encoder.forward(batch)
        return activations, mask

    def pool_each(activation: object) -> Floats:
        batch = list(as_places(activation, encoder.channels_last).float())
        if mask is not None:
            batch = [tokens[real] for tokens, real in zip(batch, mask.bool(), strict=True)]
        return np.stack([pool(tokens.cpu().numpy()) for tokens in batch])

    layers = [stage for stage in encoder.stages if stage != OUTPUT]
    return embed(replace(encoder, forward=forward), inputs, layers, pool_each)


def measure_layers(states: Mapping[str, Floats], stimuli: Stimuli, seed: int) -> pd.DataFrame:
    """The tables `layers` and `profiles`, packed, from each layer's (stimuli, units) activations."""
    depth = dict(zip(states, np.linspace(0, 1, len(states)), strict=True))
    # An early layer can be blind to position, and vary only by rounding.
    varied = {name: x for name, x in states.items() if x.std(axis=0).max() > 1e-5 * np.abs(x).max()}
    result = measure(
        embeddings=varied, coordinates=stimuli.coordinates, period=stimuli.period, n=2, seed=seed
    )
    table = result.table().drop(columns="layer").rename(columns={"name": "layer"})
    table = table.filter(regex="^(layer|p_[si](_low|_high|_null)?)$")
    table = table.assign(depth=table.layer.map(depth))
    table = table.join(pd.DataFrame(map(_exponential_fit, result.representations)))
    if stimuli.space == "year":
        follows = [time_or_digits(x, stimuli.coordinates, seed) for x in varied.values()]
        table = table.join(pd.DataFrame(follows))
    profiles = [
        pd.DataFrame(layer.profile)[["distance", "similarity"]].assign(layer=layer.name)
        for layer in result.representations
    ]
    return pack_tables(layers=table, profiles=pd.concat(profiles))


def time_or_digits(states: Floats, years: NDArray[np.number], seed: int = 0) -> dict[str, float]:
    """Rank correlations of similarity with nearness in time, and with the number of shared digits.

    A layer that only matches the century follows time too. So `order_p` asks how often it follows
    time as closely once the digits of each place are relabelled at random. That keeps every match
    of digits, and loses their order.
    """
    similarity = squareform(
        from_embeddings(states, "cosine").rows(np.arange(len(years))), checks=False
    )
    digits = np.array([[*str(year)] for year in years], dtype=int)
    rng = np.random.default_rng(seed)
    timelines = [years, *(_relabelled(digits, rng) for _ in range(_RELABELLINGS))]
    nearness = rankdata([-pdist(line[:, None]) for line in timelines], axis=1)
    follows = np.corrcoef(rankdata(similarity), nearness)[0, 1:]
    return {
        "follows_time": follows[0],
        "follows_digits": spearmanr(similarity, -pdist(digits, "hamming")).statistic,
        "order_p": np.mean(~(follows < follows[0])),
    }


def _relabelled(digits: NDArray[np.integer], rng: np.random.Generator) -> NDArray[np.integer]:
    """The years that result when the digits that occur in each place are exchanged at random."""
    years = np.zeros(len(digits), dtype=int)
    for place in digits.T:
        labels, which = np.unique(place, return_inverse=True)
        years = 10 * years + rng.permutation(labels)[which]
    return years


def _exponential_fit(layer: Representation) -> dict[str, float]:
    """A layer with no structure has no fit, and gets NaN."""
    columns = dict.fromkeys(_FIT_COLUMNS, np.nan)
    for fit in layer.fits:
        if fit.kernel == "exponential":
            values = fit.resolution, *fit.resolution_interval, fit.noise, fit.r_squared
            columns = dict(zip(_FIT_COLUMNS, values, strict=True))
    return columns | {"structure_p": layer.structure_p}


EXPERIMENT = Experiment(plan, run)
