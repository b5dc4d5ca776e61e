"""One Alembic history, for Postgres and SQLite."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection

from graphlabel.store.errors import SetupError
from graphlabel.store.sql.database import Database

__all__ = ["require_current", "upgrade"]


def upgrade(database: Database, revision: str = "head") -> None:
    """Migrate in one transaction. Processes that start together take turns."""
    database.prepare()
    with database.write(exclusive=True) as connection:
        if not _is_current(connection):
            command.upgrade(alembic_config(connection), revision)


def require_current(database: Database) -> None:
    with database.read() as connection:
        if not _is_current(connection):
            raise SetupError(
                "schema_behind", "The database's schema is out of date. Run `graphlabel migrate`."
            )


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config


def _is_current(connection: Connection) -> bool:
    history = ScriptDirectory.from_config(alembic_config(connection))
    current = MigrationContext.configure(connection).get_current_revision()
    if current and current not in {script.revision for script in history.walk_revisions()}:
        raise SetupError(
            "schema_ahead", "A newer graphlabel has migrated this database. Upgrade this one."
        )
    return current == history.get_current_head()
