"""The tables of projects' added rows. A change here needs a revision in migrations/versions."""

from sqlalchemy import JSON, Column, Integer, Table, Text

from graphlabel.store.sql.project_tables import of_project
from graphlabel.store.sql.tables import metadata
from graphlabel.store.sql.types import Moment

project_batches = Table(
    "project_batches",
    metadata,
    of_project(primary_key=True),
    Column("number", Integer, primary_key=True),
    # Names its folder.
    Column("id", Text, nullable=False, unique=True),
    # The project's, with this batch.
    Column("nodes", Integer, nullable=False),
    Column("new_relations", JSON, nullable=False),
    # What its request was told, and the key by which a repeat finds that.
    Column("receipt", JSON, nullable=False),
    Column("key_hash", Text, index=True),
    Column("created_at", Moment, nullable=False),
)

# The latest graph that was built from a project's dataset and its first `batches`.
project_graphs = Table(
    "project_graphs",
    metadata,
    of_project(primary_key=True),
    Column("graph_id", Text, nullable=False),
    Column("shape", JSON, nullable=False),
    Column("batches", Integer, nullable=False),
    # Those that are in its whole graph. The others are in its patch.
    Column("whole_batches", Integer, nullable=False),
)
