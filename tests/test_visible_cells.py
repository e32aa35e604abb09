"""What a reader sees of a chapter is a whole program, and its method stands alone."""

import ast
import builtins
import symtable

import pytest
import yaml

from semres.paths import sources
from semres_book.publishing import catalogue

HIDING = {"hide-input", "remove-input", "hide-cell", "remove-cell"}


def code_cells(name):
    """(tags, source) of each code cell."""
    cells = catalogue.load(name).source.cells
    return [(set(c.metadata.get("tags", [])), c.source) for c in cells if c.cell_type == "code"]


def defined_by(source):
    symbols = symtable.symtable(source, "cell", "exec").get_symbols()
    return {one.get_name() for one in symbols if one.is_assigned() or one.is_imported()}


def globals_used_in(scope):
    used = {s.get_name() for s in scope.get_symbols() if s.is_global() and s.is_referenced()}
    return used.union(*map(globals_used_in, scope.get_children()))


def undefined(cells):
    """The names that cells use before any of them has defined these."""
    known, missing = {*dir(builtins), "display"}, set()
    for source in cells:
        known |= defined_by(source)
        missing |= globals_used_in(symtable.symtable(source, "cell", "exec")) - known
    return missing


def imported_by(cells):
    for node in ast.walk(ast.parse("\n".join(cells))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_a_name_from_a_cell_that_is_left_out_is_found():
    cells = ["import math", "root = 2", "def f(x):\n    return math.pow(x, root) + len([])"]
    assert undefined(cells) == set()
    assert undefined(cells[::2]) == {"root"}


@pytest.mark.parametrize("name", catalogue.names())
def test_every_visible_cell_runs_from_the_visible_cells_before_it(name):
    assert undefined(source for tags, source in code_cells(name) if not tags & HIDING) == set()


@pytest.mark.parametrize("name", catalogue.names())
def test_a_method_uses_only_its_imports_and_the_parameters(name):
    cells = code_cells(name)
    assert not any("method" in tags and tags & HIDING for tags, _ in cells)
    assert undefined(source for tags, source in cells if tags & {"parameters", "method"}) == set()


@pytest.mark.parametrize("name", catalogue.names())
def test_visible_cells_import_one_family_of_the_books_code(name):
    imported = imported_by(source for tags, source in code_cells(name) if not tags & HIDING)
    families = {one.split(".")[1] for one in imported if one.startswith("semres_book.")}
    assert len(families - {"Chapter"}) <= 1


@pytest.mark.parametrize("name", catalogue.names())
def test_no_later_cell_overwrites_a_parameter(name):
    later = [defined_by(source) for tags, source in code_cells(name) if "parameters" not in tags]
    assert set().union(*later) & catalogue.load(name).parameters.keys() <= {"device"}


def test_every_chapter_with_a_method_has_its_fingerprint_listed():
    with_method = {n for n in catalogue.names() if any("method" in t for t, _ in code_cells(n))}
    assert with_method == set(yaml.safe_load((sources() / "data" / "methods.yml").read_bytes()))
