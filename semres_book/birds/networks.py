"""The networks that the chapter draws: a run's own, and the fine-tuning that is recorded in parts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, Protocol

import pandas as pd

from semres.errors import InputError, listing
from semres.paths import sources
from semres_book.experiment import Parameters, require_distinct

ENOUGH_SEEDS = 3
_MAY_DIFFER = {"alphas", "seeds", "device", "needs_gpu"}  # between the parts of one fine-tuning


@dataclass(frozen=True)
class Network:
    """The runs of the head, or of the whole network, over α and seeds."""

    tables: Mapping[str, pd.DataFrame]
    parameters: Parameters

    @property
    def name(self) -> str:
        """What was trained, in words."""
        return {"head": "the head", "all": "the whole network"}[self.parameters.trains]

    def rows(self, table: str, split: str | None = None) -> pd.DataFrame:
        """A table of scores, on "seen" or "held out" species, or on both."""
        rows = self.tables[table]
        rows = rows[rows.trains == self.parameters.trains]
        return rows[rows.split == split] if split else rows

    def final(self, split: str | None = None) -> pd.DataFrame:
        """The best scores over all thresholds, after the last epoch."""
        peaks = self.rows("peaks", split)
        return peaks[peaks.epoch == peaks.epoch.max()]


class Stored(Protocol):
    """A stored run: its tables and its `run.json`."""

    @property
    def tables(self) -> Mapping[str, pd.DataFrame]: ...
    @property
    def run(self) -> Mapping[str, Any]: ...


def recorded_parts(name: str) -> list[str]:
    """The folders of data/results, `name`_*, that hold finished runs of one fine-tuning."""
    return sorted(folder.name for folder in (sources() / "data" / "results").glob(f"{name}_*"))


def joined(parts: Sequence[Stored]) -> Network:
    """The parts as one run, of the seeds that have every α, since runs are compared within a seed.

    Raises InputError unless they are different runs of one experiment.
    """
    first, *others = (
        part.run["parameters"] | {key: part.run[key] for key in ("data", "models")}
        for part in parts
    )
    differing = {key for other in others for key in first if other.get(key) != first[key]}
    if differing := differing - _MAY_DIFFER:
        raise InputError(
            f"The recorded fine-tunings differ in {listing(sorted(differing))}, so they are "
            "not parts of one experiment. Keep those of one."
        )
    settings = [Parameters(**part.run["parameters"]) for part in parts]
    runs = [run for one in settings for run in product(one.alphas, one.seeds)]
    names = [f"α = {alpha:g} with seed {seed}" for alpha, seed in runs]
    require_distinct(**{"data/results": names})
    alphas, started = (sorted(set(values)) for values in zip(*runs, strict=True))
    seeds = [seed for seed in started if all((alpha, seed) in runs for alpha in alphas)]
    if not seeds:
        raise InputError("No seed of the recorded fine-tunings has every α. Finish one seed first.")
    tables = {"species": parts[0].tables["species"]}
    for name in parts[0].tables.keys() - {"species"}:
        rows = pd.concat([part.tables[name] for part in parts], ignore_index=True)
        tables[name] = rows[rows.seed.isin(seeds)]
    return Network(tables, settings[0].replace(alphas=alphas, seeds=seeds))


def deciding(networks: Sequence[Network]) -> Network:
    """The network that the verdicts rest on: the last with enough seeds, or else the first."""
    enough = [one for one in networks if len(one.parameters.seeds) >= ENOUGH_SEEDS]
    return enough[-1] if enough else networks[0]
