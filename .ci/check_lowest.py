"""Fails if a lower bound was passed over, or if a module does not import."""

import importlib
import pkgutil
import sys
from importlib.metadata import requires, version

from packaging.requirements import Requirement
from packaging.version import Version

import graphlabel

untested = []
for requirement in map(Requirement, requires("graphlabel")):
    for bound in (Version(each.version) for each in requirement.specifier if each.operator == ">="):
        installed = Version(version(requirement.name))
        if installed.release[: len(bound.release)] != bound.release:
            untested.append(f"{requirement}: the lowest that installs is {installed}")
if untested:
    print("Raise these bounds:", *untested, sep="\n", file=sys.stderr)

for module in pkgutil.walk_packages(graphlabel.__path__, "graphlabel."):
    # These two run when they are imported.
    if not module.name.endswith(("__main__", "migrations.env")):
        importlib.import_module(module.name)
sys.exit(bool(untested))
