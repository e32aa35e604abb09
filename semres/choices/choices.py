"""What `semres.fit_choices` returns: its results, as a table, JSON, text or a page."""

import json
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pandas as pd

from semres.checks import Floats
from semres.choices import summary
from semres.choices.fitting import Chooser
from semres.choices.results import ChoiceFit, Results, fit_named, loss_difference
from semres.choices.trials import Design
from semres.errors import InputError
from semres.reports import for_json, report_path, write_report

FORMAT = 1
_KERNEL_COLUMNS = "resolution", "noise", "behind"
_COLUMNS = [
    "kernel",
    "n",
    *(f"{name}{end}" for name in (*_KERNEL_COLUMNS, "p_s", "p_i") for end in ("", "_low", "_high")),
    "loss",
    "held_out_loss",
    "inside_bound",
]


class Choices(Results):
    """The result of `fit_choices`. Printing it gives what the command prints.

    Fields
    ------
    fits : list of ChoiceFit
        The kernels with a resolution and a floor, best first by held-out loss. It is empty
        unless the choices are above chance.
    rivals : list of ChoiceFit
        Likewise, the kernels with no floor and the free one.
    best, tied
        The name of the kernel that predicts best, rivals included, or None; and the names of all
        that are not shown to be worse, best first.
    has_floor
        Whether the trials show a floor. Without one, no ε is a resolution.
    outcome
        "above chance", "at chance", "below chance", or "too few to tell".
    structure_p, likings
        The chance of choices so near to the probe from a guesser who ignores it, and what that
        guesser may like: "positions", "values", "the middle option" and "what is usual in a block".
        Above chance is below 0.01.
    greatest_lead
        The upper end of the 95% interval of the lead over that guesser, on a scale where always
        taking the nearest option is 1. At chance is below 0.15.
    outcome_over_blocks
        As `outcome`, for further blocks like these. None without blocks.
    by_block : DataFrame
        For each `block`: the `count` of trials, the accuracy `observed` and by `chance`, and the
        `p` and `outcome` of that block alone.
    trials, blocks
        How many were used. `blocks` is 0 if the intervals are over trials.
    group_sizes : array
        The number of trials in each of the groups that are left out in turn. With at most 20
        blocks, these are the blocks in sorted order.
    n : array of int
        2, and every number of options that occurs. Implied scores have one value for each.
    scored_on
        What the implied scores draw items from: the "stimuli", or "nothing" if those are unknown.
    distances : array
        Where each fit's `similarity` is given.
    accuracy : DataFrame
        For each `n`: the `count` of trials, the share `observed` to go to a nearest option with
        its interval (`low`, `high`), the share `predicted` by `best` or else by the guesser, the `p`
        of their gap, and the share by `chance`.
    within
        In continuous report, any response this near to the probe counts as nearest. Otherwise 0.
    checks : DataFrame
        The same in bins whose mean is `at`, `by` an option's "distance", by the distance of the
        "nearest", and by the "margin" between the nearest two.
    count_test : dict or None
        Where trials are repeated and intervals are over trials, the test of `best` on the counts:
        `g_squared`, `degrees_of_freedom`, `p`, and the share of choices that are `misplaced`.
    inputs, unit
        What was read, and the unit of distance.
    notes
        Sentences on how the input was read, and on what was left out.

    Examples
    --------
    >>> import numpy as np, semres
    >>> steps = np.abs(np.arange(12)[:, None] - np.arange(12))
    >>> result = semres.fit_choices(confusions=np.where(steps < 3, 50, 5), distance=steps)
    >>> result.trials, result.fits[0].kernel, result.fits[0].resolution_interval
    (3150, 'step', array([2., 3.]))
    """

    _design: Design
    _choosers: dict[str, Chooser]

    def __init__(self, results: Results, design: Design, choosers: list[Chooser]) -> None:
        by_name = {chooser.family.name: chooser for chooser in choosers}
        # Without the items, whose distances are a function, it can be pickled.
        vars(self).update(vars(results), _design=replace(design, items=None), _choosers=by_name)

    def fit(self, kernel: str) -> ChoiceFit:
        """One of `fits` and `rivals`, by name.

        Parameters
        ----------
        kernel
            The name.

        Returns
        -------
        ChoiceFit
            That kernel's fit.

        Raises
        ------
        InputError
            If it was not fitted.

        Examples
        --------
        >>> import numpy as np, semres
        >>> steps = np.abs(np.arange(12)[:, None] - np.arange(12))
        >>> counts = np.where(steps < 3, 50, 5)
        >>> result = semres.fit_choices(confusions=counts, distance=steps, intervals=False)
        >>> round(result.fit("step").noise, 3)
        0.1
        """
        return fit_named(self, kernel)

    def compare(self, first: str, second: str) -> tuple[float, float, float]:
        """How much worse one kernel predicts held-out trials than another.

        Parameters
        ----------
        first, second
            The kernels' names.

        Returns
        -------
        tuple
            The first's held-out loss minus the second's, and the ends of its 95% interval.

        Raises
        ------
        InputError
            If either was not fitted, or was fitted without intervals.

        Examples
        --------
        >>> import numpy as np, semres
        >>> steps = np.abs(np.arange(12)[:, None] - np.arange(12))
        >>> counts = np.where(steps < 3, 50, 5)
        >>> result = semres.fit_choices(confusions=counts, distance=steps, kernels=["step", "linear"])
        >>> difference, low, high = result.compare("linear", "step")
        >>> low > 0
        True
        """
        estimate = loss_difference(self, first, second)
        return estimate.value, estimate.low, estimate.high

    def predicted(self, kernel: str) -> Floats:
        """The probability that a fit, with its position bias, gives to each option.

        Parameters
        ----------
        kernel
            The fit's name.

        Returns
        -------
        array
            In the order of the input: a value for each row of a table of options, a row for each
            row of a table of trials, or a matrix like the confusions. NaN marks what was left out.

        Raises
        ------
        InputError
            If that kernel was not fitted, or for continuous report, whose table lists no options.

        Examples
        --------
        >>> import numpy as np, semres
        >>> steps = np.abs(np.arange(12)[:, None] - np.arange(12))
        >>> counts = np.where(steps < 3, 50, 5)
        >>> result = semres.fit_choices(confusions=counts, distance=steps, intervals=False)
        >>> result.predicted("step")[0, :4].round(3)
        array([0.256, 0.256, 0.256, 0.026])
        """
        chooser = self._choosers[self.fit(kernel).kernel]
        if not self._design.shape:
            raise InputError("Continuous report lists no options. Use the fit's `similarity`.")
        probabilities = np.full(self._design.shape, np.nan)
        probabilities.flat[self._design.place] = chooser.probabilities(self._design.trials)
        return probabilities

    def table(self) -> pd.DataFrame:
        """The fits and their rivals, as ``semres choices --csv`` writes them.

        Returns
        -------
        DataFrame
            A row for each `kernel` and `n`; none at chance. The columns `resolution`, `noise`,
            `behind`, `p_s` and `p_i` each have a `_low` and a `_high`. Then come `loss`,
            `held_out_loss`, `inside_bound`, and the `accuracy` observed at that n with its ends.

        Examples
        --------
        >>> import numpy as np, semres
        >>> steps = np.abs(np.arange(12)[:, None] - np.arange(12))
        >>> counts = np.where(steps < 3, 50, 5)
        >>> result = semres.fit_choices(confusions=counts, distance=steps, kernels="step")
        >>> result.table()[["kernel", "n", "resolution", "noise"]].round(2)
          kernel   n  resolution  noise
        0   step   2         2.0    0.1
        1   step  12         2.0    0.1
        """
        rows = []
        for fit in (*self.fits, *self.rivals):
            for place, n in enumerate(self.n):
                row = [fit.kernel, n]
                for name in _KERNEL_COLUMNS:
                    row += [getattr(fit, name), *getattr(fit, f"{name}_interval")]
                row += [fit.p_s[place], *fit.p_s_interval[:, place]]
                row += [fit.p_i[place], *fit.p_i_interval[:, place]]
                rows.append([*row, fit.loss, fit.held_out_loss, fit.inside_bound])
        observed = self.accuracy.set_index("n")[["observed", "low", "high"]]
        observed.columns = ["accuracy", "accuracy_low", "accuracy_high"]
        return pd.DataFrame(rows, columns=_COLUMNS).join(observed, on="n")

    def details(self) -> str:
        """The findings with every note and table, as ``semres choices --details`` prints them.

        Returns
        -------
        str
            The text.

        Examples
        --------
        >>> import numpy as np, semres
        >>> steps = np.abs(np.arange(12)[:, None] - np.arange(12))
        >>> counts = np.where(steps < 3, 50, 5)
        >>> result = semres.fit_choices(confusions=counts, distance=steps, kernels="step")
        >>> "Kernels, best first" in result.details()
        True
        """
        return summary.details(self)

    def to_json(self) -> str:
        """Everything that was found, as ``semres choices --json`` prints it.

        Returns
        -------
        str
            One JSON object, with "format", the "findings" in words, and every field. A table is a
            list of rows. NaN and infinity are written as null.

        Examples
        --------
        >>> import json, numpy as np, semres
        >>> steps = np.abs(np.arange(12)[:, None] - np.arange(12))
        >>> counts = np.where(steps < 3, 50, 5)
        >>> result = semres.fit_choices(confusions=counts, distance=steps, intervals=False)
        >>> stored = json.loads(result.to_json())
        >>> stored["format"], stored["fits"][0]["kernel"]
        (1, 'step')
        """
        stored: dict[str, object] = {"format": FORMAT, "findings": summary.findings(self)}
        for name, value in vars(self).items():
            if not name.startswith("_"):
                stored[name] = (
                    value.to_dict("records") if isinstance(value, pd.DataFrame) else value
                )
        stored |= {"fits": [*map(asdict, self.fits)], "rivals": [*map(asdict, self.rivals)]}
        return json.dumps(for_json(stored), allow_nan=False)

    def report(self, path: str | Path) -> Path:
        """Write the findings, tables and plots as one self-contained HTML file.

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
        >>> result = semres.fit_choices(confusions=np.ones((5, 5)), coordinates=range(5))
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     result.report(f"{folder}/report.html").name
        'report.html'
        """
        from semres.choices.report import html  # loads Matplotlib

        return write_report(report_path(path), html(self))

    def __repr__(self) -> str:
        return summary.one_screen(self)
