"""`graphlabel projects`. These commands talk to a running service."""

import typer

from graphlabel.cli.projects import catalog, nodes, reviewing, rounds

app = typer.Typer(
    help="Keep a labelling task: its labels, its reviewers and its rounds of training.",
    no_args_is_help=True,
)
for topic in (catalog, nodes, reviewing, rounds):
    app.add_typer(topic.app)
