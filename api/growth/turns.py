"""Lets this process's requests take turns at one project, so that none repeats another's work."""

from weakref import WeakValueDictionary

import anyio


class Turns:
    def __init__(self) -> None:
        self._locks: WeakValueDictionary[str, anyio.Lock] = WeakValueDictionary()

    def of(self, project_id: str) -> anyio.Lock:
        return self._locks.setdefault(project_id, anyio.Lock())
