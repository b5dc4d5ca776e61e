"""What the commands of a project share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from graphlabel.cli.jobs import connected

if TYPE_CHECKING:
    from graphlabel.client import Project


Name = Annotated[str, typer.Argument(help="The project's name.")]
Reviewer = Annotated[
    str | None,
    typer.Option(envvar="GRAPHLABEL_REVIEWER", help="Who you are. By default the key's name."),
]


@contextmanager
def opened(name: str, server: str | None, api_key: str | None) -> Iterator["Project"]:
    with connected(server, api_key) as client:
        yield client.project(name)
