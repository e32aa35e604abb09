"""The data sets that experiments read, and where under `SEMRES_DATA` they belong."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from semres.errors import InputError
from semres.files import fingerprint
from semres.paths import data_home


@dataclass(frozen=True)
class DataSet:
    """`parts` are the files and folders that must exist, relative to `SEMRES_DATA`."""

    what: str
    parts: tuple[str, ...]

    @property
    def paths(self) -> list[Path]:
        """Where the parts belong."""
        return [data_home() / part for part in self.parts]

    def missing(self) -> list[Path]:
        """The parts that are not there."""
        return [path for path in self.paths if not path.exists()]

    def fingerprint(self) -> str:
        """A hash of the names and bytes of all its files."""
        files = sorted(
            f
            for path in self.paths
            for f in ([path] if path.is_file() else path.rglob("[!.]*"))
            if f.is_file()
        )
        lines = (
            f"{file.relative_to(data_home()).as_posix()} {fingerprint(file)}" for file in files
        )
        return hashlib.sha256("\n".join(lines).encode()).hexdigest()


_PETERSON = (
    "animals",
    "fruits",
    "animals_similarity.csv",
    "fruits_similarity.csv",
    "animals_similarity_batch1.csv",
    "animals_similarity_batch2.csv",
)
DATA_SETS = {
    "working-memory": DataSet(
        "delayed-estimation trials (van den Berg, Awh and Ma 2014)",
        ("people/vandenberg2014_benchmark.csv",),
    ),
    "ekman": DataSet("colour similarities (Ekman 1954)", ("people/ekman1954_similarity.csv",)),
    "peterson": DataSet(
        "images and similarities (Peterson, Abbott and Griffiths 2018)",
        tuple(f"people/peterson2018/{part}" for part in _PETERSON),
    ),
}


def require(*names: str) -> None:
    """Stop unless these data sets are whole, saying what to put where."""
    lines = [
        f"  {DATA_SETS[name].what}: {path}" for name in names for path in DATA_SETS[name].missing()
    ]
    if lines:
        raise InputError(
            "Data are missing. Put these in place, or point SEMRES_DATA at a folder that has them; "
            "the guide's page on data says where to get each.\n" + "\n".join(lines)
        )
