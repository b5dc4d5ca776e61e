"""`graphlabel keys`. These commands use the database directly, so they need no key themselves."""

from contextlib import AbstractContextManager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from graphlabel.cli.operating.startup import DataDir, load_settings, open_store

if TYPE_CHECKING:
    from graphlabel.store import Store

app = typer.Typer(help="Create, list and revoke API keys.", no_args_is_help=True)


class RoleName(StrEnum):
    READ = "read"
    WRITE = "write"


@app.command()
def create(
    name: Annotated[str, typer.Argument(help="Who or what will use the key.")],
    role: Annotated[RoleName, typer.Option(help="`read` can only look.")] = RoleName.WRITE,
    data_dir: DataDir = None,
) -> None:
    """Print a new key, this once. From then on, every request needs a key."""
    from graphlabel.store import Role

    with _open(data_dir) as store:
        typer.echo(store.keys.create(name, Role(role)))
        # Run from the wrong folder, this would seem to protect a service that stays open.
        typer.echo(f"The key is for the service that uses {store.database.name}.", err=True)


@app.command("list")
def list_keys(data_dir: DataDir = None) -> None:
    """Show each key's id, role, creation time, state and name."""
    with _open(data_dir) as store:
        for key in store.keys.list():
            state = "revoked" if key.revoked_at else "active"
            created = f"{key.created_at:%Y-%m-%dT%H:%M:%SZ}"
            typer.echo(f"{key.id}  {key.role:5}  {created}  {state:7}  {key.name}")


@app.command()
def revoke(
    key: Annotated[str, typer.Argument(help="The key's id or name.")], data_dir: DataDir = None
) -> None:
    """Stop a key from working, at once."""
    with _open(data_dir) as store:
        revoked = store.keys.revoke(key)
    typer.echo(f"Revoked {revoked.id} ({revoked.name}).")


def _open(data_dir: Path | None) -> AbstractContextManager["Store"]:
    settings = load_settings(data_dir=data_dir)
    return open_store(settings, migrate=settings.embedded)
