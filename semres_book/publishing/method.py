"""The text of an experiment's method, as the notebook's `method` cells define it.

A kernel is not told which cells have which tags. So the text is gathered from the objects that the
notebook hands to the experiment: each function's source, and whatever that uses in turn. It is
therefore the code that runs, in whichever cell, and however often, a reader has edited it.
"""

import ast
import inspect
import symtable
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from textwrap import dedent
from types import CodeType, FunctionType, ModuleType
from typing import Any

import yaml

from semres.errors import InputError
from semres.files import digest
from semres.paths import sources
from semres_book.publishing import PACKAGES


def source_of(
    objects: Mapping[str, object],
    namespace: Mapping[str, Any],
    cells: Sequence[str],
    parameters: Mapping[str, object],
) -> str:
    """Python that defines `objects`, from a notebook's variables and the cells that it has run.

    The notebook's `parameters` are left out, because a run stores them separately.
    """
    gathered = _Definitions(cells, parameters)
    for name, value in sorted(objects.items()):
        gathered.add(name, value, namespace)
    return "\n\n".join(gathered.statements)


def fingerprint(source: str) -> str:
    """A hash of what the code does. Comments, docstrings and layout do not count."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
            del node.body[0]
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("semres_book."):
            node.module = "semres_book"  # its modules may move between releases
    return digest(_structure(tree), 16)


def books_fingerprints() -> dict[str, str]:
    """For each chapter that has a method, that for which its claims were written."""
    path = sources() / "data" / "methods.yml"
    return yaml.safe_load(path.read_bytes()) if path.exists() else {}


def is_the_books(chapter: str, source: str) -> bool:
    """Whether this is the method for which the chapter's claims were written."""
    known = books_fingerprints()
    return chapter not in known or known[chapter] == fingerprint(source)


def _structure(node: object) -> object:
    """As `ast.dump`, without the empty fields that differ between versions of Python."""
    if isinstance(node, ast.AST):
        fields = {key: value for key, value in ast.iter_fields(node) if value not in (None, [])}
        return [type(node).__name__, {key: _structure(value) for key, value in fields.items()}]
    return [_structure(item) for item in node] if isinstance(node, list) else repr(node)


class _Definitions:
    """Collects the statements that define some values, each after those that it uses."""

    def __init__(self, cells: Sequence[str], parameters: Mapping[str, object]) -> None:
        self.statements: list[str] = []
        self._parameters = parameters
        self._seen: set[tuple[str, int]] = set()
        self._written = dict(_imports_and_classes(cells))

    def add(self, name: str, value: object, namespace: Mapping[str, Any]) -> None:
        """Add the statement that gives `name` this value."""
        is_parameter = name in self._parameters and repr(value) == repr(self._parameters[name])
        if is_parameter or (name, id(value)) in self._seen:
            return
        self._seen.add((name, id(value)))
        definition = inspect.unwrap(value) if inspect.isroutine(value) else value
        if _is_the_readers(definition) and isinstance(definition, ModuleType):
            self._add_module(definition)
        elif _is_the_readers(definition) and getattr(definition, "__name__", "") == name:
            self._add_definition(name, definition, namespace)
        elif self._written.get(name, "").startswith(("import ", "from ")) and not _is_plain(value):
            self.statements.append(self._written[name])
        else:
            self.statements.append(f"{name} = {self._expression(name, value, namespace)}")

    def _add_module(self, module: ModuleType) -> None:
        """Its text, and what it holds: the file may have been edited since it was imported."""
        self.statements.append(inspect.getsource(module))
        for name, value in vars(module).items():
            if not name.startswith("__") and (_is_the_readers(value) or _is_plain(value)):
                self.add(name, value, vars(module))

    def _add_definition(self, name: str, value: Any, namespace: Mapping[str, Any]) -> None:
        for part in vars(value).values() if inspect.isclass(value) else [value]:
            _require_same_as_file(part)
        if inspect.isfunction(value):
            source = _text_of(value)
            namespace = value.__globals__ | dict(inspect.getclosurevars(value).nonlocals)
        elif self._written.get(name, "").startswith(("class ", "@")):
            source = self._written[name]  # `inspect` cannot find a class in a notebook
        else:
            source, namespace = inspect.getsource(value), vars(sys.modules[value.__module__])
        for used in sorted(_global_names(symtable.symtable(source, name, "exec"))):
            if used in namespace:
                self.add(used, namespace[used], namespace)
        self.statements.append(source.strip())
        if inspect.isfunction(value):
            self._add_defaults(value, source)

    def _add_defaults(self, function: FunctionType, source: str) -> None:
        """The defaults that its text does not settle: they date from when `def` ran."""
        arguments = next(n for n in ast.walk(ast.parse(source)) if isinstance(n, ast.arguments))
        written = filter(None, [*arguments.defaults, *arguments.kw_defaults])
        held = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
        for place, (node, value) in enumerate(zip(written, held, strict=False)):
            with suppress(InputError):  # such as a torch module, for which the text must do
                text = self._expression(function.__name__, value, function.__globals__)
                if text != ast.unparse(node):
                    self.statements.append(f"{function.__name__}.defaults[{place}] = {text}")

    def _expression(self, name: str, value: Any, namespace: Mapping[str, Any]) -> str:
        """Python for a value, which is all or part of the variable `name`."""
        if isinstance(value, dict):
            pairs = (f"{key!r}: {self._expression(name, value[key], namespace)}" for key in value)
            return "{" + ", ".join(pairs) + "}"
        if isinstance(value, list | tuple):
            return f"[{', '.join(self._expression(name, item, namespace) for item in value)}]"
        if _is_plain(value):
            return repr(value)
        if hasattr(value, "tolist") and not inspect.isclass(value):  # an array or a tensor
            return repr(value.tolist())
        if isinstance(value, ModuleType) or inspect.isroutine(value) or inspect.isclass(value):
            if not _is_the_readers(value):
                return value.__name__
            if value.__name__.isidentifier():  # a lambda has no source of its own
                self.add(value.__name__, value, namespace)
                return value.__name__
        raise InputError(
            f"The method uses `{name}`, which holds a {type(value).__name__} that cannot be stored "
            "with the run. Write functions with `def`, and make such a value inside one."
        )


