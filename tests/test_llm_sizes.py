"""The run of `llm_sizes`. Its claims have controls of their own."""

from dataclasses import replace

import pandas as pd
import pytest

from semres.checkpoints import Checkpoints
from semres.models.subjects.trials import ask
from semres_book.experiment import as_parameters
from semres_book.language.llm_sizes import experiment
from semres_book.language.llm_sizes.parameters import Parameters
from semres_book.publishing import records
from settings import parameters


def test_the_two_tasks_do_not_read_each_others_saved_parts(tmp_path):
    small = {"centres": 1, "gaps": [50], "n": [4], "trials": 2}
    settings = parameters("llm_sizes", models=["simulated:40:0.1"], **small)
    saved, unsaved = (experiment.run(Checkpoints(at), settings).tables for at in (tmp_path, None))
    assert set(saved["pairs"].n) == {2} and set(saved["lists"].n) == {4}
    pd.testing.assert_frame_equal(saved["lists"], unsaved["lists"])


def test_a_slice_of_the_recorded_trials_is_reproduced(downloaded):
    record = records.read(records.committed("llm_sizes"))
    settings = replace(as_parameters(Parameters, record.run["parameters"]), device="cpu")
    model = downloaded(settings.models[0])
    subject = experiment.PAIRS.subject(model, settings)
    for name, task in (("pairs", experiment.PAIRS), ("lists", experiment.LISTS)):
        found = ask(subject, next(task.batches(settings))[:2])
        rows = record.tables[name].query("model == @model and trial < 2")
        for column in ("distance", "probability"):
            assert found[column].tolist() == pytest.approx(rows[column].tolist(), abs=1e-4)
