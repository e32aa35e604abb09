"""Matching of class folders to the tips of a tree."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd

from semres.errors import InputError, listing
from semres.inputs import sheets
from semres.inputs.options import TableOptions
from semres.inputs.table import clean, require_size
from semres.labels import repeated

_NUMBER = re.compile(r"(?:cub_)?([0-9]+)(?:[._ -]+|$)", re.IGNORECASE)
_TIP_COLUMNS = ("tip", "scientific_name")


def match_species(folders: Sequence[str], tips: Sequence[str], mapping: str = "") -> pd.DataFrame:
    """A row for each folder and each unused tip: `folder`, `tip` and how they were `matched`.

    The mapping file comes first, then the whole name, then a leading number. A shared word is never
    enough: it would turn the Laysan Albatross into the Laysan Duck.
    """
    listed = read_columns(mapping, "folder", _TIP_COLUMNS) if mapping else {}
    by_whole, by_name, by_number = (_index(tips, key) for key in (_plain, _name, _number))
    rows = []
    for folder in folders:
        if _spaced(folder) in listed:
            candidates, how = by_whole.get(_plain(listed[_spaced(folder)]), []), "mapping"
        else:
            named = by_whole.get(_plain(folder)) or by_name.get(_name(folder), [])
            numbered = by_number.get(_number(folder), [])
            if named and numbered and not set(named) & set(numbered):
                raise InputError(
                    f"The folder {folder!r} has the name of the tip {named[0]!r} and the number of "
                    f"{numbered[0]!r}. Say which it is in a mapping file."
                )
            candidates = [tip for tip in named if tip in numbered] or named or numbered
            how = "name" if named else "number"
        if len(candidates) > 1:
            raise InputError(
                f"The folder {folder!r} fits {listing(candidates)}. Use a mapping file."
            )
        rows.append((folder, candidates[0], how) if candidates else (folder, "", "no tip"))
    used = [tip for _, tip, _ in rows if tip]
    if twice := repeated(used):
        raise InputError(
            f"Several folders match the tip {listing(twice)}. Merge them, or map them."
        )
    rows += [("", tip, "no folder") for tip in tips if tip not in used]
    return pd.DataFrame(rows, columns=["folder", "tip", "matched"])


def read_columns(source: str | Path, key: str, values: Sequence[str]) -> dict[str, str]:
    """The column `key` of a table, mapped to the first of the columns `values` that it has."""
    sheet = sheets.read_columns(source, TableOptions())
    require_size(len(sheet), sheet.name)
    header = [_plain(heading).replace(" ", "_") for heading in sheet.headings]
    wanted = [name for name in values if name in header]
    if key not in header or not wanted:
        raise InputError(f"{sheet.name} needs a header with the columns {key!r} and {values[0]!r}.")
    columns = (map(_spaced, sheet.text(header.index(name))) for name in (key, wanted[0]))
    pairs = [*zip(*columns, strict=True)]
    for line, pair in zip(sheet.lines, pairs, strict=True):
        if not all(pair):
            raise InputError(
                f"Line {line} of {sheet.name} must give a {key} and a {wanted[0]}. Mend or remove it."
            )
    if twice := repeated(name for name, _ in set(pairs)):
        raise InputError(f"{sheet.name} has different rows for {listing(twice)}. Keep one.")
    return {name: value for name, value in pairs}


def _index(tips: Sequence[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    """The tips by their `key`, leaving out those whose key is empty."""
    index: dict[str, list[str]] = {}
    for tip in filter(key, tips):
        index.setdefault(key(tip), []).append(tip)
    return index


def _plain(label: str) -> str:
    """In lower case and with spaces: TimeTree writes Melospiza_melodia for Melospiza melodia."""
    return _spaced(label.replace("_", " ")).casefold()


def _spaced(label: str) -> str:
    """With single plain spaces, since a pasted name can hold a no-break space."""
    return " ".join(clean(label).split())


def _name(label: str) -> str:
    """The label without its leading number."""
    return _plain(label[match.end() :] if (match := _NUMBER.match(label)) else label)


def _number(label: str) -> str:
    """The label's leading number without zeros in front, or "" if it has none."""
    return str(int(match[1])) if (match := _NUMBER.match(label)) else ""
