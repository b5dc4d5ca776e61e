"""`graphlabel audits`. These commands talk to a running service."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from graphlabel.cli.jobs import connected
from graphlabel.cli.options import ApiKey, Output, Server
from graphlabel.cli.printing import AsJson, say, show_lines
from graphlabel.cli.projects.common import Reviewer

if TYPE_CHECKING:
    from graphlabel.client.resources.audits import Audit

app = typer.Typer(
    help="Prove the precision of a job's surest labels, by checking a random sample of them.",
    no_args_is_help=True,
)

AuditId = Annotated[str, typer.Argument(help="The audit's id.")]


@app.command()
def create(
    job: Annotated[str | None, typer.Argument(help="A succeeded job, or give --project.")] = None,
    target_precision: Annotated[
        float | None, typer.Option(help="What to prove. The service picks threshold and size.")
    ] = None,
    min_confidence: Annotated[float | None, typer.Option(help="A threshold of your own.")] = None,
    size: Annotated[int | None, typer.Option(help="The most nodes to check.")] = None,
    project: Annotated[
        str | None, typer.Option(help="Audit its current round, or its round JOB.")
    ] = None,
    server: Server = None,
    api_key: ApiKey = None,
) -> None:
    """Draw a sample, and print the audit's id."""
    with connected(server, api_key) as client:
        audit = client.create_audit(
            job,
            target_precision=target_precision,
            min_confidence=min_confidence,
            size=size,
            project=project,
        )
    _warn(audit)
    typer.echo(_summary(audit), err=True)
    typer.echo(audit.id)


@app.command()
def sample(audit: AuditId, output: Output, server: Server = None, api_key: ApiKey = None) -> None:
    """Write the nodes to check to a file, with their columns and a `label` to fill in."""
    with connected(server, api_key) as client:
        client.save_audit(audit, output, "sample")


@app.command()
def answer(
    audit: AuditId,
    labels: Annotated[Path, typer.Argument(help="The filled-in sample, or any ids and labels.")],
    reviewer: Reviewer = None,
    server: Server = None,
    api_key: ApiKey = None,
) -> None:
    """Send answers, and show what they prove. Rows with an empty label are left out."""
    with connected(server, api_key) as client:
        answered = client.answer_audit(audit, labels, reviewer=reviewer)
    _warn(answered)
    typer.echo(_summary(answered))


@app.command("show")
def show_audit(
    audit: AuditId, as_json: AsJson = False, server: Server = None, api_key: ApiKey = None
) -> None:
    """Show how far an audit is, and what it proves."""
    with connected(server, api_key) as client:
        found = client.audit(audit)
    show_lines([found], _summary, as_json)


@app.command("list")
def list_audits(
    job: Annotated[str | None, typer.Argument(help="The job's id, or give --project.")] = None,
    project: Annotated[str | None, typer.Option(help="A project's name.")] = None,
    as_json: AsJson = False,
    server: Server = None,
    api_key: ApiKey = None,
) -> None:
    """Show a job's or a project's audits, newest first."""
    with connected(server, api_key) as client:
        audits = client.audits(job, project=project)
        show_lines(audits, lambda each: f"{each.id}  {_summary(each)}", as_json)


@app.command()
def download(
    audit: AuditId,
    output: Output,
    attributes: Annotated[
        bool, typer.Option("--attributes", help="Add the nodes' own columns.")
    ] = False,
    server: Server = None,
    api_key: ApiKey = None,
) -> None:
    """Write the labels that a fully answered audit speaks for to a file."""
    with connected(server, api_key) as client:
        client.save_audit(audit, output, attributes=attributes)
        typer.echo(_summary(client.audit(audit)), err=True)


def _warn(audit: "Audit") -> None:
    for warning in audit.warnings:
        say(f"Warning: {warning.detail}", err=True)


def _summary(audit: "Audit") -> str:
    labels = f"{audit.population:,} labels with a confidence of {audit.min_confidence:.3f} or more"
    if audit.low is None:
        return f"{audit.answered:,} of {audit.size:,} answered, for the {labels}."
    # A lower bound is rounded down.
    low = math.floor(round(1000 * audit.low, 6)) / 1000
    verdict = "" if audit.proven is None else "proven" if audit.proven else "not proven"
    return (
        f"{audit.errors:,} of {audit.size:,} were wrong. At least {low:.1%} of the {labels} are "
        "right, with 95% confidence."
    ) + (verdict and f" The target of {audit.target_precision:g} is {verdict}.")
