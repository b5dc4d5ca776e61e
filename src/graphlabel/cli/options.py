"""The options that `label` and `jobs` share."""

from pathlib import Path
from typing import Annotated

import typer

Server = Annotated[
    str | None, typer.Option(envvar="GRAPHLABEL_SERVER", help="The service's URL.", metavar="URL")
]
ApiKey = Annotated[
    str | None,
    typer.Option(
        envvar="GRAPHLABEL_API_KEY", help="Other users can see a flag, so prefer the variable."
    ),
]
Output = Annotated[
    Path, typer.Option("--output", "-o", help="The file to write: .csv, .jsonl, .parquet or .xlsx.")
]
Probabilities = Annotated[
    bool, typer.Option("--probabilities", help="Add the probability of every class.")
]
Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Print only warnings and errors.")]
