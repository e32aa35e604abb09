"""From the activations of a model's layers to the chapter's tables."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.spatial.distance import pdist, squareform
from scipy.stats import spearmanr

from semres.checks import Floats
from semres.measuring.api import measure
from semres.measuring.results import Representation
from semres.scoring.pairwise import from_embeddings
from semres_book.experiment import pack_tables
from semres_book.language.hidden_states.stimuli import Stimuli

_FIT_COLUMNS = ("resolution", "resolution_low", "resolution_high", "noise", "r_squared")


def measure_layers(states: Mapping[str, Floats], stimuli: Stimuli, seed: int) -> pd.DataFrame:
    """The tables `layers` and `profiles`, pack_tables, from each layer's (stimuli, units) activations."""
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
        follows = [time_or_digits(x, stimuli.coordinates) for x in varied.values()]
        table = table.join(pd.DataFrame(follows))
    profiles = [
        pd.DataFrame(layer.profile)[["distance", "similarity"]].assign(layer=layer.name)
        for layer in result.representations
    ]
    return pack_tables(layers=table, profiles=pd.concat(profiles))


def time_or_digits(states: Floats, years: NDArray[np.number]) -> dict[str, float]:
    """Rank correlations of similarity with nearness in time, and with the number of shared digits."""
    similarity = squareform(
        from_embeddings(states, "cosine").rows(np.arange(len(years))), checks=False
    )
    digits = np.array([[*str(year)] for year in years], dtype=int)
    return {
        "follows_time": spearmanr(similarity, -pdist(years[:, None])).statistic,
        "follows_digits": spearmanr(similarity, -pdist(digits, "hamming")).statistic,
    }


def _exponential_fit(layer: Representation) -> dict[str, float]:
    """A layer with no structure has no fit, and gets NaN."""
    columns = dict.fromkeys(_FIT_COLUMNS, np.nan)
    for fit in layer.fits:
        if fit.kernel == "exponential":
            values = fit.resolution, *fit.resolution_interval, fit.noise, fit.r_squared
            columns = dict(zip(_FIT_COLUMNS, values, strict=True))
    return columns | {"structure_p": layer.structure_p}
