"""Files and folders that appear whole or not at all."""

import ctypes
import hashlib
import json
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

_AT_FDCWD, _RENAME_EXCHANGE = -100, 2


@contextmanager
def atomically(path: Path) -> Iterator[Path]:
    """A file to write beside `path`, which is renamed to it if all goes well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_atomically(path: Path, content: str | bytes) -> None:
    """Write a whole file through `atomically`."""
    with atomically(path) as partial:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)


def replace_folder(new: Path, target: Path) -> None:
    """Move `new` to `target`, which on Linux is never missing or half written meanwhile.

    Elsewhere it takes two renames; a kill between them leaves the old folder whole beside `new`.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    if not target.exists():
        new.rename(target)
    elif _exchange(new, target):
        shutil.rmtree(new)
    else:
        old = new.with_name(f"{new.name}.previous")
        shutil.rmtree(old, ignore_errors=True)
        target.rename(old)
        new.rename(target)
        shutil.rmtree(old)


def copy_folder(source: Path, target: Path) -> None:
    """Replace `target` with a copy of `source`."""
    partial = target.with_name(f".{target.name}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    shutil.copytree(source, partial)
    replace_folder(partial, target)


def fingerprint(path: Path) -> str:
    """A hash of a file's bytes or of a folder's list of names; "absent" if there is neither."""
    if path.is_dir():
        listed = sorted(entry.name for entry in path.iterdir() if entry.name != "__pycache__")
        return hashlib.sha256(os.fsencode("/".join(listed))).hexdigest()
    if not path.is_file():
        return "absent"
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def joint_fingerprint(files: Iterable[Path], root: Path) -> str:
    """A hash of the bytes of these files, and of their names below `root`."""
    lines = (f"{file.relative_to(root).as_posix()} {fingerprint(file)}" for file in sorted(files))
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()


def digest(key: object, length: int) -> str:
    """A file or folder name for whatever the JSON-able `key` describes."""
    return hashlib.sha256(json.dumps(key, sort_keys=True).encode()).hexdigest()[:length]


def _exchange(first: Path, second: Path) -> bool:
    rename = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    paths = _AT_FDCWD, os.fsencode(first), _AT_FDCWD, os.fsencode(second)
    return rename is not None and rename(*paths, _RENAME_EXCHANGE) == 0
