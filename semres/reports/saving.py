"""Tables, figures and JSON, as the commands save them."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from semres.errors import InputError
from semres.reports.pages import write_report

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


def table_path(path: str, arguments: Iterable[object]) -> Path:
    """Insist on .csv, and on a file that none of the command's other `arguments` names."""
    target = Path(path).expanduser()
    if target.suffix.lower() != ".csv" or target.is_dir():
        raise InputError(f"The table must be a file whose name ends in .csv, not {path!r}.")
    for argument in arguments:
        for name in argument if isinstance(argument, tuple) else [argument]:
            if isinstance(name, str) and Path(name).expanduser().resolve() == target.resolve():
                raise InputError(f"--csv would overwrite the input {name}. Choose another name.")
    return target


def figure_folder(path: str) -> Path:
    """Insist on a folder, or on a name that is free."""
    folder = Path(path).expanduser()
    if folder.exists() and not folder.is_dir():
        raise InputError(f"--figures needs a folder, but {path} is a file. Choose another name.")
    return folder


def save_table(table: "pd.DataFrame", target: Path) -> Path:
    """Write a table as CSV in UTF-8."""
    from semres.spreadsheets import without_formulas

    return write_report(target, without_formulas(table).to_csv(index=False, lineterminator="\n"))


def save_figures(figures: Mapping[str, "Figure"], folder: Path) -> list[Path]:
    """Write every figure as PDF and as SVG."""
    import matplotlib as mpl

    from semres.plots.theme import STYLE, encoded

    with mpl.rc_context(STYLE | {"pdf.fonttype": 42}):  # journals refuse Type 3 fonts
        return [
            write_report(folder / f"{name}.{kind}", encoded(figure, kind))
            for name, figure in figures.items()
            for kind in ("pdf", "svg")
        ]


def for_json(value: object) -> object:
    """Arrays as lists, and None for NaN and infinity, which JSON lacks."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: for_json(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [for_json(entry) for entry in value]
    return None if isinstance(value, float) and not np.isfinite(value) else value
