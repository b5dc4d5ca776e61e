"""Webhooks: create, look, delete, and see what was sent."""

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from graphlabel.api.conventions.idempotency import CurrentRepeatCheck
from graphlabel.api.conventions.paging import Cursor, Limit
from graphlabel.api.openapi import examples
from graphlabel.api.openapi.document import request_body
from graphlabel.api.schemas.rows import Page
from graphlabel.api.schemas.webhooks import Delivery, NewWebhook, Webhook, WebhookRequest
from graphlabel.api.service import CurrentService
from graphlabel.api.uploads.bodies import read_json
from graphlabel.store import Status
from graphlabel.store.sql.paging import DEFAULT_LIMIT

router = APIRouter(prefix="/v1/webhooks", tags=["Webhooks"])


@router.post("", status_code=201, openapi_extra=request_body(WebhookRequest, examples.WEBHOOK))
async def create_webhook(
    request: Request, response: Response, service: CurrentService, repeat_check: CurrentRepeatCheck
) -> NewWebhook:
    """Have events sent to a URL. Only this answer has the `secret` that signs them."""
    body = await read_json(request, WebhookRequest)
    await repeat_check.earlier_id(body.model_dump_json)
    create = service.store.webhooks.create
    record = await run_in_threadpool(create, body.url, body.events, repeat_check.idempotency)
    response.headers["Location"] = f"{router.prefix}/{record.id}"
    response.headers["Cache-Control"] = "no-store"
    return NewWebhook.model_validate(record)


@router.get("")
def list_webhooks(
    service: CurrentService, limit: Limit = DEFAULT_LIMIT, cursor: Cursor = None
) -> Page[Webhook]:
    """The newest first."""
    page = service.store.webhooks.list(limit=limit, cursor=cursor or None)
    items = [Webhook.model_validate(each) for each in page.items]
    return Page(items=items, next_cursor=page.next_cursor)


@router.get("/{webhook_id}")
def get_webhook(webhook_id: str, service: CurrentService) -> Webhook:
    return Webhook.model_validate(service.store.webhooks.get(webhook_id))


@router.delete("/{webhook_id}", status_code=204)
def delete_webhook(webhook_id: str, service: CurrentService) -> None:
    """Its deliveries go with it, sent or not."""
    service.store.webhooks.delete(webhook_id)


@router.get("/{webhook_id}/deliveries")
def list_deliveries(
    webhook_id: str,
    service: CurrentService,
    status: Status | None = None,
    limit: Limit = DEFAULT_LIMIT,
    cursor: Cursor = None,
) -> Page[Delivery]:
    """One for each event, the newest first. They are kept for 30 days after they end."""
    page = service.store.webhooks.deliveries(
        webhook_id, status=status, limit=limit, cursor=cursor or None
    )
    return Page(items=[Delivery.of(each) for each in page.items], next_cursor=page.next_cursor)
