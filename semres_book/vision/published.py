"""The trials that the paper's authors published for their two vision-language models.

They become the trial table that a run of our own would give, so that one analysis serves both.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from string import ascii_uppercase

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import softmax

from semres.checkpoints import Checkpoints
from semres.checks import Floats
from semres.errors import InputError, listing, unknown
from semres.inputs.datasets import DATA_SETS, require
from semres.models.questions import parse
from semres.scoring.spaces import around
from semres_book.experiment import Outcome, Parameters, Plan
from semres_book.language.tasks import Task

DATA = "vlm-trials"
PREFIX = "published:"
DEVICE = "the authors' published files"  # what a stored run says in place of a device
GEMMA, QWEN = VISION_MODELS = "google/gemma-3-12b-it", "Qwen/Qwen2.5-VL-7B-Instruct"
_MODELS = {"gemma": GEMMA, "qwen": QWEN}  # by the name in their files
_LETTERS = list(ascii_uppercase)
_HUES = [f"HUE_{letter}" for letter in _LETTERS[:12]]
_SHAPES = ["square", "triangle", "heart", "star"]
_CORNERS = ["D00", "D01", "D02", "D03"]
_LARGEST_LOGIT = 1000
_QWEN_TEMPERATURE = 1e-6  # its published scores are logits over this

Reader = Callable[[Path, str, str], pd.DataFrame]  # of a folder, a model's name and a scoring


@dataclass(frozen=True)
class AskedOrPublished:
    """A task whose subjects are either asked, or named "published:gemma" and "published:qwen"."""

    task: Task
    read: Reader

    def plan(self, parameters: Parameters) -> Plan:
        """What a run needs."""
        if not _published(parameters.models):
            return self.task.plan(parameters)
        return Plan([DATA], [], "reading the published trials; no model is run")

    def run(self, checkpoints: Checkpoints, parameters: Parameters, **method: object) -> Outcome:
        """Every subject's trial table."""
        names = _published(parameters.models)
        if not names:
            return self.task.run(checkpoints, parameters, **method)
        require(DATA)
        folder = DATA_SETS[DATA].paths[0].parent
        tables = [
            self.read(folder, name, parameters.scoring).assign(model=_MODELS[name])
            for name in names
        ]
        refused = pd.DataFrame(columns=["model", "n", "reason"])
        return Outcome(
            {"trials": pd.concat(tables, ignore_index=True), "refused": refused},
            data={DATA: DATA_SETS[DATA].fingerprint()},
            device=DEVICE,
        )


def require_papers_method(models: Sequence[str], is_papers: bool) -> None:
    """Refuse to show the published answers as the results of another prompt or other images."""
    if _published(models) and not is_papers:
        raise InputError(
            "The published trials answer the paper's prompt and images, and the `method` cell "
            "differs. Restore the cell, or name `models` that can be asked."
        )


def _published(models: Sequence[str]) -> list[str]:
    """The published models' short names; none if the models are to be asked."""
    names = [model.removeprefix(PREFIX) for model in models if model.startswith(PREFIX)]
    if names and len(names) < len(models):
        raise InputError("Published trials have a design of their own. Run other models apart.")
    for name in names:
        if name not in _MODELS:
            raise unknown("published model", name, _MODELS)
    return list(dict.fromkeys(names))


def space(folder: Path, model: str, scoring: str) -> pd.DataFrame:
    """The 1,000 images of Figure 5c, in which the four shapes change corners."""
    places = [f"{corner}_{part}" for corner in _CORNERS for part in ("X", "Y", "DIST")]
    file = _File(
        folder / f"random_stencil_{model}_results.csv",
        numbers=["target_X", "target_Y", *places],
        logits=_SHAPES,
        texts=[f"{corner}_SHAPE" for corner in _CORNERS],
    )
    x, y, distance, shapes = (
        file.rows[[f"{corner}_{part}" for corner in _CORNERS]].to_numpy()
        for part in ("X", "Y", "DIST", "SHAPE")
    )
    cross_x, cross_y = (file.rows[[f"target_{axis}"]].to_numpy() for axis in "XY")
    file.require(np.sort(shapes) == sorted(_SHAPES), "the corners do not hold each shape once")
    file.require(
        np.isclose(np.hypot(x - cross_x, y - cross_y), distance, atol=0.51),
        "a distance is not that from the cross to its corner",
    )
    corner = np.array([[list(row).index(shape) for shape in _SHAPES] for row in shapes])
    return _trial_table(
        np.ones(corner.shape, dtype=bool),
        block=file.rows[["ID"]],
        x=cross_x,
        y=cross_y,
        distance=np.take_along_axis(distance, corner, 1),
        probability=file.probabilities(scoring),
    )


