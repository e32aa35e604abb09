"""How a chapter describes its experiment: what a run needs, and what it returns."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from semres.errors import InputError, listing
from semres.inputs.datasets import DATA_SETS
from semres.labels import repeated

_CLASSES_SHOWN = 6


class Parameters:
    """The values of a notebook's `parameters` cell, or of a stored run's, as attributes.

    >>> Parameters(seeds=10, epochs=500).replace(epochs=2)
    Parameters(seeds=10, epochs=2)
    """

    def __init__(self, **values: Any) -> None:
        vars(self).update(values)

    def replace(self, **changes: Any) -> "Parameters":
        """A copy with some values changed."""
        return Parameters(**vars(self) | changes)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"There is no parameter {name!r}. Declare it, or run again.")

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("Parameters cannot be changed. Use `replace`.")

    def __repr__(self) -> str:
        return f"Parameters({', '.join(f'{key}={value!r}' for key, value in vars(self).items())})"


@dataclass(frozen=True)
class Outcome:
    """Tidy tables, with the fingerprint of each data set and the revision of each model."""

    tables: dict[str, pd.DataFrame]
    data: dict[str, str] = field(default_factory=dict)
    models: dict[str, str | None] = field(default_factory=dict)
    device: str = "cpu"


@dataclass(frozen=True)
class Plan:
    """What a real run needs, and how much it will do.

    Attributes
    ----------
    data
        Names of the book's data sets.
    models
        Hugging Face ids, timm names or local folders.
    work
        The amount of work, in words.
    paths
        Other files, and folders of class folders.
    """

    data: Sequence[str]
    models: Sequence[str]
    work: str
    paths: Sequence[Path] = ()

    def lines(self) -> list[str]:
        """The state of each need on this machine, found without the network."""
        from semres.models.hub import is_downloaded

        lines = [f"Work: {self.work}"]
        for name in self.data:
            missing = [f"Data {name}: MISSING {path}" for path in DATA_SETS[name].missing()]
            lines += missing or [f"Data {name}: present"]
        lines += [f"Data {path}: {_state_of(path)}" for path in self.paths]
        for name in self.models:
            if Path(name).is_dir() or is_downloaded(name):
                lines.append(f"Model {name}: present")
            else:
                lines.append(f"Model {name}: not in the Hugging Face cache; would be downloaded")
        return lines


def _state_of(path: Path) -> str:
    """Whether a path is there and, for a folder of images, how its classes would be read."""
    from semres.inputs.images import class_folders

    if not path.is_dir():
        return "present" if path.exists() else "MISSING"
    notes: list[str] = []
    try:
        counts = {name: len(images) for name, images in class_folders(path, notes).items()}
    except InputError as error:
        return f"REFUSED. {error}"
    if not counts:
        return "present, with no class folders of images"
    examples = [f"{name}: {count:,}" for name, count in counts.items()]
    if len(examples) > _CLASSES_SHOWN:
        examples[_CLASSES_SHOWN:] = ["..."]
    summary = (
        f"present, {len(counts):,} classes with {min(counts.values()):,} to "
        f"{max(counts.values()):,} images each ({', '.join(examples)})."
    )
    return " ".join([summary, *notes])


@dataclass(frozen=True)
class Experiment:
    """An experiment that is run once and recorded.

    Attributes
    ----------
    plan
        Says what a run needs, for `--dry-run`.
    run
        Makes the tables, as `run(checkpoints, parameters, **method)`, where `method` is what the
        notebook's `method` cells define. It keeps finished parts in the checkpoints.
    stackable
        List parameters whose value each row of a table names, so that the points of a sweep
        over them can be drawn as one run.
    """

    plan: Callable[[Parameters], Plan]
    run: Callable[..., Outcome]
    stackable: tuple[str, ...] = ()


def require_distinct(**lists: Sequence[object]) -> None:
    """Refuse a list of seeds or conditions in which one would count double."""
    for name, values in lists.items():
        if twice := repeated(map(str, values)):
            raise InputError(
                f"{name} has {listing(twice)} twice, which would count double. Give it once."
            )


def pack_tables(**tables: pd.DataFrame) -> pd.DataFrame:
    """Several tables as one, which a checkpoint can hold."""
    return pd.concat(
        [table.assign(table=name) for name, table in tables.items()], ignore_index=True
    )


def unpack_tables(parts: Iterable[pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """The tables that `pack_tables` joined, each stacked over the parts."""
    whole = pd.concat(parts, ignore_index=True)
    return {
        str(name): rows.drop(columns="table").dropna(axis=1, how="all").reset_index(drop=True)
        for name, rows in whole.groupby("table", sort=False)
    }
