"""Webhooks and their deliveries."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from pydantic import Field

from graphlabel.client.answers.records import Record
from graphlabel.client.connection import new_idempotency_key
from graphlabel.client.resources.base import ResourceMethods, path_of
from graphlabel.core.errors import Notice


class Webhook(Record):
    id: str
    url: str
    events: list[str]
    secret: str | None = Field(None, repr=False)
    created_at: datetime
    disabled_at: datetime | None


class Delivery(Record):
    id: str
    type: str
    status: str
    attempts: int
    response_status: int | None
    error: Notice | None
    body: dict[str, Any]
    created_at: datetime
    next_attempt_at: datetime | None
    finished_at: datetime | None


class WebhookMethods(ResourceMethods):
    def create_webhook(self, url: str, events: Sequence[str] | str | None = None) -> Webhook:
        """Have the service send events to a URL.

        Parameters
        ----------
        url : str
            Its host must be in the service's GRAPHLABEL_WEBHOOK_HOSTS.
        events : str or list of str, optional
            Any of "job.succeeded", "job.failed", "job.canceled" and "project.current_changed".
            The default is all of them.

        Returns
        -------
        Webhook
            With its `id`, `url` and `events`, and this once the `secret` that signs its deliveries.

        Examples
        --------
        >>> import socket
        >>> from graphlabel import Client
        >>> client, receiver = Client(), socket.create_server(("127.0.0.1", 0))
        >>> url = f"http://127.0.0.1:{receiver.getsockname()[1]}/hook"
        >>> webhook = client.create_webhook(url, ["job.failed"])
        >>> webhook.secret[:6]
        'whsec_'
        >>> client.delete_webhook(webhook)
        >>> receiver.close()
        """
        body: dict[str, Any] = {"url": url}
        if events is not None:
            body["events"] = [events] if isinstance(events, str) else list(events)
        return self._connection.fetch(
            Webhook, "POST", "/v1/webhooks", json=body, headers=new_idempotency_key()
        )

    def webhooks(self) -> Iterator[Webhook]:
        """Iterate over the webhooks, the newest first. Their `secret` is None.

        Examples
        --------
        >>> import socket
        >>> from graphlabel import Client
        >>> client, receiver = Client(), socket.create_server(("127.0.0.1", 0))
        >>> url = f"http://127.0.0.1:{receiver.getsockname()[1]}/hook"
        >>> webhook = client.create_webhook(url, ["job.failed"])
        >>> next(client.webhooks()).events
        ['job.failed']
        >>> client.delete_webhook(webhook)
        >>> receiver.close()
        """
        return self._list(Webhook, "/v1/webhooks")

    def deliveries(
        self, webhook: Webhook | str, *, status: str | None = None
    ) -> Iterator[Delivery]:
        """Iterate over a webhook's deliveries, the newest first.

        Each has its event's `type` and `body`, and its `status`, `attempts` and last `error`.

        Parameters
        ----------
        webhook : Webhook or str
            The webhook, or its id.
        status : {"queued", "running", "succeeded", "failed", "canceled"}, optional
            Keep only the deliveries with this status.

        Examples
        --------
        >>> import socket
        >>> from graphlabel import Client
        >>> client, receiver = Client(), socket.create_server(("127.0.0.1", 0))
        >>> url = f"http://127.0.0.1:{receiver.getsockname()[1]}/hook"
        >>> webhook = client.create_webhook(url, ["job.failed"])
        >>> list(client.deliveries(webhook, status="failed"))
        []
        >>> client.delete_webhook(webhook)
        >>> receiver.close()
        """
        return self._list(Delivery, f"{path_of('webhooks', webhook)}/deliveries", status=status)

    def delete_webhook(self, webhook: Webhook | str) -> None:
        """Delete a webhook with its deliveries, sent or not.

        Parameters
        ----------
        webhook : Webhook or str
            The webhook, or its id.

        Examples
        --------
        >>> import socket
        >>> from graphlabel import Client
        >>> client, receiver = Client(), socket.create_server(("127.0.0.1", 0))
        >>> url = f"http://127.0.0.1:{receiver.getsockname()[1]}/hook"
        >>> webhook = client.create_webhook(url, ["job.failed"])
        >>> client.delete_webhook(webhook)
        >>> receiver.close()
        >>> webhook.id in (each.id for each in client.webhooks())
        False
        """
        self._connection.send("DELETE", path_of("webhooks", webhook))
