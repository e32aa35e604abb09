"""Which array of a binary file holds the data, and which the labels."""

import math
import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from semres.checks import as_array
from semres.errors import InputError, listing, unknown
from semres.inputs.archives import Entries, open_archive
from semres.inputs.formats import first_bytes, require_readable
from semres.inputs.names import LABEL_NAMES, names_codes, names_ids, names_labels, words
from semres.inputs.options import NO_LABELS, TableOptions
from semres.inputs.table import Labels, Table, clean, require_size
from semres.labels import as_label, repeated

_SUFFIXES = (".npy", ".npz", ".mat", ".safetensors")
_USUAL_NAMES = {
    "distance": {"rdm", "rdms", "rdmutv", "dissimilarities"},
    "embeddings": {"features", "activations", "measurements", "vectors"},
}


def holds_arrays(path: Path) -> bool:
    """Whether a file is one of arrays. Octave and MATLAB's save -ascii write a .mat of text."""
    if path.suffix.lower() == ".mat" and re.match(rb"\s*[-+#\d][\s!-~]*$", first_bytes(path)):
        if path.read_bytes().count(b"# name:") > 1:
            raise InputError(
                f"{path.name} is in Octave's text format, with several variables. Save it with "
                "save('-v7', ...)."
            )
        return False
    return path.suffix.lower() in _SUFFIXES


def read_arrays(path: Path, key: str | None, options: TableOptions) -> Table:
    """The array that `key` or the role names, or else the only one, with its labels if any."""
    require_readable(path)
    notes: list[str] = []
    entries = open_archive(path, notes)
    if key is None and options.role == "embeddings" and _is_one_array_for_each_item(entries):
        vectors = np.stack([as_array(array, path.name).ravel() for array in entries.values()])
        labels = Labels([*map(clean, entries)], "the names of the arrays")
        return Table(path.name, vectors, labels, notes=notes, details=["an array for each item"])

    key = key or _values_key(entries, path, options)
    values = _entry(entries, key, path)
    if hasattr(values, "toarray"):
        require_size(values.shape[0], path.name)
    table = Table(path.name, as_array(values, path.name), notes=notes)
    if len(entries) > 1:
        table.details.append(f"the array {key!r}")
    _set_labels(
        table, {name: entry for name, entry in entries.items() if name != key}, key, options
    )
    return table


def read_label_array(path: Path, key: str | None) -> list[str]:
    """The list that `key` names, or else the only one or the only one named like labels."""
    require_readable(path)
    entries = open_archive(path, [])
    lists = [name for name, entry in entries.items() if _length(entry) != 0]
    candidates = [key] if key else [name for name in lists if names_labels(_leaf(name))] or lists
    if len(candidates) != 1:
        advice = f"Choose one, as in {path.name}:{lists[0]}." if lists else "None is a list."
        raise InputError(f"{path.name} has the arrays {listing(entries)}. {advice}")
    return _as_labels(_entry(entries, candidates[0], path))


def _entry(entries: Entries, key: str, path: Path) -> NDArray[Any]:
    if key not in entries:
        raise unknown(f"array of {path.name}", key, entries)
    if isinstance(entry := entries[key], InputError):
        raise entry
    return entry


def _leaf(name: str) -> str:
    """The last field of a struct's path."""
    return name.rpartition(".")[2]


def _is_text(entry: "NDArray[Any] | InputError") -> bool:
    return not isinstance(entry, InputError) and entry.dtype.kind in "USO"


def _length(entry: "NDArray[Any] | InputError") -> int | None:
    """The length of a list, 0 for anything else, and None for what cannot be read."""
    if isinstance(entry, InputError):
        return None
    size = math.prod(entry.shape)
    return size if size > 1 and size in entry.shape and isinstance(entry, np.ndarray) else 0


def _as_labels(array: NDArray[Any]) -> list[str]:
    entries = map(np.ravel, array.ravel())  # MATLAB nests each text in an array of its own
    return [clean(as_label(entry[0])) if entry.size else "" for entry in entries]


def _is_one_array_for_each_item(entries: Entries) -> bool:
    """Whether all are one vector or one batch of one, as in Net2Brain's files of features."""
    shapes = {
        None if isinstance(entry, InputError) or _is_text(entry) else entry.shape
        for entry in entries.values()
    }
    shape = shapes.pop() if len(shapes) == 1 and len(entries) > 2 else None
    return shape is not None and math.prod(shape) > 1 and (len(shape) == 1 or shape[0] == 1)


