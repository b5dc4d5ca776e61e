"""The statements that lease a row of work, for any table with the columns of `_leased_work`."""

from typing import Any

from sqlalchemy import ColumnElement, Table, case, literal, select, update
from sqlalchemy.sql.dml import Update

from graphlabel.store.sql.tables import Status
from graphlabel.store.sql.types import AnyText, now

REQUEUED = {"status": Status.QUEUED, "stage": Status.QUEUED, "fraction": 0}


def claiming(table: Table, worker: str, seconds: float, *only: ColumnElement[bool]) -> Update:
    """Start the next attempt at the oldest waiting row that meets the conditions `only`."""
    waiting = select(table.c.seq).where(table.c.status == Status.QUEUED, *only)
    oldest = waiting.order_by(table.c.seq).limit(1).with_for_update(skip_locked=True)
    return (
        update(table)
        .where(table.c.seq == oldest.scalar_subquery())
        .values(
            status=Status.RUNNING,
            stage="starting",
            attempt=table.c.attempt + 1,
            worker=worker,
            started_at=now(),
            lease_expires_at=now(seconds),
        )
    )


def expiring(table: Table, most_failures: int) -> Update:
    """Count a failure for each row whose worker has gone silent."""
    cause = "worker_lost", "The worker stopped answering. Its log may say why."
    expired = select(table.c.seq).where(
        table.c.status == Status.RUNNING, table.c.lease_expires_at < now()
    )
    change = update(table).where(table.c.seq.in_(expired.with_for_update(skip_locked=True)))
    return change.values(after_failure(table, *cause, most_failures))


def ended_as(status: Status) -> dict[str, Any]:
    """The values that end a row of work."""
    return {"status": status, "stage": status, "finished_at": now()}


def after_failure(table: Table, code: str, detail: str, most_failures: int) -> dict[str, Any]:
    """The values that count a failure, and queue the row again unless that was its last."""
    is_last = table.c.failures + 1 >= most_failures
    status = case((is_last, Status.FAILED.value), else_=Status.QUEUED.value)
    explanation = literal(f"Gave up after {most_failures} failed attempts. {detail}", AnyText)
    return {
        "failures": table.c.failures + 1,
        "status": status,
        "stage": status,
        "fraction": 0,
        "error_code": case((is_last, code)),
        "error_detail": case((is_last, explanation)),
        "finished_at": case((is_last, now())),
    }
