"""One signed call to a receiver, as the Standard Webhooks specification describes it."""

import asyncio
import ssl
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache

import httpx
from standardwebhooks import Webhook

from graphlabel.core.errors import InvalidInputError
from graphlabel.store.webhooks.deliveries import ClaimedDelivery, Missed
from graphlabel.store.webhooks.hosts import allowed_url

TIMEOUT_SECONDS = 15


async def send(delivery: ClaimedDelivery, hosts: Sequence[str]) -> int | Missed:
    """The status with which the receiver took the event, or why it did not.

    No explanation quotes the receiver, so a webhook cannot be used to read another service.
    """
    try:
        url = allowed_url(delivery.url, hosts)
        # httpx times each read, so a receiver that trickles its answer would never time out.
        async with asyncio.timeout(TIMEOUT_SECONDS):
            response = await _post(url, delivery)
    except InvalidInputError as refusal:
        return Missed(refusal.code, refusal.detail)
    except TimeoutError:
        return Missed("timeout", f"The receiver did not answer in {TIMEOUT_SECONDS:g} seconds.")
    except httpx.ConnectError as error:
        return Missed("connection_failed", f"No connection could be made: {error}")
    except (httpx.HTTPError, httpx.InvalidURL):
        return Missed("no_answer", "The connection ended without a valid HTTP answer.")
    status = response.status_code
    if response.is_success:
        return status
    if response.is_redirect:
        return Missed(
            "redirected", f"The receiver answered {status}, which is not followed.", status
        )
    wait = response.headers.get("retry-after", "")
    seconds = float(wait) if wait.isdecimal() else 0
    return Missed("refused", f"The receiver answered {status}.", status, seconds)


async def _post(url: httpx.URL, delivery: ClaimedDelivery) -> httpx.Response:
    """The answer's status and headers. Its body is never read."""
    sent_at = datetime.now(UTC)
    headers = {
        "content-type": "application/json",
        "user-agent": "graphlabel",
        "webhook-id": delivery.id,
        "webhook-timestamp": str(int(sent_at.timestamp())),
        "webhook-signature": Webhook(delivery.secret).sign(delivery.id, sent_at, delivery.body),
    }
    request = httpx.Request("POST", url, headers=headers, content=delivery.body)
    # Unlike a client, a bare transport knows nothing of redirects, proxies or .netrc.
    async with httpx.AsyncHTTPTransport(verify=_system_certificates()) as transport:
        response = await transport.handle_async_request(request)
        await response.aclose()
    return response


@cache
def _system_certificates() -> ssl.SSLContext:
    return ssl.create_default_context()
