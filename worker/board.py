"""The store's rows of parts, as `core` asks for them.

No fault of the store stops the worker that leads a job: it then does what is missing by itself.
A helper just leaves.
"""

import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.metadata import version
from zipfile import BadZipFile

from graphlabel.core.errors import GraphLabelError
from graphlabel.core.parts import NothingLeftError, PartResult
from graphlabel.store import Status, Store
from graphlabel.store.attempts.attempt import Attempt
from graphlabel.store.queue.claims import Claim, Publication
from graphlabel.store.queue.parts import Part

_PAUSE_SECONDS = 0.1
# A helper can reach a step before the leader has offered its parts.
_WAIT_FOR_OFFER_SECONDS = 5
# Another release may compute a part differently.
_PREFIX = f"{version('graphlabel')}/"


class StoredBoard:
    def __init__(self, store: Store, claim: Claim) -> None:
        self.leads = not claim.helps
        self._store, self._claim = store, claim
        self._offered: set[str] = set()
        self._to_offer: list[str] = []
        self._listed: dict[str, Part] = {}
        self._held: dict[str, tuple[Attempt, float]] = {}

    def offer(self, names: Sequence[str]) -> None:
        if self.leads:
            self._to_offer += [name for name in names if name not in self._offered]
            self._offered.update(names)
            with self._bearing_faults():
                self._send_offers()
        else:
            self._await_offer(names)

    def finished(self) -> Collection[str]:
        with self._bearing_faults():
            parts = self._store.parts.of(self._claim.job_id)
            self._listed = {name.removeprefix(_PREFIX): part for name, part in parts.items()}
            self._release_forgotten()
        return {name for name, part in self._listed.items() if part.status is Status.SUCCEEDED}

    def take(self, names: Sequence[str], most: int) -> Sequence[str]:
        holder, job_id = self._claim.attempt, self._claim.job_id
        with self._bearing_faults():
            self._send_offers()
            claimed = self._store.parts.claim(holder, job_id, _stored(names), most)
            taken = {name.removeprefix(_PREFIX): attempt for name, attempt in claimed.items()}
            self._held |= {name: (attempt, time.monotonic()) for name, attempt in taken.items()}
            return list(taken)
        return names[:most]

    def keep(self, name: str, result: PartResult) -> None:
        if name not in self._held:
            return
        attempt, start = self._held.pop(name)
        with self._bearing_faults():
            self._store.parts.write(attempt, result)
            if not self._store.queue.publish(attempt, Publication(), time.monotonic() - start):
                # A sweeper may have been here already.
                self._store.leftovers.add(attempt)

    def fetch(self, name: str) -> PartResult | None:
        # A backup that was taken during the job can have the row, and half of the files.
        with suppress(GraphLabelError, BadZipFile, EOFError, ValueError):
            return self._store.parts.read(self._listed[name].attempt)
        return None

    def pause(self, awaited: Sequence[str]) -> None:
        if not self.leads and self._listed.keys().isdisjoint(awaited):
            raise NothingLeftError
        time.sleep(_PAUSE_SECONDS)

    def _await_offer(self, names: Sequence[str]) -> None:
        deadline = time.monotonic() + _WAIT_FOR_OFFER_SECONDS
        self.finished()
        while self._listed.keys().isdisjoint(names):
            if not self._listed or time.monotonic() > deadline:
                raise NothingLeftError
            time.sleep(_PAUSE_SECONDS)
            self.finished()

    def _send_offers(self) -> None:
        if self._to_offer:
            # A job that was too large for its card goes on with parts that only CPUs share.
            on_gpu = self._to_offer[-1].startswith("cuda")
            self._store.parts.offer(self._claim.attempt, _stored(self._to_offer), on_gpu)
            self._to_offer = []

    def _release_forgotten(self) -> None:
        """A part that a fault kept from being stored would have others wait for it for ever."""
        for name, part in self._listed.items():
            is_ours = part.status is Status.RUNNING and part.holder == self._claim.attempt.name
            if is_ours and name not in self._held:
                self._store.queue.release(part.attempt)

    @contextmanager
    def _bearing_faults(self) -> Iterator[None]:
        try:
            yield
        except GraphLabelError as error:
            if not self.leads:
                raise NothingLeftError from error


def _stored(names: Sequence[str]) -> list[str]:
    return [_PREFIX + name for name in names]
