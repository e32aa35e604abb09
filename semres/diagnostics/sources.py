"""The two sides of a measurement, loaded from whatever the user gave."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from semres.checks import as_floats, require_finite
from semres.diagnostics.alignment import Side
from semres.errors import InputError
from semres.inputs.matrices import read_points, read_square
from semres.inputs.table import clean, require_size
from semres.inputs.texts import read_texts
from semres.scoring.pairwise import Pairwise, from_coordinates, from_matrix

Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Source:
    """A model's items, and a function for its arrays, which runs only once the labels fit."""

    side: Side
    arrays: Callable[[], Arrays]
    is_matrix: bool = False


def load_truth(
    distance: Any, coordinates: Any, tree: Any, period: Any, notes: list[str]
) -> tuple[Side, Pairwise]:
    """The truth's items and their distances."""
    if tree is not None:
        from semres.inputs.trees import read_tree

        name, tips, lengths = read_tree(tree)
        return Side(name, len(tips), tips, is_tree=True), lengths
    if distance is not None:
        table = read_square(distance, "distance")
        notes += table.notes
        return Side.of(table, points=False), from_matrix(table.values)
    table = read_points(coordinates, "coordinates")
    notes += table.notes
    axes = table.values.shape[1]
    periods = as_floats(0 if period is None else period, "period").ravel()
    if len(periods) not in (1, axes) or not (np.isfinite(periods) & (periods >= 0)).all():
        raise InputError(
            f"period must be one positive number, or one for each of the {axes} axes of "
            f"{table.name}, with 0 for an axis that does not wrap."
        )
    points, periods = table.values.astype(float), np.broadcast_to(periods, axes)
    span = np.ptp(points, axis=0)
    if (wide := (periods > 0) & (span > periods * (1 + 1e-6))).any():
        notes.append(
            f"{table.name} spans {span[wide][0]:g}, more than its period. Check the units."
        )
    return Side.of(table, points=True), from_coordinates(points, periods)


def load_tables(given: Any, role: str, diagonal: float | None, notes: list[str]) -> list[Source]:
    """One source for each similarity matrix or set of embeddings."""
    sources = []
    for name, one in _named(given, role).items():
        matrix = role == "similarity"
        table = read_square(one, role, diagonal) if matrix else read_points(one, role)
        table.name = table.name if table.name != role else name
        notes += table.notes
        sources.append(Source(Side.of(table, points=not matrix), {name: table.values}.copy, matrix))
    return sources


def load_encoded(
    images: Any,
    texts: Any,
    model: Any,
    layers: Any,
    preprocess: Any,
    pooling: Any,
    device: str,
    notes: list[str],
) -> list[Source]:
    """One source, with an array for each layer of each model."""
    side, inputs = _stimuli(images, texts, notes)
    wanted = [str(layer) for layer in np.atleast_1d("output" if layers is None else layers)]

    def arrays() -> Arrays:
        from PIL.Image import Image

        from semres.inputs.images import as_rgb
        from semres.models.encoders import embed, wrap
        from semres.models.pretrained import load_encoder

        pictures = isinstance(inputs[0], Image)
        items = [*map(as_rgb, inputs)] if pictures and isinstance(inputs, list) else inputs
        found = {}
        for name, one in _named(model, "model").items():
            if isinstance(one, str | os.PathLike):
                encoder = load_encoder(os.fspath(one), texts is not None, device)
            elif callable(one):
                encoder = wrap(one)
                if encoder.module is not None and pictures and preprocess is None:
                    raise InputError(
                        "Pass `preprocess`: a function from one image to your module's tensor."
                    )
            else:
                raise InputError(
                    f"model must be a name, an nn.Module or a function, not {type(one).__name__}."
                )
            encoder = replace(encoder, prepare=preprocess or encoder.prepare)
            for layer, vectors in embed(encoder, items, wanted, pooling or "mean").items():
                title = name if layers is None else f"{name} {layer}"
                require_finite(vectors, title, side.labels)
                found[title] = vectors
        return found

    return [Source(side, arrays)]


def _stimuli(images: Any, texts: Any, notes: list[str]) -> tuple[Side, Sequence[Any]]:
    if isinstance(images, str | os.PathLike):
        from semres.inputs.images import list_images

        folder = Path(images).expanduser()
        labels, files = list_images(folder, notes)
        return Side(folder.resolve().name, len(labels), labels, grouped=True), files
    if isinstance(texts, str | os.PathLike):
        labels, lines = read_texts(os.fspath(texts), notes)
        return Side(Path(texts).name, len(labels), labels), lines
    name, items = ("images", images) if texts is None else ("texts", [*map(str, texts)])
    require_size(len(items), name)
    if not len(items):
        raise InputError(f"{name} is empty.")
    return Side(name, len(items), None if texts is None else [*map(clean, items)]), items


def _named(given: Any, role: str) -> dict[str, Any]:
    """One value, a dict of values, or a list of files or names, as a dict."""
    if isinstance(given, Mapping):
        if not given:
            raise InputError(f"{role} is empty.")
        return {str(name): one for name, one in given.items()}
    many = list(given) if isinstance(given, list | tuple) else [given]
    if not many or not all(isinstance(one, str | os.PathLike) for one in many):
        return {role: given}
    full = [os.fspath(one) for one in many]
    short = [Path(name).name for name in full]
    return dict(zip(short if len(set(short)) == len(short) else full, many, strict=True))