def _values_key(entries: Entries, path: Path, options: TableOptions) -> str:
    """The array that is named after its role, such as "embeddings", or else the only one."""
    data = [
        name
        for name, entry in entries.items()
        if not (isinstance(entry, InputError) or _is_text(entry)) and math.prod(entry.shape) > 1
        if _leaf(name).lower() not in LABEL_NAMES and name not in options.label_columns
    ]
    role = options.role
    own = [name for name in data if _leaf(name).lower().rstrip("s") == role.rstrip("s")]
    usual = [name for name in data if _leaf(name).lower() in _USUAL_NAMES.get(role, ())]
    plain = [name for name in data if not _holds_codes(name, entries[name])]
    candidates = own or usual or plain or data
    if len(candidates) == 1:
        return candidates[0]
    unreadable = [entry for entry in entries.values() if isinstance(entry, InputError)]
    if unreadable and not candidates:
        raise unreadable[0]
    advice = f"Choose one, as in {path.name}:{candidates[0]}." if data else "None holds numbers."
    raise InputError(f"{path.name} has the arrays {listing(entries)}. {advice}")


def _holds_codes(name: str, entry: "NDArray[Any] | InputError") -> bool:
    """Whether an array is a list of whole numbers with a name such as image_ids or target."""
    if isinstance(entry, InputError) or _is_text(entry) or not _length(entry):
        return False
    leaf = _leaf(name)
    return (names_ids(leaf) or names_codes(leaf)) and bool((entry == entry.round()).all())


def _could_be_ids(array: NDArray[Any]) -> bool:
    is_whole = array.dtype.kind in "iuf" and not (array % 1).any()
    return is_whole and len(np.unique(array)) == array.size


def _set_labels(table: Table, entries: Entries, key: str, options: TableOptions) -> None:
    """Give the table the user's list of labels, or else the likeliest one and the alternatives."""
    for name in options.label_columns:
        found = [other for other in entries if name in (other, _leaf(other))]
        if found:
            names = _as_labels(_entry(entries, found[0], Path(table.name)))
            table.labels = Labels(names, f"the array {found[0]!r}")
        if found or name == NO_LABELS:
            table.named_label = name
            return
    lengths = _possible_item_counts(table.values.shape, options.role)
    lists = {
        name: Labels(_as_labels(entry), f"the array {name!r}", _leaf(name) == "index")
        for name, entry in entries.items()
        if not isinstance(entry, InputError)
        if (_leaf(name).lower() in LABEL_NAMES and _length(entry) and "." not in name)
        or (
            _length(entry) in lengths
            and (
                _is_text(entry)
                or _holds_codes(name, entry)
                or names_labels(_leaf(name))
                or _could_be_ids(entry)
            )
        )
    }

    def words_shared(name: str) -> int:
        return len({*words(name).split()} & {*words(key).split()})

    def rank(name: str) -> tuple[int, ...]:
        return (
            len(lists[name].names) not in lengths,
            lists[name].are_row_numbers,
            -words_shared(name),  # stimuli_p2 goes with rdmutv_p2
            name != "labels",
            _leaf(name).lower() not in LABEL_NAMES,
            bool(repeated(lists[name].names)),
            not _is_text(entries[name]),
        )

    def is_likely(name: str) -> bool:
        leaf = _leaf(name)
        are_ids = names_ids(leaf) and not repeated(lists[name].names)
        return _is_text(entries[name]) or leaf.lower() in LABEL_NAMES or are_ids

    ranked = sorted(lists, key=rank)
    likely = [name for name in ranked if is_likely(name)][:1]
    table.labels = lists[likely[0]] if likely else None
    table.other_labels = [
        lists[name]
        for name in ranked
        if name not in likely and not lists[name].are_row_numbers
        if len(lists[name].names) in lengths and words_shared(name) == words_shared(ranked[0])
    ]
    _report_unused_text(table, entries, lists, options)


def _report_unused_text(
    table: Table, entries: Entries, lists: dict[str, Labels], options: TableOptions
) -> None:
    """Refuse labels that cannot be read, and note any other list that might have been labels."""
    if table.labels and not table.labels.are_row_numbers:
        return
    for name, entry in entries.items():
        if isinstance(entry, InputError):
            if names_labels(_leaf(name)):
                by_position = options.flag("label-column", NO_LABELS)
                raise InputError(f"{entry} To match the rows by position, give {by_position}.")
            table.notes.append(
                f"{table.name}: {name!r} is a Python object or a MATLAB string or table, and was "
                "not read."
            )
        elif _is_text(entry) and _length(entry) and name not in lists:
            table.notes.append(
                f"{table.name}: the {_length(entry)} texts of {name!r} were not read as labels, "
                "since they are not one for each row."
            )


def _possible_item_counts(shape: tuple[int, ...], role: str) -> set[int]:
    """How many items an array can be about: its rows, or those whose pairs it lists."""
    sizes = [size for size in shape if size > 1] or [1]
    if len(sizes) == 1 and role in ("similarity", "distance"):
        return {(1 + math.isqrt(1 + 8 * sizes[0])) // 2}
    return {sizes[0]}
