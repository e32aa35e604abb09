"""Formats that are not read: what each is called, and how to convert it."""

from pathlib import Path

from semres.errors import InputError

_ARRAYS = "numpy.savez('new.npz', values=values.astype(float), labels=labels.astype(str))"
_RDMS = "rsatoolbox's RDMs with rdms.to_df().to_csv('new.csv')"
_PICKLE = (
    "holds pickled Python objects, and loading those can run code. Save plain arrays with "
    f"{_ARRAYS}, a DataFrame with .to_csv('new.csv'), and {_RDMS}."
)
_TORCH = (
    "holds pickled PyTorch objects, and loading those can run code. Save the tensor with "
    "numpy.save('new.npy', tensor.detach().cpu().float().numpy())."
)
_HDF5 = (
    "is an HDF5 file. Save one array with numpy.save('new.npy', h5py.File(file)[name][()]), or "
    f"{_RDMS}."
)
_R = "is in R's own format. In R, save the table with write.csv(as.matrix(x), 'new.csv')."
_SPREADSHEET = "is a spreadsheet in a format that is not read. Save it as xlsx or CSV."
_PACKED = "is compressed. Unpack it, and give the file that it holds."


def _through_pandas(name: str, call: str) -> str:
    return f"is {name} file. Convert it with pandas.{call}.to_csv('new.csv')."


_PARQUET = _through_pandas("a Parquet", "read_parquet(file)")
_FEATHER = _through_pandas("a Feather (Arrow)", "read_feather(file)")
_BY_SUFFIX = {
    ".pkl .pickle .joblib": _PICKLE,
    ".pt .pth .ckpt": _TORCH,
    ".h5 .hdf5 .hdf .h5ad .nwb": _HDF5,
    ".rds .rda .rdata": _R,
    ".xls .xlsb .ods .numbers": _SPREADSHEET,
    ".gz .bz2 .xz .zip .tar .tgz .7z .zst": _PACKED,
    ".parquet": _PARQUET,
    ".feather .arrow": _FEATHER,
    ".json": _through_pandas("a JSON", "read_json(file)"),
    ".jsonl .ndjson": _through_pandas("a JSON Lines", "read_json(file, lines=True)"),
    ".dta": _through_pandas("a Stata", "read_stata(file)"),
    ".sav": "is an SPSS file. Export it as CSV.",
    ".mtx": "is a Matrix Market file. Convert it with "
    "numpy.save('new.npy', scipy.sparse.coo_array(scipy.io.mmread(file)).toarray()).",
    ".nii": "is a NIfTI image. Save a table with a row for each item and a column for each voxel.",
    ".bin": "is a binary file. If it holds word2vec vectors, save them as text, with gensim's "
    "save_word2vec_format('new.txt', binary=False).",
    ".pdf .doc .docx .rtf .html": "is a document. Copy its table into a spreadsheet, and save that.",
}
_BY_FIRST_BYTES = {
    (b"MATLAB 7.3",): "is in MATLAB's HDF5 format. Save it with save(..., '-v7').",
    (b"\x89HDF",): _HDF5,
    (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"): _PICKLE,
    (b"PAR1\x15",): _PARQUET,
    (b"ARROW1\0", b"FEA1\0"): _FEATHER,
    (b"RDX2\n", b"RDX3\n"): _R,
    (b"\xd0\xcf\x11\xe0",): _SPREADSHEET,
    (b"\x1f\x8b\x08", b"\xfd7zXZ"): _PACKED,
    (b"SQLite format 3",): "is an SQLite database. Export the table as CSV.",
}


def first_bytes(path: Path) -> bytes:
    """The start of a file."""
    try:
        with path.open("rb") as stream:
            return stream.read(128)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def require_readable(path: Path) -> None:
    """Refuse a file whose name or first bytes show a format that is not read."""
    start, suffix = first_bytes(path), path.suffix.lower()
    faults = [fault for suffixes, fault in _BY_SUFFIX.items() if suffix in suffixes.split()]
    if suffix != ".safetensors":  # which begins with a length, and so with any bytes
        faults += [fault for marks, fault in _BY_FIRST_BYTES.items() if start.startswith(marks)]
    if faults:
        raise InputError(f"{path.name} {faults[0]}")
    if not start:
        raise InputError(f"{path.name} is empty.")


def pickle_error(path: Path) -> InputError:
    """The refusal of a file that only unpickling could read."""
    return InputError(f"{path.name} {_PICKLE}")
