"""The authors' files cannot be had in a test, so these are made in their layout, with a known kernel."""

import runpy
from string import ascii_uppercase

import numpy as np
import pandas as pd
import pytest

import semres
from semres.checkpoints import Checkpoints
from semres.errors import InputError
from semres.scoring.kernels import exponential, step
from semres.scoring.simulation import luce
from semres_book.publishing import claims
from semres_book.vision import evidence, published, vlm_colour, vlm_space
from settings import NOTEBOOKS, parameters

SHAPES = np.array(["square", "triangle", "heart", "star"])
CORNERS = np.array([[25, 25], [25, 875], [875, 25], [875, 875]])
BOTH = ["published:gemma", "published:qwen"]
TRIALS = 200


def scores(similarity, names, model):
    """A reply drawn by Luce's rule, and the logits, which Qwen's files give a million times too large."""
    with np.errstate(divide="ignore"):
        logits = (20 + np.log(similarity)) * (1e6 if model == "qwen" else 1)
    drawn = np.random.default_rng(1).multinomial(1, luce(similarity)).argmax(axis=1)
    return pd.DataFrame(logits, columns=names).assign(answer=np.array(names)[drawn])


def space_file(model, length):
    rng = np.random.default_rng(0)
    cross = rng.integers(25, 875, (TRIALS, 2))
    placed = rng.permuted(np.tile(np.arange(4), (TRIALS, 1)), axis=1)
    distance = np.linalg.norm(CORNERS - cross[:, None], axis=2)
    table = {"ID": range(TRIALS), "target_shape": "x"}
    table |= {"target_X": cross[:, 0], "target_Y": cross[:, 1]}
    for corner, (x, y) in enumerate(CORNERS):
        parts = {"X": x, "Y": y, "SHAPE": SHAPES[placed[:, corner]], "DIST": distance[:, corner]}
        table |= {f"D0{corner}_{part}": value for part, value in parts.items()}
    by_name = np.empty((TRIALS, 4))
    np.put_along_axis(by_name, placed, exponential(distance, length, 0.002), 1)
    return pd.DataFrame(table).join(scores(by_name, SHAPES, model))


