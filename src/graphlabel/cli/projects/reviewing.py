"""The commands of a reviewer."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from graphlabel.cli.options import ApiKey, Server, json_object
from graphlabel.cli.printing import TIME, AsJson, say, show_lines
from graphlabel.cli.projects.common import Name, Reviewer, opened

if TYPE_CHECKING:
    from graphlabel.client.projects.records import Conflict, QueueItem

app = typer.Typer()

_ATTRIBUTES_SHOWN = 200
_NO_TAGS = "[]"


@app.command()
def label(
    name: Name,
    pairs: Annotated[
        list[str] | None,
        typer.Argument(
            help="Labels, or tags as ID=a|b. `ID=` withdraws yours, and `ID=[]` is no tags.",
            metavar="[ID=LABEL]...",
        ),
    ] = None,
    labels: Annotated[Path | None, typer.Option(help="Or a file of ids and labels.")] = None,
    options: Annotated[str, typer.Option(help="How to read that file.", metavar="JSON")] = "{}",
    resolves: Annotated[
        bool, typer.Option("--resolves", help="Settle these nodes' conflicts.")
    ] = False,
    reviewer: Reviewer = None,
    server: Server = None,
    api_key: ApiKey = None,
) -> None:
    """Add labels to a project's history: all of them, or none."""
    if bool(pairs) == (labels is not None):
        raise typer.BadParameter("Give either ID=LABEL pairs or --labels FILE.")
    sent: Any = labels or _by_id(pairs or [])
    how = json_object("--options", options)
    with opened(name, server, api_key) as project:
        if isinstance(sent, dict) and _NO_TAGS in sent.values() and project.state().multi_label:
            sent = {node: [] if text == _NO_TAGS else text for node, text in sent.items()}
        stored = project.add_labels(sent, reviewer=reviewer, resolves=resolves, options=how)
    for warning in stored.warnings:
        say(f"Warning: {warning.detail}", err=True)
    say(f"Stored {stored.stored:,} of {stored.reviewer}'s labels.")


@app.command()
def queue(
    name: Name,
    count: Annotated[int, typer.Option(help="How many nodes.")] = 10,
    reviewer: Reviewer = None,
    as_json: AsJson = False,
    server: Server = None,
    api_key: ApiKey = None,
) -> None:
    """Lease the nodes to label next, and show each with the model's answer and its attributes."""
    with opened(name, server, api_key) as project:
        show_lines(project.queue(count, reviewer=reviewer), _queue_line, as_json)


@app.command()
def release(
    name: Name,
    nodes: Annotated[list[str] | None, typer.Argument(help="By default all that you hold.")] = None,
    skip: Annotated[bool, typer.Option("--skip", help="See them again only at the end.")] = False,
    reviewer: Reviewer = None,
    server: Server = None,
    api_key: ApiKey = None,
) -> None:
    """Hand leased nodes back unlabelled."""
    with opened(name, server, api_key) as project:
        say(f"Released {project.release(nodes or None, reviewer=reviewer, skip=skip):,}.")


@app.command()
def history(
    name: Name,
    node: Annotated[list[str] | None, typer.Option(help="Only this node's. May repeat.")] = None,
    reviewer: Annotated[str | None, typer.Option(help="Only this reviewer's.")] = None,
    as_json: AsJson = False,
    server: Server = None,
    api_key: ApiKey = None,
) -> None:
    """Show the time, reviewer, node and label of all that was sent, the oldest first."""
    with opened(name, server, api_key) as project:
        show_lines(
            project.history(node_id=node or None, reviewer=reviewer),
            lambda row: (
                f"{row.created_at:{TIME}}  {row.reviewer}  {row.node_id}  "
                f"{_words(row.label, '(withdrawn)')}{'  (resolves)' * row.resolves}"
            ),
            as_json,
        )


@app.command()
def conflicts(
    name: Name, as_json: AsJson = False, server: Server = None, api_key: ApiKey = None
) -> None:
    """Show the nodes on which reviewers disagree. `label --resolves` settles them."""
    with opened(name, server, api_key) as project:
        show_lines(project.conflicts(), _conflict_line, as_json)


@app.command()
def reviewers(
    name: Name, as_json: AsJson = False, server: Server = None, api_key: ApiKey = None
) -> None:
    """Show how many nodes each reviewer has labelled, and when they last did."""
    with opened(name, server, api_key) as project:
        show_lines(
            project.reviewers(),
            lambda row: f"{row.labels:7,}  {row.last_sent_at:{TIME}}  {row.reviewer}",
            as_json,
        )


def _by_id(pairs: list[str]) -> dict[str, str]:
    labels: dict[str, str] = {}
    for pair in pairs:
        if pair.count("=") != 1:
            raise typer.BadParameter(
                f"{pair!r} is not ID=LABEL. If either holds a `=`, use --labels FILE."
            )
        node, _, its_label = pair.partition("=")
        if labels.setdefault(node, its_label) != its_label:
            raise typer.BadParameter(f"The node {node!r} has two labels. Keep one.")
    return labels


def _words(label: str | None, missing: str = "") -> str:
    from graphlabel.client.terminal import label_words

    return missing if label is None else label_words(label)


def _queue_line(item: "QueueItem") -> str:
    sureness = "" if item.confidence is None else f" {item.confidence:.0%}"
    answer = f"{_words(item.label)}{sureness}" if sureness else "no answer"
    cells = "  ".join(f"{name}: {cell}" for name, cell in item.attributes.items() if cell)
    return f"{item.node_id}  {answer}  {cells[:_ATTRIBUTES_SHOWN]}".rstrip()


def _conflict_line(conflict: "Conflict") -> str:
    said = (f"{each.reviewer}: {_words(each.label)}" for each in conflict.opinions)
    return "  ".join([conflict.node_id, *said])
