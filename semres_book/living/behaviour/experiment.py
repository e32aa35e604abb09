"""The run that the `behaviour` chapter records. It keeps aggregates only."""

import pandas as pd
from tqdm import tqdm

from semres.checkpoints import Checkpoints
from semres.inputs.datasets import DATA_SETS, require
from semres.paths import data_home
from semres_book.experiment import Experiment, Outcome, Plan
from semres_book.living.behaviour import choosers, raters, reading
from semres_book.living.behaviour.parameters import Parameters

DATA = ("hue-choices", "grey-triads", "ratings")
HUE_CHOOSERS = ("people, hue", "Buster", "Morty")  # in the order of the data set's files
GREY_CHOOSER = "people, grey"


def plan(parameters: Parameters) -> Plan:
    """What a run needs."""
    work = (
        f"every kernel fitted to up to {parameters.trials:,} trials of each of four choosers, in "
        f"{parameters.folds} folds; ten matrices of ratings measured"
    )
    return Plan(DATA, (), work)


def run(checkpoints: Checkpoints, parameters: Parameters) -> Outcome:
    """Fit each chooser, and measure each rater. It is too quick to need checkpoints."""
    require(*DATA)
    recordings = {
        name: reading.hue_choices(path)
        for name, path in zip(HUE_CHOOSERS, DATA_SETS["hue-choices"].paths, strict=True)
    }
    recordings[GREY_CHOOSER] = reading.grey_triads(DATA_SETS["grey-triads"].paths[0])
    parts = [
        choosers.analyse(name, recording, parameters)
        for name, recording in tqdm(recordings.items(), "choosers", leave=False)
    ]
    for stimulus in ("pitch", "loudness"):
        values, matrices = reading.ratings(data_home() / "ratings", stimulus)
        parts.append(raters.analyse(stimulus, values, matrices, parameters.seed))
    return Outcome(stacked(parts), {name: DATA_SETS[name].fingerprint() for name in DATA})


def stacked(parts: list[dict[str, pd.DataFrame]]) -> dict[str, pd.DataFrame]:
    """The parts' tables of each name as one."""
    names = dict.fromkeys(name for part in parts for name in part)
    return {
        name: pd.concat([part[name] for part in parts if name in part], ignore_index=True)
        for name in names
    }


EXPERIMENT = Experiment(plan, run)
