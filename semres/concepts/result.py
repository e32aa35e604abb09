"""What `semres concepts` found, as JSON and as sentences and tables."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from semres.concepts.attributes import roa_of
from semres.concepts.description import MOST_IMAGES, RULES
from semres.concepts.orders import MEASURES, Masks
from semres.reports.layout import Grid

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
