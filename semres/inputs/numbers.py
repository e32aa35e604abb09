"""Numbers as they are written in cells: either decimal mark, grouped thousands, percentages."""

import re
from collections.abc import Iterable

import numpy as np

from semres.checks import Floats
from semres.errors import InputError
from semres.inputs.options import TableOptions

MISSING = {"", "na", "n/a", "nan", "#n/a", "null", "none", "-", "–", "—", ".", "?", "<na>"}
_SPACES = " \u00a0\u202f\u2009'’"


def _pattern(decimal: str, group: str) -> re.Pattern[str]:
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{group}{_SPACES}]\d{{3}})+|\d+)"
    return re.compile(
        rf"[-+−]?(?:(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:e[-+−]?\d+)?\s?%?|inf(?:inity)?)",
        re.IGNORECASE,
    )


_NUMBER_WITH_MARK = {".": _pattern(".", ","), ",": _pattern(",", ".")}


def is_number(cell: str) -> bool:
    """Whether a cell is a number under either decimal mark."""
    return bool(_NUMBER_WITH_MARK["."].fullmatch(cell) or _NUMBER_WITH_MARK[","].fullmatch(cell))


def is_text(cell: str) -> bool:
    """Whether a cell is neither a number nor a mark for a missing one."""
    return cell.lower() not in MISSING and not is_number(cell)


def decimal_mark(
    cells: Iterable[tuple[str, str]], name: str, delimiter: str, options: TableOptions
) -> str:
    """The one decimal mark of a file, from its (place, cell) pairs.

    "1,234" and "1.234" could each be a fraction or thousands, so another cell or the user must show
    the mark. The one exception is "1.234" in a file that is not divided by semicolons.
    """
    if options.decimal and "decimal" in options.own:
        return options.decimal
    point_is_doubtful = delimiter == ";" or (options.decimal == "," and delimiter != ",")
    proof: dict[str, str] = {}
    doubt = None
    for place, cell in cells:
        marks = [mark for mark, form in _NUMBER_WITH_MARK.items() if form.fullmatch(cell)]
        if len(marks) == 1:
            proof.setdefault(marks[0], f"{cell!r} at {place}")
        elif marks and ("," in cell or ("." in cell and point_is_doubtful)):
            doubt = doubt or f"{cell!r} at {place}"
    if len(proof) == 2:
        raise InputError(
            f"{name} mixes decimal points ({proof['.']}) and commas ({proof[',']}). Use one."
        )
    if proof or not doubt:
        return next(iter(proof), ".")
    if options.decimal:
        return options.decimal
    raise InputError(
        f"{name} has {doubt}, which could be a fraction or thousands. Say which is the decimal "
        f"mark, with {options.flag('decimal', ',')} or {options.flag('decimal', '.')} as needed."
    )


def parse(cells: list[str], mark: str) -> Floats:
    """Cells as numbers, missing ones as NaN. A cell of text raises ValueError with its index."""
    if mark == "." and "_" not in "".join(cells):
        try:
            return np.array(cells, dtype=np.float64)
        except ValueError:
            pass
    values = np.full(len(cells), np.nan)
    drop = dict.fromkeys(_SPACES + "%" + ("," if mark == "." else "."), "")
    plain = str.maketrans(drop | {mark: ".", "−": "-"})
    for place, cell in enumerate(cells):
        if _NUMBER_WITH_MARK[mark].fullmatch(cell):
            values[place] = float(cell.translate(plain)) / (100 if cell.endswith("%") else 1)
        elif cell.lower() not in MISSING:
            raise ValueError(place)
    return values
