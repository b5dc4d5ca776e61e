"""Deliveries as a worker sees them: claim one under a lease, and record how the call went."""

import random
from collections.abc import Collection
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any

from sqlalchemy import delete, exists, select, update

from graphlabel.store.attempts.attempt import is_running
from graphlabel.store.queue.leases import REQUEUED, after_failure, claiming, ended_as, expiring
from graphlabel.store.sql.database import Database
from graphlabel.store.sql.tables import Status, deliveries, webhooks
from graphlabel.store.sql.types import now

_MINUTE, _HOUR, _DAY = 60, 3600, 24 * 3600
# Soon at first, for a receiver that is restarting, and then for long enough to span a weekend.
PAUSES = (2, 5, 30, 2 * _MINUTE, 10 * _MINUTE, _HOUR, 3 * _HOUR, 8 * _HOUR, 12 * _HOUR, _DAY, _DAY)
MAX_FAILURES = len(PAUSES) + 1
KEPT_SECONDS = 30 * _DAY


@dataclass(frozen=True)
class ClaimedDelivery:
    id: str
    attempt: int
    failures: int
    body: str
    webhook_id: str
    url: str = field(repr=False)
    secret: str = field(repr=False)


@dataclass(frozen=True)
class Missed:
    """Why a call did not deliver its event."""

    code: str
    detail: str
    response_status: int | None = None
    retry_after: float = 0
    """The seconds for which the receiver asked to be left alone."""


class Deliveries:
    """Each method that takes a claim returns False, and does nothing, if it is not running."""

    def __init__(self, database: Database, lease_seconds: float) -> None:
        self._database = database
        self._lease_seconds = lease_seconds

    def claim(self, worker: str, busy_webhooks: Collection[str] = ()) -> ClaimedDelivery | None:
        """The oldest delivery that is due, leaving out those of `busy_webhooks`."""
        is_due = (deliveries.c.due_at <= now()) & deliveries.c.webhook_id.not_in(busy_webhooks)
        # Workers ask often, and a read takes no turn from SQLite's one writer.
        with self._database.read() as connection:
            any_due = exists().where(deliveries.c.status == Status.QUEUED, is_due)
            if not connection.scalar(select(any_due)):
                return None
        claim = claiming(deliveries, worker, self._lease_seconds, is_due).returning(deliveries)
        with self._database.write() as connection:
            if (row := connection.execute(claim).first()) is None:
                return None
            receiver = select(webhooks.c.id, webhooks.c.url, webhooks.c.secret)
            webhook = connection.execute(receiver.where(webhooks.c.id == row.webhook_id)).one()
        return ClaimedDelivery(row.id, row.attempt, row.failures, row.body, *webhook)

    def renew(self, claim: ClaimedDelivery) -> bool:
        return self._change(claim, {"lease_expires_at": now(self._lease_seconds)})

    def release(self, claim: ClaimedDelivery) -> bool:
        """Hand it back through no fault of the receiver's."""
        return self._change(claim, REQUEUED)

    def succeed(self, claim: ClaimedDelivery, response_status: int) -> bool:
        outcome = {"response_status": response_status, "error_code": None, "error_detail": None}
        return self._change(claim, ended_as(Status.SUCCEEDED) | outcome)

    def retry(self, claim: ClaimedDelivery, missed: Missed) -> bool:
        """Count a failure, and queue the delivery for later unless that was its last."""
        pause = PAUSES[min(claim.failures, len(PAUSES) - 1)] * random.uniform(1, 1.2)
        outcome = {
            "response_status": missed.response_status,
            "error_code": missed.code,
            "error_detail": missed.detail,
            "due_at": now(max(pause, min(missed.retry_after, _DAY))),
        }
        counted = after_failure(deliveries, missed.code, missed.detail, MAX_FAILURES)
        changed = self._change(claim, counted | outcome)
        if changed and missed.response_status == HTTPStatus.GONE:
            self._disable(claim.webhook_id)
        return changed

    def requeue_expired(self) -> None:
        with self._database.write() as connection:
            connection.execute(expiring(deliveries, MAX_FAILURES))

    def prune(self, older_than_seconds: float = KEPT_SECONDS) -> None:
        """Forget the deliveries that ended long ago."""
        with self._database.write() as connection:
            is_old = deliveries.c.finished_at < now(-older_than_seconds)
            connection.execute(delete(deliveries).where(is_old))

    def _disable(self, webhook_id: str) -> None:
        """By 410, Standard Webhooks lets a receiver say that it wants no more events."""
        unsent = update(deliveries).where(
            deliveries.c.webhook_id == webhook_id, deliveries.c.status == Status.QUEUED
        )
        with self._database.write() as connection:
            disable = update(webhooks).where(webhooks.c.id == webhook_id)
            connection.execute(disable.values(disabled_at=now()))
            connection.execute(unsent.values(ended_as(Status.CANCELED)))

    def _change(self, claim: ClaimedDelivery, values: dict[str, Any]) -> bool:
        change = update(deliveries).where(is_running(deliveries, claim.id, claim.attempt))
        with self._database.write() as connection:
            return connection.execute(change.values(values)).rowcount == 1
