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
from semres.errors import InputError
from semres.inputs.matrices import read_points, read_square
from semres.inputs.names import LATITUDE, LONGITUDE, words
from semres.inputs.options import NO_LABELS, NO_OPTIONS, ReadingOptions
from semres.inputs.table import FilePath, Labels, Table, clean, require_size
from semres.inputs.texts import read_labelled_texts, read_labels
from semres.measuring.items import Items
from semres.measuring.layers import Layer, encode, joined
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
    is_encoded: bool = False  # by a model, from images or texts


@dataclass(frozen=True)
class Truth:
    """The truth's items, and the distances between them."""

    items: Items
    distance: Pairwise


def read_sources(
    given: ModelInput, truth_size: int, notes: list[str], reading: ReadingOptions = NO_OPTIONS
) -> list[Source]:
    """A source for each table, or one source for all the layers of all the models."""
    if given.needs_encoding:
        items, stimuli = _read_stimuli(given, notes, reading)
        models = _by_name(given.model, "model")
        sources = [
            Source(items, partial(encode, given, models, stimuli, items.labels), is_encoded=True)
        ]
    else:
        sources = _read_tables(given, truth_size, notes, reading)
    if given.labels is None:
        return sources
    return [
        replace(source, items=_relabelled(source.items, given.labels, reading))
        for source in sources
    ]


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
    items = Items(name, "tree", len(tips), content, Labels(tips, "the tips"), reading=reading)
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
    span = np.ptp(points, axis=0)
    if (too_wide := (periods > 0) & (span > periods * (1 + 1e-6))).any():
        notes.append(
            f"{table.name} spans {span[too_wide][0]:g}, more than its period. Check the units."
        )
    if periods.any():
        table.details.append(f"periods {', '.join(f'{period:g}' for period in periods)}")
    return from_coordinates(points, periods)


def _read_tables(
    given: ModelInput, truth_size: int, notes: list[str], reading: ReadingOptions
) -> list[Source]:
    """One source for each similarity matrix or set of embeddings."""
    role = "similarity" if given.is_matrix else "embeddings"
    tables = given.similarity if given.is_matrix else given.embeddings
    if given.labels is not None and reading.label_column is None:
        reading = replace(reading, label_column=f"{role}={NO_LABELS}")  # its own are not needed
    sources = []
    for name, content in _by_name(tables, role).items():
        if given.is_matrix:
            table = read_square(content, role, given.self_similarity, reading, name)
        else:
            table = read_points(content, role, reading, name)
        if table.header_could_be_item and len(table.values) + 1 == truth_size:
            table = _with_header_as_item(table)
        notes += table.notes
        items = Items.of_table(table, role, reading)
        layers = [Layer.of_table(table.values, name, tables)]
        sources.append(Source(items, layers.copy, given.is_matrix))
    return sources


def _with_header_as_item(table: Table) -> Table:
    """A table whose first row, 0, 1, 2, ..., is the one item that it would otherwise lack."""
    values = np.vstack([np.array(table.columns, dtype=float), table.values])
    detail = "the first row was read as an item and not as a header, since the truth has as many"
    return replace(table, values=values, columns=None, details=[detail])


def _read_stimuli(
    given: ModelInput, notes: list[str], reading: ReadingOptions
) -> tuple[Items, Sequence[Any]]:
    """The images or texts, and their labels."""
    role = "images" if given.texts is None else "texts"
    name, labels, named = role, None, set[str]()
    stimuli: Any = given.images  # a list, an array or a tensor
    if isinstance(given.images, str | os.PathLike):
        from semres.inputs.images import list_images

        folder = Path(given.images).expanduser()
        names, stimuli = list_images(folder, notes)
        is_flat = stimuli.paths[0].parent == folder
        name = folder.resolve().name
        labels = Labels(names, "the file names" if is_flat else "the folder names")
    elif isinstance(given.texts, str | os.PathLike):
        name = Path(given.texts).name
        labels, stimuli, named = read_labelled_texts(given.texts, notes, reading.for_role(role))
    elif given.texts is not None:
        stimuli = [str(text) for text in given.texts]
        labels = Labels([clean(text) for text in stimuli], "the texts")
    items = Items(
        name,
        role,
        len(stimuli),
        f"{len(stimuli):,} {role}",
        labels,
        repeats_are_samples=role == "images",
        reading=reading,
        named_columns=frozenset(named),
    )
    require_size(items.size, items.name)
    if not items.size:
        raise InputError(f"{items.name} is empty.")
    return items, stimuli


def _relabelled(items: Items, source: FilePath | ArrayLike, reading: ReadingOptions) -> Items:
    options = reading.for_role("labels")
    column = options.label_columns[0] if "label" in options.own else None
    labels = read_labels(source, items.size, column)
    if len(labels) != items.size:
        raise InputError(
            f"There are {len(labels)} labels for the {items.size} rows of {items.name}. "
            "Give one for each row."
        )
    origin = Path(source).name if isinstance(source, str | os.PathLike) else "the list"
    return replace(
        items,
        naming=Labels(labels, f"{origin} (--labels)"),
        other_namings=[],
        repeats_are_samples=True,
        named_columns=items.named_columns | {column or ""},
    )


def _by_name(given: object, role: str) -> dict[str, Any]:
    """One value, a dict of values, or a list of files or model names, as a dict by name.

    A file or model goes by the last part of its path, unless two would then share a name.
    """
    if isinstance(given, Mapping):
        if not given:
            raise InputError(f"{role} is empty.")
        return {joined(key): value for key, value in given.items()}
    values: list[Any] = list(given) if isinstance(given, list | tuple) else [given]
    if not values or not all(isinstance(value, str | os.PathLike) for value in values):
        return {role: given}
    paths = [os.fspath(value) for value in values]
    names = [Path(path).name for path in paths]
    return dict(zip(names if len(set(names)) == len(names) else paths, values, strict=True))
