"""The notebooks and the module paths of release b8cfde0, against today's package."""

import runpy
from importlib import import_module
from pathlib import Path
from zipfile import ZipFile

import pytest

RELEASE = Path(__file__).parent / "fixtures" / "release-b8cfde0"
NOTEBOOKS = ZipFile(RELEASE / "notebooks.zip")

pytestmark = pytest.mark.filterwarnings("ignore:semres.*(has moved|is now):DeprecationWarning")


def test_every_released_module_path_imports():
    paths = (RELEASE / "modules.txt").read_text().split()
    assert [import_module(path).__name__ for path in paths] == paths


@pytest.mark.released
@pytest.mark.parametrize("name", [name.removesuffix(".py") for name in NOTEBOOKS.namelist()])
def test_a_released_notebook_executes_and_draws_its_figures(name, tmp_path):
    source = NOTEBOOKS.read(f"{name}.py").decode()
    script = tmp_path / "notebook.py"
    script.write_text(source.replace("\npage = ", f"\nout = {str(tmp_path)!r}\npage = "))
    runpy.run_path(str(script), {"display": print})
    drawn = {path.stem for path in (tmp_path / "figures" / name).glob("*.png")}
    shown = {line.split()[-1] for line in source.splitlines() if "```{glue:figure}" in line}
    assert drawn == shown
