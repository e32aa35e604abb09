"""What `semres.measure` returns. The fields mirror the JSON, which book/guide/measuring.md lists."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from semres.checks import Floats, Integers
from semres.diagnostics.pages import report_path, write_report

FORMAT = 1


@dataclass(frozen=True)
class Pair:
    """Values for both tasks, with n along the last axis."""

    p_s: Floats
    p_i: Floats


@dataclass(frozen=True)
class KernelFit:
    """One kernel fitted to similarity against distance. Intervals are [low, high]."""

    kernel: str
    resolution: float
    resolution_interval: Floats
    noise: float
    noise_interval: Floats
    height: float
    r_squared: float
    mean_b: float
    var_b: float


@dataclass(frozen=True)
class Curve:
    """Scores as (points, len(n)) arrays, along a range of mean ball masses."""

    b: Floats
    p_s: Floats
    p_i: Floats
    threshold: Floats | None = None

    def at(self, b: Floats) -> Pair:
        """The scores at given ball masses, interpolated; NaN outside the range that was reached."""
        return Pair(
            *(
                np.stack([np.interp(b, self.b, column, left=np.nan) for column in task.T], axis=-1)
                for task in (self.p_s, self.p_i)
            )
        )


@dataclass(frozen=True)
class Representation:
    """Everything measured on one matrix, set of embeddings or layer."""

    name: str
    kernel: str
    p_s: Floats
    p_i: Floats
    interval: Pair
    sampling_error: Pair
    raw_cosine: Pair | None
    null: Pair
    nearest_accuracy: float
    nearest_chance: float
    structure_p: float
    structured: bool
    fits: list[KernelFit]  # the best first; none without structure
    profile: dict[str, Floats]
    sweep: Curve
    best: dict[str, Floats] | None
    noisy_theory: Curve | None
    frontier: Pair | None
    frontier_note: str
    capacity: int
    confusions: list[dict[str, Any]]


@dataclass(frozen=True, repr=False)
class Measurement:
    """The result of `measure`. Printing it gives the tables that the command prints.

    Fields
    ------
    n, p_s, p_i
        Arrays of one length; the scores are those of the first representation.
    representations
        One entry for each matrix, model or layer, with the fields of the JSON.
    ceiling
        `p_s` and `p_i` of a perfect encoder of these items.
    notes
        How the input was read, and what was left out.
    """

    n: Integers
    items: int
    samples: int
    probes: int
    level: float
    seed: int
    ceiling: Pair
    theory: Curve
    representations: list[Representation]
    notes: list[str]

    @property
    def p_s(self) -> Floats:
        return self.representations[0].p_s

    @property
    def p_i(self) -> Floats:
        return self.representations[0].p_i

    def table(self) -> Any:
        """A DataFrame of the scores, with a row for each representation and n."""
        import pandas as pd

        tables = []
        for one in self.representations:
            columns: dict[str, Any] = {"name": one.name, "n": self.n}
            for task in ("p_s", "p_i"):
                columns[task] = getattr(one, task)
                columns[f"{task}_low"], columns[f"{task}_high"] = getattr(one.interval, task)
                columns[f"{task}_null"] = getattr(one.null, task)
                columns[f"{task}_ceiling"] = getattr(self.ceiling, task)
                if one.raw_cosine:
                    columns[f"{task}_raw_cosine"] = getattr(one.raw_cosine, task)
            tables.append(pd.DataFrame(columns))
        return pd.concat(tables, ignore_index=True)

    def to_json(self) -> str:
        """Everything, as one JSON object. A number that does not exist is null."""
        head = {"format": FORMAT, "n": self.n, "p_s": self.p_s, "p_i": self.p_i}
        return json.dumps(_plain(head | asdict(self)), allow_nan=False)

    def report(self, path: str | Path) -> Path:
        """Write one self-contained HTML file with the tables and plots."""
        from semres.diagnostics.report import html

        return write_report(report_path(path), html(self))

    def __repr__(self) -> str:
        from semres.diagnostics.summary import as_text

        return as_text(self)


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [*map(_plain, value)]
    return None if isinstance(value, float) and not np.isfinite(value) else value
