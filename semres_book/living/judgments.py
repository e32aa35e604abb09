"""The hue choices, the grey triads and the ratings, in the layouts in which they are published.

No id of a person leaves this module: blocks are numbered in their order of appearance.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import loadmat
from scipy.io.matlab import MatReadError

from semres.checks import Floats
from semres.errors import InputError, listing

HUES = 64
RATERS = {
    "GPT-4": "gpt4-data",
    "GPT-3.5": "gpt35-data",
    "GPT-3": "gpt3-data",
    "Mistral-7B": "additional-controls/open-access-models/MISTRAL",
}
_REMEDY = "Delete it, and get it again with `semres data fetch`."


@dataclass(frozen=True)
class ChoiceTrials:
    """One chooser's trials, a row for each, with the columns probe, option 1, ..., choice, block."""

    stimulus: str
    unit: str
    period: float  # 0 on a line
    block: str  # what a block is
    trials: pd.DataFrame

    @property
    def options(self) -> list[str]:
        """The columns of the options."""
        return [name for name in self.trials if name.startswith("option")]


def hue_choices(path: Path) -> ChoiceTrials:
    """A file of Garside et al. Hues are numbered from 1 to 64, and an aborted trial has no choice."""
    try:
        stored = loadmat(path, simplify_cells=True, variable_names=["cleandata"])
        fields = stored["cleandata"]["trialdata"]
        hues = np.column_stack([fields["cues"], np.stack(fields["choices"]), fields["chosen"]])
        hues = hues.astype(float)
        if "WorkerID" in fields:
            block, names = "person", [str(worker) for worker in fields["WorkerID"]]
        else:  # a session is named DATE_TIME_MONKEY
            block, names = "day", [str(name).partition("_")[0] for name in fields["dirname"]]
    except (KeyError, TypeError, ValueError, OSError, MatReadError) as error:
        raise InputError(f"{path} is not a file of hue choices ({error!r}). {_REMEDY}") from None
    if not (np.isin(hues, np.arange(1, HUES + 1)) | np.isnan(hues)).all():
        raise InputError(f"{path} has hues that are not numbered from 1 to {HUES}. {_REMEDY}")
    options = [f"option {place}" for place in range(1, hues.shape[1] - 1)]
    trials = pd.DataFrame(hues * 360 / HUES, columns=["probe", *options, "choice"])
    return ChoiceTrials(
        "hue", "degrees", 360, block, trials.assign(block=pd.factorize(np.array(names))[0])
    )


def grey_triads(path: Path) -> ChoiceTrials:
    """The file of Bujack et al. `R` is 1 if the lighter grey was judged the more *different*."""
    table = pd.read_csv(path)
    if missing := {"Ls", "Lt1", "Lt2", "R"} - set(table):
        raise InputError(f"{path} lacks the columns {listing(sorted(missing))}. {_REMEDY}")
    if not table.R.isin([0, 1]).all():
        raise InputError(f"{path} has responses other than 0 and 1. {_REMEDY}")
    trials = pd.DataFrame(
        {
            "probe": table.Ls,
            "option 1": table.Lt1,
            "option 2": table.Lt2,
            "choice": table.Lt1.where(table.R == 1, table.Lt2),
            "block": table.groupby(["Ls", "Lt1", "Lt2"]).ngroup(),
        }
    )
    return ChoiceTrials("grey", "L*", 0, "triad", trials)


def ratings(folder: Path, stimulus: str) -> tuple[Floats, dict[str, Floats]]:
    """The values of the "pitch" or "loudness" stimuli, and each rater's mean matrix.

    The GPT models' pitch files begin with another series of tones, which is left out. That the
    last 25 are the people's is inferred: neighbours' ratings break there, and octaves stand out.
    """
    values = np.load(folder / "human-data" / f"{stimulus}_labels.npy").astype(float)
    matrices = {"people": np.load(folder / "human-data" / f"{stimulus}_similarity.npy")}
    for rater, place in RATERS.items():
        repeats = sorted((folder / place / stimulus).glob("[!.]*.npy"))
        mean = np.mean([np.load(path) for path in repeats], axis=0)
        matrices[rater] = mean[-len(values) :, -len(values) :]
    return values, matrices
