"""Batches of added rows and edges. Each is a small folder that is written once."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from threading import Lock
from typing import Any

import pyarrow as pa
from cachetools import LRUCache, cached
from pydantic import BaseModel, ConfigDict
from sqlalchemy import ColumnElement, Connection, exists, insert, select

from graphlabel.core.data.additions import Addition
from graphlabel.store.datasets.nodes import AddedNodes
from graphlabel.store.errors import UnavailableError
from graphlabel.store.files.folder import Folder, new_id
from graphlabel.store.files.storage import Files
from graphlabel.store.idempotency import Idempotency
from graphlabel.store.sql.database import Database
from graphlabel.store.sql.growth_tables import project_batches
from graphlabel.store.sql.types import now

BATCHES = "batches"
_KINDS = ("view", "relation", "table")
_CACHE_BYTES = 64 << 20


@dataclass(frozen=True)
class NewBatch:
    number: int
    """It was read against the project as it stood after the batch before this one."""
    project_nodes: int
    nodes: AddedNodes
    addition: Addition
    new_relations: Mapping[str, Any]
    receipt: Mapping[str, Any]


class BatchRecord(BaseModel):
    model_config = ConfigDict(frozen=True, from_attributes=True)

    id: str
    number: int
    nodes: int
    """The project's, with this batch."""
    new_relations: dict[str, Any]
    """Those that this batch or an earlier one began."""


class Batches:
    def __init__(self, database: Database, files: Files) -> None:
        self._database = database
        self._files = files
        # Each new batch is answered in the light of all those since the last round.
        self._addition = cached(LRUCache(_CACHE_BYTES, _size), lock=Lock())(self._read_addition)

    @contextmanager
    def staged(self, batch: NewBatch) -> Iterator[str]:
        """Write the files and yield their id. They are removed unless the caller inserts it."""
        batch_id = new_id()
        folder, addition = self._folder(batch_id), batch.addition
        try:
            batch.nodes.write(folder)
            by_kind = dict(zip(_KINDS, _parts(addition), strict=True))
            for kind, tables in by_kind.items():
                for index, table in enumerate(tables.values()):
                    folder.write_parquet(f"{kind}-{index}", table)
            folder.write_manifest(**{kind: list(tables) for kind, tables in by_kind.items()})
            yield batch_id
        finally:
            self.remove_unless_used(batch_id)

    def remove_unless_used(self, batch_id: str) -> None:
        # What an outage leaves behind is swept up later, as an orphan.
        with suppress(UnavailableError):
            with self._database.read() as connection:
                its_row = exists().where(project_batches.c.id == batch_id)
                is_used = connection.scalar(select(its_row))
            if not is_used:
                self._folder(batch_id).remove()

    def after(self, project_id: str, number: int) -> list[BatchRecord]:
        return self._listed(project_id, project_batches.c.number > number)

    def beyond(self, project_id: str, nodes: int) -> list[BatchRecord]:
        """Those that may name a node that is not among the first `nodes`."""
        return self._listed(project_id, project_batches.c.nodes > nodes)

    def latest(self, project_id: str) -> BatchRecord | None:
        with self._database.read() as connection:
            return latest_batch(connection, project_id)

    def receipt(self, project_id: str, idempotency: Idempotency) -> dict[str, Any]:
        query = select(project_batches.c.receipt).filter_by(
            project_id=project_id, key_hash=idempotency.key_hash
        )
        with self._database.read() as connection:
            return dict(connection.execute(query).scalar_one())

    def nodes(self, batch: BatchRecord) -> AddedNodes:
        return AddedNodes.read(self._folder(batch.id))

    def addition(self, batch: BatchRecord) -> Addition:
        return self._addition(batch.id)

    def _read_addition(self, batch_id: str) -> Addition:
        folder = self._folder(batch_id)
        manifest = folder.manifest()
        names = {kind: enumerate(manifest.get(kind, ())) for kind in _KINDS}
        return Addition(
            *({name: folder.read_parquet(f"{k}-{i}") for i, name in names[k]} for k in _KINDS)
        )

    def _listed(self, project_id: str, which: ColumnElement[bool]) -> list[BatchRecord]:
        query = _RECORDS.filter_by(project_id=project_id).where(which)
        with self._database.read() as connection:
            rows = connection.execute(query.order_by(project_batches.c.number))
            return [BatchRecord.model_validate(row) for row in rows]

    def _folder(self, batch_id: str) -> Folder:
        return Folder(self._files, f"{BATCHES}/{batch_id}")


def _parts(addition: Addition) -> tuple[Mapping[str, pa.Table], ...]:
    return addition.views, addition.relations, addition.tables


def _size(addition: Addition) -> int:
    return 4096 + sum(int(table.nbytes) for part in _parts(addition) for table in part.values())


_RECORDS = select(*(project_batches.c[name] for name in BatchRecord.model_fields))


def latest_batch(connection: Connection, project_id: str) -> BatchRecord | None:
    query = _RECORDS.filter_by(project_id=project_id).order_by(project_batches.c.number.desc())
    row = connection.execute(query.limit(1)).first()
    return None if row is None else BatchRecord.model_validate(row)


def insert_batch(
    connection: Connection,
    project_id: str,
    batch_id: str,
    batch: NewBatch,
    idempotency: Idempotency | None,
) -> bool:
    """False if another batch has taken its number. The caller holds the project's lock."""
    latest = latest_batch(connection, project_id)
    if batch.number != (latest.number if latest else 0) + 1:
        return False
    row = {
        "project_id": project_id,
        "id": batch_id,
        "number": batch.number,
        "nodes": batch.project_nodes,
        "new_relations": {**(latest.new_relations if latest else {}), **batch.new_relations},
        "receipt": dict(batch.receipt),
        "key_hash": idempotency and idempotency.key_hash,
    }
    connection.execute(insert(project_batches).values(**row, created_at=now()))
    return True
