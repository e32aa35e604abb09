"""Binary files of arrays: npy, npz, mat and safetensors. Nothing is ever unpickled."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from semres.checks import as_array
from semres.errors import InputError, listing, unknown
from semres.inputs.table import LABEL_NAMES, Table, clean
from semres.labels import as_label

SUFFIXES = (".npy", ".npz", ".mat", ".safetensors")
PICKLES = (".pkl", ".pickle", ".pt", ".pth", ".joblib")


def pickle_error(path: Path) -> InputError:
    """The refusal of a file that only unpickling could read."""
    return InputError(
        f"{path.name} holds pickled Python objects, and loading those can run code. Save plain "
        "arrays instead: numpy.savez(file, values=values.astype(float), labels=labels.astype(str))."
    )


def read_arrays(path: Path, key: str | None, role: str) -> Table:
    """The array that `key` or `role` names, or else the only one, with its labels if any."""
    with path.open("rb") as stream:
        start = stream.read(128)
    if path.suffix.lower() in (".npy", ".npz") and start.startswith(b"\x80"):
        raise pickle_error(path)
    if start.startswith((b"MATLAB 7.3", b"\x89HDF")):
        raise InputError(f"{path.name} is in MATLAB's HDF5 format. Save it with save(..., '-v7').")
    try:
        return _choose(_open(path), path, key, role)
    except InputError:
        raise
    except Exception as error:  # each library has its own errors for a damaged file
        if "Object arrays" in str(error) or "Python objects" in str(error):
            raise pickle_error(path) from None
        raise InputError(
            f"{path.name} is damaged, or is not a {path.suffix} file ({type(error).__name__}). Save it again."
        ) from None


def _open(path: Path) -> Mapping[str, NDArray[Any]]:
    suffix = path.suffix.lower()
    if suffix == ".mat":
        from scipy.io import loadmat

        return {name: value for name, value in loadmat(path).items() if not name.startswith("__")}
    if suffix == ".safetensors":
        from safetensors import deserialize

        return {name: _tensor(**tensor) for name, tensor in deserialize(path.read_bytes())}
    loaded = np.load(path, mmap_mode="r", allow_pickle=False)
    if isinstance(loaded, np.ndarray):
        return {"values": loaded}
    with loaded:
        return dict(loaded)


def _tensor(dtype: str, shape: list[int], data: bytes) -> NDArray[Any]:
    """One entry of a safetensors file, without torch."""
    if dtype == "BF16":  # the upper half of a float32; NumPy has no such type
        return (np.frombuffer(data, "<u2").astype("<u4") << 16).view("<f4").reshape(shape)
    code = "?" if dtype == "BOOL" else f"<{dtype[0].lower()}{int(dtype[1:]) // 8}"
    return np.frombuffer(data, code).reshape(shape)


def _choose(arrays: Mapping[str, NDArray[Any]], path: Path, key: str | None, role: str) -> Table:
    label_keys = _label_keys(arrays, key)
    if key is None:
        key = _values_key(arrays, label_keys, path, role)
    elif key not in arrays:
        raise unknown(f"array of {path.name}", key, arrays)
    if len(label_keys) > 1:
        if "labels" not in label_keys:
            raise InputError(
                f"{path.name} has several lists of labels: {listing(label_keys)}. Name one 'labels'."
            )
        label_keys = ["labels"]
    table = Table(path.name, as_array(arrays[key], path.name))
    if label_keys:
        # MATLAB nests each text of a cell array in an array of its own.
        entries = [np.ravel(entry) for entry in arrays[label_keys[0]].ravel()]
        table.rows = [clean(as_label(entry[0])) if entry.size else "" for entry in entries]
    return table


def _label_keys(arrays: Mapping[str, NDArray[Any]], key: str | None) -> list[str]:
    """The arrays with a name such as "labels" or, if there are none, those that hold text."""
    return [name for name in arrays if name.lower() in LABEL_NAMES and name != key] or [
        name
        for name, array in arrays.items()
        if array.dtype.kind in "USO" and max(array.shape, default=0) > 1
    ]


def _values_key(
    arrays: Mapping[str, NDArray[Any]], label_keys: list[str], path: Path, role: str
) -> str:
    """The array that is named after its role, such as "embeddings", or else the only one."""
    data = [
        name
        for name, array in arrays.items()
        if name not in label_keys and np.prod(array.shape) > 1
    ]
    candidates = [name for name in data if name.lower().rstrip("s") == role.rstrip("s")] or data
    if len(candidates) != 1:
        advice = f"Choose one, as in {path.name}:{data[0]}." if data else "None holds numbers."
        raise InputError(f"{path.name} has the arrays {listing(arrays)}. {advice}")
    return candidates[0]
