"""Numbers as they are written in cells, and the check of their unit against a period."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from semres.checks import Floats
from semres.errors import InputError

MISSING = {"", "na", "n/a", "nan", "#n/a", "null", "none", "-", "–", "—", ".", "?", "<na>"}
_SPACES = " \u00a0\u202f\u2009'’"  # between thousands
_BRACKETED = re.compile(r"(?:tensor|array|c)?\(?\[+([^\]]*)\]+.*|c?\(([^)]*)\)", re.DOTALL)


def _pattern(decimal: str, group: str) -> re.Pattern[str]:
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{group}{_SPACES}]\d{{3}})+|\d+)"
    digits = rf"(?:{whole}(?:[{decimal}]\d+|\.)?|[{decimal}]\d+)"
    return re.compile(rf"[-+−]?(?:{digits}(?:e[-+−]?\d+)?\s?%?|inf(?:inity)?)", re.IGNORECASE)


_NUMBER_WITH_MARK = {".": _pattern(".", ","), ",": _pattern(",", ".")}


def decimal_marks(cell: str) -> list[str]:
    """The decimal marks under which a cell is a number.

    >>> decimal_marks("0,5"), decimal_marks("1,234"), decimal_marks("fig")
    ([','], ['.', ','], [])
    """
    return [mark for mark, form in _NUMBER_WITH_MARK.items() if form.fullmatch(cell)]


def is_number(cell: str) -> bool:
    """Whether a cell is a number under either decimal mark."""
    return bool(_NUMBER_WITH_MARK["."].fullmatch(cell) or _NUMBER_WITH_MARK[","].fullmatch(cell))


def is_text(cell: str) -> bool:
    """Whether a cell is neither a number nor a mark for a missing one."""
    return cell.lower() not in MISSING and not is_number(cell)


def is_whole(cell: str) -> bool:
    """Whether a cell is written as a whole number."""
    return cell.removeprefix("-").isdecimal()


def are_mostly_text(cells: list[str]) -> bool:
    """Whether more cells are text than numbers."""
    return sum(map(is_text, cells)) > sum(map(is_number, cells))


def parse(cells: list[str], mark: str) -> Floats:
    """Cells as numbers. A cell that is none, whether missing or text, gives NaN."""
    if mark == "." and "_" not in "".join(cells):
        try:
            return np.array(cells, dtype=np.float64)
        except ValueError:
            pass
    drop = dict.fromkeys(_SPACES + "%" + ("," if mark == "." else "."), "")
    plain = str.maketrans(drop | {mark: ".", "−": "-"})
    numbers = {
        cell: float(cell.translate(plain)) / (100 if cell.endswith("%") else 1)
        for cell in set(cells)
        if _NUMBER_WITH_MARK[mark].fullmatch(cell)
    }
    return np.array([numbers.get(cell, np.nan) for cell in cells])


def vector_in(cell: str) -> list[str] | None:
    """The numbers of a vector that is written as one cell; None for any other cell.

    >>> vector_in("[1.5, -2]"), vector_in("1.5 2 3"), vector_in("(a, b)")
    (['1.5', '-2'], ['1.5', '2', '3'], None)
    """
    bracketed = _BRACKETED.fullmatch(cell)
    inside = (bracketed[1] or bracketed[2] or "") if bracketed else cell
    parts = re.findall(r"[^\s,;]+", re.sub(r"np\.\w+\(|\)", "", inside))
    is_vector = len(parts) > 1 if bracketed else len(parts) > 2 and "." in cell
    are_numbers = all(is_number(part) or part == "..." for part in parts[:20])
    return parts if is_vector and are_numbers and not is_number(cell) else None


def holds_numbers(cell: str) -> bool:
    """Whether a cell is a number or a vector."""
    return is_number(cell) or vector_in(cell) is not None


def check_period(values: NDArray[Any], period: float, name: str, notes: list[str]) -> None:
    """Refuse radians with a period in degrees, and the reverse. Note values that span more."""
    values = values[np.isfinite(values)]
    if not period or not values.size:
        return
    span, largest, turn = float(np.ptp(values)), float(abs(values).max()), 2 * np.pi
    is_wider = span > period * (1 + 1e-3)
    if period in (180, 360) and largest <= 2 * turn and 0 < span <= 1.01 * turn:
        raise InputError(
            f"The values of {name} span only {span:.3g}, as radians do, but the period {period:g} is "
            f"in degrees. For radians, give --period {np.radians(period):.7f}. If they are degrees, "
            "they never wrap: give --period 0."
        )
    is_in_radians = np.isclose(period, [np.pi, turn], rtol=1e-2).any()
    if is_in_radians and is_wider and (largest > 2 * turn or not (values % 1).any()):
        raise InputError(
            f"The values of {name} span {span:g}, as degrees do, but the period {period:g} is in "
            f"radians. For degrees, give --period {180 * round(period / np.pi)}. If they are "
            "radians, save them modulo the period."
        )
    if is_wider:
        notes.append(f"The values of {name} span {span:g}, more than the period. Check the units.")
