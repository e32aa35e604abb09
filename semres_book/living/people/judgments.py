"""Human similarity judgments: as a representation (Ekman), and as the truth (Peterson)."""

from pathlib import Path

import numpy as np
import pandas as pd

from semres.inputs.images import ImageFiles
from semres.inputs.matrices import read_square
from semres.measuring.api import measure
from semres.measuring.measurement import Measurement

HALF = np.array([0.5])  # the ball mass at which layers are compared


def ekman(path: Path, seed: int) -> pd.DataFrame:
    """Points and curves on the plane, with the difference in wavelength as the truth."""
    judged = read_judgments(path)
    wavelength = pd.Series(judged.index.astype(float), judged.index)
    result = measure(similarity=judged, coordinates=wavelength, n=2, seed=seed)
    judgments = result.representations[0]
    tables = [result.table().filter(regex="^p_[si](_low|_high)?$").assign(what="judgments")]
    for what, part in (
        ("null", judgments.null),
        ("ceiling", result.ceiling),
        ("thresholded", judgments.sweep),
        ("step kernel", result.theory),
    ):
        tables.append(
            pd.DataFrame({"p_s": part.p_s.ravel(), "p_i": part.p_i.ravel(), "what": what})
        )
    return pd.concat(tables, ignore_index=True)


def encoder(
    folder: Path, kind: str, model: str, images: int, device: str, seed: int
) -> pd.DataFrame:
    """Every layer of a model, against the judgments of the first `images` pictures of one kind."""
    judged = read_judgments(folder / f"{kind}_similarity.csv").iloc[:images, :images]
    result = measure(
        images=ImageFiles([folder / kind / name for name in judged.index]),
        labels=judged.index,
        model={"": model},
        layers="all",
        distance=1 - judged,
        n=2,
        device=device,
        seed=seed,
    )
    table = layer_rows(result)
    if table.layer.iloc[-1] == "output" and abs(table.p_s.diff().iloc[-1]) < 1e-6:
        table = table.iloc[:-1]  # the last stage again
    return table.assign(kind=kind, model=model, depth=np.linspace(0, 1, len(table)))


def other_raters(folder: Path, images: int, seed: int) -> pd.DataFrame:
    """One batch of raters as the model of the other, both ways round."""
    first, second = (
        read_judgments(folder / f"animals_similarity_batch{b}.csv").iloc[:images, :images]
        for b in (1, 2)
    )
    pairs = (("batch 1", first, second), ("batch 2", second, first))
    tables = [
        layer_rows(measure(similarity={name: g}, distance=1 - truth, n=2, seed=seed))
        for name, g, truth in pairs
    ]
    return pd.concat(tables).assign(kind="animals", model="people", depth=np.nan)


def read_judgments(path: Path) -> pd.DataFrame:
    """A labelled matrix of similarity judgments."""
    table = read_square(path, "similarity")
    return pd.DataFrame(table.values, table.rows, table.rows)


def layer_rows(result: Measurement) -> pd.DataFrame:
    """A row for each layer: its scores, its p_S at a ball mass of 1/2, and its test for structure."""
    table = result.table().filter(regex="^(name$|p_[si])").rename(columns={"name": "layer"})
    return table.assign(
        layer=table.layer.str.strip(),
        p_s_at_half=[layer.sweep.at(HALF).p_s.item() for layer in result.representations],
        structure_p=[layer.structure_p for layer in result.representations],
    )
