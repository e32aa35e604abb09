"""The model and the truth, loaded from whatever the user gave.

Every function appends to `notes` what it assumed or left out.
"""

import os
import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from semres.checks import as_floats
from semres.errors import InputError, listing
from semres.inputs.matrices import read_square
from semres.inputs.numbers import check_period
from semres.inputs.options import NO_OPTIONS, ReadingOptions
from semres.inputs.points import LATITUDE, LONGITUDE, read_points
from semres.inputs.table import FilePath, Labels, Table, clean, require_size, words
from semres.inputs.texts import read_texts
from semres.measuring.items import Items, read_beside, require_one_spelling, with_labels
from semres.measuring.layers import Layer, encode, name_of_key
from semres.measuring.options import ModelInput, TruthInput
from semres.scoring.pairwise import Pairwise, from_coordinates, from_matrix
from semres.scoring.spaces import great_circle


@dataclass(frozen=True)
class Source:
    """One or more representations of the same rows.

    `layers` is a function so that a slow model runs only after its labels have been matched.
    """

    items: Items
    layers: Callable[[], list[Layer]]
    is_matrix: bool = False
    groups: list[str] | None = None  # of each row
    queries: Items | None = None


@dataclass(frozen=True)
class Truth:
    """The truth's items, and the distances between them."""

    items: Items
    distance: Pairwise


def read_sources(
    given: ModelInput, notes: list[str], reading: ReadingOptions = NO_OPTIONS
) -> list[Source]:
    """A source for each table, or one source for all the layers of all the models."""
    if given.needs_encoding:
        sources = [_read_for_models(given, notes, reading)]
    else:
        sources = _read_tables(given, notes, reading)
    for place, source in enumerate(sources):
        own = source.items
        items = own if given.labels is None else with_labels(own, given.labels)
        groups = None
        if given.groups is not None:
            both = replace(own, namings=own.namings + items.namings)
            groups = _read_groups(both, given.groups)
        sources[place] = replace(source, items=items, groups=groups)
    return sources


def read_truth(given: TruthInput, notes: list[str], reading: ReadingOptions = NO_OPTIONS) -> Truth:
    """The truth, from a distance matrix, coordinates or a tree."""
    if given.distance is not None:
        table = read_square(given.distance, "distance", reading=reading)
        notes += table.notes
        return Truth(Items.of_table(table, "distance", reading), from_matrix(table.values))
    if given.coordinates is not None:
        table = read_points(given.coordinates, "coordinates", reading)
        notes += table.notes
        distance = _on_sphere(table, given.period) or _in_space(table, given.period, notes)
        return Truth(Items.of_table(table, "coordinates", reading), distance)

    from semres.inputs.trees import read_tree

    name, tips, path_lengths = read_tree(given.tree)
    content = f"{len(tips):,} tips; distance is the length of the path between two"
    items = Items(name, "tree", len(tips), content, [Labels(tips, "the tips")], reading)
    return Truth(items, path_lengths)


def _on_sphere(table: Table, period: ArrayLike | None) -> Pairwise | None:
    """Great-circle distance, if the columns are latitude and longitude and no period is given."""
    headings = table.columns or []
    north, east = (
        [place for place, heading in enumerate(headings) if re.fullmatch(name, words(heading))]
        for name in (LATITUDE, LONGITUDE)
    )
    if not (north and east) or period is not None:
        return None
    flat = "For a flat space, give --period 0."
    if len(headings) > 2:
        both = f"coordinates={headings[north[0]]},{headings[east[0]]}"
        raise InputError(
            f"{table.name} has latitude and longitude, which lie on a sphere, and other columns of "
            f"numbers. For great-circle distance, give --columns {shlex.quote(both)}. {flat}"
        )
    degrees = table.values[:, north + east].astype(float)
    if (abs(degrees) > [90, 360]).any():
        raise InputError(
            f"{table.name} has a latitude beyond 90° or a longitude beyond 360°, which no point on a "
            f"sphere has. Check that the columns are not swapped, and are in degrees. {flat}"
        )
    table.details.append("great-circle distance on a sphere, in degrees (111 km on the Earth)")
    return Pairwise(
        lambda rows, columns: great_circle(degrees[rows], degrees[columns]), np.arange(len(degrees))
    )


def _in_space(table: Table, period: ArrayLike | None, notes: list[str]) -> Pairwise:
    """Euclidean distance between the table's points, wrapping on the axes that have a period."""
    axes = table.values.shape[1]
    periods = as_floats(0 if period is None else period, "period").ravel()
    if len(periods) not in (1, axes) or not (np.isfinite(periods) & (periods >= 0)).all():
        raise InputError(
            f"period must be one positive number, or one for each of the {axes} axes of "
            f"{table.name}, with 0 for an axis that does not wrap."
        )
    periods = np.broadcast_to(periods, axes)
    points = table.values.astype(float)
    for axis in np.flatnonzero(periods):
        check_period(points[:, axis], periods[axis], table.name, notes)
    if periods.any():
        table.details.append(f"periods {', '.join(f'{period:g}' for period in periods)}")
    return from_coordinates(points, periods)


def _read_tables(given: ModelInput, notes: list[str], reading: ReadingOptions) -> list[Source]:
    """One source for each similarity matrix or set of embeddings."""
    role = "similarity" if given.is_matrix else "embeddings"
    tables = given.similarity if given.is_matrix else given.embeddings
    sources, by_name = [], _by_name(tables, role)
    for name, content in by_name.items():
        if given.is_matrix:
            table = read_square(content, role, given.self_similarity, reading, name)
        else:
            table = read_points(content, role, reading, name)
        notes += table.notes
        items = Items.of_table(table, role, reading)
        layers = [Layer.of_table(table.values, name, tables)]
        asked = None
        if given.queries is not None:
            queries = _read_queries(given, name, [*by_name], table, reading)
            notes += queries.notes
            asked = Items.of_table(queries, role, reading)
            layers = [replace(layers[0], queries=queries.values)]
        sources.append(Source(items, layers.copy, given.is_matrix, queries=asked))
    return sources


