"""Turn a few labels into many.

These names are the client of a running service. `graphlabel.core` labels without one.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from graphlabel.client import (
        ApiError,
        Client,
        GraphLabelError,
        InvalidInputError,
        JobFailedError,
        UnreachableError,
    )
else:
    # Every process imports this package, and few of them use the client.
    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module("graphlabel.client"), name)

    def __dir__():
        return sorted({*globals(), *__all__})


__all__ = [
    "ApiError",
    "Client",
    "GraphLabelError",
    "InvalidInputError",
    "JobFailedError",
    "UnreachableError",
]
