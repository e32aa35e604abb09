"""Every name on the API page says what it takes, returns and raises, and shows an example."""

import dataclasses
import inspect
import re
import typing

import pytest

import semres
import surface

PUBLIC = surface.public_objects()
FUNCTIONS = [name for name, value in PUBLIC.items() if inspect.isfunction(value)]
CLASSES = [name for name, value in PUBLIC.items() if inspect.isclass(value)]


def sections(value):
    """The text under each heading of a docstring in NumPy's style."""
    _, *parts = re.split(r"^(\w+)\n-{3,}\n", inspect.cleandoc(value.__doc__ or ""), flags=re.M)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def described(text):
    """The names that head an entry of a section, as in "p_s, p_i : float"."""
    entries = re.findall(r"^(\w[\w, ]*)(?::.*)?\n +\S", text, re.M)
    return {name.strip() for entry in entries for name in entry.split(",")}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_documents_its_parameters_result_and_errors_with_an_example(name):
    documented = sections(PUBLIC[name])
    parameters = set(inspect.signature(PUBLIC[name]).parameters)
    assert described(documented.get("Parameters", "")) == parameters - {"self"}
    assert "Returns" in documented
    assert "Raises" in documented or "self" in parameters  # most methods cannot fail
    assert ">>>" in documented.get("Examples", "")


@pytest.mark.parametrize("name", CLASSES)
def test_a_class_documents_its_fields_with_an_example(name):
    kind, documented = PUBLIC[name], sections(PUBLIC[name])
    fields = {*getattr(kind, "__dataclass_fields__", ()), *getattr(kind, "_fields", ())}
    listed = "".join(documented.get(title, "") for title in ("Fields", "Attributes", "Parameters"))
    assert listed and fields - described(listed) == set()
    assert ">>>" in documented.get("Examples", "")


def classes_within(annotation):
    """The dataclasses in a type, in the types of their fields, and so on."""
    inner = typing.get_args(annotation)
    if dataclasses.is_dataclass(annotation):
        yield annotation
        inner = typing.get_type_hints(annotation).values()
    for part in inner:
        yield from classes_within(part)


def test_every_class_within_a_measurement_is_on_the_page():
    within = set(classes_within(semres.Measurement))
    assert semres.KernelFit in within and within <= set(PUBLIC.values())


@pytest.mark.parametrize("package", [semres, semres.theory, semres.concepts])
def test_whatever_a_public_package_exports_is_on_the_page(package):
    exported = [name for name in package.__all__ if not inspect.ismodule(getattr(package, name))]
    assert {f"{package.__name__}.{name}" for name in exported} - set(PUBLIC) == set()
