"""What `semres.measure` returns: its results, as a table, JSON, text or a page."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from semres.checks import Floats
from semres.diagnostics.measure.results import Results
from semres.diagnostics.measure.summary import as_text
from semres.diagnostics.pages import report_path, write_report

if TYPE_CHECKING:
    import pandas as pd

FORMAT = 1


@dataclass(frozen=True, repr=False)
class Measurement(Results):
    """The result of `measure`. Printing it gives the tables that the command prints.

    Fields
    ------
    n : array of int
        The numbers of items to choose from. Every array of scores has one value for each.
    p_s, p_i : array
        Generalization and identification of the first representation.
    representations : list of Representation
        One entry for each matrix, model or layer, in the order given. The fitted kernels of the
        first are `result.representations[0].fits`.
    ceiling : Pair
        The scores of an encoder that always picks a nearest item.
    theory : Curve
        What the theorems give a step kernel on these true distances.
    items, samples, probes
        How many labels there are, how many of the model's rows were used, and how many of those
        were scored as probes.
    level, seed
        As they were given to `measure`.
    notes
        Sentences on how the input was read, and on what was left out.

    Examples
    --------
    >>> import numpy as np, semres
    >>> steps = np.abs(np.arange(5)[:, None] - np.arange(5))
    >>> models = {"sharp": np.exp(-steps), "broad": np.exp(-steps / 10)}
    >>> result = semres.measure(similarity=models, distance=steps, n=2)
    >>> result.items, [representation.name for representation in result.representations]
    (5, ['sharp', 'broad'])
    """

    @property
    def p_s(self) -> Floats:
        """Generalization of the first representation, for each n."""
        return self.representations[0].p_s

    @property
    def p_i(self) -> Floats:
        """Identification of the first representation, for each n."""
        return self.representations[0].p_i

    def table(self) -> "pd.DataFrame":
        """The scores, beside their intervals and references.

        Returns
        -------
        DataFrame
            A row for each representation and n. The columns are `name`, `n`, `p_s`, `p_s_low`,
            `p_s_high`, `p_s_null`, `p_s_ceiling` and, for the "cosine" kernel, `p_s_raw_cosine`;
            then the same for `p_i`.

        Examples
        --------
        >>> import numpy as np, semres
        >>> result = semres.measure(similarity=np.eye(5), coordinates=range(5), n=[2, 3])
        >>> result.table()[["n", "p_i", "p_i_ceiling"]].round(2)
           n   p_i  p_i_ceiling
        0  2  0.90         0.90
        1  3  0.81         0.81
        """
        import pandas as pd

        tables = []
        for representation in self.representations:
            columns: dict[str, object] = {"name": representation.name, "n": self.n}
            for task in ("p_s", "p_i"):
                low, high = getattr(representation.interval, task)
                columns[task] = getattr(representation, task)
                columns[f"{task}_low"] = low
                columns[f"{task}_high"] = high
                columns[f"{task}_null"] = getattr(representation.null, task)
                columns[f"{task}_ceiling"] = getattr(self.ceiling, task)
                if representation.raw_cosine:
                    columns[f"{task}_raw_cosine"] = getattr(representation.raw_cosine, task)
            tables.append(pd.DataFrame(columns))
        return pd.concat(tables, ignore_index=True)

    def to_json(self) -> str:
        """Everything that was measured, as ``semres measure --json`` prints it.

        Returns
        -------
        str
            One JSON object, with "format" and every field. NaN is written as null.

        Examples
        --------
        >>> import json, numpy as np, semres
        >>> result = semres.measure(similarity=np.eye(5), coordinates=range(5))
        >>> stored = json.loads(result.to_json())
        >>> stored["format"], stored["n"]
        (1, [2, 4, 8])
        """
        head = {"format": FORMAT, "n": self.n, "p_s": self.p_s, "p_i": self.p_i}
        return json.dumps(_for_json(head | asdict(self)), allow_nan=False)

    def report(self, path: str | Path) -> Path:
        """Write the tables and plots as one self-contained HTML file.

        Parameters
        ----------
        path
            The file, whose name ends in .html. One that exists is replaced.

        Returns
        -------
        Path
            The file that was written.

        Raises
        ------
        InputError
            If the name does not end in .html, or the file cannot be written.

        Examples
        --------
        >>> import tempfile, numpy as np, semres
        >>> result = semres.measure(similarity=np.eye(5), coordinates=range(5), n=2)
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     result.report(f"{folder}/report.html").name
        'report.html'
        """
        from semres.diagnostics.measure.report import html  # loads Matplotlib

        return write_report(report_path(path), html(self))

    def __repr__(self) -> str:
        return as_text(self)


def _for_json(value: object) -> object:
    """Arrays as lists, and None for NaN and infinity, which JSON lacks."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _for_json(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_for_json(entry) for entry in value]
    return None if isinstance(value, float) and not np.isfinite(value) else value
