"""The commands that create, show, change and delete projects."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from graphlabel.cli.jobs import connected
from graphlabel.cli.options import ApiKey, Server, json_object
from graphlabel.cli.printing import AsJson, say, show_lines
from graphlabel.cli.projects.common import Name, Reviewer, opened

if TYPE_CHECKING:
    from graphlabel.client.projects.records import ProjectState

app = typer.Typer()

Spec = Annotated[str | None, typer.Option(help="The spec of its rounds.", metavar="JSON")]
RetrainAfter = Annotated[
    int | None, typer.Option(min=0, help="Start a round after this many new labels. 0 is never.")
]


@app.command()
def create(
    name: Name,
    dataset: Annotated[str | None, typer.Option(help="The id of its dataset.")] = None,
    job: Annotated[str | None, typer.Option(help="Or a succeeded job, as its first round.")] = None,
    spec: Spec = None,
    retrain_after: RetrainAfter = None,
    server: Server = None,
    api_key: ApiKey = None,
) -> None:
    """Start a project from a dataset, or from a job such as `graphlabel label --server` makes."""
    if dataset is None and job is None:
        raise typer.BadParameter("Give --dataset or --job.")
    fields = None if spec is None else json_object("--spec", spec)
    with connected(server, api_key) as client:
        project = client.create_project(
            name, dataset, job=job, spec=fields, retrain_after=retrain_after or None
        )
        _describe(project.state())


@app.command("list")
def list_projects(as_json: AsJson = False, server: Server = None, api_key: ApiKey = None) -> None:
    """Show each project's name, nodes, train labels, conflicts and rounds, the newest first."""
    with connected(server, api_key) as client:
        show_lines(
            client.projects(),
            lambda each: (
                f"{each.name}  {each.nodes:,} nodes  {each.labeled.train:,} train labels  "
                f"{each.conflicts:,} conflicts  {each.rounds:,} rounds"
            ),
            as_json,
        )


@app.command()
def show(
    name: Name, as_json: AsJson = False, server: Server = None, api_key: ApiKey = None
) -> None:
    """Sum a project up."""
    with opened(name, server, api_key) as project:
        state = project.state()
    if as_json:
        show_lines([state], str, as_json)
    else:
        _describe(state)


@app.command()
def configure(
    name: Name,
    spec: Spec = None,
    retrain_after: RetrainAfter = None,
    server: Server = None,
    api_key: ApiKey = None,
) -> None:
    """Change the settings of the rounds to come."""
    settings: dict[str, Any] = {} if spec is None else {"spec": json_object("--spec", spec)}
    if retrain_after is not None:
        settings["retrain_after"] = retrain_after or None
    with opened(name, server, api_key) as project:
        _describe(project.configure(**settings))


@app.command()
def rename_class(
    name: Name,
    old: Annotated[str, typer.Argument(help="The class as it is named now.")],
    new: Annotated[str, typer.Argument(help="Its new name, or the class to merge it into.")],
    reviewer: Reviewer = None,
    server: Server = None,
    api_key: ApiKey = None,
) -> None:
    """Rename a class or a tag, or merge it into another. The history keeps what was sent."""
    with opened(name, server, api_key) as project:
        _describe(project.rename_class(old, new, reviewer=reviewer))


@app.command()
def delete(
    name: Name,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
    server: Server = None,
    api_key: ApiKey = None,
) -> None:
    """Delete a project with its history of labels. Its datasets and jobs stay."""
    with connected(server, api_key) as client:
        project = client.project(name)
        if not yes:
            sent = sum(row.sent for row in project.reviewers())
            typer.confirm(f"Delete {project.name} and its {sent:,} labels for good?", abort=True)
        client.delete_project(project)
    say(f"Deleted the project {name}.")


def _describe(state: "ProjectState") -> None:
    labeled, retrain_after = state.labeled, state.retrain_after
    facts = {
        "project": state.name,
        "nodes": f"{state.nodes:,}",
        "labels": f"{labeled.train:,} train, {labeled.val:,} val, {labeled.test:,} test",
        "tags" if state.multi_label else "classes": ", ".join(state.classes),
        "conflicts": f"{state.conflicts:,}",
        "current": state.current_job_id
        and f"round {state.current_round} of {state.rounds}, the job {state.current_job_id}",
        "training": state.pending_job_id and f"the job {state.pending_job_id}",
        "new labels": f"{state.new_labels:,}"
        + (f", and {retrain_after:,} start a round" if retrain_after else ""),
    }
    for title, fact in facts.items():
        if fact:
            say(f"{title:10}  {fact}")
    for warning in state.warnings:
        say(f"Warning: A round is due, but cannot start. {warning.detail}", err=True)
