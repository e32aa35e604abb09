"""Recorded results: a folder of CSV tables and a `run.json` that says how they were made."""

import gzip
import json
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from shlex import join
from typing import Any

import pandas as pd

from semres.errors import InputError
from semres.files import fingerprint, replacing
from semres.paths import sources
from semres.spreadsheets import without_formulas
from semres_book.experiment import Outcome

FORMAT = 1
_CODE = ("semres", "semres_book", "notebooks")
_GZIP_ABOVE = 200_000  # bytes
_DAMAGE = (OSError, EOFError, ValueError, LookupError, TypeError, AttributeError)
# The libraries whose versions a run records, if it has imported them, by their modules' names.
_LIBRARIES = {
    "semres": "semres",
    "numpy": "numpy",
    "scipy": "scipy",
    "pandas": "pandas",
    "numba": "numba",
    "PIL": "pillow",
    "torch": "torch",
    "torchvision": "torchvision",
    "timm": "timm",
    "transformers": "transformers",
    "dendropy": "DendroPy",
}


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
    used = [package for module, package in _LIBRARIES.items() if module in sys.modules]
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
        "packages": versions(["python", *used]),
    }


def versions(packages: Iterable[str]) -> dict[str, str]:
    """The installed versions of these packages, of which "python" may be one."""
    return {
        package: sys.version.split()[0] if package == "python" else version(package)
        for package in packages
    }


def write(folder: Path, tables: Mapping[str, pd.DataFrame], run: Mapping[str, Any]) -> None:
    """Store a run in place of the folder's last one. It appears whole, and other files stay."""
    with replacing(folder, files_of(folder)) as partial:
        listed = {name: _write_table(partial, name, table) for name, table in tables.items()}
        text = json.dumps({**run, "tables": listed}, indent=2) + "\n"
        (partial / "run.json").write_text(text, encoding="utf-8")


def copy(source: Path, target: Path) -> None:
    """As `write`, with the run that is stored in `source`."""
    with replacing(target, files_of(target)) as partial:
        for name in files_of(source):
            shutil.copyfile(source / name, partial / name)


def files_of(folder: Path) -> list[str]:
    """The names of a stored run's files, as far as its `run.json` can be read."""
    try:
        entries = json.loads((folder / "run.json").read_bytes())["tables"].values()
        return ["run.json", *(Path(entry["file"]).name for entry in entries)]
    except _DAMAGE:
        return ["run.json"]


def _write_table(folder: Path, name: str, table: pd.DataFrame) -> dict[str, object]:
    """Write one table, and return its entry in `run.json`."""
    text = without_formulas(table).to_csv(index=False, float_format="%.8g", lineterminator="\n")
    file = folder / f"{name}.csv"
    content = text.encode()
    if len(content) > _GZIP_ABOVE:
        file = folder / f"{name}.csv.gz"
        content = gzip.compress(content, mtime=0)
    file.write_bytes(content)
    return {
        "file": file.name,
        "sha256": fingerprint(file),
        "text": [column for column in table if not pd.api.types.is_numeric_dtype(table[column])],
        "escaped": True,
    }


def read(folder: Path) -> Record:
    """Open a stored run or sweep. Raises InputError if it is damaged, or newer than this release."""
    with refusing_damage(folder):
        run = json.loads((folder / "run.json").read_text(encoding="utf-8"))
        if run["format"] != FORMAT:
            raise InputError(
                f"{folder} is in format {run['format']}; this semres reads {FORMAT}. Upgrade semres."
            )
        tables = {name: _read_table(folder, entry) for name, entry in run["tables"].items()}
    return Record(tables, run)


@contextmanager
def refusing_damage(folder: Path) -> Iterator[None]:
    """Turn a failure to make sense of a stored run into an InputError that names it."""
    try:
        yield
    except InputError:
        raise
    except _DAMAGE as error:
        reason = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(
            f"{folder / 'run.json'} does not describe a readable run ({reason}). Restore it, or "
            "run again."
        ) from None


def _read_table(folder: Path, entry: Mapping[str, Any]) -> pd.DataFrame:
    path = folder / Path(entry["file"]).name
    if fingerprint(path) != entry["sha256"]:
        raise InputError(
            f"{path} is missing or has changed since the run. Restore it, or run again."
        )
    # Labels such as "null" and "007" stay text.
    table = pd.read_csv(
        path, dtype=dict.fromkeys(entry["text"], str), keep_default_na=False, na_values=[""]
    )
    if entry.get("escaped"):
        for column in entry["text"]:
            table[column] = table[column].str.removeprefix("'")
    return table


def options(settings: Mapping[str, object]) -> list[str]:
    """The `-p` options that give these settings."""
    return [part for key, value in settings.items() for part in ("-p", key, as_argument(value))]


def as_argument(value: object) -> str:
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
        for command in (["rev-parse", "HEAD"], ["status", "--porcelain", *_CODE])
    )
    if not commit:
        return None
    return f"{commit}+changes" if changes else commit
