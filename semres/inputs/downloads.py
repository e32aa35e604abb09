"""Checksummed downloads. Each part of a data set appears under its own name whole, or not at all."""

import os
import tarfile
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

import pooch
import requests
from tqdm import tqdm

from semres.errors import InputError
from semres.inputs.datasets import DataSet, Download


def fetch(data: DataSet) -> Path:
    """Download the parts of a data set that are not there, and return where it is."""
    missing, sources = data.missing(), data.sources
    if missing and not sources:
        raise InputError(
            f"There is no download for the {data.what}. The guide's page on data says where to get "
            f"them; they belong at {', '.join(map(str, missing))}."
        )
    pooch.get_logger().setLevel("WARNING")
    is_many = len(missing) > 1
    for target in tqdm(missing, unit="file", disable=None if is_many else True):
        _fetch_part(sources[target], target, shows_progress=not is_many)
    return Path(os.path.commonpath(data.paths))


def _fetch_part(source: Download, target: Path, shows_progress: bool) -> None:
    if source.folder and not hasattr(tarfile, "data_filter"):
        raise InputError(
            "Unpacking an archive safely needs Python 3.11.4 or later. Upgrade Python, or put the "
            f"folder {source.folder} of {source.url} at {target}."
        )
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".download-", dir=target.parent) as scratch:
            download = partial(_download, shows_progress)
            fetched = Path(
                pooch.retrieve(source.url, source.checksum, "file", scratch, downloader=download)
            )
            if source.folder:
                fetched = _extract(
                    fetched, PurePosixPath(source.folder), Path(scratch, "extracted")
                )
            fetched.rename(target)
    except (OSError, ValueError, tarfile.TarError) as error:  # a wrong checksum is a ValueError
        raise InputError(
            f"Could not fetch {source.url}: {error}\nNothing was kept of it. Try again, which "
            f"fetches only what is missing, or put the data at {target}."
        ) from None


def _download(shows_progress: bool, url: str, file: str, _pooch: object) -> None:
    """Save a public file. Pooch's own downloader would send it any default password in ~/.netrc."""
    with requests.Session() as session, Path(file).open("wb") as stream:
        session.auth = lambda request: request
        session.rebuild_auth = lambda *_: None  # type: ignore[method-assign]  # after a redirect
        response = session.get(url, stream=True, timeout=30)
        response.raise_for_status()
        size = int(response.headers.get("Content-Length", 0))
        hidden = None if shows_progress else True
        with tqdm(total=size, unit="B", unit_scale=True, disable=hidden) as progress:
            for chunk in response.iter_content(2**16):
                progress.update(stream.write(chunk))


def _extract(archive: Path, folder: PurePosixPath, into: Path) -> Path:
    """Unpack what is below `folder`. The data filter refuses whatever leads outside `into`."""
    with tarfile.open(archive) as tar:
        for member in tar:
            path = PurePosixPath(member.name)
            if member.isdir() or not path.is_relative_to(folder):
                continue
            try:
                tar.extract(member.replace(name=str(path.relative_to(folder))), into, filter="data")
            except tarfile.FilterError:
                raise ValueError(f"the archive has the unsafe entry {member.name!r}") from None
    if not into.exists():
        raise ValueError(f"the archive has no files under {folder}")
    return into
