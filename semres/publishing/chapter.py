"""What a notebook uses to check its parameters and to put figures and numbers on its page."""

import ast
import re
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import HTML, Image, Markdown, display
from matplotlib.figure import Figure
from myst_nb import glue

from semres.files import write_atomically
from semres.plots.theme import encoded, use_theme
from semres.publishing.parameters import checked, declared


class Chapter:
    """Call with `globals()` in the cell after `parameters`.

    Plain papermill passes `[2,3]` and `false` as text and only warns of a misspelt name, so the
    values are converted and checked here, in place, before any work.
    """

    def __init__(self, name: str, namespace: dict[str, Any]) -> None:
        self.name = name
        self.settings = _checked_settings(name, namespace)
        namespace.update(self.settings)
        self.out = Path(namespace["out"]) if namespace.get("out") else None
        use_theme()

    def figure(self, key: str, figure: Figure, numbers: pd.DataFrame) -> None:
        """Glue a figure under `key`; with `out` set, write it as PNG and PDF, and its numbers."""
        png = encoded(figure, "png")
        glue(key, Image(png))
        if self.out:
            stem = self.out / "figures" / self.name / key
            write_atomically(stem.with_suffix(".png"), png)
            write_atomically(stem.with_suffix(".pdf"), encoded(figure, "pdf"))
            write_atomically(stem.with_suffix(".csv"), numbers.to_csv(index=False))

    def quote(self, **values: object) -> None:
        """Glue values for the prose to quote. Floats get three decimals."""
        for key, value in values.items():
            glue(key, f"{value:.3f}" if isinstance(value, float) else str(value), display=False)

    def say(self, text: object) -> None:
        """Show a computed sentence as prose."""
        display(Markdown(str(text)))

    def table(self, table: pd.DataFrame, digits: int = 3) -> None:
        """Show a table, without its index."""
        formatted = table.to_html(
            index=False, border=0, float_format=f"{{:.{digits}f}}".format, na_rep="–"
        )
        formatted = re.sub(r"\bp_([SI])\b", r"<i>p<sub>\1</sub></i>", formatted)
        display(HTML(f'<div class="result-table">{formatted}</div>'))


def _checked_settings(name: str, namespace: dict[str, Any]) -> dict[str, Any]:
    """Read the declarations from the cells that have run; a plain script has none to check."""
    injected: list[str] = []
    for cell in reversed(namespace.get("In", [])):
        if cell.startswith("# Parameters\n"):
            assignments = [node for node in ast.parse(cell).body if isinstance(node, ast.Assign)]
            injected = [ast.unparse(node.targets[0]) for node in assignments]
        elif "\nout: str =" in f"\n{cell}":
            parameters = declared(cell)
            return checked(
                parameters, {key: namespace[key] for key in [*parameters, *injected]}, name
            )
    return {}
