"""`semres.fit_choices`: check the request, read the trials, align them, and analyse."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from semres.checks import as_floats
from semres.choices import reading
from semres.choices.analysis import analyse
from semres.choices.choices import Choices
from semres.choices.columns import TrialTable, plain
from semres.choices.confusions import from_confusions
from semres.choices.families import NAMES
from semres.choices.trials import arrange
from semres.errors import InputError, listing, unknown
from semres.inputs.options import ReadingOptions
from semres.inputs.table import FilePath, TableSource
from semres.labels import as_label, repeated
from semres.measuring.options import Tree, TruthInput
from semres.measuring.reading import read_truth


def fit_choices(
    trials: FilePath | pd.DataFrame | None = None,
    *,
    probe: str | None = None,
    options: Sequence[str] | None = None,
    choice: str | None = None,
    keys: str | Sequence[str | int] | None = None,
    period: ArrayLike | None = None,
    block: str | None = None,
    where: Mapping[str, object] | None = None,
    missing: str | float | Sequence[str | float] | None = None,
    confusions: TableSource | None = None,
    distance: TableSource | None = None,
    coordinates: TableSource | None = None,
    tree: "Tree | None" = None,
    shared_only: bool = False,
    kernels: str | Sequence[str] = NAMES,
    position_bias: bool = True,
    intervals: bool = True,
    columns: str | Sequence[str | int] | None = None,
    label_column: str | int | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    header: bool | str | None = None,
    transpose: str | Sequence[str] | None = None,
) -> Choices:
    """Estimate a chooser's resolution and noise from its choices.

    Luce's rule, in which an option is chosen in proportion to g(its distance from the probe), is
    fitted by maximum likelihood with each of several kernels g. They are compared on held-out
    blocks. Give either `trials`, or `confusions` with one of `distance`, `coordinates` and `tree`.

    Parameters
    ----------
    trials
        A DataFrame or a file. Without `probe` it has a row for each option, with the columns
        `trial`, `distance`, and one of `chosen` (1 or 0), `probability` and `count`; `block` and
        `position` are optional. Trials may have any numbers of options.
    probe, options, choice
        For a table with a row for each trial: the column of the probe's value, the columns of the
        options' values, and the column that holds the chosen value or the name of its column.
        With `confusions`, `probe` says where the probes are: "rows", "columns" or a list's heading.
    keys
        What the column `choice` holds for each of `options`, in their order, if it holds keys or
        places: such as ["d", "f", "j", "k"].
    period
        The length after which stimulus values or coordinates wrap, such as 360 for hue.
    block
        The column of the independent units, such as subjects or days; by default "block", if there
        is one and no column of subjects beside it. Intervals and held-out losses are over these.
    where
        Use only the rows that have, in each of these columns, this value or one of this list.
    missing
        The values that stand for no option or no answer, such as -1 or "timeout". "none" says that
        a value which looks like such a code is real.
    confusions
        How often each probe (row) drew each response (column), in trials that each offered all
        the items: a matrix, or a list of probe, response and count.
    distance, coordinates, tree
        The truth for `confusions`, as `measure` takes it.
    shared_only
        Leave out the labels that only the confusions or only the truth has.
    kernels
        Which to fit, by default all of "step", "linear", "exponential", "gaussian",
        "exponential, no floor", "gaussian, no floor", "power law" and "free".
    position_bias
        Whether to fit a bias for each position. Without a column `position`, an option's position
        is its place among its trial's rows, or in `options`.
    intervals
        With False each kernel is fitted only once, with no intervals or held-out losses.
    columns, label_column
        Which columns of the confusions or their truth hold data and labels, as in `measure`.
    sep, decimal
        The file's separator and decimal mark, if they are not to be detected.
    header, transpose
        Whether a first row names the columns, and which inputs lie on their side, as in `measure`.

    Returns
    -------
    Choices
        The kernels in `fits`, best first, with their rivals and the checks of the fit.

    Raises
    ------
    InputError
        If the arguments do not go together, a file cannot be read, a column or a value is missing
        or out of range, or a choice is not among its trial's options.

    Examples
    --------
    >>> import numpy as np, pandas as pd, semres
    >>> rng = np.random.default_rng(0)
    >>> distance = rng.integers(0, 60, (20_000, 4))
    >>> appeal = (0.1 + 0.9 * np.exp(-distance / 10)) / rng.exponential(size=distance.shape)
    >>> chosen = appeal == appeal.max(axis=1, keepdims=True)  # Luce's rule, as a race
    >>> table = pd.DataFrame({"distance": distance.ravel(), "chosen": chosen.ravel()})
    >>> table["trial"] = table.index // 4
    >>> best = semres.fit_choices(table, kernels=["step", "exponential"], intervals=False).fits[0]
    >>> best.kernel, round(best.resolution), round(best.noise, 1)
    ('exponential', 10, 0.1)
    """
    names = _checked_kernels(kernels)
    dialect = ReadingOptions(columns, label_column, sep, decimal, header, transpose)
    notes: list[str] = []
    if trials is not None and confusions is not None:
        raise InputError("Give either a table of trials or confusions, and not both.")
    if confusions is not None:
        _refuse("a table of trials", options=options, choice=choice, keys=keys)
        _refuse("a table of trials", block=block, where=where, missing=missing)
        truth = read_truth(TruthInput(distance, coordinates, tree, period), notes, dialect)
        offered = from_confusions(confusions, truth, probe, dialect, shared_only, notes)
    elif not isinstance(trials, str | os.PathLike | pd.DataFrame):
        raise InputError("Give the trials as a file or a DataFrame, or give confusions.")
    else:
        _refuse("confusions", distance=distance, coordinates=coordinates, tree=tree)
        _refuse("confusions", columns=columns, label_column=label_column, transpose=transpose)
        _refuse("confusions", shared_only=shared_only or None)
        wanted = _checked_where(where)
        table = TrialTable.read(trials, dialect)
        table = replace(table, missing=tuple(map(plain, _texts(missing))), settled=tuple(wanted))
        notes += table.source.notes
        is_wanted = table.where(wanted)
        table = table.take(is_wanted)
        offered = _read_trials(table, probe, options, choice, keys, period, block, notes)
        inputs = {
            "trials": "a DataFrame" if isinstance(trials, pd.DataFrame) else table.source.name,
            **offered.inputs,
            "keys": ", ".join(_texts(keys)),
            "rows": "; ".join(f"{name} = {', '.join(values)}" for name, values in wanted.items()),
            "missing": ", ".join(table.missing),
        }
        inputs = {name: text for name, text in inputs.items() if text}
        offered = replace(offered.among(is_wanted), inputs=inputs)
    return analyse(arrange(offered, position_bias, notes), names, intervals, notes)


def _read_trials(
    table: TrialTable,
    probe: str | None,
    options: Sequence[str] | None,
    choice: str | None,
    keys: object,
    period: ArrayLike | None,
    block: str | None,
    notes: list[str],
) -> reading.Options:
    """The options of a table, in the layout that the arguments imply."""
    layout = {"probe": probe, "options": options, "choice": choice}
    absent = [name for name, value in layout.items() if value is None]
    if len(absent) == len(layout):
        _refuse("probe, options and choice", keys=keys, period=period)
        return reading.from_option_rows(table, block, notes)
    if probe is None or options is None or choice is None:
        raise InputError(
            "A table with a row for each trial needs probe, options and choice. "
            f"Give {' and '.join(absent)} too."
        )
    options = _checked_options(probe, options, choice)
    keys, period = _checked_keys(keys, options), _checked_period(period)
    return reading.from_trial_rows(table, probe, options, choice, keys, period, block, notes)


def _refuse(case: str, **arguments: object) -> None:
    """Refuse arguments that would be ignored, because their case does not apply."""
    for name, value in arguments.items():
        if value is not None:
            raise InputError(f"{name} goes only with {case}. Leave it out.")


def _checked_kernels(kernels: str | Sequence[str]) -> list[str]:
    names = list(dict.fromkeys([kernels] if isinstance(kernels, str) else kernels))
    for name in names or [""]:
        if name not in NAMES:
            raise unknown("kernel", name, NAMES)
    return names


def _checked_options(probe: str, options: Sequence[str], choice: str) -> list[str]:
    names = _texts(options)
    if len(names) < 2:
        raise InputError(f"options must name two or more columns, not {options!r}.")
    if twice := repeated([*names, choice]) or repeated([probe, choice]):
        raise InputError(f"The column {listing(twice)} is named twice. Give each its own column.")
    return names


def _checked_keys(keys: object, options: Sequence[str]) -> list[str]:
    texts = _texts(keys)
    if keys is not None and not len(texts) == len({*map(plain, texts)} - {""}) == len(options):
        raise InputError(
            f"keys must give a different key for each of the {len(options)} options, not {keys!r}."
        )
    return texts


def _checked_where(where: Mapping[str, object] | None) -> dict[str, list[str]]:
    if not isinstance(where, Mapping | None):
        raise InputError(
            f"where must map columns to values, as {{'phase': 'test'}}, not {where!r}."
        )
    return {name: _texts(values) for name, values in (where or {}).items()}


def _texts(given: object) -> list[str]:
    """One value, several, or a text that lists them with commas."""
    if isinstance(given, str):
        return [text.strip() for text in given.split(",")]
    if isinstance(given, Iterable):
        return [as_label(value) for value in given]
    return [] if given is None else [as_label(given)]


def _checked_period(period: ArrayLike | None) -> float:
    """The period of the stimulus values; 0 for none."""
    periods = as_floats(0 if period is None else period, "period").ravel()
    if len(periods) != 1 or not 0 <= periods[0] < np.inf:
        raise InputError(f"period must be one positive number, not {period!r}.")
    return float(periods[0])
