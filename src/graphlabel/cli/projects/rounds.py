"""The commands that train a project and fetch its answers."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from graphlabel.cli import row_options, table_options
from graphlabel.cli.options import ApiKey, OptionalOutput, Probabilities, Quiet, Server, json_object
from graphlabel.cli.printing import TIME, AsJson, say, show_lines
from graphlabel.cli.projects.common import Name, opened

if TYPE_CHECKING:
    from graphlabel.client import Project
    from graphlabel.client.projects.records import Round
    from graphlabel.core.results.auto_metrics import Estimate

app = typer.Typer()


class RowKind(StrEnum):
    LABELS = "labels"
    HISTORY = "history"
    CONFLICTS = "conflicts"
    REVIEWERS = "reviewers"
    ROUNDS = "rounds"


@app.command()
def train(
    name: Name,
    spec: Annotated[str | None, typer.Option(help="For this round alone.", metavar="JSON")] = None,
    wait: Annotated[bool, typer.Option(help="Or print the job's id at once.")] = True,
    server: Server = None,
    api_key: ApiKey = None,
    quiet: Quiet = False,
) -> None:
    """Run a round on all that is stored now. Ctrl-C leaves it running."""
    fields = None if spec is None else json_object("--spec", spec)
    with opened(name, server, api_key) as project:
        from graphlabel.cli.summary import Summary

        if wait:
            Summary.of(project.train(fields, progress=not quiet)).show(quiet=quiet)
        else:
            say(project.start_round(fields).id)


@app.command()
def rounds(
    name: Name, as_json: AsJson = False, server: Server = None, api_key: ApiKey = None
) -> None:
    """Show each round's job, labels, estimated accuracy and changed answers. * is current."""
    with opened(name, server, api_key) as project:
        show_lines(project.rounds(), _round_line, as_json)


@app.command()
def set_current(
    name: Name,
    chosen: Annotated[str, typer.Argument(help="Its number, or its job's id.", metavar="ROUND")],
    server: Server = None,
    api_key: ApiKey = None,
) -> None:
    """Take a project's answers from another round."""
    with opened(name, server, api_key) as project:
        state = project.set_current(_job_id(project, chosen))
    say(f"Round {state.current_round} is current.")


@app.command()
def download(
    name: Name,
    output: OptionalOutput = None,
    rows: Annotated[RowKind, typer.Option(help="What to download.")] = RowKind.LABELS,
    changed_since: Annotated[
        str | None, typer.Option(help="Only labels that differ from this round's.", metavar="ROUND")
    ] = None,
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
) -> None:
    """Write a project's present labels, or its history, to a file. Labels can go to a database."""
    with opened(name, server, api_key) as project:
        destination = table_options.download_destination(
            output, rows.value, database, schemas, write_table, overwrite
        )
        table_options.download(
            project,
            rows.value,
            output,
            destination,
            changed_since=changed_since and _job_id(project, changed_since),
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


def _job_id(project: "Project", number_or_id: str) -> str:
    return {str(each.number): each.job_id for each in project.rounds()}.get(
        number_or_id, number_or_id
    )


def _estimated(estimate: "Estimate") -> str:
    if estimate.micro_f1 is None:
        return f"about {estimate.accuracy:.1%} right"
    return f"micro-F1 about {estimate.micro_f1:.1%}"


def _round_line(row: "Round") -> str:
    facts = [
        f"{'*' if row.current else ' '}{row.number:3}",
        row.job_id,
        f"{row.status:9}",
        f"{row.created_at:{TIME}}",
        f"{row.labeled.train:,} train labels",
        _estimated(row.estimate) if row.estimate else None,
        None if row.changed is None else f"{row.changed:,} changed",
    ]
    return "  ".join(filter(None, facts))
