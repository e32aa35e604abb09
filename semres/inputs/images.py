"""Folders of images, opened as a viewer would show them."""

from collections.abc import Callable, Sequence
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


@dataclass(frozen=True)
class ImageFiles(Sequence[Any]):
    """Images that are opened only when asked for."""

    paths: list[Path]

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, index: Any) -> Any:
        return open_image(self.paths[index])


def list_images(folder: Path, notes: list[str]) -> tuple[list[str], ImageFiles]:
    """(labels, images). The label is the class folder's name or, if there are none, the file's."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Give a folder of images, or of class folders.")
    found = sorted(_visible(folder), key=lambda path: natural(path.as_posix()))
    paths = [path for path in found if path.suffix.lower() in SUFFIXES]
    if others := [
        path.relative_to(folder) for path in found if path.suffix.lower() not in SUFFIXES
    ]:
        notes.append(f"Left out, as not images of a known type: {listing(others)}.")
    if not paths:
        raise InputError(f"{folder} has no images ({', '.join(sorted(SUFFIXES))}).")
    require_size(len(paths), str(folder))
    loose = [path.name for path in paths if path.parent == folder]
    if 0 < len(loose) < len(paths):
        raise InputError(
            f"{folder} has class folders and loose images ({listing(loose)}). Move those into a class."
        )
    return [clean(path.relative_to(folder).parts[0]) for path in paths], ImageFiles(paths)


def class_folders(folder: Path) -> dict[str, list[Path]]:
    """The images in each class folder, however many there are."""
    found = {}
    for entry in sorted(folder.iterdir(), key=lambda path: natural(path.name)):
        if entry.is_dir() and _is_visible(entry):
            images = (path for path in _visible(entry) if path.suffix.lower() in SUFFIXES)
            found[entry.name] = sorted(images, key=lambda path: natural(path.as_posix()))
    return {name: paths for name, paths in found.items() if paths}


def _is_visible(entry: Path) -> bool:
    return not entry.name.startswith(".") and entry.name.lower() not in _CLUTTER


def _visible(folder: Path) -> list[Path]:
    found = []
    for entry in folder.iterdir():
        if _is_visible(entry):
            found += _visible(entry) if entry.is_dir() else [entry]
    return found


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
        pixels, full = np.asarray(image, dtype=float), 1 if image.mode == "F" else 65535
        if not 0 <= pixels.min() <= pixels.max() <= full:
            raise ValueError(f"its values are not between 0 and {full}")
        image = Image.fromarray((pixels * 255 / full).round().astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")


def square(image: Image.Image, size: int) -> NDArray[np.uint8]:
    """The largest central square, as (size, size, 3) bytes."""
    return np.array(ImageOps.fit(image, (size, size), Image.Resampling.BICUBIC))


@dataclass(frozen=True)
class Drawings(Sequence[Any]):
    """Images that are drawn only when asked for, each by `draw(*arguments)`."""

    draw: Callable[..., Image.Image]
    arguments: Sequence[tuple[Any, ...]]

    def __len__(self) -> int:
        return len(self.arguments)

    def __getitem__(self, index: Any) -> Any:
        return self.draw(*self.arguments[index])
