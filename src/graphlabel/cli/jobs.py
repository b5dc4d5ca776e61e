"""`graphlabel jobs`. These commands talk to a running service."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from itertools import islice
from typing import TYPE_CHECKING, Annotated

import typer

from graphlabel.cli import row_options, table_options
from graphlabel.cli.exit_status import explaining_errors
from graphlabel.cli.options import ApiKey, OptionalOutput, Probabilities, Quiet, Server

if TYPE_CHECKING:
    from graphlabel.client import Client

app = typer.Typer(
    help="List, watch, cancel and download the jobs of a service, by default the local one.",
    no_args_is_help=True,
)

JobId = Annotated[str, typer.Argument(help="The job's id.")]


class RowKind(StrEnum):
    LABELS = "labels"
    EXPANDED = "expanded"
    SUSPECTS = "suspects"
    SUGGESTIONS = "suggestions"


@app.command("list")
def list_jobs(
    status: Annotated[
        str | None, typer.Option(help="queued, running, succeeded, failed or canceled.")
    ] = None,
    dataset: Annotated[str | None, typer.Option(help="Only this dataset's, by its id.")] = None,
    method: Annotated[str | None, typer.Option(help="Only this method's.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=10**9, help="The most jobs to show.")] = 20,
    as_json: Annotated[bool, typer.Option("--json", help="A JSON object a line.")] = False,
    server: Server = None,
    api_key: ApiKey = None,
) -> None:
    """Show each job's id, status, progress, creation time, method and dataset, newest first."""
    with connected(server, api_key) as client:
        jobs = list(islice(client.jobs(status=status, dataset=dataset, method=method), limit))
    from graphlabel.client.terminal import printable

    for job in jobs:
        line = (
            f"{job.id}  {job.status:9}  {job.progress.fraction:4.0%}  "
            f"{job.created_at:%Y-%m-%dT%H:%M:%SZ}  {job.spec['method']:18}  "
            f"{job.dataset_name or job.dataset_id}"
        )
        typer.echo(json.dumps(job.model_dump(mode="json")) if as_json else printable(line))


@app.command()
def watch(job: JobId, server: Server = None, api_key: ApiKey = None, quiet: Quiet = False) -> None:
    """Follow a job to its end, and sum it up. Ctrl-C leaves it running."""
    with connected(server, api_key) as client:
        from graphlabel.cli.summary import Summary

        Summary.of(client.wait(job, progress=not quiet)).show(quiet=quiet)


@app.command()
def explain(
    job: JobId,
    node: Annotated[str, typer.Argument(help="The node's id.")],
    limit: Annotated[int, typer.Option(help="The most entries in each list.")] = 5,
    label: Annotated[str | None, typer.Option(help="One tag, or another class.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="As the service answers.")] = False,
    server: Server = None,
    api_key: ApiKey = None,
) -> None:
    """Show the examples, words, columns, neighbours and shared rows behind a node's label."""
    with connected(server, api_key) as client:
        found = client.wait(job, progress=False).explain(node, limit=limit, label=label)
    typer.echo(found.model_dump_json() if as_json else str(found))


@app.command()
def cancel(job: JobId, server: Server = None, api_key: ApiKey = None) -> None:
    """Stop a queued or running job."""
    with connected(server, api_key) as client:
        typer.echo(f"Canceled the job {client.cancel(job).id}.")


@app.command()
def download(
    job: JobId,
    output: OptionalOutput = None,
    rows: Annotated[RowKind, typer.Option(help="What to download.")] = RowKind.LABELS,
    probabilities: Probabilities = False,
    attributes: row_options.Attributes = False,
    keep_given: row_options.KeepGiven = False,
    unlabeled: row_options.Unlabeled = False,
    node_id: row_options.NodeIds = None,
    label: row_options.Labels = None,
    source: row_options.Sources = None,
    min_confidence: row_options.MinConfidence = None,
    max_confidence: row_options.MaxConfidence = None,
    search: row_options.Search = None,
    sort: row_options.Sort = None,
    min_probability: row_options.MinProbability = None,
    database: table_options.DatabaseUrl = None,
    schemas: table_options.Schemas = None,
    write_table: table_options.WriteTable = None,
    overwrite: table_options.Overwrite = False,
    server: Server = None,
    api_key: ApiKey = None,
    quiet: Quiet = False,
) -> None:
    """Write a job's rows to a file, or its labels to a database, once it has ended."""
    with connected(server, api_key) as client:
        destination = table_options.download_destination(
            output, rows.value, database, schemas, write_table, overwrite
        )
        table_options.download(
            client.wait(job, progress=not quiet),
            rows.value,
            output,
            destination,
            probabilities=probabilities,
            attributes=attributes,
            keep_given=keep_given,
            unlabeled=unlabeled,
            node_id=node_id or None,
            label=label or None,
            source=source or None,
            min_confidence=min_confidence,
            max_confidence=max_confidence,
            q=search,
            sort=sort,
            min_probability=min_probability,
        )


@contextmanager
def connected(server: str | None, api_key: str | None) -> Iterator["Client"]:
    with explaining_errors():
        from graphlabel.client import Client

        with Client(server, api_key) as client:
            yield client
