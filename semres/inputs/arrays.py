"""Files of arrays: which array holds the data, and which the labels. No code in them is run."""

import math
import pickle
import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from semres.checks import as_array
from semres.errors import InputError, listing, unknown
from semres.inputs.files import PICKLE, damaged, first_bytes, require_library, resolve_path_and_key
from semres.inputs.options import NO_LABELS, TableOptions
from semres.inputs.table import FilePath, Labels, Table, clean, is_label_heading, require_size
from semres.labels import as_label, repeated

# Arrays by name. One that cannot be read stands as its refusal, which matters only if it is needed.
Entries: TypeAlias = dict[str, Any]
_HDF5, _TORCH = (".h5", ".hdf5", ".hdf", ".h5ad"), (".pt", ".pth")
_SUFFIXES = (".npy", ".npz", ".mat", ".safetensors", *_HDF5, *_TORCH)
_DISTANCES = ("rdm", "rdms", "rdmutv", "dissimilarities")  # as rsatoolbox and Meadows name them
_AS_FLOAT32 = "Convert it to float32 before saving it, with .float() or .astype('float32')."


def holds_arrays(source: FilePath) -> bool:
    """Whether a file is one of arrays. Octave and MATLAB's save -ascii write a .mat of text."""
    path, _ = resolve_path_and_key(source)
    if path.suffix.lower() == ".mat" and re.match(rb"\s*[-+#\d][\s!-~]*$", first_bytes(path)):
        if path.read_bytes().count(b"# name:") > 1:
            raise InputError(
                f"{path.name} is in Octave's text format, with several variables. Save it with "
                "save('-v7', ...)."
            )
        return False
    return path.suffix.lower() in _SUFFIXES


def read_arrays(source: FilePath, options: TableOptions) -> Table:
    """The array that the source or the role names, or else the only one, with its labels if any."""
    path, key = resolve_path_and_key(source)
    notes: list[str] = []
    with ExitStack() as open_files:
        entries = _open(path, notes, open_files)
        if key is None and options.role == "embeddings" and _is_one_array_for_each_item(entries):
            vectors = np.stack([as_array(array, path.name).ravel() for array in entries.values()])
            labels = [Labels([*map(clean, entries)], "the names of the arrays")]
            return Table(
                path.name, vectors, labels, notes=notes, details=["an array for each item"]
            )
        key = (key or "").lstrip("/") or _values_key(entries, path, options)
        values = _entry(entries, key, path)
        if len(values.shape) > 1 and min(values.shape) > 1:  # before it is loaded or filled in
            require_size(values.shape[-options.transpose], path.name)
        table = Table(path.name, as_array(values, path.name), notes=notes)
        if len(entries) > 1:
            table.details.append(f"the array {key!r}")
        del entries[key]
        table.labels = _labels(table, entries, key, options)
    return table


def read_label_array(source: FilePath, name: str | None, role: str) -> list[str]:
    """The list that is named, or else the only one, or the only one named like labels or groups."""
    path, key = resolve_path_and_key(source)
    with ExitStack() as open_files:
        entries = _open(path, [], open_files)
        lists = [name for name, entry in entries.items() if _length(entry) != 0]
        own = [name for name in lists if _is_named_for(name, role)]
        named = [name for name in lists if role == "labels" and is_label_heading(_leaf(name))]
        candidates = [chosen] if (chosen := key or name) else own or named or lists
        if len(candidates) != 1:
            advice = f"Choose one, as in {path.name}:{lists[0]}." if lists else "None is a list."
            raise InputError(f"{path.name} has the arrays {listing(entries)}. {advice}")
        return _as_labels(_entry(entries, candidates[0], path))


def _open(path: Path, notes: list[str], open_files: ExitStack) -> Entries:
    """Every entry. Fields are named as their programs do: models(2).RDM, or group/dataset."""
    suffix = path.suffix.lower()
    if suffix in (*_HDF5, *_TORCH):
        require_library("h5py" if suffix in _HDF5 else "torch", path)
    try:
        if suffix in _HDF5:
            import h5py

            file, names = open_files.enter_context(h5py.File(path, "r")), list[str]()
            file.visit(names.append)
            return {name: file[name] for name in names if getattr(file[name], "shape", None)}
        if suffix in _TORCH:
            import torch

            return dict(_tensors("", torch.load(path, map_location="cpu", weights_only=True)))
        if suffix == ".mat":
            from scipy.io import loadmat

            variables = [item for item in loadmat(path).items() if not item[0].startswith("__")]
            return dict(field for name, value in variables for field in _fields(name, value, path))
        if suffix == ".safetensors":
            from safetensors import deserialize

            return {name: _tensor(path, **entry) for name, entry in deserialize(path.read_bytes())}
        return _numpy(path, notes)
    except Exception as error:  # each library has its own errors for a damaged file
        if suffix in _TORCH and isinstance(error, pickle.UnpicklingError):
            raise InputError(
                f"{path.name} holds more than tensors, lists and dicts, and loading that can run "
                "code. Save only those, or numpy.save('new.npy', tensor.detach().float().numpy())."
            ) from None
        if "Python objects" in str(error):
            raise InputError(f"{path.name} {PICKLE}") from None
        raise damaged(path, error) from None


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
                entries[name] = InputError(f"{path.name} {PICKLE}")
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


