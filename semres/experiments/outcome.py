"""What an experiment that needs data or pretrained models returns, and how it resumes."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from io import StringIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from semres.files import atomically, digest, write_atomically
from semres.inputs.datasets import DATA_SETS

Values = Mapping[str, Any]  # a notebook's parameters, already checked
CHECKPOINTS = "checkpoints"  # their folder, inside a notebook's `out`


@dataclass(frozen=True)
class Outcome:
    """Tidy tables, with the fingerprint of each data set and the revision of each model."""

    tables: dict[str, pd.DataFrame]
    data: dict[str, str] = field(default_factory=dict)
    models: dict[str, str | None] = field(default_factory=dict)
    device: str = "cpu"


@dataclass(frozen=True)
class Plan:
    """What a real run needs, and how much it will do."""

    data: Sequence[str]
    models: Sequence[str]
    work: str
    paths: Sequence[Path] = ()  # other files and folders

    def lines(self) -> list[str]:
        """The state of each need on this machine, found without the network."""
        from semres.models.pretrained import revision

        lines = [f"Work: {self.work}"]
        for name in self.data:
            absent = DATA_SETS[name].missing()
            lines += [f"Data {name}: MISSING {path}" for path in absent] or [
                f"Data {name}: present"
            ]
        lines += [
            f"Data {path}: {'present' if path.exists() else 'MISSING'}" for path in self.paths
        ]
        for name in self.models:
            here = Path(name).is_dir() or revision(name)
            lines.append(
                f"Model {name}: {'present' if here else 'not in the Hugging Face cache; would be downloaded'}"
            )
        return lines


@dataclass(frozen=True)
class Checkpoints:
    """Finished parts of a run, kept in `folder` so that a killed run resumes; None keeps nothing."""

    folder: Path | None = None

    def path(self, key: Any, suffix: str) -> Path | None:
        """Where a part belongs."""
        return self.folder / f"{digest(key, 20)}{suffix}" if self.folder else None

    def array(self, key: Any, compute: Callable[[], NDArray[Any]]) -> NDArray[Any]:
        """Compute an array, or read it back."""
        path = self.path(key, ".npy")
        if path and path.exists():
            return np.load(path)
        values = compute()
        if path:
            with atomically(path) as partial, partial.open("wb") as stream:
                np.save(stream, values)
        return values

    def table(self, key: Any, compute: Callable[[], pd.DataFrame]) -> pd.DataFrame:
        """Compute a part, or read it back. Either way it passes through the same text."""
        path = self.path(key, ".json")
        if path and path.exists():
            text = path.read_text(encoding="utf-8")
        else:
            text = compute().to_json(orient="table", index=False, double_precision=15)
            if path:
                write_atomically(path, text)
        return pd.read_json(StringIO(text), orient="table")


def marked(**tables: pd.DataFrame) -> pd.DataFrame:
    """Several tables as one, which a checkpoint can hold."""
    return pd.concat(
        [table.assign(table=name) for name, table in tables.items()], ignore_index=True
    )


def unmarked(parts: Iterable[pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """The tables that `marked` joined, each stacked over the parts."""
    whole = pd.concat(parts, ignore_index=True)
    return {
        str(name): rows.drop(columns="table").dropna(axis=1, how="all").reset_index(drop=True)
        for name, rows in whole.groupby("table", sort=False)
    }
