"""Recorded results: a folder of CSV tables and a `run.json` that says how they were made."""

import gzip
import json
import shutil
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import packages_distributions, version
from pathlib import Path
from shlex import join
from typing import Any

import pandas as pd

from semres.errors import InputError
from semres.experiments.outcome import Outcome
from semres.files import fingerprint, replace_folder
from semres.paths import sources

FORMAT = 1
_GZIP_ABOVE = 200_000  # bytes
_LIBRARIES = (
    "semres",
    "numpy",
    "scipy",
    "pandas",
    "numba",
    "PIL",
    "torch",
    "torchvision",
    "timm",
    "transformers",
    "dendropy",
)


@dataclass(frozen=True)
class Record:
    """The tables of a run, and its `run.json`."""

    tables: dict[str, pd.DataFrame]
    run: dict[str, Any]


def committed(name: str) -> Path:
    """The folder of the run that ships with the book."""
    return sources() / "data" / "results" / name


def describe(
    name: str,
    parameters: Mapping[str, Any],
    changed: Mapping[str, Any],
    outcome: Outcome,
    seconds: float,
) -> dict[str, Any]:
    """The `run.json` of a run that has just ended, but for its list of tables."""
    installed = packages_distributions()
    used = [installed.get(module, [module])[0] for module in _LIBRARIES if module in sys.modules]
    return {
        "format": FORMAT,
        "experiment": name,
        "date": datetime.now(UTC).date().isoformat(),
        "command": join(["semres", "run", name, *options(changed)]),
        "parameters": dict(parameters),
        "seed": parameters.get("seed"),
        "models": outcome.models,
        "data": outcome.data,
        "device": outcome.device,
        "seconds": round(seconds, 1),
        "commit": _commit(),
        "packages": {"python": sys.version.split()[0]}
        | {package: version(package) for package in used},
    }


def write(folder: Path, tables: Mapping[str, pd.DataFrame], run: Mapping[str, Any]) -> None:
    """Store a run; the folder appears whole."""
    partial = folder.with_name(f".{folder.name}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    listed = {}
    for name, table in tables.items():
        content = (
            without_formulas(table)
            .to_csv(index=False, float_format="%.8g", lineterminator="\n")
            .encode()
        )
        large = len(content) > _GZIP_ABOVE
        file = partial / f"{name}.csv{'.gz' * large}"
        file.write_bytes(gzip.compress(content, mtime=0) if large else content)
        text = [column for column in table if not pd.api.types.is_numeric_dtype(table[column])]
        listed[name] = {
            "file": file.name,
            "sha256": fingerprint(file),
            "text": text,
            "escaped": True,
        }
    (partial / "run.json").write_text(
        json.dumps({**run, "tables": listed}, indent=2) + "\n", encoding="utf-8"
    )
    replace_folder(partial, folder)


def without_formulas(table: pd.DataFrame) -> pd.DataFrame:
    """Put an apostrophe before text that a spreadsheet would run, or that begins with one."""

    def escaped(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r'")) else cell

    return table.apply(lambda c: c if pd.api.types.is_numeric_dtype(c) else c.map(escaped))


def read(folder: Path) -> Record:
    """Open a stored run, and refuse one that is newer than this release or no longer whole."""
    try:
        run = json.loads((folder / "run.json").read_text(encoding="utf-8"))
        if run["format"] != FORMAT:
            raise InputError(
                f"{folder} is in format {run['format']}; this semres reads {FORMAT}. Upgrade semres."
            )
        tables = {}
        for name, entry in run["tables"].items():
            path = folder / Path(entry["file"]).name
            if fingerprint(path) != entry["sha256"]:
                raise InputError(
                    f"{path} is missing or has changed since the run. Restore it, or run again."
                )
            # Labels such as "null" and "007" stay text.
            tables[name] = pd.read_csv(
                path, dtype=dict.fromkeys(entry["text"], str), keep_default_na=False, na_values=[""]
            )
            for column in entry["text"] if entry.get("escaped") else []:
                tables[name][column] = tables[name][column].str.removeprefix("'")
    except (OSError, KeyError, TypeError, json.JSONDecodeError) as error:
        raise InputError(
            f"{folder} does not hold a readable run ({error}). Restore it, or run again."
        ) from None
    return Record(tables, run)


def options(settings: Mapping[str, Any]) -> list[str]:
    """The `-p` options that give these settings."""
    return [part for key, value in settings.items() for part in ("-p", key, as_argument(value))]


def as_argument(value: Any) -> str:
    """A value as the command line takes it."""
    return ",".join(map(str, value)) if isinstance(value, list) else str(value)


def _commit() -> str | None:
    """The checkout's commit, marked if the code has changed since; None in an installed wheel."""
    if not (sources() / ".git").exists() or not shutil.which("git"):
        return None
    commit, changes = (
        subprocess.run(
            ["git", *command], cwd=sources(), capture_output=True, text=True
        ).stdout.strip()
        for command in (["rev-parse", "HEAD"], ["status", "--porcelain", "semres"])
    )
    return commit + "+changes" * bool(changes) if commit else None