def _tensors(name: str, value: Any) -> Iterator[tuple[str, "NDArray[Any] | InputError"]]:
    """What torch saved, or all the arrays inside it if it is a dict."""
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield from _tensors(f"{name}/{key}" if name else str(key), inner)
    elif isinstance(value, list | tuple) and all(isinstance(entry, str) for entry in value):
        yield name or "values", np.array(value, dtype=str)
    elif isinstance(value, list | tuple) and len({np.shape(entry) for entry in value}) > 1:
        yield from _tensors(name, dict(enumerate(value)))  # such as (embeddings, labels)
    elif "sparse" in str(getattr(value, "layout", "")):
        yield name or "values", InputError("A sparse tensor is not read. Save tensor.to_dense().")
    elif isinstance(value, list | tuple) or hasattr(value, "detach"):
        yield name or "values", as_array(value, name)


def _fields(name: str, value: Any, path: Path) -> Iterator[tuple[str, "NDArray[Any] | InputError"]]:
    """A MATLAB variable, or all the arrays inside it if it is a struct or a cell of matrices."""
    from scipy.io.matlab import MatlabOpaque

    if isinstance(value, MatlabOpaque):
        own_name, _, kind = map(as_label, value[0].item()[:3])
        name, convert = own_name or name, "table2array" if kind == "table" else "cellstr"
        fault = f"holds {name!r} as a MATLAB {kind}, which only MATLAB can read"
        yield name, InputError(f"{path.name} {fault}. Save {convert}({name}) in its place.")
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


def _entry(entries: Entries, key: str, path: Path) -> Any:
    if key not in entries:
        raise unknown(f"array of {path.name}", key, entries)
    if isinstance(entry := entries[key], InputError):
        raise entry
    return entry


def _leaf(name: str) -> str:
    """The last field of a struct's or a group's path."""
    return re.split("[./]", name)[-1]


def _is_named_for(name: str, role: str) -> bool:
    leaf = _leaf(name).lower()
    return leaf.rstrip("s") == role.rstrip("s") or (role == "distance" and leaf in _DISTANCES)


def _is_numeric(entry: Any) -> bool:
    return not isinstance(entry, InputError) and entry.dtype.kind not in "USO"


def _length(entry: Any) -> int | None:
    """The length of a list, 0 for anything else, and None for what cannot be read."""
    if isinstance(entry, InputError):
        return None
    size = math.prod(entry.shape)
    return size if size > 1 and size in entry.shape else 0


def _as_labels(array: Any) -> list[str]:
    entries = map(np.ravel, np.ravel(array))  # MATLAB nests each text in an array of its own
    return [clean(as_label(entry[0])) if entry.size else "" for entry in entries]


def _is_one_array_for_each_item(entries: Entries) -> bool:
    """Whether all are one vector or one batch of one, as in Net2Brain's files of features."""
    shapes = {entry.shape if _is_numeric(entry) else None for entry in entries.values()}
    shape = shapes.pop() if len(shapes) == 1 and len(entries) > 2 else None
    return shape is not None and math.prod(shape) > 1 and (len(shape) == 1 or shape[0] == 1)


def _values_key(entries: Entries, path: Path, options: TableOptions) -> str:
    """The array that is named after its role, or else the only one that is not labels."""
    numeric = [n for n, e in entries.items() if _is_numeric(e) and math.prod(e.shape) > 1]
    data = [
        name
        for name in numeric
        if not (_length(entries[name]) and is_label_heading(_leaf(name)))
        if name not in options.label_columns
    ]
    own = [name for name in data if _is_named_for(name, options.role)]
    matrices = [
        name for name in data if options.role == "embeddings" and not _length(entries[name])
    ]
    if len(candidates := own or matrices or data) == 1:
        return candidates[0]
    unreadable = [entry for entry in entries.values() if isinstance(entry, InputError)]
    if unreadable and not candidates:
        raise unreadable[0]
    advice = f"Choose one, as in {path.name}:{(candidates or numeric or [''])[0]}."
    raise InputError(
        f"{path.name} has the arrays {listing(entries)}. "
        f"{advice if numeric else 'None holds numbers.'}"
    )


def _labels(table: Table, entries: Entries, key: str, options: TableOptions) -> list[Labels]:
    """The user's list of labels, or else each list of text or ids that has one for each item."""
    for name in options.label_columns:
        found = [other for other in entries if name in (other, _leaf(other))]
        if found or name == NO_LABELS:
            table.named.add(name)
            lists = [_as_labels(_entry(entries, other, Path(table.name))) for other in found[:1]]
            return [Labels(names, f"the array {found[0]!r}") for names in lists]
    sizes = [size for size in table.values.shape if size > 1] or [1]
    items = sizes[-options.transpose]
    if len(sizes) == 1 and options.role in ("similarity", "distance"):
        items = (1 + math.isqrt(1 + 8 * items)) // 2  # whose pairs it lists
    labels = {}
    for name, entry in entries.items():
        is_named = is_label_heading(_leaf(name))
        if _length(entry) == items or (is_named and _length(entry) and name == _leaf(name)):
            names = _as_labels(entry)
            are_ids = all(map(str.isdecimal, names)) and not repeated(names)
            if is_named or are_ids or not _is_numeric(entry):
                labels[name] = Labels(names, f"the array {name!r}", _leaf(name).endswith("index"))
    # Meadows has stimuli_p2 beside rdmutv_p2.
    own = [name for name in labels if "_" in key and name.endswith(key[key.index("_") :])]
    fitting = [name for name in own or labels if len(labels[name].names) == items]
    ranked = sorted(
        fitting or labels,
        key=lambda n: (labels[n].is_index, not is_label_heading(_leaf(n)), _is_numeric(entries[n])),
    )
    for name, entry in entries.items() if all(labels[n].is_index for n in ranked) else ():
        if isinstance(entry, InputError) and re.search("label|name|stim|cond|descr", name.lower()):
            table.lost_labels = str(entry)
        elif not _is_numeric(entry) and _length(entry) != 0:
            table.notes.append(f"{table.name}: {name!r} was not read as labels.")
    return [labels[name] for name in ranked]
