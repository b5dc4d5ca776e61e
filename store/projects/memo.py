"""Arrays that are costly to work out, kept in this process between requests."""

from collections.abc import Callable, Hashable
from dataclasses import is_dataclass
from threading import Condition
from typing import Any, TypeVar, cast

from cachetools import LRUCache, cached

T = TypeVar("T")

_MOST_BYTES = 128 << 20


class Memo:
    """A key names all that its value depends on, so no value goes stale."""

    def __init__(self) -> None:
        # An item that is too large pushes all the others out, and stays.
        items: LRUCache[Hashable, Any] = LRUCache(
            _MOST_BYTES, lambda item: min(_MOST_BYTES, 2**16 + _array_bytes(item))
        )
        # The condition makes simultaneous requests share one load.
        keep = cached(items, key=lambda key, _: key, condition=Condition())
        self._get = keep(lambda _, load: load())

    def get(self, key: Hashable, load: Callable[[], T]) -> T:
        return cast(T, self._get(key, load))


def _array_bytes(item: object) -> int:
    if is_dataclass(item):
        return sum(map(_array_bytes, vars(item).values()))
    return getattr(item, "nbytes", 0)
