"""Read a folder of classes, and describe each with a model's attributes."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from semres.checks import Integers
from semres.concepts.attributes import members
from semres.concepts.complexity import visual_complexity
from semres.concepts.description import description_length
from semres.concepts.orders import Activations, Masks, compare_orders, is_usable
from semres.concepts.result import Described, Example
from semres.concepts.splits import THUMBNAIL, duplicate_groups, held_out
from semres.errors import InputError, listing
from semres.inputs.images import ImageFiles, list_images, square

if TYPE_CHECKING:
    import torch

COMPLEXITY_SIZE = 112  # pixels, as in the book
SPLITS = 5  # over which the spread of a length is shown
_FEW = 10  # test images below which a length is rough
_SHOWN_ATTRIBUTES, _SHOWN_IMAGES = 3, 4


def describe(folder: Path, model: str, tolerance: float, seed: int, device: str) -> Described:
    """Fit a final layer and rank the attributes on two thirds of the images, and test on the rest."""
    notes: list[str] = []
    labels, images = list_images(folder, notes)
    if images.paths[0].parent == folder or len(set(labels)) < 2:
        raise InputError(f"{folder} must hold a folder of images for each of 2 or more concepts.")
    names, label = np.unique(labels, return_inverse=True)
    groups = duplicate_groups(lambda row: square(images[row], THUMBNAIL), labels)
    tests = [held_out(labels, groups, seed + split) for split in range(SPLITS)]

    seen = _activations(model, images, device, notes)
    masks = compare_orders(seen, label, tests[0], seed=seed)
    repeats = [masks, *(compare_orders(seen, label, test, orders=("Eq. 3",)) for test in tests[1:])]
    lengths = [description_length(one.calibrated["Eq. 3"], tolerance=tolerance) for one in repeats]

    tested = np.bincount(label[tests[0]])
    if copies := len(label) - len(set(zip(labels, groups, strict=True))):
        notes.append(
            f"{copies} images are near-copies of another, and were kept on its side of the split."
        )
    return Described(
        model=model,
        seed=seed,
        tolerance=tolerance,
        names=names.tolist(),
        images=np.bincount(label).tolist(),
        tested=tested.tolist(),
        complexity=[
            visual_complexity(square(images[row], COMPLEXITY_SIZE) for row in rows)
            for rows in members(label, len(label))[1]
        ],
        masks=masks,
        lengths_by_split=np.transpose(lengths).astype(int).tolist(),
        examples=[_strongest(top, seen.peak, images, labels) for top in masks.ranks["Eq. 3"]],
        notes=notes + _cautions(masks, names, tested, tolerance),
    )


def _cautions(
    masks: Masks, names: NDArray[np.str_], tested: Integers, tolerance: float
) -> list[str]:
    notes = []
    if (tested < _FEW).any():
        notes.append(
            f"Lengths are rough with under {_FEW} test images: {listing(names[tested < _FEW])}."
        )
    if not is_usable(masks.accuracy, len(names)):
        notes.append(
            "Warning: the model is near chance, so these description lengths mean nothing."
        )
    elif (unknown := masks.calibrated["Eq. 3"][:, -1] <= 0.5 + tolerance).any():
        notes.append(
            f"Warning: the model cannot recognise {listing(names[unknown])}, whose lengths mean nothing."
        )
    return notes


def _strongest(
    order: Integers, peaks: NDArray[np.floating], images: ImageFiles, labels: list[str]
) -> dict[int, list[Example]]:
    """For each of the first attributes, the images of any concept that activate it most."""
    examples = {}
    for attribute in order[:_SHOWN_ATTRIBUTES].tolist():
        rows = np.argsort(-peaks[:, attribute], kind="stable")[:_SHOWN_IMAGES]
        active = rows[peaks[rows, attribute] > 0]
        examples[attribute] = [Example(images.paths[row], labels[row]) for row in active]
    return examples


def _activations(model: str, images: ImageFiles, device: str, notes: list[str]) -> Activations:
    from semres.models.encoders import OUTPUT, as_places, embed
    from semres.models.pretrained import load_encoder

    encoder, signed = load_encoder(model, False, device), []

    def pool(output: torch.Tensor) -> torch.Tensor:
        import torch

        x = as_places(output, encoder.channels_last).float()
        signed.append(bool(x.min() < 0))
        return torch.cat([x.relu().mean(dim=1), x.relu().amax(dim=1)], dim=1)

    # The output of timm and torchvision is already pooled, so take the stage before it.
    layer = encoder.stages[-2] if encoder.stages[-1] == OUTPUT else OUTPUT
    both = embed(encoder, images, [layer], pool)[layer]
    if any(signed):
        notes.append(
            "The model's activations can be negative. An attribute is the positive part of one."
        )
    return Activations(*np.hsplit(both, 2))
