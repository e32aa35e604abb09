"""Folders of images, opened as a viewer would show them."""

import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from semres.errors import InputError, listing
from semres.inputs.table import clean, natural, require_size

SUFFIXES = {
    ".jpg",
    ".jpeg",
    ".jfif",
    ".png",
    ".bmp",
    ".gif",
    ".tif",
    ".tiff",
    ".webp",
    ".ppm",
    ".pgm",
}
_CLUTTER = {"thumbs.db", "desktop.ini", "__macosx"}
_SPLIT = re.compile(r"(train|training|val|valid|validation|test|testing)[_-]?\d*", re.IGNORECASE)
_ACRE_SPLIT = re.compile(r"(acre[_-]?)?(iid|comp|sys)([_-]release)?", re.IGNORECASE)


@dataclass(frozen=True)
class ImageFiles(Sequence[Image.Image]):
    """Images that are opened only when asked for."""

    paths: list[Path]

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, index: int) -> Image.Image:  # type: ignore[override]
        return open_image(self.paths[index])


def list_images(folder: Path, notes: list[str]) -> tuple[list[str], ImageFiles]:
    """(labels, images). The label is the class's name or, without class folders, the file's.

    Raises InputError if there are no images, or if the folders are not classes.
    """
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Give a folder of images, or of class folders.")
    files = _visible_files(folder)
    paths = _images_among(files)
    if others := [path for path in files if path.suffix.lower() not in SUFFIXES]:
        names = sorted((path.relative_to(folder).as_posix() for path in others), key=natural)
        notes.append(f"Left out, as not images of a known type: {listing(names)}.")
    if not paths:
        raise InputError(f"{folder} has no images ({', '.join(sorted(SUFFIXES))}).")
    class_of = _class_of_each_folder(folder, paths, notes)
    require_size(len(paths), str(folder))
    loose = [path.name for path in paths if path.parent == folder]
    if 0 < len(loose) < len(paths):
        raise InputError(
            f"{folder} has class folders and loose images ({listing(loose)}). Move those into a class."
        )
    return [clean(class_of.get(path.parent, path.name)) for path in paths], ImageFiles(paths)


def class_folders(folder: Path, notes: list[str] | None = None) -> dict[str, list[Path]]:
    """The images of each class, however many there are. Without `notes`, a note is a warning.

    Raises InputError if the folders are not classes.
    """
    paths = _images_among(_visible_files(folder))
    remarks: list[str] = [] if notes is None else notes
    class_of = _class_of_each_folder(folder, paths, remarks)
    if notes is None and remarks:
        warnings.warn(remarks[0], stacklevel=2)
    classes: dict[str, list[Path]] = {}
    for path in paths:
        if path.parent in class_of:
            classes.setdefault(class_of[path.parent], []).append(path)
    return {name: classes[name] for name in sorted(classes, key=natural)}


def _class_of_each_folder(root: Path, images: list[Path], notes: list[str]) -> dict[Path, str]:
    """The class of each folder below `root` that holds images.

    A class is a folder of `root`, with all that is below it. Places365 is the exception: it files
    `airfield` and `apartment_building/outdoor` under `a/`.
    """
    folders = dict.fromkeys(path.parent for path in images if path.parent != root)
    parts = {folder: folder.relative_to(root).parts for folder in folders}
    if _is_filed_by_initial([*parts.values()]):
        return {folder: "/".join(names[1:]) for folder, names in parts.items()}
    below: dict[str, list[tuple[str, ...]]] = {}
    for first, *rest in parts.values():
        below.setdefault(first, []).append(tuple(rest))
    _require_classes(root, below)
    if divided := [name for name, inner in below.items() if len(inner) > 1]:
        notes.append(
            f"In {root.name}, each of {listing(divided, 3)} has several folders of images, which "
            "count as one class. If those are the classes, move them up a level."
        )
    return {folder: names[0] for folder, names in parts.items()}


def _is_filed_by_initial(paths: Sequence[tuple[str, ...]]) -> bool:
    """Whether all are like a/airfield. The pictures of letters in a/a1 and a/a2 are not."""
    return len(paths) > 1 and all(
        len(path) > 1 and len(path[0]) == 1 and re.match(rf"{re.escape(path[0])}[a-z]", path[1])
        for path in paths
    )


def _require_classes(root: Path, below: Mapping[str, Sequence[tuple[str, ...]]]) -> None:
    """Refuse the root of a download, whose folders are its splits or hold its classes."""
    of_acre = [name for name in below if _ACRE_SPLIT.fullmatch(name)]
    splits = [name for name in below if _SPLIT.fullmatch(name)]
    if (of_acre and len(of_acre) == len(below)) or (splits and root.name.upper() == "ACRE"):
        raise InputError(
            f"The folders of {root} ({listing(of_acre + splits)}) are ACRE's splits, not classes: each of "
            "its images shows several objects. Give a folder for each kind of object, or, in the "
            "book's `sets`, put `rendered` in its place."
        )
    divided = [name for name, inner in below.items() if len(inner) > 1]
    holders = [name for name in divided if len(below) == 1 or _is_filed_by_initial(below[name])]
    if len(splits) > 1:  # a single "train" may be the vehicle
        holders += [name for name in splits if name in divided]
    if holders:
        raise InputError(
            f"The folders of {root} ({listing(below, 4)}) are not classes: the classes are further "
            f"down. Give a folder such as {root / holders[0]}, or a link to it."
        )
    if len(splits) > 1:
        raise InputError(
            f"The folders of {root} ({listing(splits)}) are splits, not classes. Sort the images "
            "of one split into a folder for each class."
        )


def _images_among(files: list[Path]) -> list[Path]:
    images = (path for path in files if path.suffix.lower() in SUFFIXES)
    return sorted(images, key=lambda path: natural(path.as_posix()))


def _visible_files(folder: Path) -> list[Path]:
    files = []
    for entry in folder.iterdir():
        if not entry.name.startswith(".") and entry.name.lower() not in _CLUTTER:
            files += _visible_files(entry) if entry.is_dir() else [entry]
    return files


def open_image(path: Path) -> Image.Image:
    """The file's first frame, through `as_rgb`."""
    try:
        with Image.open(path) as image:
            return as_rgb(image)
    except Exception as error:  # Pillow's decoders raise many types
        raise InputError(f"Cannot read the image {path} ({error}). Replace or remove it.") from None


def as_rgb(image: Image.Image) -> Image.Image:
    """Upright 8-bit RGB, with anything transparent laid on white."""
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith(("I", "F")):
        # Pillow would clip these at 255, and turn most of the picture white.
        pixels = np.asarray(image, dtype=float)
        full = 1 if image.mode == "F" else 65535
        if not 0 <= pixels.min() <= pixels.max() <= full:
            raise InputError(f"An image of mode {image.mode} needs values from 0 to {full}")
        image = Image.fromarray((pixels * 255 / full).round().astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")


def square(image: Image.Image, size: int) -> NDArray[np.uint8]:
    """The largest central square, as (size, size, 3) bytes."""
    return np.array(ImageOps.fit(image, (size, size), Image.Resampling.BICUBIC))


@dataclass(frozen=True)
class Drawings(Sequence[Image.Image]):
    """Images that are drawn only when asked for, each by `draw(*arguments)`."""

    draw: Callable[..., Image.Image]
    arguments: Sequence[tuple[Any, ...]]

    def __len__(self) -> int:
        return len(self.arguments)

    def __getitem__(self, index: int) -> Image.Image:  # type: ignore[override]
        return self.draw(*self.arguments[index])
