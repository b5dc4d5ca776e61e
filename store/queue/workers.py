"""The workers that are alive. Each says so at intervals, under a lease like that of its work."""

import os
import secrets
import socket
from dataclasses import dataclass, field

from sqlalchemy import Connection, delete, func, insert, select, update

from graphlabel.store.queue.capacity import ANY_JOB, Capacity
from graphlabel.store.sql.database import Database
from graphlabel.store.sql.tables import workers
from graphlabel.store.sql.types import now


def name_of_this_worker() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


@dataclass(frozen=True)
class WorkerRecord:
    """What a worker says of itself."""

    name: str = field(default_factory=name_of_this_worker)
    """As in the `worker` column of its jobs. Two containers can have the same."""
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    capacity: Capacity = ANY_JOB
    slots: int = 1
    """How many jobs it runs at once."""


def live_workers(connection: Connection) -> list[WorkerRecord]:
    rows = connection.execute(select(workers).where(workers.c.lease_expires_at >= now()))
    return [WorkerRecord(w.name, w.id, Capacity(w.memory, w.gpu_memory), w.slots) for w in rows]


class Workers:
    def __init__(self, database: Database, lease_seconds: float) -> None:
        self._database = database
        self._lease_seconds = lease_seconds

    def heartbeat(self, worker: WorkerRecord) -> None:
        """Also forgets the workers that were killed."""
        lease = {"lease_expires_at": now(self._lease_seconds)}
        said = {"name": worker.name, "slots": worker.slots, **vars(worker.capacity), **lease}
        renewal = update(workers).where(workers.c.id == worker.id).values(said)
        silent = select(workers.c.id).where(workers.c.lease_expires_at < now())
        with self._database.write(use_reserve=True) as connection:
            if not connection.execute(renewal).rowcount:
                connection.execute(insert(workers).values(id=worker.id, **said))
            gone = workers.c.id.in_(silent.with_for_update(skip_locked=True))
            connection.execute(delete(workers).where(gone))

    def leave(self, worker: WorkerRecord) -> None:
        with self._database.write(use_reserve=True) as connection:
            connection.execute(delete(workers).where(workers.c.id == worker.id))

    def count_alive(self) -> int:
        query = select(func.count()).where(workers.c.lease_expires_at >= now())
        with self._database.read() as connection:
            return connection.execute(query).scalar_one()
