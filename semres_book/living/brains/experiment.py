"""The run that the `brains` chapter records. It keeps aggregates only."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import pandas as pd
from tqdm import tqdm

from semres.checkpoints import Checkpoints
from semres.inputs.datasets import DATA_SETS, require
from semres_book.experiment import Experiment, Outcome, Plan
from semres_book.living.brains import kernels, measurements, recordings
from semres_book.living.brains.decoding import held_out
from semres_book.living.brains.parameters import Parameters
from semres_book.living.brains.recordings import Recording

DATA = ("head-direction", "v1", "track")
WINDOW, WINDOWS = 200, (20, 50, 100, 200, 400)  # in milliseconds

Measurement = Callable[[Recording, Parameters], pd.DataFrame]
MEASUREMENTS: dict[str, Measurement] = {
    "scores": measurements.by_n,
    "zones": measurements.near_and_far,
    "cells": measurements.by_cells,
    "readouts": measurements.by_readout,
    "widths": measurements.by_width,
    "balls": measurements.uneven_balls,
}


def plan(parameters: Parameters) -> Plan:
    """What a run needs."""
    work = (
        f"up to {parameters.probes} held-out trials of each item, from one mouse, up to "
        f"{parameters.recordings} recordings of each monkey and {min(parameters.recordings, 3)} rats"
    )
    return Plan(DATA, [], work)


def run(checkpoints: Checkpoints, parameters: Parameters) -> Outcome:
    """Read the three populations, and make every table."""
    require(*DATA)
    data = {name: DATA_SETS[name].fingerprint() for name in DATA}
    most = parameters.recordings
    populations = list(read(WINDOW, most))
    tables = {
        name: checkpoints.table([name, data], partial(each, populations, measure, parameters))
        for name, measure in tqdm(MEASUREMENTS.items(), "measurements", leave=False)
    }
    windows = ((window, one) for window in WINDOWS for one in read(window, most))
    tables["windows"] = by_level("window_ms", windows, parameters)
    tables["contrasts"] = by_level("contrast", recordings.v1("static", WINDOW, most), parameters)
    confusions = each(populations, measurements.confusions, parameters)
    tables |= {"profiles": kernels.profiles(confusions), "fits": kernels.fits(confusions)}
    return Outcome({name: table.round(6) for name, table in tables.items()}, data)


def read(window: int, most: int) -> Iterator[Recording]:
    """Every population, in windows of this length. The track was published in bins of 200 ms."""
    yield from recordings.head_direction(window)
    yield from (recording for _, recording in recordings.v1("moving", window, most))
    if window >= 200:
        yield from recordings.track(window, most)


def each(
    populations: Iterable[Recording], measure: Measurement, parameters: Parameters
) -> pd.DataFrame:
    """One measurement of every recording."""
    tables = (measure(one, parameters).assign(**one.labels) for one in populations)
    return pd.concat(tables, ignore_index=True)


def by_level(
    name: str, levels: Iterable[tuple[int, Recording]], parameters: Parameters
) -> pd.DataFrame:
    """The scores of recordings that each come with a level, such as their contrast."""
    tables = (
        measurements.scored(held_out(one, parameters.probes), **{name: level}, **one.labels)
        for level, one in levels
    )
    return pd.concat(tables, ignore_index=True)


EXPERIMENT = Experiment(plan, run)
