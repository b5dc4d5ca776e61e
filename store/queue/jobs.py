"""Jobs as their owners see them: submit, look, cancel, delete. Workers use `claims`."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import Any

from pydantic import BaseModel, ConfigDict
from sqlalchemy import Connection, bindparam, func, insert, select, update

from graphlabel.core.errors import Notice
from graphlabel.core.results.result import TextEncoding
from graphlabel.core.specs.methods import Spec
from graphlabel.core.text.choice import with_default_encoder
from graphlabel.settings import Settings
from graphlabel.store.attempts.attempt import Attempt
from graphlabel.store.attempts.leftovers import Leftovers, delete_jobs
from graphlabel.store.datasets.catalog import Datasets, find_dataset, insert_dataset
from graphlabel.store.datasets.layout import NewDataset
from graphlabel.store.errors import (
    ConflictError,
    QueueFullError,
    StorageFullError,
    UnavailableError,
    not_found,
)
from graphlabel.store.files.folder import new_id
from graphlabel.store.idempotency import Idempotency, recall, remember
from graphlabel.store.queue.capacity import needs_of
from graphlabel.store.queue.leases import ended_as
from graphlabel.store.queue.statistics import JobStatistics, read_statistics
from graphlabel.store.sql.database import Database
from graphlabel.store.sql.paging import DEFAULT_LIMIT, Page, fetch_page, matching
from graphlabel.store.sql.tables import Status, datasets, jobs
from graphlabel.store.sql.types import now

_JOBS = select(jobs, datasets.c.name.label("dataset_name"), datasets.c.nodes).join(datasets)
_ONE_JOB = _JOBS.where(jobs.c.id == bindparam("job_id"))


class JobRecord(BaseModel):
    model_config = ConfigDict(frozen=True, from_attributes=True)

    id: str
    seq: int
    dataset_id: str
    dataset_name: str | None
    nodes: int
    status: Status
    method: str
    spec: Spec
    stage: str
    fraction: float
    attempt: int
    device: str | None
    text_encoder: TextEncoding | None
    warnings: tuple[Notice, ...]
    error_code: str | None
    error_detail: str | None
    has_model: bool
    has_review: bool
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None

    def published(self) -> Attempt:
        """The attempt whose results stand."""
        if self.status is not Status.SUCCEEDED:
            advice = self.error_detail or ("" if self.status.finished else "Wait for it to end.")
            raise ConflictError(
                "job_not_succeeded",
                f"This job has no results: its status is {self.status}. {advice}".strip(),
            )
        return Attempt(jobs.name, self.id, self.seq, self.attempt)


EndHook = Callable[[Connection, JobRecord], None]


class Jobs:
    def __init__(
        self, database: Database, datasets: Datasets, leftovers: Leftovers, settings: Settings
    ) -> None:
        self._database = database
        self._datasets = datasets
        self._leftovers = leftovers
        self._max_queued = settings.max_queued_jobs
        self._text_encoder = settings.text_encoder
        self._end_hooks: list[EndHook] = []

    def when_ended(self, hook: EndHook) -> None:
        """Have `hook` called once for each job that ends, in the transaction that ends it.

        What it writes stands or falls with that ending, so it must not refuse.
        """
        self._end_hooks.append(hook)

    def run_end_hooks(self, connection: Connection, job_id: str) -> None:
        job = find_job(connection, job_id)
        for hook in self._end_hooks:
            hook(connection, job)

    def submit(
        self, dataset_id: str, spec: Spec, idempotency: Idempotency | None = None
    ) -> JobRecord:
        return self._submit(dataset_id, spec, idempotency)

    def submit_with_dataset(
        self, new: NewDataset, spec: Spec, idempotency: Idempotency | None = None
    ) -> JobRecord:
        """Store both, or neither."""
        with self._datasets.staged(new) as row:
            return self._submit(row["id"], spec, idempotency, new_dataset=row)

    def enqueue(self, connection: Connection, dataset_id: str, spec: Spec) -> JobRecord:
        """Submit within the caller's exclusive transaction."""
        job_id = new_id()
        row = {"id": job_id, "dataset_id": dataset_id, "method": spec.method, "created_at": now()}
        shape = find_dataset(connection, dataset_id).shape
        needs = needs_of(shape, with_default_encoder(spec, self._text_encoder))
        self._check_room(connection)
        connection.execute(insert(jobs).values(**row, **needs, spec=spec.model_dump(mode="json")))
        return find_job(connection, job_id)

    def check_room(self) -> None:
        with self._database.read() as connection:
            self._check_room(connection)

    def get(self, job_id: str) -> JobRecord:
        with self._database.read() as connection:
            return find_job(connection, job_id)

    def cancel(self, job_id: str) -> JobRecord:
        """Its worker, if it has one, finds out when it next renews the lease."""
        is_active = jobs.c.status.in_([Status.QUEUED, Status.RUNNING])
        cancel = update(jobs).where(jobs.c.id == job_id, is_active)
        with self._database.write(use_reserve=True) as connection:
            if connection.execute(cancel.values(ended_as(Status.CANCELED))).rowcount:
                self.run_end_hooks(connection, job_id)
            job = find_job(connection, job_id)
        if job.status is not Status.CANCELED:
            raise ConflictError("job_finished", f"This job has already {job.status}.")
        return job

    def delete(self, job_id: str) -> None:
        with self._database.write(exclusive=True, use_reserve=True) as connection:
            job = find_job(connection, job_id)
            if not job.status.finished:
                raise ConflictError("job_active", f"This job is {job.status}. Cancel it first.")
            delete_jobs(connection, jobs.c.id == job_id)
        with suppress(UnavailableError, StorageFullError):
            self._leftovers.clear()

    def statistics(self) -> JobStatistics:
        with self._database.read() as connection:
            return read_statistics(connection)

    def list(
        self,
        *,
        status: str | None = None,
        dataset_id: str | None = None,
        method: str | None = None,
        limit: int = DEFAULT_LIMIT,
        cursor: str | None = None,
    ) -> Page[JobRecord]:
        query = matching(
            _JOBS, {jobs.c.status: status, jobs.c.dataset_id: dataset_id, jobs.c.method: method}
        )
        return fetch_page(
            self._database,
            query,
            jobs.c.seq,
            JobRecord.model_validate,
            limit=limit,
            cursor=cursor,
            newest_first=True,
        )

    def _submit(
        self,
        dataset_id: str,
        spec: Spec,
        idempotency: Idempotency | None,
        new_dataset: dict[str, Any] | None = None,
    ) -> JobRecord:
        with self._database.write(exclusive=True) as connection:
            if earlier := recall(connection, idempotency):
                return find_job(connection, earlier)
            if new_dataset is not None:
                insert_dataset(connection, new_dataset)
            job = self.enqueue(connection, dataset_id, spec)
            remember(connection, idempotency, job_id=job.id)
            return job

    def _check_room(self, connection: Connection) -> None:
        query = select(func.count()).where(jobs.c.status == Status.QUEUED)
        if connection.execute(query).scalar_one() >= self._max_queued:
            raise QueueFullError(
                "queue_full",
                f"The queue is at its limit of {self._max_queued} waiting jobs. Try again later.",
            )


def find_job(connection: Connection, job_id: str) -> JobRecord:
    row = connection.execute(_ONE_JOB, {"job_id": job_id}).first()
    if row is None:
        raise not_found("job", job_id)
    return JobRecord.model_validate(row)
