"""The options that commands share."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from graphlabel.cli.exit_status import Exit
from graphlabel.cli.operating.startup import fail

Server = Annotated[
    str | None, typer.Option(envvar="GRAPHLABEL_SERVER", help="The service's URL.", metavar="URL")
]
ApiKey = Annotated[
    str | None,
    typer.Option(
        envvar="GRAPHLABEL_API_KEY", help="Other users can see a flag, so prefer the variable."
    ),
]
_OUTPUT = typer.Option("--output", "-o", help="The file to write: .csv, .jsonl, .parquet or .xlsx.")
Output = Annotated[Path, _OUTPUT]
OptionalOutput = Annotated[Path | None, _OUTPUT]
Probabilities = Annotated[
    bool, typer.Option("--probabilities", help="Add the probability of every class.")
]
Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Print only warnings and errors.")]


def json_object(flag: str, text: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except ValueError as error:
        fail(f"{flag} is not JSON: {error}. Put it in single quotes.", Exit.BAD_INPUT)
    if not isinstance(value, dict):
        fail(f'{flag} must be a JSON object, such as {{"name": "value"}}.', Exit.BAD_INPUT)
    return value
