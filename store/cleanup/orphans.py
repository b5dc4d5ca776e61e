"""Finds folders that no row refers to, such as those of an upload that a crash cut short."""

from sqlalchemy import select

from graphlabel.store.attempts.attempt import Attempt
from graphlabel.store.attempts.kinds import WORK_KINDS
from graphlabel.store.cleanup.ownership import claim_storage
from graphlabel.store.datasets.catalog import graph_folders_in_use
from graphlabel.store.datasets.layout import GRAPHS, LABELS
from graphlabel.store.files.folder import is_older_than
from graphlabel.store.growth.batches import BATCHES
from graphlabel.store.sql.growth_tables import project_batches
from graphlabel.store.sql.tables import Status, datasets
from graphlabel.store.store import Store


def remove_orphans(store: Store, older_than_seconds: float) -> list[str]:
    """Younger folders are spared, as their rows may be on the way. Returns the paths removed."""
    # To a process that was started with the wrong database, every folder looks like an orphan.
    claim_storage(store)
    # Listing comes first: a folder that is published in between is then known to be in use.
    areas = (GRAPHS, LABELS, BATCHES, *(kind.area for kind in WORK_KINDS.values()))
    listed = {area: store.files.names_in(area) for area in areas}
    in_use = _folders_in_use(store)
    orphans = [
        f"{area}/{name}"
        for area, names in listed.items()
        for name in names
        if in_use[area].isdisjoint([name, name.partition(".")[0]])
        and is_older_than(name, older_than_seconds)
    ]
    for path in orphans:
        store.files.remove(path)
    return orphans


def _folders_in_use(store: Store) -> dict[str, set[str]]:
    """By area. A bare id of a job or analysis stands for the folders of all its attempts."""
    with store.database.read() as connection:
        in_use = {
            GRAPHS: graph_folders_in_use(connection),
            LABELS: set(connection.scalars(select(datasets.c.id))),
            BATCHES: set(connection.scalars(select(project_batches.c.id))),
        }
        for name, kind in WORK_KINDS.items():
            work = kind.table.c
            wanted = select(work.status, work.id, work.seq, work.attempt).where(
                work.status.not_in([Status.FAILED, Status.CANCELED])
            )
            # After a restore, a folder can bear the name of an attempt that is about to start.
            in_use[kind.area] = {
                Attempt(name, *row[1:]).name if row.status == Status.SUCCEEDED else row.id
                for row in connection.execute(wanted)
            }
    return in_use
