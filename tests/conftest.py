import gc
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

collect_ignore = ["warm_libraries.py"]  # or the search for doctests would import it, and so run it

ROOT = Path(__file__).resolve().parent.parent
if (ROOT.parent / "shared" / "data").is_dir():
    os.environ.setdefault("SEMRES_DATA", str(ROOT.parent / "shared" / "data"))

os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")  # huge pages for torch: fewer page faults
gc.set_threshold(50_000)  # by default, a fifth of the time to import torch goes on collecting


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Start one worker on the tests of commands and the other on those of models.

    Each worker begins with half of the list. Both kinds are long and need seconds of imports, which
    are then made once, and the short tests are left to even out the end.
    """
    commands, models, short = [], [], []
    for item in items:
        code = getattr(getattr(item, "function", None), "__code__", None)
        uses = {*item.fixturenames, *(code.co_names if code else ())}
        if uses & {"project", "Project", "warm"}:
            commands.append(item)
        elif uses & {"downloaded", "tiny_models"}:
            models.append(item)
        else:
            short.append(item)
    rest_of_half = max(0, len(items) // 2 - len(commands))
    items[:] = [*commands, *short[:rest_of_half], *models, *short[rest_of_half:]]


def pytest_collection_finish():
    gc.freeze()  # what the test modules have imported lives to the end


def pytest_sessionfinish():
    gc.freeze()  # and nothing needs collecting on the way out


@pytest.fixture(scope="session")
def lacking():
    """Skip for want of data, a model or a browser; where all are promised, fail."""

    def stop(what):
        (pytest.fail if os.environ.get("SEMRES_TEST_EVERYTHING") else pytest.skip)(f"needs {what}")

    return stop


@pytest.fixture(scope="session")
def people_data(lacking):
    from semres.paths import data_home

    if not (data_home() / "people").is_dir():
        lacking("the human data under SEMRES_DATA")
    return data_home() / "people"


@pytest.fixture(scope="session")
def data_set(lacking):
    from semres.inputs.datasets import DATA_SETS

    def require(*names):
        for name in names:
            if DATA_SETS[name].missing():
                lacking(f"the data set {name} under SEMRES_DATA")

    return require


@pytest.fixture(scope="module")
def browser(lacking):
    from playwright.sync_api import sync_playwright

    program = os.environ.get("SEMRES_CHROMIUM") or shutil.which("chromium")
    if not program:
        lacking("Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="session")
def downloaded(lacking):
    """Models are fetched only where everything is promised; elsewhere they must be cached."""
    from huggingface_hub import try_to_load_from_cache

    def require(name):
        if not (
            os.environ.get("SEMRES_TEST_EVERYTHING")
            or try_to_load_from_cache(name, "model.safetensors")
        ):
            lacking(f"the model {name}; set SEMRES_TEST_EVERYTHING=1 to download it")
        return name

    return require


@pytest.fixture
def judge(request):
    """Checks the claims of a test's `control` mark on the evidence from a true and a false world."""
    from semres.publishing import claims

    keys, known, judged = request.node.get_closest_marker("control").args, claims.load(), []

    def check(true_world, false_world):
        judged.append(True)
        for key in keys:
            verdicts = [known[key].verdict(world[key]) for world in (true_world, false_world)]
            supported = [verdict.startswith(("derived", "reproduced")) for verdict in verdicts]
            findings = [known[key].finding(world[key]) for world in (true_world, false_world)]
            assert supported == [True, False], (key, verdicts, findings)

    yield check
    assert judged, "A control must call judge(true_world, false_world)."


@pytest.fixture
def without_null(monkeypatch):
    """For tests that call `measure` on dozens of sets and never read its null, half of its work."""
    from semres.diagnostics.measure import references
    from semres.diagnostics.measure.results import Pair

    def no_null(samples, similarity, n, observed, rng):
        return Pair(0.0 * n, 0.0 * n)

    monkeypatch.setattr(references, "permutation_null", no_null)
