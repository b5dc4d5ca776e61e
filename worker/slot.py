"""The claim-and-run loop. Embedded and Celery workers differ only in who wakes it."""

import os
import socket
import threading
from collections.abc import Callable

import structlog

from graphlabel.core.errors import GraphLabelError
from graphlabel.settings import Settings
from graphlabel.store import Store
from graphlabel.store.queue.claims import Claim
from graphlabel.worker.messages import Failed
from graphlabel.worker.process import ChildProcess
from graphlabel.worker.supervisor import TICK_SECONDS, Supervisor

log = structlog.get_logger()

# Allocators keep much of what a large job freed. Past this much, a new child is the cure.
_LEFTOVER_BYTES = 2**30
_PASSING_FAULTS = ("worker_crashed", "out_of_memory")


class Slot(threading.Thread):
    """Runs one thing at a time. Analyses get a child of their own, so that killing one to make
    way for a job does not cost the warm trainer.
    """

    def __init__(
        self,
        store: Store,
        settings: Settings,
        stopping: threading.Event,
        cannot_start: Callable[[Failed], None],
    ) -> None:
        super().__init__(name="slot", daemon=True)
        self.woken = threading.Event()
        self._store = store
        self._settings = settings
        self._stopping = stopping
        self._cannot_start = cannot_start
        self._has_been_ready = False
        self._has_found_files = False
        self._trainer: ChildProcess | None = None
        self._analyst: ChildProcess | None = None

    def run(self) -> None:
        while not self._stopping.is_set():
            self.woken.clear()
            try:
                if self._run_next():
                    continue
            except GraphLabelError as error:
                log.warning("claim_skipped", code=error.code, detail=error.detail)
            except Exception:
                log.exception("worker_error")
                self._kill_children()
            # Looking again unasked is what makes a lost wake-up harmless.
            if not self._stopping.is_set():
                self.woken.wait(self._settings.sweep_seconds)
        self._kill_children()

    def _run_next(self) -> bool:
        trainer = self._warm_trainer()
        if trainer is None or not self._storage_is_proven():
            return False
        claim = self._store.queue.claim(f"{socket.gethostname()}:{os.getpid()}")
        if self._analyst and (claim is None or claim.analysis is None):
            self._analyst.kill()
        if claim is None:
            return False
        self._supervise(claim, self._live_analyst() if claim.analysis else trainer)
        if trainer.is_alive and trainer.memory() - trainer.memory_when_ready > _LEFTOVER_BYTES:
            trainer.kill()
        return True

    def _storage_is_proven(self) -> bool:
        """On the wrong storage, a worker would take every job in the queue and fail it."""
        self._has_found_files = self._has_found_files or self._store.datasets.any_stored()
        return self._has_found_files

    def _supervise(self, claim: Claim, child: ChildProcess) -> None:
        context: dict[str, object] = {"job_id": claim.job_id, "attempt": claim.attempt.attempt}
        if claim.analysis:
            context["analysis"] = claim.analysis
        with structlog.contextvars.bound_contextvars(**context):
            Supervisor(self._store, self._settings, claim, self._stopping).run(child)

    def _warm_trainer(self) -> ChildProcess | None:
        """Nothing is claimed before it is ready: another worker may be able to start at once."""
        if self._trainer is not None:
            if self._trainer.is_alive:
                return self._trainer
            self._trainer.kill()
        self._trainer = trainer = ChildProcess("train", self._settings)
        message = None
        while message is None:
            message = trainer.receive(TICK_SECONDS)
            if self._stopping.is_set():
                return None
        if isinstance(message, Failed):
            trainer.kill()
            log.error("trainer_failed_to_start", **message.for_log())
            if not self._has_been_ready and message.code not in _PASSING_FAULTS:
                self._cannot_start(message)
            return None
        self._has_been_ready = True
        log.info("worker_ready", child_pid=trainer.pid, device=self._settings.device)
        return trainer

    def _live_analyst(self) -> ChildProcess:
        if self._analyst is None or not self._analyst.is_alive:
            self._analyst = ChildProcess("analyse", self._settings)
        return self._analyst

    def _kill_children(self) -> None:
        for child in (self._trainer, self._analyst):
            if child is not None:
                child.kill()
