import json

import jupytext
import numpy as np
import pandas as pd
import papermill
import pytest

from oracles import circle_steps
from semres.checkpoints import Checkpoints
from semres.experiments import toy
from semres_book.publishing import claims, records
from semres_book.toy import toy_model
from semres_book.toy.toy_model_evidence import evidence, group_runs
from settings import NOTEBOOKS, method, parameters


def test_planted_noise_and_kernel_are_read_back():
    g = np.where(circle_steps(50) == 0, 3.0, 0.6)
    assert toy_model.noise_level(g) == pytest.approx(0.2)
    kernel = toy_model.circular_kernel(2 * np.exp(-circle_steps(50)))
    assert kernel.similarity.to_numpy() == pytest.approx(np.exp(-50 * kernel.offset.abs()))


def test_networks_that_are_still_near_chance_decide_nothing():
    cell = method("toy_model")
    short = parameters("toy_model", seeds=3, epochs=10, other_latents=[10], released_rate=7e-4)
    losses = cell.reconstruction_loss, cell.text_loss, cell.released_loss
    tables = toy_model.run(Checkpoints(), short, cell.network, *losses).tables
    found = evidence(*group_runs(tables, short.latent))
    for key in ("toy-circle", "toy-width", "toy-prediction", "toy-resolution", "toy-curve"):
        assert claims.load()[key].verdict(found[key]) == "inconclusive"


def execute(folder, old="", new=""):
    """Edit the notebook's `method` cell and run it, as a reader would, always into one `out`."""
    notebook = jupytext.read(NOTEBOOKS / "toy_model.py")
    (cell,) = [cell for cell in notebook.cells if "method" in cell.metadata.get("tags", [])]
    assert old in cell.source
    cell.source = cell.source.replace(old, new)
    jupytext.write(notebook, folder / "mine.ipynb")
    out = folder / "out"
    tiny = {"seeds": 2, "epochs": 3, "other_latents": [10], "learning_rate": 0.02, "out": str(out)}
    executed = papermill.execute_notebook(folder / "mine.ipynb", None, tiny, progress_bar=False)
    record = records.read(out / "results" / "toy_model")
    return {
        "scores": record.tables["scores"],
        "method": record.run["method"],
        "figure": (out / "figures" / "toy_model" / "figure_4.csv").read_text(),
        "shown": json.dumps([cell.get("outputs") for cell in executed.cells]),
        "evidence": "".join(path.read_text() for path in (out / claims.FOLDER).rglob("*.json")),
    }


def test_an_edited_loss_gives_its_own_results_and_no_verdict_and_spoils_nothing(tmp_path):
    books, readers = "-chance(near, far) / 2", "chance(near, far) ** 2"  # prefer the farther item
    before = execute(tmp_path)
    edited = execute(tmp_path, books, readers)
    after = execute(tmp_path)

    scores = before["scores"].join(edited["scores"].p_s.rename("edited")).query("epoch == 3")
    uses_it = (scores.settings == "the text") & (scores.loss != "reconstruction")
    assert (scores.edited < scores.p_s - 0.01)[uses_it].all()
    assert (scores.edited == scores.p_s)[~uses_it].all()
    assert edited["figure"] != before["figure"]
    assert "Reusing" not in edited["shown"]
    assert readers in edited["method"] and books not in edited["method"]
    assert "No verdict" in edited["shown"] and "toy-circle" not in edited["evidence"]

    assert books in after["method"] and "toy-circle" in after["evidence"]
    assert "No verdict" not in after["shown"]
    assert (after["figure"], after["evidence"]) == (before["figure"], before["evidence"])
    pd.testing.assert_frame_equal(after["scores"], before["scores"])
    text = after["scores"].query("settings == 'the text'")
    expected = toy.train(seeds=2, epochs=3, learning_rate=0.02)
    assert text.p_s.tolist() == pytest.approx(expected.p_s.tolist(), abs=1e-7)
