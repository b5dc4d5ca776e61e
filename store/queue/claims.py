"""Work as a worker sees it: claim it under a lease, and end it in one guarded update."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Connection, Table, case, exists, insert, literal, select, update
from sqlalchemy.sql.dml import Update

from graphlabel.store.attempts.attempt import Attempt
from graphlabel.store.attempts.kinds import WORK_KINDS
from graphlabel.store.sql.database import Database
from graphlabel.store.sql.tables import Status, jobs, metadata
from graphlabel.store.sql.types import AnyText, now

MAX_FAILURES = 3

_REQUEUED = {"status": Status.QUEUED, "stage": Status.QUEUED, "fraction": 0}


@dataclass(frozen=True)
class Claim:
    attempt: Attempt
    job_id: str
    analysis: str | None
    """The kind of analysis, or None for the labelling job itself."""


@dataclass(frozen=True)
class Publication:
    """The little that must appear at the very moment when work succeeds."""

    columns: Mapping[str, Any] = field(default_factory=dict)
    rows: Mapping[str, Sequence[Mapping[str, Any]]] = field(default_factory=dict)
    """Rows to insert, by table name."""


class Queue:
    """Each method that takes an attempt returns False, and does nothing, if it is not running."""

    def __init__(self, database: Database, lease_seconds: float) -> None:
        self._database = database
        self._lease_seconds = lease_seconds

    def claim(self, worker: str) -> Claim | None:
        """The oldest waiting work of the most urgent kind that has any."""
        with self._database.write() as connection:
            for name, kind in WORK_KINDS.items():
                claiming = self._claiming(kind.table, worker).returning(kind.table)
                if row := connection.execute(claiming).mappings().first():
                    attempt = Attempt(name, row["id"], row["seq"], row["attempt"])
                    attempt.mark(connection)
                    analysis = None if kind.analysis is None else row[kind.analysis]
                    return Claim(attempt, row[kind.job_id], analysis)
        return None

    def renew(self, attempt: Attempt, stage: str, fraction: float) -> bool:
        expiry = now(self._lease_seconds)
        return self._change(attempt, stage=stage, fraction=fraction, lease_expires_at=expiry)

    def publish(self, attempt: Attempt, publication: Publication, run_seconds: float) -> bool:
        done = {"fraction": 1, "run_seconds": run_seconds, **publication.columns}
        with self._database.write() as connection:
            if not _change(connection, attempt, ended_as(Status.SUCCEEDED) | done):
                return False
            for name, rows in publication.rows.items():
                if rows:
                    connection.execute(insert(metadata.tables[name]), rows)
            attempt.unmark(connection)
        return True

    def fail(self, attempt: Attempt, code: str, detail: str) -> bool:
        """End the work for a cause that another attempt would meet too."""
        return self._change(
            attempt, **ended_as(Status.FAILED), error_code=code, error_detail=detail
        )

    def retry(self, attempt: Attempt, code: str, detail: str) -> bool:
        """Count a failure, and queue the work again unless that was its last."""
        return self._change(attempt, **_after_failure(attempt.table, code, detail))

    def release(self, attempt: Attempt) -> bool:
        """Hand the work back through no fault of its own."""
        return self._change(attempt, **_REQUEUED)

    def has_waiting_job(self) -> bool:
        with self._database.read() as connection:
            return bool(connection.scalar(select(exists().where(jobs.c.status == Status.QUEUED))))

    def requeue_expired(self) -> list[str]:
        """Take work away from workers that have gone silent, and return its ids."""
        cause = "worker_lost", "The worker stopped answering. Its log may say why."
        ids: list[str] = []
        for table in (kind.table for kind in WORK_KINDS.values()):
            expired = select(table.c.seq).where(
                table.c.status == Status.RUNNING, table.c.lease_expires_at < now()
            )
            change = update(table).where(table.c.seq.in_(expired.with_for_update(skip_locked=True)))
            with self._database.write() as connection:
                values = _after_failure(table, *cause)
                ids += connection.scalars(change.values(values).returning(table.c.id))
        return ids

    def _claiming(self, table: Table, worker: str) -> Update:
        waiting = select(table.c.seq).where(table.c.status == Status.QUEUED).order_by(table.c.seq)
        oldest = waiting.limit(1).with_for_update(skip_locked=True).scalar_subquery()
        return (
            update(table)
            .where(table.c.seq == oldest)
            .values(
                status=Status.RUNNING,
                stage="starting",
                attempt=table.c.attempt + 1,
                worker=worker,
                started_at=now(),
                lease_expires_at=now(self._lease_seconds),
            )
        )

    def _change(self, attempt: Attempt, /, **values: Any) -> bool:
        with self._database.write() as connection:
            return _change(connection, attempt, values)


def _change(connection: Connection, attempt: Attempt, values: Mapping[str, Any]) -> bool:
    change = update(attempt.table).where(attempt.is_running()).values(dict(values))
    return connection.execute(change).rowcount == 1


def ended_as(status: Status) -> dict[str, Any]:
    """The values that end a row of work."""
    return {"status": status, "stage": status, "finished_at": now()}


def _after_failure(table: Table, code: str, detail: str) -> dict[str, Any]:
    is_last = table.c.failures + 1 >= MAX_FAILURES
    status = case((is_last, Status.FAILED.value), else_=Status.QUEUED.value)
    explanation = literal(f"Gave up after {MAX_FAILURES} failed attempts. {detail}", AnyText)
    return {
        "failures": table.c.failures + 1,
        "status": status,
        "stage": status,
        "fraction": 0,
        "error_code": case((is_last, code)),
        "error_detail": case((is_last, explanation)),
        "finished_at": case((is_last, now())),
    }