def _text_of(function: FunctionType) -> str:
    try:
        return dedent(inspect.getsource(function))
    except OSError:
        raise InputError(
            f"The text of `{function.__name__}` cannot be found, so it cannot be stored with the "
            "run. Define it in an ordinary cell, with no magic such as %%time."
        ) from None


def _require_same_as_file(function: object) -> None:
    """Python does not import a file twice, so a kernel goes on running what it first read."""
    if not inspect.isfunction(function) or function.__module__ == "__main__":
        return
    file = function.__globals__.get("__file__")
    if file == function.__code__.co_filename:
        compiled = compile(Path(file).read_bytes(), file, "exec", dont_inherit=True)
        if function.__code__ not in _code_within(compiled):
            raise InputError(
                f"{Path(file).name} has been edited since it was imported, so the kernel may still "
                "run its old code. Restart the kernel, and run all cells."
            )


def _code_within(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _code_within(constant)


def _is_plain(value: object) -> bool:
    return value is None or type(value) in (bool, int, float, str, range, dict, list, tuple)


def _is_the_readers(value: object) -> bool:
    """Whether this is code from the notebook or a file beside it, and not from a library."""
    if inspect.isfunction(value):
        file = value.__globals__.get("__file__")
    elif isinstance(value, ModuleType | type):
        module = value if isinstance(value, ModuleType) else sys.modules.get(value.__module__)
        if module is None or module.__name__ == "__main__":
            return True
        if not (file := getattr(module, "__file__", None)):
            return False  # built into Python
    else:
        return False
    if not file:
        return True
    path = Path(file).resolve()
    libraries = [*PACKAGES, Path(inspect.__file__).resolve().parent]
    return not (
        {"site-packages", "dist-packages"} & set(path.parts)
        or any(path.is_relative_to(folder) for folder in libraries)
    )


def _global_names(scope: symtable.SymbolTable) -> set[str]:
    """The names that some code takes from outside itself."""
    names = {
        one.get_name() for one in scope.get_symbols() if one.is_global() and one.is_referenced()
    }
    return names.union(*map(_global_names, scope.get_children()))


def _imports_and_classes(cells: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each name that the cells import or define as a class, with its statement."""
    for cell in cells:
        with suppress(SyntaxError):  # a cell that was mistyped in Jupyter, and did not run
            for node in ast.parse(cell).body:
                if isinstance(node, ast.ClassDef):
                    first = (node.decorator_list[0] if node.decorator_list else node).lineno
                    yield node.name, "\n".join(cell.splitlines()[first - 1 : node.end_lineno])
                elif isinstance(node, ast.Import | ast.ImportFrom):
                    for alias in node.names:
                        node.names = [alias]
                        yield alias.asname or alias.name.partition(".")[0], ast.unparse(node)
                elif isinstance(node, ast.Assign):  # it outdates an import of the same name
                    yield from ((ast.unparse(target), "") for target in node.targets)
