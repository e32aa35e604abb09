"""Delayed-estimation trials, as choices on a wheel and among the items shown. Only aggregates are kept."""

from collections.abc import Callable
from hashlib import sha256
from pathlib import Path

import numpy as np
import pandas as pd

from semres.checkpoints import Checkpoints
from semres.checks import Floats
from semres.choices.columns import TrialTable, named, plain
from semres.errors import InputError, listing
from semres.inputs.datasets import DATA_SETS, require
from semres.inputs.options import NO_OPTIONS
from semres_book.experiment import Experiment, Outcome, Parameters, Plan
from semres_book.living.people_evidence import DRAWN, OWN, SIZES

DATA = "working-memory"
# Rademaker et al.: we could not confirm that its other items are the ones shown.
LEFT_OUT = ("E10",)
# From the response's angles to the target and to the other items, to each trial's credit.
ScoringRule = Callable[[Floats, Floats], Floats]
WheelFit = Callable[[pd.DataFrame, float], pd.DataFrame]  # from trials and a period


def plan(parameters: Parameters) -> Plan:
    """What a run needs."""
    work = f"a fit for each set size, and every trial scored in {parameters.shuffles} shuffles"
    return (
        Plan([], [], work, [Path(parameters.file)]) if parameters.file else Plan([DATA], [], work)
    )


def run(
    checkpoints: Checkpoints, parameters: Parameters, fit_wheel: WheelFit, correct: ScoringRule
) -> Outcome:
    """Fit and score the trials. It is too quick to need checkpoints."""
    if parameters.file:
        path, period = Path(parameters.file).expanduser(), parameters.period
        trials = read_own(path, period, parameters.seed)
        data = {path.name: sha256(path.read_bytes()).hexdigest()}
    elif parameters.period != 360:
        raise InputError("`period` describes your own `file`. Give one, or leave `period` out.")
    else:
        require(DATA)
        trials, period = read_benchmark(DATA_SETS[DATA].paths[0]), 360
        data = {DATA: DATA_SETS[DATA].fingerprint()}
    wheel = pd.concat(
        fit_wheel(rows[["subject", "set_size", "probe", "response"]], period).assign(
            experiment=name
        )
        for name, rows in trials.groupby("experiment")
    )
    memory = accuracy(trials, correct, parameters.shuffles, parameters.seed)
    return Outcome({"memory": memory, "wheel": _with_set_sizes(wheel)}, data)


EXPERIMENT = Experiment(plan, run)


def read_benchmark(path: Path) -> pd.DataFrame:
    """Its trials, which give only errors, in radians. So every probe is put at 0 degrees."""
    trials = pd.read_csv(path)
    if missing := {"experiment", "name", "subject", "set_size", "error"} - set(trials):
        raise InputError(
            f"{path.name} lacks the columns {listing(sorted(missing))}. See the guide's page on data."
        )
    trials = trials[~trials.experiment.isin(LEFT_OUT)]
    errors = trials.filter(like="error").apply(pd.to_numeric, errors="coerce")
    bad = (errors.count(axis=1) != trials.set_size) | (errors.abs().max(axis=1) > np.pi + 1e-3)
    if bad.any():
        raise InputError(
            f"Row {bad.idxmax() + 1} of {path.name} needs one error for each item, in radians from -π to π."
        )
    return trials.assign(probe=0, response=np.degrees(trials.error))


def read_own(path: Path, period: float, seed: int) -> pd.DataFrame:
    """A reader's answered trials, with errors as the benchmark has them."""
    table = TrialTable.read(path, NO_OPTIONS)
    table = table.take(~table.is_empty("response"))
    n, probe, response = map(table.numbers, ("set_size", "probe", "response"))
    trials = pd.DataFrame({"set_size": n, "probe": probe, "response": response})
    trials["subject"] = table.codes("subject", sort=True)[0] + 1
    if (bad := ~np.isin(n, [1, *SIZES])).any():
        raise InputError(
            f"set_size must be from 1 to {SIZES[-1]}, but is not in {named(table.rows, bad)}."
        )
    subjects = trials[n > 1].groupby("set_size").subject.nunique()
    if len(subjects) < 2 or subjects.min() < 2:
        raise InputError(
            "To predict each subject from the others, give at least two set sizes above 1, and at "
            "least two subjects at each. To fit the wheel alone, use `semres choices`."
        )

    if columns := [name for name in table.headings if plain(name).startswith("other")]:
        others, name = np.column_stack([*map(table.numbers, columns)]), OWN
        if (bad := (~np.isnan(others)).sum(axis=1) != n - 1).any():
            raise InputError(
                f"The columns {listing(columns, 3)} must hold one value fewer than set_size, but do "
                f"not in {named(table.rows, bad)}. Correct them."
            )
    else:
        others, name = (
            np.random.default_rng(seed).uniform(0, period, (len(n), SIZES[-1] - 1)),
            DRAWN,
        )
        others[np.arange(1, SIZES[-1]) >= n[:, None]] = np.nan
    errors = (response[:, None] - np.column_stack([probe, others])) * 2 * np.pi / period
    trials[["error", *(f"nontarget_{place}" for place in range(others.shape[1]))]] = errors
    return trials.astype({"set_size": int}).assign(experiment=OWN, name=name)


def _with_set_sizes(wheel: pd.DataFrame) -> pd.DataFrame:
    """With conditions as numbers, and `minus` 0 in a row that is no difference."""
    sizes = wheel[["condition", "minus"]].replace("", "0").astype(int)
    kept = wheel.filter(regex="experiment|kernel|has_floor|resolution|noise")
    return kept.assign(n=sizes.condition.to_numpy(), minus=sizes.minus.to_numpy()).reset_index(
        drop=True
    )


def accuracy(trials: pd.DataFrame, correct: ScoringRule, shuffles: int, seed: int) -> pd.DataFrame:
    """Each subject's accuracy at each set size, as it was and with errors shuffled across sizes.

    A shuffle keeps every display, and gives it the response error of another of the subject's trials.
    """
    tables = []
    for (experiment, name, subject), rows in trials.groupby(["experiment", "name", "subject"]):
        rng = np.random.default_rng([seed, *f"{experiment} {subject}".encode()])
        error, others = rows.error.to_numpy(), rows.filter(like="nontarget").to_numpy()
        swapped = (rng.permutation(error) for _ in range(shuffles))
        scored = pd.DataFrame(
            {
                "n": rows.set_size,
                "accuracy": correct(error, others),
                "shuffled": np.mean(
                    [correct(e, others + (e - error)[:, None]) for e in swapped], axis=0
                ),
            }
        )
        by_size = scored[scored.n > 1].groupby("n")
        table = by_size.mean().assign(trials=by_size.size()).reset_index()
        tables.append(table.assign(experiment=experiment, name=name, subject=subject))
    return pd.concat(tables, ignore_index=True)[
        ["experiment", "name", "subject", "n", "trials", "accuracy", "shuffled"]
    ]
