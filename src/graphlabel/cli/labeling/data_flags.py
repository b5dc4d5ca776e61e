"""The flags that say what the data is and how to read it, which `label` and `preview` share."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from graphlabel.cli.options import json_object


def _flag(description: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=description, rich_help_panel="Data", **more)


Files = Annotated[
    list[Path] | None, typer.Argument(help="Data of any kind, which its content tells.")
]
Edges = Annotated[list[Path] | None, _flag("A table of edges, or a matrix. May repeat.")]
Features = Annotated[list[Path] | None, _flag("A table or a matrix. May repeat.")]
Labels = Annotated[Path | None, _flag("A table of id, label and any split.")]
Nodes = Annotated[Path | None, _flag("One table of ids, labels and features.")]
Graph = Annotated[Path | None, _flag("A whole graph in one file.")]
Directed = Annotated[
    bool | None,
    _flag(
        "Whether edges run one way.", "--directed/--undirected", show_default="as the file shows"
    ),
]
TextColumns = Annotated[list[str] | None, _flag("A column to read as text. May repeat.")]
LabelColumn = Annotated[str | None, _flag("The column that holds the labels.", metavar="NAME")]
LabelSeparator = Annotated[
    str | None, _flag("What stands between a node's several tags, such as '|'.", metavar="TEXT")
]
MultiLabel = Annotated[
    bool | None,
    _flag(
        "Whether a node has tags, which several rows may then list.",
        "--multi-label/--single-label",
        show_default="tags if labels are lists",
    ),
]
Options = Annotated[str, _flag('How to read the files, as in {"id_column": "email"}.')]
Name = Annotated[str | None, _flag("The dataset's name on the service.")]


def read_options(options: str, **flags: Any) -> dict[str, Any]:
    """The flags win over `--options`."""
    given = {name: value for name, value in flags.items() if value not in (None, [])}
    return json_object("--options", options) | given


def data_parts(
    options: Mapping[str, Any], url: str | None, schemas: Sequence[str] | None, **paths: Any
) -> dict[str, Any]:
    from graphlabel.client import Database

    parts = {part: given for part, given in paths.items() if given}
    # The shell turns `--tables *.csv` into one table and several loose files.
    if "files" in parts and ("tables" in parts or options.get("target_table")):
        parts["tables"] = [*parts.get("tables", ()), *parts.pop("files")]
    return parts if url is None else parts | {"database": Database(url, schemas or ())}
