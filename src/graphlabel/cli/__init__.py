"""The `graphlabel` command. Each command imports what it needs, so that `--help` is instant."""

import typer

from graphlabel.cli import audits, jobs, projects, webhooks
from graphlabel.cli.labeling import command as labeling
from graphlabel.cli.labeling import preview
from graphlabel.cli.operating import gpu, keys, service

app = typer.Typer(
    help="Turn a few labels into many. Settings are GRAPHLABEL_* environment variables.",
    no_args_is_help=True,
    add_completion=False,
    # Typer's tracebacks can show local variables, which may hold passwords.
    pretty_exceptions_enable=False,
)
app.command()(labeling.label)
app.command()(preview.preview)
app.command()(service.serve)
app.command()(service.worker)
app.command()(gpu.check_gpu)
app.command()(service.migrate)
app.add_typer(jobs.app, name="jobs")
app.add_typer(projects.app, name="projects")
app.add_typer(audits.app, name="audits")
app.add_typer(webhooks.app, name="webhooks")
app.add_typer(keys.app, name="keys")
