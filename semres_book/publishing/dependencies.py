"""What a result was made from, and whether any of it has changed since."""

import os
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from semres.files import digest, fingerprint, write_atomically
from semres.models.hub import revision
from semres.paths import cache_home, data_home, sources
from semres_book.publishing import PACKAGES
from semres_book.publishing.parameters import OUT, Parameter

WORK = ".semres"  # the cache, the lock and the stage, inside an output folder
_WEIGHTS = {".safetensors", ".bin", ".pt", ".pth", ".gguf", ".onnx"}
_MOST_HASHED = 1000  # files in a folder; of more, only the names and sizes count
_LARGE = 50_000_000  # bytes; the hash of a larger file is remembered between runs
_SETTLED = 2  # seconds; a file that is newer could change again and keep its times


@dataclass(frozen=True)
class Inputs:
    """What a notebook's parameters point to.

    Attributes
    ----------
    paths
        The values of its `(path)` parameters.
    names
        Its other texts. Any of them may name a model, on this disk or on Hugging Face.
    out
        Where it writes, which is never an input.
    """

    paths: list[Path]
    names: list[str]
    out: Path | None

    @classmethod
    def of(cls, parameters: Mapping[str, Parameter], values: Mapping[str, object]) -> "Inputs":
        """From the declared parameters and their values."""
        paths, names = [], []
        for key, value in values.items():
            elements = value if isinstance(value, list) else [value]
            texts = [text for text in elements if isinstance(text, str) and text]
            if parameters[key].is_path:
                paths += [Path(text).expanduser().resolve() for text in texts]
            elif key != OUT:
                names += texts
        out = Path(str(values[OUT])).resolve() if values.get(OUT) else None
        return cls(paths, names, out)

    def watched(self) -> list[Path]:
        """The places in which a file that the notebook opens becomes a dependency."""
        return [*PACKAGES, sources() / "data", data_home(), *self.paths]

    def contents(self) -> dict[str, str]:
        """A hash of each path and each local model. Compiled code opens weights unwatched."""
        models = [Path(name.rpartition("local-dir:")[2]) for name in self.names]
        return {
            str(path.resolve()): self._content(path)
            for path in [*self.paths, *filter(_is_model, models)]
        }

    def revisions(self) -> dict[str, str]:
        """The commit of each model that is in the Hugging Face cache."""
        return {name: commit for name in self.names if (commit := revision(name))}

    def _content(self, path: Path) -> str:
        if not path.is_dir():
            return stamp(path)
        files = sorted(self._files_below(path.resolve()))
        if len(files) > _MOST_HASHED:
            return digest([(str(file), file.stat().st_size) for file in files], 64)
        return digest([(str(file), stamp(file)) for file in files], 64)

    def _files_below(self, folder: Path) -> Iterator[Path]:
        for entry in folder.iterdir():
            if entry.name.startswith("."):
                continue
            if entry.is_file():
                yield entry
            elif entry.is_dir() and entry != self.out and not (entry / WORK).exists():
                yield from self._files_below(entry)


@dataclass(frozen=True)
class Dependencies:
    """The state of all that a result was made from. It is stored as JSON, by `asdict`."""

    used: dict[str, str]  # the stamp of each file that was opened, and each folder listed
    contents: dict[str, str]
    revisions: dict[str, str]

    def are_unchanged(self, inputs: Inputs) -> bool:
        """Whether the same notebook, with these inputs, would see the same things today."""
        return (
            all(stamp(Path(path)) == seen for path, seen in self.used.items())
            and inputs.contents() == self.contents
            and not revised(self.revisions, inputs.revisions())
        )


def revised(before: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    """The models whose commit has changed. One that has come into the cache, or left it, has not."""
    return [name for name in before.keys() & now.keys() if before[name] != now[name]]


def stamps_as_read(paths: Iterable[Path], start: float) -> dict[str, str]:
    """The stamps of files that were read since `start`. One that changed meanwhile never matches."""
    stamps = {}
    for path in paths:
        is_touched = path.exists() and start <= path.stat().st_mtime <= time.time()
        # A first import touches its folder, by making `__pycache__` there.
        is_code_folder = path.is_dir() and any(map(path.is_relative_to, PACKAGES))
        stamps[str(path)] = "changed" if is_touched and not is_code_folder else stamp(path)
    return stamps


def stamp(path: Path) -> str:
    """As `files.fingerprint`, but a file is hashed again only if the system says it was touched."""
    if not path.is_file():
        return fingerprint(path)
    with path.open("rb") as stream:  # opened in any case, so that a watched notebook depends on it
        state = os.fstat(stream.fileno())
    if time.time() - state.st_ctime < _SETTLED:
        return fingerprint(path)
    times = (state.st_mtime_ns, state.st_ctime_ns)
    return _remembered(path.absolute(), state.st_size, state.st_ino, times)


@lru_cache(maxsize=10_000)
def _remembered(path: Path, size: int, inode: int, times: tuple[int, int]) -> str:
    if size < _LARGE:
        return fingerprint(path)
    note = cache_home() / "fingerprints" / digest([str(path), size, inode, times], 32)
    with suppress(OSError, ValueError):
        if len(known := note.read_text(encoding="ascii")) == 64:
            return known
    hashed = fingerprint(path)
    with suppress(OSError):
        write_atomically(note, hashed)
    return hashed


def _is_model(path: Path) -> bool:
    """Whether this is a file of weights, or a folder that has one or a model's configuration."""
    try:
        files = list(path.iterdir()) if path.is_dir() else [path]
        return any(
            file.is_file() and (file.suffix in _WEIGHTS or file.name == "config.json")
            for file in files
        )
    except (OSError, ValueError):  # a text that cannot be a path
        return False
