"""Image sets cut to one number of classes and of images, so that they can be compared."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from semres.checks import Integers
from semres.concepts.attributes import members
from semres.concepts.pixels import THUMBNAIL, duplicate_groups, visual_complexity
from semres.errors import InputError, listing
from semres.files import digest, fingerprint, joint_fingerprint
from semres.inputs.images import ImageFiles, class_folders, square
from semres.paths import data_home
from semres_book.concepts import objects
from semres_book.experiment import Parameters

RENDERED = "rendered"
ETH_80 = "eth80"  # its files are named OBJECT-POLAR-AZIMUTH
PAPERS_SETS = ("LEGO", "2D-Geo", "ACRE", "AwA2", "Places365", "ImageNet")
_CHOICE = 0  # seeds the choice of classes and images, which no run varies


@dataclass(frozen=True)
class ImageSet:
    """`label` numbers each image's concept and `specimen`, where it is known, the object shown."""

    name: str
    images: Sequence[Image]
    label: Integers
    concepts: list[str]
    fingerprint: str
    specimen: Integers | None = None

    @cached_property
    def groups(self) -> Integers:
        """Views of one specimen share a number; if there are none, near-duplicates do."""
        if self.specimen is not None:
            return self.specimen
        return duplicate_groups(lambda row: square(self.images[row], THUMBNAIL), self.label)

    def by_concept(self, size: int) -> Iterator[list[NDArray[np.uint8]]]:
        """The images of each concept in turn, as squares of this side."""
        for rows in members(self.label, len(self.label))[1]:
            yield [square(self.images[row], size) for row in rows]

    def complexity(self, size: int) -> float:
        """The mean visual complexity of the concepts."""
        return float(np.mean([visual_complexity(images) for images in self.by_concept(size)]))


def folders(parameters: Parameters) -> list[Path]:
    """Where the notebook's `sets` must be, but for the one that is rendered."""
    root = Path(parameters.folder or data_home() / "images")
    return [root / name for name in parameters.sets if name != RENDERED]


def load_all(parameters: Parameters) -> list[ImageSet]:
    """The notebook's `sets`."""
    if absent := [str(path) for path in folders(parameters) if not path.is_dir()]:
        raise InputError(
            f"Image sets are missing: {listing(absent)}. Put a folder of class folders at each, or "
            "set `folder` or SEMRES_DATA; the guide's page on data says where to get them."
        )
    paths, sizes = iter(folders(parameters)), (parameters.classes, parameters.images)
    return [
        rendered(*sizes) if name == RENDERED else load(name, next(paths), *sizes)
        for name in parameters.sets
    ]


def rendered(classes: int, images: int) -> ImageSet:
    """The stand-in for ACRE."""
    if classes > len(objects.HOME):
        raise InputError(
            f"The rendered set has {len(objects.HOME)} classes. Lower `classes`, or leave it out."
        )
    kinds = objects.HOME[: classes or None]
    mark = digest([fingerprint(Path(objects.__file__)), len(kinds), images], 64)
    label = np.repeat(np.arange(len(kinds)), images)
    return ImageSet(
        RENDERED, objects.scenes(kinds, images, 0), label, [*map(" ".join, kinds)], mark
    )


def load(name: str, folder: Path, classes: int, images: int) -> ImageSet:
    """A random `classes` of those with enough images. With 0, every class, and at most `images` of each."""
    rng, own = np.random.default_rng(_CHOICE), class_folders(folder)
    names = [concept for concept, paths in own.items() if not classes or len(paths) >= images]
    if len(names) < max(classes, 2):
        raise InputError(
            f"{folder} has {len(names)} classes with {images} images. Lower `classes` or `images`."
        )
    names = [names[place] for place in sorted(rng.permutation(len(names))[: classes or None])]
    chosen = [
        [own[concept][at] for at in rng.permutation(len(own[concept]))[:images]]
        for concept in names
    ]
    paths = [path for part in chosen for path in part]
    label = np.repeat(np.arange(len(names)), [len(part) for part in chosen])
    specimen = None
    if name == ETH_80:
        specimen = np.unique([path.stem.split("-")[0] for path in paths], return_inverse=True)[1]
    mark = joint_fingerprint(paths, folder)
    return ImageSet(name, ImageFiles(paths), label, names, mark, specimen)
