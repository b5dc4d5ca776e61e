"""The command that adds rows and edges to a project."""

from pathlib import Path
from typing import Annotated, Any

import typer

from graphlabel.cli.options import ApiKey, Server, json_object
from graphlabel.cli.printing import say
from graphlabel.cli.projects.common import Name, Reviewer, opened

app = typer.Typer()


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
    options: Annotated[str, typer.Option(help="How to read the files.", metavar="JSON")] = "{}",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check, and store nothing.")] = False,
    reviewer: Reviewer = None,
    server: Server = None,
    api_key: ApiKey = None,
) -> None:
    """Add rows, edges and their labels: all of them, or none. A known id's row is replaced."""
    files = {"nodes": nodes, "edges": edges, "features": features, "labels": labels, "graph": graph}
    parts: dict[str, Any] = {part: paths for part, paths in files.items() if paths}
    if not parts:
        raise typer.BadParameter("Give --nodes, --edges, --features, --labels or --graph.")
    how = json_object("--options", options)
    with opened(name, server, api_key) as project:
        added = project.add_nodes(**parts, reviewer=reviewer, options=how, dry_run=dry_run)
    for warning in added.warnings:
        say(f"Warning: {warning.detail}", err=True)
    say(
        f"{'Would store' if dry_run else 'Stored'} new nodes: {added.added:,}, replaced rows: "
        f"{added.replaced:,}, edges: {added.edges:,}, labels: {added.labels:,}. "
        f"That makes {added.nodes:,} nodes."
    )
