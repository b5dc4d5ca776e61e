"""Work as a worker sees it: claim it under a lease, and end it in one guarded update."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Connection, Table, exists, insert, or_, select, update
from sqlalchemy.sql.dml import Update

from graphlabel.core.errors import Notice
from graphlabel.store.attempts.attempt import Attempt
from graphlabel.store.attempts.kinds import WORK_KINDS
from graphlabel.store.queue.capacity import ANY_JOB, Capacity
from graphlabel.store.queue.leases import REQUEUED, after_failure, claiming, ended_as, expiring
from graphlabel.store.queue.matching import explain_waiting_jobs, suitable_work
from graphlabel.store.queue.statistics import count_duration
from graphlabel.store.sql.database import Database
from graphlabel.store.sql.tables import Status, analyses, job_parts, job_seats, jobs, metadata
from graphlabel.store.sql.types import now

MAX_FAILURES = 3


@dataclass(frozen=True)
class Claim:
    attempt: Attempt
    job_id: str
    analysis: str | None
    """The kind of analysis, or None for the labelling job itself."""
    capacity: Capacity
    """Of the worker that made the claim."""

    @property
    def helps(self) -> bool:
        """Whether it is a seat, from which to take parts of a job that another worker leads."""
        return self.attempt.table is job_seats


@dataclass(frozen=True)
class Publication:
    """The little that must appear at the very moment when work succeeds."""

    columns: Mapping[str, Any] = field(default_factory=dict)
    rows: Mapping[str, Sequence[Mapping[str, Any]]] = field(default_factory=dict)
    """Rows to insert, by table name."""


class Queue:
    """Each method that takes an attempt returns False, and does nothing, if it is not running."""

    def __init__(
        self, database: Database, lease_seconds: float, job_ended: Callable[[Connection, str], None]
    ) -> None:
        self._job_ended = job_ended
        self._database = database
        self._lease_seconds = lease_seconds

    def claim(self, worker: str, capacity: Capacity = ANY_JOB) -> Claim | None:
        """The oldest waiting work that suits this worker, of the most urgent kind that has any."""
        with self._database.write(use_reserve=True) as connection:
            for table, suits in suitable_work(connection, capacity).items():
                kind, claim = (
                    WORK_KINDS[table.name],
                    claiming(table, worker, self._lease_seconds, suits),
                )
                if "warnings" in table.c:
                    # They told why it waited, or what held an earlier attempt up.
                    claim = claim.values(warnings=[])
                if row := connection.execute(claim.returning(table)).mappings().first():
                    attempt = Attempt(table.name, row["id"], row["seq"], row["attempt"])
                    attempt.mark(connection)
                    analysis = None if kind.analysis is None else row[kind.analysis]
                    return Claim(attempt, row[kind.job_id], analysis, capacity)
        return None

    def renew(self, attempt: Attempt, stage: str, fraction: float) -> bool:
        expiry = now(self._lease_seconds)
        return self._change(attempt, stage=stage, fraction=fraction, lease_expires_at=expiry)

    def warn(self, attempt: Attempt, warnings: Sequence[Notice]) -> None:
        """Show what holds a job up, until it is published or these are replaced."""
        work = attempt.table.c
        if "warnings" in work:
            # It may have been canceled meanwhile, so this asks only that no other attempt began.
            is_latest = (work.id == attempt.work_id) & (work.attempt == attempt.attempt)
            change = update(attempt.table).where(is_latest, work.status != Status.SUCCEEDED)
            with self._database.write(use_reserve=True) as connection:
                connection.execute(change.values(warnings=[each.model_dump() for each in warnings]))

    def publish(self, attempt: Attempt, publication: Publication, run_seconds: float) -> bool:
        done = {"fraction": 1, "run_seconds": run_seconds, **publication.columns}
        change = update(attempt.table).where(attempt.is_running())
        with self._database.write(use_reserve=True) as connection:
            if not connection.execute(change.values(ended_as(Status.SUCCEEDED) | done)).rowcount:
                return False
            for name, rows in publication.rows.items():
                if rows:
                    connection.execute(insert(metadata.tables[name]), rows)
            attempt.unmark(connection)
            if attempt.table is job_seats:
                _free_parts_of(connection, attempt)
            if attempt.table is jobs:
                self._job_ended(connection, attempt.work_id)
                count_duration(connection, run_seconds)
        return True

    def fail(self, attempt: Attempt, code: str, detail: str) -> bool:
        """End the work for a cause that another attempt would meet too."""
        return self._change(
            attempt, **ended_as(Status.FAILED), error_code=code, error_detail=detail
        )

    def retry(self, attempt: Attempt, code: str, detail: str) -> bool:
        """Count a failure, and queue the work again unless that was its last."""
        return self._change(attempt, **after_failure(attempt.table, code, detail, MAX_FAILURES))

    def release(self, attempt: Attempt) -> bool:
        """Hand the work back through no fault of its own."""
        return self._change(attempt, **REQUEUED)

    def has_waiting_job(self, capacity: Capacity) -> bool:
        """Whether a worker with this capacity would find one to take."""
        with self._database.read() as connection:
            suits = suitable_work(connection, capacity)[jobs]
            waiting = exists().where(jobs.c.status == Status.QUEUED, suits)
            return bool(connection.scalar(select(waiting)))

    def is_needed_elsewhere(self, claim: Claim, waited_seconds: float) -> bool:
        """Whether a helper's worker could take another job or an analysis that none has taken."""
        with self._database.read() as connection:
            suitable = suitable_work(connection, claim.capacity)
            waiting = (
                exists().where(
                    table.c.status == Status.QUEUED,
                    table.c.created_at <= now(-waited_seconds),
                    table.c.id != claim.job_id,
                    suitable[table],
                )
                for table in (jobs, analyses)
            )
            return bool(connection.scalar(select(or_(*waiting))))

    def explain_waiting_jobs(self) -> None:
        explain_waiting_jobs(self._database)

    def requeue_expired(self) -> list[str]:
        """Take work away from workers that have gone silent, and return its ids."""
        ids: list[str] = []
        for table in (kind.table for kind in WORK_KINDS.values()):
            with self._database.write(use_reserve=True) as connection:
                ids += self._apply(connection, table, expiring(table, MAX_FAILURES))
        return ids

    def _change(self, attempt: Attempt, /, **values: Any) -> bool:
        change = update(attempt.table).where(attempt.is_running()).values(values)
        with self._database.write(use_reserve=True) as connection:
            return bool(self._apply(connection, attempt.table, change))

    def _apply(self, connection: Connection, table: Table, change: Update) -> list[str]:
        """Change rows of work, tell of the jobs that this ends, and return the rows' ids."""
        work = table.c
        changed = connection.execute(change.returning(work.status, work.id, work.seq, work.attempt))
        rows = changed.all()
        for status, *attempt in rows:
            if table is jobs and Status(status).finished:
                self._job_ended(connection, attempt[0])
            elif table in (jobs, job_seats) and status != Status.RUNNING:
                _free_parts_of(connection, Attempt(table.name, *attempt))
        return [row.id for row in rows]


def _free_parts_of(connection: Connection, holder: Attempt) -> None:
    is_held = (job_parts.c.status == Status.RUNNING) & (job_parts.c.holder == holder.name)
    connection.execute(update(job_parts).where(is_held).values(REQUEUED))
