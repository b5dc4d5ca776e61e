"""Nested values that hold arrays, as JSON with the arrays beside it."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray


def split_off_arrays(nested: Any) -> tuple[Any, dict[str, NDArray[Any]]]:
    arrays: dict[str, NDArray[Any]] = {}

    def without_arrays(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            arrays[name := str(len(arrays))] = value
            return {"$array": name}
        return _map(without_arrays, value)

    return without_arrays(nested), arrays


def with_arrays(value: Any, arrays: Mapping[str, NDArray[Any]]) -> Any:
    if isinstance(value, Mapping) and "$array" in value:
        return arrays[value["$array"]]
    return _map(lambda item: with_arrays(item, arrays), value)


def _map(change: Callable[[Any], Any], value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: change(item) for key, item in value.items()}
    return [change(item) for item in value] if isinstance(value, list | tuple) else value
