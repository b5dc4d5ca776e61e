"""The exported names, with their parameters and their public members."""

import dis
import inspect
from importlib import import_module

from tests.releases.surface.comparison import REQUIRED

MODULES = ("graphlabel", "graphlabel.client", "graphlabel.core")

# Only the client makes these, so their constructors are not for users.
_RECEIVED = {f"graphlabel.client.{name}" for name in ("Dataset", "Job", "Result", "Rows")}
_PROTOCOLS = ("__enter__", "__exit__", "__getitem__", "__iter__", "__len__")


def describe_exports():
    exports = {
        f"{module.__name__}.{name}": getattr(module, name)
        for module in map(import_module, MODULES)
        for name in module.__all__
    }
    described = {}
    for name, export in exports.items():
        described[name] = {} if name in _RECEIVED else _describe_call(export)
        if inspect.isclass(export):
            described[name] |= {"members": _members(export), "is a": _bases(export, exports)}
    return described


def _describe_call(function):
    if not callable(function):
        return {}
    parameters, required = {}, []
    for position, each in enumerate(inspect.signature(function).parameters.values()):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            parameters[each.kind.description] = {}
            continue
        parameters[each.name] = {} if each.kind == each.KEYWORD_ONLY else {f"at {position}": {}}
        if each.default is each.empty:
            required.append(each.name)
    return {"parameters": parameters, REQUIRED: required}


def _members(exported_class):
    names = set()
    for base in exported_class.__mro__:
        if base.__module__.startswith("graphlabel"):
            names |= {*vars(base), *inspect.get_annotations(base), *_set_by_constructor(base)}
    names.discard("model_config")
    members = {name: inspect.getattr_static(exported_class, name, None) for name in sorted(names)}
    return {
        name: _describe_call(member) if inspect.isfunction(member) else {"attribute": {}}
        for name, member in members.items()
        if not name.startswith("_")
    } | {name: {} for name in _PROTOCOLS if hasattr(exported_class, name)}


def _set_by_constructor(base):
    constructor = vars(base).get("__init__")
    steps = dis.get_instructions(constructor) if inspect.isfunction(constructor) else []
    return [step.argval for step in steps if step.opname == "STORE_ATTR"]


def _bases(exported_class, exports):
    """What `except` and `isinstance` may rely on."""
    bases = exported_class.__mro__[1:-1]
    public = [each for each in bases if each in exports.values() or each.__module__ == "builtins"]
    return {each.__name__: {} for each in public}
