"""Executed notebooks, reused for as long as nothing that they depend on has changed.

An entry's name hashes the code cells, the settings and the installed libraries. Its manifest
holds a fingerprint of every module and data file that the run really used.
"""

import json
import shutil
import sys
import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from semres.experiments.outcome import CHECKPOINTS
from semres.files import digest, fingerprint, replace_folder, write_atomically
from semres.paths import PACKAGE, data_home, sources
from semres.publishing.catalogue import Notebook
from semres.publishing.execution import EXECUTED, OUTPUT, execute

FORMAT = 2  # part of each entry's name: an entry in another format is just never found
_MANIFEST = "manifest.json"
_KEPT = 4  # entries for each notebook, so that switching profiles is free


@dataclass(frozen=True)
class Job:
    """A notebook with its settings, and the cache that holds its runs."""

    notebook: Notebook
    settings: Mapping[str, Any]
    cache: Path

    @property
    def entry(self) -> Path:
        """The folder of this job's run."""
        code = [cell.source for cell in self.notebook.source.cells if cell.cell_type == "code"]
        key = [FORMAT, code, self.settings, _libraries(), str(PACKAGE), str(data_home())]
        return self.cache / self.notebook.name / digest(key, 16)

    def is_fresh(self) -> bool:
        """Whether the entry is whole, and everything that it used is unchanged."""
        try:
            manifest = json.loads((self.entry / _MANIFEST).read_text(encoding="utf-8"))
        except (OSError, ValueError):
            return False
        expected = manifest["used"] | manifest["made"]
        return all(fingerprint(self.entry / path) == seen for path, seen in expected.items())

    def run(self) -> float:
        """Execute the notebook and store the run. Return the seconds that it took."""
        work = self.entry.with_suffix(".partial")
        work.mkdir(parents=True, exist_ok=True)
        for leftover in (work / OUTPUT).glob("*"):
            if leftover.name != CHECKPOINTS:
                shutil.rmtree(leftover)
        paths = [v for k, v in self.settings.items() if self.notebook.parameters[k].is_path and v]
        start = time.time()
        used = execute(
            self.notebook,
            self.settings,
            work,
            [PACKAGE, sources() / "data", data_home(), *map(Path, paths)],
        )
        manifest = {
            "seconds": time.time() - start,
            "used": {str(p): _as_read(p, start) for p in used if not p.is_relative_to(work)},
            "made": {
                str(p.relative_to(work)): fingerprint(p) for p in work.rglob("*") if p.is_file()
            },
        }
        write_atomically(work / _MANIFEST, json.dumps(manifest, indent=1))
        replace_folder(work, self.entry)
        entries = sorted(self.entry.parent.iterdir(), key=lambda path: -path.stat().st_mtime)
        for old in entries[_KEPT:]:
            shutil.rmtree(old)
        return time.time() - start

    @property
    def seconds(self) -> float:
        """How long the run of a fresh entry took."""
        return float(json.loads((self.entry / _MANIFEST).read_text(encoding="utf-8"))["seconds"])

    @property
    def executed(self) -> Path:
        """The executed notebook of a fresh entry."""
        return self.entry / EXECUTED


def _as_read(path: Path, start: float) -> str:
    """A file that changed during the run may have been read before the change."""
    seen = fingerprint(path)
    return "changed" if path.exists() and start <= path.stat().st_mtime <= time.time() else seen


@cache
def _libraries() -> list[str]:
    return [sys.version, *sorted({f"{d.name}=={d.version}" for d in distributions()})]
