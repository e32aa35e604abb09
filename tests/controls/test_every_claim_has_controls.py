"""A control sends a world where a claim is true, and one where it is false, through its analysis.

Mark it with `control(KEY, ...)` and give both results to the `judge` fixture. Add `power=True` if
its true world has the recorded run's size and noise, and an effect no larger than the paper's.
"""

import inspect
from importlib import import_module
from pathlib import Path

from semres_book.publishing import claims


def control_marks():
    for path in Path(__file__).parent.glob("test_*.py"):
        for test in vars(import_module(path.stem)).values():
            for mark in getattr(test, "pytestmark", []) if inspect.isfunction(test) else []:
                if mark.name == "control" and "judge" in inspect.signature(test).parameters:
                    yield mark


def test_every_claim_with_rules_has_a_control():
    controlled = {key for mark in control_marks() for key in mark.args}
    assert controlled == {key for key, claim in claims.load().items() if claim.rules}


def test_a_claim_states_its_power_only_if_a_control_shows_it():
    shown = {key for mark in control_marks() if mark.kwargs.get("power") for key in mark.args}
    assert {key for key, claim in claims.load().items() if claim.power} <= shown
