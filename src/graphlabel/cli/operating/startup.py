"""What every command that opens the store does first, and how it fails: in one clear line."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from graphlabel.processes import loading_for_good

if TYPE_CHECKING:
    from graphlabel.settings import Settings
    from graphlabel.store import Store

DataDir = Annotated[
    Path | None,
    typer.Option(
        help="Where the database and files are kept, unless URLs are set for them.",
        show_default="graphlabel-data",
    ),
]


def fail(message: str, status: int = 1) -> NoReturn:
    from graphlabel.logs import without_secrets

    typer.echo(f"Error: {without_secrets(' '.join(message.split()))}", err=True)
    raise typer.Exit(status)


def load_settings(**flags: object) -> "Settings":
    """Flags that were given beat the environment. Logging is set up as the settings say."""
    from pydantic import ValidationError

    from graphlabel.logs import configure_logging
    from graphlabel.settings import ENV_PREFIX, Settings

    given = {name: value for name, value in flags.items() if value is not None}
    try:
        settings = Settings(**given)  # type: ignore[arg-type]
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        origin = f"--{name.replace('_', '-')}" if name in given else ENV_PREFIX + name.upper()
        fail(f"{origin}: {problem['msg']}.", status=2)
    configure_logging(settings)
    return settings


@contextmanager
def open_store(settings: "Settings", *, migrate: bool) -> Iterator["Store"]:
    """The store, at the current schema. Its errors end the command with their cause."""
    with loading_for_good():
        from graphlabel import migrations
        from graphlabel.core.errors import GraphLabelError
        from graphlabel.store import Store

    try:
        with closing(Store(settings)) as store:
            (migrations.upgrade if migrate else migrations.require_current)(store.database)
            yield store
    except GraphLabelError as error:
        fail(f"{error.detail} ({error.__cause__})" if error.__cause__ else error.detail)
