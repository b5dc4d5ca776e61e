"""`graphlabel webhooks`. These commands talk to a running service."""

from itertools import islice
from typing import TYPE_CHECKING, Annotated

import typer

from graphlabel.cli.jobs import connected
from graphlabel.cli.options import ApiKey, Server
from graphlabel.cli.printing import TIME, AsJson, show_lines

if TYPE_CHECKING:
    from graphlabel.client.resources.webhooks import Delivery, Webhook

app = typer.Typer(help="Have a service tell another system of its events.", no_args_is_help=True)

WebhookId = Annotated[str, typer.Argument(help="The webhook's id.")]
_EVENTS = "job.succeeded, job.failed, job.canceled or project.current_changed. It may repeat."


@app.command()
def create(
    url: Annotated[
        str, typer.Argument(help="On a host in the service's GRAPHLABEL_WEBHOOK_HOSTS.")
    ],
    event: Annotated[list[str] | None, typer.Option(help=_EVENTS, show_default="all")] = None,
    server: Server = None,
    api_key: ApiKey = None,
) -> None:
    """Print the secret that signs a new webhook's deliveries, this once."""
    with connected(server, api_key) as client:
        webhook = client.create_webhook(url, event or None)
    typer.echo(f"Created the webhook {webhook.id}. Keep its secret now.", err=True)
    typer.echo(webhook.secret)


@app.command("list")
def list_webhooks(as_json: AsJson = False, server: Server = None, api_key: ApiKey = None) -> None:
    """Show each webhook's id, state, URL and events, newest first."""
    with connected(server, api_key) as client:
        show_lines(client.webhooks(), _webhook_line, as_json)


@app.command()
def deliveries(
    webhook: WebhookId,
    status: Annotated[str | None, typer.Option(help="queued, succeeded or failed.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=10**9, help="The most to show.")] = 20,
    as_json: AsJson = False,
    server: Server = None,
    api_key: ApiKey = None,
) -> None:
    """Show each delivery's id, status, tries, time, event and last error, newest first."""
    with connected(server, api_key) as client:
        newest = islice(client.deliveries(webhook, status=status), limit)
        show_lines(newest, _delivery_line, as_json)


@app.command()
def delete(webhook: WebhookId, server: Server = None, api_key: ApiKey = None) -> None:
    """Delete a webhook with its deliveries, sent or not."""
    with connected(server, api_key) as client:
        client.delete_webhook(webhook)
    typer.echo(f"Deleted the webhook {webhook}.")


def _webhook_line(webhook: "Webhook") -> str:
    state = "disabled" if webhook.disabled_at else "active"
    return f"{webhook.id}  {state:8}  {webhook.url}  {','.join(webhook.events)}"


def _delivery_line(sent: "Delivery") -> str:
    line = f"{sent.id}  {sent.status:9}  {sent.attempts:2}  {sent.created_at:{TIME}}  {sent.type}"
    return f"{line}  {sent.error.detail}" if sent.error else line
