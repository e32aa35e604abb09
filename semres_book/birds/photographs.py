"""The photographs that have a place in the tree, and their division for one seed."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from semres.checks import Floats, Integers
from semres.errors import InputError, listing
from semres.files import fingerprint, joint_fingerprint
from semres.inputs.images import ImageFiles, list_images
from semres.inputs.species import match_species
from semres.inputs.trees import read_tree

HELD_OUT, TEST, VALIDATION = 0.15, 0.20, 0.16  # shares of the species, and of the images: A.8.2
_FEWEST_SPECIES, _FEWEST_IMAGES = 6, 5


@dataclass(frozen=True)
class Split:
    """Image numbers. `seen` is the test set of the training species."""

    train: Integers
    validation: Integers
    seen: Integers
    held_out: Integers


@dataclass(frozen=True)
class Photographs:
    """Species are numbered in the order of the tree's tips."""

    files: ImageFiles
    species: Integers
    names: list[str]
    distance: Floats
    matches: pd.DataFrame
    fingerprints: dict[str, str]

    def split(self, seed: int) -> Split:
        """Hold out whole species, at least the three of a triplet, and divide the others' images."""
        rng = np.random.default_rng(seed)
        count = len(self.names)
        unseen = rng.permutation(count)[: max(3, round(HELD_OUT * count))]
        parts = []
        for species in np.setdiff1d(np.arange(count), unseen):
            images = rng.permutation(np.flatnonzero(self.species == species))
            test, validation = max(2, round(TEST * len(images))), round(VALIDATION * len(images))
            parts.append(np.split(images, [test, test + validation]))
        seen, validation_set, train = map(np.concatenate, zip(*parts, strict=True))
        return Split(train, validation_set, seen, np.flatnonzero(np.isin(self.species, unseen)))


def load(
    folder: Path, tree: Path, mapping: str = "", most_species: int = 0, most_images: int = 0
) -> Photographs:
    """Match class folders to tips. A limit of 0 keeps all; species are thinned evenly."""
    labels, images = list_images(folder, [])
    _, tips, distance = read_tree(tree)
    matches = match_species([*dict.fromkeys(labels)], tips, mapping)
    folder_of = dict(matches.query("folder != '' and tip != ''")[["tip", "folder"]].to_numpy())
    places = np.array([place for place, tip in enumerate(tips) if tip in folder_of], dtype=np.int64)
    if 0 < most_species < len(places):
        places = places[np.linspace(0, len(places) - 1, most_species).round().astype(int)]
    if len(places) < _FEWEST_SPECIES:
        raise InputError(
            f"Only {len(places)} species would be used, and {_FEWEST_SPECIES} are needed. Folders "
            f"without a tip: {listing(matches.folder[matches.tip == '']) or 'none'}. Tips without a "
            f"folder: {listing(matches.tip[matches.folder == '']) or 'none'}. A mapping file with "
            "the columns folder and tip can join them."
        )
    names = [folder_of[tips[place]] for place in places]
    by_folder = np.array(labels)
    chosen = [np.flatnonzero(by_folder == name)[: most_images or None] for name in names]
    if few := [
        name for name, rows in zip(names, chosen, strict=True) if len(rows) < _FEWEST_IMAGES
    ]:
        raise InputError(
            f"{listing(few)}: fewer than {_FEWEST_IMAGES} images. Add some, or remove the folder."
        )
    paths = [images.paths[index] for index in np.concatenate(chosen)]
    truth = distance.take(places).rows(np.arange(len(places)))
    if not truth.max() > 0:
        raise InputError(f"All distances in {tree.name} are 0. Give a tree with branch lengths.")
    fingerprints = {"photographs": joint_fingerprint(paths, folder), "tree": fingerprint(tree)}
    species = np.repeat(np.arange(len(names)), [len(rows) for rows in chosen])
    return Photographs(ImageFiles(paths), species, names, truth, matches, fingerprints)
