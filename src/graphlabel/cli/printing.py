"""How commands print what a service answers."""

import json
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

if TYPE_CHECKING:
    from pydantic import BaseModel

Item = TypeVar("Item", bound="BaseModel")

AsJson = Annotated[bool, typer.Option("--json", help="A JSON object a line.")]
TIME = "%Y-%m-%dT%H:%M:%SZ"


def say(text: str, *, err: bool = False) -> None:
    """Users' text cannot steer the terminal."""
    from graphlabel.client.terminal import printable

    typer.echo(printable(text), err=err)


def show_lines(items: Iterable[Item], line: Callable[[Item], str], as_json: bool) -> None:
    for item in items:
        if as_json:
            typer.echo(json.dumps(item.model_dump(mode="json")))
        else:
            say(line(item))
