"""Which database to read or write, held so that its password is never shown."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

from graphlabel.core.errors import InvalidInputError

if TYPE_CHECKING:
    from sqlalchemy import URL, Engine

    from graphlabel.client.databases.writing import Destination


class Database:
    """A database of your own. Wherever one is taken, a bare URL or engine will do too.

    Only this process connects to it. The service gets a copy of its tables, and never its address.

    Parameters
    ----------
    url : str, sqlalchemy.URL or sqlalchemy.Engine
        As in "postgresql://ann@localhost/shop" or "sqlite:///shop.db".
    schemas : str or list of str, optional
        The schemas to read, in place of the default one. Tables of the first go by their own
        names, and those of the others by "schema.table".

    Examples
    --------
    >>> from graphlabel.client import Database
    >>> Database("postgresql://ann:secret@localhost/shop", schemas="sales")
    <Database shop on localhost>
    """

    def __init__(self, url: "str | URL | Engine", schemas: str | Sequence[str] = ()) -> None:
        from graphlabel.client.databases.addresses import Address

        self._address = Address.of(url)
        self.schemas = list(dict.fromkeys([schemas] if isinstance(schemas, str) else schemas))

    def __repr__(self) -> str:
        return f"<Database {self._address.name}>"


AnyDatabase: TypeAlias = "Database | str | URL | Engine"


def as_database(database: AnyDatabase) -> Database:
    return database if isinstance(database, Database) else Database(database)


def destination_of(
    database: "AnyDatabase | None", table: str | None, overwrite: bool
) -> "Destination | None":
    """Where labels are to be written, if anywhere."""
    if table is None and not overwrite:
        return None
    if table is None or database is None:
        raise InvalidInputError(
            "invalid_input", "To write labels back, give both the database and the table to write."
        )
    from graphlabel.client.databases.writing import Destination

    return Destination(as_database(database), table, overwrite)
