"""`semres concepts`: describe each class of a folder of images with a model's attributes."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from semres.checks import Integers
from semres.concepts.attributes import members, roa_of
from semres.concepts.description import MOST_IMAGES, RULES, description_length
from semres.concepts.orders import MEASURES, Activations, Masks, compare_orders, held_out, is_usable
from semres.concepts.pixels import THUMBNAIL, duplicate_groups, visual_complexity
from semres.errors import InputError, listing
from semres.inputs.images import ImageFiles, list_images, square
from semres.reports import Grid

if TYPE_CHECKING:
    import torch


FORMAT = 1
_TOP = 10  # attributes that the JSON lists
_MOST_DRAWN = 20  # concepts in the RoA matrix


@dataclass(frozen=True)
class Example:
    """An image, and the concept that it belongs to."""

    path: Path
    concept: str


@dataclass(frozen=True)
class Described:
    """The analysis of one folder. Every list but `notes` has an entry for each concept.

    `examples` gives the images that most activate each of the concept's top attributes.
    """

    model: str
    seed: int
    tolerance: float
    names: list[str]
    images: list[int]
    tested: list[int]
    complexity: list[float]
    masks: Masks
    lengths_by_split: list[list[int]]
    examples: list[dict[int, list[Example]]]
    notes: list[str]

    def concepts(self) -> list[dict[str, Any]]:
        """Everything about each concept, as the JSON has it."""
        lengths = self.masks.lengths(self.tolerance).set_index(["order", "concept"])

        def in_order(order: str, place: int) -> dict[str, Any]:
            row = lengths.loc[order, place]
            return {
                "top_attributes": self.masks.ranks[order][place, :_TOP].tolist(),
                "false_alarms": float(row.false_alarms),
            } | {
                measure: {rule: float(row[f"{measure}_{rule}"]) for rule in RULES}
                for measure in MEASURES
            }

        return [
            {
                "name": name,
                "images": self.images[place],
                "test_images": self.tested[place],
                "visual_complexity": self.complexity[place],
                "accuracy": float(lengths.hits["Eq. 3", place]),
                "description_length": self.lengths_by_split[place][0],
                "lengths_by_split": self.lengths_by_split[place],
                "orders": {order: in_order(order, place) for order in self.masks.ranks},
            }
            for place, name in enumerate(self.names)
        ]

    def to_json(self) -> str:
        """One object; book/guide/concepts.md lists its fields."""
        content = {
            "format": FORMAT,
            "model": self.model,
            "seed": self.seed,
            "tolerance": self.tolerance,
            "attributes": self.masks.likelihood.shape[1],
            "accuracy": self.masks.accuracy,
            "concepts": self.concepts(),
            "curves": self.masks.curves().to_dict("records"),
            "notes": self.notes,
        }
        return json.dumps(content, allow_nan=False)

    def parts(self) -> list[str | Grid]:
        """Sentences and tables, for the terminal and the report."""
        concepts = self.concepts()
        logs = (
            self.masks.lengths(self.tolerance).set_index("order").calibrated_tolerance.map(np.log)
        )
        typical = np.exp(logs.groupby("order").mean())
        splits = len(self.lengths_by_split[0])
        return [
            f"A typical concept needs {typical['Eq. 3']:.1f} of the {self.masks.likelihood.shape[1]} "
            f"attributes of {self.model} in RoA's order, and {typical['random']:.1f} in a random one. "
            f"Accuracy over the {len(concepts)} concepts, on held-out images, is "
            f"{self.masks.accuracy:.2f}; chance is {1 / len(concepts):.2f}.",
            *self.notes,
            Grid(
                "Description length, in the order of Eq. 3",
                [
                    "concept",
                    "images",
                    "bits",
                    "accuracy",
                    "length",
                    f"in {splits} splits",
                    "paper's length",
                    "its false alarms",
                ],
                [_main_row(concept) for concept in concepts],
            ),
            Grid(
                "Length in each order, and the top attributes",
                ["concept", *self.masks.ranks, "top by Eq. 3", "top by Eq. 2"],
                [_orders_row(concept) for concept in concepts],
            ),
            f"Length is the fewest attributes that tell a concept from the rest within {self.tolerance:g} "
            "of the balanced accuracy that all of them give. Each mask's threshold is fitted to the "
            "training images. The paper's length counts only the concept's own images, so its mask may "
            f"claim many others: see its false alarms, counted on up to {MOST_IMAGES}. Bits are visual complexity.",
        ]

    def matrix(self) -> pd.DataFrame:
        """The RoA of each concept's top attribute, for the first concepts."""
        names, top = self.names[:_MOST_DRAWN], self.masks.ranks["Eq. 3"][:_MOST_DRAWN, 0]
        values = pd.DataFrame(roa_of(self.masks.likelihood)[: len(names), top], names, names)
        return values.stack().rename_axis(["concept", "top_of"]).rename("roa").reset_index()


def _main_row(concept: dict[str, Any]) -> list[str]:
    by_eq_3, by_split = concept["orders"]["Eq. 3"], concept["lengths_by_split"]
    return [
        concept["name"],
        str(concept["images"]),
        f"{concept['visual_complexity']:.2f}",
        f"{concept['accuracy']:.2f}",
        str(concept["description_length"]),
        f"{min(by_split)} to {max(by_split)}",
        f"{by_eq_3['paper']['tolerance']:.0f}",
        f"{by_eq_3['false_alarms']:.2f}",
    ]


def _orders_row(concept: dict[str, Any]) -> list[str]:
    orders = concept["orders"]
    lengths = [f"{order['calibrated']['tolerance']:.0f}" for order in orders.values()]
    tops = [" ".join(map(str, orders[name]["top_attributes"][:3])) for name in ("Eq. 3", "Eq. 2")]
    return [concept["name"], *lengths, *tops]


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
