"""`graphlabel preview`."""

from typing import TYPE_CHECKING, Annotated

import typer

from graphlabel.cli import table_options
from graphlabel.cli.exit_status import Exit, explaining_errors
from graphlabel.cli.labeling import data_flags
from graphlabel.cli.operating.startup import load_settings
from graphlabel.cli.options import ApiKey, Server
from graphlabel.cli.printing import say

if TYPE_CHECKING:
    from graphlabel.client.answers.previews import Preview


def preview(
    files: data_flags.Files = None,
    edges: data_flags.Edges = None,
    features: data_flags.Features = None,
    labels: data_flags.Labels = None,
    nodes: data_flags.Nodes = None,
    graph: data_flags.Graph = None,
    directed: data_flags.Directed = None,
    text_column: data_flags.TextColumns = None,
    label_column: data_flags.LabelColumn = None,
    label_separator: data_flags.LabelSeparator = None,
    multi_label: data_flags.MultiLabel = None,
    options: data_flags.Options = "{}",
    tables: table_options.Tables = None,
    database: table_options.DatabaseUrl = None,
    schemas: table_options.Schemas = None,
    target_table: table_options.TargetTable = None,
    links: table_options.Links = None,
    ignore_tables: table_options.IgnoreTables = None,
    as_json: Annotated[bool, typer.Option("--json", help="As the service answers.")] = False,
    server: Server = None,
    api_key: ApiKey = None,
) -> None:
    """Show how `label` would read the data: its tables, links and columns. Nothing is stored."""
    how = data_flags.read_options(
        options,
        directed=directed,
        text_columns=text_column,
        label_column=label_column,
        label_separator=label_separator,
        multi_label=multi_label,
        **table_options.table_options(target_table, links, ignore_tables),
    )
    with explaining_errors():
        from graphlabel.client import Client

        paths = {"edges": edges, "features": features, "labels": labels, "nodes": nodes}
        paths |= {"graph": graph, "files": files, "tables": tables}
        parts = data_flags.data_parts(how, database, schemas, **paths)
        if server:
            with Client(server, api_key) as client:
                found = client.preview(**parts, options=how)
        else:
            from graphlabel.cli.labeling.in_process import preview_in_process

            found = preview_in_process(parts, how, load_settings())
    typer.echo(found.model_dump_json() if as_json else str(found))
    if _show_notices(found):
        raise typer.Exit(Exit.BAD_INPUT)


def _show_notices(found: "Preview") -> bool:
    """Returns whether there was a problem."""
    for warning in found.dataset.warnings if found.dataset else ():
        say(f"Warning: {warning.detail}", err=True)
    problems = [each for each in (*(file.problem for file in found.files), found.problem) if each]
    for problem in dict.fromkeys(problems):
        say(f"Error: {problem.detail} ({problem.code})", err=True)
    return bool(problems)
