"""Watches one attempt from its claim to its end."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from enum import Enum

import structlog

from graphlabel.core.errors import Notice
from graphlabel.core.resources import usable_memory
from graphlabel.settings import Settings
from graphlabel.store import StorageFullError, Store, UnavailableError
from graphlabel.store.queue.claims import Claim
from graphlabel.worker.messages import Failed, GaveWay, Obstructed, Progressed, Saved
from graphlabel.worker.process import WorkProcess

log = structlog.get_logger()

TICK_SECONDS = 0.1
# Renewing the lease is also how a cancellation is noticed, and how progress is shown.
_RENEW_SECONDS = 0.5
_LARGE_SHARE_OF_LIMIT = 0.25


class Interruption(Enum):
    HANDED_BACK = "the worker is stopping, or more urgent work is waiting"
    TAKEN_AWAY = "it was canceled or deleted, or its lease has passed to another worker"


Outcome = Saved | GaveWay | Failed | Interruption


class Supervisor:
    def __init__(
        self, store: Store, settings: Settings, claim: Claim, stopping: threading.Event
    ) -> None:
        self._store = store
        self._settings = settings
        self._claim = claim
        self._stopping = stopping
        self._memory_limit = settings.memory_per_job(usable_memory())
        self._progress = Progressed("starting", 0)
        self._obstacle: Notice | None = None
        self._warning_is_stale = False
        self._started = self._renewed = time.monotonic()

    def run(self, child: WorkProcess, make_room: Callable[[], None] = lambda: None) -> None:
        """Afterwards the child is either idle and sound, or dead.

        `make_room` is called while the child is large, to free what memory can be spared.
        """
        log.info("job_started")
        child.send(self._claim)
        outcome = self._watch(child, make_room)
        if not _leaves_child_sound(outcome):
            child.kill()
        self._warning_is_stale |= self._obstacle is not None
        self._obstacle = None
        while True:
            try:
                self._show_obstacle()
                return self._record(outcome)
            except (UnavailableError, StorageFullError) as error:
                log.warning("job_not_recorded_yet", code=error.code, detail=error.detail)
            # A worker that must stop leaves the rest to the sweeper.
            if self._stopping.wait(1):
                return None

    def _watch(self, child: WorkProcess, make_room: Callable[[], None]) -> Outcome:
        while True:
            message = child.receive(TICK_SECONDS)
            if isinstance(message, Saved | GaveWay):
                return message
            if self._stopping.is_set():
                return Interruption.HANDED_BACK
            if isinstance(message, Failed):
                return message
            if isinstance(message, Progressed):
                self._progress = message
            if isinstance(message, Obstructed):
                self._note_obstacle(message.cause)
            memory = child.memory()
            if memory > self._memory_limit * _LARGE_SHARE_OF_LIMIT:
                make_room()
            if failure := self._limit_passed(memory):
                return failure
            # Training goes on through an outage. The lease decides later whether it still counts.
            with suppress(UnavailableError, StorageFullError):
                if not self._keep_lease():
                    return Interruption.TAKEN_AWAY
                self._show_obstacle()
                claim = self._claim
                if claim.analysis and self._store.queue.has_waiting_job(claim.capacity):
                    return Interruption.HANDED_BACK

    def _note_obstacle(self, obstacle: Notice | None) -> None:
        if obstacle != self._obstacle:
            self._obstacle, self._warning_is_stale = obstacle, True
            if obstacle is not None:
                log.warning("job_obstructed", code=obstacle.code, detail=obstacle.detail)

    def _show_obstacle(self) -> None:
        if self._warning_is_stale:
            warnings = []
            if self._obstacle is not None:
                detail = f"{self._obstacle.detail} The job keeps its work, and goes on trying."
                warnings.append(Notice(code=self._obstacle.code, detail=detail))
            self._store.queue.warn(self._claim.attempt, warnings)
            self._warning_is_stale = False

    def _limit_passed(self, memory: int) -> Failed | None:
        if time.monotonic() - self._started > self._settings.job_timeout_seconds:
            if self._obstacle is not None:
                detail = f"The job reached its time limit unsaved. {self._obstacle.detail}"
                return Failed("time_limit", detail)
            return Failed(
                "time_limit",
                f"It ran for longer than the limit of {self._settings.job_timeout_seconds:g} "
                "seconds. Ask for fewer runs or epochs, or raise GRAPHLABEL_JOB_TIMEOUT_SECONDS.",
            )
        if memory > self._memory_limit:
            return Failed(
                "out_of_memory",
                f"It needed more than the limit of {self._memory_limit / 2**20:,.0f} MiB. "
                "Ask for fewer runs or a smaller model, or raise GRAPHLABEL_MEMORY_LIMIT_BYTES.",
            )
        return None

    def _keep_lease(self) -> bool:
        if time.monotonic() - self._renewed < min(_RENEW_SECONDS, self._settings.lease_seconds / 4):
            return True
        self._renewed = time.monotonic()
        progress = self._progress
        return self._store.queue.renew(self._claim.attempt, progress.stage, progress.fraction)

    def _record(self, outcome: Outcome) -> None:
        queue, attempt = self._store.queue, self._claim.attempt
        seconds = round(time.monotonic() - self._started, 3)
        if isinstance(outcome, Saved) and queue.publish(attempt, outcome.publication, seconds):
            log.info("job_succeeded", seconds=seconds)
        elif isinstance(outcome, Failed) and self._record_failure(outcome):
            event = "attempt_failed" if outcome.worth_retrying else "job_failed"
            log.warning(event, seconds=seconds, **outcome.for_log())
        elif outcome in (Interruption.HANDED_BACK, GaveWay()) and queue.release(attempt):
            log.info("job_handed_back", reason=Interruption.HANDED_BACK.value)
        else:
            # A sweeper may have been here already, while the child was still writing.
            self._store.leftovers.add(attempt)
            log.info("job_dropped", reason=Interruption.TAKEN_AWAY.value)

    def _record_failure(self, failure: Failed) -> bool:
        queue, attempt = self._store.queue, self._claim.attempt
        record = queue.retry if failure.worth_retrying else queue.fail
        return record(attempt, failure.code, failure.detail)


def _leaves_child_sound(outcome: Outcome) -> bool:
    if isinstance(outcome, Failed):
        return not outcome.worth_retrying and outcome.code not in ("out_of_memory", "time_limit")
    return isinstance(outcome, Saved | GaveWay)
