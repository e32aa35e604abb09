"""The parts of an unfinished experiment and the tables of a finished one, kept for a later attempt.

They are kept apart from the notebook's run, so that mending its analysis or a figure loses neither.
"""

import json
import re
import shutil
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from importlib.metadata import PackageNotFoundError
from pathlib import Path

from semres.checkpoints import Checkpoints
from semres.errors import InputError, listing
from semres.files import digest, fingerprint, read_or_discard, write_atomically
from semres_book.publishing import PACKAGES, records
from semres_book.publishing.dependencies import Dependencies, Inputs, revised, stamps_as_read
from semres_book.publishing.kernel import watching

CHECKPOINTS = "checkpoints"  # their folder, in the cache or else in a notebook's `out`
HOME = "SEMRES_CHECKPOINTS"  # the environment variable by which the pipeline names that folder
# The folders and files that change no table.
_PRESENTING = re.compile(r"^(publishing|plots|cli)$|(figures|evidence)\.py$")


def run_once(
    home: Path, key: object, inputs: Inputs, experiment: Callable[[Checkpoints], records.Record]
) -> Path:
    """Run what is left of an experiment, and return the folder of its stored run.

    `key` tells it from the other experiments in `home`. Work is reused only while the experiment's
    code, its data and its models are unchanged.
    """
    contents = inputs.contents()
    folder = home.resolve() / digest([key, contents], 20)
    finished = folder / "finished"
    manifest = folder / "finished.json"
    if _is_current(finished, manifest, inputs):
        print(f"Reusing the finished experiment in {finished}", file=sys.stderr)
        return finished

    modules = sorted(path for package in PACKAGES for path in package.rglob("*.py"))
    code = [fingerprint(path) for path in modules if _computes(path)]
    checkpoints = _checkpoints(folder / "parts" / digest(code, 20), inputs)
    start = time.time()
    opened: list[str] = []
    with watching(inputs.watched(), opened.append):
        record = experiment(checkpoints)
    used = {*map(Path, opened), *_imported_files()}
    used = {path for path in used if _computes(path) and not path.is_relative_to(folder)}

    manifest.unlink(missing_ok=True)
    records.write(finished, record.tables, record.run)
    dependencies = Dependencies(stamps_as_read(used, start), contents, inputs.revisions())
    write_atomically(manifest, json.dumps(asdict(dependencies), indent=1))
    shutil.rmtree(folder / "parts", ignore_errors=True)
    return finished


def _is_current(finished: Path, manifest: Path, inputs: Inputs) -> bool:
    with suppress(OSError, ValueError, TypeError, KeyError, AttributeError, PackageNotFoundError):
        dependencies = Dependencies(**json.loads(manifest.read_bytes()))
        packages = records.read(finished).run["packages"]
        return records.versions(packages) == packages and dependencies.are_unchanged(inputs)
    return False


def _checkpoints(folder: Path, inputs: Inputs) -> Checkpoints:
    """Checkpoints that never mix two revisions of a model.

    A revision cannot be in the folder's name, since a run may itself download or update the model.
    So the folder holds a note of the revisions, which is compared whenever a part is used.
    """
    note = folder / "revisions"
    earlier = read_or_discard(note, lambda path: dict(json.loads(path.read_bytes()))) or {}
    if revised(earlier, inputs.revisions()):
        shutil.rmtree(folder)
    if not any(path != note for path in folder.glob("*")):
        earlier = {}
    noted: dict[str, str] = {}

    def check() -> None:
        now = inputs.revisions()
        if changed := revised(earlier, now):
            raise InputError(
                f"The model {listing(changed)} has been updated since this run was begun. Run it "
                "again, and it will start afresh."
            )
        if now != noted:
            noted.update(now)
            write_atomically(note, json.dumps(earlier | noted))

    return Checkpoints(folder, check)


def _imported_files() -> list[Path]:
    """The source files of the loaded modules of both packages."""
    names = {package.name for package in PACKAGES}
    modules = [module for name, module in [*sys.modules.items()] if name.split(".")[0] in names]
    return [Path(file) for module in modules if (file := vars(module).get("__file__"))]


def _computes(path: Path) -> bool:
    """Whether this file could change an experiment's tables."""
    inside = [path.relative_to(package) for package in PACKAGES if path.is_relative_to(package)]
    return not any(_PRESENTING.search(part) for one in inside for part in one.parts)
