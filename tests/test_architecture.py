import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).resolve().parent.parent / "semres"
LAYERS = [
    "theory",
    "scoring",
    "concepts",
    "inputs",
    "models",
    "plots",
    "diagnostics",
    "experiments",
    "publishing",
    "cli",
]


def imports(layer):
    for path in (PACKAGE / layer).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_every_subpackage_has_a_layer():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_one_way(layer):
    barred = [f"semres.{later}" for later in LAYERS[LAYERS.index(layer) + 1 :]]
    if layer in ("theory", "scoring"):
        barred += ["torch", "matplotlib", "pandas", "semres.files"]
    assert [name for name in imports(layer) if name.startswith(tuple(barred))] == []
