"""A gathered sweep, read as one run so that its chapter can draw it."""

from collections.abc import Mapping
from shlex import join
from typing import Any

import pandas as pd

from semres.errors import InputError, listing
from semres.publishing.records import Record, as_argument, options


def require_stackable(name: str, point: Mapping[str, Any]) -> None:
    """Refuse a grid whose points the chapter `name` would pool as if they were one condition."""
    from semres.experiments.recorded import EXPERIMENTS

    lists = [axis for axis, value in point.items() if isinstance(value, list)]
    stackable = EXPERIMENTS[name].stackable if name in EXPERIMENTS else lists
    if others := [axis for axis in point if axis not in stackable]:
        remedy = f"Sweep over {', '.join(stackable)} only, or read" if stackable else "Read"
        raise InputError(
            f"A chapter cannot draw a sweep over {listing(others)} as one run. {remedy} the "
            "gathered tables yourself."
        )


def as_one_run(record: Record) -> Record:
    """A sweep as the run that would have covered its whole grid. A plain run stays as it is."""
    if "sweep" not in record.run:
        return record
    name, points = record.run["sweep"], record.run["points"]
    axes, runs = list(points[0]["point"]), [point["run"] for point in points]
    if not all(runs):
        raise InputError(f"This sweep of {name} holds no real run. Sweep with --profile cpu.")
    require_stackable(name, points[0]["point"])
    if record.run["failed"]:
        raise InputError(f"Points of this sweep of {name} failed. Run it again to finish them.")

    parameters, grid = dict(runs[0]["parameters"]), []
    for axis in axes:
        lists = dict.fromkeys(tuple(point["point"][axis]) for point in points)
        parameters[axis] = [*dict.fromkeys(value for values in lists for value in values)]
        grid += ["--grid", f"{axis}=" + ",".join(f"[{as_argument([*one])}]" for one in lists)]
    fixed = {key: value for key, value in points[0]["settings"].items() if key not in axes}
    run: dict[str, Any] = runs[0] | {
        "command": join(["semres", "sweep", name, *grid, *options(fixed)]),
        "parameters": parameters,
        "date": max(one["date"] for one in runs),
        "device": " and ".join(sorted({one["device"] for one in runs})),
        "seconds": sum(one["seconds"] for one in runs),
        **{key: {k: v for one in runs for k, v in one[key].items()} for key in ("models", "data")},
    }
    columns = [f"grid_{axis}" for axis in axes]
    return Record({key: _stacked(table, columns) for key, table in record.tables.items()}, run)


def _stacked(table: pd.DataFrame, grid: list[str]) -> pd.DataFrame:
    """Rows that several points share, such as a list of the species, count once."""
    copy = table.groupby(list(table), dropna=False).cumcount()
    plain = table.drop(columns=grid)
    return plain[~plain.assign(_copy=copy).duplicated()].reset_index(drop=True)
