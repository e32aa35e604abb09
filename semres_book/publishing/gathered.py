"""A gathered sweep, read as one run so that its chapter can draw it."""

from collections.abc import Mapping
from pathlib import Path
from shlex import join

import pandas as pd

from semres.errors import InputError, listing
from semres_book.publishing import catalogue
from semres_book.publishing.records import Record, as_argument, options, read, refusing_damage

# What a chapter reads of `run.json`.
_FIELDS = {
    "experiment": str,
    "date": str,
    "command": str,
    "parameters": dict,
    "device": str,
    "seconds": (int, float),
}


def require_stackable(name: str, point: Mapping[str, object]) -> None:
    """Refuse a grid whose points the chapter `name` would pool as if they were one condition."""
    experiment = catalogue.experiment_of(name) if name in catalogue.names() else None
    lists = [axis for axis, value in point.items() if isinstance(value, list)]
    stackable = experiment.stackable if experiment else lists
    if others := [axis for axis in point if axis not in stackable]:
        remedy = f"Sweep over {', '.join(stackable)} only, or read" if stackable else "Read"
        raise InputError(
            f"A chapter cannot draw a sweep over {listing(others)} as one run. {remedy} the "
            "gathered tables yourself."
        )


def read_as_one_run(folder: Path) -> Record:
    """Open a stored run or sweep for a chapter. Raises InputError, naming it, if it is damaged."""
    with refusing_damage(folder):
        record = as_one_run(read(folder))
        for field, kind in _FIELDS.items():
            if not isinstance(record.run[field], kind):  # type: ignore[arg-type]
                raise TypeError(f"its {field!r} is {record.run[field]!r}")
    return Record(_Tables(record.tables, folder), record.run)


class _Tables(dict[str, pd.DataFrame]):
    """A stored run's tables. Asking for one that it lacks is an error that names the run."""

    def __init__(self, tables: Mapping[str, pd.DataFrame], folder: Path) -> None:
        super().__init__(tables)
        self.folder = folder

    def __missing__(self, name: str) -> pd.DataFrame:
        raise InputError(
            f"The run in {self.folder} has no table {name!r}. Restore it, or run again."
        )


def as_one_run(record: Record) -> Record:
    """A sweep as the run that would have covered its whole grid. A plain run stays as it is."""
    if "sweep" not in record.run:
        return record
    name = record.run["sweep"]
    points = record.run["points"]
    axes = list(points[0]["point"])
    runs = [point["run"] for point in points]
    if not all(runs):
        raise InputError(f"This sweep of {name} holds no real run. Sweep with --profile cpu.")
    require_stackable(name, points[0]["point"])
    if record.run["failed"]:
        raise InputError(f"Points of this sweep of {name} failed. Run it again to finish them.")

    parameters = dict(runs[0]["parameters"])
    grid = []
    for axis in axes:
        lists = dict.fromkeys(tuple(point["point"][axis]) for point in points)
        parameters[axis] = [*dict.fromkeys(value for values in lists for value in values)]
        bracketed = [f"[{as_argument(list(values))}]" for values in lists]
        grid += ["--grid", f"{axis}={','.join(bracketed)}"]
    fixed = {key: value for key, value in points[0]["settings"].items() if key not in axes}
    whole = runs[0] | {
        "command": join(["semres", "sweep", name, *grid, *options(fixed)]),
        "parameters": parameters,
        "date": max(run["date"] for run in runs),
        "device": " and ".join(sorted({run["device"] for run in runs})),
        "seconds": sum(run["seconds"] for run in runs),
        "models": {model: commit for run in runs for model, commit in run["models"].items()},
        "data": {data: mark for run in runs for data, mark in run["data"].items()},
    }
    columns = [f"grid_{axis}" for axis in axes]
    return Record({key: _stacked(table, columns) for key, table in record.tables.items()}, whole)


def _stacked(table: pd.DataFrame, grid: list[str]) -> pd.DataFrame:
    """Rows that several points share, such as a list of the species, count once."""
    copy = table.groupby(list(table), dropna=False).cumcount()
    plain = table.drop(columns=grid)
    return plain[~plain.assign(_copy=copy).duplicated()].reset_index(drop=True)
