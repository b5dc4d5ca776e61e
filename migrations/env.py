"""Alembic runs this file, inside the transaction that `upgrade` has opened."""

from alembic import context

from graphlabel.store.sql.tables import metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    render_as_batch=True,
)
context.run_migrations()
