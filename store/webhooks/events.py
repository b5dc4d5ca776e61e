"""Events, each written as deliveries in the transaction that causes it."""

from typing import Literal

from pydantic import BaseModel
from pydantic_core import to_json
from sqlalchemy import Connection, insert, select

from graphlabel.store.files.folder import new_id
from graphlabel.store.queue.jobs import JobRecord
from graphlabel.store.queue.shown_job import Job
from graphlabel.store.sql.tables import Status, deliveries, webhooks
from graphlabel.store.sql.types import now

EventType = Literal["job.succeeded", "job.failed", "job.canceled", "project.current_changed"]

_JOB_EVENTS: dict[Status, EventType] = {
    Status.SUCCEEDED: "job.succeeded",
    Status.FAILED: "job.failed",
    Status.CANCELED: "job.canceled",
}


def announce(connection: Connection, event: EventType, data: BaseModel) -> None:
    """Queue a delivery for each webhook that wants the event. `data` is as the API shows it."""
    active = select(webhooks.c.id, webhooks.c.events).where(webhooks.c.disabled_at.is_(None))
    # Without the lock, deleting a webhook at this moment would undo what caused the event.
    found = connection.execute(active.with_for_update(read=True, key_share=True))
    listeners = [webhook.id for webhook in found if event in webhook.events]
    if not listeners:
        return
    moment = connection.execute(select(now())).scalar_one()
    body = to_json({"type": event, "timestamp": moment, "data": data.model_dump(mode="json")})
    shared = {"type": event, "body": body.decode(), "created_at": moment, "due_at": moment}
    rows = [shared | {"id": new_id(), "webhook_id": listener} for listener in listeners]
    connection.execute(insert(deliveries), rows)


def announce_ended_job(connection: Connection, job: JobRecord) -> None:
    announce(connection, _JOB_EVENTS[job.status], Job.of(job))
