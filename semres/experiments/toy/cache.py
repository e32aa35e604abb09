"""The weights of the runs that two chapters use, trained once and kept in the user's cache.

The files are disposable: one that is missing or damaged is trained again.
"""

from contextlib import ExitStack, suppress
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from filelock import FileLock

from semres.experiments.toy import runs
from semres.experiments.toy.recipe import LOSSES, Recipe, Weights
from semres.files import atomically, digest, fingerprint
from semres.paths import PACKAGE, cache_home

FORMAT = 1  # part of each file's name, so a file in another format is never found
MOST_FILES = 3  # of 30 MB each, at the paper's size
_CODE = (
    "experiments/toy/network.py",
    "experiments/toy/recipe.py",
    "experiments/toy/runs.py",
    "scoring/spaces.py",
)


def shared_weights(seeds: int, epochs: int, recipe: Recipe, device: str) -> Weights:
    """The weights under all of `LOSSES`, as (epoch, loss, seed, stimulus, latent).

    A process that asks while another trains waits for that result.
    """
    path = _path(seeds, epochs, recipe, device)
    with ExitStack() as held:
        with suppress(OSError):  # a cache that cannot be written costs time, and nothing else
            path.parent.mkdir(parents=True, exist_ok=True)
            held.enter_context(FileLock(path.with_suffix(".lock")))
        weights = _read(path)
        if weights is None:
            weights = np.concatenate(
                list(runs.training(LOSSES, range(seeds), epochs, recipe, device))
            )
            with suppress(OSError):
                _write(path, weights)
    return weights


def _path(seeds: int, epochs: int, recipe: Recipe, device: str) -> Path:
    """The name covers everything that the weights depend on."""
    if device != "cpu":
        from semres.models.devices import choose_device

        device = choose_device(device).type
    code = [fingerprint(PACKAGE / name) for name in _CODE]
    key = [FORMAT, seeds, epochs, asdict(recipe), device, code, version("torch"), version("numpy")]
    return cache_home() / "toy" / f"{digest(key, 20)}.npz"


def _read(path: Path) -> Weights | None:
    """None if the file is absent or damaged. The archive's checksum catches changed bytes."""
    try:
        with path.open("rb") as stream, np.load(stream) as archive:
            return archive["weights"]
    except (OSError, EOFError, ValueError, KeyError, BadZipFile):
        return None


def _write(path: Path, weights: Weights) -> None:
    with atomically(path) as partial, partial.open("wb") as stream:
        np.savez(stream, weights=weights)
    newest_first = sorted(path.parent.glob("*.npz"), key=lambda file: -file.stat().st_mtime)
    for old in newest_first[MOST_FILES:]:
        old.unlink(missing_ok=True)
        old.with_suffix(".lock").unlink(missing_ok=True)
