"""What `semres.fit_choices` returns with `by`: a fit for each condition, and their comparison."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd

from semres.choices import comparison_summary as summary
from semres.choices.choices import FORMAT, Choices
from semres.choices.comparison import MEASURES, Comparison
from semres.choices.families import WITH_FLOOR
from semres.errors import InputError, unknown
from semres.labels import as_label
from semres.reports import for_json, report_path, write_report


class Conditions(Mapping[str, Choices]):
    """The result of `fit_choices` with `by`: a mapping from each condition to its `Choices`.

    Printing it gives what the command prints.

    Fields
    ------
    by
        The column of the conditions.
    kernel
        The kernel by which they are compared: of those with a floor, the one with the least
        held-out loss over all the conditions. None if no condition has such a fit.

    Examples
    --------
    >>> import numpy as np, pandas as pd, semres
    >>> spread = np.repeat([10, 20], 300)
    >>> trials = pd.DataFrame({"cue": 0, "spread": spread})
    >>> trials["said"] = np.random.default_rng(0).normal(0, spread)
    >>> layout = {"probe": "cue", "choice": "said", "period": 360, "by": "spread"}
    >>> result = semres.fit_choices(trials, **layout, kernels="gaussian")
    >>> [round(fits.fits[0].resolution, -1) for fits in result.values()]
    [10.0, 20.0]
    """

    by: str
    kernel: str | None

    def __init__(
        self, by: str, fits: dict[str, Choices], group_of: Mapping[str, int], notes: list[str]
    ) -> None:
        self._fits, self._comparison = fits, Comparison(by, fits, group_of, notes)
        self.by, self.kernel = by, self._comparison.kernel

    def __getitem__(self, condition: object) -> Choices:
        return self._fits[as_label(condition)]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fits)

    def __len__(self) -> int:
        return len(self._fits)

    def compare(self, first: object, second: object, kernel: str | None = None) -> pd.DataFrame:
        """The difference between two conditions' ε and Δ: first minus second.

        It is paired over the blocks that both have, so its interval is often much narrower than
        their own. If most blocks have every condition, the rest were left out. Otherwise those
        that only one has count as independent.

        Parameters
        ----------
        first, second
            The conditions, as the column `by` names them.
        kernel
            One with a floor; by default `Conditions.kernel`.

        Returns
        -------
        DataFrame
            A row for each `measure`, "resolution" and then "noise", with the `difference` and the
            ends `low` and `high` of its 95% interval.

        Raises
        ------
        InputError
            If there is no such condition, or if either has no fit by that kernel.

        Examples
        --------
        >>> import numpy as np, pandas as pd, semres
        >>> spread = np.repeat([10, 20], 300)
        >>> trials = pd.DataFrame({"cue": 0, "spread": spread})
        >>> trials["said"] = np.random.default_rng(0).normal(0, spread)
        >>> layout = {"probe": "cue", "choice": "said", "period": 360, "by": "spread"}
        >>> result = semres.fit_choices(trials, **layout, kernels="gaussian")
        >>> result.compare(20, 10).round()[:1]
              measure  difference  low  high
        0  resolution         8.0  6.0  11.0
        """
        names, kernel = [as_label(first), as_label(second)], kernel or self.kernel
        for name in names:
            if name not in self:
                raise unknown("condition", name, self)
            if not self[name].fits:
                raise InputError(f"{name!r} has no fit with a floor. It is {self[name].outcome}.")
        if kernel not in WITH_FLOOR:
            raise unknown("kernel with a floor", kernel, WITH_FLOOR)
        rows = self._comparison.difference(names[0], names[1], str(kernel))
        index = pd.Index(MEASURES, name="measure")
        return pd.DataFrame(rows, index, ["difference", "low", "high"]).reset_index()

    def table(self) -> pd.DataFrame:
        """The conditions and their differences, as ``semres choices --by COL --csv`` writes them.

        Returns
        -------
        DataFrame
            A row for each `condition`, with the `kernel`, `trials`, `blocks`, `outcome`,
            `has_floor`, `accuracy` and `chance`, and the `resolution` and `noise`, each with a
            `_low` and a `_high`. Then a row for each pair: `minus` names the condition that is
            subtracted, and is otherwise empty, and `blocks` counts those that both have.

        Examples
        --------
        >>> import numpy as np, pandas as pd, semres
        >>> spread = np.repeat([10, 20], 300)
        >>> trials = pd.DataFrame({"cue": 0, "spread": spread})
        >>> trials["said"] = np.random.default_rng(0).normal(0, spread)
        >>> layout = {"probe": "cue", "choice": "said", "period": 360, "by": "spread"}
        >>> result = semres.fit_choices(trials, **layout, kernels="gaussian")
        >>> result.table()[["condition", "minus"]].to_numpy().tolist()
        [['10', ''], ['20', ''], ['20', '10']]
        """
        return self._comparison.table.copy()

    def details(self) -> str:
        """The comparison with every pair and note, and each condition's own fit.

        Returns
        -------
        str
            The text that ``--details`` prints.

        Examples
        --------
        >>> import numpy as np, pandas as pd, semres
        >>> spread = np.repeat([10, 20], 300)
        >>> trials = pd.DataFrame({"cue": 0, "spread": spread})
        >>> trials["said"] = np.random.default_rng(0).normal(0, spread)
        >>> layout = {"probe": "cue", "choice": "said", "period": 360, "by": "spread"}
        >>> result = semres.fit_choices(trials, **layout, kernels="gaussian")
        >>> "== spread 20 ==" in result.details()
        True
        """
        return summary.details(self._comparison)

    def to_json(self) -> str:
        """Everything that was found, as ``semres choices --by COL --json`` prints it.

        Returns
        -------
        str
            One JSON object, with "format", "by", "kernel", the "findings" and "notes", the "table"
            as a list of rows, and under "conditions" what `Choices.to_json` gives for each.

        Examples
        --------
        >>> import numpy as np, pandas as pd, semres
        >>> spread = np.repeat([10, 20], 300)
        >>> trials = pd.DataFrame({"cue": 0, "spread": spread})
        >>> trials["said"] = np.random.default_rng(0).normal(0, spread)
        >>> layout = {"probe": "cue", "choice": "said", "period": 360, "by": "spread"}
        >>> result = semres.fit_choices(trials, **layout, kernels="gaussian")
        >>> import json
        >>> json.loads(result.to_json())["conditions"]["10"]["trials"]
        300
        """
        stored = {
            "format": FORMAT,
            "by": self.by,
            "kernel": self.kernel,
            "findings": [*summary.answer(self._comparison), *summary.grounds(self._comparison)],
            "notes": summary.notes(self._comparison),
            "table": self.table().to_dict("records"),
            "conditions": {name: json.loads(fits.to_json()) for name, fits in self.items()},
        }
        return json.dumps(for_json(stored), allow_nan=False)

    def report(self, path: str | Path) -> Path:
        """Write the comparison, its figure and each condition's fit as one HTML file.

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
        >>> import numpy as np, pandas as pd, semres
        >>> spread = np.repeat([10, 20], 300)
        >>> trials = pd.DataFrame({"cue": 0, "spread": spread})
        >>> trials["said"] = np.random.default_rng(0).normal(0, spread)
        >>> layout = {"probe": "cue", "choice": "said", "period": 360, "by": "spread"}
        >>> result = semres.fit_choices(trials, **layout, kernels="gaussian")
        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     result.report(f"{folder}/report.html").name
        'report.html'
        """
        from semres.choices.report import comparison_html  # loads Matplotlib

        return write_report(report_path(path), comparison_html(self._comparison))

    def __repr__(self) -> str:
        return summary.one_screen(self._comparison)