def _read_queries(
    given: ModelInput, name: str, names: list[str], documents: Table, reading: ReadingOptions
) -> Table:
    """The queries of the embeddings that have this one of the `names`: by key, or else by order."""
    tables = _by_name(given.queries, "queries")
    by_key = isinstance(given.queries, Mapping)
    if len(tables) != len(names) or (by_key and {*tables} != {*names}):
        raise InputError(
            f"Each set of embeddings ({listing(names)}) needs its own queries, from the same model. "
            "Give as many files in the same order, or a dict with the same keys."
        )
    key = name if by_key else [*tables][names.index(name)]
    table = read_points(tables[key], "embeddings", reading, f"{key} queries" if by_key else key)
    width = documents.values.shape[1]
    if table.values.shape == (width, 1) and width > 1:  # as a lone row is read
        raise InputError(f"{table.name} seems to hold one query. Give at least two.")
    if table.values.shape[1] != width:
        raise InputError(
            f"A row of {table.name} has {table.values.shape[1]} numbers, but one of "
            f"{documents.name} has {width}. Embed both with one model."
        )
    ours, theirs = table.columns or [], documents.columns or []
    if ours != theirs and sorted(ours) == sorted(theirs) and len({*ours}) == width:
        table.values = table.values[:, [ours.index(heading) for heading in theirs]]
    return table


def _read_for_models(given: ModelInput, notes: list[str], reading: ReadingOptions) -> Source:
    """Images or texts. Queries are of the same kind, and go through each model with them."""
    items, stimuli = _read_stimuli(given, notes, reading)
    models = _by_name(given.model, "model")
    if given.queries is None:
        return Source(items, partial(encode, given, models, stimuli, items.labels, notes))
    if given.texts is not None and getattr(given.queries, "ndim", 1) > 1:
        raise InputError("With texts, the queries must be texts too: a list of them, or a file.")
    kind: dict[str, Any] = {items.role: given.queries}
    asked, queries = _read_stimuli(replace(given, **kind), notes, reading)
    if asked.name == asked.role:
        asked = replace(asked, name="queries")

    def layers() -> list[Layer]:
        return [
            replace(layer, values=layer.values[: items.size], queries=layer.values[items.size :])
            for layer in encode(given, models, _Chain(stimuli, queries), None, notes)
        ]

    return Source(items, layers, queries=asked)


@dataclass(frozen=True)
class _Chain(Sequence[Any]):
    """One sequence and then another, so that images are still opened one at a time."""

    first: Sequence[Any]
    second: Sequence[Any]

    def __len__(self) -> int:
        return len(self.first) + len(self.second)

    def __getitem__(self, index: int) -> Any:  # type: ignore[override]
        beyond = index - len(self.first)
        return self.first[index] if beyond < 0 else self.second[beyond]


def _read_stimuli(
    given: ModelInput, notes: list[str], reading: ReadingOptions
) -> tuple[Items, Sequence[Any]]:
    """The images or texts, and their labels."""
    role = "images" if given.texts is None else "texts"
    name, labels, named = role, list[Labels](), set[str]()
    stimuli: Any = given.images  # a list, an array or a tensor
    if isinstance(given.images, str | os.PathLike):
        from semres.inputs.images import list_images

        folder = Path(given.images).expanduser()
        names, stimuli = list_images(folder, notes)
        is_flat = stimuli.paths[0].parent == folder
        name = folder.resolve().name
        labels = [Labels(names, "the file names" if is_flat else "the folder names")]
    elif isinstance(stimuli, list) and stimuli and hasattr(stimuli[0], "getbands"):  # from Pillow
        from semres.inputs.images import as_rgb

        stimuli = [as_rgb(picture) for picture in stimuli]
    elif isinstance(given.texts, str | os.PathLike):
        name = Path(given.texts).name
        stimuli, labels = read_texts(given.texts, reading.for_role(role), notes, named)
    elif given.texts is not None:
        stimuli = [str(text) for text in given.texts]
        labels = [Labels([clean(text) for text in stimuli], "the texts")]
    content = f"{len(stimuli):,} {role}"
    items = Items(name, role, len(stimuli), content, labels, reading, frozenset(named))
    texts = [*map(clean, stimuli)] if role == "texts" else None
    items = replace(items, repeats_are_samples=role == "images", texts=texts)
    if items.is_by_position and role == "texts":
        items = replace(items, namings=[])
    require_size(items.size, items.name)
    if not items.size:
        raise InputError(f"{items.name} is empty.")
    return items, stimuli


def _read_groups(items: Items, source: FilePath | ArrayLike) -> list[str]:
    groups = read_beside(items, source, "groups")[0]
    require_one_spelling(groups.names, groups.origin, known=[])
    return groups.names


def _by_name(given: object, role: str) -> dict[str, Any]:
    """One value, a dict of values, or a list of files or model names, as a dict by name.

    A file or model goes by the last part of its path, unless two would then share a name.
    """
    if isinstance(given, Mapping):
        if not given:
            raise InputError(f"{role} is empty.")
        return {name_of_key(key): value for key, value in given.items()}
    values: list[Any] = list(given) if isinstance(given, list | tuple) else [given]
    if not values or not all(isinstance(value, str | os.PathLike) for value in values):
        return {role: given}
    paths = [os.fspath(value) for value in values]
    names = [Path(path).name for path in paths]
    return dict(zip(names if len(set(names)) == len(names) else paths, values, strict=True))
