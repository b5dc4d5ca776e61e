"""Webhooks and their deliveries, as the service describes them."""

import json
from datetime import datetime
from typing import Any, Self, get_args

from pydantic import BaseModel, ConfigDict, Field

from graphlabel.store import Status
from graphlabel.store.webhooks.catalog import DeliveryRecord
from graphlabel.store.webhooks.events import EventType


class WebhookRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    url: str = Field(max_length=2000, description="Its host must be in GRAPHLABEL_WEBHOOK_HOSTS.")
    events: list[EventType] = Field([*get_args(EventType)], min_length=1)


class Webhook(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: str
    url: str
    events: list[EventType]
    created_at: datetime
    disabled_at: datetime | None = Field(
        description="When the receiver answered 410, after which it is sent nothing."
    )


class NewWebhook(Webhook):
    secret: str = Field(description="What the receiver verifies deliveries with. Keep it now.")


class DeliveryError(BaseModel):
    code: str = Field(description="A stable name for the reason that the last call failed.")
    detail: str


class Delivery(BaseModel):
    id: str = Field(description="The header `webhook-id`, which is the same in every call.")
    type: EventType
    status: Status = Field(description="It is `queued` between calls, and `failed` after the last.")
    attempts: int = Field(description="How many calls have been started.")
    response_status: int | None = Field(description="The HTTP status of the last answer.")
    error: DeliveryError | None
    body: dict[str, Any] = Field(description="What is sent: `type`, `timestamp` and `data`.")
    created_at: datetime
    next_attempt_at: datetime | None
    finished_at: datetime | None

    @classmethod
    def of(cls, record: DeliveryRecord) -> Self:
        error = {"code": record.error_code, "detail": record.error_detail}
        derived = {
            "attempts": record.attempt,
            "error": error if record.error_code else None,
            "body": json.loads(record.body),
            "next_attempt_at": record.due_at if record.status is Status.QUEUED else None,
        }
        return cls.model_validate(dict(record) | derived)
