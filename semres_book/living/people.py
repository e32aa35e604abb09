"""Delayed-estimation trials, scored as choices among the items shown. The run keeps aggregates only."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from semres.checkpoints import Checkpoints
from semres.checks import Floats
from semres.errors import InputError, listing
from semres.inputs.datasets import DATA_SETS, require
from semres_book.experiment import Experiment, Outcome, Parameters, Plan

DATA = "working-memory"
# Rademaker et al.: we could not confirm that its other items are the ones shown.
LEFT_OUT = ("E10",)
# From the response's angles to the target and to the other items, to each trial's credit.
ScoringRule = Callable[[Floats, Floats], Floats]


def plan(parameters: Parameters) -> Plan:
    """What a run needs."""
    return Plan(
        [DATA], [], f"every memory trial scored, as it was and in {parameters.shuffles} shuffles"
    )


def run(checkpoints: Checkpoints, parameters: Parameters, correct: ScoringRule) -> Outcome:
    """Score the memory trials. It is too quick to need checkpoints."""
    require(DATA)
    trials = read_trials(DATA_SETS[DATA].paths[0])
    memory = accuracy(trials, correct, parameters.shuffles, parameters.seed)
    return Outcome({"memory": memory}, {DATA: DATA_SETS[DATA].fingerprint()})


EXPERIMENT = Experiment(plan, run)


def read_trials(path: Path) -> pd.DataFrame:
    """The trials, checked to have one error in radians for each item."""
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
    return trials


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
