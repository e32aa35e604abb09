"""A notebook's parameter values, as an experiment receives them."""

import re
import runpy
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

from semres_book.experiment import Parameters
from semres_book.publishing import claims, gathered, records
from semres_book.publishing.parameters import declared

NOTEBOOKS = Path(__file__).resolve().parent.parent / "notebooks"


def values(name, **changes):
    cell = (NOTEBOOKS / f"{name}.py").read_text().split('tags=["parameters"]\n')[1].split("# %%")[0]
    defaults = {key: one.default for key, one in declared(cell).items()}
    assert changes.keys() <= defaults.keys()
    return defaults | ({"device": "cpu"} if "device" in defaults else {}) | changes


def parameters(name, **changes):
    """The same values, as an experiment receives them."""
    return Parameters(**values(name, **changes))


def method(name, **changes):
    """What a notebook's `method` cells define, as attributes. They see only its parameters."""
    cells = re.split(r"\n(?=# %%)", (NOTEBOOKS / f"{name}.py").read_text())
    namespace = values(name, **changes)
    for cell in cells:
        if '"method"' in cell.partition("\n")[0]:
            exec(cell, namespace)
    return SimpleNamespace(**namespace)


def recorded(name):
    """The tables of a chapter's recorded run, and its parameters."""
    record = gathered.as_one_run(records.read(records.committed(name)))
    return record.tables, Parameters(**record.run["parameters"])


def drawn_but_not_encoded(figure, kind):
    """Draws a figure once, where saving it as PNG and PDF would draw it three times."""
    figure.set_layout_engine(None)
    figure.draw_without_rendering()
    return b""


def drawn_from(name, change, folder):
    """The verdicts of the real notebook on its recorded run, with `change` applied to each table."""
    record = records.read(records.committed(name))
    records.write(
        folder / "run", {k: change(table) for k, table in record.tables.items()}, record.run
    )
    chosen = f"\nresults = {str(folder / 'run')!r}\nout = {str(folder)!r}\npage = "
    (folder / "chapter.py").write_text(
        (NOTEBOOKS / f"{name}.py").read_text().replace("\npage = ", chosen)
    )
    with (
        patch("semres_book.publishing.chapter.encoded", drawn_but_not_encoded),
        patch("semres_book.publishing.drawings.files", return_value={}),
    ):
        page = runpy.run_path(str(folder / "chapter.py"), {"display": print})["page"]
    return {key: claims.load()[key].verdict(found) for key, found in page.evidence.items()}
