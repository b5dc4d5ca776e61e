"""Every public name describes its parameters, and has an example that runs.

Docstrings are in numpydoc's form. Each example starts with no variables, in an empty folder, and
with a real service in GRAPHLABEL_SERVER. Other tests use that service too, so an example may rely
only on what it has stored itself.
"""

import doctest
import inspect
import re
from functools import cached_property

import pytest

import graphlabel
from graphlabel import client, core

# Callers receive these and never construct them, so their constructors are not public.
RECEIVED = (client.Project, client.Result, client.Rows)
SECTION = re.compile(r"^(?:Parameters|Attributes)\n-+\n(.*?)(?=\n\n|\Z)", re.MULTILINE | re.DOTALL)
ENTRY = re.compile(r"^(\S.*?)(?: : .*)?\n    \S", re.MULTILINE)


def public_objects():
    """The exports, and the methods and properties that our own classes give them, by name."""
    found = {}
    for module in (graphlabel, client, core):
        for export in module.__all__:
            value = getattr(module, export)
            found.setdefault(value, f"{module.__name__}.{export}")
            for owner in getattr(value, "__mro__", ()):
                if owner.__module__.startswith("graphlabel."):
                    for name, member in vars(owner).items():
                        if not name.startswith("_") and (function := function_of(member)):
                            found.setdefault(function, f"{found[value]}.{name}")
    return {name: value for value, name in found.items()}


def function_of(member):
    if isinstance(member, property):
        return member.fget
    if isinstance(member, cached_property):
        return member.func
    return inspect.unwrap(member) if inspect.isroutine(member) else None


def parameters_of(value):
    if value in RECEIVED:
        return set()
    if inspect.isclass(value) and issubclass(value, Exception):
        return parameters_of(value.__init__) | set(inspect.get_annotations(value))
    return set(inspect.signature(value).parameters) - {"self", "cls"}


def docstring_of(value):
    """Its own, where `inspect.getdoc` would settle for its base's."""
    return inspect.cleandoc(value.__doc__ or "")


def described_in(docstring):
    entries = ENTRY.findall("\n".join(SECTION.findall(docstring)))
    return {name.lstrip("*") for entry in entries for name in entry.split(", ")}


PUBLIC = public_objects()


def test_methods_and_properties_count_as_public():
    assert PUBLIC.keys() >= {
        "graphlabel.Client.label",
        "graphlabel.client.Job.finished",
        "graphlabel.client.Result.metrics",
        "graphlabel.core.Predictor.predict",
    }


def test_a_parameter_that_is_only_named_is_not_described():
    docstring = "Parameters\n----------\na : int\nb, **c\n    Two.\n\nReturns\n-------\nd\n    One."

    assert described_in(docstring) == {"b", "c"}


@pytest.mark.parametrize("name", PUBLIC)
def test_its_parameters_are_described(name):
    value = PUBLIC[name]
    described, real = described_in(docstring_of(value)), parameters_of(value)

    assert not real - described
    assert value in RECEIVED or not described - real


@pytest.mark.parametrize("name", PUBLIC)
def test_it_has_an_example_that_runs(name, request, tmp_path, monkeypatch):
    docstring = docstring_of(PUBLIC[name])
    monkeypatch.chdir(tmp_path)
    if "Client" in docstring:
        monkeypatch.setenv("GRAPHLABEL_SERVER", request.getfixturevalue("service").url)
        monkeypatch.delenv("GRAPHLABEL_API_KEY", raising=False)
    example = doctest.DocTestParser().get_doctest(docstring, {}, name, None, None)

    failed, attempted = doctest.DocTestRunner(verbose=False).run(example)

    assert attempted
    assert not failed
    assert not any(each.options.get(doctest.SKIP) for each in example.examples)
