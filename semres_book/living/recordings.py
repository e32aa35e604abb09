"""Three published sets of recordings, each read into trials of spike counts."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.io import loadmat
from scipy.io.matlab import MatReadError

from semres.checks import Floats, Integers
from semres.errors import InputError
from semres.inputs.datasets import DATA_SETS
from semres.scoring.spaces import around

FOLDS = 5
GAP = 2.0  # seconds left out on each side of a fold's border, since neighbouring windows are alike
HEADINGS, ORIENTATIONS, PLACES = 36, 8, 25
TRACK_LENGTH = 250  # centimetres
RUNNING = 10  # the least speed, in centimetres a second
V1_LATENCY = 50  # milliseconds from a grating's onset to the start of the window
MOST_CONTAMINATION = 0.05  # the makers' own limit for a well isolated cell


@dataclass(frozen=True)
class Space:
    """Equally spaced items. `spacing` is in degrees or centimetres, and a circle has a `period`."""

    items: int
    spacing: float
    period: int | None = None  # in units of the spacing

    def steps_from(self, places: Floats | Integers) -> Floats:
        """From each place to each item, in units of the spacing."""
        difference = places[..., None] - np.arange(self.items, dtype=float)
        return around(difference, self.period) if self.period else np.abs(difference)

    @property
    def steps(self) -> Floats:
        """Between the items."""
        return self.steps_from(np.arange(self.items))


@dataclass(frozen=True)
class Recording:
    """Cells that were recorded together.

    Attributes
    ----------
    group, animal, name
        Intervals are over the names in a group. A rat's two running directions share a name.
    counts
        Spikes, with a row for each trial and a column for each cell.
    item
        The heading, orientation or place of each trial, as a number in `space`.
    fold
        The stretch of time that each trial lies in.
    """

    group: str
    animal: str
    name: str
    space: Space
    counts: Floats
    item: Integers
    fold: Integers

    @property
    def labels(self) -> dict[str, str]:
        """The columns that name it in a table."""
        return {"group": self.group, "animal": self.animal, "recording": self.name}


def stretches(seconds: Floats) -> tuple[Integers, NDArray[np.bool_]]:
    """Each window's fold, in order of time, and whether it is clear of the folds' borders."""
    borders = np.quantile(seconds, np.arange(1, FOLDS) / FOLDS)
    return np.searchsorted(borders, seconds), np.abs(seconds[:, None] - borders).min(axis=1) > GAP


def head_direction(window: int) -> Iterator[Recording]:
    """The mouse's recording, in windows of this many milliseconds."""
    path = DATA_SETS["head-direction"].paths[0]
    counts, tracked = (_in_windows(x, window // 10) for x in _read(path, "Qrun", "angRun"))
    seconds, heading = tracked[..., 0], np.angle(np.exp(1j * tracked[..., 1]).sum(axis=1))
    fold, is_clear = stretches(seconds.mean(axis=1))
    is_unbroken = np.ptp(seconds, axis=1) < window / 1000 + 0.05  # the time stamps have gaps
    kept = is_clear & is_unbroken
    item = np.floor(heading / (2 * np.pi) * HEADINGS).astype(int) % HEADINGS
    space = Space(HEADINGS, 360 / HEADINGS, period=HEADINGS)
    trials = counts.sum(axis=1)[kept], item[kept], fold[kept]
    yield Recording("head direction", "mouse", path.stem, space, *trials)


def track(window: int, most: int) -> Iterator[Recording]:
    """Each rat's runs to the right and to the left, since a cell's field differs between them."""
    for path in DATA_SETS["track"].paths[:most]:
        counts, tracked = _read(path, "spike_counts", "position_realigned")
        start, end = np.percentile(tracked[:, 0], [1, 99])
        position = (tracked[:, 0] - start) / (end - start) * TRACK_LENGTH
        seconds = np.arange(len(position)) * 0.2
        counts, position, velocity, seconds = (
            _in_windows(x, window // 200)
            for x in (counts, position, np.gradient(position, seconds), seconds)
        )
        space = Space(PLACES, TRACK_LENGTH / PLACES)
        item = (position.mean(axis=1) // space.spacing).astype(int).clip(0, PLACES - 1)
        rat = path.stem.split("_")[0]
        for direction in (1, -1):
            running = np.flatnonzero((direction * velocity > RUNNING).all(axis=1))
            fold, is_clear = stretches(seconds[running].mean(axis=1))
            kept = running[is_clear]
            trials = counts[kept].sum(axis=1), item[kept], fold[is_clear]
            yield Recording("track", f"rat {rat}", rat, space, *trials)


def v1(gratings: str, window: int, most: int) -> Iterator[tuple[int, Recording]]:
    """Each contrast of the first `most` recordings of each monkey, "moving" or "static".

    A grating that moves one way and one that moves the opposite way have one orientation.
    """
    path = DATA_SETS["v1"].paths[0].with_name(f"data_v1_binned_{gratings}.mat")
    (sessions,) = _read(path, "data")
    angle_name = "direction" if gratings == "moving" else "orientation"
    spacing = 180 / ORIENTATIONS
    for monkey in sorted({session["subject"] for session in sessions}):
        for session in [one for one in sessions if one["subject"] == monkey][:most]:
            since = session["times"] - V1_LATENCY
            cells = session["spikes"][session["contamination"] < MOST_CONTAMINATION]
            # conditions × repetitions × cells
            counts = cells[:, :, (since > 0) & (since < window)].sum(axis=2).transpose(1, 2, 0)
            repetitions = counts.shape[1]
            angle, contrast = np.array(
                [(one[angle_name], one["contrast"]) for one in session["conditions"]]
            ).T
            for level in np.unique(contrast):
                shown = contrast == level
                item = np.round(angle[shown] / spacing).astype(int) % ORIENTATIONS
                space = Space(int(item.max()) + 1, spacing, ORIENTATIONS)  # some lack the last
                trials = (
                    np.concatenate(counts[shown]).astype(float),
                    item.repeat(repetitions),
                    np.tile(np.arange(repetitions) * FOLDS // repetitions, shown.sum()),
                )
                names = f"V1, monkey {monkey}", f"monkey {monkey}", session["date"]
                yield int(level), Recording(*names, space, *trials)


def _in_windows(bins: NDArray[np.number], length: int) -> Floats:
    """Consecutive bins in groups of `length`, along a new second axis."""
    whole = bins[: len(bins) // length * length].astype(float)
    return whole.reshape(-1, length, *bins.shape[1:])


def _read(path: Path, *variables: str) -> list[np.ndarray]:
    """These variables of a MATLAB file."""
    try:
        content = loadmat(path, variable_names=variables, simplify_cells=True)
        return [content[name] for name in variables]
    except (KeyError, MatReadError, OSError, ValueError) as error:
        raise InputError(
            f"{path} is not the published file with {' and '.join(variables)} ({error!r}). "
            "Move it away, and fetch it again with `semres data fetch`."
        ) from None
