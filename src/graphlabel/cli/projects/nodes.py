"""The commands for new nodes: adding them to a project, or only asking about one."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from graphlabel.cli.options import ApiKey, Server, json_object
from graphlabel.cli.printing import AsJson, say, show_lines
from graphlabel.cli.projects.common import Name, Reviewer, opened
from graphlabel.cli.table_options import DatabaseUrl, IgnoreTables, Schemas, table_options

if TYPE_CHECKING:
    from graphlabel.client.answers.records import PredictedRow

app = typer.Typer()

_NEW_NODE = "(new)"


def _files(description: str) -> Any:
    return typer.Option(help=description, metavar="FILE")


@app.command()
def add(
    name: Name,
    nodes: Annotated[Path | None, _files("A table with the project's columns.")] = None,
    edges: Annotated[list[Path] | None, _files("Edges of new or known nodes. May repeat.")] = None,
    features: Annotated[list[Path] | None, _files("A table or a matrix. May repeat.")] = None,
    labels: Annotated[Path | None, _files("A table of id, label and any split.")] = None,
    graph: Annotated[Path | None, _files("Nodes and edges in one file.")] = None,
    tables: Annotated[list[Path] | None, _files("More rows of related tables. May repeat.")] = None,
    database: DatabaseUrl = None,
    schemas: Schemas = None,
    ignore_tables: IgnoreTables = None,
    options: Annotated[str, typer.Option(help="How to read the files.", metavar="JSON")] = "{}",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check, and store nothing.")] = False,
    reviewer: Reviewer = None,
    server: Server = None,
    api_key: ApiKey = None,
) -> None:
    """Add rows, edges and their labels: all of them, or none. A known id's row is replaced."""
    files = {"nodes": nodes, "edges": edges, "features": features, "labels": labels, "graph": graph}
    parts: dict[str, Any] = {
        part: paths for part, paths in (files | {"tables": tables}).items() if paths
    }
    if database is not None:
        from graphlabel.client import Database

        parts["database"] = Database(database, schemas or ())
    if not parts:
        raise typer.BadParameter(
            "Give --nodes, --edges, --features, --labels, --graph, --tables or --database."
        )
    how = json_object("--options", options) | table_options(None, None, ignore_tables)
    with opened(name, server, api_key) as project:
        added = project.add_nodes(**parts, reviewer=reviewer, options=how, dry_run=dry_run)
    for warning in added.warnings:
        say(f"Warning: {warning.detail}", err=True)
    say(
        f"{'Would store' if dry_run else 'Stored'} new nodes: {added.added:,}, replaced rows: "
        f"{added.replaced:,}, edges: {added.edges:,}, labels: {added.labels:,}. "
        f"That makes {added.nodes:,} nodes."
    )
    if added.tables:
        say("Rows: " + ", ".join(f"{table} {rows:,}" for table, rows in added.tables.items()) + ".")


@app.command()
def predict(
    name: Name,
    cells: Annotated[
        list[str] | None, typer.Argument(help="The new node's row.", metavar="[COLUMN=VALUE]...")
    ] = None,
    neighbor: Annotated[
        list[str] | None, typer.Option(help="A node that it links to. May repeat.", metavar="ID")
    ] = None,
    tables: Annotated[
        str | None,
        typer.Option(help='New rows of related tables: {"track": [{…}]}.', metavar="JSON"),
    ] = None,
    as_json: AsJson = False,
    server: Server = None,
    api_key: ApiKey = None,
) -> None:
    """Ask the current model about one new node, and store nothing. For a file, use `add`."""
    if not cells and not neighbor and tables is None:
        raise typer.BadParameter("Give the node's COLUMN=VALUE, a --neighbor or --tables.")
    if unclear := [cell for cell in cells or () if "=" not in cell]:
        raise typer.BadParameter(f"{unclear[0]!r} is not COLUMN=VALUE.")
    node = {"id": _NEW_NODE, "attributes": dict(cell.split("=", 1) for cell in cells or ())}
    edges = [(_NEW_NODE, other) for other in neighbor] if neighbor else None
    related = None if tables is None else json_object("--tables", tables)
    with opened(name, server, api_key) as project:
        nodes = [node] if cells or neighbor else []
        rows = project.predict(nodes, edges=edges, tables=related, probabilities=as_json)
    for warning in rows.warnings:
        say(f"Warning: {warning.detail}", err=True)
    show_lines(rows, _predicted_line, as_json)


def _predicted_line(row: "PredictedRow") -> str:
    from graphlabel.client.terminal import label_words

    answer = f"{label_words(row.label)}  confidence {row.confidence:.2f}  novelty {row.novelty:.2f}"
    return answer if row.node_id == _NEW_NODE else f"{row.node_id}  {answer}"
