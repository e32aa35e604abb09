"""A long table as a DataFrame."""

import numpy as np
import pandas as pd

from semres.inputs.numbers import is_text
from semres.inputs.options import ReadingOptions
from semres.inputs.sheets import read_columns
from semres.inputs.table import FilePath


def read_frame(
    source: FilePath | pd.DataFrame,
    notes: list[str],
    *,
    sep: str | None = None,
    decimal: str | None = None,
) -> pd.DataFrame:
    """A table with a header, indexed by line. A DataFrame is returned as it is."""
    if isinstance(source, pd.DataFrame):
        return source
    table = read_columns(source, ReadingOptions(sep=sep, decimal=decimal).for_role("trials"))
    notes += table.notes
    cells = {}
    for column, heading in enumerate(table.headings):
        text = table.text(column)
        if any(map(is_text, set(text))):
            cells[heading] = [cell or np.nan for cell in text]
        else:
            cells[heading] = table.numbers([column])[:, 0].tolist()
    return pd.DataFrame(cells, pd.Index(table.lines, name="line"))
