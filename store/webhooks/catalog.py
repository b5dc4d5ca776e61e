"""Webhooks as their owners see them: create, look, delete. Workers use `deliveries`."""

import base64
import secrets
from collections.abc import Sequence
from datetime import datetime

from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import Connection, delete, func, insert, select

from graphlabel.store.errors import ConflictError, not_found
from graphlabel.store.files.folder import new_id
from graphlabel.store.idempotency import Idempotency, recall, remember
from graphlabel.store.sql.database import Database
from graphlabel.store.sql.paging import DEFAULT_LIMIT, Page, fetch_page, matching
from graphlabel.store.sql.tables import Status, deliveries, webhooks
from graphlabel.store.sql.types import now
from graphlabel.store.webhooks.events import EventType
from graphlabel.store.webhooks.hosts import allowed_url

# Each costs a row whenever a job ends, and a worker's thread while it is being called.
MAX_WEBHOOKS = 100


class WebhookRecord(BaseModel):
    model_config = ConfigDict(frozen=True, from_attributes=True)

    id: str
    url: str
    events: list[EventType]
    secret: str = Field(repr=False)
    created_at: datetime
    disabled_at: datetime | None


class DeliveryRecord(BaseModel):
    model_config = ConfigDict(frozen=True, from_attributes=True)

    id: str
    type: EventType
    body: str
    status: Status
    attempt: int
    response_status: int | None
    error_code: str | None
    error_detail: str | None
    created_at: datetime
    due_at: datetime
    finished_at: datetime | None


class Webhooks:
    def __init__(self, database: Database, hosts: Sequence[str]) -> None:
        self._database = database
        self._hosts = hosts

    def create(
        self, url: str, events: Sequence[EventType], idempotency: Idempotency | None = None
    ) -> WebhookRecord:
        allowed_url(url, self._hosts)
        secret = f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"
        webhook_id = new_id()
        row = {"id": webhook_id, "url": url, "events": [*dict.fromkeys(events)], "secret": secret}
        with self._database.write(exclusive=True) as connection:
            if earlier := recall(connection, idempotency):
                return _find(connection, earlier)
            if connection.execute(select(func.count(webhooks.c.id))).scalar_one() >= MAX_WEBHOOKS:
                raise ConflictError(
                    "too_many_webhooks", f"There are {MAX_WEBHOOKS} webhooks already. Delete one."
                )
            connection.execute(insert(webhooks).values(**row, created_at=now()))
            remember(connection, idempotency, webhook_id=webhook_id)
            return _find(connection, webhook_id)

    def get(self, webhook_id: str) -> WebhookRecord:
        with self._database.read() as connection:
            return _find(connection, webhook_id)

    def delete(self, webhook_id: str) -> None:
        """Its deliveries go with it, sent or not."""
        with self._database.write(use_reserve=True) as connection:
            if not connection.execute(delete(webhooks).where(webhooks.c.id == webhook_id)).rowcount:
                raise not_found("webhook", webhook_id)

    def deliveries(
        self,
        webhook_id: str,
        *,
        status: Status | None = None,
        limit: int = DEFAULT_LIMIT,
        cursor: str | None = None,
    ) -> Page[DeliveryRecord]:
        wanted = {deliveries.c.webhook_id: self.get(webhook_id).id, deliveries.c.status: status}
        return fetch_page(
            self._database,
            matching(select(deliveries), dict(wanted)),
            deliveries.c.seq,
            DeliveryRecord.model_validate,
            limit=limit,
            cursor=cursor,
            newest_first=True,
        )

    def list(self, *, limit: int = DEFAULT_LIMIT, cursor: str | None = None) -> Page[WebhookRecord]:
        return fetch_page(
            self._database,
            select(webhooks),
            webhooks.c.seq,
            WebhookRecord.model_validate,
            limit=limit,
            cursor=cursor,
            newest_first=True,
        )


def _find(connection: Connection, webhook_id: str) -> WebhookRecord:
    row = connection.execute(select(webhooks).where(webhooks.c.id == webhook_id)).first()
    if row is None:
        raise not_found("webhook", webhook_id)
    return WebhookRecord.model_validate(row)
