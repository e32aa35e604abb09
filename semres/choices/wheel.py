"""Continuous report, read as a choice among all the places on a wheel.

A kernel sees only how far a response is from its probe. So each trial is turned until its probe is
at 0, and a block's trials become one trial with a count for each place.
"""

import numpy as np
import pandas as pd

from semres.checks import Floats, Integers
from semres.choices.columns import TrialTable, holds
from semres.choices.reading import (
    Options,
    Wheel,
    note_left_out,
    padding,
    read_blocks,
    require_no_padding,
    require_size,
    usual_block,
)
from semres.choices.trial_rows import distinct_stimuli
from semres.errors import InputError
from semres.inputs.numbers import check_period
from semres.scoring.pairwise import from_coordinates
from semres.scoring.spaces import around

_PLACES = 360  # of a wheel whose responses may lie anywhere
_FINEST = 720  # the most places of a wheel, and the fewest to which a probe is rounded
_OFF_A_PLACE = 1e-3  # of a turn: what rounding may do to a response in the file
_CORRECT = 12  # a response within this part of a turn of the probe is correct
_HEAP = 4  # times as common as any other response
_MOST_CLOSE = 0.6  # the share of pairs of probes that may lie so near to each other


def from_wheel(
    table: TrialTable, probe: str, choice: str, period: float, block: str | None, notes: list[str]
) -> Options:
    """A row for each trial, with the probe's value and the response's."""
    is_trial = ~table.is_empty(choice)
    note_left_out("no response", table, ~is_trial, notes)
    is_coded = is_trial & holds(table.column(probe), table.missing, by_value=True)
    note_left_out("a probe that --missing names", table, is_coded, notes)
    table = table.take(is_trial & ~is_coded)
    require_size(len(table))
    probes, responses = table.numbers(probe), table.numbers(choice)
    table.require_filled(probe, np.isnan(probes))
    require_no_padding(table, padding(responses, probes), "response", "never a probe")
    require_no_padding(
        table, _heaped(responses, probes), "response", "far more common than any other"
    )
    for name, values in ((probe, probes), (choice, responses)):
        check_period(values, period, f"the column {name!r}", notes)
    is_half = np.ptp([probes, responses]) <= 0.5001 * period
    if is_half and np.abs(responses - probes).max() > 0.4 * period:  # from one end to the other
        raise InputError(
            f"The probes and the responses keep to one half of a wheel of {period:g}. If they wrap "
            f"round there, as orientations do, give --period {period / 2:g}. If they lie on a line, "
            "name the values that were on offer with --options."
        )

    places = _count_places(responses / period)
    parts = -(-_FINEST // places)  # of the way from one place to the next
    cells = places * parts
    origin = responses.min()
    response = _rounded((responses - origin) / period, places) * parts
    cue = _rounded((probes - origin) / period, cells)

    block = block or usual_block(table, [probe, choice], is_in_order=True)
    unit, block_names = read_blocks(table, block, notes)

    # Trials are one if they share a block, and their probes lie alike between two places.
    error = (response - cue) % cells
    kinds, trial = np.unique(unit * parts + error % parts, return_inverse=True)
    require_size(len(kinds) * places)
    offered = (kinds % parts)[:, None] + parts * np.arange(places)
    counts = np.bincount(trial * places + error // parts, minlength=offered.size)
    points, item = distinct_stimuli(np.append(0, offered) * period / cells, period)
    notes.append(f"Each response was taken as a choice among {places} places round the wheel.")
    inputs = {"probe": probe, "choice": choice, "period": f"{period:g}", "blocks": block or ""}
    return Options(
        trial=np.arange(len(kinds)).repeat(places),
        distance=around(offered.ravel() * period / cells, period),
        chosen=counts.astype(float),
        names=pd.RangeIndex(len(kinds)),
        place=np.arange(offered.size),
        shape=(),
        inputs={"layout": "continuous report", **inputs},
        block=kinds // parts,
        block_names=block_names,
        stimuli=from_coordinates(points[:, None], np.array([period])),
        probe=np.zeros_like(kinds),
        item=item[1:],
        period=period,
        wheel=Wheel(
            within=period / _CORRECT if places > _CORRECT else 0.0,
            guesses=_guesses(cue, response, trial, offered, cells),
        ),
    )


def _heaped(responses: Floats, probes: Floats) -> list[float]:
    """0 or -1, if it lies on the wheel like any response, but is far more common than the others."""
    values, counts = np.unique(responses, return_counts=True)
    value, count = values[counts.argmax()], counts.max()
    usual = max(counts[values != value].max(initial=0), (probes == value).sum(), 2)
    return [value] if value in (0, -1) and count > _HEAP * usual else []


def _rounded(turns: Floats, places: int) -> Integers:
    return np.round(turns * places).astype(int) % places


def _count_places(turns: Floats) -> int:
    """The fewest evenly spaced places that hold all the responses, as on a wheel of 180 hues."""
    seen = np.unique(turns) - turns.min()
    for places in range(2, _FINEST + 1):
        if around(seen * places, 1).max() <= min(_OFF_A_PLACE * places, 0.1):
            return places
    return _PLACES


def _guesses(
    cue: Integers, response: Integers, trial: Integers, offered: Integers, cells: int
) -> Floats | None:
    """The chance of each error, if each trial's responses were made to the probes of any trial.

    None if the probes lie so close together that liking their values is the same as following them.
    """
    probes = np.fft.rfft(np.bincount(cue, minlength=cells) / len(cue))
    is_close = around(np.arange(cells), cells) <= cells / _CORRECT
    if np.fft.irfft(probes * probes.conj(), cells) @ is_close > _MOST_CLOSE:
        return None
    responses = np.bincount(trial * cells + response, minlength=len(offered) * cells)
    errors = np.fft.irfft(np.fft.rfft(responses.reshape(-1, cells)) * probes.conj(), cells)
    shares = np.take_along_axis(errors, offered, axis=1)
    return (shares / shares.sum(axis=1, keepdims=True)).ravel()
