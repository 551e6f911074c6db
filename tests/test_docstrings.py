"""Hold the docstring of every public name to its signature."""

import dataclasses
import importlib
import inspect
import pkgutil

import pytest
from numpydoc.docscrape import NumpyDocString

import sklearn_bearing

PUBLIC = {
    f"{module.name}.{name}": getattr(package, name)
    for module in pkgutil.iter_modules(sklearn_bearing.__path__)
    for package in [importlib.import_module(f"sklearn_bearing.{module.name}")]
    for name in getattr(package, "__all__", [])
    if callable(getattr(package, name))
}


def parse(documented):
    return NumpyDocString(inspect.cleandoc(documented.__doc__ or ""))


def names_in(documented, *sections):
    entries = [entry for section in sections for entry in parse(documented)[section]]
    return [name.strip(" *") for each in entries for name in (each.name or each.type).split(",")]


def arguments(function):
    return [name for name in inspect.signature(function).parameters if name not in ("self", "cls")]


def is_ours(each):
    return str(getattr(each, "__module__", None)).startswith("sklearn_bearing")


@pytest.mark.parametrize(
    "name", [name for name, each in PUBLIC.items() if inspect.isfunction(each)]
)
def test_a_function_describes_its_arguments_and_has_an_example(name):
    function = PUBLIC[name]
    assert names_in(function, "Parameters") == arguments(function)
    assert parse(function)["Examples"]
    returns_nothing = inspect.signature(function).return_annotation is None
    assert returns_nothing or parse(function)["Returns"] or parse(function)["Yields"]


@pytest.mark.parametrize("name", [name for name, each in PUBLIC.items() if inspect.isclass(each)])
def test_a_class_and_its_methods_describe_their_arguments(name):
    cls = PUBLIC[name]
    assert parse(cls)["Summary"] != [""]
    if is_ours(cls.__init__) or dataclasses.is_dataclass(cls):
        # A result lists its fields as attributes, and a network leaves training to its base.
        sections = ["Parameters", "Attributes"] if dataclasses.is_dataclass(cls) else ["Parameters"]
        described = {n for base in filter(is_ours, cls.__mro__) for n in names_in(base, *sections)}
        assert set(arguments(cls)) <= described
        assert set(names_in(cls, "Parameters")) <= set(arguments(cls))
    for method_name, method in inspect.getmembers(cls, inspect.isroutine):
        if is_ours(method) and not method_name.startswith("_"):
            assert inspect.getdoc(method), method_name
            assert names_in(method, "Parameters") in ([], arguments(method)), method_name
