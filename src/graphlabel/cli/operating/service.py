"""The commands that run the service."""

from typing import Annotated

import typer

from graphlabel.cli.operating.startup import DataDir, fail, load_settings, open_store
from graphlabel.processes import loading_for_good

Device = Annotated[
    str | None, typer.Option(help="Where to train: auto, cpu, cuda or cuda:N.", show_default="auto")
]


def serve(
    host: Annotated[
        str | None, typer.Option(help="The address to listen on.", show_default="127.0.0.1")
    ] = None,
    port: Annotated[
        int | None, typer.Option(help="The port, or 0 for any free one.", show_default="8000")
    ] = None,
    data_dir: DataDir = None,
    device: Device = None,
) -> None:
    """Run the API. With no broker set, it also migrates the database and runs the jobs."""
    with loading_for_good():
        settings = load_settings(host=host, port=port, data_dir=data_dir, device=device)
        from graphlabel.cli.operating.wiring import run_api

    with open_store(settings, migrate=settings.embedded) as store:
        run_api(store, settings)


def worker(
    data_dir: DataDir = None,
    device: Device = None,
    concurrency: Annotated[
        int | None, typer.Option(help="Jobs to run at once.", show_default="1")
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Only test the database and storage, and exit.")
    ] = False,
) -> None:
    """Run jobs, woken through Celery."""
    settings = load_settings(data_dir=data_dir, device=device, concurrency=concurrency)
    if settings.broker_url is None:
        fail("A worker needs GRAPHLABEL_BROKER_URL. Without one, `serve` runs the jobs itself.", 2)
    with open_store(settings, migrate=False) as store:
        if check:
            from graphlabel.store.cleanup.ownership import check_storage

            # First, as the trial write would make a folder that does not exist.
            check_storage(store)
        store.files.check()
        if not check:
            from graphlabel.cli.operating.wiring import run_worker

            run_worker(store, settings, settings.broker_url)


def migrate(data_dir: DataDir = None) -> None:
    """Bring the database to the current schema."""
    with open_store(load_settings(data_dir=data_dir), migrate=True):
        typer.echo("The database is up to date.")
