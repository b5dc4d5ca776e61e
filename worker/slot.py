"""The claim-and-run loop. Embedded and Celery workers differ only in who wakes it."""

import threading
import time
from collections.abc import Callable

import structlog

from graphlabel.core.errors import GraphLabelError
from graphlabel.settings import Settings
from graphlabel.store import Store
from graphlabel.store.queue.claims import Claim
from graphlabel.store.queue.workers import name_of_this_worker
from graphlabel.worker.heartbeat import Heartbeat
from graphlabel.worker.messages import Failed, Ready
from graphlabel.worker.process import WorkProcess
from graphlabel.worker.supervisor import TICK_SECONDS, Supervisor

log = structlog.get_logger()

# Analyses come in bursts, as a person looks through a job, and a new child takes seconds.
_ANALYST_IDLE_SECONDS = 60
_PASSING_FAULTS = ("worker_crashed", "out_of_memory")


def worker_name() -> str:
    return name_of_this_worker()


class Slot(threading.Thread):
    """Runs one thing at a time. Analyses get a child of their own, so that killing one to make
    way for a job does not cost the warm trainer.
    """

    def __init__(
        self,
        store: Store,
        settings: Settings,
        heartbeat: Heartbeat,
        stopping: threading.Event,
        cannot_start: Callable[[Failed], None],
    ) -> None:
        super().__init__(name="slot", daemon=True)
        self.woken = threading.Event()
        self._store = store
        self._settings = settings
        self._heartbeat = heartbeat
        self._stopping = stopping
        self._cannot_start = cannot_start
        self._has_been_ready = False
        self._has_found_files = False
        self._trainer: WorkProcess | None = None
        self._analyst: WorkProcess | None = None
        self._analyst_used_at = 0.0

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
                self.woken.wait(self._seconds_to_next_look())
        self._kill_children()

    def _seconds_to_next_look(self) -> float:
        seconds = self._settings.sweep_seconds
        return min(seconds, _ANALYST_IDLE_SECONDS) if self._analyst else seconds

    def _run_next(self) -> bool:
        if time.monotonic() - self._analyst_used_at >= _ANALYST_IDLE_SECONDS:
            self._dismiss_analyst()
        trainer = self._warm_trainer()
        if trainer is None or not self._storage_is_proven():
            return False
        claim = self._store.queue.claim(worker_name(), self._heartbeat.worker.capacity)
        if claim is None:
            return False
        if claim.analysis:
            self._supervise(claim, self._live_analyst(), make_room=lambda: None)
            self._analyst_used_at = time.monotonic()
        else:
            # An idle analyst may hold memory on a GPU, where no one watches the job's need for it.
            if self._settings.device != "cpu":
                self._dismiss_analyst()
            self._supervise(claim, trainer, make_room=self._dismiss_analyst)
        return True

    def _storage_is_proven(self) -> bool:
        """On the wrong storage, a worker would take every job in the queue and fail it."""
        self._has_found_files = self._has_found_files or self._store.datasets.any_stored()
        return self._has_found_files

    def _supervise(self, claim: Claim, child: WorkProcess, make_room: Callable[[], None]) -> None:
        context: dict[str, object] = {"job_id": claim.job_id, "attempt": claim.attempt.attempt}
        if claim.analysis:
            context["analysis"] = claim.analysis
        if claim.helps:
            context["helping"] = True
        with structlog.contextvars.bound_contextvars(**context):
            Supervisor(self._store, self._settings, claim, self._stopping).run(child, make_room)
        child.kill_if_swollen()

    def _warm_trainer(self) -> WorkProcess | None:
        """Nothing is claimed before it is ready: another worker may be able to start at once."""
        if self._trainer is not None:
            if self._trainer.is_alive:
                return self._trainer
            self._trainer.kill()
        self._trainer = trainer = WorkProcess("train", self._settings)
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
        assert isinstance(message, Ready)
        self._heartbeat.note_gpu(message.gpu_memory)
        self._has_been_ready = True
        log.info("worker_ready", child_pid=trainer.pid, device=self._settings.device)
        return trainer

    def _live_analyst(self) -> WorkProcess:
        if self._analyst is None or not self._analyst.is_alive:
            self._analyst = WorkProcess("analyse", self._settings)
        return self._analyst

    def _dismiss_analyst(self) -> None:
        if self._analyst is not None:
            self._analyst.kill()
            self._analyst = None

    def _kill_children(self) -> None:
        self._dismiss_analyst()
        if self._trainer is not None:
            self._trainer.kill()
