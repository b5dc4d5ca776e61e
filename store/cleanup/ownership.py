"""Whether a database and a file storage belong together.

The API marks its storage with the database's id, and notes in the database that it has.
"""

from sqlalchemy import select, update

from graphlabel.store.datasets.layout import LABELS
from graphlabel.store.errors import SetupError
from graphlabel.store.files.folder import Folder
from graphlabel.store.sql.tables import datasets, installation
from graphlabel.store.store import Store

_OWNER = "owner"


def claim_storage(store: Store) -> None:
    """Mark the storage as this database's. Raises if it is another's."""
    with store.database.read() as connection:
        mine, has_marked = connection.execute(select(installation)).one()
    owners = store.files.names_in(_OWNER)
    if not owners:
        Folder(store.files, f"{_OWNER}/{mine}").write_manifest()
    elif owners != [mine]:
        raise SetupError(
            "foreign_storage",
            "The file storage belongs to another database, so orphans are not swept. If that "
            f"database is gone for good, delete the storage's `{_OWNER}` folder.",
        )
    if not has_marked:
        with store.database.write() as connection:
            connection.execute(update(installation).values(has_marked_storage=True))


def check_storage(store: Store) -> None:
    """Raise if the storage is not the API's. Before any API has started, none is known to be."""
    if fault := _fault(store):
        raise SetupError(
            "wrong_storage",
            f"The file storage {fault}. Give this process the API's GRAPHLABEL_STORAGE_URL, or "
            "mount that folder.",
        )


def _fault(store: Store) -> str | None:
    if newest := _newest_dataset(store):
        # An old copy has the mark too. The second look allows for a deletion in between.
        is_lost = not store.files.names_in(f"{LABELS}/{newest}") and newest == _newest_dataset(
            store
        )
        return f"does not hold the newest dataset, {newest}" if is_lost else None
    with store.database.read() as connection:
        mine, has_marked = connection.execute(select(installation)).one()
    owners = store.files.names_in(_OWNER)
    if owners and mine not in owners:
        return f"belongs to another database, as its `{_OWNER}` folder says"
    return "is not the one that the API uses" if has_marked and not owners else None


def _newest_dataset(store: Store) -> str | None:
    query = select(datasets.c.id).order_by(datasets.c.seq.desc()).limit(1)
    with store.database.read() as connection:
        newest: str | None = connection.scalar(query)
    return newest
