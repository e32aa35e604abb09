"""`semres concepts`: visual complexity, RoA and description length for a folder of classes."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from semres.concepts.attributes import members, roa_of
from semres.concepts.complexity import visual_complexity
from semres.concepts.description import MOST_IMAGES as MOST_OTHERS
from semres.concepts.description import RULES
from semres.concepts.splits import THUMBNAIL, duplicate_groups, held_out
from semres.concepts.study import Activations, Study, is_usable, study
from semres.diagnostics.layout import Grid
from semres.errors import InputError, listing
from semres.inputs.images import list_images, square

FORMAT = 1
COMPLEXITY_SIZE = 112  # pixels, as in the book
_TOP, _FEW = 10, 10  # attributes that are listed; test images below which a length is rough
_MOST_DRAWN = 20  # concepts in the RoA matrix


@dataclass(frozen=True)
class Described:
    """The analysis of one folder. The lists have an entry for each concept."""

    model: str
    seed: int
    tolerance: float
    names: list[str]
    images: list[int]
    tested: list[int]
    complexity: list[float]
    study: Study
    notes: list[str]

    def concepts(self) -> list[dict[str, Any]]:
        """Everything about each concept, as the JSON has it."""
        lengths, rows = self.study.lengths(self.tolerance).set_index(["order", "concept"]), []
        for place, name in enumerate(self.names):
            orders = {
                order: {
                    "top_attributes": ranks[place, :_TOP].tolist(),
                    "false_alarms": float(lengths.false_alarms[order, place]),
                    **{
                        kind: {
                            rule: float(lengths[f"{kind}_{rule}"][order, place]) for rule in RULES
                        }
                        for kind in ("paper", "balanced")
                    },
                }
                for order, ranks in self.study.ranks.items()
            }
            rows.append(
                {
                    "name": name,
                    "images": self.images[place],
                    "test_images": self.tested[place],
                    "visual_complexity": self.complexity[place],
                    "accuracy": float(lengths.hits["Eq. 3", place]),
                    "description_length": int(orders["Eq. 3"]["balanced"]["tolerance"]),
                    "orders": orders,
                }
            )
        return rows

    def to_json(self) -> str:
        """One object; book/guide/concepts.md lists its fields."""
        head = {
            "format": FORMAT,
            "model": self.model,
            "seed": self.seed,
            "tolerance": self.tolerance,
        }
        whole = {"attributes": self.study.likelihood.shape[1], "accuracy": self.study.accuracy}
        curves = self.study.curves().to_dict("records")
        return json.dumps(
            head | whole | {"concepts": self.concepts(), "curves": curves, "notes": self.notes},
            allow_nan=False,
        )

    def parts(self) -> list[str | Grid]:
        """Sentences and tables, for the terminal and the report."""
        concepts = self.concepts()
        main = [
            [
                one["name"],
                str(one["images"]),
                f"{one['visual_complexity']:.2f}",
                f"{one['accuracy']:.2f}",
                str(one["description_length"]),
                f"{one['orders']['Eq. 3']['paper']['tolerance']:.0f}",
                f"{one['orders']['Eq. 3']['false_alarms']:.2f}",
            ]
            for one in concepts
        ]
        orders = [
            [
                one["name"],
                *(f"{own['balanced']['tolerance']:.0f}" for own in one["orders"].values()),
                *(
                    " ".join(map(str, one["orders"][order]["top_attributes"][:3]))
                    for order in ("Eq. 3", "Eq. 2")
                ),
            ]
            for one in concepts
        ]
        return [
            f"{len(concepts)} concepts and {self.study.likelihood.shape[1]} attributes of {self.model}. "
            f"Accuracy on held-out images is {self.study.accuracy:.2f}; chance is {1 / len(concepts):.2f}.",
            *self.notes,
            Grid(
                "Description length, in the order of Eq. 3",
                [
                    "concept",
                    "images",
                    "bits",
                    "accuracy",
                    "length",
                    "paper's length",
                    "its false alarms",
                ],
                main,
            ),
            Grid(
                "Length in each order, and the top attributes",
                ["concept", *self.study.ranks, "top by Eq. 3", "top by Eq. 2"],
                orders,
            ),
            f"Length is the fewest attributes that bring balanced accuracy within {self.tolerance:g} of "
            "that with all. The paper's length counts only the concept's own images, so its mask may "
            f"claim many others: see its false alarms, counted on up to {MOST_OTHERS}. Bits are visual complexity.",
        ]

    def matrix(self) -> pd.DataFrame:
        """The RoA of each concept's top attribute, for the first concepts."""
        names, top = self.names[:_MOST_DRAWN], self.study.ranks["Eq. 3"][:_MOST_DRAWN, 0]
        values = pd.DataFrame(roa_of(self.study.likelihood)[: len(names), top], names, names)
        return values.stack().rename_axis(["concept", "top_of"]).rename("roa").reset_index()


def describe(folder: Path, model: str, tolerance: float, seed: int, device: str) -> Described:
    """Fit a final layer and rank the attributes on two thirds of the images, and test on the rest."""
    notes: list[str] = []
    labels, images = list_images(folder, notes)
    if images.paths[0].parent == folder or len(set(labels)) < 2:
        raise InputError(f"{folder} must hold a folder of images for each of 2 or more concepts.")
    names, label = np.unique(labels, return_inverse=True)
    groups = duplicate_groups(lambda row: square(images[row], THUMBNAIL), labels)
    test, rows = held_out(labels, groups, seed), members(label, len(label))[1]
    result = study(_activations(model, images, device, notes), label, test, seed=seed)
    tested = np.bincount(label[test])
    if copies := len(label) - len(set(zip(labels, groups, strict=True))):
        notes.append(
            f"{copies} images are near-copies of another, and were kept on its side of the split."
        )
    if (tested < _FEW).any():
        notes.append(
            f"Lengths are rough with under {_FEW} test images: {listing(names[tested < _FEW])}."
        )
    if not is_usable(result.accuracy, len(names)):
        notes.append(
            "Warning: the model is near chance, so these description lengths mean nothing."
        )
    elif (unknown := result.balanced("Eq. 3")[:, -1] <= 0.5 + tolerance).any():
        notes.append(
            f"Warning: the model cannot recognise {listing(names[unknown])}, whose lengths mean nothing."
        )
    complexity = [
        visual_complexity(square(images[row], COMPLEXITY_SIZE) for row in own) for own in rows
    ]
    return Described(
        model,
        seed,
        tolerance,
        names.tolist(),
        [*map(len, rows)],
        tested.tolist(),
        complexity,
        result,
        notes,
    )


def _activations(model: str, images: Any, device: str, notes: list[str]) -> Activations:
    from semres.models.encoders import OUTPUT, as_places, embed
    from semres.models.pretrained import load_encoder

    encoder, signed = load_encoder(model, False, device), []

    def pool(output: Any) -> Any:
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