def colour_file(model, task, kernel):
    rng = np.random.default_rng(0)
    n = np.repeat([4, 6, 8, 10, 12], TRIALS // 5)
    shown = np.arange(12) < n[:, None]
    hues = np.where(shown, rng.integers(0, 360, shown.shape), -1)
    target = rng.integers(0, 360, TRIALS)
    if task == "identification":
        target = hues[np.arange(TRIALS), rng.integers(n)]
    gap = np.abs((hues - target[:, None] + 180) % 360 - 180)
    table = {"ID": range(TRIALS), "N_STENCILS": n, "target_col": target}
    for place, letter in enumerate(ascii_uppercase[:12]):
        table[f"HUE_{letter}"] = hues[:, place]
        table[f"HUE_{letter}_sim"] = shown[:, place] * (1 - gap[:, place] / 180)
    similarity = np.pad(shown * kernel(gap), ((0, 0), (0, 14)))
    return pd.DataFrame(table).join(scores(similarity, list(ascii_uppercase), model))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Gemma has the wider, step-like kernel for colour and the tighter one for space."""
    monkeypatch.setenv("SEMRES_DATA", str(tmp_path))
    folder = tmp_path / "vlm_trials"
    folder.mkdir()
    kernels = {
        "gemma": lambda gap: step(gap, 45, 0.01),
        "qwen": lambda gap: exponential(gap, 12, 0.01),
    }
    for model, length in (("gemma", 50), ("qwen", 90)):
        for name in (f"random_stencil_{model}_results", f"spatial_resolution_{model}_results_far"):
            space_file(model, length).to_csv(folder / f"{name}.csv", index=False)
        for task in ("identification", "similarity"):
            file = folder / f"color_{task}_{model}_results.csv"
            colour_file(model, task, kernels[model]).to_csv(file, index=False)
    return folder


def verdicts(by_claim):
    return {key: claims.load()[key].verdict(found) for key, found in by_claim.items()}


def test_the_spatial_files_give_their_planted_kernels_and_a_verdict_without_stand_ins(folder):
    chosen = parameters("vlm_space", models=BOTH)
    tables = vlm_space.EXPERIMENT.run(Checkpoints(), chosen).tables
    for model, length in ((published.GEMMA, 50), (published.QWEN, 90)):
        rows = tables["trials"][tables["trials"].model == model]
        fit = semres.fit_choices(rows, kernels=["exponential"], intervals=False).fits[0]
        assert (fit.resolution, fit.noise) == pytest.approx((length, 0.002), rel=0.02)
    replies = vlm_space.EXPERIMENT.run(Checkpoints(), chosen.replace(scoring="generate")).tables
    found = verdicts(evidence.space(replies, "generate", ["space"]))
    assert found == {"space": "reproduced"}


def test_the_colour_files_give_the_verdicts_that_were_planted(folder):
    chosen = parameters("vlm_colour", models=BOTH)
    tables = vlm_colour.EXPERIMENT.run(
        Checkpoints(), chosen, prompt="", draw=None, logits=None
    ).tables
    assert tables["trials"].groupby(["model", "task"]).trial.nunique().tolist() == [TRIALS] * 4
    keys = ["colour-kernel", "colour-step", "colour-graded"]
    found = verdicts(evidence.colour(tables, "likelihood", keys))
    assert found == dict.fromkeys(keys, "reproduced")


def test_written_replies_are_scored_by_the_option_that_they_name(folder):
    file = folder / "random_stencil_qwen_results.csv"
    pd.read_csv(file).assign(answer=["Heart."] * (TRIALS - 1) + [""]).to_csv(file, index=False)
    chosen = published.space(folder, "qwen", "generate").groupby("position").probability.sum()
    assert chosen.tolist() == [0, 0, TRIALS - 1, 0]


@pytest.mark.parametrize(
    "name, column, value, cause",
    [
        ("random_stencil", "D01_DIST", 3.0, "line 7, a distance is not"),
        ("random_stencil", "D01_SHAPE", "circle", "line 7, .*each shape once"),
        ("random_stencil", "heart", "", "line 7, heart is not a number"),
        ("random_stencil", "star", 3e7, "line 7, the scores are not logits"),
        ("random_stencil", "ID", 0, "line 7, the ID is an earlier"),
        ("color_similarity", "HUE_C", -1, "line 7, the number of hues"),
        ("color_similarity", "target_col", 400, "line 7, a hue is not"),
        ("color_identification", "target_col", 0.5, "line 7, the target is none"),
        ("color_identification", "N_STENCILS", None, "lacks the columns.*N_STENCILS"),
    ],
)
def test_a_file_that_departs_from_the_layout_is_refused(folder, name, column, value, cause):
    file = folder / f"{name}_gemma_results.csv"
    table = pd.read_csv(file).astype(object)
    table.loc[5, column] = value
    (table.drop(columns=column) if value is None else table).to_csv(file, index=False)
    read = published.space if name == "random_stencil" else published.colour
    with pytest.raises(InputError, match=f"{file.name}.*{cause}"):
        read(folder, "gemma", "likelihood")


def test_missing_files_and_mixed_subjects_are_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("SEMRES_DATA", str(tmp_path))
    for models, cause in [
        (BOTH, "vlm_trials"),
        ([*BOTH, "simulated:1:0"], "Run other models apart"),
        (["published:llama"], "gemma"),
    ]:
        chosen = parameters("vlm_space", models=models)
        with pytest.raises(InputError, match=cause):
            vlm_space.EXPERIMENT.run(Checkpoints(), chosen)


def test_the_published_answers_are_not_shown_as_those_of_another_prompt(folder):
    notebook = (NOTEBOOKS / "vlm_space.py").read_text().replace("the closest to", "farthest from")
    chosen = f"\nsource, models = 'run', {BOTH}\npage = "
    (folder / "chapter.py").write_text(notebook.replace("\npage = ", chosen))
    with pytest.raises(InputError, match="published trials answer the paper's prompt"):
        runpy.run_path(str(folder / "chapter.py"))
