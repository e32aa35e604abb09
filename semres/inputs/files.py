"""Finding a file, decoding its text, and naming the formats that are not read."""

import importlib.util
import re
from pathlib import Path

from semres.errors import InputError
from semres.inputs.table import FilePath

PICKLE = (
    "holds pickled Python objects, and loading those can run code. Save plain arrays with "
    "numpy.savez('new.npz', values=values.astype(float), labels=labels.astype(str)), a DataFrame "
    "with .to_csv('new.csv'), and rsatoolbox's RDMs with rdms.to_df().to_csv('new.csv')."
)


def _through_pandas(name: str, call: str) -> str:
    return f"is {name} file. Convert it with pandas.{call}.to_parquet('new.parquet')."


# The extensions of each format that is not read, its first bytes, and what to do about it.
_UNREAD: list[tuple[str, tuple[bytes, ...], str]] = [
    (".pkl .pickle .joblib", (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"), PICKLE),
    ("", (b"MATLAB 7.3",), "is in MATLAB's HDF5 format. Save it with save(..., '-v7')."),
    ("", (b"\x89HDF",), "is an HDF5 file. Give it the extension .h5."),
    ("", (b"PAR1\x15",), "is a Parquet file. Give it the extension .parquet."),
    (
        ".nc",
        (b"CDF\x01", b"CDF\x02"),
        "is a NetCDF file. Convert it with xarray.open_dataarray(file).to_pandas().to_csv('new.csv').",
    ),
    (
        ".rds .rda .rdata",
        (b"RDX2\n", b"RDX3\n"),
        "is in R's own format. In R, save the table with write.csv(as.matrix(x), 'new.csv').",
    ),
    (".xls .xlsb .ods .numbers", (b"\xd0\xcf\x11\xe0",), "is a spreadsheet. Save it as xlsx."),
    (".gz .bz2 .xz .zip .tar .tgz .7z .zst", (b"\x1f\x8b\x08",), "is compressed. Unpack it."),
    (".feather .arrow", (b"ARROW1\0",), _through_pandas("a Feather", "read_feather(file)")),
    (".json", (), _through_pandas("a JSON", "read_json(file)")),
    (".jsonl .ndjson", (), _through_pandas("a JSON Lines", "read_json(file, lines=True)")),
    (".dta", (), _through_pandas("a Stata", "read_stata(file)")),
    (".sav .sqlite", (b"SQLite format 3",), "is an SPSS or SQLite file. Export it as CSV."),
    (
        ".mtx",
        (),
        "is a Matrix Market file. Convert it with "
        "numpy.save('new.npy', scipy.sparse.coo_array(scipy.io.mmread(file)).toarray()).",
    ),
    (
        ".nii",
        (),
        "is a NIfTI image. Save a table with a row for each item, a column for each voxel.",
    ),
    (".bin", (), "is a binary file. Save word2vec's vectors as text, with binary=False."),
    (".pdf .doc .docx .rtf .html", (), "is a document. Copy its table into a spreadsheet."),
]


def resolve_path_and_key(source: FilePath) -> tuple[Path, str | None]:
    """A file's path, and the array or sheet that a trailing `:name` picks out of it."""
    path, key = Path(source).expanduser(), None
    if not path.exists() and (parts := re.fullmatch(r"(..+):(.+)", str(source))):
        path, key = Path(parts[1]).expanduser(), parts[2]
    if path.is_dir():
        raise InputError(f"{source} is a folder. Give a file.")
    if not path.exists():
        raise InputError(f"There is no file {source}. Check the path.")
    if not first_bytes(path):
        raise InputError(f"{path.name} is empty.")
    return path, key


def first_bytes(path: Path) -> bytes:
    """The start of a file."""
    try:
        with path.open("rb") as stream:
            return stream.read(128)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def require_known_format(path: Path) -> None:
    """Refuse a file whose extension or first bytes show a format that is not read."""
    start = first_bytes(path)
    faults = [fault for suffixes, _, fault in _UNREAD if path.suffix.lower() in suffixes.split()]
    faults += [fault for _, marks, fault in _UNREAD if start.startswith(marks)]
    if faults:
        raise InputError(f"{path.name} {faults[0]}")


def require_library(library: str, path: Path) -> None:
    """Say what to add to the light install."""
    if importlib.util.find_spec(library) is None:
        raise InputError(f"Reading {path.name} needs {library}. Run: pip install {library}")


def damaged(path: Path, error: Exception) -> InputError:
    """The refusal of a file that its library could not open."""
    require_known_format(path)
    return InputError(
        f"{path.name} is damaged, or is not a {path.suffix} file ({type(error).__name__}). "
        "Save it again."
    )


def read_text(path: Path, notes: list[str]) -> str:
    """A file's text, in which every line ends with a line feed."""
    from bs4 import UnicodeDammit

    require_known_format(path)
    decoded = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"])
    text = decoded.unicode_markup or ""
    if re.search("[\x00-\x08\ufffd]", text[:4000]):
        raise InputError(f"{path.name} is not text in a known encoding. Save it as UTF-8.")
    if not str(decoded.original_encoding).startswith("utf"):
        notes.append(f"{path.name} is not UTF-8, and was read as {decoded.original_encoding}.")
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
