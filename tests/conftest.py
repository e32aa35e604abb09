import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).resolve().parent.parent
if (ROOT.parent / "shared" / "data").is_dir():
    os.environ.setdefault("SEMRES_DATA", str(ROOT.parent / "shared" / "data"))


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
    from semres_book.publishing import claims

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
    from semres.measuring import references
    from semres.measuring.results import Pair

    def no_null(samples, similarity, n, observed, rng):
        return Pair(0.0 * n, 0.0 * n)

    monkeypatch.setattr(references, "permutation_null", no_null)
