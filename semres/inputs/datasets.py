"""The data sets that experiments read, and where under `SEMRES_DATA` they belong."""

from dataclasses import dataclass
from pathlib import Path

from semres.errors import InputError
from semres.files import joint_fingerprint
from semres.paths import data_home


@dataclass(frozen=True)
class Download:
    """One file or, if `folder` is set, that folder of a tar archive."""

    url: str
    checksum: str
    folder: str | None = None


@dataclass(frozen=True)
class DataSet:
    """`parts` are the files and folders that must exist, relative to `SEMRES_DATA`."""

    what: str
    parts: tuple[str, ...]
    download: Download | None = None

    @property
    def paths(self) -> list[Path]:
        """Where the parts belong."""
        return [data_home() / part for part in self.parts]

    def missing(self) -> list[Path]:
        """The parts that are not there."""
        return [path for path in self.paths if not path.exists()]

    def fingerprint(self) -> str:
        """A hash of the names and bytes of all its files."""
        files = (
            f
            for path in self.paths
            for f in ([path] if path.is_file() else path.rglob("[!.]*"))
            if f.is_file()
        )
        return joint_fingerprint(files, data_home())


_PETERSON = (
    "animals",
    "fruits",
    "animals_similarity.csv",
    "fruits_similarity.csv",
    "animals_similarity_batch1.csv",
    "animals_similarity_batch2.csv",
)
DATA_SETS = {
    "birds": DataSet(
        "photographs of CUB-200-2011, 1.15 GB (Wah et al. 2011)",
        ("birds/images",),
        Download(
            "https://data.caltech.edu/records/65de6-vp158/files/CUB_200_2011.tgz",
            "md5:97eceeb196236b17998738112f37df78",
            "CUB_200_2011/images",
        ),
    ),
    "bird-tree": DataSet(
        "phylogeny of 190 of its species (Imageomics Institute)",
        ("birds/cub190.nwk",),
        Download(
            "https://raw.githubusercontent.com/Imageomics/HComPNet/"
            "b960c7dba3243e037b4debbbcc9da92a2538e996/data/phlyogenyCUB/"
            "1_tree-consensus-Hacket-AllSpecies-modified_cub-names_v1.phy",
            "sha256:859c7e1aecc42551c12857ff985a425ed432df3dcdb99cae190ddc5045247f50",
        ),
    ),
    "bird-families": DataSet(
        "families of those species (Barz and Denzler 2020)", ("birds/species.csv",)
    ),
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
