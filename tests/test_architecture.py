"""The shape of the package, read from its source. Imports inside functions count too."""

import ast
import re
from functools import cache
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

PACKAGE = Path(__file__).resolve().parent.parent / "semres"
# A subpackage may import only those before it.
LIBRARY = ["theory", "scoring", "choices", "concepts", "inputs", "models", "plots", "diagnostics"]
BOOK = ["experiments", "publishing"]
LAYERS = [*LIBRARY, *BOOK, "cli"]


def module_name(path):
    parts = path.relative_to(PACKAGE.parent).with_suffix("").parts
    return ".".join(parts).removesuffix(".__init__")


MODULES = {module_name(path): path for path in sorted(PACKAGE.rglob("*.py"))}


@cache
def lazy_names():
    """The module behind each name that a package's stub lists, such as semres.measure."""
    return {
        f"{module_name(stub)}.{alias.name}": f"{module_name(stub)}.{node.module}"
        for stub in PACKAGE.rglob("__init__.pyi")
        for node in ast.parse(stub.read_text(encoding="utf-8")).body
        if isinstance(node, ast.ImportFrom) and node.module
        for alias in node.names
    }


@cache
def imported_by(module):
    """The modules that a module imports anywhere in its source."""
    imported = set()
    for node in ast.walk(ast.parse(MODULES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            imported.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            for alias in node.names:
                name = f"{node.module}.{alias.name}"
                imported.add(name if name in MODULES else lazy_names().get(name, node.module))
    return imported


def is_within(module, packages):
    return any(module == package or module.startswith(f"{package}.") for package in packages)


def forbidden_imports(modules, packages):
    return [
        f"{module} imports {imported}"
        for module in modules
        for imported in sorted(imported_by(module))
        if is_within(imported, packages)
    ]


def modules_of(*layers):
    packages = [f"semres.{layer}" for layer in layers]
    return [module for module in MODULES if is_within(module, packages)]


def test_every_subpackage_has_a_layer():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_no_later_one(layer):
    later = [f"semres.{name}" for name in LAYERS[LAYERS.index(layer) + 1 :]]
    assert forbidden_imports(modules_of(layer), later) == []


def test_the_library_imports_nothing_of_the_books_own():
    library = MODULES.keys() - {*modules_of(*BOOK, "cli"), "semres.__main__"}
    assert "semres.checks" in library
    assert forbidden_imports(library, [f"semres.{layer}" for layer in BOOK]) == []


def test_theory_and_scoring_use_no_files_tables_torch_or_plots():
    heavy = ["torch", "matplotlib", "pandas", "semres.files"]
    assert forbidden_imports(modules_of("theory", "scoring", "choices"), heavy) == []


def test_no_modules_import_each_other_in_a_cycle():
    graph = {module: imported_by(module) & MODULES.keys() for module in MODULES}
    assert "semres.measuring.report" in graph["semres.measuring.measurement"]
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        pytest.fail(" is imported by ".join(error.args[1]))


def test_no_module_is_imported_by_a_released_name():
    """Such an import would work, with a warning, and would hide from the tests above."""
    gone = [
        f"{module} imports {imported}"
        for module in MODULES
        for imported in sorted(imported_by(module))
        if is_within(imported, ["semres"]) and imported not in MODULES
    ]
    assert gone == []


def test_plots_holds_only_what_all_figures_share():
    assert set(modules_of("plots")) == {
        f"semres.plots{name}" for name in ("", ".region", ".theme", ".sliders")
    }


def test_experiments_take_dataclasses_and_not_mappings_of_settings():
    untyped = re.compile(r"Mapping\[str, Any\]|(:|->) Values\b")
    # `as_parameters` is the one place where a notebook's values become a dataclass.
    modules = set(modules_of("experiments")) - {"semres_book.experiment"}
    assert {name for name in modules if untyped.search(MODULES[name].read_text("utf-8"))} == set()