def colour(folder: Path, model: str, scoring: str) -> pd.DataFrame:
    """Both colour tasks. Their files share reference images, by ID."""
    similar = _colour_task(folder / f"color_similarity_{model}_results.csv", "p_s", scoring)
    same = _colour_task(folder / f"color_identification_{model}_results.csv", "p_i", scoring)
    return pd.concat([similar, same.assign(trial=same.trial + similar.trial.max() + 1)])


def _colour_task(path: Path, task: str, scoring: str) -> pd.DataFrame:
    file = _File(path, numbers=["N_STENCILS", "target_col", *_HUES], logits=_LETTERS)
    hues = file.rows[_HUES].to_numpy()
    target = file.rows[["target_col"]].to_numpy()
    n = file.rows[["N_STENCILS"]].to_numpy()
    shown = np.arange(len(_HUES)) < n
    file.require(np.isin(n, range(2, len(_HUES) + 1)), "N_STENCILS is not from 2 to 12")
    file.require((hues == -1) != shown, "the number of hues is not N_STENCILS")
    degrees = np.hstack([target, np.where(shown, hues, 0)])
    file.require((degrees >= 0) & (degrees <= 360), "a hue is not from 0 to 360 degrees")
    distance = around((hues - target) / 360).round(12)  # rounded, so that ties stay ties
    if task == "p_i":
        file.require(((distance == 0) & shown).any(axis=1), "the target is none of the hues")
    probability = file.probabilities(scoring)[:, : len(_HUES)]
    table = _trial_table(shown, block=file.rows[["ID"]], distance=distance, probability=probability)
    return table.assign(task=task)


def _trial_table(shown: np.ndarray, **columns: ArrayLike) -> pd.DataFrame:
    """A row for each option that was shown, from arrays of (trials, options) or (trials, 1)."""
    trial, position = np.nonzero(shown)
    values = {name: np.broadcast_to(column, shown.shape)[shown] for name, column in columns.items()}
    return pd.DataFrame(
        {"trial": trial, "n": shown.sum(axis=1)[trial], "position": position} | values
    )


class _File:
    """One published table, with a row for each trial. Any departure from its layout is refused."""

    def __init__(
        self, path: Path, numbers: list[str], logits: list[str], texts: Sequence[str] = ()
    ) -> None:
        self.path = path
        self.options = logits
        try:
            self.rows = pd.read_csv(path, dtype=str, keep_default_na=False)
        except ValueError as error:
            raise self._refusal(str(error).strip()) from None
        expected = ["ID", "answer", *numbers, *logits, *texts]
        if absent := [column for column in expected if column not in self.rows]:
            raise self._refusal(f"it lacks the columns {listing(absent)}")
        if self.rows.empty:
            raise self._refusal("it has no trials")
        for column in ["ID", *numbers, *logits]:
            values = self.rows[column] = pd.to_numeric(self.rows[column], errors="coerce")
            # A token that sampling had cut off has a score of -inf.
            is_cut_off = np.isneginf(values) & (column in logits)
            self.require(np.isfinite(values) | is_cut_off, f"{column} is not a number")
        self.require(self.rows.ID % 1 == 0, "the ID is not a whole number")
        self.require(~self.rows.ID.duplicated(), "the ID is an earlier line's")

    def require(self, holds: ArrayLike, fault: str) -> None:
        """Refuse the file at the first row in which anything does not hold."""
        failing = ~np.asarray(holds).reshape(len(self.rows), -1).all(axis=1)
        if failing.any():
            raise self._refusal(f"on line {failing.argmax() + 2}, {fault}")

    def probabilities(self, scoring: str) -> Floats:
        """Each option's probability: 1 for the written reply, or else the softmax of the scores."""
        if scoring == "generate":
            return np.array([parse(reply, self.options) for reply in self.rows.answer])
        scores = self.rows[self.options].to_numpy(dtype=float)
        if np.median(scores.max(axis=1)) > _LARGEST_LOGIT:
            scores = scores * _QWEN_TEMPERATURE
        largest = scores.max(axis=1)
        self.require(np.abs(largest) <= _LARGEST_LOGIT, "the scores are not logits")
        return softmax(scores, axis=1)

    def _refusal(self, fault: str) -> InputError:
        return InputError(
            f"{self.path} is not in the published layout: {fault}. Delete it, and run "
            f"`semres data fetch {DATA}`."
        )
