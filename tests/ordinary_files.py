"""Twelve items with true positions and embeddings, and the means to save and measure them."""

import re
import shlex
from dataclasses import fields
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from semres.inputs.options import ReadingOptions
from semres.measuring.alignment import align_all
from semres.measuring.options import ModelInput, TruthInput
from semres.measuring.reading import read_sources, read_truth

_rng = np.random.default_rng(0)
NAMES = "pear fig lime plum kiwi date apple mango peach melon grape lemon".split()  # noqa: SIM905
ORDER = _rng.permutation(12)
XY = _rng.uniform(0, 10, (12, 2)).round(3)
E = _rng.normal(size=(12, 6)).round(4)
D = cdist(XY, XY).round(5)
G = np.exp(-D / 3).round(5)
UPPER = np.triu_indices(12, 1)
EMBEDDINGS = pd.DataFrame(E, NAMES).add_prefix("f").rename_axis("label")
COORDINATES = pd.DataFrame(XY, NAMES, ["x", "y"]).rename_axis("label").iloc[ORDER]
SIMILARITY = pd.DataFrame(G, NAMES, NAMES).iloc[ORDER, ORDER]


def saved(name, content, **how):
    """Write text, a DataFrame, an array, or a dict of arrays to the working folder."""
    if isinstance(content, str):
        Path(name).write_text(content, encoding="utf-8")
    elif isinstance(content, pd.DataFrame):
        (content.to_excel if name.endswith("xlsx") else content.to_csv)(name, **how)
    elif name.endswith(".mat"):
        from scipy.io import savemat

        savemat(name, content)
    elif isinstance(content, dict):
        np.savez(name, **content)
    else:
        np.save(name, content)
    return name


def lines(labels, rows, gap=" "):
    """Each label and its numbers on one line."""
    return "".join(
        gap.join([label, *map(str, row)]) + "\n" for label, row in zip(labels, rows, strict=True)
    )


def aligned(shared_only=False, **given):
    """(the model's rows, the true distances between them, the notes), as `measure` has them."""

    def filled(kind):
        return kind(**{field.name: given.get(field.name) for field in fields(kind)})

    notes, reading = [], filled(ReadingOptions)
    truth = read_truth(filled(TruthInput), notes, reading)
    (source,) = read_sources(filled(ModelInput), notes, reading)
    (alignment,) = align_all([source.items], truth.items, shared_only, notes)
    used = np.sort(alignment.model_rows)
    rows = alignment.truth_rows[alignment.label_numbers[np.argsort(alignment.model_rows)]]
    values = np.asarray(source.layers()[0].values)[used]
    distance = truth.distance.take(rows).rows(np.arange(len(rows)))
    return values[:, used] if source.is_matrix else values, distance, " ".join(notes)


def remedies(error):
    """Each option that a message advises, as arguments of `measure`."""
    options = "columns|label-column|sep|decimal|header|transpose|period"
    found = re.findall(rf"--({options}) ('[^']*'|\S+?(?=\.?(?: |$)))", str(error))
    return [{name.replace("-", "_"): shlex.split(value)[0]} for name, value in found]
