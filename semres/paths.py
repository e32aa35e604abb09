"""Where the book's sources, the user's data sets and the caches are."""

import os
from pathlib import Path

from platformdirs import user_cache_path

PACKAGE = Path(__file__).resolve().parent


def sources() -> Path:
    """The folder that holds `book/`, `notebooks/` and `data/`, in a wheel or in a checkout."""
    packaged = PACKAGE / "_sources"
    return packaged if packaged.is_dir() else PACKAGE.parent


def cache_home() -> Path:
    """This user's cache folder for semres."""
    return user_cache_path("semres")


def data_home() -> Path:
    """Where data sets are looked for: `SEMRES_DATA`, or else the user's cache folder."""
    return Path(os.environ.get("SEMRES_DATA") or cache_home() / "data").expanduser().resolve()
