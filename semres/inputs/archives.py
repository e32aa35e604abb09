"""The arrays of npy, npz, mat and safetensors files, by name. Nothing is ever unpickled."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from semres.errors import InputError
from semres.inputs.formats import pickle_error

# An entry that cannot be read stands as its refusal, which matters only if the entry is needed.
Entries: TypeAlias = dict[str, "NDArray[Any] | InputError"]
_AS_FLOAT32 = "Convert it to float32 before saving it, with .float() or .astype('float32')."


def open_archive(path: Path, notes: list[str]) -> Entries:
    """Every entry. A MATLAB struct's fields are named as in MATLAB: models(2).RDM."""
    try:
        if path.suffix.lower() == ".mat":
            return _mat(path)
        if path.suffix.lower() == ".safetensors":
            from safetensors import deserialize

            return {name: _tensor(path, **entry) for name, entry in deserialize(path.read_bytes())}
        return _numpy(path, notes)
    except Exception as error:  # each library has its own errors for a damaged file
        if "Python objects" in str(error):
            raise pickle_error(path) from None
        raise InputError(
            f"{path.name} is damaged, or is not a {path.suffix} file ({type(error).__name__}). "
            "Save it again."
        ) from None


def _numpy(path: Path, notes: list[str]) -> Entries:
    loaded = np.load(path, mmap_mode="r", allow_pickle=False)
    if isinstance(loaded, np.ndarray):
        return {"values": _plain(loaded, path, notes)}
    entries: Entries = {}
    with loaded:
        if {"format", "shape", "data"} <= {*loaded}:
            from scipy.sparse import load_npz

            return {"values": load_npz(path)}
        for name in loaded:
            try:
                entries[name] = _plain(loaded[name], path, notes)
            except ValueError as error:
                if "Object arrays" not in str(error):
                    raise
                entries[name] = pickle_error(path)
    return entries


def _plain(array: NDArray[Any], path: Path, notes: list[str]) -> "NDArray[Any] | InputError":
    """NumPy stores JAX's small floats as raw bytes, and only bfloat16 has two of them."""
    if array.dtype.names:
        return InputError(
            f"{path.name} holds a record array. Convert it with "
            "pandas.DataFrame(array).to_csv('new.csv', index=False)."
        )
    if array.dtype == "V2":
        notes.append(f"{path.name} holds raw pairs of bytes, which were read as bfloat16.")
        return _from_bfloat16(array.view("<u2"))
    if array.dtype.kind == "V":
        return InputError(f"{path.name} holds raw bytes, such as float8. {_AS_FLOAT32}")
    return array


def _from_bfloat16(bits: NDArray[np.uint16]) -> NDArray[np.float32]:
    """A bfloat16 is the upper half of a float32; NumPy has no such type."""
    return (bits.astype("<u4") << 16).view("<f4")


def _tensor(path: Path, dtype: str, shape: list[int], data: bytes) -> "NDArray[Any] | InputError":
    """One entry of a safetensors file, without torch."""
    if dtype == "BF16":
        return _from_bfloat16(np.frombuffer(data, "<u2")).reshape(shape)
    if dtype.partition("_")[0] in ("F8", "F6", "F4"):
        return InputError(f"{path.name} holds float{dtype[1]} ({dtype}). {_AS_FLOAT32}")
    code = "?" if dtype == "BOOL" else f"<{dtype[0].lower()}{int(dtype[1:]) // 8}"
    return np.frombuffer(data, code).reshape(shape)


def _mat(path: Path) -> Entries:
    from scipy.io import loadmat

    variables = {name: value for name, value in loadmat(path).items() if not name.startswith("__")}
    return dict(entry for name, value in variables.items() for entry in _fields(name, value, path))


def _fields(name: str, value: Any, path: Path) -> Iterator[tuple[str, "NDArray[Any] | InputError"]]:
    """A MATLAB variable, or all the arrays inside it if it is a struct or a cell of matrices."""
    from scipy.io.matlab import MatlabOpaque

    if isinstance(value, MatlabOpaque):
        own_name, _, kind = (
            part.decode() if isinstance(part, bytes) else part for part in value[0].item()[:3]
        )
        name = own_name or name
        convert = "table2array" if kind == "table" else "cellstr"
        yield (
            name,
            InputError(
                f"{path.name} holds {name!r} as a MATLAB {kind}, which only MATLAB can read. Save "
                f"{convert}({name}) in its place."
            ),
        )
    elif value.dtype.names:
        for number, record in enumerate(value.ravel(), 1):
            prefix = f"{name}({number})" if value.size > 1 else name
            for field in value.dtype.names:
                yield from _fields(f"{prefix}.{field}", record[field], path)
    elif value.dtype.kind == "O" and any(np.size(cell) > 1 for cell in value.ravel()):
        for number, cell in enumerate(value.ravel(), 1):
            yield from _fields(f"{name}{{{number}}}", cell, path)
    else:
        yield name, value
