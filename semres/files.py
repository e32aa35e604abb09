"""Files and folders that appear whole or not at all, and fingerprints of their contents."""

import ctypes
import errno
import hashlib
import json
import os
import shutil
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

MARK = ".built-by-semres"  # in a published folder, it lists the files that semres made there
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)
_AT_FDCWD = -100
_RENAME_EXCHANGE = 2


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


def read_or_discard(path: Path | None, read: Callable[[Path], T]) -> T | None:
    """`read(path)`, for a file that can be made again; None if it is absent or damaged.

    A damaged file is removed, with a line on standard error.

    >>> read_or_discard(Path("no such checkpoint"), Path.read_text) is None
    True
    """
    if path is None or not path.exists():
        return None
    try:
        return read(path)
    except (MemoryError, PermissionError):  # the file may be sound
        raise
    except Exception:  # the readers of NumPy, pandas and torch raise many types
        print(f"{path} is damaged, and will be computed again.", file=sys.stderr)
        path.unlink(missing_ok=True)
        return None


def raise_if_unwritable(log: str, folder: Path) -> None:
    """Raise here the OSError of a full or read-only disk, if another process has logged one."""
    for number in NO_ROOM:
        if f"[Errno {number}]" in log:
            raise OSError(number, os.strerror(number), str(folder))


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


@contextmanager
def replacing(target: Path, made_before: Collection[str]) -> Iterator[Path]:
    """An empty folder to fill, which takes the place of `target` if all goes well.

    Of what `target` holds, only the files `made_before` (paths below it) go. The rest is a user's,
    and stays unless a new file has its name.
    """
    target = target.resolve()
    partial = target.with_name(f".{target.name}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    try:
        yield partial
        if target.exists():
            _carry_over(target, partial, {target / name for name in made_before})
    except BaseException:
        shutil.rmtree(partial, ignore_errors=True)
        raise
    replace_folder(partial, target)


def publish_folder(source: Path, target: Path) -> None:
    """Put a copy of the files of `source` in place of those last published in `target`."""
    with replacing(target, _published(target)) as partial:
        shutil.copytree(source, partial, dirs_exist_ok=True)
        (partial / MARK).write_text(json.dumps(fingerprints(partial), indent=1), encoding="utf-8")


def unpublish_folder(target: Path) -> None:
    """Remove the files that `publish_folder` put in `target`, and the folder if that empties it."""
    if (target / MARK).is_file():
        with replacing(target, _published(target)):
            pass
        if not target.is_symlink() and not any(target.iterdir()):
            target.rmdir()


def fingerprints(folder: Path) -> dict[str, str]:
    """The fingerprint of each file below a folder, by its relative path."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {file.relative_to(folder).as_posix(): fingerprint(file) for file in files}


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


def _published(folder: Path) -> list[str]:
    """The files that semres made here and that nobody has edited since."""
    try:
        listed = json.loads((folder / MARK).read_bytes()).items()
    except (OSError, ValueError, AttributeError):
        listed = []
    return [MARK, *(name for name, made in listed if fingerprint(folder / name) == made)]


def _carry_over(old: Path, new: Path, dropped: Collection[Path]) -> None:
    """Give `new` whatever `old` has and it lacks, but for the `dropped` files."""
    for entry in old.iterdir():
        place = new / entry.name
        if entry.is_dir() and not entry.is_symlink():
            place.mkdir(exist_ok=True)
            _carry_over(entry, place, dropped)
            if any(entry.iterdir()) and not any(place.iterdir()):
                place.rmdir()
        elif entry not in dropped and not place.exists():
            try:
                os.link(entry, place, follow_symlinks=False)
            except (OSError, NotImplementedError):  # a file system without hard links
                shutil.copy2(entry, place, follow_symlinks=False)


def _exchange(first: Path, second: Path) -> bool:
    """Swap two folders in one step, where the system can."""
    rename = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    paths = _AT_FDCWD, os.fsencode(first), _AT_FDCWD, os.fsencode(second)
    return rename is not None and rename(*paths, _RENAME_EXCHANGE) == 0
