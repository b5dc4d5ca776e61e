"""Refusals of Python values that could be read in a way that their owner did not mean."""

from typing import Any

import numpy as np

from graphlabel.core.errors import InvalidInputError


def check_not_rounded(name: Any) -> None:
    """Past 2^53, or 2^24 in float32, one float stands for several whole numbers."""
    if isinstance(name, float | np.floating) and np.isfinite(name):
        digits = np.finfo(getattr(name, "dtype", float)).nmant + 1
        if abs(float(name)) >= 2**digits:
            raise InvalidInputError(
                "rounded_ids",
                f"{float(name):.0f} is a float too large to be exact, so different ids or labels "
                "may have merged. Read them as text or as integers from the start.",
            )


def with_their_type(values: Any) -> Any:
    """A Series gives Python's floats, and so hides how few digits its own have."""
    is_floats = getattr(getattr(values, "dtype", None), "kind", None) == "f"
    return np.asarray(values) if is_floats else values


def index_of(value: Any) -> Any:
    """The index of a pandas Series or frame as an array, or None for anything else."""
    return np.asarray(value.index) if hasattr(value, "iloc") else None


def unclear_row_order(indexed: str, other: str) -> InvalidInputError:
    return InvalidInputError(
        "unclear_row_order",
        f"The index of {indexed} is not the order of {other}, so its values could go by position "
        "or by index. For position, as after train_test_split, pass `.reset_index(drop=True)` "
        "for each Series and frame. For the index, pass `.sort_index()`.",
    )
