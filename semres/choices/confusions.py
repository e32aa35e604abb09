"""A table of confusions, read as a list of options."""

import numpy as np
import pandas as pd

from semres.choices.reading import Options, require_size
from semres.errors import InputError
from semres.inputs.matrices import read_square
from semres.inputs.options import ReadingOptions
from semres.inputs.table import TableSource
from semres.measuring.alignment import align_all
from semres.measuring.items import Items
from semres.measuring.reading import Truth


def from_confusions(
    source: TableSource, truth: Truth, reading: ReadingOptions, shared_only: bool, notes: list[str]
) -> Options:
    """Counts of each response (columns) to each probe (rows), with all the items on offer."""
    table = read_square(source, "confusions", reading=reading)
    require_size(table.values.size)
    notes += table.notes
    labelled = Items.of_table(table, "confusions", reading)
    (alignment,) = align_all([labelled], truth.items, shared_only, notes)
    rows, items = alignment.model_rows, np.arange(len(alignment.labels))
    if len(rows) > len(items):
        raise InputError(f"{table.name} has several rows for one label. Add them up.")
    distance = truth.distance.take(alignment.truth_rows)
    counts = table.values[np.ix_(rows, rows)].astype(float)
    if (counts != counts.round()).any():
        notes.append(f"{table.name} does not hold counts, so each row weighs as one trial.")
        counts /= counts.sum(axis=1, keepdims=True).clip(np.finfo(float).tiny)
    notes.append(
        f"Each row of {table.name} was taken as choices among all {len(items)} items. If a trial "
        "offered only some of them, fit the trials themselves: their counts give a wrong kernel."
    )
    return Options(
        trial=items.repeat(len(items)),
        distance=distance.rows(items).ravel(),
        chosen=counts.ravel(),
        names=pd.Index(alignment.labels, name="probe"),
        inputs={"confusions": table.name, "truth": truth.items.name},
        probe=items,
        item=np.tile(items, len(items)),
        place=(rows[:, None] * len(table.values) + rows).ravel(),
        shape=table.values.shape,
        stimuli=distance,
    )
