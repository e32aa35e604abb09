"""`semres.fit_choices`: check the request, read the trials, align them, and analyse."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from semres.checks import as_floats
from semres.choices.analysis import analyse
from semres.choices.choices import Choices
from semres.choices.columns import NO_CODE, Mask, TrialTable, flag, holds, plain
from semres.choices.conditions import Conditions
from semres.choices.confusions import from_confusions
from semres.choices.families import NAMES
from semres.choices.option_rows import from_option_rows
from semres.choices.reading import Options, note_left_out
from semres.choices.trial_rows import from_trial_rows
from semres.choices.trials import LEAST_BLOCKS, arrange, deal_blocks
from semres.choices.wheel import from_wheel
from semres.errors import InputError, listing, unknown
from semres.inputs.options import ReadingOptions
from semres.inputs.table import FilePath, TableSource
from semres.labels import as_label, repeated
from semres.measuring.options import Tree, TruthInput
from semres.measuring.reading import Truth, read_truth

_TRUTHS = "distance, coordinates or tree"


@overload
def fit_choices(trials: FilePath | pd.DataFrame, *, by: str, **others: Any) -> Conditions: ...
@overload
def fit_choices(
    trials: FilePath | pd.DataFrame | None = None, *, by: None = None, **others: Any
) -> Choices: ...
def fit_choices(  # type: ignore[misc]  # the overloads do not repeat the other arguments
    trials: FilePath | pd.DataFrame | None = None,
    *,
    probe: str | None = None,
    options: Sequence[str] | None = None,
    choice: str | None = None,
    keys: str | Sequence[str | int] | None = None,
    period: ArrayLike | None = None,
    block: str | None = None,
    by: str | None = None,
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
) -> Choices | Conditions:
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
        With a truth, cells name its items. Without `options`, and with a `period`, the choice is
        any value on a wheel: continuous report. With `confusions`, `probe` says where the probes are: "rows", "columns" or a list's heading.
    keys
        What the column `choice` holds for each of `options`, in their order, if it holds keys or
        places: such as ["d", "f", "j", "k"].
    period
        The length after which stimulus values or coordinates wrap, such as 360 for hue.
    block
        The column of the independent units, such as subjects or days; by default "block", if there
        is one and no column of subjects beside it. Intervals and held-out losses are over these.
    by
        The column of the conditions. Each is fitted alone, and they are compared over their blocks.
    where
        Use only the rows that have, in each of these columns, this value or one of this list.
    missing
        The values that stand for no option or no answer, such as -1 or "timeout". "none" says that
        a value which looks like such a code is real.
    confusions
        How often each probe (row) drew each response (column), in trials that each offered all
        the items: a matrix, or a list of probe, response and count.
    distance, coordinates, tree
        The truth for `confusions`, or for trials whose cells name items, as `measure` takes it.
    shared_only
        Leave out the labels that only the confusions or only the truth has, or the trials that
        name an item which the truth lacks.
    kernels
        Which to fit, by default all of "step", "linear", "exponential", "gaussian",
        "exponential, no floor", "gaussian, no floor", "power law" and "free".
    position_bias
        Whether to fit a bias for each position. Without a column `position`, an option's position
        is its place among its trial's rows, or in `options`.
    intervals
        With False each kernel is fitted only once, with no intervals or held-out losses.
    columns, label_column
        Which columns of the confusions or the truth hold data and labels, as in `measure`.
    sep, decimal
        The file's separator and decimal mark, if they are not to be detected.
    header, transpose
        Whether a first row names the columns, and which inputs lie on their side, as in `measure`.

    Returns
    -------
    Choices or Conditions
        The kernels in `fits`, best first, with their rivals and the checks of the fit. With `by`,
        one such result for each condition, and their differences.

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
    truth = None
    if any(given is not None for given in (confusions, distance, coordinates, tree)):
        truth = read_truth(TruthInput(distance, coordinates, tree, period), notes, dialect)
    else:
        _refuse(_TRUTHS, columns=columns, label_column=label_column, transpose=transpose)
        _refuse(_TRUTHS, shared_only=shared_only or None)
    if confusions is not None and truth:
        _refuse("a table of trials", options=options, choice=choice, keys=keys)
        _refuse("a table of trials", block=block, by=by, where=where, missing=missing)
        offered = from_confusions(confusions, truth, probe, dialect, shared_only, notes)
        return analyse(arrange(offered, position_bias, notes), names, intervals, notes)
    if not isinstance(trials, str | os.PathLike | pd.DataFrame):
        raise InputError("Give the trials as a file or a DataFrame, or give confusions.")

    reader = _reader(probe, options, choice, keys, truth, period, shared_only)
    wanted = _checked_where(where)
    table = TrialTable.read(trials, dialect)
    settled = (*wanted, *([] if by is None else [by]))
    table = replace(table, missing=tuple(map(plain, _texts(missing))), settled=settled)
    notes += table.source.notes
    source = "a DataFrame" if isinstance(trials, pd.DataFrame) else table.source.name
    choosing = {
        "keys": ", ".join(_texts(keys)),
        "rows": "; ".join(f"{name} = {', '.join(values)}" for name, values in wanted.items()),
        "missing": ", ".join(table.missing),
    }

    def read(table: TrialTable, rows: Mask, notes: list[str]) -> Options:
        offered = reader(table.take(rows), block=block, notes=notes).among(rows)
        inputs = {"trials": source, **offered.inputs, **choosing}
        return replace(offered, inputs={name: text for name, text in inputs.items() if text})

    is_wanted = table.where(wanted)
    if by is None:
        offered = read(table, is_wanted, notes)
        del table  # a file's cells take more memory than the fit
        return analyse(arrange(offered, position_bias, notes), names, intervals, notes)

    shared_notes: list[str] = []
    conditions = _conditions(table, by, is_wanted, shared_notes)
    each, own_notes, designs = {}, {}, {}

    def read_each(table: TrialTable, is_kept: Mask) -> None:
        for name, rows in conditions.items():
            own_notes[name] = [*notes]
            with _in_condition(by, name):
                each[name] = read(table, rows & is_kept, own_notes[name])

    read_each(table, is_wanted)
    if absent := _dropouts([offered.block_names for offered in each.values()]):
        shared_notes.append(f"Blocks that lack a condition were left out: {listing(absent)}.")
        read_each(table, ~holds(table.column(next(iter(each.values())).inputs["blocks"]), absent))
    group_of = deal_blocks([each[name].block_names for name in sorted(each)])
    remedy = f" To fit only some conditions, list them with {flag('where', f'{by}=A', 'B')}."
    for name, offered in each.items():
        with _in_condition(by, name, remedy):
            designs[name] = arrange(offered, position_bias, own_notes[name], group_of)
    fits = {name: analyse(designs[name], names, intervals, own_notes[name]) for name in designs}
    return Conditions(by, fits, group_of, shared_notes)


def _reader(
    probe: str | None,
    options: Sequence[str] | None,
    choice: str | None,
    keys: object,
    truth: Truth | None,
    period: ArrayLike | None,
    shared_only: bool,
) -> Callable[..., Options]:
    """What reads the layout that the arguments imply, given a table, its `block` and `notes`."""
    layout = {"probe": probe, "options": options, "choice": choice}
    absent = [name for name, value in layout.items() if value is None]
    if len(absent) == len(layout):
        _refuse("probe, options and choice", keys=keys, period=period)
        _refuse("confusions, or probe, options and choice", **{_TRUTHS: truth})
        return from_option_rows
    space = truth or (None if period is None else _checked_period(period))
    if options is None and probe and choice and isinstance(space, float) and space:
        _refuse("options", keys=keys)
        if probe == choice:
            raise InputError(f"The column {probe!r} is named twice. Give each its own column.")
        return partial(from_wheel, probe=probe, choice=choice, period=space)
    if probe is None or options is None or choice is None:
        wheel = " For continuous report on a wheel, give only probe, choice and period."
        raise InputError(
            "A table with a row for each trial needs probe, options and choice. "
            f"Give {' and '.join(absent)} too.{wheel if options is None else ''}"
        )
    options = _checked_options(probe, options, choice)
    return partial(
        from_trial_rows,
        probe=probe,
        options=options,
        choice=choice,
        keys=_checked_keys(keys, options),
        space=space,
        shared_only=shared_only,
    )


def _conditions(table: TrialTable, by: str, is_wanted: Mask, notes: list[str]) -> dict[str, Mask]:
    """The rows of each condition. "None" may well name one, so only an empty cell names none."""
    is_blank = holds(table.column(by), ["", *({*table.missing} - {NO_CODE})])
    note_left_out(f"nothing in the column {by!r}", table, is_wanted & is_blank, notes)
    is_wanted = is_wanted & ~is_blank
    codes, values = table.take(is_wanted).codes(by)
    if len(values) < 2:
        raise InputError(
            f"The column {by!r} does not hold two conditions to compare. Name another, or leave "
            "out --by."
        )
    condition = np.full(len(table), -1)
    condition[is_wanted] = codes
    return {as_label(value): condition == code for code, value in enumerate(values)}


def _dropouts(conditions: list[list[str]]) -> list[str]:
    """The blocks that lack a condition, if most have all. Who drops out is seldom a matter of chance."""
    spelling = {plain(name): name for names in conditions for name in names}
    complete = set(spelling).intersection(*(map(plain, names) for names in conditions))
    absent = [name for key, name in spelling.items() if key not in complete]
    return absent if len(complete) >= max(LEAST_BLOCKS, len(absent) + 1) else []


@contextmanager
def _in_condition(by: str, name: str, remedy: str = "") -> Iterator[None]:
    """Say which condition was refused."""
    try:
        yield
    except InputError as error:
        raise InputError(f"Where {by} is {name!r}: {error}{remedy}") from None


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
    if twice := repeated(names) or repeated([probe, choice]):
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


def _checked_period(period: ArrayLike) -> float:
    """The period of the stimulus values; 0 for none."""
    periods = as_floats(period, "period").ravel()
    if len(periods) != 1 or not 0 <= periods[0] < np.inf:
        raise InputError(f"period must be one positive number, not {period!r}.")
    return float(periods[0])
