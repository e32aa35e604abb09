"""What `semres.measure` returns: its results, as a table, JSON, text or a page."""

import json
from dataclasses import asdict, dataclass
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from semres.checks import Floats
from semres.errors import InputError, unknown
from semres.measuring import summary
from semres.measuring.results import OrNone, Representation, Results, ends_of, paired_difference
from semres.reports import for_json, report_path, write_report

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

FORMAT = 1


@dataclass(frozen=True, repr=False)
class Measurement(Results):
    """The result of `measure`. Printing it gives one screen, and `details` the rest.

    Fields
    ------
    n : array of int
        The numbers of items to choose from. Every array of scores has one value for each.
    p_s, p_i : array
        Generalization and identification of the first representation, under Luce's rule. With no
        truth, `p_s` is None.
    representations : list of Representation
        One entry for each matrix, model or layer, in the order given. The fitted kernels of the
        first are `result.representations[0].fits`.
    ceiling : Pair
        The scores of an encoder that always picks a nearest item.
    top1_chance : array
        What the best match scores with random similarities. It is 1/n if every label has one row.
    theory : Curve or None
        What the theorems give a step kernel on these true distances, if there are any.
    queries
        How many queries were matched with a row; 0 if none were given.
    items, samples, probes
        How many labels there are, how many of the model's rows were used, and how many of those
        were scored as probes.
    level, seed
        As they were given to `measure`.
    notes
        Sentences on how each input was read and on what was left out, and then the warnings.
    warnings
        Those of the notes that say why a result may mislead.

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
    def p_s(self) -> Floats | OrNone:
        """Generalization of the first representation, for each n."""
        return self.representations[0].p_s

    @property
    def p_i(self) -> Floats:
        """Identification of the first representation, for each n."""
        return self.representations[0].p_i

    def details(self) -> str:
        """Every table, and how to read it, as ``semres measure --details`` prints them.

        Returns
        -------
        str
            The report's words and tables.

        Examples
        --------
        >>> import numpy as np, semres
        >>> result = semres.measure(similarity=np.eye(5), coordinates=range(5))
        >>> "ball mass" in result.details(), "ball mass" in str(result)
        (True, False)
        """
        return summary.full_text(self)

    def table(self) -> "pd.DataFrame":
        """The scores and the best fit, with their intervals, as ``semres measure --csv`` saves them.

        Returns
        -------
        DataFrame
            A row for each representation and n. The columns are `name`, `n`, `p_s`, `p_s_low`,
            `p_s_high`, `p_s_null`, `p_s_ceiling` and, for the "cosine" kernel, `p_s_raw_cosine`;
            then the same for `p_i`; then `top1`, `top1_low`, `top1_high`, `top1_chance`,
            `capacity`, `top1_capacity`, `model`, `layer`, `temperature`, `structure_p`, `structured`
            and, at n = 2, `bound_distance`. The best kernel is named in `fit`, with `resolution`,
            `resolution_low`, `resolution_high`, the same for `noise`, `r_squared` and `too_coarse`.
            What does not apply is missing, and with no truth the columns that need one are left out.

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
            for task in _tasks(self):
                low, high = ends_of(representation, task)
                columns[task] = getattr(representation, task)
                columns[f"{task}_low"] = low
                columns[f"{task}_high"] = high
                if task == "top1":
                    columns["top1_chance"] = self.top1_chance
                    continue
                columns[f"{task}_null"] = getattr(representation.null, task)
                columns[f"{task}_ceiling"] = getattr(self.ceiling, task)
                if representation.raw_cosine:
                    columns[f"{task}_raw_cosine"] = getattr(representation.raw_cosine, task)
            distance = representation.bound["distance"] if representation.bound else np.nan
            temperature = representation.temperature
            columns |= {
                "capacity": representation.capacity,
                "top1_capacity": representation.top1_capacity,
                "model": representation.model,
                "layer": representation.layer,
                "temperature": np.nan if temperature is None else temperature,
            }
            if self.has_truth:
                columns |= {
                    "structure_p": representation.structure_p,
                    "structured": representation.structured,
                    "bound_distance": np.where(self.n == 2, distance, np.nan),
                } | _best_fit(representation)
            tables.append(pd.DataFrame(columns))
        return pd.concat(tables, ignore_index=True)

    def compare(self, first: str | int, second: str | int) -> "pd.DataFrame":
        """The paired difference between two representations' scores: first minus second.

        Both were scored on the same items, so this interval is often much narrower than their own.
        Two scores can differ clearly although their intervals overlap. With one sample of each
        item, noise raises p_I, so a lead in it does not show the better representation.

        Parameters
        ----------
        first, second
            Representations, by name or by position from 0.

        Returns
        -------
        DataFrame
            A row for each `score` and `n`, with the `difference` and the ends `low` and `high` of
            its 95% interval over items. The ends are NaN with fewer than 6 labels. The scores are
            "p_s" if there is a truth, "p_i", and "top1" unless a probe is matched with itself.

        Raises
        ------
        InputError
            If there is no such representation.

        Examples
        --------
        >>> import numpy as np, semres
        >>> steps = np.abs(np.arange(12)[:, None] - np.arange(12))
        >>> models = {"sharp": np.exp(-steps), "broad": np.exp(-steps / 10)}
        >>> result = semres.measure(similarity=models, distance=steps, n=2)
        >>> result.compare("sharp", "broad").round(2)
          score  n  difference   low  high
        0   p_s  2        0.28  0.27  0.29
        1   p_i  2        0.30  0.28  0.31
        """
        import pandas as pd

        pair = _look_up(self.representations, first), _look_up(self.representations, second)
        return pd.DataFrame(
            {"score": task, "n": n, "difference": difference, "low": low, "high": high}
            for task in _tasks(self)
            if task != "top1" or not any(one.matches_itself for one in pair)
            for n, (difference, low, high) in zip(
                self.n, paired_difference(*pair, task), strict=True
            )
        )

    def figures(self) -> dict[str, "Figure"]:
        """The figures of the report, to edit, or to save as PDF, SVG or PNG with `savefig`.

        Returns
        -------
        dict of matplotlib.figure.Figure
            For the representation at position i, "plane_n2_i" (and so on for n) and "profile_i". For
            several, also "plane"; "thresholds" unless they differ only in temperature; and
            "depth_p_s" and "depth_p_i" if a model has several layers. With no truth,
            "identification_i"; for several, also "top1", or "depth_top1" for several layers.

        Examples
        --------
        >>> import tempfile, numpy as np, semres
        >>> figures = semres.measure(similarity=np.eye(5), coordinates=range(5), n=2).figures()
        >>> list(figures)
        ['plane_n2_0', 'profile_0']
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     figures["profile_0"].savefig(f"{folder}/profile.svg")
        """
        from semres.measuring.report import all_figures  # loads Matplotlib

        return all_figures(self)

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
        return json.dumps(for_json(head | asdict(self)), allow_nan=False)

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
        from semres.measuring.report import html  # loads Matplotlib

        return write_report(report_path(path), html(self))

    def __repr__(self) -> str:
        return summary.one_screen(self)


def _tasks(result: Results) -> list[str]:
    return ["p_s"] * result.has_truth + ["p_i", "top1"]


def _look_up(representations: list[Representation], which: str | int) -> Representation:
    """A representation by its name, or by its position from 0."""
    count = len(representations)
    if isinstance(which, Integral):
        if not -count <= which < count:
            raise InputError(
                f"There is no representation {which}. Give a name, or a position from 0 to "
                f"{count - 1}."
            )
        return representations[int(which)]
    names = [representation.name for representation in representations]
    if which not in names:
        raise unknown("representation", which, names)
    return representations[names.index(str(which))]


def _best_fit(representation: Representation) -> dict[str, object]:
    """The columns of `Measurement.table` on the best kernel."""
    names = [f"{name}{end}" for name in ("resolution", "noise") for end in ("", "_low", "_high")]
    if not representation.fits:
        return {"fit": None} | dict.fromkeys([*names, "r_squared"], np.nan) | {"too_coarse": False}
    best = representation.fits[0]
    values = best.resolution, *best.resolution_interval, best.noise, *best.noise_interval
    numbers = dict(zip(names, values, strict=True), r_squared=best.r_squared)
    return {"fit": best.kernel} | numbers | {"too_coarse": best.too_coarse}
