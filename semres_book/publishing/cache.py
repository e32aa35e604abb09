"""Executed notebooks, reused for as long as nothing that they depend on has changed.

An entry's name hashes the code cells, the settings and the installed libraries. Its manifest
holds the state of every module, data file and model that the run really used.
"""

import json
import shutil
import sys
import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from pathlib import Path

from semres.files import digest, fingerprints, replace_folder, write_atomically
from semres.paths import PACKAGE, data_home
from semres_book.publishing.catalogue import Notebook
from semres_book.publishing.dependencies import Dependencies, Inputs, stamp, stamps_as_read
from semres_book.publishing.execution import EXECUTED, Kernels, execute
from semres_book.publishing.parameters import OUT, Value
from semres_book.publishing.resuming import CHECKPOINTS

FORMAT = 3  # part of each entry's name: an entry in another format is just never found
_MANIFEST = "manifest.json"
_MOST_ENTRIES = 4  # for each notebook, so that switching profiles is free


@dataclass(frozen=True)
class Job:
    """A notebook with the settings that differ from its defaults, and the cache of its runs."""

    notebook: Notebook
    settings: Mapping[str, Value]
    cache: Path

    @property
    def values(self) -> dict[str, Value]:
        """The value of every parameter but `out`."""
        declared = self.notebook.parameters
        return {name: declared[name].default for name in declared if name != OUT} | {
            **self.settings
        }

    @property
    def runs_experiment(self) -> bool:
        """Whether the notebook will really run an experiment, and not draw a stored one."""
        return self.values.get("source") == "run"

    @cached_property
    def entry(self) -> Path:
        """The folder of this job's run."""
        code = [cell.source for cell in self.notebook.source.cells if cell.cell_type == "code"]
        key = [FORMAT, code, self.settings, libraries(), str(PACKAGE), str(data_home())]
        return self.cache / self.notebook.name / digest(key, 16)

    @property
    def attempt(self) -> Path:
        """The folder in which the notebook is executed, and in which a failed run stays."""
        return self.entry.with_suffix(".partial")

    @property
    def executed(self) -> Path:
        """The executed notebook of a fresh entry."""
        return self.entry / EXECUTED

    @property
    def seconds(self) -> float:
        """How long the run of a fresh entry took."""
        return float(json.loads((self.entry / _MANIFEST).read_bytes())["seconds"])

    def is_fresh(self) -> bool:
        """Whether the entry is whole, and everything that it used is unchanged."""
        try:
            manifest = json.loads((self.entry / _MANIFEST).read_bytes())
            return (
                manifest["seconds"] >= 0
                and EXECUTED in manifest["made"]
                and all(stamp(self.entry / name) == made for name, made in manifest["made"].items())
                and Dependencies(**manifest["dependencies"]).are_unchanged(self._inputs())
            )
        except (OSError, ValueError, LookupError, TypeError, AttributeError):  # absent or damaged
            return False

    def run(self, kernels: Kernels) -> None:
        """Execute the notebook and store the run."""
        shutil.rmtree(self.attempt, ignore_errors=True)
        self.attempt.mkdir(parents=True)
        inputs = self._inputs()
        start = time.time()
        contents = inputs.contents()
        checkpoints = self.cache / CHECKPOINTS
        used = execute(
            self.notebook, self.settings, self.attempt, checkpoints, inputs.watched(), kernels
        )
        used = [path for path in used if not path.is_relative_to(self.cache)]
        dependencies = Dependencies(stamps_as_read(used, start), contents, inputs.revisions())
        manifest = {
            "seconds": time.time() - start,
            "dependencies": asdict(dependencies),
            "made": fingerprints(self.attempt),
        }
        write_atomically(self.attempt / _MANIFEST, json.dumps(manifest, indent=1))
        replace_folder(self.attempt, self.entry)
        entries = sorted(self.entry.parent.iterdir(), key=lambda path: -path.stat().st_mtime)
        for old in entries[_MOST_ENTRIES:]:
            shutil.rmtree(old, ignore_errors=True)

    def _inputs(self) -> Inputs:
        return Inputs.of(self.notebook.parameters, self.values)


@cache
def libraries() -> list[str]:
    """The versions of Python and of every installed distribution."""
    # The names of these folders hold the versions, and are far quicker to read than the metadata.
    installed = {
        folder.name for place in sys.path if place for folder in Path(place).glob("*-info")
    }
    return [sys.version, *sorted(installed)]
