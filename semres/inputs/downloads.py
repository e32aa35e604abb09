"""Checksummed downloads. A data set appears under its own name whole, or not at all."""

import shutil
import tarfile
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

import pooch

from semres.errors import InputError
from semres.inputs.datasets import DataSet


def fetch(data: DataSet) -> Path:
    """Download a data set unless it is there, and return where it is."""
    target, source = data.paths[0], data.download
    if not data.missing():
        return target
    if source is None:
        raise InputError(
            f"There is no download for the {data.what}. The guide's page on data says where to get "
            f"them; they belong at {', '.join(map(str, data.missing()))}."
        )
    pooch.get_logger().setLevel("WARNING")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".download-", dir=target.parent) as scratch:
            made = Path(
                pooch.retrieve(source.url, source.checksum, "file", scratch, progressbar=True)
            )
            if source.folder:
                made = _extract(made, PurePosixPath(source.folder), Path(scratch, "extracted"))
            made.rename(target)
    except (OSError, ValueError, tarfile.TarError) as error:  # a wrong checksum is a ValueError
        raise InputError(
            f"Could not fetch {source.url}: {error}\nNothing was kept. Try again, or put the data at {target}."
        ) from None
    return target


def _extract(archive: Path, folder: PurePosixPath, into: Path) -> Path:
    """Copy out the plain files below `folder`. Links, and paths that lead outside, are refused."""
    with tarfile.open(archive) as tar:
        for member in tar:
            path = PurePosixPath(member.name)
            if member.isdir() or not path.is_relative_to(folder):
                continue
            target = into / path.relative_to(folder)
            content = tar.extractfile(member) if member.isfile() else None
            if content is None or not target.resolve().is_relative_to(into.resolve()):
                raise ValueError(f"the archive has the unsafe entry {member.name!r}")
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("wb") as stream:
                shutil.copyfileobj(content, stream)
    if not into.exists():
        raise ValueError(f"the archive has no files under {folder}")
    return into
