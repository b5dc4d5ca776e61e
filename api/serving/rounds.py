"""Starts projects' rounds: on request, and in the background once enough labels have come."""

from collections.abc import Awaitable, Callable
from functools import partial

import anyio
import structlog
from anyio.to_thread import run_sync

from graphlabel.core.errors import GraphLabelError, InvalidInputError
from graphlabel.core.specs.methods import Spec
from graphlabel.store import DatasetRecord, Idempotency, JobRecord, ProjectRecord, Store
from graphlabel.store.projects.rounds import Admit

log = structlog.get_logger()


class RoundStarter:
    def __init__(
        self,
        store: Store,
        graph: Callable[[ProjectRecord], Awaitable[DatasetRecord]],
        admit: Admit,
        wake_workers: Callable[[], object],
        look_seconds: float,
    ) -> None:
        self._store = store
        self._graph = graph
        self._admit = admit
        self._wake_workers = wake_workers
        self._look_seconds = look_seconds
        self._may_be_due: anyio.Event | None = None

    async def start(
        self, project: ProjectRecord, spec: Spec | None, idempotency: Idempotency | None
    ) -> JobRecord:
        """A round on all that is stored now."""
        while not (job := await self._try(project, spec=spec, idempotency=idempotency)):
            project = await run_sync(self._store.projects.reread, project)
        return job

    def labels_came(self, project: ProjectRecord, count: int) -> None:
        """Look now if that may have made a round due. Call it from the event loop."""
        new_labels = project.labels_sent + count - project.labels_in_last_round
        if self._may_be_due and project.retrain_after and new_labels >= project.retrain_after:
            self._may_be_due.set()

    async def keep_starting_due_rounds(self) -> None:
        """The database says what is due, so any API process takes over from one that is killed."""
        while True:
            self._may_be_due = anyio.Event()
            try:
                await self.start_due_rounds()
            except GraphLabelError as error:
                log.warning("rounds_skipped", code=error.code, detail=error.detail)
            except Exception:
                log.exception("rounds_failed")
            with anyio.move_on_after(self._look_seconds):
                await self._may_be_due.wait()

    async def start_due_rounds(self) -> None:
        rounds = self._store.projects.rounds
        for project in await run_sync(rounds.due):
            try:
                if job := await self._try(project, automatic=True):
                    log.info("round_started", project=project.name, job_id=job.id)
            except InvalidInputError as error:
                await run_sync(rounds.note_refusal, project, error)
            except GraphLabelError as error:
                log.warning("round_postponed", project=project.name, code=error.code)
            except Exception:
                log.exception("round_failed_to_start", project=project.name)

    async def _try(
        self,
        project: ProjectRecord,
        *,
        spec: Spec | None = None,
        automatic: bool = False,
        idempotency: Idempotency | None = None,
    ) -> JobRecord | None:
        await run_sync(self._store.jobs.check_room)
        start = partial(self._store.projects.rounds.start, project, await self._graph(project))
        job = await run_sync(
            partial(start, self._admit, spec=spec, automatic=automatic, idempotency=idempotency)
        )
        self._wake_workers()
        return job
